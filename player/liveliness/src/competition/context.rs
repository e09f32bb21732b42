//! What the competition judges by: the host's word, and what it has played itself.

use std::collections::BTreeMap;

use super::{State, Stratum, Turn};
use crate::script::OutputState;

/// Some parts of a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts(u8);

impl Parts {
    pub const NONE: Parts = Parts(0);
    pub const FACE: Parts = Parts(1);
    /// With the eyes.
    pub const HEAD: Parts = Parts(2);
    pub const ARMS: Parts = Parts(4);
    /// With the legs.
    pub const TRUNK: Parts = Parts(8);
    pub const ALL: Parts = Parts(15);

    pub fn overlaps(self, other: Parts) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitAnd for Parts {
    type Output = Parts;

    fn bitand(self, other: Parts) -> Parts {
        Parts(self.0 & other.0)
    }
}

impl std::ops::BitOr for Parts {
    type Output = Parts;

    fn bitor(self, other: Parts) -> Parts {
        Parts(self.0 | other.0)
    }
}

/// What the host knows of a gesture on this character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clip {
    pub length_ms: f64,
    /// What each further loop of its inner span adds.
    pub loop_ms: f64,
    pub parts: Parts,
}

#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The user's record, the subproblems, and whatever else authors test.
    pub facts: &'a BTreeMap<String, String>,
    /// `f`: the idle time used over the idle allowance.
    pub idle_share: f64,
    pub state: OutputState,
    pub roam: f64,
    /// Whether someone else is speaking.
    pub is_listening: bool,
    /// For how long the pointer has rested on one object.
    pub pointed_ms: f64,
    /// Something to look at.
    pub target: Option<&'a str>,
    /// A factor on every rate but null's.
    pub vigour: f64,
    /// What must be left as it is.
    pub claimed: Parts,
    /// The behaviours that other characters are playing, each with its start.
    pub peers: &'a [(String, f64)],
    /// The places that others are at, or stand in the way of.
    pub blocked: &'a [String],
    /// If this ever comes, a behaviour must be over by then, and leave the state as it is.
    pub free_until_ms: f64,
}

impl Default for Context<'_> {
    fn default() -> Self {
        static NO_FACTS: BTreeMap<String, String> = BTreeMap::new();
        Context {
            facts: &NO_FACTS,
            idle_share: 0.0,
            state: OutputState::Nca,
            roam: 0.0,
            is_listening: false,
            pointed_ms: 0.0,
            target: None,
            vigour: 1.0,
            claimed: Parts::NONE,
            peers: &[],
            blocked: &[],
            free_until_ms: f64::INFINITY,
        }
    }
}

/// How things stand once some turns have been played.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    pub end_ms: f64,
    pub state: State,
    /// Since anything but null, and since the state changed.
    pub rested_ms: f64,
    pub settled_ms: f64,
    /// Null does not count.
    pub played: u32,
    pub previous: String,
}

impl Past {
    pub fn add(&mut self, turn: &Turn) {
        self.end_ms += turn.length_ms;
        self.settled_ms = if turn.end == self.state { self.settled_ms + turn.length_ms } else { 0.0 };
        self.rested_ms += turn.length_ms;
        if turn.stratum != Stratum::Null {
            (self.rested_ms, self.played) = (0.0, self.played.saturating_add(1));
            (self.state, self.previous) = (turn.end.clone(), turn.name.clone());
        }
    }
}
