//! How an intensity falls to its baseline.

use pml_schema::affect::Decay;

/// What is left of an exponential decay at its last step.
const EXPONENTIAL_REST: f64 = 0.004;

/// The intensity of one elicited emotion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fading {
    start: f64,
    intensity: f64,
    baseline: f64,
    steps: u32,
}

impl Fading {
    pub fn new(intensity: f64, baseline: f64) -> Fading {
        Fading { start: intensity, intensity, baseline, steps: 0 }
    }

    pub fn intensity(&self) -> f64 {
        self.intensity
    }

    pub fn baseline(&self) -> f64 {
        self.baseline
    }

    pub fn is_active(&self) -> bool {
        self.intensity > self.baseline
    }

    /// One step. A fall by 1 takes `full_steps`, and a smaller one is over sooner in proportion.
    pub fn step(&mut self, function: Decay, full_steps: u32) {
        if !self.is_active() {
            return;
        }
        self.steps += 1;
        let (full, range, step) = (f64::from(full_steps), self.start - self.baseline, f64::from(self.steps));
        let last = (full * range).trunc();
        let next = match function {
            _ if step > last => self.baseline,
            Decay::Linear => self.intensity - 1.0 / full,
            Decay::Exponential => self.baseline + range * EXPONENTIAL_REST.powf(step / last),
            Decay::Hyperbolic => {
                self.baseline + range * (1.0 - ((step - 1.0 - last / 2.0) / (0.2 * full * range)).tanh()) / 2.0
            }
        };
        self.intensity = next.max(self.baseline);
    }

    pub(super) fn steps(&self) -> u32 {
        self.steps
    }

    pub(super) fn end(&mut self) {
        self.intensity = self.intensity.min(self.baseline);
    }
}
