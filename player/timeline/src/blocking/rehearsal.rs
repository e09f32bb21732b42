//! Plays a plan through on a copy of the blocking, until its body actions' lengths and its schedule agree.

use std::collections::HashMap;
use std::sync::Arc;

use pml_messages::{Action, ActionKind, BodyAction, Id, Plan, SceneChange};
use pml_schema::Diagnostic;

use super::Blocking;
use super::course::{Change, Errand, WayBack};
use super::errands::Timing;
use super::turning::{TURN_MS, turning_angles};
use crate::navigation::effort;

/// A walk's length can depend on its begin, as when it meets another. After so many rounds it is made to fit.
const ROUNDS: usize = 8;
/// No body action is planned once a round has taken this [`effort`], since the walks of other documents wait meanwhile.
const EFFORT_LIMIT: u64 = 5_000_000;
/// A target is checked this often for having gone behind the character, and this many times.
const WATCH_MS: usize = 400;
const WATCHES: usize = 25;

/// A plan with its final schedule, and the stage as it would leave it.
pub struct Rehearsed {
    pub plan: Arc<Plan>,
    pub blocking: Blocking,
    pub warnings: Vec<Diagnostic>,
    /// Each other run that loses body actions to this one, with the character.
    pub(crate) displaced: Vec<(u64, Id)>,
    /// When all that has been planned so far is over.
    pub end_ms: f64,
}

/// The order of what happens at one time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Instant,
    Body,
    /// A turn to look or to point, or a clip that travels.
    Animation,
}

struct Round<'a> {
    blocking: Blocking,
    run: u64,
    plan: &'a Plan,
    start_ms: f64,
    is_last: bool,
    /// One for each action; `None` for all but the body actions that could be planned.
    lengths: Vec<Option<u32>>,
    diagnostics: Vec<Diagnostic>,
    displaced: Vec<(u64, Id)>,
    /// By occupant: what would undo its last body action so far.
    ways_back: HashMap<usize, WayBack>,
}

pub(super) fn rehearse(
    blocking: &Blocking,
    run: u64,
    plan: &Arc<Plan>,
    start_ms: f64,
) -> Result<Rehearsed, Vec<Diagnostic>> {
    let (mut plan, mut scheduled, mut warnings, mut rounds) = (plan.clone(), Vec::new(), Vec::new(), 0);
    loop {
        rounds += 1;
        let mut round = Round {
            blocking: blocking.clone(),
            run,
            plan: &plan,
            start_ms,
            is_last: rounds == ROUNDS,
            lengths: vec![None; plan.actions.len()],
            diagnostics: Vec::new(),
            displaced: Vec::new(),
            ways_back: HashMap::new(),
        };
        round.play().map_err(|fault| vec![fault])?;
        let Round { blocking, lengths, is_last, mut diagnostics, displaced, .. } = round;
        let has_failed = diagnostics.iter().any(Diagnostic::is_error);
        if lengths != scheduled
            && !is_last
            && let Some(schedule) = plan.schedule.clone()
        {
            match schedule.solve(&lengths) {
                Ok((actions, found)) => {
                    plan = Arc::new(Plan { actions, ..Plan::clone(&plan) });
                    scheduled = lengths;
                    warnings = found;
                    continue;
                }
                Err(conflicts) if !has_failed => return Err(conflicts),
                Err(_) => {}
            }
        }
        if has_failed {
            return Err(diagnostics);
        }
        diagnostics.extend(warnings);
        let ends = blocking.occupants.iter().map(|occupant| occupant.course.last_ms(start_ms));
        let end_ms = ends.fold(start_ms + f64::from(plan.duration_ms()), f64::max);
        return Ok(Rehearsed { plan, blocking, warnings: diagnostics, displaced, end_ms });
    }
}

