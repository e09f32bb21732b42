//! A smooth curve through keys that stops at holds and at reversals, and flows through everything else.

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

#[derive(Clone, Debug, Default)]
pub(crate) struct Spline {
    knots: Vec<Knot>,
}

#[derive(Clone, Copy, Debug)]
struct Knot {
    time_ms: f32,
    value: Vec4,
    /// Per millisecond.
    tangent: Vec4,
}

impl Spline {
    /// `keys` are times in milliseconds, ascending, with their values.
    pub fn new(keys: impl Iterator<Item = (f32, Vec4)>) -> Spline {
        let mut knots: Vec<Knot> = keys.map(|(time_ms, value)| Knot { time_ms, value, tangent: Vec4::ZERO }).collect();
        for index in 1..knots.len().saturating_sub(1) {
            let slope = |from: &Knot, to: &Knot| (to.value - from.value) / (to.time_ms - from.time_ms).max(1.0);
            let (before, after) = (slope(&knots[index - 1], &knots[index]), slope(&knots[index], &knots[index + 1]));
            // The mean direction at the harmonic mean speed, which is zero if either side is at rest.
            let speeds = (before.length() + after.length()).max(1e-12);
            knots[index].tangent = (before * after.length() + after * before.length()) / speeds;
        }
        Spline { knots }
    }

    pub fn sample(&self, moment: Moment) -> Vec4 {
        let value = self.at(moment.time_ms);
        moment.toward.map_or(value, |(time_ms, share)| value.lerp(self.at(time_ms), share))
    }

    fn at(&self, time_ms: f32) -> Vec4 {
        let next = self.knots.partition_point(|knot| knot.time_ms <= time_ms);
        match (next.checked_sub(1).map(|last| &self.knots[last]), self.knots.get(next)) {
            (Some(from), Some(to)) => {
                let span = to.time_ms - from.time_ms;
                hermite(from.value, from.tangent * span, to.value, to.tangent * span, (time_ms - from.time_ms) / span)
            }
            (Some(only), None) | (None, Some(only)) => only.value,
            (None, None) => Vec4::ZERO,
        }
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
        assert_eq!(spline.at(150.0).x, 5.0);
        assert!((0..400).all(|ms| spline.at(ms as f32).x <= 9.0));
    }

    #[test]
    fn a_key_on_the_way_is_passed_at_speed() {
        let spline = through(&[0.0, 1.0, 2.0]);
        assert!((spline.at(101.0).x - spline.at(99.0).x - 0.02).abs() < 1e-3);
    }
}
