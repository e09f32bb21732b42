//! Plays a plan through on a copy of the blocking, until its body actions' lengths and its schedule agree.

use std::sync::Arc;

use glam::Vec3Swizzles;
use pml_messages::{Action, ActionKind, BodyAction, Id, Plan, SceneChange, Target};
use pml_motion::{Animation, Influence, Journey, Movement, Repose, Spot};
use pml_schema::Diagnostic;

use super::course::{Change, Errand};
use super::errands::Timing;
use super::{Blocking, OccupantKind};
use crate::navigation::effort;

/// A walk's length can depend on its begin, as when it meets another. After so many rounds it is made to fit.
const ROUNDS: usize = 8;
/// No body action is planned once a round has taken this [`effort`], since the walks of other documents wait meanwhile.
const EFFORT_LIMIT: u64 = 5_000_000;
/// A target is checked this often for having gone behind the character, and this many times.
const WATCH_MS: usize = 400;
const WATCHES: usize = 25;
/// No turn is begun this shortly before a body action.
const TURN_MS: f64 = 2500.0;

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
    /// For each body action so far, its character's occupant and what would undo it.
    ways_back: Vec<(usize, BodyAction, Option<Target>)>,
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
            ways_back: Vec::new(),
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

/// In degrees: how far to the side a target may be before the feet turn, and how far it still is afterwards.
fn turning_angles(animation: &Animation) -> Option<(f32, f32)> {
    match animation.movement {
        _ if animation.intensity <= 0.0 => None,
        _ if animation.influence == Some(Influence::Body) => {
            Some(if animation.hold { (15.0, 5.0) } else { (60.0, 30.0) })
        }
        Movement::Turn => Some((60.0, 10.0)),
        Movement::Point | Movement::Reach => Some((100.0, 45.0)),
        Movement::Gaze => Some((105.0, 35.0)),
        Movement::Form(_) | Movement::Clip(_) | Movement::Face(_) => None,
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
                let (kind, target) = self.meaning(occupant, *kind, target.clone(), time_ms);
                let errand = Errand { run, kind, target, begin_ms: time_ms };
                self.run_errand(index, occupant, errand, to_come);
            }
            (ActionKind::Animate(animation, _), Some(occupant)) if animation.travelled(0.0).is_some() => {
                self.blocking.set_out(occupant, time_ms, run, animation);
            }
            (ActionKind::Animate(animation, Some(target)), Some(occupant))
                if !to_come.iter().any(|(id, begin_ms)| id == actor && *begin_ms < time_ms + TURN_MS) =>
            {
                self.face(occupant, animation, target, time_ms);
            }
            // It has left the stage, or stays where it is.
            (ActionKind::Show | ActionKind::Hide | ActionKind::Transform { .. } | ActionKind::Body(..), None)
            | (ActionKind::Animate(..), _) => {}
            (kind, _) => unreachable!("`play` has chosen {kind:?}, which moves nothing"),
        }
    }

    /// What a body action comes to: a `return` undoes the one before it, and if there is none, changes nothing.
    fn meaning(
        &mut self,
        occupant: usize,
        kind: BodyAction,
        target: Option<Target>,
        time_ms: f64,
    ) -> (BodyAction, Option<Target>) {
        let situation = self.blocking.occupants[occupant].course.situation(time_ms);
        let repose = match situation.repose() {
            Repose::Standing => BodyAction::Stand,
            Repose::Sitting => BodyAction::Sit,
            Repose::Lying => BodyAction::Lie,
        };
        let earlier = self.ways_back.iter().rfind(|way| way.0 == occupant).map(|way| (way.1, way.2.clone()));
        self.ways_back.push((occupant, repose, situation.support.clone()));
        if kind == BodyAction::Return { earlier.unwrap_or((repose, situation.support)) } else { (kind, target) }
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

    /// Turns a character that stands idle toward a target that is behind it.
    fn face(&mut self, occupant: usize, animation: &Animation, target: &Target, time_ms: f64) {
        let own = &self.blocking.occupants[occupant];
        let (Some(body), Some((limit, rest)), OccupantKind::Character) =
            (own.course.body(), turning_angles(animation), &own.kind)
        else {
            return;
        };
        let is_busy = own.course.free_ms(time_ms) > time_ms
            || own.course.state(time_ms).excursion.as_ref().is_some_and(|it| it.is_under_way(time_ms))
            || own.course.after(time_ms).iter().any(|entry| matches!(entry.change, Change::Travel(..)));
        let (situation, scale) = (own.course.situation(time_ms), own.course.at(time_ms).now.scale.x);
        let (spot, point) = (situation.spot, self.blocking.locate(target, time_ms).xz());
        let bearing = spot.bearing(point).to_degrees();
        let is_behind = bearing.abs() > limit && point.distance(spot.position) > 0.15 * scale;
        if is_behind && !is_busy && situation.repose() == Repose::Standing && scale > 0.0 {
            let mut journey = Journey::new(scale, situation);
            journey.walk(body, &[], Spot { yaw: spot.yaw + (bearing - rest.copysign(bearing)).to_radians(), ..spot });
            self.blocking.occupants[occupant].course_mut().add(
                time_ms,
                self.run,
                Change::Travel(Arc::new(journey), None),
            );
        }
    }
}
