//! The tables and fields of a gesticon file, as written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::values::{Direction, Number, Pair, Triple};

pub(super) type Name = Spanned<String>;
pub(super) type Table<T> = BTreeMap<Name, T>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct File {
    pub hand_shape: Table<Shape>,
    pub face: Table<Written>,
    pub viseme: Table<Written>,
    pub gesture: Table<Written>,
    pub posture: Table<Written>,
    pub idle: Table<Written>,
    pub idle_list: Table<List>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shape {
    pub like: Option<Name>,
    pub index: Option<Triple>,
    pub middle: Option<Triple>,
    pub ring: Option<Triple>,
    pub little: Option<Triple>,
    pub thumb: Option<Triple>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Written {
    pub meaning: String,
    pub aliases: Vec<String>,
    pub functions: Vec<String>,
    pub cues: Vec<String>,
    pub track: Option<Spanned<u8>>,
    pub clip: Option<String>,
    pub procedure: Option<Name>,
    pub weights: Option<Table<Number>>,
    pub hand: Option<Name>,
    pub prop: Option<Name>,
    pub step: Option<Pair>,
    pub ready: Option<Spanned<u32>>,
    pub stroke_start: Option<Spanned<u32>>,
    pub stroke: Option<Spanned<u32>>,
    pub stroke_end: Option<Spanned<u32>>,
    pub relax: Option<Spanned<u32>>,
    pub dur: Option<Spanned<u32>>,
    pub arm: Vec<ArmKey>,
    pub other_arm: Vec<ArmKey>,
    pub torso: Vec<AngleKey>,
    pub head: Vec<AngleKey>,
    pub eyes: Vec<EyesKey>,
    pub stance: Vec<StanceKey>,
    /// `t`, and weights by name.
    pub face: Vec<Spanned<Table<f64>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ArmKey {
    pub t: Spanned<u32>,
    pub like: Option<Name>,
    pub at: Option<Name>,
    pub offset: Option<Triple>,
    pub contact: Option<Name>,
    pub touches: Option<Name>,
    pub palm: Option<Direction>,
    pub fingers: Option<Direction>,
    pub wrist: Option<Number>,
    pub shape: Option<Name>,
    pub elbow: Option<Number>,
    pub shoulder: Option<Pair>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AngleKey {
    pub t: Spanned<u32>,
    pub like: Option<Name>,
    pub bend: Option<Number>,
    pub turn: Option<Number>,
    pub lean: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EyesKey {
    pub t: Spanned<u32>,
    pub like: Option<Name>,
    pub down: Option<Number>,
    pub out: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StanceKey {
    pub t: Spanned<u32>,
    pub like: Option<Name>,
    pub shift: Option<Triple>,
    pub pelvis: Option<Triple>,
    pub feet: Option<Pair>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct List {
    pub posture: Option<Name>,
    /// Each entry with the milliseconds until the next begins.
    pub items: Table<u32>,
}
