//! `<AffectInput>` and `<AffectScript>`: what happens to characters.

use super::{Condition, NO_ELICITOR, Pad, Rule, Tag, Trigger};

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub character: String,
    pub signal: Signal,
    pub intensity: f64,
    /// What it is about. Emotions combine, and prospects are resolved, only under one elicitor.
    pub elicitor: String,
}

impl Input {
    /// At full intensity, without an elicitor.
    pub fn new(character: impl Into<String>, signal: Signal) -> Input {
        Input { character: character.into(), signal, intensity: 1.0, elicitor: NO_ELICITOR.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// `<Event>`, `<Action>` or `<Object>`.
    Tag(Tag),
    /// `<Act>`, `<EmotionDisplay>` or `<MoodDisplay>`.
    Social { trigger: Trigger, addressees: Vec<String>, listeners: Vec<String> },
    /// `<BasicEEC>`.
    Conditions(Vec<Condition>),
    /// `<PAD>`.
    Physical(Pad),
}

/// One step of a script. The reset comes after the input.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// From the script's start.
    pub time_ms: u32,
    pub input: Option<Input>,
    /// For this input alone, they come before the characters' own.
    pub rules: Vec<Rule>,
    pub reset: Option<String>,
}
