//! `<AffectComputation>`: the numbers that all characters share.

use super::{Emotion, Pad, Traits};

#[derive(Clone, Debug, PartialEq)]
pub struct Computation {
    /// Where each emotion lies, by `emotion as usize`.
    pub points: [Pad; Emotion::COUNT],
    /// For each axis, the weights of the traits in the default mood.
    pub mood_from_traits: [Traits; 3],
    /// For each trait, the weights of the axes in the personality that a mood lends.
    pub traits_from_mood: [Pad; 5],
    /// Those with `use="false"`, which are never elicited.
    pub unused_emotions: Vec<Emotion>,
    /// Those with `use="false"`, which nobody appraises.
    pub unused_acts: Vec<String>,
}

impl Default for Computation {
    /// The figures of Gebhard (2005).
    fn default() -> Self {
        let point = |emotion| match emotion {
            Emotion::Admiration => [0.5, 0.3, -0.2],
            Emotion::Anger => [-0.51, 0.59, 0.25],
            Emotion::Disappointment => [-0.3, 0.1, -0.4],
            Emotion::Disliking => [-0.4, 0.2, 0.1],
            Emotion::Distress | Emotion::Pity => [-0.4, -0.2, -0.5],
            Emotion::Fear => [-0.64, 0.6, -0.43],
            Emotion::FearsConfirmed => [-0.5, -0.3, -0.7],
            Emotion::Gloating => [0.3, -0.3, -0.1],
            Emotion::Gratification => [0.6, 0.5, 0.4],
            Emotion::Gratitude => [0.4, 0.2, -0.3],
            Emotion::HappyFor => [0.4, 0.2, 0.2],
            Emotion::Hate => [-0.6, 0.6, 0.3],
            Emotion::Hope => [0.2, 0.2, -0.1],
            Emotion::Joy => [0.4, 0.2, 0.1],
            Emotion::Liking => [0.4, 0.16, -0.24],
            Emotion::Love => [0.3, 0.1, 0.2],
            Emotion::Pride => [0.4, 0.3, 0.3],
            Emotion::Relief => [0.2, -0.3, 0.4],
            Emotion::Remorse | Emotion::Shame => [-0.3, 0.1, -0.6],
            Emotion::Reproach => [-0.3, -0.1, 0.4],
            Emotion::Resentment => [-0.2, -0.3, -0.2],
            Emotion::Satisfaction => [0.3, -0.2, 0.4],
            Emotion::Physical => [0.0; 3],
        };
        Computation {
            points: std::array::from_fn(|index| point(<Emotion as crate::Keyword>::ALL[index])),
            mood_from_traits: [
                [0.0, 0.0, 0.21, 0.59, 0.19],
                [0.15, 0.0, 0.0, 0.30, -0.57],
                [0.25, 0.17, 0.60, -0.32, 0.0],
            ],
            traits_from_mood: [
                [0.16, 0.24, 0.46],
                [0.25, 0.0, 0.19],
                [0.29, 0.0, 0.59],
                [0.74, 0.13, -0.18],
                [0.43, -0.49, 0.0],
            ],
            unused_emotions: Vec::new(),
            unused_acts: Vec::new(),
        }
    }
}
