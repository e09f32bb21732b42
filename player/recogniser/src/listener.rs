//! Runs the network over a stream or a whole recording.

use crate::features::{Analyser, Levels, RunningMean, Spectrum, is_inaudible};
use crate::network::{self, Encoding, LIVE_FRAMES, State, WHOLE_LAG_FRAMES};
use crate::{Estimate, FRAME_MS};

/// After so many inaudible frames the network starts afresh with the next sound, and until then does no work.
const IDLE_FRAMES: u32 = 50;
/// A recording is taken so many steps at a time, each with so many more after it in view.
const BLOCK_STEPS: usize = 500;
const FUTURE_STEPS: usize = 50;

/// The causal part of the network, from samples on.
#[derive(Clone)]
struct Encoder {
    analyser: Analyser,
    mean: RunningMean,
    state: State,
    /// The first frame of a step, while it waits for the second.
    odd: Option<Spectrum>,
    inaudible_frames: u32,
}

impl Encoder {
    fn new(rate: u32) -> Encoder {
        let analyser = Analyser::new(rate);
        Encoder { analyser, mean: RunningMean::EMPTY, state: State::EMPTY, odd: None, inaudible_frames: IDLE_FRAMES }
    }

    /// Gives `each` the encoding of every step that these samples complete, or `None` for one in a long silence.
    fn push(&mut self, samples: &[f32], mut each: impl FnMut(Option<Encoding>)) {
        let Encoder { analyser, mean, state, odd, inaudible_frames } = self;
        analyser.push(samples, |spectrum| {
            *inaudible_frames = if is_inaudible(&spectrum) { inaudible_frames.saturating_add(1) } else { 0 };
            let Some(first) = odd.take() else { return *odd = Some(spectrum) };
            if *inaudible_frames > IDLE_FRAMES {
                *mean = RunningMean::EMPTY;
                *state = State::EMPTY;
                return each(None);
            }
            let levels: [Levels; 2] = [first, spectrum].map(|it| mean.levels(&it));
            each(Some(state.step(&levels)));
        });
    }
}

/// How many frames begin within so many samples.
fn frames_in(samples: u64, rate: u32) -> u64 {
    (samples * 1000).div_ceil(u64::from(rate.max(1) * FRAME_MS))
}

/// An estimate for each frame of a whole recording, whose samples are mono.
pub fn estimates(samples: &[f32], rate: u32) -> Vec<Estimate> {
    let count = frames_in(samples.len() as u64, rate) as usize;
    let (mut encoder, mut encodings) = (Encoder::new(rate), Vec::new());
    let mut estimates = Vec::with_capacity(count + 4 * LIVE_FRAMES);
    let mut take = |encoding: Option<Encoding>| {
        encodings.extend(encoding);
        if encoding.is_none() || encodings.len() == BLOCK_STEPS + FUTURE_STEPS {
            let done = if encoding.is_none() { encodings.len() } else { BLOCK_STEPS };
            estimates.extend(network::whole(&encodings)[..done].as_flattened());
            encodings.drain(..done);
        }
        if encoding.is_none() {
            estimates.extend([Estimate::SILENCE; 2]);
        }
    };
    let silence = vec![0.0; rate as usize / 8];
    for second in samples.chunks(rate.max(1) as usize).chain([&silence[..]]) {
        encoder.push(second, &mut take);
    }
    take(None);
    estimates.drain(..WHOLE_LAG_FRAMES);
    estimates.resize(count, Estimate::SILENCE);
    estimates
}

/// Estimates the frames of a stream. A frame is settled at the latest 98 ms of sound after its end, however the sound
/// is cut. Until then there is a guess at it.
#[derive(Clone)]
pub struct Listener {
    rate: u32,
    encoder: Encoder,
    /// Of the last step, with the frames that it has settled.
    newest: [Estimate; LIVE_FRAMES],
    samples: u64,
    /// The frames that the steps so far have covered.
    stepped: u64,
}

impl Listener {
    /// The frames of the last step that are not settled.
    const OPEN: u64 = LIVE_FRAMES as u64 - 2;

    pub fn new(rate: u32) -> Listener {
        Listener { rate, encoder: Encoder::new(rate), newest: [Estimate::SILENCE; LIVE_FRAMES], samples: 0, stepped: 0 }
    }

    /// Takes more mono samples, and gives the frames that they settle.
    pub fn push(&mut self, samples: &[f32]) -> Vec<Estimate> {
        self.samples += samples.len() as u64;
        let mut settled = Vec::new();
        self.encoder.push(samples, |encoding| {
            self.newest = encoding.map_or([Estimate::SILENCE; LIVE_FRAMES], |it| network::live(&it));
            self.stepped += 2;
            if self.stepped > Self::OPEN {
                settled.extend(&self.newest[..2]);
            }
        });
        settled
    }

    /// The frames after the settled ones, up to the end of the sound so far.
    pub fn guesses(&self) -> Vec<Estimate> {
        let mut guesses = self.newest[LIVE_FRAMES - self.stepped.min(Self::OPEN) as usize..].to_vec();
        let unheard = frames_in(self.samples, self.rate).saturating_sub(self.stepped) as usize;
        guesses.extend(std::iter::repeat_n(self.newest[LIVE_FRAMES - 1], unheard));
        guesses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fifth of a second of speech, twice, with silences long enough for the network to rest.
    fn sound() -> Vec<f32> {
        let (speech, _) = network::probe();
        [&speech[..], &vec![0.0; 32_000 - speech.len()], &speech, &[0.0; 3333]].concat()
    }

    #[test]
    fn a_stream_gives_the_same_frames_however_it_is_cut_and_settles_each_within_100_ms() {
        let (sound, mut listener, mut settled) = (sound(), Listener::new(16_000), Vec::new());
        for (count, piece) in (1..).zip(sound.chunks_exact(16)) {
            settled.extend(listener.push(piece));
            assert!(count < (settled.len() + 1) * 10 + 100, "{} frames after {count} ms", settled.len());
            assert_eq!(settled.len() + listener.guesses().len(), count.div_ceil(10));
        }
        assert_eq!(settled, Listener::new(16_000).push(&sound)[..settled.len()]);
        assert!(settled[10].is_speech() && !settled[100].is_speech() && settled[210].is_speech());
    }

    #[test]
    fn a_recording_has_its_speech_in_the_same_frames_before_and_after_a_silence() {
        let sound = sound();
        let heard: Vec<bool> = estimates(&sound, 16_000).iter().map(Estimate::is_speech).collect();
        assert_eq!(heard.len(), sound.len().div_ceil(160));
        assert!(heard[10] && heard[210] && !heard[40..195].contains(&true), "{heard:?}");
    }

    #[test]
    fn numbers_that_are_no_samples_leave_the_network_able_to_hear() {
        let sound = [&[f32::NAN, f32::INFINITY, f32::MIN, 1e-42].repeat(800)[..], &sound()].concat();
        for frames in [estimates(&sound, 16_000), Listener::new(16_000).push(&sound)] {
            assert!(frames.iter().all(|it| it.probabilities.iter().all(|it| it.is_finite())));
            assert!(frames[230].is_speech());
        }
    }
}
