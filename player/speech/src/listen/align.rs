//! Finds when each phoneme of a known text is said in a recording.

use std::ops::Range;

use pml_recogniser::FRAME_MS;

use super::{sounding, word};
use crate::units::Unit;
use crate::{Phoneme, Speech, Word};

/// When one word of a text is known to be said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// Index in [`Speech::words`].
    pub word: usize,
    pub time_ms: Range<u32>,
}

/// When each phoneme of `guide` that is not silence sounds in `samples`, in order and in milliseconds.
///
/// `guide` is the same text from any voice. `anchors` are in order and do not overlap.
pub fn align(guide: &Speech, samples: &[f32], rate: u32, anchors: &[Anchor]) -> Vec<Range<u32>> {
    let (estimates, end_ms) = (pml_recogniser::estimates(samples, rate), super::duration_ms(samples, rate));
    // Each stretch is a range of the guide's time, one of the recording's, and whether it may hold pauses.
    let mut stretches = Vec::new();
    let (mut guide_ms, mut heard_ms) = (0, 0);
    for (anchor, word) in anchors.iter().filter_map(|anchor| Some((anchor, guide.words.get(anchor.word)?))) {
        let [begin, end] = [anchor.time_ms.start, anchor.time_ms.end].map(|ms| ms.clamp(heard_ms, end_ms));
        stretches.push((guide_ms..word.begin_ms, heard_ms..begin, true));
        stretches.push((word.begin_ms..word.end_ms, begin..end.max(begin), false));
        (guide_ms, heard_ms) = (word.end_ms, end.max(begin));
    }
    stretches.push((guide_ms..guide.duration_ms, heard_ms..end_ms, true));

    let mut spans = Vec::new();
    for (guide_ms, time_ms, has_pauses) in &stretches {
        let frames = &estimates[(time_ms.start / FRAME_MS) as usize..(time_ms.end / FRAME_MS) as usize];
        let Some(path) = pml_recogniser::align(&words(guide, guide_ms), frames, *has_pauses) else {
            spans.extend(evenly(guide, guide_ms, time_ms));
            continue;
        };
        let at = |frame: usize| if frame == path.len() { time_ms.end } else { time_ms.start + frame as u32 * FRAME_MS };
        let mut frame = 0;
        for run in path.chunk_by(|a, b| a == b) {
            if run[0].is_some() {
                spans.push(at(frame)..at(frame + run.len()));
            }
            frame += run.len();
        }
    }
    spans
}

/// The same for the units of one clause, which have no times yet.
pub(crate) fn align_units(units: &[Unit], samples: &[f32], rate: u32) -> Vec<Range<u32>> {
    let (mut guide, mut opens_word) = (Speech::empty(rate, 1.0), true);
    for unit in units {
        let begin_ms = guide.duration_ms;
        if opens_word {
            guide.words.push(Word { text: String::new(), span: 0..0, begin_ms, end_ms: begin_ms });
        }
        opens_word = unit.phone.token.is_none();
        if unit.symbols != " " {
            guide.phonemes.push(Phoneme { name: unit.phone.name, begin_ms, duration_ms: 1, stressed: false });
            guide.duration_ms += 1;
        }
    }
    align(&guide, samples, rate, &[])
}

/// For a sound too short to hold its text.
fn evenly(guide: &Speech, from: &Range<u32>, to: &Range<u32>) -> Vec<Range<u32>> {
    let at = |ms: u32| to.start + (u64::from(ms - from.start) * to.len() as u64 / from.len() as u64) as u32;
    sounding(guide, from).map(|(_, it)| at(it.begin_ms)..at(it.begin_ms + it.duration_ms)).collect()
}

/// The phonemes that sound in a stretch of the guide, parted where a word begins.
fn words(guide: &Speech, time_ms: &Range<u32>) -> Vec<pml_recogniser::Word> {
    let [first, end] = [time_ms.start, time_ms.end].map(|ms| guide.words.partition_point(|it| it.begin_ms < ms));
    let begins = guide.words[first..end.max(first)].iter().map(|it| it.begin_ms);
    let cuts: Vec<u32> = [time_ms.start].into_iter().chain(begins).chain([time_ms.end]).collect();
    cuts.array_windows().map(|&[begin, end]| word(guide, &(begin..end))).filter(|it| !it.phonemes.is_empty()).collect()
}
