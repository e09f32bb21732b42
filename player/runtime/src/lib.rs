//! The scheduler: documents in, replies and directions out. It knows no sockets, window or clock.
//!
//! A [`Client`] encodes documents on its own thread and sends what comes of them to the [`Scheduler`], which is stepped
//! with a time that it is given. What the scheduler does depends only on its inputs and on the times at which it takes
//! them. The results of slow work are inputs too, so a [journal] of the inputs replays a live session exactly.

mod affect;
mod client;
mod client_state;
mod definitions;
mod event_log;
mod habits;
mod head_start;
mod hub;
mod input;
pub mod journal;
mod liveliness;
mod open_speech;
#[cfg(test)]
mod panics;
mod replay;
mod reply;
mod runtime;
mod scheduler;
mod validate;
mod walks;
mod worker;

pub use affect::AffectChange;
pub use client::Client;
pub use definitions::Definitions;
pub use event_log::LoggedEvent;
pub use hub::Hub;
pub use input::{StageInput, UserInput};
pub use replay::ReplayEvent;
pub use reply::{Reply, ReplyWriter};
pub use runtime::{Observers, Options};
pub use scheduler::Scheduler;
pub use validate::{Validated, validate};

/// Nothing that is shared here is ever left half changed, so a panic does it no harm.
fn lock<T>(shared: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
