//! Describes sound by the shape of its spectrum, a hundred times a second: cepstra on the mel scale, and their slopes.

use std::f32::consts::PI;

use realfft::RealFftPlanner;

pub(super) const FRAME_MS: u32 = 10;
const WINDOW_MS: usize = 25;
const BANDS: usize = 24;
const CEPSTRA: usize = 8;
pub(super) const DIMENSIONS: usize = 2 * CEPSTRA;
/// Whatever is this far below a band's loud moments counts as nothing, so that all silences look alike. In power.
const DEPTH: f32 = 2e-3;
/// Frames this far below the loud ones are no speech. In power.
const QUIET: f32 = 1e-3;
/// Nor are those below this power, or the hiss of an empty recording would be.
const INAUDIBLE: f32 = 1e-6;
const LONGEST_CLOSURE_FRAMES: usize = 18;

/// The power in each band.
pub(super) type Spectrum = [f32; BANDS];

pub(super) struct Frame {
    pub features: [f32; DIMENSIONS],
    pub is_quiet: bool,
    /// Quiet for longer than a consonant is, or up to either end of the sound.
    pub is_pause: bool,
}

/// Whether a sound of this rate lacks the high frequencies, as one from a telephone does.
pub(super) fn is_narrow(rate: u32) -> bool {
    rate < 15_000
}

/// Each feature is scaled to the sound's own mean and spread, which takes out much of the speaker and the microphone.
///
/// One syllable would be its own mean, so a sound that is shorter than `typical` speech is filled up with that.
pub(super) fn frames(own: &[Spectrum], typical: &[Spectrum]) -> Vec<Frame> {
    let power = |bands: &Spectrum| bands.iter().sum::<f32>();
    let loudness = |spectra: &[Spectrum]| quantile(spectra.iter().map(power).collect(), 0.95);
    let loud = loudness(own);
    let gain = loud / loudness(typical).max(INAUDIBLE);
    let filling = typical.iter().skip(own.len()).map(|bands| bands.map(|band| band * gain));
    let spectra: Vec<Spectrum> = own.iter().copied().chain(filling).collect();
    let powers: Vec<f32> = spectra.iter().map(power).collect();
    // Steady noise raises the level of silence, but a sound without pauses has no such level to find.
    let quiet = (3.0 * quantile(powers[..own.len()].to_vec(), 0.05)).min(loud / 20.0).max(loud * QUIET).max(INAUDIBLE);
    let floors: [f32; BANDS] = std::array::from_fn(|band| {
        let powers: Vec<f32> = spectra.iter().map(|bands| bands[band]).collect();
        (quantile(powers.clone(), 0.95) * DEPTH).max(quantile(powers, 0.05)).max(1e-12)
    });
    let basis: [[f32; BANDS]; CEPSTRA] = std::array::from_fn(|order| {
        std::array::from_fn(|band| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos())
    });
    let cepstrum = |bands: &Spectrum| {
        let levels: [f32; BANDS] = std::array::from_fn(|band| (bands[band] + floors[band]).ln());
        basis.map(|wave| wave.iter().zip(&levels).map(|(wave, level)| wave * level).sum::<f32>())
    };
    let cepstra: Vec<[f32; CEPSTRA]> = spectra.iter().map(cepstrum).collect();
    let frame = |index: usize| {
        let last = if index < own.len() { own.len() } else { cepstra.len() } - 1;
        let (before, after) = (&cepstra[index.saturating_sub(2)], &cepstra[(index + 2).min(last)]);
        let feature =
            |at: usize| at.checked_sub(CEPSTRA).map_or_else(|| cepstra[index][at], |at| after[at] - before[at]);
        Frame { features: std::array::from_fn(feature), is_quiet: powers[index] < quiet, is_pause: false }
    };
    let mut frames: Vec<Frame> = (0..cepstra.len()).map(frame).collect();
    standardise(&mut frames);
    frames.truncate(own.len());
    for run in frames.chunk_by_mut(|a, b| a.is_quiet && b.is_quiet).filter(|run| run.len() > LONGEST_CLOSURE_FRAMES) {
        run.iter_mut().for_each(|frame| frame.is_pause = true);
    }
    frames.iter_mut().take_while(|frame| frame.is_quiet).for_each(|frame| frame.is_pause = true);
    frames.iter_mut().rev().take_while(|frame| frame.is_quiet).for_each(|frame| frame.is_pause = true);
    frames
}

fn standardise(frames: &mut [Frame]) {
    let count = frames.iter().filter(|frame| !frame.is_quiet).count().max(1) as f32;
    for at in 0..DIMENSIONS {
        let values = || frames.iter().filter(|frame| !frame.is_quiet).map(|frame| frame.features[at]);
        let mean = values().sum::<f32>() / count;
        let spread = (values().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt().max(1.0);
        frames.iter_mut().for_each(|frame| frame.features[at] = (frame.features[at] - mean) / spread);
    }
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let index = (values.len() as f32 * share) as usize;
    if index < values.len() { *values.select_nth_unstable_by(index, f32::total_cmp).1 } else { 0.0 }
}

/// The mean power in each of the triangular bands, for each frame.
pub(super) fn spectra(samples: &[f32], rate: u32, is_narrow: bool) -> Vec<Spectrum> {
    let (rate, top_hz) = (rate as usize, if is_narrow { 3800.0 } else { 7000.0 });
    let length = (rate * WINDOW_MS / 1000).max(2);
    let window: Vec<f32> = (0..length).map(|at| (PI * (at as f32 + 0.5) / length as f32).sin().powi(2)).collect();
    let size = length.next_power_of_two();
    let mel = |hz: f32| (1.0 + hz / 700.0).ln();
    let place = |bin: usize| (mel((bin * rate) as f32 / size as f32) - mel(60.0)) / (mel(top_hz) - mel(60.0));
    let places: Vec<f32> = (0..size / 2).map(|bin| place(bin) * (BANDS + 1) as f32).collect();
    let scale = 16.0 / (3 * length * size) as f32;

    let fft = RealFftPlanner::new().plan_fft_forward(size);
    let (mut windowed, mut spectrum, mut scratch) =
        (fft.make_input_vec(), fft.make_output_vec(), fft.make_scratch_vec());
    let frame = |index: usize| {
        let centre = (2 * index + 1) * rate * FRAME_MS as usize / 2000;
        windowed.fill(0.0);
        for (at, weight) in window.iter().enumerate() {
            let sample =
                (centre + at).checked_sub(length / 2).and_then(|at| samples.get(at)).filter(|it| it.is_finite());
            windowed[at] = weight * sample.unwrap_or(&0.0);
        }
        fft.process_with_scratch(&mut windowed, &mut spectrum, &mut scratch).expect("the plan made these buffers");
        // With one more band at each end, for the outer slopes.
        let mut bands = [0.0; BANDS + 2];
        for (&place, bin) in places.iter().zip(&spectrum).filter(|(it, _)| (0.0..(BANDS + 1) as f32).contains(it)) {
            let (band, power) = (place as usize, bin.norm_sqr() * scale);
            bands[band] += power * (1.0 - (place - band as f32));
            bands[band + 1] += power * (place - band as f32);
        }
        std::array::from_fn(|band| bands[band + 1])
    };
    (0..(samples.len() * 1000).div_ceil(rate.max(1) * FRAME_MS as usize)).map(frame).collect()
}
