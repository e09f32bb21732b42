//! Measures a voice's pitch, and changes it or its timing while its formants stay.
//!
//! The sound is cut into grains of two periods, which are laid closer together or further apart (TD-PSOLA).

use std::f32::consts::PI;

use pml_tone::{LOWEST_HZ, period};

use crate::contour::Contour;

/// Grains of unvoiced sound follow each other at this frequency, and stay where they are.
const UNVOICED_HZ: usize = 200;
/// The loudness of the output follows that of the input over about this time.
const LEVEL_SECONDS: f32 = 0.06;

/// Of the voiced parts; a middling value if there are none.
pub(crate) fn median_hz(samples: &[f32], rate: u32) -> f32 {
    let rate = rate as usize;
    let mut periods: Vec<_> =
        (0..samples.len()).step_by(rate / 50).filter_map(|at| period(samples, at, rate)).collect();
    periods.sort_unstable();
    periods.get(periods.len() / 2).map_or(150.0, |&period| rate as f32 / period as f32)
}

/// The centre of a grain in the original sound.
#[derive(Clone, Copy)]
struct Pulse {
    at: usize,
    period: Option<usize>,
}

/// Gives the pieces of `source` at another pitch, a few periods behind it.
pub(crate) struct Shifter<I> {
    source: Option<I>,
    rate: usize,
    mean_hz: f32,
    contour: Contour,
    /// Pairs of a time in the output and in the input, in seconds. Empty where they are the same.
    stretch: Vec<(f64, f64)>,
    input: Vec<f32>,
    output: Vec<f32>,
    /// How much of `output` has been given out.
    given: usize,
    /// The pulses on either side of `place`.
    pulses: [Pulse; 2],
    /// Where the next grain goes, in samples.
    place: f64,
    /// The recent power of the input, and of the output before it is brought to the same.
    powers: [f32; 2],
}

impl<I> Shifter<I> {
    /// The range of `contour` is a factor on the intervals from `mean_hz`.
    pub fn new(source: I, rate: u32, mean_hz: f32, contour: Contour) -> Self {
        let (input, output, pulses) = (Vec::new(), Vec::new(), [Pulse { at: 0, period: None }; 2]);
        Self {
            source: Some(source),
            rate: rate as usize,
            mean_hz,
            contour,
            stretch: Vec::new(),
            input,
            output,
            given: 0,
            pulses,
            place: 0.0,
            powers: [1e-6; 2],
        }
    }

    pub fn stretched(self, stretch: Vec<(f64, f64)>) -> Self {
        Self { stretch, ..self }
    }

    /// The place in the input that one in the output comes from, in samples.
    fn origin(&self, place: f64) -> f64 {
        let seconds = place / self.rate as f64;
        let next = self.stretch.partition_point(|(time, _)| *time <= seconds);
        let Some(&(begin, from)) = self.stretch.get(next.wrapping_sub(1)) else { return place };
        let speed = self.stretch.get(next).map_or(1.0, |(end, to)| (to - from) / (end - begin));
        (from + (seconds - begin) * speed) * self.rate as f64
    }

    /// The next sample of the output. Grains partly cancel each other, most of all in a high voice.
    fn levelled(&mut self, index: usize) -> f32 {
        let original = self.input.get(self.origin(index as f64).round() as usize).copied().unwrap_or(0.0);
        for (power, sample) in self.powers.iter_mut().zip([original, self.output[index]]) {
            *power += (sample * sample + 1e-6 - *power) / (LEVEL_SECONDS * self.rate as f32);
        }
        self.output[index] * (self.powers[0] / self.powers[1]).sqrt().clamp(0.5, 2.0)
    }

    fn pulse_after(&self, last: Pulse) -> Pulse {
        let expected = last.at + last.period.unwrap_or(self.rate / UNVOICED_HZ);
        let Some(period) = period(&self.input, expected, self.rate) else {
            return Pulse { at: expected, period: None };
        };
        // A grain is centred on the peak of its period. Once the voice sounds, it may only drift there.
        let near = match last.period {
            Some(before) => expected - before.min(period) / 16..expected + period / 16 + 1,
            None => expected..expected + period,
        };
        let level = |at: &usize| self.input.get(*at).map_or(0.0, |sample| sample.abs());
        Pulse { at: near.max_by(|a, b| level(a).total_cmp(&level(b))).unwrap_or(expected), period: Some(period) }
    }

