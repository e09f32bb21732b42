//! A repertoire file as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::loose::Loose;
use super::repertoire::{Hand, Orientation, Play, Stratum};
use crate::emotivector::Predictor;

pub(super) type Word = Spanned<String>;
pub(super) type Number = Option<Spanned<f64>>;
pub(super) type Range = Option<Spanned<Amount>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub inherit: Option<bool>,
    pub without: Vec<Word>,
    pub settings: Settings,
    pub null: Null,
    pub places: BTreeMap<String, Spanned<Place>>,
    #[serde(alias = "behavior")]
    pub behaviour: BTreeMap<Word, Behaviour>,
    pub constraint: BTreeMap<String, Constraint>,
    pub effector: BTreeMap<String, Effector>,
    pub listening: Listening,
    pub thinking: Thinking,
    pub attention: Attention,
    pub reactions: BTreeMap<Word, Vec<Word>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Settings {
    pub tick: Number,
    pub queue: Number,
    pub ahead: Number,
    pub jitter: Number,
    pub quiet_share: Number,
    pub idle_allowance: Number,
    pub stagger: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Null {
    pub rate: Number,
    pub length: Range,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected two numbers, or the id of a target or object")]
pub(super) enum Place {
    Offset([f32; 2]),
    Element(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or the two ends of a range")]
pub(super) enum Amount {
    Fixed(f64),
    Between([f64; 2]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Behaviour {
    pub stratum: Loose<Stratum>,
    pub rate: Spanned<f64>,
    pub gesture: Option<Word>,
    #[serde(default)]
    pub play: Loose<Play>,
    pub hand: Option<Loose<Hand>>,
    pub loops: Range,
    pub intensity: Range,
    pub speed: Range,
    pub length: Range,
    #[serde(default)]
    pub from: Start,
    #[serde(default)]
    pub to: End,
    pub seat: Option<String>,
    #[serde(default)]
    pub when: Vec<Word>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Start {
    pub position: Vec<Word>,
    pub orientation: Vec<Loose<Orientation>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct End {
    pub position: Option<Word>,
    pub orientation: Option<Loose<Orientation>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Constraint {
    pub when: Vec<Word>,
    pub bars: Vec<Word>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Effector {
    pub when: Vec<Word>,
    pub factors: BTreeMap<Word, Spanned<f64>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Listening {
    pub gestures: Option<Vec<Word>>,
    pub gap: Range,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Thinking {
    pub gestures: Option<Vec<Word>>,
    pub poses: Option<Vec<Word>>,
    pub after: Range,
    pub answer: Option<Vec<Word>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Attention {
    pub predictor: Option<Loose<Predictor>>,
    pub policy: Option<Loose<Policy>>,
    pub floor: Number,
    pub count: Number,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Policy {
    MostSalient,
    Ranked,
    Relevant,
}
