//! Where the eyes stray by themselves: over the face that they look at, and now and then away from it.

use fastrand::Rng;
use glam::{Vec2, vec2};

use crate::curve;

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
        let until_change_ms = curve::between(&mut random, 2000.0, 5000.0);
        Glances { random, small: Vec2::ZERO, away: None, until_small_ms: 500.0, until_change_ms }
    }

    /// The offset from the point of attention, in degrees down and to the left. A `fixed` gaze stays on its target.
    pub fn advance(&mut self, dt_ms: f32, amount: f32, speaking: bool, fixed: bool) -> Vec2 {
        if amount <= 0.0 {
            return Vec2::ZERO;
        }
        let mut between = |low: f32, high: f32| curve::between(&mut self.random, low, high);
        self.until_small_ms -= dt_ms;
        if self.until_small_ms <= 0.0 {
            self.small = vec2(between(-0.5, 1.3), between(-1.5, 1.5));
            self.until_small_ms = between(350.0, 1500.0);
        }
        // People look away more often, and for less long, while they talk.
        self.until_change_ms -= dt_ms * if self.away.is_none() { amount } else { 1.0 };
        if self.until_change_ms <= 0.0 {
            let side = between(-1.0, 1.0).signum();
            // Half are a flick of the eyes. The others take the head along, and one who waits sometimes looks right round.
            let (aside, down) = match between(0.0, 1.0) {
                ..0.45 => (between(7.0, 15.0), between(-6.0, 13.0)),
                0.75.. if !speaking => (between(45.0, 80.0), between(-16.0, 8.0)),
                _ => (between(18.0, 32.0), between(-12.0, 16.0)),
            };
            self.away = self.away.is_none().then(|| vec2(down, side * aside));
            self.until_change_ms = match (self.away.is_some(), speaking) {
                (true, true) => between(450.0, 900.0) + 18.0 * aside,
                (true, false) => between(600.0, 1700.0) + 25.0 * aside,
                (false, true) => between(2200.0, 5000.0),
                (false, false) => between(2500.0, 6500.0),
            };
        }
        if fixed { self.small * 0.4 } else { self.small + self.away.unwrap_or_default() }
    }
}
