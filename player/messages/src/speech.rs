//! One utterance, with everything that is timed to it. Times are milliseconds from its start.

use std::ops::Range;

use pml_motion::Animation;

use crate::{Id, Samples, Target};

#[derive(Clone, Debug)]
pub struct Speech {
    /// As written, for subtitles.
    pub text: String,
    pub sound: Sound,
    /// Back to back from the start.
    pub phonemes: Vec<Phoneme>,
    pub words: Vec<Word>,
    pub marks: Vec<Mark>,
    /// What `gestures="auto"` adds.
    pub accompaniment: Vec<Accompaniment>,
    /// What the speaker appraises or does as it starts.
    pub appraisals: Vec<pml_schema::affect::Input>,
}

#[derive(Clone, Debug)]
pub struct Sound {
    /// Samples a second.
    pub rate: u32,
    pub samples: Samples,
}

impl Sound {
    /// How long that many of its samples last.
    pub fn ms_of(&self, samples: usize) -> f64 {
        samples as f64 * 1000.0 / f64::from(self.rate.max(1))
    }

    pub fn duration_ms(&self) -> f64 {
        self.ms_of(self.samples.len())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phoneme {
    /// Lower-case ARPAbet, or `sil`.
    pub id: Id,
    pub dur_ms: u32,
    /// Whether it is a stressed vowel.
    pub stressed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Bytes of [`Speech::text`].
    pub span: Range<usize>,
    pub begin_ms: u32,
    pub end_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub id: Id,
    pub time_ms: u32,
}

#[derive(Clone, Debug)]
pub struct Accompaniment {
    pub begin_ms: u32,
    pub animation: Animation,
    pub target: Option<Target>,
}
