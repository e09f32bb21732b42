//! Sends documents in order, as a dialogue engine would: each has ended before the next is sent.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crossbeam_channel::Select;
use pml_model::{Event, EventKind, Id};
use pml_schema::affect::{AffectMl, Body};
use pml_schema::{Diagnostic, Document};

use crate::conductor::{Conductor, Reply};
use crate::console;
use crate::error::{Error, Result};
use crate::files::Entry;
use crate::hub::Client;
use crate::reply::Replies;

/// What sends the documents of a run on virtual time.
pub(crate) trait Engine {
    /// Does all that is due by `now_ms`.
    fn run_until(&mut self, conductor: &mut Conductor, now_ms: f64);
    fn is_over(&self) -> bool;
    fn has_failed(&self) -> bool;
    /// Says how it went.
    fn finish(self) -> Result<()>;
}

impl Engine for Script {
    fn run_until(&mut self, conductor: &mut Conductor, now_ms: f64) {
        Script::run_until(self, conductor, now_ms);
    }

    fn is_over(&self) -> bool {
        Script::is_over(self)
    }

    fn has_failed(&self) -> bool {
        Script::has_failed(self)
    }

    fn finish(self) -> Result<()> {
        Script::finish(self)
    }
}

pub(crate) struct Script {
    pub client: Client,
    entries: VecDeque<Entry>,
    /// Present if the player's messages go to standard output.
    printed: Option<Replies>,
    is_waiting: bool,
    /// Actions documents that have been sent and have not started.
    unstarted: Vec<Id>,
    /// AffectScripts that have not ended. The next document does not wait for them, but the end of the run does.
    running: Vec<Id>,
    /// Those of the document in hand. They have been printed, so the events that repeat them need not be.
    diagnostics: Vec<Diagnostic>,
    failure: Option<Error>,
}

impl Script {
    pub fn new(client: Client, entries: Vec<Entry>) -> Self {
        let (entries, unstarted) = (entries.into(), Vec::new());
        Self {
            client,
            entries,
            printed: None,
            is_waiting: false,
            unstarted,
            running: Vec::new(),
            diagnostics: Vec::new(),
            failure: None,
        }
    }

    pub fn printing(self) -> Self {
        Self { printed: Some(Replies::default()), ..self }
    }

