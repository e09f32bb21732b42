//! What the parts of pml-player say to each other: scenes and plans go to the stage, and frames come from it.
//!
//! Plain data only. Stage times are `f64` milliseconds; times within a document are whole milliseconds.

mod event;
mod frame;
mod plan;
mod scene;
mod speech;

pub use event::{ClientId, Cue, Event, EventKind, Point, Request};
pub use frame::{Frame, Instance, Subtitle, View};
pub use plan::{Action, ActionKind, Mode, Plan, Released, Target};
pub use scene::{Camera, Element, ElementKind, Figure, Framing, IdleList, Liveliness, SceneChange, Shot};
pub use speech::{Accompaniment, Mark, Phoneme, Sound, Speech, Word};

/// The id of a scene element, document or action, in its defined spelling.
pub type Id = std::sync::Arc<str>;