    fn add_grain(&mut self) {
        let origin = self.origin(self.place);
        while self.pulses[1].at as f64 <= origin {
            self.pulses = [self.pulses[1], self.pulse_after(self.pulses[1])];
        }
        let [before, after] = self.pulses;
        let (from, half, step) = match before.period {
            Some(period) => {
                let hz = self.rate as f32 / period as f32;
                let factor = self.contour.pitch_factor(self.place / self.rate as f64, hz, self.mean_hz);
                let is_later = after.period.is_some() && origin > (before.at + after.at) as f64 / 2.0;
                (if is_later { after.at } else { before.at }, period, period as f32 / factor)
            }
            None => (origin as usize, self.rate / UNVOICED_HZ, (self.rate / UNVOICED_HZ) as f32),
        };
        // More grains a second are more power.
        let (to, gain) = (self.place.round() as usize, (step / half as f32).sqrt());
        self.output.resize(self.output.len().max(to + half), 0.0);
        for index in half.saturating_sub(from.min(to))..2 * half {
            let window = 0.5 - 0.5 * (PI * index as f32 / half as f32).cos();
            self.output[to + index - half] += gain * window * self.input.get(from + index - half).unwrap_or(&0.0);
        }
        self.place += f64::from(step);
    }
}

impl<I: Iterator<Item = Vec<f32>>> Iterator for Shifter<I> {
    type Item = Vec<f32>;

    fn next(&mut self) -> Option<Vec<f32>> {
        let longest = self.rate / LOWEST_HZ;
        // Finding and cutting a grain looks less than four of the longest periods ahead, and writes one behind.
        let usable = match self.source.as_mut()?.next() {
            Some(piece) => {
                self.input.extend(piece);
                self.input.len().saturating_sub(4 * longest)
            }
            None => {
                self.source = None;
                self.input.len()
            }
        };
        while self.origin(self.place) < usable as f64 {
            self.add_grain();
        }
        let finished = match (&self.source, self.stretch.last()) {
            (Some(_), _) => (self.place as usize).saturating_sub(longest),
            (None, Some((end, _))) => (end * self.rate as f64) as usize,
            (None, None) => self.input.len(),
        };
        let finished = finished.max(self.given);
        self.output.resize(self.output.len().max(finished), 0.0);
        let given = std::mem::replace(&mut self.given, finished);
        Some((given..finished).map(|index| self.levelled(index)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: u32 = 22_050;

    /// Half a second of pulses that ring at 700 Hz.
    fn vowel(hz: f32) -> Vec<f32> {
        let sample = |index| (index as f32 / RATE as f32) % (1.0 / hz);
        (0..RATE / 2).map(sample).map(|since| (-since * 500.0).exp() * (2.0 * PI * 700.0 * since).sin()).collect()
    }

    fn shifted(samples: &[f32], piece: usize, pitch: f32, range: f32) -> Vec<f32> {
        let contour = Contour::new([(0.0, crate::Levels { pitch, range, ..Default::default() })], 0.0);
        Shifter::new(samples.chunks(piece).map(<[f32]>::to_vec), RATE, 150.0, contour).flatten().collect()
    }

    #[test]
    fn pitch_and_range_move_the_melody_and_keep_the_length() {
        let melody = [vowel(120.0), vowel(180.0)].concat();
        for (pitch, range, expected) in
            [(1.3, 1.0, [156.0, 234.0]), (0.75, 1.0, [90.0, 135.0]), (1.0, 0.0, [150.0; 2]), (1.0, 2.0, [96.0, 216.0])]
        {
            let sound = shifted(&melody, 4000, pitch, range);
            assert_eq!(sound.len(), melody.len());
            for (half, expected) in sound.chunks(sound.len() / 2).zip(expected) {
                let hz = median_hz(half, RATE);
                assert!((hz / expected - 1.0).abs() < 0.03, "{hz} for {expected}");
            }
        }
    }

    #[test]
    fn a_stretch_moves_the_melody_in_time_and_keeps_its_pitch() {
        let melody = std::iter::once([vowel(120.0), vowel(180.0)].concat());
        let shifter = Shifter::new(melody, RATE, 150.0, Contour::new([], 0.0));
        let sound: Vec<f32> = shifter.stretched(vec![(0.0, 0.0), (1.5, 0.5), (1.75, 1.0)]).flatten().collect();
        assert_eq!(sound.len(), RATE as usize * 7 / 4);
        let (slow, fast) = sound.split_at(RATE as usize * 3 / 2);
        assert!((median_hz(slow, RATE) - 120.0).abs() < 3.0 && (median_hz(fast, RATE) - 180.0).abs() < 4.0);
    }

    #[test]
    fn pieces_leave_no_seam_and_noise_stays_as_it_is() {
        let mut rng = fastrand::Rng::with_seed(1);
        let sound: Vec<f32> = (0..5000).map(|_| rng.f32() - 0.5).chain(vowel(100.0)).collect();
        let whole = shifted(&sound, usize::MAX, 1.4, 1.0);
        assert!(whole == shifted(&sound, 777, 1.4, 1.0));
        assert!(whole[..4000].iter().zip(&sound).all(|(a, b)| (a - b).abs() < 1e-4));
    }
}
