//! Starts, delays and ends runs, and tells the stage the courses that come of it.

use std::sync::Arc;

use pml_messages::{ClientId, Delay, EventKind, Id, Plan};

use super::run::Run;
use super::{DOCUMENT_LIMIT, ROUNDING_MS, Timeline, queue};
use crate::{Blocking, Notice, Order, Rehearsed};

impl Timeline {
    /// Its turn has come.
    pub(super) fn start(&mut self, number: u64) {
        let Some(index) = self.runs.iter().position(|run| run.number == number) else { return self.requeue() };
        if let Some(reason) = self.obstacle(index) {
            self.end_run(index, EventKind::Failed(reason));
        } else if self.runs[index].open.is_some() {
            self.begin_playing(index);
        } else {
            let needs_paths = self.blocking.needs_paths(&self.runs[index].encoded, self.now_ms);
            self.rehearse(index, needs_paths);
        }
    }

    /// Works out the times and courses of the run at `index`: at once, or with `needs_paths` through a job.
    pub(super) fn rehearse(&mut self, index: usize, needs_paths: bool) {
        if needs_paths {
            self.runs[index].walk_lead_ms.get_or_insert(0.0);
            return self.requeue();
        }
        match self.walk_job(index, self.now_ms).map(|job| job.run()) {
            Some(Ok(rehearsed)) => self.play_rehearsed(index, rehearsed),
            Some(Err(errors)) => self.end_run(index, EventKind::Failed(pml_messages::join_errors(&errors))),
            None => {}
        }
    }

    /// Plays what has been rehearsed for now. A run that would then talk over an earlier speech waits on.
    pub(super) fn play_rehearsed(&mut self, index: usize, rehearsed: Rehearsed) {
        let run = &mut self.runs[index];
        if let Some(open) = &mut run.open {
            open.adopt(&rehearsed.plan.actions, self.now_ms);
            run.turns = open.turns();
            self.take_blocking(index, rehearsed);
            return self.requeue();
        }
        let has_waited = run.walk_lead_ms.take().is_some();
        if run.encoded.schedule.is_some() || has_waited {
            run.reschedule(rehearsed.plan.clone());
            if queue::first_free_ms(&self.runs[index], &self.runs, self.now_ms) > self.now_ms + 1.0 {
                return self.requeue();
            }
        }
        self.take_blocking(index, rehearsed);
        self.begin_playing(index);
    }

    fn begin_playing(&mut self, index: usize) {
        let run = &mut self.runs[index];
        run.start(self.now_ms);
        let (number, client, plan) = (run.number, run.client, run.plan.clone());
        let (scheduled, opening) = (run.scheduled(), run.opening());
        self.note_entrances(&plan);
        if let Some(scheduled) = scheduled {
            self.emit(client, &plan.id, scheduled);
        }
        self.emit(client, &plan.id, EventKind::Started);
        self.perform(number, client, opening);
        self.characters.notices.push_back((self.now_ms, Notice::Started(client, plan)));
        self.requeue();
    }

    /// What the minds' own documents hold is their own business.
    pub(super) fn perform(&mut self, run: u64, client: ClientId, plan: Arc<Plan>) {
        if client != ClientId::MINDS {
            self.characters.expect(run, &plan, self.now_ms, self.now_ms);
        }
        self.direct(Order::Perform { run, plan: plan.with_effects() });
    }

    /// Why the run at `index` cannot start now. The stage may have changed since it was encoded.
    fn obstacle(&self, index: usize) -> Option<String> {
        let Run { client, plan, .. } = &self.runs[index];
        let is_there = |id: &Id| self.on_stage.contains(id) || plan.entrances.iter().any(|it| it.id == *id);
        // The active camera needs no definition.
        let is_camera = |id: &Id| &**id == "camera";
        if let Some(action) = plan.actions.iter().find(|action| !is_there(&action.actor) && !is_camera(&action.actor)) {
            return Some(format!("`{}` has left the stage", action.actor));
        }
        let playing = self.runs.iter().filter(|run| run.client == *client && run.start_ms.is_some()).count();
        (playing >= DOCUMENT_LIMIT)
            .then(|| format!("the limit of {DOCUMENT_LIMIT} playing documents a client is reached"))
    }

    fn take_blocking(&mut self, index: usize, rehearsed: Rehearsed) {
        let (client, document) = (self.runs[index].client, self.runs[index].plan.id.clone());
        self.blocking = rehearsed.blocking;
        self.steer();
        for warning in rehearsed.warnings {
            self.emit(client, &document, EventKind::Warning(warning.to_string()));
        }
        for (run, character) in rehearsed.displaced {
            self.warn_run(run, format!("`{document}` has called `{character}` away from its body actions"));
        }
    }

