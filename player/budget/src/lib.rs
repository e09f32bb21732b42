//! One limit on the memory that clients can make the player hold.
//!
//! Whoever is about to allocate in proportion to a client's input first takes a [`Reservation`] from the [`Budget`],
//! and keeps it for as long as the memory. What is alike is loaded once, through a [`WeakCache`].
//!
//! ```
//! let budget = pml_budget::Budget::new(100);
//! let held = budget.reserve(80, "a sound")?;
//! assert!(budget.reserve(80, "another").is_err());
//! drop(held);
//! assert!(budget.reserve(80, "another").is_ok());
//! # Ok::<(), pml_budget::OverBudget>(())
//! ```

mod budget;
mod cache;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use budget::{Budget, OverBudget, Reclaim, Reservation};
pub use cache::WeakCache;

/// Nothing in this crate is ever left half changed, so a panic in another thread does it no harm.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
