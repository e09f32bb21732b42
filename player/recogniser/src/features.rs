//! What the network hears: the level of 48 mel bands in each frame. `train/features.py` computes the same.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use crate::FRAME_MS;

pub(crate) const BANDS: usize = 48;
const LOW_HZ: f32 = 60.0;
const TOP_HZ: f32 = 7400.0;
const WINDOW_MS: u64 = 25;
/// In power, about the noise of 16-bit samples.
const FLOOR: f32 = 1e-10;
/// Sound with less power than this in all bands together is 80 dB below full scale.
const INAUDIBLE: f32 = 1e-8;
/// What the running mean of a band's power keeps from one frame to the next.
const KEPT: f32 = 0.993;
/// Samples are cut to this, far beyond full scale, so that no power overflows.
const LARGEST: f32 = 100.0;

/// The mean power in each band.
pub(crate) type Spectrum = [f32; BANDS];
/// For each band its level, and its level above its running mean, both scaled to about ±1.
pub(crate) type Levels = [[f32; 2]; BANDS];

pub(crate) fn is_inaudible(spectrum: &Spectrum) -> bool {
    spectrum.iter().sum::<f32>() < INAUDIBLE
}

/// Turns samples into spectra at their own rate, so nothing is resampled.
#[derive(Clone)]
pub(crate) struct Analyser {
    rate: u64,
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    /// For each bin up to the top band, where it lies on a scale with the bands' peaks at 1, 2 and so on.
    places: Vec<f32>,
    /// From the start of the next frame's window on. Half a window of silence comes before the sound.
    samples: Vec<f32>,
    /// How many spectra have been given.
    frames: u64,
    windowed: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Analyser {
    pub fn new(rate: u32) -> Analyser {
        let rate = u64::from(rate.max(1000));
        let length = (rate * WINDOW_MS / 1000) as usize;
        let size = length.next_power_of_two();
        let scale = (16.0 / (3.0 * length as f32 * size as f32)).sqrt();
        let window = (0..length).map(|at| scale * (PI * (at as f32 + 0.5) / length as f32).sin().powi(2)).collect();
        let mel = |hz: f32| (hz / 700.0).ln_1p();
        let place = |bin: usize| {
            (mel(bin as f32 * rate as f32 / size as f32) - mel(LOW_HZ)) / (mel(TOP_HZ) - mel(LOW_HZ))
                * (BANDS + 1) as f32
        };
        let places = (0..size / 2).map(|bin| place(bin).max(0.0)).take_while(|&it| it < (BANDS + 1) as f32).collect();
        let fft = RealFftPlanner::new().plan_fft_forward(size);
        Analyser {
            rate,
            window,
            places,
            samples: vec![0.0; length / 2 - centre(0, rate) as usize],
            frames: 0,
            windowed: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    /// Gives `each` the spectrum of every frame whose window these samples complete.
    pub fn push(&mut self, samples: &[f32], mut each: impl FnMut(Spectrum)) {
        self.samples.extend(samples.iter().map(|it| if it.is_nan() { 0.0 } else { it.clamp(-LARGEST, LARGEST) }));
        let mut start = 0;
        while start + self.window.len() <= self.samples.len() {
            each(self.spectrum(start));
            start += (centre(self.frames + 1, self.rate) - centre(self.frames, self.rate)) as usize;
            self.frames += 1;
        }
        self.samples.drain(..start);
    }

    fn spectrum(&mut self, start: usize) -> Spectrum {
        self.windowed.fill(0.0);
        for ((windowed, weight), sample) in self.windowed.iter_mut().zip(&self.window).zip(&self.samples[start..]) {
            *windowed = weight * sample;
        }
        self.fft
            .process_with_scratch(&mut self.windowed, &mut self.bins, &mut self.scratch)
            .expect("the plan made these buffers");
        // With one more band at each end, for the outer slopes of the triangles.
        let mut bands = [0.0; BANDS + 2];
        for (&place, bin) in self.places.iter().zip(&self.bins) {
            let (band, power) = (place as usize, bin.norm_sqr());
            bands[band] += power * (1.0 - (place - band as f32));
            bands[band + 1] += power * (place - band as f32);
        }
        std::array::from_fn(|band| bands[band + 1])
    }
}

/// The sample in the middle of a frame.
fn centre(frame: u64, rate: u64) -> u64 {
    (2 * frame + 1) * rate * u64::from(FRAME_MS) / 2000
}

/// The running mean of each band's power, which tells the voice from the microphone and the room.
#[derive(Clone)]
pub(crate) struct RunningMean {
    sums: Spectrum,
    weight: f32,
}

impl RunningMean {
    pub const EMPTY: RunningMean = RunningMean { sums: [0.0; BANDS], weight: 0.0 };

    /// Takes the next frame in.
    pub fn levels(&mut self, spectrum: &Spectrum) -> Levels {
        self.weight = KEPT * self.weight + 1.0;
        std::array::from_fn(|band| {
            let power = spectrum[band] + FLOOR;
            self.sums[band] = KEPT * self.sums[band] + power;
            [(power.ln() + 14.0) / 4.0, ((power * self.weight / self.sums[band]).ln() + 2.0) / 3.0]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_has_its_power_in_the_same_band_at_any_rate() {
        for rate in [8000, 11_025, 16_000, 44_100, 192_000] {
            let tone: Vec<f32> =
                (0..rate).map(|at| (2.0 * PI * (at * 1000 % rate) as f32 / rate as f32).sin()).collect();
            let (mut analyser, mut spectra) = (Analyser::new(rate), Vec::new());
            for piece in tone.chunks(77) {
                analyser.push(piece, |it| spectra.push(it));
            }
            assert_eq!(spectra.len(), 99, "{rate}");
            let loudest = (0..BANDS).max_by(|&a, &b| spectra[50][a].total_cmp(&spectra[50][b]));
            assert_eq!(loudest, Some(16), "{rate}");
            assert!((spectra[50].iter().sum::<f32>() - 0.5).abs() < 0.01, "{rate}");
        }
    }
}
