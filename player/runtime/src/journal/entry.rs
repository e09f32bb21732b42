//! The lines that follow a journal's header.

use std::ops::RangeInclusive;

use pml_messages::ClientId;
use pml_schema::Keyword;
use pml_schema::affect::{self, Decay, Tag};
use serde::{Deserialize, Serialize};

use super::document::Document;
use crate::affect::AffectChange;

/// Ten years.
const TIMES_MS: RangeInclusive<f64> = 0.0..=3.2e11;

#[derive(Deserialize, Serialize)]
pub struct Entry {
    /// Milliseconds on the stage clock, to three decimals.
    pub time: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<u64>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    /// The start-up files have been read, and the clock runs.
    Start,
    End,
    Join,
    /// The client has begun to encode this.
    Document(Box<Document>),
    /// The next thing that has come of the client's document takes effect.
    Effect,
    /// What the client's document replaces is stopped ahead of it.
    MakeWay,
    /// The next piece of an open speech has been voiced.
    Voiced {
        speech: u64,
    },
    /// The worker of this name has its next result.
    Affect,
    Liveliness,
    Walks,
    /// A run pauses for so many milliseconds, since its sound is not ready.
    Delay {
        run: u64,
        by: u32,
    },
    Reply {
        text: String,
    },
    /// The client's documents are stopped, though by no command.
    Stop,
    /// The client's input has ended.
    Leave {
        stops: bool,
    },
    /// It has had its last reply.
    Gone,
    Fact {
        name: String,
        value: String,
    },
    /// Facts for the minds alone.
    Context {
        facts: Vec<(String, String)>,
    },
    /// What a control shows from the next frame on.
    Value {
        control: String,
        value: String,
    },
    Appraise {
        character: String,
        tag: String,
        intensity: Exact,
    },
    Temperament {
        character: String,
        temperament: Box<Temperament>,
    },
    Calm {
        character: String,
    },
    /// Posing it has met a bug.
    Fault {
        element: String,
    },
    /// `directions` is how many the stage had been given.
    Frame {
        exactly: Exact,
        directions: u64,
        aspect: f32,
        viewer: Option<[f32; 3]>,
    },
}

/// A number written as a string, since readers of JSON may miss a long number's last bit.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct Exact(pub f64);

impl From<Exact> for String {
    fn from(number: Exact) -> String {
        number.0.to_string()
    }
}

impl TryFrom<String> for Exact {
    type Error = String;

    fn try_from(text: String) -> Result<Exact, String> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Exact).ok_or_else(|| "expected a finite number in quotes".into())
    }
}

#[derive(Deserialize, Serialize)]
pub struct Temperament {
    traits: [Exact; 5],
    influence: Exact,
    max_baseline: Exact,
    decay: String,
    decay_ms: u32,
    decay_period_ms: u32,
    mood_return_ms: u32,
}

impl Entry {
    /// `time_ms` is rounded up, so that what follows a frame is never noted as before it.
    pub fn of_stage(time_ms: f64, kind: Kind) -> Entry {
        Entry { time: (time_ms * 1000.0).ceil() / 1000.0, client: None, kind }
    }

    pub fn client(&self) -> ClientId {
        self.client.map_or(ClientId::MINDS, ClientId)
    }

    /// What is wrong with its values, which someone may have edited.
    pub(super) fn error(&self) -> Option<&'static str> {
        match &self.kind {
            _ if !TIMES_MS.contains(&self.time) => Some("`time` must be from 0 to ten years"),
            Kind::Frame { exactly, .. } if (exactly.0 - self.time).abs() > 1.0 => {
                Some("`exactly` must agree with `time`")
            }
            Kind::Frame { aspect, .. } if !(1e-5..=1e5).contains(aspect) => Some("`aspect` is out of range"),
            Kind::Frame { viewer: Some(viewer), .. } if viewer.iter().any(|metres| metres.abs() > 1e9) => {
                Some("`viewer` is out of range")
            }
            Kind::Document(document) => document.error(),
            change @ (Kind::Appraise { .. } | Kind::Temperament { .. }) if change.affect_change().is_none() => {
                Some("the affect monitor has no such setting")
            }
            _ => None,
        }
    }
}

impl Kind {
    pub(crate) fn of_affect(character: &str, change: &AffectChange) -> Kind {
        let character = character.to_owned();
        match change {
            AffectChange::Appraise(tag, intensity) => {
                Kind::Appraise { character, tag: tag.as_str().into(), intensity: Exact(*intensity) }
            }
            AffectChange::Temperament(it) => {
                let temperament = Box::new(Temperament {
                    traits: it.traits.map(Exact),
                    influence: Exact(it.influence),
                    max_baseline: Exact(it.max_baseline),
                    decay: it.decay.as_str().into(),
                    decay_ms: it.decay_ms,
                    decay_period_ms: it.decay_period_ms,
                    mood_return_ms: it.mood_return_ms,
                });
                Kind::Temperament { character, temperament }
            }
            AffectChange::Calm => Kind::Calm { character },
            // Only a story sends it, as its documents do, and a story has no journal.
            AffectChange::Feel { .. } => Kind::Effect,
        }
    }

    /// Whose affect the monitor changed, and how. `None` for any other kind, and for values out of range.
    pub(crate) fn affect_change(&self) -> Option<(String, AffectChange)> {
        let share = |number: Exact| Some(number.0).filter(|number| (0.0..=1.0).contains(number));
        let period = |ms: u32| Some(ms).filter(|&ms| ms > 0);
        Some(match self {
            Kind::Appraise { character, tag, intensity } => {
                (character.clone(), AffectChange::Appraise(Tag::from_word(tag)?, share(*intensity)?))
            }
            Kind::Temperament { character, temperament: it } if it.traits.iter().all(|it| it.0.abs() <= 1.0) => {
                let temperament = affect::Temperament {
                    traits: it.traits.map(|number| number.0),
                    influence: share(it.influence)?,
                    max_baseline: share(it.max_baseline)?,
                    decay: Decay::from_word(&it.decay)?,
                    decay_ms: period(it.decay_ms)?,
                    decay_period_ms: period(it.decay_period_ms)?,
                    mood_return_ms: period(it.mood_return_ms)?,
                };
                (character.clone(), AffectChange::Temperament(temperament))
            }
            Kind::Calm { character } => (character.clone(), AffectChange::Calm),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_monitors_settings_come_back_to_the_last_bit() {
        let temperament =
            affect::Temperament { traits: [0.1 + 0.2, -1.0, 1e-17, 1.0 / 3.0, 0.0], ..Default::default() };
        for change in [
            AffectChange::Temperament(temperament),
            AffectChange::Appraise(Tag::BadEvent, 0.7 / 3.0),
            AffectChange::Calm,
        ] {
            let text = serde_json::to_string(&Entry::of_stage(1.0, Kind::of_affect("Ada", &change))).unwrap();
            assert_eq!(
                serde_json::from_str::<Entry>(&text).unwrap().kind.affect_change(),
                Some(("Ada".into(), change))
            );
        }
    }
}
