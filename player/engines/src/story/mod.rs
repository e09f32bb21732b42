//! The planner within the player.
//!
//! The [`Director`] is a client like any dialogue engine. It sends each act that a mind chooses as a document, tells the
//! minds how that ended, and hands their emotions to ALMA. Live it has a thread of its own; on virtual time it is
//! stepped in turn, so that a run is the same every time.

mod advice;
mod director;
mod review;
mod stagecraft;
mod transcript;

pub use advice::Adviser;
pub use director::{Director, Programme};

pub use review::{check_file, check_performances, read_episode};
pub use stagecraft::Stagecraft;
pub use transcript::Transcript;
