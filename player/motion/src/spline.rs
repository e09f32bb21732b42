//! A smooth curve through keys that stops at holds and at reversals, and flows through everything else.

use std::ops::Range;

use glam::Vec4;

use crate::curve::hermite;

/// A time on a form's own timeline. Between the repeats of a stroke it is a mix of two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub time_ms: f32,
    /// The other time, and its share.
    pub toward: Option<(f32, f32)>,
}

impl Moment {
    pub fn at(time_ms: f32) -> Moment {
        Moment { time_ms, toward: None }
    }
}

/// `N` curves whose keys fall at the same times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Splines<const N: usize> {
    knots: Vec<Knot<N>>,
}

pub(crate) type Spline = Splines<1>;

#[derive(Clone, Copy, Debug)]
struct Knot<const N: usize> {
    time_ms: f32,
    values: [Vec4; N],
    /// Per millisecond.
    tangents: [Vec4; N],
}

impl<const N: usize> Splines<N> {
    /// `keys` are times in milliseconds, ascending, with a value for each curve.
    pub fn through(keys: impl Iterator<Item = (f32, [Vec4; N])>) -> Self {
        let mut knots: Vec<_> =
            keys.map(|(time_ms, values)| Knot { time_ms, values, tangents: [Vec4::ZERO; N] }).collect();
        for index in 1..knots.len().saturating_sub(1) {
            knots[index].tangents = std::array::from_fn(|curve| {
                let slope = |from: &Knot<N>, to: &Knot<N>| {
                    (to.values[curve] - from.values[curve]) / (to.time_ms - from.time_ms).max(1.0)
                };
                let (before, after) =
                    (slope(&knots[index - 1], &knots[index]), slope(&knots[index], &knots[index + 1]));
                // The mean direction at the harmonic mean speed, which is zero if either side is at rest.
                (before * after.length() + after * before.length()) / (before.length() + after.length()).max(1e-12)
            });
        }
        Splines { knots }
    }

    /// Writes the values of those `curves`, each to its own place in `values`.
    pub(crate) fn sample_into(&self, moment: Moment, curves: Range<usize>, values: &mut [Vec4; N]) {
        self.each(moment.time_ms, curves.clone(), |curve, value| values[curve] = value);
        if let Some((time_ms, share)) = moment.toward {
            self.each(time_ms, curves, |curve, value| values[curve] = values[curve].lerp(value, share));
        }
    }

    fn each(&self, time_ms: f32, curves: Range<usize>, mut take: impl FnMut(usize, Vec4)) {
        let next = self.knots.partition_point(|knot| knot.time_ms <= time_ms);
        match (next.checked_sub(1).map(|last| &self.knots[last]), self.knots.get(next)) {
            (Some(from), Some(to)) => {
                let span = to.time_ms - from.time_ms;
                let share = (time_ms - from.time_ms) / span;
                for at in curves {
                    take(
                        at,
                        hermite(
                            from.values[at],
                            from.tangents[at] * span,
                            to.values[at],
                            to.tangents[at] * span,
                            share,
                        ),
                    );
                }
            }
            (Some(only), None) | (None, Some(only)) => curves.for_each(|curve| take(curve, only.values[curve])),
            (None, None) => curves.for_each(|curve| take(curve, Vec4::ZERO)),
        }
    }
}

impl Spline {
    pub fn new(keys: impl Iterator<Item = (f32, Vec4)>) -> Spline {
        Spline::through(keys.map(|(time_ms, value)| (time_ms, [value])))
    }

    pub fn sample(&self, moment: Moment) -> Vec4 {
        let mut values = [Vec4::ZERO];
        self.sample_into(moment, 0..1, &mut values);
        values[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through(values: &[f32]) -> Spline {
        Spline::new(values.iter().enumerate().map(|(index, &value)| (index as f32 * 100.0, Vec4::X * value)))
    }

    #[test]
    fn equal_keys_hold_still_and_a_reversal_peaks_on_its_key() {
        let spline = through(&[0.0, 5.0, 5.0, 9.0, 1.0]);
        assert_eq!(spline.sample(Moment::at(150.0)).x, 5.0);
        assert!((0..400).all(|ms| spline.sample(Moment::at(ms as f32)).x <= 9.0));
    }

    #[test]
    fn a_key_on_the_way_is_passed_at_speed() {
        let spline = through(&[0.0, 1.0, 2.0]);
        assert!((spline.sample(Moment::at(101.0)).x - spline.sample(Moment::at(99.0)).x - 0.02).abs() < 1e-3);
    }
}
