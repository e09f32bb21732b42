//! What sends the documents of a run, and how it is run: in turn with the scheduler, or on a thread of its own.

use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};
use pml_console::{self as console, Error, Result};
use pml_runtime::{Reply, Scheduler};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    /// No document plays or is to come.
    Done,
    /// The run is to end at once: it has failed, or has all that it was for.
    Abort,
}

impl Status {
    pub fn of(is_aborted: bool, is_done: bool) -> Status {
        match (is_aborted, is_done) {
            (true, _) => Status::Abort,
            (false, true) => Status::Done,
            (false, false) => Status::Running,
        }
    }
}

/// A dialogue engine within the player.
pub trait Engine: Send {
    /// The wall clock has started.
    fn start(&mut self) -> Result<()> {
        Ok(())
    }

    /// Reads its replies, and sends what is due by `now_ms`. Returns whether it has sent anything.
    fn poll(&mut self, now_ms: f64) -> bool;

    /// When it is to be polled though it has no reply.
    fn next_due_ms(&self) -> Option<f64> {
        None
    }

    /// Those for which it is to be polled.
    fn replies(&self) -> Option<&Receiver<Reply>> {
        None
    }

    fn status(&self) -> Status;

    /// When it is likely to be done, if what has started so far lasts until `planned_ms`.
    fn end_ms(&self, _planned_ms: f64) -> Option<f64> {
        None
    }

    /// Takes its last replies, and says how it went.
    fn finish(self: Box<Self>) -> Result<()>;
}

/// On virtual time: does all that is due by `now_ms`, each thing at its own moment, so that the frame rate changes no
/// document's start.
pub fn run_in_turn(engine: &mut dyn Engine, scheduler: &mut Scheduler, now_ms: f64) {
    loop {
        let at_ms = scheduler.next_due_ms().into_iter().chain(engine.next_due_ms()).fold(now_ms, f64::min);
        scheduler.run_until(at_ms);
        while engine.poll(at_ms) {
            scheduler.run_until(at_ms);
        }
        if at_ms == now_ms {
            return;
        }
    }
}

/// On the wall clock: polls it until `goes_on` says no or `ended` is disconnected. Returns false in the second case.
pub fn run_live(
    engine: &mut dyn Engine,
    clock: impl Fn() -> f64,
    ended: &Receiver<()>,
    goes_on: impl Fn(Status) -> bool,
) -> bool {
    while ended.try_recv() != Err(TryRecvError::Disconnected) {
        if engine.poll(clock()) {
            continue;
        }
        if !goes_on(engine.status()) {
            return true;
        }
        let mut select = Select::new();
        select.recv(ended);
        if let Some(replies) = engine.replies() {
            select.recv(replies);
        }
        match engine.next_due_ms() {
            Some(due_ms) => _ = select.ready_timeout(Duration::from_secs_f64((due_ms - clock()).max(0.0) / 1000.0)),
            None => _ = select.ready(),
        }
    }
    false
}

/// An engine that encodes its documents on a thread that no frame waits for.
pub struct EngineThread {
    is_done: Arc<OnceLock<()>>,
    /// Dropping it ends the thread.
    alive: Sender<()>,
    thread: JoinHandle<Box<dyn Engine>>,
}

impl EngineThread {
    pub fn start(mut engine: Box<dyn Engine>, clock: impl Fn() -> f64 + Send + 'static) -> Result<Self> {
        engine.start()?;
        let ((alive, ended), is_done) = (crossbeam_channel::bounded(0), Arc::new(OnceLock::new()));
        let done = is_done.clone();
        // Facts still come after its last document.
        let goes_on = move |status| {
            if status == Status::Done {
                done.get_or_init(|| ());
            }
            status != Status::Abort
        };
        let thread = console::spawn("engine", move || {
            run_live(&mut *engine, clock, &ended, goes_on);
            engine
        })?;
        Ok(EngineThread { is_done, alive, thread })
    }

    pub fn status(&self) -> Status {
        Status::of(self.thread.is_finished(), self.is_done.get().is_some())
    }

    pub fn stop(self) -> Result<Box<dyn Engine>> {
        drop(self.alive);
        self.thread.join().map_err(|_| Error::Failed("the engine's thread panicked".into()))
    }
}
