//! Finds the phonemes of a known text among the frames of its sound, by the Viterbi algorithm.

use crate::phonemes::COUNT;
use crate::{Estimate, Phoneme};

/// The search strays at most this many states, about 15 seconds of speech, from an even pace.
const REACH: usize = 600;
/// A phoneme is this many states, so it lasts as many frames unless it is hurried.
const STATES: usize = 3;

// Costs are in nats.
/// Of a pause between two words where the text has none.
const PAUSE_COST: f32 = 6.0;
/// Of leaving out one state of a phoneme, as fast speech does.
const HURRY_COST: f32 = 4.0;
/// Of each frame of speech between words, which the text does not have.
const UNWRITTEN_COST: f32 = 3.5;
/// The same after the last word that a stream has so far. It is less, so that a word takes the first sound that fits.
const AWAITED_COST: f32 = 2.5;
/// Of leaving a word out: once, and for each of its phonemes.
const UNSPOKEN_COSTS: [f32; 2] = [10.0, 3.0];
/// Another accent or language has other phonemes, so one of the same shape has this share of its probability, and any
/// other has a little.
const SHAPE_SHARE: f32 = 0.1;
const LEAST_PROBABILITY: f32 = 0.002;

#[derive(Clone, Debug)]
pub struct Word {
    pub phonemes: Vec<Phoneme>,
    /// Whether the text has a pause before it.
    pub follows_pause: bool,
}

/// What a sound is taken to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Every phoneme, and nothing else.
    Tight,
    /// Every phoneme, with pauses and other sounds between the words.
    Whole,
    /// As far as it goes, and it may leave words out.
    Prefix,
}

/// Where a frame lies in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub word: usize,
    /// Its index in the word, or `None` before the word.
    pub phoneme: Option<usize>,
}

struct State {
    place: Place,
    /// `None` between words.
    phoneme: Option<Phoneme>,
    entry_cost: f32,
    /// It can also be entered from so many states back, at this further cost.
    shortcut: (usize, f32),
}

/// For each frame the index of its phoneme among those of all the `words`, or `None` between words. With `has_pauses`
/// false, no frame lies between words. There is no result if the frames are too few to hold the text.
pub fn align(words: &[Word], estimates: &[Estimate], has_pauses: bool) -> Option<Vec<Option<usize>>> {
    let path = search(words, estimates, if has_pauses { Fit::Whole } else { Fit::Tight })?;
    let mut firsts = vec![0];
    for word in words {
        firsts.push(firsts[firsts.len() - 1] + word.phonemes.len());
    }
    Some(path.into_iter().map(|place| Some(firsts[place.word] + place.phoneme?)).collect())
}

/// The most memory that [`align`] takes for each frame, for a text of so many phonemes.
pub fn aligning_bytes(phonemes: usize) -> usize {
    (phonemes * (STATES + 1)).min(2 * REACH) + size_of::<(usize, Place, Option<usize>)>()
}

fn states(words: &[Word], fit: Fit) -> Vec<State> {
    let mut states: Vec<State> = Vec::new();
    let hurry =
        |states: &[State]| (2, if states.last().is_some_and(|it| it.phoneme.is_none()) { 0.0 } else { HURRY_COST });
    for index in 0..=words.len() {
        let word = words.get(index);
        if fit != Fit::Tight {
            let is_free = index == 0 || word.is_none_or(|it| it.follows_pause);
            let shortcut = match index.checked_sub(1).map(|before| words[before].phonemes.len()) {
                Some(count) if fit == Fit::Prefix => {
                    (count * STATES + 1, UNSPOKEN_COSTS[0] + UNSPOKEN_COSTS[1] * count as f32)
                }
                _ => hurry(&states),
            };
            let (place, entry_cost) = (Place { word: index, phoneme: None }, if is_free { 0.0 } else { PAUSE_COST });
            states.push(State { place, phoneme: None, entry_cost, shortcut });
        }
        for (number, &phoneme) in word.iter().flat_map(|it| &it.phonemes).enumerate() {
            for _ in 0..STATES {
                let place = Place { word: index, phoneme: Some(number) };
                states.push(State { place, phoneme: Some(phoneme), entry_cost: 0.0, shortcut: hurry(&states) });
            }
        }
    }
    states
}

