//! The text of a BVH file: a hierarchy of joints, then a line of numbers for each frame.

use glam::Vec3;

use crate::LoadError;
use crate::load::limits;

pub struct Take {
    /// Parents first. An end site is a joint without channels.
    pub joints: Vec<Joint>,
    pub frame_seconds: f32,
    /// How many numbers a frame has, and all of them.
    pub width: usize,
    pub numbers: Vec<f32>,
}

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
    /// Each with its place in a frame.
    pub channels: Vec<(Channel, usize)>,
}

/// With the axis, from 0 to 2.
#[derive(Clone, Copy)]
pub enum Channel {
    Position(usize),
    /// Degrees.
    Rotation(usize),
    Scale,
}

pub fn parse(text: &str, warnings: &mut Vec<String>) -> Result<Take, LoadError> {
    let mut words = Words { text, word: 0..0 };
    let mut take = Take { joints: Vec::new(), frame_seconds: 0.0, width: 0, numbers: Vec::new() };
    words.expect("HIERARCHY")?;
    read_joints(&mut words, &mut take)?;
    if take.width == 0 {
        return Err(words.fault("no joint has any `CHANNELS`"));
    }
    words.expect("Frames")?;
    let frames = words.count("the number of frames")?;
    if frames == 0 {
        return Err(words.fault("the take has no frames"));
    }
    limits::TAKE_NUMBERS.check(frames.saturating_mul(take.width.max(take.joints.len()) as u64))?;
    words.expect("Frame")?;
    words.expect("Time")?;
    take.frame_seconds = words.number("the seconds of one frame")?;
    if !(1e-4..=10.0).contains(&take.frame_seconds) {
        return Err(words.fault("the time of one frame must be from 0.0001 to 10 seconds"));
    }
    read_frames(&mut words, &mut take, frames as usize)?;
    // Many exporters declare the number of the last frame, counted from 0.
    let mut further = words.clone();
    if (0..=take.width).all(|_| !further.next().is_empty()) {
        words.next();
        warnings
            .push(words.fault(format!("what follows the {frames} frames that it declares is left out")).to_string());
    }
    Ok(take)
}

/// Up to and including `MOTION`.
fn read_joints(words: &mut Words, take: &mut Take) -> Result<(), LoadError> {
    let mut open: Option<usize> = None;
    loop {
        match (words.next().to_ascii_uppercase().as_str(), open) {
            (kind @ "ROOT", None) | (kind @ ("JOINT" | "END"), Some(_)) => {
                let given = words.rest_of_line();
                let name =
                    open.filter(|_| kind == "END").map_or(given.into(), |it| format!("{}_end", take.joints[it].name));
                words.expect("{")?;
                take.joints.push(Joint { name, parent: open, offset: Vec3::ZERO, channels: Vec::new() });
                limits::TAKE_JOINTS.check(take.joints.len() as u64)?;
                open = Some(take.joints.len() - 1);
            }
            ("OFFSET", Some(joint)) => {
                for axis in 0..3 {
                    take.joints[joint].offset[axis] = words.number("the three numbers of an `OFFSET`")?;
                }
            }
            ("CHANNELS", Some(joint)) => {
                for _ in 0..words.count("the number of channels")? {
                    let channel =
                        channel(words.next()).ok_or_else(|| words.unexpected("a channel such as `Zrotation`"))?;
                    take.joints[joint].channels.push((channel, take.width));
                    take.width += 1;
                }
            }
            ("}", Some(joint)) => open = take.joints[joint].parent,
            ("MOTION", None) if !take.joints.is_empty() => return Ok(()),
            (_, None) if take.joints.is_empty() => return Err(words.unexpected("`ROOT`")),
            (_, None) => return Err(words.unexpected("`MOTION`")),
            (_, Some(joint)) => {
                let name = &take.joints[joint].name;
                return Err(
                    words.unexpected(&format!("`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or the `}}` of `{name}`"))
                );
            }
        }
    }
}

fn channel(word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let axis = ['x', 'y', 'z'].iter().position(|&letter| word.starts_with(letter))?;
    match &word[1..] {
        "position" | "translation" => Some(Channel::Position(axis)),
        "rotation" => Some(Channel::Rotation(axis)),
        "scale" => Some(Channel::Scale),
        _ => None,
    }
}

/// A frame may be wrapped over several lines, but begins on a new one. So a missing number never shifts the rest.
fn read_frames(words: &mut Words, take: &mut Take, frames: usize) -> Result<(), LoadError> {
    let width = take.width;
    for frame in 1..=frames {
        let mut first_break = None;
        for count in 0..width {
            if count > 0 && first_break.is_none() && words.ends_line() {
                first_break = Some((count, words.clone()));
            }
            if words.clone().next().is_empty() {
                return Err(words.fault(format!("the file is cut short, in frame {frame} of {frames}")));
            }
            take.numbers.push(words.number("a number")?);
        }
        if !words.ends_line() {
            return Err(match first_break {
                Some((count, at)) => at.fault(format!("frame {frame} has {count} numbers for {width} channels")),
                None => words.fault(format!("frame {frame} has more numbers than the {width} channels")),
            });
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Words<'a> {
    text: &'a str,
    /// The last that was read.
    word: std::ops::Range<usize>,
}

impl<'a> Words<'a> {
    /// Empty at the end. A brace is a word, and a colon is a space.
    fn next(&mut self) -> &'a str {
        let is_space = |c: char| c.is_whitespace() || c == ':';
        let rest = self.text[self.word.end..].trim_start_matches(is_space);
        let length = rest.find(|c| is_space(c) || c == '{' || c == '}').map_or(rest.len(), |length| length.max(1));
        let start = self.text.len() - rest.len();
        self.word = start..start + length;
        &rest[..length]
    }

    /// Or up to a brace. Names may have spaces and colons in them.
    fn rest_of_line(&mut self) -> &'a str {
        let rest = &self.text[self.word.end..];
        let length = rest.find(['\n', '\r', '{']).unwrap_or(rest.len());
        self.word = self.word.end..self.word.end + length;
        rest[..length].trim()
    }

    fn ends_line(&self) -> bool {
        self.text[self.word.end..]
            .chars()
            .find(|&c| !c.is_whitespace() || c == '\n' || c == '\r')
            .is_none_or(char::is_whitespace)
    }

    fn expect(&mut self, word: &str) -> Result<(), LoadError> {
        if self.next().eq_ignore_ascii_case(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    fn count(&mut self, what: &str) -> Result<u64, LoadError> {
        self.next().parse().map_err(|_| self.unexpected(what))
    }

    /// Some exporters follow the locale, and write a decimal comma.
    fn number(&mut self, what: &str) -> Result<f32, LoadError> {
        let word = self.next();
        let number = word.parse::<f32>().or_else(|_| word.replacen(',', ".", 1).parse());
        number.ok().filter(|number| number.abs() < 1e9).ok_or_else(|| self.unexpected(what))
    }

    fn unexpected(&self, expected: &str) -> LoadError {
        match &self.text[self.word.clone()] {
            "" => self.fault(format!("the file is cut short: expected {expected}")),
            word => self.fault(format!("expected {expected}, found `{}`", &word[..word.floor_char_boundary(40)])),
        }
    }

    /// At the last word.
    fn fault(&self, reason: impl Into<String>) -> LoadError {
        let before = &self.text[..self.word.start];
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = 1 + before.chars().rev().take_while(|c| !['\n', '\r'].contains(c)).count();
        LoadError::Syntax { line, column, reason: reason.into() }
    }
}
