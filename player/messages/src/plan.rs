//! An actions document after encoding: what happens, to whom, and exactly when.

use std::sync::Arc;

use glam::{Quat, Vec3};
use pml_characters::Complexion;
use pml_motion::Animation;
pub use pml_motion::Target;
use pml_schema::Diagnostic;
use pml_schema::affect::{Emotion, Mood};
pub use pml_schema::{BodyAction, Mode};

use crate::{Element, Id, IdleList, Liveliness, Speech};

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
    /// Present if it has body actions or open speech. The times of `actions` are then only a guess until the document starts.
    pub schedule: Option<Arc<dyn OpenSchedule>>,
    pub held: crate::Held,
}

/// The relations of a plan's actions, which are numbered as in [`Plan::actions`].
pub trait OpenSchedule: std::fmt::Debug + Send + Sync {
    /// The actions at their times, and any warnings, if the body actions last `lengths`. `None` is any length.
    ///
    /// # Errors
    /// The relations conflict.
    fn solve(&self, lengths: &[Option<u32>]) -> Result<(Vec<Action>, Vec<Diagnostic>), Vec<Diagnostic>>;

    /// Whether the document came with a time and a length for this action.
    fn is_fixed(&self, action: usize) -> bool;

    /// Whether this body action is hurried or drawn out to the length that the schedule gives it.
    fn is_pliant(&self, action: usize) -> bool;

    /// Says that an action cannot be done: an error, or a warning if the document drops such actions.
    fn fault(&self, action: usize, reason: &str) -> Diagnostic;

    fn warning(&self, action: usize, text: &str) -> Diagnostic;

    /// The speeches that arrive in pieces.
    fn open_speeches(&self) -> Vec<usize>;

    /// The same relations in a document that has got this far. Its `solve` counts times from now, gives
    /// [`crate::UNKNOWN_MS`] for what depends on speech to come, and makes a pause of what cannot be played now.
    fn resume(self: Arc<Self>, standing: crate::Standing) -> Arc<dyn OpenSchedule>;
}

impl Plan {
    pub fn duration_ms(&self) -> u32 {
        self.actions.iter().map(Action::end_ms).max().unwrap_or(0)
    }

    /// As the stage gets it: with the effects of its speeches as actions of their own.
    pub fn with_effects(self: Arc<Self>) -> Arc<Plan> {
        let mut effects = Vec::new();
        for action in &self.actions {
            let own = action.kind.speech().into_iter().flat_map(|speech| &speech.effects);
            effects.extend(own.map(|it| Action { begin_ms: action.begin_ms + it.begin_ms, ..it.clone() }));
        }
        if effects.is_empty() {
            return self;
        }
        let mut plan = Arc::unwrap_or_clone(self);
        plan.actions.extend(effects);
        Arc::new(plan)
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
    /// The animation's `phases.end` is the action's duration, but a shift's retraction comes on top.
    Animate(Animation, Option<Target>),
    Complexion {
        complexion: Arc<Complexion>,
        intensity: f32,
    },
    Release(Released),
    Liveliness(LivelinessChange),
    /// Shown in place of what the character feels, until released. Without a mood, its own shows.
    Affect {
        emotion: Option<(Emotion, f32)>,
        mood: Option<Mood>,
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
    /// A walk, a turn, a change of repose, or the handling of an object.
    Body(BodyAction, Option<Target>),
    /// A cut, or a move over the action's duration.
    SetCamera(Id),
    /// Also shows or hides a background, a lighting or a theme.
    Control(Id, crate::ControlAction),
    Medium(crate::MediumAction, Arc<crate::Medium>),
}

/// None of these matches has a wildcard, so that a new kind must answer each question.
impl ActionKind {
    pub fn speech(&self) -> Option<&Speech> {
        if let ActionKind::Speak(speech) = self { Some(speech) } else { None }
    }

    /// The element that it needs on stage, besides its actor and any medium.
    pub fn names(&self) -> Option<&Id> {
        use ActionKind::*;
        match self {
            Animate(_, target) | Body(_, target) => match target {
                Some(Target::Element(id)) => Some(id),
                Some(Target::Picture(place)) => Some(&place.object),
                Some(Target::ActiveCamera | Target::Point(_)) | None => None,
            },
            SetCamera(id) | Control(id, _) => Some(id),
            Speak(_) | Complexion { .. } | Release(_) | Liveliness(_) | Affect { .. } | StartIdleList(_) => None,
            StopIdleList(_) | Pause | Show | Hide | Transform { .. } | Medium(..) => None,
        }
    }

    /// Whether it changes what its character holds, its idle list, or how lively it is.
    pub fn sets_status(&self) -> bool {
        use ActionKind::*;
        match self {
            Animate(animation, _) => animation.hold,
            Release(_) | Liveliness(_) | Affect { .. } | StartIdleList(_) | StopIdleList(_) => true,
            Speak(_) | Complexion { .. } | Pause | Show | Hide | Transform { .. } | Body(..) => false,
            SetCamera(_) | Control(..) | Medium(..) => false,
        }
    }

    /// Whether it gives its character the turn, so that the character's own business makes way. A mere setting does not.
    pub fn takes_turn(&self) -> bool {
        use ActionKind::*;
        match self {
            Liveliness(_) | Release(_) | StopIdleList(_) | Show => false,
            Speak(_) | Animate(..) | Complexion { .. } | Affect { .. } | StartIdleList(_) | Pause | Hide => true,
            Transform { .. } | Body(..) | SetCamera(_) | Control(..) | Medium(..) => true,
        }
    }
}

/// New amounts of a character's own life. `None` leaves an amount as it is.
#[derive(Clone, Copy, Debug)]
pub struct LivelinessChange {
    pub blink: Option<f32>,
    pub breathe: Option<f32>,
    pub idle: Option<f32>,
    pub gaze: Option<f32>,
    pub variation: Option<f32>,
    pub expressiveness: Option<f32>,
    pub tempo: Option<f32>,
    pub affect: Option<f32>,
    pub roam: Option<f32>,
}

impl LivelinessChange {
    pub fn apply(&self, before: Liveliness) -> Liveliness {
        Liveliness {
            blink: self.blink.unwrap_or(before.blink),
            breathe: self.breathe.unwrap_or(before.breathe),
            idle: self.idle.unwrap_or(before.idle),
            gaze: self.gaze.unwrap_or(before.gaze),
            variation: self.variation.unwrap_or(before.variation),
            expressiveness: self.expressiveness.unwrap_or(before.expressiveness),
            tempo: self.tempo.unwrap_or(before.tempo),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Released {
    Gaze,
    Face,
    Posture,
    Affect,
    All,
}
