//! The sound of a speech, which is made only when it is read.

use std::ops::Range;
use std::sync::Arc;

use pml_budget::{Budget, OverBudget};

use crate::Levels;
use crate::contour::Contour;
use crate::engine::Clause;

/// Samples above this level are compressed toward full scale.
const KNEE: f32 = 0.6;
/// How long a voice takes to change from one emotion to the next.
const COLOUR_RAMP_SECONDS: f64 = 0.2;

/// Mono samples within ±1. Clones share what has been made.
#[derive(Clone)]
pub struct Sound {
    /// Samples a second. It differs between voices.
    pub rate: u32,
    /// In samples.
    pub len: usize,
    pub(crate) volume: f32,
    /// In order of time.
    pub(crate) placements: Vec<Placement>,
}

/// Where a clause lies in a speech, in samples.
#[derive(Clone)]
pub(crate) struct Placement {
    pub clause: Arc<Clause>,
    /// The clause's sample that falls on the start of `span`.
    pub from: usize,
    pub span: Range<usize>,
    pub fade_in: usize,
    pub fade_out: usize,
}

impl Sound {
    /// The samples in `range`. Making them takes time, but only that of their own sentence up to their end.
    /// They are the same however the sound is cut into ranges.
    pub fn samples(&self, range: Range<usize>) -> Vec<f32> {
        let mut mixed = vec![0.0; range.len()];
        let first = self.placements.partition_point(|it| it.span.end <= range.start);
        for it in self.placements[first..].iter().take_while(|it| it.span.start < range.end) {
            let (start, end) = (range.start.max(it.span.start), range.end.min(it.span.end));
            let source = it.clause.samples(it.from + start - it.span.start..it.from + end - it.span.start);
            for (at, sample) in (start..end).zip(source) {
                let fade_in = (at - it.span.start + 1) as f32 / (it.fade_in + 1) as f32;
                let fade_out = (it.span.end - at) as f32 / (it.fade_out + 1) as f32;
                mixed[at - range.start] += sample * self.volume * fade_in.min(fade_out).min(1.0);
            }
        }
        mixed.into_iter().map(limit).collect()
    }

    /// With another pitch, range and volume from each of these milliseconds on. Its timing stays.
    pub fn coloured(&self, changes: &[(u32, Levels)], budget: &Budget) -> Result<Sound, OverBudget> {
        let steps = changes.iter().map(|&(time_ms, levels)| (f64::from(time_ms) / 1000.0, levels.clamped()));
        let (contour, mut sound) = (Contour::new(steps, COLOUR_RAMP_SECONDS), self.clone());
        let seconds = |samples: usize| samples as f64 / f64::from(self.rate);
        for it in &mut sound.placements {
            let (begin, end) = (seconds(it.span.start), seconds(it.span.end));
            let part = contour.part(begin - seconds(it.from), begin, end);
            if !part.is_neutral() {
                let (phones, pitch_hz) = (it.clause.phones.clone(), it.clause.pitch_hz);
                let pieces = part.shape(it.clause.clone().pieces(), self.rate, pitch_hz);
                it.clause = Arc::new(Clause::new(phones, self.rate, pitch_hz, pieces).charged(budget)?);
            }
        }
        Ok(sound)
    }

    pub fn to_vec(&self) -> Vec<f32> {
        self.samples(0..self.len)
    }
}

impl std::fmt::Debug for Sound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} samples at {} Hz", self.len, self.rate)
    }
}

/// Rounds a peak so that it stays within ±1.
pub fn limit(sample: f32) -> f32 {
    let excess = sample.abs() - KNEE;
    if excess <= 0.0 { sample } else { (KNEE + (1.0 - KNEE) * (excess / (1.0 - KNEE)).tanh()).copysign(sample) }
}
