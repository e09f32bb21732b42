//! The stage: the timeline's directions in, frames out.
//!
//! It is stepped with a time that it is given, and shares nothing with the timeline. So live they run on two threads, and
//! a slow picture never delays a reply or a sound.

mod board;
mod captions;
mod decor;
mod stage;
mod trace;
mod world;

pub use captions::{Caption, reading_length};
pub use stage::Stage;
pub use world::CharacterState;
