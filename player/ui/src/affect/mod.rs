//! Pictures of affect: the window's monitor, after ALMA's AffectMonitor, and the plot of a run.

mod bars;
mod chart;
mod controls;
mod cube;
mod monitor;
mod plot;

use egui::Color32;
pub use monitor::Monitor;
pub use plot::plot;
use pml_schema::affect::{Emotion, Mood, Pad, Strength, Tag, Temperament};

use crate::side_panel::{GOOD, HIGHLIGHT};

/// One character, as the monitor shows it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    pub temperament: Temperament,
    pub default_mood: Pad,
    pub feelings: Vec<Feeling>,
    /// One sample a tick. The last is the present.
    pub history: Vec<Sample>,
}

#[derive(Clone, Copy, Debug)]
pub struct Feeling {
    pub emotion: Emotion,
    pub intensity: f64,
    pub baseline: f64,
    pub point: Pad,
    pub is_new: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub mood: Pad,
    pub dominant: Option<Emotion>,
    pub active: Vec<(Emotion, f64)>,
}

/// One character through a run, from time 0.
#[derive(Clone, Debug)]
pub struct Course {
    pub name: String,
    pub samples: Vec<Sample>,
}

/// What the user asks of a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// With its intensity.
    Appraise(Tag, f64),
    Temperament(Temperament),
    Reset,
}

impl Feeling {
    fn is_active(&self) -> bool {
        self.intensity > self.baseline
    }
}

const MOOD: Color32 = HIGHLIGHT;
const EMOTION: Color32 = Color32::from_rgb(240, 96, 88);
/// The axes of mood, with their colours.
const AXES: [(&str, Color32); 3] =
    [("pleasure", GOOD), ("arousal", Color32::from_rgb(245, 160, 80)), ("dominance", Color32::from_rgb(120, 170, 250))];

fn mood_words(mood: Pad) -> String {
    match Mood::of(mood) {
        Mood::Neutral => "Neutral".into(),
        word => format!("{} {word}", Strength::of(mood)),
    }
}
