//! Threads that help the frame loop to pose a crowd. Lending them a job allocates nothing, which a general pool would.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::console;

/// More would only wait for memory and for each other.
const MOST_THREADS: usize = 8;

type Job<'a> = &'a (dyn Fn() + Sync + 'a);

pub(crate) struct Helpers {
    /// They start with the first job, which a small cast never gives.
    unstarted: usize,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    offered: Condvar,
    done: Condvar,
}

#[derive(Default)]
struct State {
    job: Option<Job<'static>>,
    jobs_so_far: u64,
    /// How many helpers are in the job.
    working: usize,
    has_panicked: bool,
    is_dismissed: bool,
}

/// One for each core, within reason.
pub(crate) fn usual_threads() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS))
}

impl Helpers {
    /// `threads` counts the one that gives the jobs.
    pub fn new(threads: usize) -> Helpers {
        Helpers { unstarted: threads.saturating_sub(1), shared: Arc::default() }
    }
}

impl pml_stage::Crew for Helpers {
    fn work(&mut self, job: Job) {
        for _ in 0..std::mem::take(&mut self.unstarted) {
            let shared = self.shared.clone();
            if let Err(error) = console::spawn("animation", move || shared.help()) {
                log::debug!("{error}");
            }
        }
        // SAFETY: a helper uses the job only while it is counted in `working`, and joins only while the job is on
        // offer. Dropping `offer`, which also happens in a panic, ends the offer and waits for the count to be 0.
        let lent = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let offer = Offer::make(&self.shared, lent);
        job();
        drop(offer);
        let has_panicked = std::mem::take(&mut self.shared.lock().has_panicked);
        assert!(!has_panicked, "a thread that poses characters has panicked");
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.shared.lock().is_dismissed = true;
        self.shared.offered.notify_all();
    }
}

/// A helper that has not woken by the time that this ends is not waited for.
struct Offer<'a>(&'a Shared);

impl<'a> Offer<'a> {
    fn make(shared: &'a Shared, job: Job<'static>) -> Offer<'a> {
        let mut state = shared.lock();
        (state.job, state.jobs_so_far) = (Some(job), state.jobs_so_far + 1);
        drop(state);
        shared.offered.notify_all();
        Offer(shared)
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.job = None;
        while state.working > 0 {
            state = self.0.done.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn help(&self) {
        let (mut state, mut last_job) = (self.lock(), 0);
        while !state.is_dismissed {
            let Some(job) = state.job.filter(|_| state.jobs_so_far != last_job) else {
                state = self.offered.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            (last_job, state.working) = (state.jobs_so_far, state.working + 1);
            drop(state);
            let has_panicked = catch_unwind(AssertUnwindSafe(job)).is_err();
            state = self.lock();
            state.working -= 1;
            state.has_panicked |= has_panicked;
            self.done.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use pml_stage::Crew;

    use super::*;

    #[test]
    fn every_helper_joins_a_job_and_is_waited_for_even_if_it_panics() {
        let (mut helpers, own) = (Helpers::new(3), std::thread::current().id());
        for panics in [false, true, false] {
            let (all_there, ended) = (Barrier::new(3), AtomicUsize::new(0));
            let job = || {
                all_there.wait();
                if std::thread::current().id() != own {
                    std::thread::sleep(std::time::Duration::from_millis(20));
                    ended.fetch_add(1, Ordering::Relaxed);
                    assert!(!panics);
                }
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| helpers.work(&job)));
            assert_eq!((outcome.is_err(), ended.into_inner()), (panics, 2));
        }
    }
}
