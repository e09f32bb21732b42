//! What the minds are told of the stage, and what they ask of it.

use std::sync::Arc;

use glam::{Quat, Vec3};
use pml_schema::Actions;

use crate::competition::{Orientation, Parts, Repertoire};
use crate::script::Library;

/// What can be seen at one moment, in world space.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub things: Vec<Thing>,
    /// The characters who are speaking.
    pub speakers: Vec<String>,
    /// Those whose open speech waits for words.
    pub thinkers: Vec<String>,
    /// Where the active camera is.
    pub viewer: Vec3,
}

impl Scene {
    /// Whether anyone speaks or is about to.
    pub(super) fn has_speech(&self) -> bool {
        !self.speakers.is_empty() || !self.thinkers.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Thing {
    pub id: String,
    /// Of a character, its eyes.
    pub centre: Vec3,
    /// 0 for what is there and cannot be seen, such as a named point.
    pub radius: f32,
    /// Of a character.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// On the floor.
    pub position: Vec3,
    pub facing: Quat,
    pub orientation: Orientation,
    /// Walking, turning, sitting down or being moved.
    pub is_moving: bool,
    /// What documents have left in use.
    pub held: Parts,
    /// What shows its affect or carries something. Idle behaviours leave that alone too.
    pub busy: Parts,
    /// How many documents of the dialogue engine's it has been given so far.
    pub turns: u64,
    /// Present while one of them plays.
    pub engagement: Option<Engagement>,
    /// Factors on the growth rates, and on glances. 0 is off.
    pub vigour: f32,
    pub gaze: f32,
    pub roam: f32,
    /// It does nothing at all by itself.
    pub is_still: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Engagement {
    /// Until the documents next have something for it to do.
    pub free_ms: f64,
    /// Whether they move it about.
    pub has_errands: bool,
    /// What they use now or are about to. A gaze, a face and a pause use nothing.
    pub uses: Parts,
}

/// How a character has been defined.
#[derive(Clone, Debug)]
pub struct Habits {
    pub repertoire: Arc<Repertoire>,
    pub scripts: Option<Arc<Library>>,
    /// Each with its target.
    pub sensors: Vec<(String, Option<f64>)>,
}

#[derive(Clone, Debug)]
pub enum Output {
    /// The host answers with [`super::Company::note_start`].
    Perform(Performance),
    /// Blends out of all that the character's mind has asked for.
    Stop {
        character: String,
    },
    /// Likewise, but only of its nods and its signs of thought.
    EndFeedback {
        character: String,
    },
    /// Whether it keeps eye contact with the user, and keeps still.
    Attend {
        character: String,
        is_attending: bool,
    },
    /// For those who follow the minds.
    Report {
        name: String,
        value: String,
    },
    /// The user has done nothing for the idle allowance, which was so long.
    IdleExpired {
        allowance_ms: u32,
    },
    Appraise(pml_schema::affect::Input),
    Warning(String),
    /// As many scripts have been played as [`super::Company::recite`] asked for.
    Recited {
        character: String,
    },
}

#[derive(Clone, Debug)]
pub struct Performance {
    pub character: String,
    pub actions: Actions,
    /// When it is stopped, from its start.
    pub cut_ms: Option<f64>,
    /// Whether a script has asked for it, whose author should hear if it cannot be played.
    pub is_scripted: bool,
    /// Whether it is a nod or a sign of thought, which goes on beside a document that only directs gaze or face.
    pub is_feedback: bool,
    /// The character's [`Body::turns`] when this was decided. If there has been another since, it comes too late.
    pub turns: u64,
}
