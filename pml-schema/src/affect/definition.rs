//! `<AffectDefinition>`: who a character is, and how it appraises what happens.

use super::{Agency, Decay, Emotion, Mood, Tag, Traits};
use crate::Keyword;

/// One `<CharacterAffect>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub name: String,
    pub temperament: Temperament,
    /// What each basic tag means to this character, by `tag as usize`.
    pub basic: [Condition; Tag::COUNT],
    pub rules: Vec<Rule>,
    /// `internalAffectAppraisal`: it appraises its own dominant emotion and mood at every tick.
    pub appraises_itself: bool,
}

impl Profile {
    /// A character that has no definition.
    pub fn new(name: impl Into<String>) -> Profile {
        Profile {
            name: name.into(),
            temperament: Temperament::default(),
            basic: std::array::from_fn(|index| Condition::usual(Tag::ALL[index])),
            rules: Vec::new(),
            appraises_itself: false,
        }
    }
}

/// Personality, and how fast feelings fade.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Temperament {
    pub traits: Traits,
    /// How far traits bias emotions.
    pub influence: f64,
    /// The highest baseline that personality gives an emotion.
    pub max_baseline: f64,
    pub decay: Decay,
    /// With `decay_period_ms`, the number of ticks that an emotion takes to fall by 1.
    pub decay_ms: u32,
    pub decay_period_ms: u32,
    /// The time in which the mood would return from a corner of the cube to the origin.
    pub mood_return_ms: u32,
}

impl Default for Temperament {
    fn default() -> Self {
        Temperament {
            traits: [0.0; 5],
            influence: 0.2,
            max_baseline: 0.5,
            decay: Decay::Linear,
            decay_ms: 20_000,
            decay_period_ms: 500,
            mood_return_ms: 1_200_000,
        }
    }
}

/// What elicits one emotion. The signs of the values pick which.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Event {
        desirability: f64,
    },
    EventForOther {
        desirability: f64,
        liking: f64,
    },
    Prospect {
        desirability: f64,
        likelihood: f64,
    },
    /// Positive confirms a prospect.
    Realization(f64),
    Action {
        praiseworthiness: f64,
        agency: Agency,
    },
    Thing {
        appealingness: f64,
    },
}

impl Condition {
    /// A tag as a character without a definition takes it.
    pub fn usual(tag: Tag) -> Condition {
        let for_other = |desirability, liking| Condition::EventForOther { desirability, liking };
        let prospect = |desirability, likelihood| Condition::Prospect { desirability, likelihood };
        let action = |praiseworthiness, agency| Condition::Action { praiseworthiness, agency };
        match tag {
            Tag::GoodEvent => Condition::Event { desirability: 0.5 },
            Tag::BadEvent => Condition::Event { desirability: -0.5 },
            Tag::GoodEventForGoodOther => for_other(0.5, 0.5),
            Tag::GoodEventForBadOther => for_other(0.5, -0.5),
            Tag::BadEventForGoodOther => for_other(-0.5, 0.5),
            Tag::BadEventForBadOther => for_other(-0.5, -0.5),
            Tag::GoodLikelyFutureEvent => prospect(0.5, 0.5),
            Tag::GoodUnlikelyFutureEvent => prospect(0.5, -0.5),
            Tag::BadLikelyFutureEvent => prospect(-0.5, 0.5),
            Tag::BadUnlikelyFutureEvent => prospect(-0.5, -0.5),
            Tag::EventConfirmed => Condition::Realization(1.0),
            Tag::EventDisconfirmed => Condition::Realization(-1.0),
            Tag::GoodActSelf => action(0.5, Agency::Own),
            Tag::BadActSelf => action(-0.5, Agency::Own),
            Tag::GoodActOther => action(0.5, Agency::Other),
            Tag::BadActOther => action(-0.5, Agency::Other),
            Tag::NiceThing => Condition::Thing { appealingness: 0.5 },
            Tag::NastyThing => Condition::Thing { appealingness: -0.5 },
        }
    }
}

/// How a character appraises an act or a display.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub trigger: Trigger,
    pub viewpoint: Viewpoint,
    /// `None` is anyone.
    pub performer: Option<String>,
    pub conditions: Vec<Condition>,
}

/// What a performer does or shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Act(String),
    Emotion(Emotion),
    Mood(Mood),
}

/// The appraising character's part in it. A display has only a performer and listeners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    Performer,
    Addressee,
    Listener,
}
