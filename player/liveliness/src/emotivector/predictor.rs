//! How the next value is guessed, and how far off that guess is expected to be.

use serde::Deserialize;

use super::Percept;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Predictor {
    /// Follows the signal's change, with a gain that tunes itself.
    #[default]
    Tracker,
    /// As the paper prints it. It cannot foresee that a fall goes on, and its gain tends to die away.
    Printed,
}

/// The paper gives none.
const STARTING_GAIN: f64 = 0.5;

#[derive(Clone, Debug)]
pub(super) enum Forecast {
    Tracker { change: Tracker, error: Tracker },
    Printed { guess: f64, gain: f64, margin: f64 },
}

impl Forecast {
    pub fn new(predictor: Predictor, first: f64) -> Forecast {
        match predictor {
            Predictor::Tracker => Forecast::Tracker { change: Tracker::default(), error: Tracker::default() },
            Predictor::Printed => Forecast::Printed { guess: first, gain: STARTING_GAIN, margin: 0.0 },
        }
    }

    pub fn guess(&self, last: f64) -> f64 {
        match self {
            Forecast::Tracker { change, .. } => (last + change.estimate).clamp(0.0, 1.0),
            Forecast::Printed { guess, .. } => *guess,
        }
    }

    pub fn margin(&self) -> f64 {
        match self {
            Forecast::Tracker { error, .. } => error.estimate,
            Forecast::Printed { margin, .. } => *margin,
        }
    }

    pub fn learn(&mut self, last: f64, percept: &Percept) {
        let miss = percept.value - percept.guess;
        match self {
            Forecast::Tracker { change, error } => {
                change.feed(percept.value - last);
                error.feed(miss.abs());
            }
            Forecast::Printed { guess, gain, margin } => {
                // Left unbounded, as printed, the gain can pass 1 and the guess then runs away.
                *gain = (*gain + percept.endogenous.powi(2) * miss * *gain).clamp(0.0, 1.0);
                *guess += *gain * miss;
                // The meta-predictor has no target, so its gain never moves.
                *margin += STARTING_GAIN * (miss.abs() - *margin);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tracker {
    estimate: f64,
    spread: f64,
}

impl Tracker {
    fn feed(&mut self, value: f64) {
        let error = value - self.estimate;
        let total = error * error + self.spread * self.spread;
        let gain = if total > 0.0 { error * error / total } else { 0.0 };
        self.estimate += gain * error;
        self.spread += gain * (error.abs() - self.spread);
    }
}
