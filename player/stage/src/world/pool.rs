//! Poses a crowd on several threads.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer tasks than this are done sooner than a thread wakes.
const WORTH_SHARING: usize = 24;
/// So many tasks are taken at once.
const BATCH: usize = 6;

pub(crate) struct Pool {
    /// The caller is one of them.
    threads: usize,

    /// Started with the first crowd, which a small cast never is.
    started: Option<ThreadPool>,
}

impl Pool {
    pub fn new(threads: usize) -> Pool {
        Pool { threads, started: None }
    }

    /// Does the `count` tasks, which do not depend on each other, so that it makes no difference who does which.
    pub fn for_each<T: Send>(&mut self, count: usize, tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let is_shared = count >= WORTH_SHARING && self.threads > 1;
        if is_shared && self.started.is_none() {
            self.started =
                ThreadPoolBuilder::new().num_threads(self.threads - 1).thread_name(|_| "animation".into()).build().ok();
        }
        let (true, Some(pool)) = (is_shared, &self.started) else { return tasks.for_each(work) };
        let tasks = Mutex::new(tasks.fuse());
        let drain = || loop {
            let mut left = tasks.lock().unwrap_or_else(PoisonError::into_inner);
            let batch: [Option<T>; BATCH] = std::array::from_fn(|_| left.next());
            drop(left);
            if batch[0].is_none() {
                return;
            }
            batch.into_iter().flatten().for_each(&work);
        };
        pool.in_place_scope(|scope| {
            (1..self.threads).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
}
