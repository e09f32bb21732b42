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

pub struct Workshop(Box<dyn Fn(Job) + Send>);

/// Something that is being made. It is not begun if this is dropped first.
pub struct Order<T>(Arc<Mutex<Option<T>>>);

impl Workshop {
    pub fn new(hand_over: impl Fn(Job) + Send + 'static) -> Workshop {
        Workshop(Box::new(hand_over))
    }

    pub fn run(&self, work: impl FnOnce() + Send + 'static) {
        self.0(Job::new(work));
    }

    pub fn order<T: Send + 'static>(&self, make: impl FnOnce() -> T + Send + 'static) -> Order<T> {
        let order = Order(Arc::default());
        let wanted = Arc::downgrade(&order.0);
        self.run(move || {
            if let Some(place) = wanted.upgrade() {
                let made = make();
                *lock(&place) = Some(made);
            }
        });
        order
    }
}

impl<T> Order<T> {
    /// `None` while the job is waiting or running.
    pub fn collect(&self) -> Option<T> {
        lock(&self.0).take()
    }
}

/// For what is sound even after a panic in another thread.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
