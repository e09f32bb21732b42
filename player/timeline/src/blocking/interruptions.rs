//! What a stop, a `transform` or another document's body action does to the journeys that were planned.

use glam::{Quat, Vec3};
use pml_messages::Id;

use super::Blocking;
use super::course::{Change, Entry, Errand};
use super::errands::Timing;

/// A character that is stopped in another's way walks on for up to so many times this long.
const WALK_ON_MS: f64 = 300.0;
const WALKS_ON: u32 = 8;

impl Blocking {
    /// Leaves things where `run` has brought them, and brings its characters to a natural rest.
    /// Returns each other run whose body action can then no longer be done, with the reason.
    pub(crate) fn stop(&mut self, run: u64, now_ms: f64) -> Vec<(u64, String)> {
        self.cuts.retain(|cut| cut.1 != run || cut.0 <= now_ms);
        let mut lost = Vec::new();
        for index in 0..self.occupants.len() {
            if !self.occupants[index].course.depends_on(run, now_ms) {
                continue;
            }
            let course = self.occupants[index].course_mut();
            course.remove(now_ms, |entry| entry.run == run && entry.change.holder().is_none());
            course.add(now_ms, run, Change::Stop);
            let is_own = course.state(now_ms).travel.as_ref().is_some_and(|it| it.run == run && it.end_ms() > now_ms);
            let errands = self.call_off(index, now_ms);
            let halt_ms = if is_own { self.halt(index, now_ms) } else { now_ms };
            self.keep_current_handover(index, now_ms, halt_ms);
            lost.extend(self.plan_again(index, errands));
        }
        lost
    }

    /// Carries out a `transform`. What is moved leaves the hand that holds it, and who is moved sets out from there.
    pub(super) fn glide(
        &mut self,
        index: usize,
        time_ms: f64,
        run: u64,
        dur_ms: u32,
        to: (Option<Vec3>, Option<Quat>, Option<Vec3>),
    ) {
        if to.0.is_some() || to.1.is_some() {
            self.let_go(index, time_ms, run, 1.0);
        }
        let errands = self.call_off(index, time_ms);
        self.occupants[index].course_mut().add(time_ms, run, Change::Glide { dur_ms, to });
        self.keep_current_handover(index, time_ms, time_ms);
        self.plan_again(index, errands);
    }

    /// Frees a character for a body action of `run`. Returns the other runs that lose theirs to it.
    pub(super) fn make_way(&mut self, index: usize, time_ms: f64, run: u64) -> Vec<u64> {
        let course = &self.occupants[index].course;
        if course.after(time_ms).iter().any(|it| it.run == run && matches!(it.change, Change::Travel(_, Some(_)))) {
            return Vec::new();
        }
        let current = course.state(time_ms).travel.clone().filter(|it| it.end_ms() > time_ms);
        let current = current.filter(|it| it.run != run || !it.is_asked_for);
        let mut runs: Vec<u64> = self.call_off(index, time_ms).iter().map(|errand| errand.run).collect();
        let halt_ms = if current.is_some() { self.halt(index, time_ms) } else { time_ms };
        self.keep_current_handover(index, time_ms, halt_ms);
        runs.extend(current.filter(|it| it.is_asked_for).map(|it| it.run));
        runs.sort_unstable();
        runs.dedup();
        runs
    }

    /// Takes out the journeys that have yet to begin.
    fn call_off(&mut self, index: usize, time_ms: f64) -> Vec<Errand> {
        let is_journey = |entry: &Entry| matches!(entry.change, Change::Travel(..));
        let removed = self.occupants[index].course_mut().remove(time_ms, is_journey).into_iter();
        removed.filter_map(|entry| if let Change::Travel(_, errand) = entry.change { errand } else { None }).collect()
    }

    /// Ends the journey that is under way, at the first place where no one will run into the character. Returns when.
    fn halt(&mut self, index: usize, time_ms: f64) -> f64 {
        let halted = |at_ms: f64| {
            let mut course = super::Course::clone(&self.occupants[index].course);
            course.remove(at_ms, |entry| matches!(entry.change, Change::Halt));
            course.add(at_ms, 0, Change::Halt);
            course
        };
        let mut times = (0..=WALKS_ON).map(|count| time_ms + f64::from(count) * WALK_ON_MS);
        let at_ms = times.find(|&at_ms| self.collision(index, &halted(at_ms), time_ms).is_none()).unwrap_or(time_ms);
        *self.occupants[index].course_mut() = halted(at_ms);
        at_ms
    }

    /// Of the objects that a character was to take or leave after `time_ms`, keeps only the one that the journey it
    /// is on at `halt_ms` still gets to.
    fn keep_current_handover(&mut self, index: usize, time_ms: f64, halt_ms: f64) {
        let occupant = &self.occupants[index];
        if occupant.course.body().is_some() {
            let travel = occupant.course.state(halt_ms).travel.as_ref();
            let kept_ms = travel.and_then(|it| Some(it.start_ms + f64::from(it.journey.contact_ms()?)));
            self.cancel_handovers(&occupant.id.clone(), time_ms, kept_ms);
        }
    }

    pub(super) fn cancel_handovers(&mut self, holder: &Id, time_ms: f64, kept_ms: Option<f64>) {
        let goes = |entry: &Entry| entry.change.holder() == Some(holder) && Some(entry.time_ms) != kept_ms;
        for occupant in self.occupants.iter_mut().filter(|occupant| occupant.course.after(time_ms).iter().any(goes)) {
            occupant.course_mut().remove(time_ms, goes);
        }
    }

    /// Their documents' schedules stand, so these keep their begins and take as long as they now need.
    fn plan_again(&mut self, index: usize, errands: Vec<Errand>) -> Vec<(u64, String)> {
        let failure = |errand: Errand| Some((errand.run, self.run_errand(index, errand, Timing::Natural, &[]).err()?));
        errands.into_iter().filter_map(failure).collect()
    }
}
