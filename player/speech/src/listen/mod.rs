//! Finds phonemes in a recording or a stream, with the help of its text if there is one.

mod align;
mod stream;

use std::ops::Range;

pub(crate) use align::align_units;
pub use align::{Anchor, align};
use pml_recogniser::{Estimate, FRAME_MS};
pub use stream::{Heard, Stream};

use crate::{Phoneme, SILENCE, Speech};

fn duration_ms(samples: &[f32], rate: u32) -> u32 {
    u32::try_from(samples.len() as u64 * 1000 / u64::from(rate.max(1))).unwrap_or(u32::MAX)
}

/// The most memory that [`recognise`] takes for a sound of this length, or [`align`] with this `guide`, in bytes.
pub fn working_bytes(duration_ms: u32, guide: &Speech) -> usize {
    /// The network's own, and for each frame the choices of the decoder.
    const NETWORK_BYTES: usize = 2 << 20;
    const DECODING_BYTES: usize = 64;
    let aligning = pml_recogniser::aligning_bytes(guide.phonemes.len());
    NETWORK_BYTES + (duration_ms / FRAME_MS) as usize * (size_of::<Estimate>() + DECODING_BYTES + aligning)
}

/// The phonemes that mono `samples` sound most like, back to back from their start to their end.
///
/// They are good for lips in any language, and no transcript. Music and noise count as silence.
pub fn recognise(samples: &[f32], rate: u32) -> Vec<Phoneme> {
    let estimates = pml_recogniser::estimates(samples, rate);
    let frame = |(phoneme, estimate): (_, &Estimate)| Frame { phoneme, stress: estimate.stress };
    let frames: Vec<Frame> = pml_recogniser::decode(&estimates).into_iter().zip(&estimates).map(frame).collect();
    phonemes(&frames, 0..duration_ms(samples, rate))
}

#[derive(Clone, Copy)]
struct Frame {
    phoneme: pml_recogniser::Phoneme,
    /// A probability.
    stress: f32,
}

/// One phoneme for each run of like frames, which fill `time_ms`.
fn phonemes(frames: &[Frame], time_ms: Range<u32>) -> Vec<Phoneme> {
    let (mut phonemes, mut begin_ms) = (Vec::new(), time_ms.start);
    for run in frames.chunk_by(|a, b| a.phoneme == b.phoneme) {
        let stress = run.iter().map(|it| it.stress).sum::<f32>() / run.len() as f32;
        let stressed = run[0].phoneme.is_vowel() && stress > 0.5;
        let name = match run[0].phoneme.name() {
            "ah" if !stressed => "ax",
            name => name,
        };
        let duration_ms = (run.len() as u32).saturating_mul(FRAME_MS).min(time_ms.end.saturating_sub(begin_ms));
        if duration_ms > 0 {
            phonemes.push(Phoneme { name, begin_ms, duration_ms, stressed });
        }
        begin_ms += duration_ms;
    }
    phonemes
}

/// The guide's phonemes that sound and begin within `time_ms`, with their indices.
fn sounding<'a>(guide: &'a Speech, time_ms: &Range<u32>) -> impl Iterator<Item = (usize, &'a Phoneme)> + use<'a> {
    let [first, end] = [time_ms.start, time_ms.end].map(|ms| guide.phonemes.partition_point(|it| it.begin_ms < ms));
    (first..end).map(|index| (index, &guide.phonemes[index])).filter(|(_, it)| it.name != SILENCE)
}

/// The same phonemes, as one word.
fn word(guide: &Speech, time_ms: &Range<u32>) -> pml_recogniser::Word {
    let first = sounding(guide, time_ms).next();
    pml_recogniser::Word {
        phonemes: sounding(guide, time_ms).map(|(_, it)| pml_recogniser::Phoneme::from_name(it.name)).collect(),
        follows_pause: first.is_none_or(|(index, _)| index == 0 || guide.phonemes[index - 1].name == SILENCE),
    }
}
