//! How the stage shares out a frame's work without knowing of threads.

use std::sync::{Mutex, PoisonError};

/// Fewer tasks than this are done sooner than a helper wakes.
const WORTH_SHARING: usize = 24;
/// So many tasks are taken at once.
const BATCH: usize = 6;

/// Hands that the shell lends to the stage.
pub trait Crew: Send {
    /// Calls `job`, and lets any number of helpers call it too. Returns when all those calls have.
    fn work(&mut self, job: &(dyn Fn() + Sync));
}

/// Does the `count` tasks, which do not depend on each other, so that it makes no difference who does which.
pub(crate) fn share_out<T>(
    crew: Option<&mut Box<dyn Crew>>,
    count: usize,
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let Some(crew) = crew.filter(|_| count >= WORTH_SHARING) else { return tasks.for_each(work) };
    let tasks = Mutex::new(tasks.fuse());
    crew.work(&|| {
        loop {
            let mut left = tasks.lock().unwrap_or_else(PoisonError::into_inner);
            let batch: [Option<T>; BATCH] = std::array::from_fn(|_| left.next());
            drop(left);
            if batch[0].is_none() {
                return;
            }
            batch.into_iter().flatten().for_each(&work);
        }
    });
}
