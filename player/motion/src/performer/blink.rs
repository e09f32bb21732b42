//! Blinks, at the rates of Bentivoglio et al. (1997).

use fastrand::Rng;

use crate::curve::smoothstep;

const A_MINUTE_AT_REST: f32 = 17.0;
const A_MINUTE_IN_SPEECH: f32 = 26.0;
const CLOSING_MS: f32 = 80.0;
const CLOSED_MS: f32 = 35.0;
const OPENING_MS: f32 = 185.0;

#[derive(Debug)]
pub(super) struct Blink {
    random: Rng,
    /// Until the next one, in mean intervals.
    wait: f32,
    since_ms: f32,
}

impl Blink {
    pub fn new(seed: u64) -> Blink {
        let mut random = Rng::with_seed(seed);
        Blink { wait: 0.3 + 0.7 * random.f32(), since_ms: 1000.0, random }
    }

    /// How far the lids are closed, from 0 to 1. A large shift of gaze brings a blink forward, but adds none.
    pub fn advance(&mut self, dt_ms: f32, amount: f32, speaking: bool, gaze_shifted: bool) -> f32 {
        self.wait -= dt_ms / 60_000.0 * amount * if speaking { A_MINUTE_IN_SPEECH } else { A_MINUTE_AT_REST };
        self.since_ms += dt_ms;
        let is_open = self.since_ms > CLOSING_MS + CLOSED_MS + OPENING_MS;
        if is_open && amount > 0.0 && self.wait <= if gaze_shifted { 0.7 } else { 0.0 } {
            self.wait = self.wait.max(0.0) + 0.15 + 0.85 * (self.random.f32() + self.random.f32());
            self.since_ms = 0.0;
        }
        let opened = ((self.since_ms - CLOSING_MS - CLOSED_MS) / OPENING_MS).clamp(0.0, 1.0);
        smoothstep(self.since_ms / CLOSING_MS) * (1.0 - smoothstep(opened)) * (1.0 - 0.5 * opened)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blinks_a_minute(speaking: bool) -> f32 {
        let mut blink = Blink::new(5);
        let closed: Vec<bool> =
            (0..3600 * 30).map(|_| blink.advance(1000.0 / 60.0, 1.0, speaking, false) == 1.0).collect();
        closed.windows(2).filter(|pair| !pair[0] && pair[1]).count() as f32 / 30.0
    }

    #[test]
    fn the_lids_close_fully_at_the_rates_of_people() {
        assert!((blinks_a_minute(false) - 17.0).abs() < 1.0);
        assert!((blinks_a_minute(true) - 26.0).abs() < 1.5);
    }
}
