//! The world and its timeline.
//!
//! The [`Timeline`] takes clients' requests and decides what plays when. It answers them with events, and gives
//! [`Direction`]s to the [`Stage`], which turns them into frames. Both are stepped with a time that they are given.
//! They share nothing, so live they run on two threads and a slow picture never delays a reply or a sound.

mod blocking;
mod board;
mod bug;
mod captions;
mod crew;
mod direction;
mod navigation;
mod stage;
mod timeline;
mod trace;
mod world;

pub use blocking::{Bearing, Blocking, Course, Rehearsed, Sighting};
pub use bug::MET_A_BUG;
pub use captions::{Caption, Wording};
pub use crew::Crew;
pub use direction::{Direction, Order};
pub use stage::Stage;
pub use timeline::{DOCUMENT_LIMIT, Playing, Stand, Timeline};
pub use world::CharacterState;
