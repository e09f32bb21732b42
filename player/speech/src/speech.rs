//! The result of synthesis. Times are whole milliseconds from the start of the sound.

use std::ops::Range;

use crate::Sound;

/// The name of the phoneme that fills pauses.
pub const SILENCE: &str = "sil";

/// Sound, and what happens when in it.
#[derive(Clone, Debug)]
pub struct Speech {
    /// Exactly `duration_ms` long.
    pub sound: Sound,
    pub duration_ms: u32,
    /// The silence to leave before a speech that goes on with the same text.
    pub pause_ms: u32,
    /// That of the reading.
    pub text: String,
    /// Without gaps from 0 to `duration_ms`; none is empty.
    pub phonemes: Vec<Phoneme>,
    /// The words that make a sound, in order.
    pub words: Vec<Word>,
    /// Every mark, in order.
    pub marks: Vec<Mark>,
    /// What is not said as it was asked for.
    pub warnings: Vec<String>,
    /// Which voices would say it better.
    pub hints: Vec<String>,
}

impl Speech {
    pub(crate) fn empty(sample_rate: u32, volume: f32) -> Self {
        Self {
            sound: Sound { rate: sample_rate, len: 0, volume, placements: Vec::new() },
            duration_ms: 0,
            pause_ms: 0,
            text: String::new(),
            phonemes: Vec::new(),
            words: Vec::new(),
            marks: Vec::new(),
            warnings: Vec::new(),
            hints: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phoneme {
    /// Lower-case ARPAbet, with `ax` for the schwa, or [`SILENCE`].
    pub name: &'static str,
    pub begin_ms: u32,
    pub duration_ms: u32,
    /// Whether this is the vowel of a stressed syllable.
    pub stressed: bool,
}

/// A word as written: "$5" is one word, though it is spoken as two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The original spelling, without the punctuation around it.
    pub text: String,
    /// Where `text` lies in [`Speech::text`], in bytes.
    pub span: Range<usize>,
    pub begin_ms: u32,
    pub end_ms: u32,
}

/// A mark lies at the start of the next word, unless a break, punctuation or the end of the text follows it directly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub id: String,
    pub time_ms: u32,
}
