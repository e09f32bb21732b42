//! Speech that arrives while its document plays, and the schedule that waits for it.
//!
//! A *position* counts milliseconds from the start of a speech as if it had never run dry.

use std::sync::Arc;

use crate::{Accompaniment, Action, Mark, Speech, Word};

/// In place of a time that depends on speech still to come.
pub const UNKNOWN_MS: u32 = u32::MAX;

/// More of an open speech. Its words, marks and gestures are timed by position, and may lie in another piece's sound.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// The sound and its phonemes, and nothing else.
    pub voiced: Option<Arc<Speech>>,
    /// Of the sound.
    pub dur_ms: f64,
    /// The silence between this piece and the next.
    pub pause_ms: u32,
    /// After a dry spell it waits this long, so that the next piece may be late by as much.
    pub cushion_ms: u32,
    /// It sounds no sooner than this after it has come, since a cue on its first words has to be prepared.
    pub lead_ms: u32,
    /// Appended to the speech's text as it is.
    pub text: String,
    /// Their spans are bytes of the whole speech's text.
    pub words: Vec<Word>,
    pub marks: Vec<Mark>,
    pub gestures: Vec<Accompaniment>,
    pub effects: Vec<Action>,
    pub warning: Option<String>,
    pub is_last: bool,
}

/// How far a document with open speech has got. Times count from its start.
#[derive(Clone, Debug)]
pub struct Standing {
    pub now_ms: u32,
    /// One for each action.
    pub actions: Vec<Known>,
}

/// What is settled about one action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// It may begin at any time from now on.
    Nothing,
    /// An open speech that has yet to be placed: the earliest that it can begin, and its length. Either may be unknown.
    Speech { from_ms: u32, dur_ms: u32 },
    /// The stage has it. Its length may be unknown.
    Placed { begin_ms: u32, dur_ms: u32 },
}
