//! The pitch and loudness of a voice at one moment. Nothing here allocates.

pub const LOWEST_HZ: usize = 60;
const HIGHEST_HZ: usize = 500;
/// A sound that is less like itself one period later is not voiced.
const LEAST_LIKENESS: f32 = 0.5;
/// The highest sample rate that [`period`] takes whole.
const HIGHEST_RATE: usize = 48_000;
/// A [`Tone`] is measured at about this sample rate, which is enough for the pitch and cheap.
const COARSE_RATE: usize = 4000;
const WINDOW: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    pub hertz: f32,
    /// Below full scale.
    pub decibels: f32,
}

impl Tone {
    /// How many samples [`Tone::measure`] takes: about 40 ms of them.
    pub fn window(rate: u32) -> usize {
        WINDOW * (rate as usize / COARSE_RATE).max(1)
    }

    /// `None` where the sound is not voiced.
    pub fn measure(mut samples: impl Iterator<Item = f32>, rate: u32) -> Option<Tone> {
        let step = Tone::window(rate) / WINDOW;
        let coarse = [(); WINDOW].map(|()| samples.by_ref().take(step).sum::<f32>() / step as f32);
        let power = dot(&coarse, &coarse) / WINDOW as f32;
        let period = period(&coarse, WINDOW / 2, rate as usize / step).filter(|_| power.is_finite())?;
        Some(Tone { hertz: rate as f32 / (step * period) as f32, decibels: 10.0 * power.log10() })
    }
}

/// The period in samples around `at`, or `None` where the sound is not voiced.
pub fn period(samples: &[f32], at: usize, rate: usize) -> Option<usize> {
    let (shortest, longest) = (rate / HIGHEST_HZ, rate.min(HIGHEST_RATE) / LOWEST_HZ);
    let mut likenesses = [0.0; HIGHEST_RATE / LOWEST_HZ + 1];
    let likenesses = likenesses.get_mut(shortest..=longest)?;
    for (likeness, lag) in likenesses.iter_mut().zip(shortest..) {
        let start = at.saturating_sub((longest + lag) / 2);
        if let (Some(a), Some(b)) =
            (samples.get(start..start + longest), samples.get(start + lag..start + lag + longest))
        {
            *likeness = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-4);
        }
    }
    let best = likenesses.iter().copied().fold(LEAST_LIKENESS, f32::max);
    // Two periods are as alike as one, so the first peak that is nearly the best wins.
    let is_peak = |around: &[f32]| around[1] >= around[0].max(around[2]).max(LEAST_LIKENESS).max(0.85 * best);
    likenesses.windows(3).position(is_peak).map(|index| shortest + index + 1)
}

/// In eight lanes, which the compiler turns into vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sawtooth(hertz: f32, level: f32, rate: u32) -> impl Iterator<Item = f32> {
        (0..).map(move |index| level * (2.0 * (index as f32 * hertz / rate as f32).fract() - 1.0))
    }

    #[test]
    fn a_tone_has_its_pitch_within_a_semitone_and_its_level_at_any_rate() {
        for (rate, hertz) in [8000, 16_000, 22_050, 48_000, 192_000].into_iter().zip([85.0, 120.0, 210.0, 300.0, 150.0])
        {
            let [loud, soft] = [0.5, 0.05].map(|level| Tone::measure(sawtooth(hertz, level, rate), rate).unwrap());
            assert!((12.0 * (loud.hertz / hertz).log2()).abs() < 1.0, "{loud:?} for {hertz} Hz");
            assert!((loud.decibels - soft.decibels - 20.0).abs() < 0.1);
        }
    }

    #[test]
    fn silence_and_what_is_no_number_have_no_tone() {
        for (sample, rate) in [(0.0, 16_000), (f32::NAN, 16_000), (f32::INFINITY, 16_000), (0.5, 1)] {
            assert_eq!(Tone::measure(std::iter::repeat(sample), rate), None);
        }
    }
}
