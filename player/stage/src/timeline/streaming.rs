//! What the timeline does for open speech. A document is named by its plan, since its id may be used again.

use std::sync::Arc;

use pml_model::{ActionKind, ClientId, EventKind, Piece, Plan};
use pml_schema::Diagnostic;

use super::Timeline;
use super::flow::{Due, PATIENCE_MS};
use crate::Order;

/// Where a document is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stand {
    /// It waits for a start command, and takes no pieces until then.
    Fetched,
    /// It plays, or waits for its turn.
    Running,
    Ended,
}

fn is_same(a: &Plan, b: &Plan) -> bool {
    a.schedule.as_ref().zip(b.schedule.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
}

impl Timeline {
    /// Of a plan with open speech that `client` has sent.
    pub fn stand(&self, client: ClientId, plan: &Plan) -> Stand {
        match self.stored.get(&(client, plan.id.clone())) {
            Some(stored) if is_same(&stored.plan, plan) => Stand::Fetched,
            _ if self.run_of(plan).is_some() => Stand::Running,
            _ => Stand::Ended,
        }
    }

    /// Adds pieces, each to the speech with that index among the actions. With none, it only notes a sign of life.
    pub fn feed(&mut self, plan: &Plan, pieces: impl IntoIterator<Item = (usize, Piece)>) {
        let Some(run) = self.run_of(plan).map(|index| &mut self.runs[index]) else { return };
        let Some(flow) = &mut run.flow else { return };
        let (mut is_news, mut has_pieces) = (false, false);
        for (action, mut piece) in pieces {
            piece.warning.take().into_iter().for_each(|warning| flow.warn(warning, self.now_ms));
            let Some(inlet) = flow.inlets.get_mut(&action) else { continue };
            let before = (inlet.has_all, inlet.begin_ms.is_some() || inlet.soonest_ms().is_some());
            inlet.push(piece);
            is_news |= before != (inlet.has_all, inlet.begin_ms.is_some() || inlet.soonest_ms().is_some());
            has_pieces = true;
        }
        flow.last_chunk_ms = self.now_ms;
        if run.start_ms.is_some() && has_pieces {
            flow.place(self.now_ms);
            if is_news {
                flow.reconsider(self.now_ms);
            }
            self.advance(self.now_ms);
        }
    }

    /// When an open speech runs dry, which may be in the past. `None` while it has pieces that have yet to be placed.
    pub fn dry_ms(&self, plan: &Plan, action: usize) -> Option<f64> {
        let run = &self.runs[self.run_of(plan)?];
        let inlet = run.flow.as_ref()?.inlets.get(&action)?;
        inlet.end_ms().or(run.start_ms.filter(|_| inlet.soonest_ms().is_none()))
    }

    /// Ends a document whose open speech cannot go on.
    pub fn fail(&mut self, client: ClientId, plan: &Plan, reason: String) {
        match (self.stand(client, plan), self.run_of(plan)) {
            (Stand::Fetched, _) => {
                self.stored.remove(&(client, plan.id.clone()));
                self.emit(client, &plan.id, EventKind::Failed(reason));
            }
            (_, Some(index)) => self.end_run(index, EventKind::Failed(reason)),
            _ => {}
        }
        self.advance(self.now_ms);
    }

    /// As [`Self::is_busy`], but for the documents that are `excused`.
    pub fn is_busy_but_for<'a>(&self, client: ClientId, excused: impl Iterator<Item = &'a Plan> + Clone) -> bool {
        let is_excused = |plan: &Plan| excused.clone().any(|other| is_same(other, plan));
        self.runs.iter().any(|run| run.client == client && !is_excused(&run.encoded))
            || self.events.iter().any(|event| event.client == client)
    }

    fn run_of(&self, plan: &Plan) -> Option<usize> {
        self.runs.iter().position(|run| is_same(&run.encoded, plan))
    }

    pub(super) fn pass_flow_moment(&mut self, index: usize) {
        let run = &mut self.runs[index];
        let (client, document) = (run.client, run.plan.id.clone());
        let Some(flow) = &mut run.flow else { return };
        match flow.pop(self.now_ms) {
            Some(Due::Order(order)) => self.direct(order),
            Some(Due::Event(EventKind::Finished)) => self.end_run(index, EventKind::Finished),
            Some(Due::Event(kind)) => self.emit(client, &document, kind),
            Some(Due::Instalment) => match crate::bug::contain(|| self.instalment(index)) {
                Ok(()) => self.requeue(),
                Err(faults) => self.end_run(index, EventKind::Failed(super::reason(&faults))),
            },
            None => {
                let (action, seconds) = (flow.deadline().map_or("", |(action, _)| action), PATIENCE_MS / 1000.0);
                let reason = format!("`{action}` has had no chunk for {seconds} s; the last one needs last=\"true\"");
                self.end_run(index, EventKind::Failed(reason));
            }
        }
    }

    /// Solves the schedule again, and plays what has become known.
    fn instalment(&mut self, index: usize) -> Result<(), Vec<Diagnostic>> {
        let run = &self.runs[index];
        let (number, client, encoded) = (run.number, run.client, run.encoded.clone());
        let standing = run.flow.as_ref().and_then(|flow| flow.standing(self.now_ms));
        let (Some(standing), Some(schedule)) = (standing, encoded.schedule.clone()) else { return Ok(()) };
        let schedule = schedule.resume(standing);
        let (actions, mut warnings) = schedule.solve(&[])?;
        let schedule = actions.iter().any(|action| matches!(action.kind, ActionKind::Body(..))).then_some(schedule);
        warnings.retain(|_| schedule.is_none());
        let plan = Arc::new(Plan { actions, schedule, ..Plan::clone(&encoded) });
        let mut rehearsed = self.blocking.rehearse(number, &plan, self.now_ms)?;
        rehearsed.warnings.extend(warnings);
        let run = &mut self.runs[index];
        if let Some(flow) = &mut run.flow {
            flow.adopt(&rehearsed.plan.actions, self.now_ms);
            run.turns = flow.turns();
        }
        self.take_blocking(client, &encoded.id, rehearsed);
        Ok(())
    }

    pub(super) fn end_run(&mut self, index: usize, state: EventKind) {
        let run = self.runs.remove(index);
        if state != EventKind::Finished && run.start_ms.is_some() {
            self.stop_blocking(run.number);
            self.direct(Order::Stop { run: run.number });
        }
        self.requeue();
        self.emit(run.client, &run.plan.id, state);
    }
}
