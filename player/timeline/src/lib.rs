//! Decides what plays when, and where things are.
//!
//! The [`Timeline`] takes clients' requests and is stepped with a time that it is given. It answers with events for the
//! clients, [`Direction`]s for the stage and the mixer, and [`Notice`]s for the characters' minds. It does no slow work
//! itself: it hands out each search for paths as a [`WalkJob`].

mod agenda;
mod blocking;
mod bug;
mod characters;
mod direction;
mod navigation;
mod timeline;

pub use agenda::Agenda;
pub use blocking::{Bearing, Blocking, Course, Hold, Rehearsed, Sighting, Whereabouts};
pub use bug::MET_A_BUG;
pub use characters::{CharacterStatus, Notice};
pub use direction::{Direction, Order, Wording};
pub use timeline::{DOCUMENT_LIMIT, DocumentState, Playing, Timeline, WalkJob, WalkResult};
