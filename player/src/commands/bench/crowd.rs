//! The characters that are measured, and the dialogue engine that keeps them talking.

use fastrand::Rng;
use pml_characters::cast::Member;
use pml_console::{Error, Result};
use pml_engines::files::{self, Files};
use pml_messages::EventKind;
use pml_runtime::{Client, Reply};
use pml_schema::Diagnostic;
use pml_schema::xml::Element;

use super::options::Options;

/// By this time on the stage clock, everyone has begun to speak.
pub(super) const UNDER_WAY_MS: f64 = 3000.0;
/// Between its turns a character is left to itself for so long.
const REST_MS: std::ops::Range<u32> = 500..3000;
/// Metres between neighbours.
const SPACING: f32 = 0.85;
const LINES: [&str; 5] = [
    "Hello there! Let me show you how this works, one small step at a time.",
    "No, I really would not do that. There is a much better way.",
    "Yes, that is a very good point, and many people miss it at first.",
    "What do you think happens next? Take a moment, and make your best guess.",
    "First we look at the whole picture, then at each of its parts, and in the end we put them all together again.",
];

/// Rows of characters, every other one shifted so that all can be seen.
#[derive(Clone)]
pub(super) struct Layout {
    pub count: u32,
    columns: u32,
}

impl Layout {
    pub fn new(count: u32) -> Layout {
        Layout { count, columns: count.min((2.0 * f64::from(count)).sqrt().ceil() as u32) }
    }

    pub fn member(index: u32) -> Member {
        [Member::Ada, Member::Ben, Member::Mei][index as usize % 3]
    }

    /// It keeps to its place, so that the camera stands still.
    pub fn character(&self, index: u32, src: &str) -> Element {
        let (row, column) = (index / self.columns, index % self.columns);
        let x = (column as f32 - (self.columns - 1) as f32 / 2.0 + (row % 2) as f32 / 2.0) * SPACING;
        Element::new("character")
            .with("id", format!("c{index}"))
            .with("src", src)
            .with("position", format!("{x} 0 {}", row as f32 * -SPACING))
            .with_children([Element::new("liveliness").with("roam", "0")])
    }

    /// Something to look at: whoever is next in its row, or else a point ahead and to the side.
    pub fn sight(&self, index: u32) -> String {
        let is_in_row = |other: &u32| *other < self.count && other / self.columns == index / self.columns;
        let neighbour = [index + 1, index.wrapping_sub(1)].into_iter().find(is_in_row);
        neighbour.map_or_else(|| "2 1.4 3".into(), |other| format!("c{other}"))
    }
}

pub(super) struct Crowd {
    client: Client,
    files: Files,
    layout: Layout,
    random: Rng,
    /// When each character's next turn is sent; never while it has one.
    due_ms: Vec<f64>,
    has_warned: bool,
}

impl Crowd {
    /// Defines the characters and the camera.
    pub fn enter(client: Client, options: &Options) -> Result<Crowd> {
        let (layout, mut random) = (Layout::new(options.characters), Rng::with_seed(options.seed));
        let model = options.model.as_deref().map(files::src).transpose()?;
        let bundled = |index| format!("builtin:{}", Layout::member(index).name().to_lowercase());
        let characters =
            (0..layout.count).map(|it| layout.character(it, &model.clone().unwrap_or_else(|| bundled(it))));
        let camera = options.framing.shot().map(|shot| Element::new("camera").with("id", "view").with("shot", shot));
        let definitions = Element::new("definitions").with_children(characters.chain(camera)).to_line();
        let due_ms = (0..layout.count).map(|_| 100.0 + random.f64() * (UNDER_WAY_MS - 700.0)).collect();
        let mut crowd = Crowd { client, files: Files::default(), layout, random, due_ms, has_warned: false };
        crowd.send(&definitions)?;
        Ok(crowd)
    }

    /// Reads the replies, and sends the turns that are due.
    pub fn attend(&mut self, now_ms: f64) -> Result<()> {
        for reply in self.client.replies.try_iter() {
            let Reply::Event(event) = reply else { continue };
            let due_ms = event.document.parse().ok().and_then(|index: usize| self.due_ms.get_mut(index));
            match (event.kind, due_ms) {
                (EventKind::Finished | EventKind::Stopped { .. }, Some(due_ms)) => {
                    *due_ms = event.time_ms + f64::from(self.random.u32(REST_MS));
                }
                (EventKind::Failed(reason), _) => return Err(Error::Failed(reason)),
                _ => {}
            }
        }
        for index in 0..self.layout.count {
            if self.due_ms[index as usize] <= now_ms {
                self.due_ms[index as usize] = f64::INFINITY;
                let turn = self.turn(index);
                self.send(&turn)?;
            }
        }
        Ok(())
    }

    /// It speaks to the camera, with a smile and a glance aside. The document's id is the character's number.
    /// A model that is no humanoid does what it can.
    fn turn(&mut self, index: u32) -> String {
        let (line, sight) = (LINES[self.random.usize(..LINES.len())], self.layout.sight(index));
        let (glance_ms, smile_ms) = (self.random.u32(1200..2400), self.random.u32(0..1500));
        format!(
            r#"<actions id="{index}" start="true" onError="drop"><character refId="c{index}">
                 <speak id="s" gestures="auto"><text>{line}</text></speak>
                 <animate alignTo="s" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
                 <animate begin="{glance_ms}" dur="900"><gesture refId="gaze" target="{sight}" intensity="0.6"/></animate>
                 <animate begin="{smile_ms}" dur="1800"><face refId="Joy" intensity="0.4"/></animate>
               </character></actions>"#
        )
    }

    /// Only the first document with warnings has them shown, since the rest are much the same.
    fn send(&mut self, pml: &str) -> Result<()> {
        for entry in self.files.read_text("bench", pml) {
            let diagnostics = self.client.submit(entry.reading, &entry.origin);
            if let Some(Diagnostic { message, .. }) = diagnostics.iter().find(|it| it.is_error()) {
                return Err(Error::Failed(message.clone()));
            }
            if !diagnostics.is_empty() && !std::mem::replace(&mut self.has_warned, true) {
                let messages: std::collections::BTreeSet<_> = diagnostics.iter().map(|it| &it.message).collect();
                messages.into_iter().for_each(|message| log::warn!("{message}"));
            }
        }
        Ok(())
    }
}
