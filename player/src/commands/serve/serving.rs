//! The engine of a run that serves.

use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use crossbeam_channel::Receiver;
use pml_console::{self as console, Error, Result};
use pml_engines::{Engine, Playlist, Status};
use pml_runtime::Reply;
use pml_server::Server;

/// How often to check whether standard input has ended.
const POLL_MS: f64 = 20.0;

/// Reads standard input to its end, on a thread of its own.
pub(super) type InputTask = Box<dyn FnOnce() -> Result<()> + Send>;

/// Opens the port and standard input when the clock starts, and ends the run when nobody can come any more.
pub(super) struct Serving {
    server: Arc<Server>,
    has_port: bool,
    listener: Option<TcpListener>,
    stdio: bool,
    input_task: Option<InputTask>,
    input_thread: Option<JoinHandle<Result<()>>>,
    /// Present once standard input is read.
    next_ms: Option<f64>,
    demo: Option<RunningDemo>,
}

pub(super) struct RunningDemo {
    /// It plays until somebody takes it away.
    pub playlist: Arc<Mutex<Option<Playlist>>>,
    pub replies: Receiver<Reply>,
}

impl Serving {
    pub fn new(server: Arc<Server>, listener: Option<TcpListener>) -> Self {
        let has_port = listener.is_some();
        Self {
            server,
            has_port,
            listener,
            stdio: false,
            input_task: None,
            input_thread: None,
            next_ms: None,
            demo: None,
        }
    }

    /// With `stdio`, standard input is a client. Otherwise `input_task` may read it.
    pub fn with_input(self, stdio: bool, input_task: Option<InputTask>) -> Self {
        Self { stdio, input_task, ..self }
    }

    pub fn with_demo(self, demo: RunningDemo) -> Self {
        Self { demo: Some(demo), ..self }
    }
}

impl Engine for Serving {
    fn start(&mut self) -> Result<()> {
        if let Some(listener) = self.listener.take() {
            self.server.listen(listener)?;
        }
        if self.stdio {
            self.server.listen_to_stdio()?;
            self.next_ms = Some(0.0);
        }
        if let Some(task) = self.input_task.take() {
            self.input_thread = Some(console::spawn("stdin", task)?);
            self.next_ms = Some(0.0);
        }
        Ok(())
    }

    fn poll(&mut self, now_ms: f64) -> bool {
        self.next_ms = self.next_ms.and(Some(now_ms + POLL_MS));
        let Some(RunningDemo { playlist, .. }) = &self.demo else { return false };
        let has_sent = playlist.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(|it| it.poll(now_ms));
        if has_sent.is_none() {
            self.demo = None;
        }
        has_sent == Some(true)
    }

    fn next_due_ms(&self) -> Option<f64> {
        self.next_ms
    }

    fn replies(&self) -> Option<&Receiver<Reply>> {
        self.demo.as_ref().map(|demo| &demo.replies)
    }

    fn status(&self) -> Status {
        Status::of(
            self.server.outcome().is_err() || self.input_thread.as_ref().is_some_and(JoinHandle::is_finished),
            self.stdio && !self.has_port && self.next_ms.is_some() && self.server.is_deserted(),
        )
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Some(thread) = self.input_thread.filter(JoinHandle::is_finished) else { return Ok(()) };
        thread.join().unwrap_or_else(|_| Err(Error::Failed("the thread of standard input panicked".into())))
    }
}
