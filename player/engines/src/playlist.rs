//! Sends documents in order, as a dialogue engine would: each has ended before the next is sent.

use std::collections::VecDeque;

use crossbeam_channel::Receiver;
use pml_console::{self as console, Error, Result};
use pml_messages::{Event, EventKind, Id, has_errors};
use pml_runtime::{Client, Reply, ReplyWriter, Scheduler};
use pml_schema::affect::{AffectMl, Body};
use pml_schema::{Action, ActionKind, Diagnostic, Document, TextPart};

use crate::engine::{Engine, Status};
use crate::files::Entry;

pub struct Playlist {
    pub client: Client,
    entries: VecDeque<Entry>,
    /// Present if the player's messages go to standard output.
    printed: Option<ReplyWriter>,
    is_waiting: bool,
    /// Actions documents that have been sent and have not started.
    unstarted: Vec<Id>,
    /// AffectScripts that have not ended. The next document does not wait for them, but the end of the run does.
    running: Vec<Id>,
    /// Those of the document in hand. They have been printed, so the events that repeat them need not be.
    diagnostics: Vec<Diagnostic>,
    failure: Option<Error>,
}

impl Playlist {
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
        Self { printed: Some(ReplyWriter::default()), ..self }
    }

    fn is_over(&self) -> bool {
        self.failure.is_some() || (!self.is_waiting && self.entries.is_empty() && self.running.is_empty())
    }

    /// Of the document in hand.
    pub fn first_error(&self) -> Option<String> {
        self.diagnostics.iter().find(|it| it.is_error()).map(Diagnostic::to_string)
    }

    /// Sends every document at once, without waiting for any to end.
    pub fn load(mut self, scheduler: &mut Scheduler) -> Result<()> {
        while !self.is_over() {
            self.poll(0.0);
            scheduler.run_until(0.0);
            self.take_replies();
            self.is_waiting = false;
            self.running.clear();
        }
        self.failure.map_or(Ok(()), Err)
    }

    fn take_replies(&mut self) {
        while let Ok(reply) = self.client.replies.try_recv() {
            match &reply {
                Reply::Settled => self.is_waiting = false,
                Reply::Event(event) | Reply::Block(Some(event), _) => self.take_event(event),
                Reply::Block(None, _) => {}
            }
            self.print(&reply);
        }
    }

    fn take_event(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Finished | EventKind::Stopped { .. }) {
            self.running.retain(|id| *id != event.document);
        }
        match &event.kind {
            EventKind::Failed(_) if has_errors(&self.diagnostics) => self.fail(Error::Reported),
            EventKind::Warning(text) if self.diagnostics.iter().any(|it| it.to_string() == *text) => {}
            EventKind::Failed(reason) => self.fail(Error::Failed(reason.clone())),
            EventKind::Warning(text) if self.client.is_strict() => self.fail(Error::Failed(text.clone())),
            EventKind::Warning(text) => log::warn!("{text}"),
            EventKind::Started | EventKind::Stopped { .. } => self.unstarted.retain(|id| *id != event.document),
            _ => {}
        }
    }

    fn print(&mut self, reply: &Reply) {
        let Some(writer) = &mut self.printed else { return };
        if let Err(error) = writer.lines(reply).into_iter().try_for_each(console::result) {
            self.fail(error);
        }
    }

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }
}

impl Engine for Playlist {
    fn finish(mut self: Box<Self>) -> Result<()> {
        // The end of the run stops whatever was never started, so this is settled before the last replies.
        let forgotten = if self.is_over() && self.failure.is_none() { self.unstarted.first().cloned() } else { None };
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

    /// Sends the next document if its turn has come.
    fn poll(&mut self, _: f64) -> bool {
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
            Some(scripts) => self.client.submit_scripts(scripts),
            None => self.client.submit(entry.reading, &entry.origin),
        };
        self.diagnostics.iter().for_each(console::report);
        self.client.settle(!self.entries.is_empty());
        self.is_waiting = true;
        true
    }

    fn end_ms(&self, planned_ms: f64) -> Option<f64> {
        Some(planned_ms + self.entries.iter().map(likely_ms).sum::<f64>())
    }

    fn replies(&self) -> Option<&Receiver<Reply>> {
        Some(&self.client.replies)
    }

    fn status(&self) -> Status {
        Status::of(self.failure.is_some(), self.is_over())
    }
}

/// A guess at how long a document plays, without voicing it: its speeches in a row, or else its longest action.
fn likely_ms(entry: &Entry) -> f64 {
    const LETTER_MS: usize = 68;
    const ANIMATION_MS: u32 = 1500;
    let Some(Document::Actions(document)) = &entry.reading.document else { return 0.0 };
    let length = |Action { kind, begin, .. }: &Action| {
        let letters = |part: &TextPart| if let TextPart::Words(words) = part { words.trim().len() } else { 0 };
        let dur_ms = match kind {
            ActionKind::Speak(it) => {
                it.dur.unwrap_or((it.text.iter().flatten().map(letters).sum::<usize>() * LETTER_MS) as u32)
            }
            ActionKind::Animate(it) => it.dur.unwrap_or(ANIMATION_MS),
            ActionKind::Pause { dur } | ActionKind::Transform { dur, .. } => dur.unwrap_or(0),
            _ => 0,
        };
        f64::from(begin.unwrap_or(0)) + f64::from(dur_ms)
    };
    let actions = document.groups.iter().flat_map(|group| &group.actions);
    let spoken = actions
        .clone()
        .filter(|it| matches!(it.kind, ActionKind::Speak(_) | ActionKind::Pause { .. }))
        .map(length)
        .sum();
    actions.map(length).fold(spoken, f64::max)
}
