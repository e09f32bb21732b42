//! PML documents to XML, in the canonical spelling that PML.xsd describes.

mod actions;
mod affect;
mod decor;
mod definitions;
mod message;
mod ssml;

use crate::pml::{HEIGHTS, RATES, Steps, VOLUMES};
use crate::xml::Element;
use crate::{Actions, Amounts, Definitions, Document, Level, Message, Placement, Prosody};

macro_rules! writable {
    ($($kind:ty => $element:path),+) => {$(
        impl $kind {
            /// Indented XML, without a declaration or a final line break.
            pub fn to_xml(&self) -> String {
                $element(self).to_xml()
            }

            /// XML on one line, whatever its texts hold, without a final line break.
            pub fn to_line(&self) -> String {
                $element(self).to_line()
            }
        }
    )+};
}

writable!(Document => document, Definitions => definitions::root, Actions => actions::root, Message => message::root);
writable!(crate::affect::AffectMl => affect::root, crate::affect::Output => affect::output);

fn document(document: &Document) -> Element {
    match document {
        Document::Definitions(it) => definitions::root(it),
        Document::Actions(it) => actions::root(it),
        Document::Message(it) => message::root(it),
        Document::Affect(it) => affect::root(it),
    }
}

fn vector([x, y, z]: [f32; 3]) -> String {
    format!("{x} {y} {z}")
}

fn colour<const N: usize>(channels: [u8; N]) -> String {
    format!("#{}", channels.map(|channel| format!("{channel:02x}")).concat())
}

impl Element {
    fn with_id(self, id: &str) -> Self {
        self.with_some("id", Some(id).filter(|id| !id.is_empty()))
    }

    fn with_placement(self, it: &Placement) -> Self {
        let scale = |[x, y, z]: [f32; 3]| if x == y && y == z { x.to_string() } else { vector([x, y, z]) };
        self.with_some("position", it.position.map(vector))
            .with_some("rotation", it.rotation.map(vector))
            .with_some("scale", it.scale.map(scale))
    }

    fn with_prosody(self, it: &Prosody) -> Self {
        let level = |level: Option<Level>, steps: Steps| {
            level.map(|level| match level {
                Level::Default => "default".to_owned(),
                Level::Step(step) => steps[(step.clamp(-2, 2) + 2) as usize].to_owned(),
                Level::Percent(percent) => format!("{percent}%"),
            })
        };
        self.with_some("pitch", level(it.pitch, HEIGHTS))
            .with_some("range", level(it.range, HEIGHTS))
            .with_some("rate", level(it.rate, RATES))
            .with_some("volume", level(it.volume, VOLUMES))
    }

    fn with_amounts(self, it: &Amounts) -> Self {
        self.with_some("blink", it.blink)
            .with_some("breathe", it.breathe)
            .with_some("idle", it.idle)
            .with_some("gaze", it.gaze)
            .with_some("affect", it.affect)
            .with_some("roam", it.roam)
            .with_some("variation", it.variation)
            .with_some("expressiveness", it.expressiveness)
            .with_some("tempo", it.tempo)
    }
}
