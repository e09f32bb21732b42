//! Easing, splines, springs and noise.

use std::ops::{Add, Mul, Sub};

/// Minimum-jerk easing from 0 to 1, the bell-shaped speed of a human reach. `t` is clamped.
pub fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

/// Cubic easing from 0 to 1, with a lower top speed than [`ease`]. `t` is clamped.
pub fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// How far `now` has come through the span that starts at `begin`, from 0 to 1. An empty span is a step.
pub fn progress(now: f64, begin: f64, length: f64) -> f32 {
    if now >= begin + length {
        1.0
    } else if now <= begin {
        0.0
    } else {
        ((now - begin) / length) as f32
    }
}

/// What can be interpolated.
pub trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Linear for T {}

/// A cubic from `from` to `to`; tangents are per unit of `t`.
pub(crate) fn hermite<T: Linear>(from: T, from_tangent: T, to: T, to_tangent: T, t: f32) -> T {
    let u = 1.0 - t;
    from + (to - from) * (t * t * (3.0 - 2.0 * t)) + from_tangent * (t * u * u) - to_tangent * (t * t * u)
}

/// A critically damped follower: its velocity stays continuous however its goal jumps.
#[derive(Clone, Copy, Debug)]
pub struct Spring<T> {
    pub value: T,
    /// Per millisecond.
    pub velocity: T,
}

impl<T: Linear> Spring<T> {
    pub fn at(value: T) -> Self {
        Spring { value, velocity: value * 0.0 }
    }

    /// Advances by `dt_ms`. After `settle_ms` a step in the goal is 95% done.
    pub fn follow(&mut self, goal: T, settle_ms: f32, dt_ms: f32) -> T {
        let rate = 4.75 / settle_ms;
        let offset = self.value - goal;
        let drift = self.velocity + offset * rate;
        let decay = (-rate * dt_ms).exp();
        self.value = goal + (offset + drift * dt_ms) * decay;
        self.velocity = (self.velocity - drift * (rate * dt_ms)) * decay;
        self.value
    }

    /// As [`Spring::follow`], but it swings past its goal: `rate` is in radians a millisecond, and `damping` below 1.
    pub(crate) fn swing(&mut self, goal: T, rate: f32, damping: f32, dt_ms: f32) -> T {
        let (decay_rate, swing_rate) = (rate * damping, rate * (1.0 - damping * damping).sqrt());
        let offset = self.value - goal;
        let quadrature = (self.velocity + offset * decay_rate) * (1.0 / swing_rate);
        let (decay, (sin, cos)) = ((-decay_rate * dt_ms).exp(), (swing_rate * dt_ms).sin_cos());
        let swung = (offset * cos + quadrature * sin) * decay;
        self.velocity = (quadrature * cos - offset * sin) * (swing_rate * decay) - swung * decay_rate;
        self.value = goal + swung;
        self.value
    }
}

/// Two springs in a row, which start as softly as they end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Eased<T>([Spring<T>; 2]);

impl<T: Linear> Eased<T> {
    pub fn at(value: T) -> Self {
        Eased([Spring::at(value); 2])
    }

    pub fn value(&self) -> T {
        self.0[1].value
    }

    pub fn velocity(&self) -> T {
        self.0[1].velocity
    }

    /// `settle_ms` is that of the slower spring.
    pub fn follow(&mut self, goal: T, settle_ms: f32, dt_ms: f32) -> T {
        let eased = self.0[0].follow(goal, 0.6 * settle_ms, dt_ms);
        self.0[1].follow(eased, settle_ms, dt_ms)
    }
}

pub(crate) fn between(random: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// Bell-shaped about 0 with a standard deviation of 1, and never beyond 2.5.
pub(crate) fn normal(random: &mut fastrand::Rng) -> f32 {
    (random.f32() - random.f32()) * 6.0_f32.sqrt()
}

/// Smooth noise in [-1, 1] that takes a new value at each whole `x`.
pub fn noise(seed: u64, x: f64) -> f32 {
    let cell = x.floor();
    let at = |cell: f64| fastrand::Rng::with_seed(seed ^ (cell as i64 as u64).rotate_left(24)).f32() * 2.0 - 1.0;
    let (from, to) = (at(cell), at(cell + 1.0));
    from + (to - from) * smoothstep((x - cell) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spring_does_not_depend_on_the_frame_rate() {
        let (mut coarse, mut fine) = (Spring::at(0.0_f32), Spring::at(0.0_f32));
        coarse.follow(1.0, 300.0, 300.0);
        for _ in 0..30 {
            fine.follow(1.0, 300.0, 10.0);
        }
        assert!((coarse.value - fine.value).abs() < 1e-5);
        assert!((coarse.value - 0.95).abs() < 0.005);
    }

    #[test]
    fn a_swing_overshoots_and_does_not_depend_on_the_frame_rate() {
        let (mut coarse, mut fine) = (Spring::at(0.0_f32), Spring::at(0.0_f32));
        coarse.swing(1.0, 0.005, 0.3, 660.0);
        for _ in 0..66 {
            fine.swing(1.0, 0.005, 0.3, 10.0);
        }
        assert!((coarse.value - fine.value).abs() < 1e-4 && (coarse.value - 1.372).abs() < 0.01, "{coarse:?} {fine:?}");
    }

    #[test]
    fn noise_is_still_smooth_after_a_month() {
        let month = 30.0 * 86_400.0;
        let values: Vec<f32> = (0..600).map(|frame| noise(7, month + f64::from(frame) / 60.0)).collect();
        assert!(values.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.051));
        assert!(values.iter().any(|value| (value - values[0]).abs() > 0.3));
    }
}
