//! Where the eyes stray by themselves: over the face that they look at, and now and then away from it.

use fastrand::Rng;
use glam::{Vec2, vec2};

#[derive(Debug)]
pub(super) struct Glances {
    random: Rng,
    /// Degrees down and to the left.
    small: Vec2,
    away: Option<Vec2>,
    until_small_ms: f32,
    until_change_ms: f32,
}

impl Glances {
    pub fn new(seed: u64) -> Glances {
        let mut random = Rng::with_seed(seed);
        let until_change_ms = 2500.0 + 3000.0 * random.f32();
        Glances { random, small: Vec2::ZERO, away: None, until_small_ms: 500.0, until_change_ms }
    }

    /// The offset from the point of attention, in degrees down and to the left. A `fixed` gaze stays on its target.
    pub fn advance(&mut self, dt_ms: f32, amount: f32, speaking: bool, fixed: bool) -> Vec2 {
        if amount <= 0.0 {
            return Vec2::ZERO;
        }
        let mut between = |low: f32, high: f32| low + (high - low) * self.random.f32();
        self.until_small_ms -= dt_ms;
        if self.until_small_ms <= 0.0 {
            self.small = vec2(between(-0.5, 1.3), between(-1.5, 1.5));
            self.until_small_ms = between(350.0, 1500.0);
        }
        // People look away more often, and for less long, while they talk.
        self.until_change_ms -= dt_ms * if self.away.is_none() { amount } else { 1.0 };
        if self.until_change_ms <= 0.0 {
            let side = between(-1.0, 1.0).signum();
            self.away = self.away.is_none().then(|| vec2(between(-4.0, 10.0), side * between(7.0, 17.0)));
            self.until_change_ms = match (self.away.is_some(), speaking) {
                (true, true) => between(450.0, 1100.0),
                (true, false) => between(700.0, 1900.0),
                (false, true) => between(2800.0, 6000.0),
                (false, false) => between(3500.0, 8500.0),
            };
        }
        if fixed { self.small * 0.4 } else { self.small + self.away.unwrap_or_default() }
    }
}