    pub fn is_over(&self) -> bool {
        self.failure.is_some() || (!self.is_waiting && self.entries.is_empty() && self.running.is_empty())
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Of the document in hand.
    pub fn first_error(&self) -> Option<String> {
        self.diagnostics.iter().find(|it| it.is_error()).map(Diagnostic::to_string)
    }

    /// On virtual time: does all that is due by `now_ms`, each thing at its own moment, so that the frame rate
    /// changes no document's start.
    pub fn run_until(&mut self, conductor: &mut Conductor, now_ms: f64) {
        loop {
            let at_ms = conductor.timeline.next_due_ms(0.0).map_or(now_ms, |due_ms| due_ms.min(now_ms));
            conductor.tick(at_ms, 0.0, usize::MAX);
            while self.poll() {
                conductor.tick(at_ms, 0.0, usize::MAX);
            }
            if at_ms == now_ms {
                return;
            }
        }
    }

    /// Sends every document at once, without waiting for any to end.
    pub fn load(mut self, conductor: &mut Conductor) -> Result<()> {
        while !self.is_over() {
            self.poll();
            conductor.tick(0.0, 0.0, usize::MAX);
            self.take_replies();
            self.is_waiting = false;
            self.running.clear();
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Takes the last replies, and says how it went.
    pub fn finish(mut self) -> Result<()> {
        // The end of the run stops whatever was never started, so this is settled before the last replies.
        let forgotten = self.unstarted.first().filter(|_| self.is_over() && !self.has_failed()).cloned();
        self.take_replies();
        if let Some(document) = forgotten {
            let text = format!("`{document}` was never started: give it start=\"true\", or send a start command");
            if self.client.is_strict() {
                return Err(Error::Failed(text));
            }
            log::warn!("{text}");
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Sends the next document if its turn has come, and says whether it had.
    pub fn poll(&mut self) -> bool {
        self.take_replies();
        let is_due = !self.is_waiting && self.failure.is_none();
        let Some(entry) = self.entries.pop_front_if(|_| is_due) else { return false };
        if let Some(Document::Actions(actions)) = &entry.reading.document {
            self.unstarted.push(actions.id.as_str().into());
        }
        if let Some(Document::Affect(AffectMl { id, body: Body::Script(_) })) = &entry.reading.document {
            self.running.push(id.as_str().into());
        }
        self.diagnostics = match &entry.scripts {
            Some(scripts) => self.client.recite(scripts),
            None => self.client.submit(entry.reading, &entry.origin),
        };
        self.diagnostics.iter().for_each(console::report);
        self.client.settle(self.entries.iter().any(has_chunks));
        self.is_waiting = true;
        true
    }

    fn take_replies(&mut self) {
        while let Ok(reply) = self.client.replies.try_recv() {
            match reply {
                Reply::Settled => self.is_waiting = false,
                Reply::Event(event) => {
                    self.take_event(&event);
                    self.print(|replies| replies.line(event));
                }
                Reply::Block(event, feedback) => {
                    event.inspect(|event| self.take_event(event));
                    feedback.iter().for_each(|it| self.print(|_| it.to_string()));
                }
            }
        }
    }

    fn take_event(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Finished | EventKind::Stopped { .. }) {
            self.running.retain(|id| *id != event.document);
        }
        match &event.kind {
            EventKind::Failed(_) if self.diagnostics.iter().any(Diagnostic::is_error) => self.fail(Error::Reported),
            EventKind::Warning(text) if self.diagnostics.iter().any(|it| it.to_string() == *text) => {}
            EventKind::Failed(reason) => self.fail(Error::Failed(reason.clone())),
            EventKind::Warning(text) if self.client.is_strict() => self.fail(Error::Failed(text.clone())),
            EventKind::Warning(text) => log::warn!("{text}"),
            EventKind::Started | EventKind::Stopped { .. } => self.unstarted.retain(|id| *id != event.document),
            _ => {}
        }
    }

    fn print(&mut self, line: impl FnOnce(&mut Replies) -> String) {
        if let Some(Err(error)) = self.printed.as_mut().map(|replies| console::result(line(replies))) {
            self.fail(error);
        }
    }

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }
}

fn has_chunks(entry: &Entry) -> bool {
    let Some(Document::Message(message)) = &entry.reading.document else { return false };
    message.items.iter().any(|item| matches!(item, pml_schema::MessageItem::Chunk(_)))
}

/// A script that runs on the wall clock, on a thread of its own.
#[derive(Clone)]
pub(crate) struct RunningScript(Arc<Mutex<Option<Script>>>);

impl RunningScript {
    pub fn start(script: Script) -> Result<Self> {
        let replies = script.client.replies.clone();
        let shared = Self(Arc::new(Mutex::new(Some(script))));
        let running = shared.clone();
        console::spawn("script", move || {
            while running.poll() {
                let mut select = Select::new();
                select.recv(&replies);
                select.ready();
            }
        })?;
        Ok(shared)
    }

    /// Whether there is more to do.
    fn poll(&self) -> bool {
        let mut script = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Facts still come after the last document. An unstarted one is left for `finish` to complain of.
        script.as_mut().is_some_and(|script| script.poll() || !script.is_over() || script.unstarted.is_empty())
    }

    /// Never waits: while a document is being encoded, the answer is no.
    pub fn is(&self, test: impl Fn(&Script) -> bool) -> bool {
        self.0.try_lock().is_ok_and(|script| script.as_ref().is_some_and(test))
    }

    /// Sends no more, and resets the stage. A second caller waits until that is under way, and changes nothing.
    pub fn interrupt(&self) {
        let mut script = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        script.take().inspect(|script| script.client.reset());
    }

    /// Sends no more. Only the first caller gets the script.
    pub fn take(&self) -> Option<Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
