//! An actions document after encoding: what happens, to whom, and exactly when.

use std::sync::Arc;

use glam::{Quat, Vec3};
use pml_characters::Complexion;
use pml_motion::Animation;
pub use pml_motion::Target;
pub use pml_schema::Mode;

use crate::{Element, Id, IdleList, Speech};

#[derive(Clone, Debug)]
pub struct Plan {
    pub id: Id,
    pub mode: Mode,
    pub start: bool,
    pub keep: bool,
    /// Members of the bundled cast that the document uses without a definition. Each appears unless it is on stage.
    pub entrances: Vec<Element>,
    /// In document order.
    pub actions: Vec<Action>,
}

impl Plan {
    pub fn duration_ms(&self) -> u32 {
        self.actions.iter().map(Action::end_ms).max().unwrap_or(0)
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    pub id: Id,
    /// The character or object whose group holds the action.
    pub actor: Id,
    /// From the document's start.
    pub begin_ms: u32,
    pub dur_ms: u32,
    pub kind: ActionKind,
}

impl Action {
    pub fn end_ms(&self) -> u32 {
        self.begin_ms.saturating_add(self.dur_ms)
    }
}

#[derive(Clone, Debug)]
pub enum ActionKind {
    Speak(Arc<Speech>),
    /// The animation's `phases.end` is the action's duration.
    Animate(Animation, Option<Target>),
    Complexion {
        complexion: Arc<Complexion>,
        intensity: f32,
    },
    Release(Released),
    /// `None` leaves an amount as it is.
    Liveliness {
        blink: Option<f32>,
        breathe: Option<f32>,
        idle: Option<f32>,
        gaze: Option<f32>,
        variation: Option<f32>,
        tempo: Option<f32>,
    },
    StartIdleList(Arc<IdleList>),
    /// Stops the running list if it has this id, or whichever runs.
    StopIdleList(Option<Id>),
    Pause,
    Show,
    Hide,
    /// Moves the actor over the action's duration; `None` leaves that part as it is.
    Transform {
        position: Option<Vec3>,
        rotation: Option<Quat>,
        scale: Option<Vec3>,
    },
    /// A cut, or a move over the action's duration.
    SetCamera(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Released {
    Gaze,
    Face,
    Posture,
    Affect,
    All,
}
