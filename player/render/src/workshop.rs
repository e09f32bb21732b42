//! Slow work that the renderer's owner has done on another thread. This crate starts none of its own.

use std::sync::{
    Arc, Mutex, PoisonError,
    mpsc::{Receiver, TryRecvError, sync_channel},
};

pub type Job = Box<dyn FnOnce() + Send>;

pub struct Workshop(Box<dyn Fn(Job) + Send>);

/// Something that is being made.
pub struct Order<T> {
    made: Receiver<T>,
    make: Arc<dyn Fn() -> T + Send + Sync>,
}

impl Workshop {
    pub fn new(hand_over: impl Fn(Job) + Send + 'static) -> Workshop {
        Workshop(Box::new(hand_over))
    }

    pub fn order<T: Send + 'static>(&self, make: impl Fn() -> T + Send + Sync + 'static) -> Order<T> {
        let (deliver, made) = sync_channel(1);
        let make: Arc<dyn Fn() -> T + Send + Sync> = Arc::new(make);
        let wanted = Arc::downgrade(&make);
        self.0(Box::new(move || drop(wanted.upgrade().map(|make| deliver.send(make())))));
        Order { made, make }
    }
}

impl<T> Order<T> {
    /// `None` while the job is waiting or running. Drop the order once it has given its result.
    pub fn collect(&self) -> Option<T> {
        match self.made.try_recv() {
            Ok(made) => Some(made),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some((self.make)()),
        }
    }
}

/// Locks a cache, which is sound even after a panic in another thread.
pub fn lock<T>(cache: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}
