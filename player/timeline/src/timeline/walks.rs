//! Hands out the planning of walks, which is slow, and takes its results back.
//!
//! One job is out at a time, and clients take turns. A job plans on a copy of the blocking for a start at a given time.
//! If it comes back later, the document starts later; if its courses no longer fit then, it is planned again, for a
//! start far enough ahead.

use std::sync::Arc;

use pml_messages::{ActionKind, ClientId, Delay, EventKind, Plan, Standing};
use pml_schema::Diagnostic;

use super::Timeline;
use crate::{Blocking, Rehearsed};

/// A second attempt is given twice the time that the first took, and this much more.
const SPARE_MS: f64 = 20.0;

/// The rehearsal of one document, or of what has become known of one with open speech.
pub struct WalkJob {
    run: u64,
    plan: Arc<Plan>,
    standing: Option<Standing>,
    blocking: Blocking,
    start_ms: f64,
}

pub type WalkResult = Result<Rehearsed, Vec<Diagnostic>>;

impl WalkJob {
    /// Depends on nothing but the job, so any thread may call it.
    pub fn run(&self) -> WalkResult {
        let resumed = self.standing.clone().zip(self.plan.schedule.clone());
        let Some((standing, schedule)) = resumed else {
            return self.blocking.rehearse(self.run, &self.plan, self.start_ms);
        };
        crate::bug::contain(|| {
            let schedule = schedule.resume(standing);
            let (actions, warnings) = schedule.solve(&[])?;
            // With body actions the rehearsal solves it again, and gives its warnings.
            let has_body_actions = actions.iter().any(|action| matches!(action.kind, ActionKind::Body(..)));
            let plan = Plan { actions, schedule: has_body_actions.then_some(schedule), ..Plan::clone(&self.plan) };
            let mut rehearsed = self.blocking.rehearse(self.run, &Arc::new(plan), self.start_ms)?;
            if !has_body_actions {
                rehearsed.warnings.extend(warnings);
            }
            Ok(rehearsed)
        })
    }
}

#[derive(Default)]
pub(super) struct Walks {
    attempt: Option<Attempt>,
    last_client: Option<ClientId>,
}

/// The job that is out, or whose result waits for its start.
struct Attempt {
    run: u64,
    asked_ms: f64,
    start_ms: f64,
    base: Blocking,
    result: Option<WalkResult>,
}

impl Timeline {
    /// The next job, unless one is out. Its result goes to [`Timeline::take_walks`].
    pub fn next_walk_job(&mut self) -> Option<WalkJob> {
        if !self.wants_walks() {
            return None;
        }
        let last = self.walks.last_client;
        let wanting = self.runs.iter().enumerate().filter(|(_, run)| run.walk_lead_ms.is_some());
        let (index, _) = wanting.min_by_key(|(_, run)| (Some(run.client) <= last, run.client))?;
        let run = &mut self.runs[index];
        // One that plays asks again if it learns more meanwhile. One that waits keeps its place in the queue.
        let lead_ms = if run.start_ms.is_some() { run.walk_lead_ms.take() } else { run.walk_lead_ms }?;
        let start_ms = run.next_instant_ms(self.now_ms + lead_ms);
        self.walks.last_client = Some(run.client);
        let Some(job) = self.walk_job(index, start_ms) else { return self.next_walk_job() };
        let base = self.blocking.clone();
        self.walks.attempt = Some(Attempt { run: job.run, asked_ms: self.now_ms, start_ms, base, result: None });
        Some(job)
    }

    /// Whether [`Timeline::next_walk_job`] has one.
    pub fn wants_walks(&self) -> bool {
        self.walks.attempt.is_none() && self.runs.summary().wants_walks
    }

    pub fn take_walks(&mut self, result: WalkResult) {
        if let Some(attempt) = &mut self.walks.attempt {
            attempt.result = Some(result);
        }
        self.advance(self.now_ms);
    }

    /// Whether this document of `client` would have started but for the planning of its walks.
    pub fn is_planning(&self, client: ClientId, document: &str) -> bool {
        self.runs.iter().any(|run| run.client == client && *run.plan.id == *document && run.is_planning())
    }

    /// `None` if the run at `index` has open speech and nothing left to schedule.
    pub(super) fn walk_job(&self, index: usize, start_ms: f64) -> Option<WalkJob> {
        let run = &self.runs[index];
        let standing = match &run.open {
            Some(open) => Some(open.standing(start_ms)?),
            None => None,
        };
        Some(WalkJob {
            run: run.number,
            plan: run.encoded.clone(),
            standing,
            blocking: self.blocking.clone(),
            start_ms,
        })
    }

    /// When the result that has come back takes effect.
    pub(super) fn walks_due_ms(&self) -> Option<f64> {
        let attempt = self.walks.attempt.as_ref().filter(|attempt| attempt.result.is_some())?;
        let run = self.runs.iter().find(|run| run.number == attempt.run);
        Some(run.map_or(self.now_ms, |run| run.next_instant_ms(self.now_ms.max(attempt.start_ms))))
    }

    pub(super) fn adopt_walks(&mut self) {
        let Some(Attempt { run, asked_ms, start_ms, base, result: Some(result) }) = self.walks.attempt.take() else {
            return;
        };
        let Some(index) = self.runs.iter().position(|it| it.number == run) else { return };
        let mut rehearsed = match result {
            Ok(rehearsed) => rehearsed,
            Err(errors) => return self.end_run(index, EventKind::Failed(pml_messages::join_errors(&errors))),
        };
        let lag = Delay { from_ms: start_ms, by_ms: self.now_ms - start_ms };
        match self.blocking.adopting(&base, rehearsed.blocking, run, lag) {
            Some(blocking) => {
                rehearsed.blocking = blocking;
                self.play_rehearsed(index, rehearsed);
            }
            None if lag.by_ms > 0.0 => self.runs[index].walk_lead_ms = Some(2.0 * (self.now_ms - asked_ms) + SPARE_MS),
            None => self.runs[index].walk_lead_ms = Some((start_ms - asked_ms).ceil()),
        }
    }
}
