//! Who speaks, and how.

use crate::Levels;

/// One of the cast's voices. Each is a neural voice where that is installed, and an embedded one everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Speaker {
    /// A woman's voice of middle pitch.
    #[default]
    Ada,
    /// A man's voice.
    Ben,
    /// Another woman's voice.
    Mei,
}

impl Speaker {
    pub const ALL: &[Speaker] = &[Speaker::Ada, Speaker::Ben, Speaker::Mei];

    /// Finds a speaker by name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|speaker| speaker.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Speaker::Ada => "ada",
            Speaker::Ben => "ben",
            Speaker::Mei => "mei",
        }
    }

    /// The name of its neural voice.
    pub fn model(self) -> &'static str {
        match self {
            Speaker::Ada => "en_US-ljspeech-medium",
            Speaker::Ben => "en_US-john-medium",
            Speaker::Mei => "en_US-kristin-medium",
        }
    }
}

/// What makes a speaker's sound.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Model {
    /// The speaker's own neural voice if it is installed, or else the embedded one.
    #[default]
    Best,
    Embedded,
    /// A Piper voice of the library, with `#SPEAKER` after its name if it has several.
    Named(String),
}

/// A speaker and its settings. Each number is a factor on the speaker's own manner, so 1 changes nothing.
/// Numbers outside the stated bounds are brought within them.
#[derive(Clone, Debug, PartialEq)]
pub struct Voice {
    pub speaker: Speaker,
    pub model: Model,
    /// A neural voice says a sentence a little differently with each seed.
    pub seed: u64,
    /// Mean pitch, from 0.5 to 2.
    pub pitch: f32,
    /// How far the pitch moves about its mean, from 0 (a monotone) to 3.
    pub range: f32,
    /// Speed, from 0.25 to 4.
    pub rate: f32,
    /// Amplitude, from 0 to 4. Peaks are rounded off, never clipped.
    pub volume: f32,
    /// Words or phrases and their respellings. They match whole words in any letter case.
    pub pronunciations: Vec<(String, String)>,
}

impl Voice {
    pub fn new(speaker: Speaker) -> Self {
        Self {
            speaker,
            model: Model::Best,
            seed: 0,
            pitch: 1.0,
            range: 1.0,
            rate: 1.0,
            volume: 1.0,
            pronunciations: Vec::new(),
        }
    }

    pub(crate) fn clamped(&self) -> Self {
        let Levels { pitch, range, rate, volume } =
            Levels { pitch: self.pitch, range: self.range, rate: self.rate, volume: self.volume }.clamped();
        Self { pitch, range, rate, volume, ..self.clone() }
    }
}

impl Default for Voice {
    fn default() -> Self {
        Self::new(Speaker::default())
    }
}

/// Another voice or another language, for a speech or a part of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoiceChange {
    /// As in `<voice refId>`.
    pub name: Option<String>,
    /// A tag of BCP 47, such as `de` or `pt-BR`.
    pub language: Option<String>,
}
