//! Finds phonemes in a recording by its spectrum, with a hidden Markov model.
//!
//! The first call takes a few tenths of a second to learn the phonemes' sounds.

mod acoustics;
mod align;
mod features;

pub(crate) use align::align_units;
pub use align::{Anchor, align};

use crate::{Phoneme, SILENCE, Speech};
use acoustics::{Acoustics, PHONEMES, STATES, THIRDS};
use features::{FRAME_MS, Frame};

/// The cost of going on to another phoneme. A higher one gives a calmer mouth.
const CHANGE_COST: f32 = 8.0;

fn duration_ms(samples: &[f32], rate: u32) -> u32 {
    u32::try_from(samples.len() as u64 * 1000 / u64::from(rate.max(1))).unwrap_or(u32::MAX)
}

/// The most memory that [`recognise`] takes for a sound of this length, or [`align`] with this `guide`, in bytes.
pub fn working_bytes(duration_ms: u32, guide: &Speech) -> usize {
    /// Spectra, features and the choices of the search, with room for vectors that grow.
    const FRAME_BYTES: usize = 600;
    let band = (guide.phonemes.len() * (THIRDS + 1)).min(2 * align::REACH);
    (duration_ms / FRAME_MS) as usize * (FRAME_BYTES + band)
}

/// The phonemes that mono `samples` sound most like, back to back from their start to their end.
///
/// They are good for lips in any language, and no transcript.
pub fn recognise(samples: &[f32], rate: u32) -> Vec<Phoneme> {
    let (acoustics, end_ms) = (Acoustics::get(features::is_narrow(rate)), duration_ms(samples, rate));
    let heard = likeliest(&acoustics.frames(samples, rate), acoustics);
    let mut phonemes: Vec<Phoneme> = Vec::new();
    for (begin_ms, phoneme) in (0..end_ms).step_by(FRAME_MS as usize).zip(heard) {
        let (name, duration_ms) = (PHONEMES[phoneme], FRAME_MS.min(end_ms - begin_ms));
        match phonemes.last_mut() {
            Some(last) if last.name == name => last.duration_ms += duration_ms,
            _ => phonemes.push(Phoneme { name, begin_ms, duration_ms, stressed: false }),
        }
    }
    phonemes
}

/// The phoneme of each frame on the cheapest path, where any phoneme may follow any other.
fn likeliest(frames: &[Frame], acoustics: &Acoustics) -> Vec<usize> {
    if frames.iter().all(|frame| frame.is_quiet) {
        return vec![acoustics::index(SILENCE); frames.len()];
    }
    let cheapest_end = |totals: &[f32; STATES]| {
        (THIRDS - 1..STATES).step_by(THIRDS).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)
    };
    let mut totals = [0.0; STATES];
    let mut origins: Vec<[u8; STATES]> = Vec::with_capacity(frames.len());
    for frame in frames {
        let (end, costs) = (cheapest_end(&totals), acoustics.costs(frame));
        let steps: [(usize, f32); STATES] = std::array::from_fn(|state| {
            let entry =
                if state % THIRDS == 0 { (end, totals[end] + CHANGE_COST) } else { (state - 1, totals[state - 1]) };
            if entry.1 < totals[state] { entry } else { (state, totals[state]) }
        });
        // Counted from the best, so that the sums stay small enough to be exact.
        totals = std::array::from_fn(|state| steps[state].1 + costs[state] - totals[end]);
        origins.push(steps.map(|(origin, _)| origin as u8));
    }
    // A streamed sound is heard as far as it has come, which may be the middle of a phoneme.
    let mut state = (0..STATES).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
    let mut path = vec![0; frames.len()];
    for (phoneme, origins) in path.iter_mut().zip(&origins).rev() {
        *phoneme = state / THIRDS;
        state = origins[state].into();
    }
    path
}
