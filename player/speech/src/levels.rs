//! SSML's four levels, for a part of a speech.

use std::hash::{Hash, Hasher};
use std::ops::Mul;

/// Factors on top of a voice's own, so 1 changes nothing.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub pitch: f32,
    pub range: f32,
    pub rate: f32,
    pub volume: f32,
}

impl Levels {
    /// SSML's `emphasis`: -1 is reduced, 0 none, 1 moderate and 2 strong.
    pub fn emphasis(step: i8) -> Self {
        let [pitch, range, rate, volume] = [1.08f32, 1.15, 0.87, 1.2].map(|factor| factor.powi(step.into()));
        Self { pitch, range, rate, volume }
    }

    /// Within what the engines can do.
    pub(crate) fn clamped(self) -> Self {
        let within = |value: f32, low: f32, high: f32| if value.is_nan() { 1.0 } else { value.clamp(low, high) };
        Self {
            pitch: within(self.pitch, 0.5, 2.0),
            range: within(self.range, 0.0, 3.0),
            rate: within(self.rate, 0.25, 4.0),
            volume: within(self.volume, 0.0, 4.0),
        }
    }

    fn bits(self) -> [u32; 4] {
        [self.pitch, self.range, self.rate, self.volume].map(f32::to_bits)
    }
}

impl Default for Levels {
    fn default() -> Self {
        Self { pitch: 1.0, range: 1.0, rate: 1.0, volume: 1.0 }
    }
}

impl Mul for Levels {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            pitch: self.pitch * other.pitch,
            range: self.range * other.range,
            rate: self.rate * other.rate,
            volume: self.volume * other.volume,
        }
    }
}

// By their bits, since they are part of a cache's key.
impl PartialEq for Levels {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Levels {}

impl Hash for Levels {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}
