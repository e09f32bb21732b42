//! How personality and mood bias an emotion.

use pml_schema::affect::{Computation, Emotion, Pad, Temperament, Traits};

use crate::mood::dot;

/// The bias of one character at one moment.
pub(super) struct Bias<'a> {
    temperament: &'a Temperament,
    /// The personality that the mood lends.
    lent: Traits,
}

impl<'a> Bias<'a> {
    pub fn new(temperament: &'a Temperament, mood: Pad, computation: &Computation) -> Bias<'a> {
        let axis = strictly_largest(mood);
        let lend = |row: Pad| if axis.is_some() && strictly_largest(row) == axis { dot(row, mood) } else { 0.0 };
        Bias { temperament, lent: computation.traits_from_mood.map(|row| lend(row).clamp(-1.0, 1.0)) }
    }

    /// The intensity with which an emotion of the `raw` strength is elicited.
    pub fn adjust(&self, emotion: Emotion, raw: f64) -> f64 {
        let biased =
            raw * (1.0 + self.influence(emotion, self.temperament.traits)) + self.influence(emotion, self.lent);
        biased.max(self.both_baselines(emotion)).min(1.0)
    }

    /// What an elicited emotion decays to.
    pub fn baseline(&self, emotion: Emotion) -> f64 {
        self.baseline_of(emotion, self.temperament.traits)
    }

    /// What an emotion shows while it is not elicited.
    pub fn resting(&self, emotion: Emotion) -> f64 {
        self.both_baselines(emotion) / 2.0
    }

    fn both_baselines(&self, emotion: Emotion) -> f64 {
        self.baseline(emotion) + self.baseline_of(emotion, self.lent)
    }

    fn baseline_of(&self, emotion: Emotion, traits: Traits) -> f64 {
        self.influence(emotion, traits).min(self.temperament.max_baseline).max(0.0)
    }

    fn influence(&self, emotion: Emotion, traits: Traits) -> f64 {
        self.temperament.influence * dot(signs(emotion), traits)
    }
}

fn strictly_largest(pad: Pad) -> Option<usize> {
    (0..3).find(|&axis| (0..3).all(|other| other == axis || pad[axis].abs() > pad[other].abs()))
}

/// Whether each trait strengthens the emotion or weakens it.
fn signs(emotion: Emotion) -> Traits {
    use Emotion::*;
    match emotion {
        Admiration | HappyFor | Liking | Love => [1.0, 0.0, 1.0, 1.0, 0.0],
        Anger | Disliking | Reproach => [0.0, 0.0, 0.0, -1.0, 1.0],
        Disappointment | Fear | FearsConfirmed | Shame => [-1.0, 0.0, 0.0, 0.0, 1.0],
        Distress | Remorse => [1.0, 0.0, 0.0, 0.0, 1.0],
        Gloating | Resentment => [1.0, 1.0, 0.0, -1.0, 1.0],
        Gratification | Gratitude | Joy | Pride | Satisfaction => [1.0, 0.0, 1.0, 0.0, 0.0],
        Hate => [1.0, 0.0, 0.0, -1.0, 1.0],
        Hope | Relief => [0.0, 0.0, 1.0, 0.0, 0.0],
        Pity => [1.0, 0.0, 0.0, 1.0, 1.0],
        Physical => [0.0; 5],
    }
}
