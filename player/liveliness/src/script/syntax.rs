//! A script file as it is written. `R` is a reference: a name until it is resolved.

use std::ops::RangeInclusive;

use pml_schema::{Name, Span};

use super::OutputState;

#[derive(Debug, Default)]
pub(super) struct File {
    pub animations: Vec<(Name, Body<Ref>)>,
    pub scripts: Vec<Script<Ref>>,
    pub pools: Vec<Pool>,
    pub script_pools: Vec<(OutputState, Span, Vec<Numbers>)>,
    /// A name, and those that cannot follow it.
    pub rules: Vec<(Name, Vec<Name>)>,
    pub script_rules: Vec<(Numbers, Vec<Numbers>)>,
}

#[derive(Debug)]
pub(super) enum Body<R> {
    /// In milliseconds.
    Element(u32),
    Sequence(Vec<Step<R>>),
    Parallel(Vec<Track<R>>),
}

#[derive(Debug)]
pub(super) struct Script<R> {
    pub number: u32,
    pub at: Span,
    pub steps: Vec<Step<R>>,
}

/// `THEN WAIT` is a step of its own.
#[derive(Debug)]
pub(super) enum Step<R> {
    Wait(u32),
    Play(R),
    Do(Verb, R),
}

#[derive(Debug)]
pub(super) struct Track<R> {
    pub priority: u8,
    /// In order of their starts.
    pub entries: Vec<Entry<R>>,
}

#[derive(Debug)]
pub(super) struct Entry<R> {
    pub animation: R,
    pub after_ms: u32,
    pub percent: f64,
    pub speed: f64,
}

#[derive(Debug)]
pub(super) struct Ref {
    pub name: Name,
    pub is_pool: bool,
}

#[derive(Debug)]
pub(super) struct Pool {
    pub id: Name,
    pub kind: Kind,
    pub members: Vec<Name>,
}

/// Of scripts.
#[derive(Debug)]
pub(super) struct Numbers {
    pub range: RangeInclusive<u32>,
    pub at: Span,
}

/// What a name stands for. All but animations are the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Animation,
    Sound,
    Camera,
    Location,
    Object,
}

impl Kind {
    pub(super) const ALL: [Kind; 5] = [Kind::Animation, Kind::Sound, Kind::Camera, Kind::Location, Kind::Object];

    pub(super) fn keyword(self) -> &'static str {
        ["ANIMATIONS", "SOUNDS", "CAMERAS", "LOCATIONS", "OBJECTS"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["an animation", "a sound", "a camera", "a location", "an object"][self as usize]
    }
}

/// What is done with a thing of the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    PlaySound,
    SetCamera,
    GoTo,
    TurnToCamera,
    TurnTo,
    PickUp,
    Drop,
}

impl Verb {
    /// Whether it holds the sequence for a time that only the host knows.
    pub fn is_errand(self) -> bool {
        !matches!(self, Verb::PlaySound | Verb::SetCamera)
    }

    /// The kinds of pool that it draws from, the usual one first.
    pub(super) fn kinds(self) -> &'static [Kind] {
        match self {
            Verb::PlaySound => &[Kind::Sound],
            Verb::SetCamera | Verb::TurnToCamera => &[Kind::Camera],
            Verb::GoTo => &[Kind::Location, Kind::Object],
            Verb::TurnTo => &[Kind::Object, Kind::Location],
            Verb::PickUp | Verb::Drop => &[Kind::Object],
        }
    }
}
