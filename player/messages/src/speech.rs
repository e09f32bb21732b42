//! One utterance, with everything that is timed to it. Times are milliseconds from its start.

use std::ops::Range;

use pml_motion::{Animation, Phases};
pub use pml_text::Boundary;

use crate::{Action, Id, Samples, Target};

#[derive(Clone, Debug)]
pub struct Speech {
    /// Without markup, for subtitles.
    pub text: String,
    pub sound: Sound,
    /// Back to back from the start.
    pub phonemes: Vec<Phoneme>,
    /// For a piece of streamed sound: back to back up to its start, in place of what earlier pieces had guessed.
    pub revised: Vec<Phoneme>,
    pub words: Vec<Word>,
    pub marks: Vec<Mark>,
    /// What its cues ask of the speaker, and what `gestures="auto"` adds.
    pub accompaniment: Vec<Accompaniment>,
    /// What its cues do elsewhere on the stage, timed from its start.
    pub effects: Vec<Action>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Bytes of [`Speech::text`].
    pub span: Range<usize>,
    pub begin_ms: u32,
    pub end_ms: u32,
    /// What follows it, in any script, as one of `. , ; : ? !`. The point of an abbreviation is none.
    pub punctuation: Option<char>,
    /// What begins with it.
    pub boundary: Boundary,
    pub is_emphasised: bool,
}

impl Word {
    pub fn ends_clause(&self) -> bool {
        self.punctuation.is_some_and(|mark| mark != ',')
    }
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

impl Accompaniment {
    /// Makes up for a start that is `late_ms` late with a quicker preparation, as far as that looks natural.
    pub fn hurry(&mut self, late_ms: u32) {
        let mut points = self.animation.phases.points();
        let saved_ms = late_ms.min(points[1] / 3);
        points[1..].iter_mut().for_each(|point| *point -= saved_ms);
        self.animation.phases = Phases::from_points(points);
    }
}
