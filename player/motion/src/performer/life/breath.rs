//! Breathing: even at rest, and in speech a quick intake before each phrase and a long way out.

use crate::curve::{Spring, noise, smoothstep};

const BREATHS_A_MINUTE: f32 = 14.0;
/// The share of a breath at rest that goes in.
const INHALING: f32 = 0.4;
const INTAKE_MS: f32 = 380.0;
/// A speaker's lungs hold this much more than at rest, and empty in this time.
const DEEP: f32 = 1.5;
const PHRASE_MS: f32 = 4500.0;

#[derive(Debug)]
pub(super) struct Breath {
    seed: u64,
    /// Breaths taken at rest.
    count: f64,
    since_intake_ms: f32,
    /// From 0 when breathed out, to 1 or a speaker's more.
    lungs: Spring<f32>,
}

impl Breath {
    pub fn new(seed: u64) -> Breath {
        let count = fastrand::Rng::with_seed(seed).f64();
        Breath { seed, count, since_intake_ms: PHRASE_MS, lungs: Spring::at(0.5) }
    }

    pub fn inhale(&mut self) {
        // One breath serves a short phrase and the next.
        if self.since_intake_ms > 1500.0 {
            self.since_intake_ms = 0.0;
        }
    }

    /// Returns how full the lungs are, about 0. More `amount` is faster.
    pub fn advance(&mut self, dt_ms: f32, tempo: f32, amount: f32, talking: f32) -> f32 {
        let rate =
            BREATHS_A_MINUTE / 60_000.0 * (0.6 + 0.4 * amount) * (1.0 + 0.1 * noise(self.seed, 0.6 * self.count));
        self.count += f64::from(dt_ms * tempo * rate);
        self.since_intake_ms += dt_ms;
        let phase = self.count.fract() as f32;
        let at_rest = smoothstep(if phase < INHALING { phase / INHALING } else { (1.0 - phase) / (1.0 - INHALING) });
        let spoken = DEEP * (1.0 - (self.since_intake_ms - INTAKE_MS) / PHRASE_MS).clamp(0.0, 1.0);
        // A speech without pauses still needs air.
        let share = smoothstep(spoken / 0.3) * if self.since_intake_ms < 2.0 * INTAKE_MS { 1.0 } else { talking };
        self.lungs.follow(at_rest + (spoken - at_rest) * share, INTAKE_MS, dt_ms) - 0.5
    }
}
