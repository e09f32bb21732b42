//! Finds when each phoneme of a known text is said in a recording.

use std::ops::Range;

use super::acoustics::{self, Acoustics, THIRDS};
use super::features::{self, FRAME_MS, Frame};
use crate::units::Unit;
use crate::{Phoneme, SILENCE, Speech, Word};

/// The search strays at most this many states, about 15 seconds of speech, from an even pace.
pub(super) const REACH: usize = 600;
/// The cost of a pause between words where the text has none.
const PAUSE_COST: f32 = 15.0;
/// The cost of leaving out a third of a phoneme, as fast speech does.
const HURRY_COST: f32 = 15.0;
/// So many times the phonemes' sounds are moved toward the speaker's, and the search is repeated.
const ADAPTATIONS: usize = 2;

/// When one word of a text is known to be said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// Index in [`Speech::words`].
    pub word: usize,
    pub time_ms: Range<u32>,
}

/// One step of the text's path.
struct State {
    acoustic: usize,
    /// Index in the guide's phonemes; `None` for a pause, which may be left out.
    phoneme: Option<usize>,
    entry_cost: f32,
}

/// When each phoneme of `guide` that is not silence sounds in `samples`, in order and in milliseconds.
///
/// `guide` is the same text from any voice. `anchors` are in order and do not overlap.
pub fn align(guide: &Speech, samples: &[f32], rate: u32, anchors: &[Anchor]) -> Vec<Range<u32>> {
    let (usual, end_ms) = (Acoustics::get(features::is_narrow(rate)), super::duration_ms(samples, rate));
    let frames = usual.frames(samples, rate);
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

    let (mut acoustics, mut spans) = (usual.clone(), Vec::new());
    for _ in 0..=ADAPTATIONS {
        let mut heard = vec![0; frames.len()];
        spans.clear();
        for (guide_ms, time_ms, has_pauses) in &stretches {
            let states = states(guide, guide_ms, *has_pauses);
            let within = (time_ms.start / FRAME_MS) as usize..(time_ms.end / FRAME_MS) as usize;
            let Some(path) = search(&states, &frames[within.clone()], &acoustics) else {
                spans.extend(evenly(guide, guide_ms, time_ms));
                continue;
            };
            heard[within].iter_mut().zip(&path).for_each(|(heard, &state)| *heard = states[state].acoustic);
            let at =
                |frame: usize| if frame == path.len() { time_ms.end } else { time_ms.start + frame as u32 * FRAME_MS };
            let mut frame = 0;
            for run in path.chunk_by(|&a, &b| states[a].phoneme == states[b].phoneme) {
                spans.extend(states[run[0]].phoneme.map(|_| at(frame)..at(frame + run.len())));
                frame += run.len();
            }
        }
        acoustics = usual.adapted(&frames, &heard);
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

/// The guide's phonemes that sound and begin within `time_ms`, with their indices.
fn sounding<'a>(guide: &'a Speech, time_ms: &Range<u32>) -> impl Iterator<Item = (usize, &'a Phoneme)> + use<'a> {
    let [first, end] = [time_ms.start, time_ms.end].map(|ms| guide.phonemes.partition_point(|it| it.begin_ms < ms));
    (first..end).map(|index| (index, &guide.phonemes[index])).filter(|(_, it)| it.name != SILENCE)
}

/// For a sound too short to hold its text.
fn evenly(guide: &Speech, from: &Range<u32>, to: &Range<u32>) -> Vec<Range<u32>> {
    let at = |ms: u32| to.start + (u64::from(ms - from.start) * to.len() as u64 / from.len() as u64) as u32;
    sounding(guide, from).map(|(_, it)| at(it.begin_ms)..at(it.begin_ms + it.duration_ms)).collect()
}

fn states(guide: &Speech, time_ms: &Range<u32>, has_pauses: bool) -> Vec<State> {
    let pause = |entry_cost| State { acoustic: THIRDS / 2, phoneme: None, entry_cost };
    let mut states = Vec::new();
    for (index, phoneme) in sounding(guide, time_ms) {
        if has_pauses && guide.words.binary_search_by_key(&phoneme.begin_ms, |word| word.begin_ms).is_ok() {
            let is_written = states.is_empty() || guide.phonemes[index - 1].name == SILENCE;
            states.push(pause(if is_written { 0.0 } else { PAUSE_COST }));
        }
        let first = acoustics::index(phoneme.name) * THIRDS;
        states.extend((first..first + THIRDS).map(|acoustic| State {
            acoustic,
            phoneme: Some(index),
            entry_cost: 0.0,
        }));
    }
    states.extend(has_pauses.then(|| pause(0.0)));
    states
}

/// The state of each frame on the cheapest path through all `states`, if there is time for one.
fn search(states: &[State], frames: &[Frame], acoustics: &Acoustics) -> Option<Vec<usize>> {
    let width = states.len().min(2 * REACH);
    let loud_count = frames.iter().filter(|frame| !frame.is_quiet).count().max(1);
    // Shifted by one, so that the place before the first state has a total too.
    let mut totals = vec![f32::INFINITY; states.len() + 1];
    totals[0] = 0.0;
    let (mut firsts, mut steps) = (Vec::new(), vec![0u8; frames.len() * width]);
    let mut loud_so_far = 0;
    for (frame, steps) in frames.iter().zip(steps.chunks_exact_mut(width.max(1))) {
        loud_so_far += usize::from(!frame.is_quiet);
        let first = (states.len() * loud_so_far / loud_count).saturating_sub(REACH).min(states.len() - width);
        let costs = acoustics.costs(frame);
        let least = costs.iter().copied().fold(f32::INFINITY, f32::min);
        for index in (first..first + width).rev() {
            let state = &states[index];
            let skip_cost = |skipped: &State| if skipped.phoneme.is_some() { HURRY_COST } else { 0.0 };
            let skipping = index.checked_sub(1).map_or(f32::INFINITY, |at| totals[at] + skip_cost(&states[at]));
            let ways = [totals[index + 1], totals[index] + state.entry_cost, skipping + state.entry_cost];
            let step = (0..3).fold(0, |best, step| if ways[step] < ways[best] { step } else { best });
            (totals[index + 1], steps[index - first]) = (ways[step] + costs[state.acoustic] - least, step as u8);
        }
        totals[firsts.last().copied().unwrap_or(0)..=first].fill(f32::INFINITY);
        firsts.push(first);
    }
    let can_end = |&end: &usize| end == states.len() || states[end].phoneme.is_none();
    let ends = (states.len().saturating_sub(1).max(1)..=states.len()).filter(can_end);
    let mut place = ends.min_by(|&a, &b| totals[a].total_cmp(&totals[b])).filter(|&end| totals[end].is_finite())?;
    let mut path = vec![0; frames.len()];
    for (frame, first) in firsts.into_iter().enumerate().rev() {
        path[frame] = place - 1;
        place -= usize::from(steps[frame * width + place - 1 - first]);
    }
    Some(path)
}
