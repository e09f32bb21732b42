//! Takes what starts and stops through the blocking, and tells the stage the courses that come of it.

use std::sync::Arc;

use pml_model::{EventKind, Plan};

use super::{Timeline, queue};
use crate::Order;

impl Timeline {
    /// Gives the waiting run at `index` its final schedule, and its actors their courses. Returns false if with that
    /// schedule it would talk over an earlier speech, and must wait on.
    pub(super) fn block(&mut self, index: usize) -> Result<bool, String> {
        if self.runs[index].flow.is_some() {
            return Ok(true);
        }
        let (number, client, encoded) =
            (self.runs[index].number, self.runs[index].client, self.runs[index].encoded.clone());
        let rehearsed =
            self.blocking.rehearse(number, &encoded, self.now_ms).map_err(|faults| super::reason(&faults))?;
        if encoded.schedule.is_some() {
            self.runs[index].reschedule(rehearsed.plan.clone());
            if queue::first_free_ms(&self.runs[index], &self.runs, self.now_ms) > self.now_ms + 1.0 {
                return Ok(false);
            }
        }
        self.take_blocking(client, &encoded.id, rehearsed);
        Ok(true)
    }

    pub(super) fn take_blocking(
        &mut self,
        client: pml_model::ClientId,
        document: &pml_model::Id,
        rehearsed: crate::Rehearsed,
    ) {
        self.blocking = rehearsed.blocking;
        self.steer();
        rehearsed.warnings.iter().for_each(|it| self.emit(client, document, EventKind::Warning(it.to_string())));
        for (run, character) in rehearsed.displaced {
            self.warn_run(run, format!("`{document}` has called `{character}` away from its body actions"));
        }
    }

    pub(super) fn stop_blocking(&mut self, run: u64) {
        self.blocking.stop(run, self.now_ms).into_iter().for_each(|(run, reason)| self.warn_run(run, reason));
        self.steer();
    }

    /// Plays `plans` one after another, so that they have ended `age_ms` ago.
    pub(super) fn restore(&mut self, plans: &[Arc<Plan>], age_ms: f64) {
        let play = |blocking: &mut crate::Blocking, run: u64, plan: &Arc<Plan>, start_ms: &mut f64| {
            let rehearsed = blocking.rehearse(run, plan, *start_ms).ok()?;
            *blocking = rehearsed.blocking;
            Some(Order::Restore { run, plan: rehearsed.plan, start_ms: std::mem::replace(start_ms, rehearsed.end_ms) })
        };
        let (mut trial, mut total_ms) = (self.blocking.clone(), 0.0);
        (0..).zip(plans).for_each(|(run, plan)| drop(play(&mut trial, run, plan, &mut total_ms)));
        let (mut start_ms, mut orders) = (self.now_ms - age_ms - total_ms, Vec::new());
        for plan in plans {
            self.runs_so_far += 1;
            if let Some(order) = play(&mut self.blocking, self.runs_so_far, plan, &mut start_ms) {
                self.note_entrances(plan);
                orders.push(order);
            }
        }
        self.steer();
        orders.into_iter().for_each(|order| self.direct(order));
    }

    /// Comes before the order that brings a thing on, so that no frame shows it elsewhere.
    pub(super) fn steer(&mut self) {
        for (id, course) in self.blocking.take_changes(self.now_ms) {
            self.direct(Order::Steer { id, course });
        }
    }

    fn warn_run(&mut self, number: u64, text: String) {
        if let Some(run) = self.runs.iter().find(|run| run.number == number) {
            self.emit(run.client, &run.plan.id.clone(), EventKind::Warning(text));
        }
    }
}
