//! What the parts of pml-player say to each other: scenes and plans go to the stage, and frames come from it.
//!
//! Plain data only. Stage times are `f64` milliseconds; times within a document are whole milliseconds.

mod control;
mod decor;
mod diagnostics;
mod display;
mod event;
mod frame;
mod media;
mod plan;
mod samples;
mod scene;
mod speech;
mod stream;

pub use control::{Anchor, Control, ControlAction, ControlKind, Entry, MenuItem, Scale, ShownControl};
pub use decor::{
    Background, DEFAULT_THEME, Decor, DecorKind, Lamp, Lighting, Palette, Rgba, Room, SubtitleStyle, Theme, TitleSlide,
};
pub use diagnostics::{apply_strict, has_errors, join_errors};
pub use display::Display;
pub use event::{ClientId, Cue, Delay, Emitter, Event, EventKind, Point, Request, SoundPosition};
pub use frame::{Backdrop, Frame, Instance, Subtitle, View};
pub use media::{Medium, MediumAction, Picture, Screening, Video};
pub use plan::{Action, ActionKind, BodyAction, LivelinessChange, Mode, OpenSchedule, Plan, Released, Target};
pub use samples::Samples;
pub use scene::{
    Camera, Element, ElementKind, Figure, Framing, HabitFile, Habits, IdleList, Liveliness, SceneChange, Shot,
};
pub use speech::{Accompaniment, Boundary, Mark, Phoneme, Sound, Speech, Word};
pub use stream::{Known, Piece, Standing, UNKNOWN_MS};

/// Reservations of memory, and shared loads, that are to last as long as their holder.
pub type Held = Vec<std::sync::Arc<dyn std::fmt::Debug + Send + Sync>>;

/// The id of a scene element, document or action, in its defined spelling.
pub type Id = std::sync::Arc<str>;
