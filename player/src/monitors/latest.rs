//! Hands a thread's newest state to the frame loop, which never waits for it.

use std::sync::{Arc, Mutex};

/// Clones share the state.
#[derive(Clone, Default)]
pub(crate) struct Latest<T>(Arc<Mutex<Option<T>>>);

impl<T> Latest<T> {
    /// The state that has been offered since the last call, if any.
    pub fn take(&self) -> Option<T> {
        self.0.try_lock().ok()?.take()
    }

    pub fn offer(&self, state: T) {
        if let Ok(mut latest) = self.0.lock() {
            *latest = Some(state);
        }
    }
}
