//! Whether the timings of a stream fit its sound, once all of that has come.

use std::collections::VecDeque;

use crate::speech::{VisemeTrack, stop_early};

/// By how much timings may run past the end of the sound, in milliseconds.
const OVERRUN_MS: u32 = 100;
/// The loudness is kept for each stretch of this many milliseconds, and for the last two minutes of them.
const STRETCH_MS: u32 = 20;
const STRETCHES: usize = 6000;

#[derive(Default)]
pub(super) struct Fit {
    /// The highest sample of each stretch.
    peaks: VecDeque<f32>,
    samples: u64,
    rate: u32,
}

impl Fit {
    pub fn hear(&mut self, samples: &[f32], rate: u32) {
        self.rate = rate;
        let per_stretch = u64::from(rate * STRETCH_MS / 1000);
        for sample in samples {
            match self.peaks.back_mut() {
                Some(peak) if !self.samples.is_multiple_of(per_stretch) => *peak = peak.max(sample.abs()),
                _ => self.peaks.push_back(sample.abs()),
            }
            self.samples += 1;
        }
        self.peaks.drain(..self.peaks.len().saturating_sub(STRETCHES));
    }

    pub fn check(&self, words_end_ms: Option<u32>, visemes: &VisemeTrack) -> Result<(), String> {
        let rate = self.rate;
        let dur_ms = (self.samples as f64 * 1000.0 / f64::from(rate)).round() as u32;
        // Where visemes end early the sound takes over, so only seconds in place of milliseconds are a fault.
        let ends = [("words", words_end_ms, true), ("visemes", visemes.end_ms(), visemes.seems_in_seconds())];
        for (timed, end_ms, may_be_early) in ends {
            let Some(end_ms) = end_ms else { continue };
            let misfit =
                format!("the sound lasts {dur_ms} ms at {rate} samples a second, but its {timed} end at {end_ms} ms");
            if end_ms.saturating_sub(dur_ms) > OVERRUN_MS {
                return Err(misfit);
            }
            if may_be_early && stop_early(end_ms, dur_ms, || self.speech_in_last(dur_ms.saturating_sub(end_ms))) {
                return Err(format!("{misfit}, and it goes on speaking after that; times are in milliseconds"));
            }
        }
        Ok(())
    }

    /// How many of the last `dur_ms` come within 20 dB of the loudest.
    fn speech_in_last(&self, dur_ms: u32) -> u32 {
        let threshold = self.peaks.iter().copied().fold(0.03, f32::max) / 10.0;
        let last = self.peaks.iter().rev().take(dur_ms.div_ceil(STRETCH_MS) as usize);
        last.filter(|&&peak| peak > threshold).count() as u32 * STRETCH_MS
    }
}