/// The cost of taking a frame for each phoneme, counted from the cheapest.
fn costs(estimate: &Estimate) -> [f32; COUNT] {
    let shapes = estimate.shapes();
    let likelihoods: [f32; COUNT] =
        std::array::from_fn(|index| estimate.probabilities[index] + SHAPE_SHARE * shapes[index] + LEAST_PROBABILITY);
    let highest = likelihoods.iter().copied().fold(0.0, f32::max);
    likelihoods.map(|it| (highest / it).ln())
}

/// The place of each frame on the cheapest path. Every word has at least one phoneme.
pub(crate) fn search(words: &[Word], estimates: &[Estimate], fit: Fit) -> Option<Vec<Place>> {
    let states = states(words, fit);
    let width = if fit == Fit::Prefix { states.len() } else { states.len().min(2 * REACH) };
    let spoken_frames = estimates.iter().filter(|it| it.is_speech()).count();
    // Shifted by one, so that the place before the first state has a total too.
    let mut totals = vec![f32::INFINITY; states.len() + 1];
    totals[0] = 0.0;
    let (mut firsts, mut ways) = (Vec::new(), vec![0u8; estimates.len() * width]);
    let mut paced = 0;
    for (estimate, ways) in estimates.iter().zip(ways.chunks_exact_mut(width.max(1))) {
        // A sound in which no speech is heard is paced by all its frames.
        paced += usize::from(estimate.is_speech() || spoken_frames == 0);
        let even = states.len() * paced / if spoken_frames == 0 { estimates.len() } else { spoken_frames };
        let last_first = firsts.last().copied().unwrap_or(0);
        let first = even.saturating_sub(REACH).min(states.len() - width).min(last_first + 2);
        let costs = costs(estimate);
        let gap_cost = |index: usize| {
            let is_awaited = fit == Fit::Prefix && index + 1 == states.len();
            costs[Phoneme::SILENCE.index()].min(if is_awaited { AWAITED_COST } else { UNWRITTEN_COST })
        };
        for index in (first..first + width).rev() {
            let State { phoneme, entry_cost, shortcut: (back, shortcut_cost), .. } = states[index];
            let shortcut = (index + 1).checked_sub(back).map_or(f32::INFINITY, |from| totals[from] + shortcut_cost);
            let choices = [totals[index + 1], totals[index] + entry_cost, shortcut + entry_cost];
            let way = (1..3).fold(0, |best, way| if choices[way] < choices[best] { way } else { best });
            totals[index + 1] = choices[way] + phoneme.map_or_else(|| gap_cost(index), |it| costs[it.index()]);
            ways[index - first] = way as u8;
        }
        totals[last_first..=first].fill(f32::INFINITY);
        firsts.push(first);
    }
    let first_end = match fit {
        Fit::Tight => states.len(),
        Fit::Whole => states.len() - 1,
        Fit::Prefix => 1,
    };
    let ends = first_end.max(1)..=states.len();
    let mut end = ends.min_by(|&a, &b| totals[a].total_cmp(&totals[b])).filter(|&end| totals[end].is_finite())?;
    let mut path = Vec::with_capacity(estimates.len());
    for (frame, first) in firsts.into_iter().enumerate().rev() {
        let state = &states[end - 1];
        path.push(state.place);
        end -= [0, 1, state.shortcut.0][usize::from(ways[frame * width + end - 1 - first])];
    }
    path.reverse();
    Some(path)
}

/// Words from lists of phonemes with spaces, parted by commas.
#[cfg(test)]
pub(crate) fn words(text: &str) -> Vec<Word> {
    let word = |it: &str| Word { phonemes: it.split(' ').map(Phoneme::from_name).collect(), follows_pause: false };
    text.split(", ").map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What lies in the middle of each six frames.
    fn found(text: &str, sound: &str, has_pauses: bool) -> Option<Vec<Option<usize>>> {
        Some(align(&words(text), &Estimate::saying(sound), has_pauses)?.into_iter().skip(3).step_by(6).collect())
    }

    #[test]
    fn pauses_and_words_that_the_text_lacks_lie_between_its_words() {
        let expected = [None, Some(0), Some(1), None, None, None, None, Some(2), Some(3), None];
        assert_eq!(found("m iy, t uw", "sil m iy sil ao l sil t uw sil", true).unwrap(), expected);
    }

    #[test]
    fn without_pauses_every_frame_has_a_phoneme() {
        assert_eq!(found("m iy", "sil m iy sil", false).unwrap(), [Some(0), Some(0), Some(1), Some(1)]);
    }

    #[test]
    fn a_sound_can_be_too_short_for_its_text() {
        assert_eq!(found("m iy, t uw, f ao r", "m", true), None);
    }
}
