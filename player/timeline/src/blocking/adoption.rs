//! Moves planned courses in time, and takes over those that were planned on an earlier copy of the blocking.

use std::sync::Arc;

use pml_messages::{ActionKind, Delay, Plan};

use super::course::{Change, Entry};
use super::{Blocking, Occupant};

/// Walks that avoid other walkers still do if they begin this much later than planned, in milliseconds.
const HARMLESS_LAG_MS: f64 = 50.0;

impl Blocking {
    /// Whether rehearsing `plan` at `now_ms` may search for paths, which is slow. Moving a character has the walks
    /// that are ahead of it planned again.
    pub(crate) fn needs_paths(&self, plan: &Plan, now_ms: f64) -> bool {
        let has_plans = |id: &str| self.find(id).is_some_and(|at| !self.occupants[at].course.after(now_ms).is_empty());
        plan.actions.iter().any(|action| {
            matches!(action.kind, ActionKind::Body(..))
                || (matches!(action.kind, ActionKind::Transform { .. }) && has_plans(&action.actor))
        })
    }

    /// Has what `run` has yet to begin happen later. A journey that is under way still takes or leaves its object.
    pub(crate) fn delay(&mut self, run: u64, delay: Delay) {
        let under_way = |it: &Occupant| {
            let travel = it.course.state(delay.from_ms.next_down()).travel.as_ref()?;
            Some((it.id.clone(), travel.end_ms()))
        };
        let journeys: Vec<_> = self.occupants.iter().filter_map(under_way).collect();
        let moves = |entry: &Entry| {
            let holder = entry.change.holder();
            let is_under_way = journeys.iter().any(|(id, end_ms)| Some(id) == holder && entry.time_ms < *end_ms);
            entry.run == run && !is_under_way
        };
        for occupant in &mut self.occupants {
            if occupant.course.after(delay.from_ms.next_down()).iter().any(moves) {
                occupant.course_mut().delay(delay, moves);
            }
        }
        for (time_ms, ..) in self.cuts.iter_mut().filter(|(_, own, _)| *own == run) {
            *time_ms = delay.apply(*time_ms);
        }
        self.cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    /// This blocking with the courses that `run` was given in `planned`, which is `base` after a rehearsal. They
    /// begin `lag` later than planned. `None` if the stage has moved on so that they must be planned again.
    pub(crate) fn adopting(&self, base: &Blocking, mut planned: Blocking, run: u64, lag: Delay) -> Option<Blocking> {
        let course = |blocking: &Blocking, id: &str| Some(blocking.occupants[blocking.find(id)?].course.clone());
        for occupant in &planned.occupants {
            let (before, now) = (course(base, &occupant.id), course(self, &occupant.id));
            let was_busy = before.as_ref().is_some_and(|it| it.last_ms(lag.from_ms) > lag.from_ms);
            let is_stale = if occupant.is_changed {
                before.as_ref().map(Arc::as_ptr) != now.as_ref().map(Arc::as_ptr) || (was_busy && lag.by_ms > 0.0)
            } else {
                was_busy && lag.by_ms > HARMLESS_LAG_MS
            };
            if is_stale {
                return None;
            }
        }
        if lag.by_ms > 0.0 {
            planned.delay(run, lag);
        }
        let mut merged = self.clone();
        for occupant in planned.occupants.into_iter().filter(|it| it.is_changed) {
            merged.put(occupant);
        }
        merged.cuts.retain(|(_, own, _)| *own != run);
        merged.cuts.extend(planned.cuts.into_iter().filter(|(_, own, _)| *own == run));
        merged.cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(merged)
    }
}

impl Change {
    /// Who takes or leaves an object.
    pub(super) fn holder(&self) -> Option<&pml_messages::Id> {
        match self {
            Change::Take(hold) => Some(&hold.holder),
            Change::Put(by, _) | Change::Toss(by, _) => Some(by),
            _ => None,
        }
    }
}
