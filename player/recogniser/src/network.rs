//! The network, as `train/network.py` defines it. It takes a step every two frames.

use std::sync::LazyLock;

use crate::Estimate;
use crate::features::{BANDS, Levels};
use crate::layers::{Linear, Lstm, normalised, relu};
use crate::phonemes::COUNT;

/// The layers in the order of [`Weights`].
const FILE: &[u8] = include_bytes!("../data/weights.bin");
const _: () = assert!(FILE.len() <= 3_000_000);

const CHANNELS: usize = 32;
const WIDTH: usize = 256;
const BACKWARD_WIDTH: usize = 192;
/// Each convolution spans five bands, and is applied at every second one.
const KERNEL: usize = 5;
const PADDING: usize = KERNEL / 2;
/// A step of a stream names this many frames, up to its newest.
pub(crate) const LIVE_FRAMES: usize = 10;
/// A step of a whole recording names the two frames of the step before it.
pub(crate) const WHOLE_LAG_FRAMES: usize = 2;

struct Weights {
    first: Linear,
    second: Linear,
    projection: Linear,
    layers: [Linear; 2],
    live_hidden: Linear,
    live: Linear,
    backward: Linear,
    whole_hidden: Linear,
    whole: Linear,
}

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let mut file = FILE;
    let mut read = |inputs, outputs| Linear::read(&mut file, inputs, outputs);
    Weights {
        first: read(4 * KERNEL * 2, CHANNELS),
        second: read(2 * KERNEL * CHANNELS, CHANNELS),
        projection: read(BANDS / 4 * CHANNELS, WIDTH),
        layers: [read(2 * WIDTH, 4 * WIDTH), read(2 * WIDTH, 4 * WIDTH)],
        live_hidden: read(WIDTH, WIDTH),
        live: read(WIDTH, LIVE_FRAMES * (COUNT + 1)),
        backward: read(WIDTH + BACKWARD_WIDTH, 4 * BACKWARD_WIDTH),
        whole_hidden: read(WIDTH + BACKWARD_WIDTH, WIDTH),
        whole: read(WIDTH, 2 * (COUNT + 1)),
    }
});

/// What the causal part of the network makes of the sound up to one step.
pub(crate) type Encoding = [f32; WIDTH];

/// The causal part's memory of earlier steps.
#[derive(Clone)]
pub(crate) struct State {
    /// The inputs of both convolutions in the last step, with bands of zeros at each end.
    levels: [[[f32; 2]; BANDS + 2 * PADDING]; 2],
    filtered: [[f32; CHANNELS]; BANDS / 2 + 2 * PADDING],
    layers: [Lstm<WIDTH>; 2],
}

impl State {
    pub const EMPTY: State = State {
        levels: [[[0.0; 2]; BANDS + 2 * PADDING]; 2],
        filtered: [[0.0; CHANNELS]; BANDS / 2 + 2 * PADDING],
        layers: [Lstm::EMPTY; 2],
    };

    pub fn step(&mut self, frames: &[Levels; 2]) -> Encoding {
        let weights = &*WEIGHTS;
        let (last_levels, last_filtered) = (self.levels, self.filtered);
        for (padded, frame) in self.levels.iter_mut().zip(frames) {
            padded[PADDING..][..BANDS].copy_from_slice(frame);
        }
        for place in 0..BANDS / 2 {
            let rows = [&last_levels[0], &last_levels[1], &self.levels[0], &self.levels[1]];
            let patch = rows.map(|row| row[2 * place..][..KERNEL].as_flattened());
            self.filtered[PADDING + place] = relu(weights.first.apply(&patch));
        }
        let filtered: [[f32; CHANNELS]; BANDS / 4] = std::array::from_fn(|place| {
            let patch = [&last_filtered, &self.filtered].map(|row| row[2 * place..][..KERNEL].as_flattened());
            relu(weights.second.apply(&patch))
        });
        let mut encoding = normalised(weights.projection.apply(&[filtered.as_flattened()]));
        for (layer, gates) in self.layers.iter_mut().zip(&weights.layers) {
            layer.step(&gates.apply::<{ 4 * WIDTH }>(&[&encoding, &layer.hidden]));
            encoding = normalised(std::array::from_fn(|at| 0.5 * encoding[at] + 2.0 * layer.hidden[at]));
        }
        encoding
    }
}

/// The newest frames of a stream, oldest first.
pub(crate) fn live(encoding: &Encoding) -> [Estimate; LIVE_FRAMES] {
    let hidden: Encoding = relu(WEIGHTS.live_hidden.apply(&[encoding]));
    from_logits(&WEIGHTS.live.apply::<{ LIVE_FRAMES * (COUNT + 1) }>(&[&hidden]))
}

/// Two frames for each step, with all the later steps in view.
pub(crate) fn whole(encodings: &[Encoding]) -> Vec<[Estimate; 2]> {
    let mut future = Lstm::<BACKWARD_WIDTH>::EMPTY;
    let mut frames = Vec::with_capacity(encodings.len());
    for encoding in encodings.iter().rev() {
        future.step(&WEIGHTS.backward.apply::<{ 4 * BACKWARD_WIDTH }>(&[encoding, &future.hidden]));
        let hidden: Encoding = relu(WEIGHTS.whole_hidden.apply(&[encoding, &future.hidden.map(|it| 2.0 * it)]));
        frames.push(from_logits(&WEIGHTS.whole.apply::<{ 2 * (COUNT + 1) }>(&[&hidden])));
    }
    frames.reverse();
    frames
}

fn from_logits<const N: usize>(logits: &[f32]) -> [Estimate; N] {
    std::array::from_fn(|frame| Estimate::from_logits(&logits.as_chunks().0[frame]))
}

/// 210 ms of the embedded voice at 16 kHz, and the training tool's logits for it: those of the last live step, then
/// those of the whole.
#[cfg(test)]
pub(crate) fn probe() -> (Vec<f32>, Vec<f32>) {
    let mut file = &include_bytes!("../data/probe.bin")[..];
    let samples = crate::layers::take_floats(&mut file, 210 * 16);
    let count = file.len() / size_of::<f32>();
    (samples, crate::layers::take_floats(&mut file, count))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::{Analyser, RunningMean};

    #[test]
    fn it_computes_what_the_training_tool_does() {
        let (samples, logits) = probe();
        let (mut mean, mut levels, mut state) = (RunningMean::EMPTY, Vec::new(), State::EMPTY);
        Analyser::new(16_000).push(&samples, |it| levels.push(mean.levels(&it)));
        let encodings: Vec<_> = levels.as_chunks().0.iter().map(|frames| state.step(frames)).collect();
        let ours = [live(&encodings[encodings.len() - 1]).to_vec(), whole(&encodings).concat()].concat();
        assert_eq!(logits.len(), ours.len() * (COUNT + 1));
        assert!(ours.iter().any(Estimate::is_speech));
        for (ours, theirs) in ours.iter().zip(logits.as_chunks().0.iter().map(Estimate::from_logits)) {
            let errors = ours.probabilities.iter().zip(theirs.probabilities).map(|(a, b)| (a - b).abs());
            assert!(errors.sum::<f32>() + (ours.stress - theirs.stress).abs() < 0.01, "{ours:?} {theirs:?}");
        }
    }
}