    /// Pauses a playing run from now on, since its sound is not ready. Its speech goes on after `by_ms`, and all that
    /// it has yet to begin or report comes that much later.
    pub fn delay(&mut self, run: u64, by_ms: u32) {
        let Some(own) = self.runs.iter_mut().find(|it| it.number == run && it.start_ms.is_some()) else { return };
        let (client, document, now_ms) = (own.client, own.plan.id.clone(), self.now_ms);
        // Live, times are rounded up to microseconds, so what was due at this moment lies just before it.
        let delay = Delay { from_ms: now_ms - 2.0 * ROUNDING_MS, by_ms: by_ms.into() };
        let needs_warning = own.is_in_speech(delay.from_ms) && !std::mem::replace(&mut own.has_paused, true);
        own.delay(delay);
        // What it has reported of this very moment has not been heard either.
        let (early, others) = self.events.drain(..).partition(|it| {
            let is_of_sound =
                matches!(it.kind, EventKind::Scheduled(_) | EventKind::Started | EventKind::Progress { .. });
            is_of_sound && it.client == client && it.document == document && it.time_ms >= delay.from_ms
        });
        self.events = others;
        own.postponed.extend(early.into_iter().map(|event| event.kind));
        if needs_warning {
            self.emit(client, &document, EventKind::Warning(super::SPEECH_PAUSES.into()));
        }
        self.characters.delay(run, delay);
        self.blocking.delay(run, delay);
        self.steer();
        self.direct(Order::Delay { run, delay });
        self.requeue();
    }

    /// Stops the runs that are `chosen`, and returns who started each.
    pub(super) fn stop_runs(&mut self, chosen: impl Fn(&Run) -> bool) -> Vec<ClientId> {
        let stopped: Vec<_> = self.runs.extract_if(.., |run| chosen(run)).collect();
        for run in &stopped {
            self.conclude(run, run.stopped(self.now_ms));
        }
        stopped.iter().map(|run| run.client).collect()
    }

    pub(super) fn end_run(&mut self, index: usize, state: EventKind) {
        let run = self.runs.remove(index);
        self.conclude(&run, state);
        self.requeue();
    }

    /// Gives a run that has left the list its final state.
    fn conclude(&mut self, run: &Run, state: EventKind) {
        if run.start_ms.is_some() {
            if state != EventKind::Finished {
                for (other, reason) in self.blocking.stop(run.number, self.now_ms) {
                    self.warn_run(other, reason);
                }
                self.steer();
                self.characters.stop(run.number, self.now_ms);
                self.direct(Order::Stop { run: run.number });
            }
            self.characters.notices.push_back((self.now_ms, Notice::Ended(run.client)));
        }
        if state == EventKind::Finished
            && let (spoken, _) = run.spoken(f64::INFINITY)
            && !spoken.is_empty()
        {
            self.emit(run.client, &run.plan.id, EventKind::Spoken(spoken));
        }
        self.emit(run.client, &run.plan.id, state);
    }

    /// Plays `plans` one after another, so that they have ended `age_ms` ago.
    pub(super) fn restore(&mut self, plans: &[Arc<Plan>], age_ms: f64) {
        let play = |blocking: &mut Blocking, run: u64, plan: &Arc<Plan>, start_ms: &mut f64| {
            let rehearsed = blocking.rehearse(run, plan, *start_ms).ok()?;
            *blocking = rehearsed.blocking;
            Some((rehearsed.plan, std::mem::replace(start_ms, rehearsed.end_ms)))
        };
        let (mut trial, mut total_ms) = (self.blocking.clone(), 0.0);
        for (run, plan) in (0..).zip(plans) {
            play(&mut trial, run, plan, &mut total_ms);
        }
        let (mut next_ms, mut orders) = (self.now_ms - age_ms - total_ms, Vec::new());
        for plan in plans {
            self.runs_so_far += 1;
            let run = self.runs_so_far;
            if let Some((plan, start_ms)) = play(&mut self.blocking, run, plan, &mut next_ms) {
                self.note_entrances(&plan);
                self.characters.expect(run, &plan, start_ms, self.now_ms);
                orders.push(Order::Restore { run, plan: plan.with_effects(), start_ms });
            }
        }
        self.steer();
        orders.into_iter().for_each(|order| self.direct(order));
    }

    /// Comes before the order that brings a thing on, so that no frame shows it elsewhere.
    pub(super) fn steer(&mut self) {
        for (id, course) in self.blocking.take_changes(self.now_ms) {
            self.watch_turns(&id);
            self.direct(Order::Steer { id, course });
        }
    }

    fn warn_run(&mut self, number: u64, text: String) {
        if let Some(run) = self.runs.iter().find(|run| run.number == number) {
            self.emit(run.client, &run.plan.id.clone(), EventKind::Warning(text));
        }
    }
}
