//! What a character can do when left alone, and the rules that choose among it.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use pml_schema::{Diagnostic, Name, Source};
use serde::Deserialize;

use super::condition::Test;
use super::read;
use crate::emotivector::{Policy, Predictor};

#[derive(Clone, Debug)]
pub struct Repertoire {
    pub(crate) settings: Settings,
    /// The null behaviour comes first.
    pub(crate) behaviours: Vec<Behaviour>,
    pub(super) constraints: BTreeMap<String, Constraint>,
    pub(super) effectors: BTreeMap<String, Effector>,
    pub(crate) places: BTreeMap<String, Place>,
    /// What plays for each sensation, and for `closer` and `further`.
    pub(crate) reactions: BTreeMap<&'static str, Vec<String>>,
    pub(crate) nods: Vec<String>,
    /// What plays while it thinks, what it holds in a long thought, and what plays as it then begins to speak.
    pub(crate) thoughts: Vec<String>,
    pub(crate) poses: Vec<String>,
    pub(crate) turn_taking: Vec<String>,
    /// The gesticon entries that the last file named.
    pub(super) named: Vec<Name>,
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub tick_ms: u32,
    pub queue: usize,
    /// No winner is chosen while this much is left to play.
    pub ahead_ms: u32,
    pub jitter: f64,
    /// Of the idle allowance, in which the upper strata are barred.
    pub quiet_share: f64,
    /// For as long as the host names none.
    pub allowance_ms: u32,
    /// Whether strengths start spread out, as if the competition had long been running.
    pub stagger: bool,
    /// Without one, the sum of all other rates.
    pub null_rate: Option<f64>,
    pub nod_gap_ms: [f64; 2],
    /// How long it thinks before it takes a pose.
    pub pose_after_ms: [f64; 2],
    pub predictor: Predictor,
    pub policy: Policy,
}

/// Of visual impact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stratum {
    Null,
    Focusing,
    Fidgeting,
    Anticipating,
    Orientation,
    Prop,
    Locomotion,
}

impl Stratum {
    pub const ALL: [Stratum; 7] = [
        Self::Null,
        Self::Focusing,
        Self::Fidgeting,
        Self::Anticipating,
        Self::Orientation,
        Self::Prop,
        Self::Locomotion,
    ];

    pub fn as_str(self) -> &'static str {
        ["null", "focusing", "fidgeting", "anticipating", "orientation", "prop", "locomotion"][self as usize]
    }

    pub fn is_upper(self) -> bool {
        self >= Stratum::Orientation
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Orientation {
    #[default]
    Standing,
    Sitting,
    Lying,
}

impl Orientation {
    pub fn as_str(self) -> &'static str {
        ["standing", "sitting", "lying"][self as usize]
    }

    pub(super) fn is_next_to(self, other: Orientation) -> bool {
        (self as u8).abs_diff(other as u8) <= 1
    }
}

/// Each has one home pose, on which every clip begins and ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// A place's name.
    pub position: String,
    pub orientation: Orientation,
}

impl State {
    /// Where the character was put.
    pub const HOME: &str = "home";
    /// None of the places.
    pub(crate) const ELSEWHERE: &str = "elsewhere";
}

