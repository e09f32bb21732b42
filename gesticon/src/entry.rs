//! What the gesticon holds.

use pml_motion::{Animation, Movement, Role};

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Everyday words that also name it, where nothing else has that name.
    pub aliases: Vec<String>,
    pub usage: Usage,
    pub meaning: String,
    /// What it does in a conversation, the main thing first.
    pub functions: Vec<String>,
    /// Words and phrases, in lower case, that bring it on in speech with automatic gestures.
    pub cues: Vec<String>,
    /// `None` takes the usual one.
    pub track: Option<u8>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Gesture,
    Face,
    Posture,
    Viseme,
    Idle,
}

#[derive(Clone, Debug)]
pub enum Source {
    Movement(Movement),
    /// A clip as PML's `src` names one, relative to the gesticon's file. It must be bound to a model before it plays.
    Clip(String),
}

/// A stance, and what a character does in it from time to time.
#[derive(Clone, Debug)]
pub struct IdleList {
    pub name: String,
    pub posture: Option<String>,
    /// Entries, each with the milliseconds from its start to the start of the next.
    pub items: Vec<(String, u32)>,
}

impl Usage {
    pub fn name(self) -> &'static str {
        match self {
            Usage::Gesture => "gesture",
            Usage::Face => "face",
            Usage::Posture => "posture",
            Usage::Viseme => "viseme",
            Usage::Idle => "idle",
        }
    }
}

impl Entry {
    /// One play, as written; `None` for a clip.
    pub fn animation(&self) -> Option<Animation> {
        let Source::Movement(movement) = &self.source else { return None };
        Some(Animation { track: self.track, ..Animation::new(self.name.as_str(), movement.clone(), self.role()) })
    }

    pub fn role(&self) -> Role {
        match (&self.source, self.usage) {
            (Source::Movement(Movement::Gaze | Movement::Turn), _) => Role::Gaze,
            (_, Usage::Gesture) => Role::Gesture,
            (_, Usage::Face | Usage::Viseme) => Role::Face,
            (_, Usage::Posture) => Role::Posture,
            (_, Usage::Idle) => Role::Idle,
        }
    }

    /// The PML element that plays it: `multiPoses`, `singlePose` or `implicitPose`.
    pub fn kind(&self) -> &'static str {
        match &self.source {
            Source::Movement(Movement::Face(_)) => "singlePose",
            Source::Movement(Movement::Gaze | Movement::Point | Movement::Reach | Movement::Turn) => "implicitPose",
            Source::Movement(Movement::Form(_) | Movement::Clip(_)) | Source::Clip(_) => "multiPoses",
        }
    }

    /// Its natural length; `None` for a clip.
    pub fn duration_ms(&self) -> Option<u32> {
        let Source::Movement(movement) = &self.source else { return None };
        Some(movement.phases().end)
    }
}
