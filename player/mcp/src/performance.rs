//! Plays the documents of tool calls. Each call is a client of its own, so that all its replies are about it.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use pml_encoder::Origin;
use pml_messages::{Event, EventKind};
use pml_runtime::{Client, Hub, Reply};
use pml_schema::Reading;
use tokio::sync::watch;

/// Each has a thread.
const PERFORMANCE_LIMIT: usize = 64;
/// Of the lines that wait for the next call, the newest are kept.
const NEWS_LIMIT: usize = 50;

/// What has become of a call's documents so far.
#[derive(Clone, Default)]
pub(crate) struct Report {
    /// Failures, warnings and interruptions, in words.
    pub lines: Vec<String>,
    pub has_failed: bool,
    pub was_stopped: bool,
    pub is_accepted: bool,
    pub has_ended: bool,
}

#[derive(Clone)]
pub(crate) struct Performance {
    stop: Sender<()>,
    report: watch::Receiver<Report>,
}

impl Performance {
    pub fn stop(&self) {
        self.stop.try_send(()).ok();
    }

    /// Waits until `is_due`, or until it has ended.
    pub async fn report(&self, is_due: impl Fn(&Report) -> bool) -> Report {
        let mut report = self.report.clone();
        let is_cut_off = report.wait_for(|report| report.has_ended || is_due(report)).await.is_err();
        let mut report = report.borrow().clone();
        if is_cut_off {
            report.fail("the player has ended".into());
        }
        report
    }

    fn is_live(&self) -> bool {
        self.report.has_changed().is_ok() && !self.report.borrow().has_ended
    }
}

pub(crate) struct Performer {
    hub: Hub,
    origin: Origin,
    performances: Mutex<Vec<Performance>>,
    /// Sends nothing, and hears what the user does.
    listener: Mutex<Client>,
    /// The failures of calls that did not wait for them.
    late_failures: Arc<Mutex<VecDeque<String>>>,
}

impl Performer {
    pub fn new(hub: Hub, origin: Origin) -> Self {
        let listener = Mutex::new(Client::connect(&hub));
        Self { hub, origin, performances: Mutex::default(), listener, late_failures: Arc::default() }
    }

    /// Unless it `is_awaited`, a failure after the documents have been accepted becomes news.
    pub fn begin(
        &self,
        read: impl FnOnce() -> Vec<Reading> + Send + 'static,
        is_awaited: bool,
    ) -> Result<Performance, String> {
        let mut performances = lock(&self.performances);
        performances.retain(Performance::is_live);
        if performances.len() >= PERFORMANCE_LIMIT {
            return Err(format!("the limit of {PERFORMANCE_LIMIT} calls that play or wait is reached; call stop"));
        }
        let (stop, stopping) = crossbeam_channel::bounded(1);
        let (reporting, report) = watch::channel(Report::default());
        let (client, origin, late_failures) =
            (Client::connect(&self.hub), self.origin.clone(), self.late_failures.clone());
        pml_console::spawn("mcp call", move || {
            play(client, read(), &origin, stopping, &reporting);
            let report = reporting.borrow();
            if !is_awaited && report.is_accepted && report.has_failed {
                report
                    .lines
                    .iter()
                    .for_each(|line| note(&mut lock(&late_failures), format!("An earlier call: {line}")));
            }
        })
        .map_err(|error| error.to_string())?;
        let performance = Performance { stop, report };
        performances.push(performance.clone());
        Ok(performance)
    }

    /// Returns those that it has told to stop.
    pub fn stop_all(&self) -> Vec<Performance> {
        let mut performances = std::mem::take(&mut *lock(&self.performances));
        performances.retain(Performance::is_live);
        // The last first, so that none begins in the moment between two stops.
        performances.iter().rev().for_each(Performance::stop);
        performances
    }

    /// What has happened since this was last asked.
    pub fn news(&self) -> Vec<String> {
        let mut news = std::mem::take(&mut *lock(&self.late_failures));
        for reply in lock(&self.listener).replies.try_iter() {
            if let Reply::Event(Event { kind: EventKind::Fact { name, value }, .. }) = reply {
                note(&mut news, format!("Fact from the stage: {name} = {value:?}"));
            }
        }
        news.into()
    }
}

/// Returns when the documents have ended. The first that is refused stops those before it, and the rest are not sent.
fn play(
    mut client: Client,
    readings: Vec<Reading>,
    origin: &Origin,
    mut stopping: Receiver<()>,
    report: &watch::Sender<Report>,
) {
    let is_accepted = readings.into_iter().all(|reading| {
        let diagnostics = client.submit(reading, origin);
        let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.is_error());
        report.send_modify(|report| warnings.iter().for_each(|warning| report.warn(&warning.to_string())));
        errors.is_empty()
    });
    if is_accepted {
        report.send_modify(|report| report.is_accepted = true);
    } else {
        client.stop_all();
    }
    client.settle(false);
    loop {
        crossbeam_channel::select! {
            recv(stopping) -> _ => {
                client.stop_all();
                stopping = crossbeam_channel::never();
            }
            recv(client.replies) -> reply => match reply {
                Ok(Reply::Event(event) | Reply::Block(Some(event), _)) => report.send_modify(|it| it.take(event.kind)),
                Ok(Reply::Block(None, _)) => {}
                Ok(Reply::Settled) => return report.send_modify(|report| report.has_ended = true),
                Err(_) => return,
            },
        }
    }
}

impl Report {
    fn take(&mut self, event: EventKind) {
        match event {
            EventKind::Failed(reason) => self.fail(reason),
            EventKind::Warning(text) => self.warn(&text),
            EventKind::Stopped { spoken, .. } => {
                self.was_stopped = true;
                if !spoken.is_empty() {
                    self.lines.push(format!("Heard before it was stopped: {spoken}"));
                }
            }
            _ => {}
        }
    }

    fn fail(&mut self, reason: String) {
        self.has_failed = true;
        self.lines.push(format!("Failed: {reason}"));
    }

    /// The encoder's warnings come twice: at once, and as replies.
    fn warn(&mut self, text: &str) {
        let line = format!("Warning: {text}");
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }
}

fn note(news: &mut VecDeque<String>, line: String) {
    if news.len() == NEWS_LIMIT {
        news.pop_front();
    }
    news.push_back(line);
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
