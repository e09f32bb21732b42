//! The lines that follow a journal's header.

use std::ops::RangeInclusive;

use pml_model::ClientId;
use pml_schema::Keyword;
use pml_schema::affect::{self, Decay, Signal, Tag};
use serde::{Deserialize, Serialize};

use super::Document;
use crate::affect::Stimulus;
use crate::conductor::Input;

/// Ten years.
const TIMES_MS: RangeInclusive<f64> = 0.0..=3.2e11;

#[derive(Deserialize, Serialize)]
pub(crate) struct Line {
    /// Milliseconds on the stage clock, to three decimals.
    pub time: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<u64>,
    #[serde(flatten)]
    pub happening: Happening,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Happening {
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
pub(crate) struct Exact(pub f64);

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
pub(crate) struct Temperament {
    traits: [Exact; 5],
    influence: Exact,
    max_baseline: Exact,
    decay: String,
    decay_ms: u32,
    decay_period_ms: u32,
    mood_return_ms: u32,
}

impl Line {
    /// `time_ms` is rounded up, so that what follows a frame is never noted as before it.
    pub fn of_stage(time_ms: f64, happening: Happening) -> Line {
        Line { time: (time_ms * 1000.0).ceil() / 1000.0, client: None, happening }
    }

    pub fn client(&self) -> ClientId {
        self.client.map_or(ClientId::MINDS, ClientId)
    }

    /// What is wrong with its values, which someone may have edited.
    pub(super) fn fault(&self) -> Option<&'static str> {
        match &self.happening {
            _ if !TIMES_MS.contains(&self.time) => Some("`time` must be from 0 to ten years"),
            Happening::Frame { exactly, .. } if (exactly.0 - self.time).abs() > 1.0 => {
                Some("`exactly` must agree with `time`")
            }
            Happening::Frame { aspect, .. } if !(1e-5..=1e5).contains(aspect) => Some("`aspect` is out of range"),
            Happening::Frame { viewer: Some(viewer), .. } if viewer.iter().any(|metres| metres.abs() > 1e9) => {
                Some("`viewer` is out of range")
            }
            Happening::Document(document) => document.fault(),
            wish @ (Happening::Appraise { .. } | Happening::Temperament { .. }) if wish.stimulus().is_none() => {
                Some("the affect monitor has no such setting")
            }
            _ => None,
        }
    }
}

impl Happening {
    /// What the conductor notes as it takes `input`, if that bears on the stage or on any reply.
    pub fn of(input: &Input) -> Option<Happening> {
        Some(match input {
            Input::Settle { .. } | Input::Close | Input::Felt(_) | Input::Thought(_) | Input::Sent(_) => return None,
            Input::Join(_) => Happening::Join,
            Input::MakeWay(_) => Happening::MakeWay,
            Input::Voiced(voiced) => Happening::Voiced { speech: voiced.line },
            Input::StopAll => Happening::Stop,
            &Input::Leave { stops } => Happening::Leave { stops },
            Input::Fact { name, value } => Happening::Fact { name: name.clone(), value: value.clone() },
            // A message always has an id.
            Input::Context(message, facts) if message.is_empty() => Happening::Context { facts: facts.clone() },
            Input::Fault(element) => Happening::Fault { element: element.to_string() },
            Input::Stimulate(stimulus) => return Happening::of_wish(stimulus),
            Input::Subscribe(_)
            | Input::Request(_)
            | Input::Define(..)
            | Input::Affect(..)
            | Input::Context(..)
            | Input::Recite(..)
            | Input::Stream(..)
            | Input::Chunk(_)
            | Input::Block(..) => Happening::Effect,
        })
    }

    /// The input that it stands for, if that needs no document.
    pub(super) fn input(self) -> Option<Input> {
        Some(match self {
            Happening::Stop => Input::StopAll,
            Happening::Leave { stops } => Input::Leave { stops },
            Happening::Fact { name, value } => Input::Fact { name, value },
            Happening::Context { facts } => Input::Context("".into(), facts),
            Happening::Fault { element } => Input::Fault(element.into()),
            other => Input::Stimulate(other.stimulus()?),
        })
    }

    /// For the stimuli that the window's affect monitor sends.
    fn of_wish(stimulus: &Stimulus) -> Option<Happening> {
        Some(match stimulus {
            Stimulus::Input(affect::Input { character, signal: Signal::Tag(tag), intensity, .. }) => {
                let (character, tag) = (character.clone(), tag.as_str().into());
                Happening::Appraise { character, tag, intensity: Exact(*intensity) }
            }
            Stimulus::Temperament(character, it) => {
                let temperament = Box::new(Temperament {
                    traits: it.traits.map(Exact),
                    influence: Exact(it.influence),
                    max_baseline: Exact(it.max_baseline),
                    decay: it.decay.as_str().into(),
                    decay_ms: it.decay_ms,
                    decay_period_ms: it.decay_period_ms,
                    mood_return_ms: it.mood_return_ms,
                });
                Happening::Temperament { character: character.clone(), temperament }
            }
            Stimulus::Calm(character) => Happening::Calm { character: character.clone() },
            _ => return None,
        })
    }

    fn stimulus(&self) -> Option<Stimulus> {
        let share = |number: Exact| Some(number.0).filter(|number| (0.0..=1.0).contains(number));
        let period = |ms: u32| Some(ms).filter(|&ms| ms > 0);
        Some(match self {
            Happening::Appraise { character, tag, intensity } => {
                let usual = affect::Input::new(character.clone(), Signal::Tag(Tag::from_word(tag)?));
                Stimulus::Input(affect::Input { intensity: share(*intensity)?, ..usual })
            }
            Happening::Temperament { character, temperament: it } if it.traits.iter().all(|it| it.0.abs() <= 1.0) => {
                let temperament = affect::Temperament {
                    traits: it.traits.map(|number| number.0),
                    influence: share(it.influence)?,
                    max_baseline: share(it.max_baseline)?,
                    decay: Decay::from_word(&it.decay)?,
                    decay_ms: period(it.decay_ms)?,
                    decay_period_ms: period(it.decay_period_ms)?,
                    mood_return_ms: period(it.mood_return_ms)?,
                };
                Stimulus::Temperament(character.clone(), temperament)
            }
            Happening::Calm { character } => Stimulus::Calm(character.clone()),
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
        let appraisal = affect::Input { intensity: 0.7 / 3.0, ..affect::Input::new("Ada", Signal::Tag(Tag::BadEvent)) };
        let again = |stimulus| {
            let happening = Happening::of(&Input::Stimulate(stimulus)).unwrap();
            let text = serde_json::to_string(&Line::of_stage(1.0, happening)).unwrap();
            serde_json::from_str::<Line>(&text).unwrap().happening.stimulus().unwrap()
        };
        let changed = again(Stimulus::Temperament("Ada".into(), temperament));
        assert!(matches!(changed, Stimulus::Temperament(name, it) if name == "Ada" && it == temperament));
        assert!(matches!(again(Stimulus::Input(appraisal.clone())), Stimulus::Input(it) if it == appraisal));
        assert!(matches!(again(Stimulus::Calm("Ben".into())), Stimulus::Calm(name) if name == "Ben"));
    }
}
