//! Slow work, done in turn on virtual time and on a thread of its own live.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use crossbeam_channel::{Receiver, Sender};

/// Its outputs must depend on nothing but its jobs, or a replay would differ.
pub(crate) trait Task: Send + 'static {
    type Job: Send + 'static;
    type Output: Send + 'static;

    /// `emit` says whether more is wanted.
    fn run(&mut self, job: Self::Job, emit: &mut dyn FnMut(Self::Output) -> bool);

    /// What stands in for the output of a job that has panicked.
    fn after_panic() -> Self::Output;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorkerId {
    Affect,
    Liveliness,
    Walks,
    /// Open speeches are numbered in order of arrival.
    Voice(u64),
}

/// Where workers work, and when their outputs count.
#[derive(Clone)]
pub(crate) enum Mode {
    /// In turn, and at once.
    Inline,
    /// On their threads. Each output calls this, which must bring about [`Worker::release`].
    Live(Arc<dyn Fn(WorkerId) + Send + Sync>),
    /// In turn, but each output waits until the journal releases it. Early journals note only those of voices.
    Replay { holds_only_voices: bool },
}

pub(crate) struct Worker<T: Task> {
    id: WorkerId,
    task: Arc<Mutex<T>>,
    /// To its thread, once it has one. The thread ends when this is dropped.
    jobs: Option<Sender<T::Job>>,
    unreleased: (Sender<T::Output>, Receiver<T::Output>),
    ready: VecDeque<T::Output>,
}

fn run<T: Task>(task: &Mutex<T>, job: T::Job, emit: &mut dyn FnMut(T::Output) -> bool) {
    if catch_unwind(AssertUnwindSafe(|| crate::lock(task).run(job, emit))).is_err() {
        emit(T::after_panic());
    }
}

impl<T: Task> Worker<T> {
    pub fn new(id: WorkerId, task: T) -> Self {
        let task = Arc::new(Mutex::new(task));
        Worker { id, task, jobs: None, unreleased: crossbeam_channel::unbounded(), ready: VecDeque::new() }
    }

    pub fn send(&mut self, job: T::Job, mode: &Mode) {
        match mode {
            Mode::Live(notify) => {
                self.start(mode);
                match &self.jobs {
                    Some(jobs) => drop(jobs.send(job)),
                    // The system has no thread to spare.
                    None => run(&self.task, job, &mut self.emitter(notify.clone())),
                }
            }
            Mode::Replay { holds_only_voices } if !holds_only_voices || matches!(self.id, WorkerId::Voice(_)) => {
                run(&self.task, job, &mut |output| self.unreleased.0.send(output).is_ok());
            }
            Mode::Inline | Mode::Replay { .. } => run(&self.task, job, &mut |output| {
                self.ready.push_back(output);
                true
            }),
        }
    }

    /// Live, starts its thread, unless that runs.
    pub fn start(&mut self, mode: &Mode) {
        let (Mode::Live(notify), None) = (mode, &self.jobs) else { return };
        let (sender, jobs) = crossbeam_channel::unbounded();
        let (task, mut emit) = (Arc::downgrade(&self.task), self.emitter(notify.clone()));
        let work = move || {
            while let (Ok(job), Some(task)) = (jobs.recv(), task.upgrade()) {
                run(&task, job, &mut emit);
            }
        };
        let name = format!("{:?}", self.id).to_lowercase();
        self.jobs = std::thread::Builder::new().name(name).spawn(work).ok().map(|_| sender);
    }

    fn emitter(&self, notify: Arc<dyn Fn(WorkerId) + Send + Sync>) -> impl FnMut(T::Output) -> bool + use<T> {
        let (id, outputs) = (self.id, self.unreleased.0.clone());
        move |output| outputs.send(output).map(|()| notify(id)).is_ok()
    }

    /// Lets the next output count.
    pub fn release(&mut self) {
        self.ready.extend(self.unreleased.1.try_recv());
    }

    pub fn release_all(&mut self) {
        self.ready.extend(self.unreleased.1.try_iter());
    }

    pub fn take(&mut self) -> Option<T::Output> {
        self.ready.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the sum so far, and panics at 0.
    struct Adder(u32);

    impl Task for Adder {
        type Job = u32;
        type Output = Option<u32>;

        fn run(&mut self, job: u32, emit: &mut dyn FnMut(Option<u32>) -> bool) {
            assert!(job > 0, "a planted bug");
            self.0 += job;
            emit(Some(self.0));
        }

        fn after_panic() -> Option<u32> {
            None
        }
    }

    #[test]
    fn every_mode_gives_the_same_outputs_and_only_inline_needs_no_release() {
        let (notify, notices) = crossbeam_channel::unbounded();
        let live = Mode::Live(Arc::new(move |id| notify.send(id).unwrap()));
        for mode in [Mode::Inline, live, Mode::Replay { holds_only_voices: false }] {
            let mut worker = Worker::new(WorkerId::Walks, Adder(0));
            [1, 0, 2].into_iter().for_each(|job| worker.send(job, &mode));
            if let Mode::Live(_) = mode {
                assert_eq!(notices.iter().take(3).collect::<Vec<_>>(), [WorkerId::Walks; 3]);
            }
            assert_eq!(worker.ready.is_empty(), !matches!(mode, Mode::Inline));
            (0..3).for_each(|_| worker.release());
            assert_eq!(std::iter::from_fn(|| worker.take()).collect::<Vec<_>>(), [Some(1), None, Some(3)]);
        }
    }
}