impl Default for State {
    fn default() -> State {
        State { position: State::HOME.into(), orientation: Orientation::Standing }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// Metres to the left of home and ahead of it.
    Offset([f32; 2]),
    Element(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Behaviour {
    pub name: String,
    pub stratum: Stratum,
    pub rate: f64,
    pub gesture: Option<String>,
    pub play: Play,
    pub hand: Option<Hand>,
    /// Each is drawn anew from its range for every play.
    pub loops: [f64; 2],
    pub intensity: [f64; 2],
    pub speed: [f64; 2],
    /// Of a look, of a gesture that is held, or of doing nothing.
    pub length_ms: [f64; 2],
    /// Whether its gesture is held for that length, and not played at a speed.
    pub is_held: bool,
    /// What it may start from. No position is any.
    pub positions: Vec<String>,
    pub orientations: Vec<Orientation>,
    /// What it changes.
    pub to_position: Option<String>,
    pub to_orientation: Option<Orientation>,
    pub seat: Option<String>,
    pub when: Vec<Test>,
}

impl Behaviour {
    pub fn null() -> Behaviour {
        Behaviour {
            name: "null".into(),
            stratum: Stratum::Null,
            rate: 1.0,
            gesture: None,
            play: Play::Forward,
            hand: None,
            loops: [1.0; 2],
            intensity: [1.0; 2],
            speed: [1.0; 2],
            length_ms: [1000.0; 2],
            is_held: false,
            positions: Vec::new(),
            orientations: Vec::new(),
            to_position: None,
            to_orientation: None,
            seat: None,
            when: Vec::new(),
        }
    }

    pub(crate) fn changes_state(&self) -> bool {
        self.to_position.is_some() || self.to_orientation.is_some()
    }

    /// Where it leads, before any way back.
    pub fn furthest(&self, from: &State) -> State {
        State {
            position: self.to_position.as_ref().unwrap_or(&from.position).clone(),
            orientation: self.to_orientation.unwrap_or(from.orientation),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Play {
    #[default]
    Forward,
    Reverse,
    OutAndBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Hand {
    Left,
    Right,
    Both,
    Either,
}

#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub when: Vec<Test>,
    pub bars: Vec<Cover>,
}

#[derive(Clone, Debug)]
pub(super) struct Effector {
    pub when: Vec<Test>,
    pub factors: Vec<(Cover, f64)>,
}

/// Some behaviours.
#[derive(Clone, Debug)]
pub(super) enum Cover {
    /// But for null.
    All,
    Upper,
    Stratum(Stratum),
    Named(String),
}

impl Cover {
    pub fn covers(&self, behaviour: &Behaviour) -> bool {
        match self {
            Cover::All => behaviour.stratum != Stratum::Null,
            Cover::Upper => behaviour.stratum.is_upper(),
            Cover::Stratum(stratum) => behaviour.stratum == *stratum,
            Cover::Named(name) => behaviour.name == *name,
        }
    }
}

impl Repertoire {
    pub fn bundled() -> &'static Arc<Repertoire> {
        static BUNDLED: LazyLock<Arc<Repertoire>> = LazyLock::new(|| {
            let source = Source::new("repertoire.toml", include_str!("../../data/repertoire.toml"));
            let repertoire = read::extend(Repertoire::empty, &source);
            Arc::new(repertoire.unwrap_or_else(|faults| panic!("the bundled repertoire is faulty: {faults:?}")))
        });
        &BUNDLED
    }

    /// The bundled one, with what the file adds, replaces and leaves out.
    pub fn read(source: &Source) -> Result<Repertoire, Vec<Diagnostic>> {
        read::extend(|| Repertoire::clone(Repertoire::bundled()), source)
    }

    /// Whether it has one of the tables or keys that only a repertoire has.
    pub fn recognises(source: &Source) -> bool {
        let is_own = |line: &str| {
            let words = line.trim_start_matches(['[', ' ', '\t', '\u{feff}']);
            let word = words.split(['.', ']', ' ', '=']).next().unwrap_or_default();
            let known: &[&str] = if line.contains('=') { &["inherit", "without"] } else { &read::TABLES };
            line.contains(['[', '=']) && known.iter().any(|own| own.eq_ignore_ascii_case(word))
        };
        source.text().split(['\n', '\r']).any(is_own)
    }

    /// The gesticon entries that its file names, which the character must have.
    pub fn gestures(&self) -> &[Name] {
        &self.named
    }

    /// Null is among them.
    pub fn behaviours(&self) -> impl Iterator<Item = (&str, Stratum)> {
        self.behaviours.iter().map(|behaviour| (behaviour.name.as_str(), behaviour.stratum))
    }

    pub(super) fn empty() -> Repertoire {
        let settings = Settings {
            tick_ms: 200,
            queue: 3,
            ahead_ms: 2000,
            jitter: 0.5,
            quiet_share: 1.0 / 3.0,
            allowance_ms: 60_000,
            stagger: false,
            null_rate: None,
            nod_gap_ms: [3000.0, 7000.0],
            pose_after_ms: [1800.0, 3000.0],
            predictor: Predictor::default(),
            policy: Policy::default(),
        };
        let (constraints, effectors, places, reactions, nods, named) = Default::default();
        Repertoire {
            settings,
            behaviours: vec![Behaviour::null()],
            constraints,
            effectors,
            places,
            reactions,
            nods,
            thoughts: Vec::new(),
            poses: Vec::new(),
            turn_taking: Vec::new(),
            named,
        }
    }
}
