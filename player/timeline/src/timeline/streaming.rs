//! What the timeline does for open speech. A document is named by its plan, since its id may be used again.

use std::sync::Arc;

use pml_messages::{ClientId, EventKind, Piece, Plan};
use pml_schema::limits;

use super::Timeline;
use super::activity::Activity;
use super::open_run::{Due, OpenRun, PATIENCE_MS};
use crate::{Notice, Order};

/// Where a document is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentState {
    /// It waits for a start command, and takes no pieces until then.
    Fetched,
    /// It plays, or waits for its turn.
    Running,
    Ended,
}

/// A piece that follows the last by no more than this beyond its pause, in milliseconds, makes no pause to speak of.
const UNNOTICED_MS: f64 = 100.0;

fn is_same(a: &Plan, b: &Plan) -> bool {
    a.schedule.as_ref().zip(b.schedule.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
}

impl Timeline {
    /// Of a plan with open speech that `client` has sent.
    pub fn state_of(&self, client: ClientId, plan: &Plan) -> DocumentState {
        match self.stored.get(&(client, plan.id.clone())) {
            Some(stored) if is_same(&stored.plan, plan) => DocumentState::Fetched,
            _ if self.run_of(plan).is_some() => DocumentState::Running,
            _ => DocumentState::Ended,
        }
    }

    /// Adds pieces, each to the speech with that index among the actions. With none, it only notes a sign of life.
    pub fn feed(&mut self, plan: &Plan, pieces: impl IntoIterator<Item = (usize, Piece)>) {
        let Some(index) = self.run_of(plan) else { return };
        let run = &mut self.runs[index];
        if run.start_ms.is_some_and(|start_ms| self.now_ms - start_ms > limits::STREAM_MILLISECONDS.into()) {
            return self.end_run(index, EventKind::Failed("the document is over the limit of 1,000 hours".into()));
        }
        let Some(open) = &mut run.open else { return };
        let (mut is_news, mut has_pieces) = (false, false);
        let is_waiting = |open: &OpenRun| open.current_speech(self.now_ms).is_some_and(|it| it.1 == Activity::Waiting);
        let was_waiting = is_waiting(open);
        for (action, mut piece) in pieces {
            if let Some(warning) = piece.warning.take() {
                open.warn(warning, self.now_ms);
            }
            let Some(speech) = open.speeches.get_mut(&action) else { continue };
            let before = (speech.has_all, speech.begin_ms.is_some() || speech.soonest_ms().is_some());
            speech.push(piece);
            is_news |= before != (speech.has_all, speech.begin_ms.is_some() || speech.soonest_ms().is_some());
            has_pieces = true;
        }
        open.last_chunk_ms = self.now_ms;
        if run.start_ms.is_some() && has_pieces {
            open.place(self.now_ms);
            if was_waiting && !is_waiting(open) {
                self.characters.notices.push_back((self.now_ms, Notice::Resumed));
            }
            if is_news {
                open.reconsider(self.now_ms);
            }
            self.advance(self.now_ms);
        }
    }

    /// Comes before [`Self::feed`] with a piece whose voicing began at `asked_ms`. Warns if the speech pauses for that
    /// alone, and not for its sender.
    pub fn warn_if_late(&mut self, plan: &Plan, action: usize, asked_ms: f64) {
        let Some(run) = self.run_of(plan).map(|index| &mut self.runs[index]) else { return };
        let due_ms = run.open.as_ref().and_then(|open| open.speeches.get(&action)?.next_piece_ms());
        let is_late = due_ms.is_some_and(|due_ms| asked_ms < due_ms && due_ms + UNNOTICED_MS < self.now_ms);
        if is_late && !std::mem::replace(&mut run.has_paused, true) {
            let client = run.client;
            self.emit(client, &plan.id, EventKind::Warning(super::SPEECH_PAUSES.into()));
        }
    }

    /// When an open speech runs dry, which may be in the past. `None` while it has pieces that have yet to be placed.
    pub fn dry_ms(&self, plan: &Plan, action: usize) -> Option<f64> {
        let run = &self.runs[self.run_of(plan)?];
        let speech = run.open.as_ref()?.speeches.get(&action)?;
        speech.end_ms().or(if speech.soonest_ms().is_none() { run.start_ms } else { None })
    }

    /// The position that an open speech has played to.
    pub fn heard_ms(&self, plan: &Plan, action: usize) -> u32 {
        let speech = self.run_of(plan).and_then(|index| self.runs[index].open.as_ref()?.speeches.get(&action));
        speech.map_or(0, |speech| speech.heard(self.now_ms).1)
    }

    /// Ends a document whose open speech cannot go on.
    pub fn fail(&mut self, client: ClientId, plan: &Plan, reason: String) {
        match (self.state_of(client, plan), self.run_of(plan)) {
            (DocumentState::Fetched, _) => {
                self.stored.remove(&(client, plan.id.clone()));
                self.emit(client, &plan.id, EventKind::Failed(reason));
            }
            (_, Some(index)) => self.end_run(index, EventKind::Failed(reason)),
            _ => {}
        }
        self.advance(self.now_ms);
    }

    /// As [`Self::is_busy`], but for the documents that are `excused`.
    pub fn is_busy_but_for(&self, client: ClientId, excused: &[&Plan]) -> bool {
        let is_excused = |plan: &Plan| excused.iter().any(|other| is_same(other, plan));
        self.runs.iter().any(|run| run.client == client && !is_excused(&run.encoded))
            || self.events.iter().any(|event| event.client == client)
    }

    fn run_of(&self, plan: &Plan) -> Option<usize> {
        self.runs.iter().position(|run| is_same(&run.encoded, plan))
    }

    pub(super) fn pass_open_moment(&mut self, index: usize) {
        let run = &mut self.runs[index];
        let (number, client, document) = (run.number, run.client, run.plan.id.clone());
        let Some(open) = &mut run.open else { return };
        match open.pop(self.now_ms) {
            Some(Due::Order(Order::Perform { plan, .. })) => self.perform(number, client, plan),
            Some(Due::Order(order)) => self.direct(order),
            Some(Due::Event(EventKind::Finished)) => self.end_run(index, EventKind::Finished),
            Some(Due::Event(kind)) => self.emit(client, &document, kind),
            Some(Due::Resumption(id)) => self.characters.notices.push_back((self.now_ms, Notice::TookTurn(id))),
            Some(Due::Instalment) => {
                let needs_paths = open.has_walks_to_come();
                self.rehearse(index, needs_paths);
            }
            None => {
                let (action, seconds) = (open.deadline().map_or("", |(action, _)| action), PATIENCE_MS / 1000.0);
                let reason = format!("`{action}` has had no chunk for {seconds} s; the last one needs last=\"true\"");
                self.end_run(index, EventKind::Failed(reason));
            }
        }
    }
}
