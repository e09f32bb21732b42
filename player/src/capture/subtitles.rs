//! The subtitles of a run as a SubRip or WebVTT file.

use std::io::{Seek, SeekFrom, Write};

use pml_console::Result;
use pml_stage::{Caption, Stage, reading_length};

use super::{Moment, Sink};
use crate::cli::SubtitleFile;
use crate::output::Output;

/// A longer subtitle is broken into two lines.
const LINE_CHARACTERS: usize = 42;
/// How often the growing file is brought up to date, on the stage clock.
const UPDATE_MS: f64 = 500.0;
/// It has no width, and allows no line break.
const WORD_JOINER: char = '\u{2060}';

/// Both formats list subtitles by their starts, but a subtitle is known only by its end. So the end of the growing file,
/// from the first that still shows, is written again at each update.
pub(super) struct Subtitles {
    output: Output,
    is_vtt: bool,
    ended: Vec<Caption>,
    /// SubRip names the speakers only if there are several.
    names_speakers: bool,
    /// How many of `ended` are in the file for good, and where they end.
    settled: usize,
    settled_bytes: u64,
    updated_ms: f64,
}

impl Subtitles {
    pub fn create(SubtitleFile { path, is_vtt }: &SubtitleFile) -> Result<Self> {
        Ok(Self {
            output: Output::create(path)?,
            is_vtt: *is_vtt,
            ended: Vec::new(),
            names_speakers: false,
            settled: 0,
            settled_bytes: 0,
            updated_ms: 0.0,
        })
    }

    fn update(&mut self, stage: &Stage, now_ms: f64) -> Result<()> {
        let by_start = |a: &Caption, b: &Caption| a.showing.start.total_cmp(&b.showing.start);
        self.ended[self.settled..].sort_by(by_start);
        let mut open: Vec<_> = self.ended[self.settled..].iter().chain(stage.captions()).collect();
        open.sort_by(|a, b| by_start(a, b));
        let Some(first) = self.ended.first().or(open.first().copied()) else { return self.write("", "") };
        if !self.names_speakers && open.iter().any(|it| it.subtitle.speaker != first.subtitle.speaker) {
            self.names_speakers = true;
            return self.rewrite(stage, now_ms);
        }
        let showing_since_ms = stage.captions().map(|it| it.showing.start).fold(f64::INFINITY, f64::min);
        let settling = open.partition_point(|it| it.showing.start < showing_since_ms);
        let mut entries = (self.settled + 1..).zip(open).map(|(number, caption)| self.entry(number, caption, now_ms));
        let settled: String = entries.by_ref().take(settling).collect();
        let rest: String = entries.collect();
        self.settled += settling;
        self.write(&settled, &rest)
    }

    fn rewrite(&mut self, stage: &Stage, now_ms: f64) -> Result<()> {
        self.settled = 0;
        self.settled_bytes = 0;
        self.update(stage, now_ms)
    }

    /// Replaces all that is not yet settled.
    fn write(&mut self, settled: &str, rest: &str) -> Result<()> {
        let header = if self.is_vtt && self.settled_bytes == 0 { "WEBVTT\n\n" } else { "" };
        let (text, from) = ([header, settled, rest].concat(), self.settled_bytes);
        self.settled_bytes += (header.len() + settled.len()) as u64;
        if self.output.partial_path().is_none() {
            return self.output.append(text.as_bytes());
        }
        self.output.with_file(|file| {
            file.seek(SeekFrom::Start(from))?;
            file.write_all(text.as_bytes())?;
            file.set_len(from + text.len() as u64)
        })
    }

    fn entry(&self, number: usize, Caption { showing, subtitle, .. }: &Caption, end_ms: f64) -> String {
        let point = if self.is_vtt { '.' } else { ',' };
        let (from, to) = (timestamp(showing.start, point), timestamp(showing.end.min(end_ms), point));
        let text = match (self.is_vtt, self.names_speakers) {
            (true, _) => format!("<v {}>{}", vtt_text(&subtitle.speaker), vtt_text(&lines(&subtitle.text))),
            (false, false) => srt_text(&lines(&subtitle.text)),
            (false, true) => srt_text(&lines(&format!("{}: {}", subtitle.speaker, subtitle.text))),
        };
        format!("{number}\n{from} --> {to}\n{text}\n\n")
    }
}

impl Sink for Subtitles {
    fn take(&mut self, moment: &mut Moment) -> Result<()> {
        self.ended.extend_from_slice(moment.stage.ended_captions());
        // A pipe gets the whole text at the end.
        if moment.frame.time_ms < self.updated_ms + UPDATE_MS || self.output.partial_path().is_none() {
            return Ok(());
        }
        self.updated_ms = moment.frame.time_ms;
        self.update(moment.stage, self.updated_ms)
    }

    fn finish(mut self: Box<Self>, last: &mut Moment, end_ms: f64) -> Result<()> {
        // Live, a subtitle can reach the stage after one that begins later has been settled.
        self.rewrite(last.stage, end_ms)?;
        self.output.finish()
    }
}

fn timestamp(time_ms: f64, point: char) -> String {
    let ms = time_ms.round() as u64;
    format!("{:02}:{:02}:{:02}{point}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

fn vtt_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// SubRip has no escapes that all players know. So whatever one might take for a tag, an entity, a style or a time is
/// broken up by a character that does not show.
fn srt_text(text: &str) -> String {
    let mut plain = String::new();
    for (at, character) in text.char_indices() {
        plain.push(character);
        let rest = &text[at + character.len_utf8()..];
        let starts_markup = match character {
            '<' => rest.contains('>'),
            '{' => rest.contains('}'),
            '\\' => rest.starts_with(['N', 'n', 'h']),
            '&' => rest.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '#').starts_with(';'),
            '-' => plain.ends_with("--") && rest.starts_with('>'),
            _ => false,
        };
        if starts_markup {
            plain.push(WORD_JOINER);
        }
    }
    plain
}

/// One line, or two of about the same length. An empty line would end the entry.
fn lines(text: &str) -> String {
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if reading_length(&text) <= LINE_CHARACTERS {
        return text;
    }
    let is_wide = |c: char| reading_length(c.encode_utf8(&mut [0; 4])) > 1;
    let mut breaks = Vec::new();
    for (before, (at, c)) in text.chars().zip(text.char_indices().skip(1)) {
        let distance = at.abs_diff(text.len() / 2);
        // Chinese has no spaces. It is broken between any two letters, but rather after punctuation.
        if c == ' ' || is_wide(c) && c.is_alphabetic() && "，、。？！；：".contains(before) {
            breaks.push((distance, at));
        } else if [before, c].into_iter().all(|c| is_wide(c) && c.is_alphabetic()) {
            breaks.push((distance + text.len() / 3, at));
        }
    }
    if let Some(&(_, at)) = breaks.iter().min() {
        text.replace_range(at..at + usize::from(text[at..].starts_with(' ')), "\n");
    }
    text
}
