//! The emotivector of Martinho and Paiva (2006): it foresees one signal, and feels the difference from what comes.

mod policy;
mod predictor;
mod sensation;
mod vision;

pub use policy::Policy;
pub use predictor::Predictor;
pub use sensation::{FourWay, Sensation};
pub use vision::{Glance, Seen, Vision};

use self::predictor::Forecast;

/// Absorbs rounding, and nothing else.
const EPS: f64 = 1e-9;

/// Watches one number from 0 to 1.
#[derive(Clone, Debug)]
pub struct Emotivector {
    /// The value that it would like to see. It may be moved between samples.
    pub target: Option<f64>,
    /// The smallest step that the sensor can tell apart.
    pub resolution: f64,
    predictor: Predictor,
    /// With the last sample.
    history: Option<(f64, Forecast)>,
}

/// One sample and what was made of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Percept {
    pub value: f64,
    pub guess: f64,
    /// How far off the guess was expected to be.
    pub margin: f64,
    pub is_relevant: bool,
    pub has_moved: bool,
    /// The surprise: the square of the miss.
    pub exogenous: f64,
    /// The reward received less the reward foreseen. 0 without a target.
    pub endogenous: f64,
    /// How much nearer to the target the value has come, in squared distance.
    pub reward: f64,
    pub sensation: Sensation,
    pub four_way: Option<FourWay>,
}

impl Percept {
    pub fn salience(&self) -> f64 {
        self.exogenous + self.intensity()
    }

    pub fn intensity(&self) -> f64 {
        self.endogenous.abs()
    }

    /// An expected reward is never relevant, and is shown all the same.
    pub fn is_shown(&self) -> bool {
        self.sensation != Sensation::Negligible && (self.is_relevant || self.has_moved)
    }
}

impl Emotivector {
    pub fn new(target: Option<f64>, predictor: Predictor) -> Emotivector {
        Emotivector { target, resolution: EPS, predictor, history: None }
    }

    pub fn last(&self) -> Option<f64> {
        self.history.as_ref().map(|(last, _)| *last)
    }

    /// The next sample is its first again.
    pub(crate) fn forget(&mut self) {
        self.history = None;
    }

    /// `None` for a sample that is not finite, which changes nothing.
    pub fn feed(&mut self, sample: f64) -> Option<Percept> {
        let value = sample.is_finite().then(|| sample.clamp(0.0, 1.0))?;
        let Some((last, forecast)) = &mut self.history else {
            self.history = Some((value, Forecast::new(self.predictor, value)));
            return Some(Percept { value, guess: value, ..Percept::default() });
        };
        let (guess, margin) = (forecast.guess(*last), forecast.margin());
        let miss = (value - guess).abs();
        let reward_of = |next: f64| self.target.map_or(0.0, |goal| (*last - goal).powi(2) - (next - goal).powi(2));
        let (foreseen, reward) = (reward_of(guess), reward_of(value));
        let (is_relevant, endogenous) = (miss > margin + EPS, reward - foreseen);
        let noticeable = if (guess - *last).abs() <= self.resolution { 0.0 } else { foreseen };
        let percept = Percept {
            value,
            guess,
            margin,
            is_relevant,
            has_moved: (value - *last).abs() > EPS,
            exogenous: miss * miss,
            endogenous,
            reward,
            sensation: Sensation::of(noticeable, if is_relevant { endogenous } else { 0.0 }),
            four_way: FourWay::of(foreseen, endogenous),
        };
        forecast.learn(*last, &percept);
        *last = value;
        Some(percept)
    }
}
