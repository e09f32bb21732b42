//! What each phoneme sounds like. It is learnt at its first use, by listening to the embedded voices.

use std::sync::OnceLock;

use super::features::{self, DIMENSIONS, FRAME_MS, Frame, Spectrum};
use crate::{SILENCE, Speaker, Synthesizer, Voice};

/// It holds every phoneme, most of them among many neighbours.
const LESSON: &str = "The big brown puppy jumped over my father's wooden fence, and chased a young goose up the path. \
    She usually pours fresh orange juice for each boy who enjoys cooking with them. Who would move such a huge blue \
    book? I thought we saw five thin sheep among those tall green bushes, near the beige garage. Maybe Paul can help \
    Bob measure how much cheap oil is burning now. Zoe always laughs, though her mother never knows why. \
    Good morning, please put your warm coat on this chair, and make yourself at home. Thank you, that voice was very \
    loud. Many people bought rather heavy bags of apples, jam, honey and sugar on Thursday.";

/// The phonemes that are told apart. Silence comes first.
pub(super) const PHONEMES: [&str; 40] = [
    SILENCE, "aa", "ae", "ao", "aw", "ax", "ay", "b", "ch", "d", "dh", "eh", "er", "ey", "f", "g", "hh", "ih", "iy",
    "jh", "k", "l", "m", "n", "ng", "ow", "oy", "p", "r", "s", "sh", "t", "th", "uh", "uw", "v", "w", "y", "z", "zh",
];
/// Each phoneme has a beginning, a middle and an end.
pub(super) const THIRDS: usize = 3;
pub(super) const STATES: usize = PHONEMES.len() * THIRDS;

/// A state's spread leans on that of all speech as on this many frames, since other speakers stray further.
const PRIOR_FRAMES: f32 = 30.0;
/// The cost of taking a quiet frame for a sound that is never quiet, and a loud frame for silence.
const LOUDNESS_COST: f32 = 8.0;

/// Typical speech is this many snippets of this many frames.
const SNIPPETS: usize = 20;
const SNIPPET_FRAMES: usize = 10;

/// The index of a phoneme, or of the schwa for one that is not told apart.
pub(super) fn index(name: &str) -> usize {
    let find = |name: &str| PHONEMES.iter().position(|known| *known == name);
    find(name).or(find("ax")).unwrap_or(0)
}

/// A normal distribution of frames.
#[derive(Clone)]
struct State {
    mean: [f32; DIMENSIONS],
    precision: [f32; DIMENSIONS],
    /// The cost of a frame at the mean.
    least_cost: f32,
    can_be_quiet: bool,
}

#[derive(Clone)]
pub(super) struct Acoustics {
    states: Vec<State>,
    is_narrow: bool,
    /// Snippets from all over the lesson.
    typical: Vec<Spectrum>,
}

impl Acoustics {
    pub fn get(is_narrow: bool) -> &'static Self {
        static LEARNT: [OnceLock<Acoustics>; 2] = [OnceLock::new(), OnceLock::new()];
        LEARNT[usize::from(is_narrow)].get_or_init(|| Self::learn(is_narrow))
    }

    fn learn(is_narrow: bool) -> Self {
        let (mut examples, mut lessons) = (vec![Vec::new(); STATES], Vec::new());
        let speak = |speaker| Synthesizer::new()?.speak(&LESSON.into(), &Voice::new(speaker));
        for speech in [Speaker::Ben, Speaker::Ada].into_iter().flat_map(speak) {
            let spectra = features::spectra(&speech.sound.to_vec(), speech.sound.rate, is_narrow);
            let frames = features::frames(&spectra, &[]);
            lessons.extend(spectra);
            for (time_ms, frame) in (FRAME_MS / 2..speech.duration_ms).step_by(FRAME_MS as usize).zip(frames) {
                let phoneme = speech.phonemes[speech.phonemes.partition_point(|it| it.begin_ms <= time_ms) - 1];
                let third = (time_ms - phoneme.begin_ms) as usize * THIRDS / phoneme.duration_ms as usize;
                examples[index(phoneme.name) * THIRDS + third].push(frame.features);
            }
        }
        let state = |(state, examples): (usize, &Vec<[f32; DIMENSIONS]>)| {
            let count = examples.len() as f32;
            let mean: [f32; DIMENSIONS] =
                std::array::from_fn(|at| examples.iter().map(|it| it[at]).sum::<f32>() / (count + 1.0));
            let scatter = |at: usize| examples.iter().map(|it| (it[at] - mean[at]).powi(2)).sum::<f32>();
            let precision: [f32; DIMENSIONS] =
                std::array::from_fn(|at| 1.0 / ((scatter(at) + 0.7 * PRIOR_FRAMES) / (count + PRIOR_FRAMES)).max(0.3));
            let least_cost = -0.5 * precision.iter().map(|it| it.ln()).sum::<f32>();
            let quiet_ones = [SILENCE, "p", "t", "k", "b", "d", "g", "ch", "jh", "f", "th", "hh"];
            State { mean, precision, least_cost, can_be_quiet: quiet_ones.contains(&PHONEMES[state / THIRDS]) }
        };
        let snippets = lessons.chunks(SNIPPET_FRAMES).step_by(lessons.len() / SNIPPET_FRAMES / SNIPPETS + 1);
        let typical = snippets.flatten().copied().collect();
        Self { states: examples.iter().enumerate().map(state).collect(), is_narrow, typical }
    }

    pub fn frames(&self, samples: &[f32], rate: u32) -> Vec<Frame> {
        features::frames(&features::spectra(samples, rate, self.is_narrow), &self.typical)
    }

    /// Moved toward one speaker, each of whose `frames` is thought to be in that one of `states`.
    pub(crate) fn adapted(&self, frames: &[Frame], states: &[usize]) -> Self {
        const OWN_WEIGHT: f32 = 8.0;
        let mut adapted = self.clone();
        let mut weights = [OWN_WEIGHT; STATES];
        for (frame, &state) in frames.iter().zip(states) {
            weights[state] += 1.0;
            for (mean, value) in adapted.states[state].mean.iter_mut().zip(frame.features) {
                *mean += (value - *mean) / weights[state];
            }
        }
        adapted
    }

    /// How unlike each state a frame is: a negative log likelihood.
    pub fn costs(&self, frame: &Frame) -> [f32; STATES] {
        std::array::from_fn(|index| {
            let state = &self.states[index];
            let distance = |at: usize| (frame.features[at] - state.mean[at]).powi(2) * state.precision[at];
            let is_unlikely = match index < THIRDS {
                true => !frame.is_quiet,
                false => frame.is_pause || (frame.is_quiet && !state.can_be_quiet),
            };
            let spectrum = state.least_cost + 0.5 * (0..DIMENSIONS).map(distance).sum::<f32>();
            spectrum + if is_unlikely { LOUDNESS_COST } else { 0.0 }
        })
    }
}
