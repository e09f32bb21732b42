//! The words of the model.

use crate::Keyword;
use crate::names::keywords;

/// Pleasure, arousal and dominance.
pub type Pad = [f64; 3];

/// Openness, conscientiousness, extraversion, agreeableness and neuroticism.
pub type Traits = [f64; 5];

keywords!(
    /// The 24 emotions of Ortony, Clore and Collins, and one that is given as a point and not appraised.
    Emotion {
        Admiration = "Admiration",
        Anger = "Anger",
        Disappointment = "Disappointment",
        Disliking = "Disliking",
        Distress = "Distress",
        Fear = "Fear",
        FearsConfirmed = "FearsConfirmed",
        Gloating = "Gloating",
        Gratification = "Gratification",
        Gratitude = "Gratitude",
        HappyFor = "HappyFor",
        Hate = "Hate",
        Hope = "Hope",
        Joy = "Joy",
        Liking = "Liking",
        Love = "Love",
        Pity = "Pity",
        Pride = "Pride",
        Relief = "Relief",
        Remorse = "Remorse",
        Reproach = "Reproach",
        Resentment = "Resentment",
        Satisfaction = "Satisfaction",
        Shame = "Shame",
        Physical = "Physical",
    }
);

impl Emotion {
    /// The length of a table indexed by `emotion as usize`.
    pub const COUNT: usize = Self::ALL.len();
    /// All but `Physical`.
    pub const APPRAISED: &[Emotion] = Self::ALL.split_at(Self::COUNT - 1).0;
}

keywords!(
    /// The octants of PAD space, and its exact origin.
    Mood {
        Exuberant = "Exuberant",
        Dependent = "Dependent",
        Relaxed = "Relaxed",
        Docile = "Docile",
        Hostile = "Hostile",
        Anxious = "Anxious",
        Disdainful = "Disdainful",
        Bored = "Bored",
        Neutral = "Neutral",
    }
);

impl Mood {
    /// All but `Neutral`. From the highest bit of an index down, a set bit is negative pleasure, arousal, dominance.
    pub const OCTANTS: &[Mood] = Self::ALL.split_at(8).0;

    /// Zero counts as positive.
    pub fn of(pad: Pad) -> Mood {
        let index = pad.iter().fold(0, |index, &axis| 2 * index + usize::from(axis < 0.0));
        if pad == [0.0; 3] { Mood::Neutral } else { Self::OCTANTS[index] }
    }

    /// The corner of the cube that its octant reaches to.
    pub fn corner(self) -> Pad {
        let sign = |bit: usize| if self as usize & bit == 0 { 1.0 } else { -1.0 };
        if self == Mood::Neutral { [0.0; 3] } else { [4, 2, 1].map(sign) }
    }
}

keywords!(Strength { Neutral = "neutral", Slightly = "slightly", Moderate = "moderate", Fully = "fully" });

impl Strength {
    /// By thirds of the way from the origin to a corner.
    pub fn of(pad: Pad) -> Strength {
        match (pad.iter().map(|axis| axis * axis).sum::<f64>() / 3.0).sqrt() {
            _ if pad == [0.0; 3] => Strength::Neutral,
            share if share <= 1.0 / 3.0 => Strength::Slightly,
            share if share <= 2.0 / 3.0 => Strength::Moderate,
            _ => Strength::Fully,
        }
    }
}

keywords!(Decay { Linear = "linear", Exponential = "exponential", Hyperbolic = "hyperbolic" });

keywords!(Agency { Own = "self", Other = "other" });

keywords!(
    /// The 18 basic appraisal tags.
    Tag {
        GoodEvent = "GoodEvent",
        BadEvent = "BadEvent",
        GoodEventForGoodOther = "GoodEventForGoodOther",
        GoodEventForBadOther = "GoodEventForBadOther",
        BadEventForGoodOther = "BadEventForGoodOther",
        BadEventForBadOther = "BadEventForBadOther",
        GoodLikelyFutureEvent = "GoodLikelyFutureEvent",
        GoodUnlikelyFutureEvent = "GoodUnlikelyFutureEvent",
        BadLikelyFutureEvent = "BadLikelyFutureEvent",
        BadUnlikelyFutureEvent = "BadUnlikelyFutureEvent",
        EventConfirmed = "EventConfirmed",
        EventDisconfirmed = "EventDisconfirmed",
        GoodActSelf = "GoodActSelf",
        BadActSelf = "BadActSelf",
        GoodActOther = "GoodActOther",
        BadActOther = "BadActOther",
        NiceThing = "NiceThing",
        NastyThing = "NastyThing",
    }
);

impl Tag {
    /// The length of a table indexed by `tag as usize`.
    pub const COUNT: usize = Self::ALL.len();
}
