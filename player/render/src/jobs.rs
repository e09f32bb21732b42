//! Slow work that the renderer's owner has done on another thread. This crate starts none of its own.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Work for any thread. One that is dropped runs there and then, so nothing is lost with a thread that has ended.
pub struct Job(Option<Box<dyn FnOnce() + Send>>);

impl Job {
    pub(crate) fn new(work: impl FnOnce() + Send + 'static) -> Job {
        Job(Some(Box::new(work)))
    }

    pub fn run(self) {
        drop(self);
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(work) = self.0.take() {
            work();
        }
    }
}

/// Starts jobs. By default each runs at once, on the caller's thread.
pub struct Jobs(pub Box<dyn Fn(Job) + Send>);

/// The result of a job, which is not begun if this is dropped first.
pub struct Pending<T>(Arc<Mutex<Option<T>>>);

impl Default for Jobs {
    fn default() -> Jobs {
        Jobs(Box::new(Job::run))
    }
}

impl Jobs {
    pub fn spawn<T: Send + 'static>(&self, make: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
        let pending = Pending(Arc::default());
        let wanted = Arc::downgrade(&pending.0);
        self.0(Job::new(move || {
            if let Some(result) = wanted.upgrade() {
                let made = make();
                *lock(&result) = Some(made);
            }
        }));
        pending
    }
}

impl<T> Pending<T> {
    /// `None` while the job is waiting or running.
    pub fn take(&self) -> Option<T> {
        lock(&self.0).take()
    }
}

/// For data that is valid even after a panic in another thread.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
