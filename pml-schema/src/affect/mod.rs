//! AffectML, the language of the affect model ALMA, and the display rules that turn its states into PML.
//!
//! Traits and the axes of mood lie in [-1, 1], intensities in [0, 1]. Times are milliseconds.

mod computation;
mod definition;
mod input;
mod output;
mod rules;
mod spelling;
mod vocabulary;

pub use computation::Computation;
pub use definition::{Condition, Profile, Rule, Temperament, Trigger, Viewpoint};
pub use input::{Input, Item, Signal};
pub use output::{CharacterAffect, MoodReport, Output};
pub use rules::{DisplayRules, EmotionRule, MoodRule, Vigour};
pub(crate) use spelling::*;
pub use vocabulary::{Agency, Decay, Emotion, Mood, Pad, Strength, Tag, Traits};

/// The elicitor of an input that names none.
pub const NO_ELICITOR: &str = "none";

/// One AffectML document.
#[derive(Clone, Debug, PartialEq)]
pub struct AffectMl {
    pub id: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Computation(Box<Computation>),
    Definition(Vec<Profile>),
    Input(Input),
    /// In order of time.
    Script(Vec<Item>),
    Output(Output),
}

impl Body {
    /// The characters whom it gives a state: those defined, reset, or performing an input.
    pub fn characters(&self) -> Vec<&str> {
        match self {
            Body::Definition(profiles) => profiles.iter().map(|profile| &*profile.name).collect(),
            Body::Input(input) => vec![&input.character],
            Body::Script(items) => {
                let performers = items.iter().filter_map(|item| Some(&*item.input.as_ref()?.character));
                performers.chain(items.iter().filter_map(|item| item.reset.as_deref())).collect()
            }
            Body::Computation(_) | Body::Output(_) => Vec::new(),
        }
    }
}