impl Round<'_> {
    fn play(&mut self) -> Result<(), Diagnostic> {
        let (plan, effort_before) = (self.plan, effort());
        for element in &plan.entrances {
            self.blocking.change(&SceneChange::Enter(element.clone()), self.start_ms);
        }
        let mut moments = Vec::new();
        for (index, action) in plan.actions.iter().enumerate() {
            match &action.kind {
                ActionKind::Animate(animation, Some(_)) if turning_angles(animation).is_some() => {
                    let watches = (0..animation.phases.relax.max(1)).step_by(WATCH_MS);
                    moments.extend(watches.take(WATCHES).map(|ms| (action.begin_ms + ms, Rank::Animation, index)));
                }
                ActionKind::Animate(animation, _) if animation.travelled(0.0).is_some() => {
                    moments.push((action.begin_ms, Rank::Animation, index))
                }
                ActionKind::Body(..) => moments.push((action.begin_ms, Rank::Body, index)),
                ActionKind::Transform { .. } | ActionKind::Show | ActionKind::Hide | ActionKind::SetCamera(_) => {
                    moments.push((action.begin_ms, Rank::Instant, index));
                }
                ActionKind::Speak(_)
                | ActionKind::Animate(..)
                | ActionKind::Complexion { .. }
                | ActionKind::Release(_)
                | ActionKind::Liveliness(_)
                | ActionKind::Affect { .. }
                | ActionKind::StartIdleList(_)
                | ActionKind::StopIdleList(_)
                | ActionKind::Pause
                | ActionKind::Control(..)
                | ActionKind::Medium(..) => {}
            }
        }
        moments.sort_unstable();
        let mut to_come: Vec<(Id, f64)> = moments
            .iter()
            .filter(|&&(_, rank, _)| rank == Rank::Body)
            .map(|&(ms, _, index)| (plan.actions[index].actor.clone(), self.start_ms + f64::from(ms)))
            .collect();
        for (ms, rank, index) in moments {
            if rank == Rank::Body {
                if effort() - effort_before > EFFORT_LIMIT {
                    let reason = "the walks are over the limit of planning for one document";
                    return Err(Diagnostic::unplaced(reason).with_help("send them in several"));
                }
                to_come.remove(0);
            }
            self.carry_out(index, self.start_ms + f64::from(ms), &to_come);
        }
        Ok(())
    }

    /// `to_come` is who has a later body action in this plan, and when.
    fn carry_out(&mut self, index: usize, time_ms: f64, to_come: &[(Id, f64)]) {
        let (Action { actor, dur_ms, kind, .. }, run) = (&self.plan.actions[index], self.run);
        match (kind, self.blocking.find(actor)) {
            (ActionKind::SetCamera(camera), _) => self.blocking.cut(time_ms, run, camera),
            (ActionKind::Show | ActionKind::Hide, Some(occupant)) => {
                let change = Change::Show(matches!(kind, ActionKind::Show));
                self.blocking.occupants[occupant].course_mut().add(time_ms, run, change);
            }
            (&ActionKind::Transform { position, rotation, scale }, Some(occupant)) => {
                self.blocking.glide(occupant, time_ms, run, *dur_ms, (position, rotation, scale));
            }
            (ActionKind::Body(kind, target), Some(occupant)) => {
                self.turn_back_before(occupant, time_ms);
                let way_back = self.way_back(occupant, *kind, target.is_some(), time_ms);
                let errand = Errand { run, kind: *kind, target: target.clone(), begin_ms: time_ms, way_back };
                self.run_errand(index, occupant, errand, to_come);
            }
            (ActionKind::Animate(animation, _), Some(occupant)) if animation.travelled(0.0).is_some() => {
                self.blocking.set_out(occupant, time_ms, run, animation);
            }
            (ActionKind::Animate(animation, Some(target)), Some(occupant))
                if !to_come.iter().any(|(id, begin_ms)| id == actor && *begin_ms < time_ms + TURN_MS) =>
            {
                let end_ms = self.start_ms + f64::from(self.plan.actions[index].end_ms());
                self.blocking.face(occupant, run, (animation, target), [time_ms, end_ms]);
            }
            // It has left the stage, or stays where it is.
            (ActionKind::Show | ActionKind::Hide | ActionKind::Transform { .. } | ActionKind::Body(..), None)
            | (ActionKind::Animate(..), _) => {}
            (kind, _) => unreachable!("`play` has chosen {kind:?}, which moves nothing"),
        }
    }

    /// For a `return`, what it undoes: the body action before it in the plan, or else the character's last.
    fn way_back(&mut self, occupant: usize, kind: BodyAction, has_target: bool, time_ms: f64) -> Option<WayBack> {
        let course = &self.blocking.occupants[occupant].course;
        let own = WayBack::new(course.situation(time_ms), kind, has_target);
        let earlier = self.ways_back.insert(occupant, own.clone());
        let last = || course.state(time_ms).way_back.as_deref().cloned();
        (kind == BodyAction::Return).then(|| earlier.or_else(last).unwrap_or(own))
    }

    /// Once a body action is planned, no turn fits in before it. So one who is turned aside long before it, at
    /// `time_ms`, is turned back here.
    fn turn_back_before(&mut self, occupant: usize, time_ms: f64) {
        let Some(heading) = self.blocking.heading_left(occupant, time_ms) else { return };
        let actor = &self.blocking.occupants[occupant].id;
        let ends = self.plan.actions.iter().filter(|action| action.actor == *actor).filter_map(|action| {
            let ActionKind::Animate(animation, Some(target)) = &action.kind else { return None };
            let is_before = self.start_ms + f64::from(action.begin_ms) < time_ms;
            let end_ms = if animation.hold { f64::INFINITY } else { self.start_ms + f64::from(action.end_ms()) };
            (is_before && self.blocking.keeps_aside(actor, animation, target, time_ms)).then_some(end_ms)
        });
        let from_ms = ends.fold(heading.from_ms.max(self.start_ms), f64::max);
        if from_ms + TURN_MS < time_ms {
            let free_ms = self.blocking.occupants[occupant].course.free_ms(from_ms);
            self.blocking.turn_back(occupant, self.run, free_ms);
        }
    }

    fn run_errand(&mut self, index: usize, occupant: usize, errand: Errand, to_come: &[(Id, f64)]) {
        let Some(schedule) = &self.plan.schedule else { return };
        let action = &self.plan.actions[index];
        let timing = match schedule.is_fixed(index) {
            _ if schedule.is_pliant(index) => Timing::Pliant(action.dur_ms),
            true => Timing::Exactly(action.dur_ms),
            false if self.is_last => Timing::About(action.dur_ms),
            false => Timing::Natural,
        };
        let mut trial = self.blocking.clone();
        let displaced = trial.make_way(occupant, errand.begin_ms, self.run);
        match trial.run_errand(occupant, errand, timing, to_come) {
            Ok((length_ms, warning)) => {
                (self.blocking, self.lengths[index]) = (trial, Some(length_ms));
                self.displaced.extend(displaced.into_iter().map(|run| (run, action.actor.clone())));
                self.diagnostics.extend(warning.map(|warning| schedule.warning(index, &warning)));
            }
            Err(reason) => {
                let fault = schedule.fault(index, &reason);
                self.lengths[index] = (!fault.is_error()).then_some(0);
                self.diagnostics.push(fault);
            }
        }
    }
}
