//! From a body action to a journey: where it leads, and what is done there.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use pml_messages::{BodyAction, Id, Target};
use pml_motion::{Body, Journey, Repose, Spot};

use super::Blocking;
use super::course::{Change, Errand, WayBack};
use crate::navigation::{Chart, Goal, Solid};

/// In metres.
const LONGEST_WALK: f32 = 200.0;
/// How far a journey may be hurried or drawn out to fit a schedule.
const STRETCHES: [f32; 2] = [0.7, 1.3];
/// How far a pliant one may.
const PLIANT_STRETCHES: [f32; 2] = [0.6, 2.0];
/// Goals lie around a target at this many bearings.
pub(super) const BEARINGS: u32 = 24;

/// The error is why it cannot be done.
pub(super) type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub(super) enum Timing {
    Natural,
    /// As near to so many milliseconds as it can.
    About(u32),
    /// Likewise, but its length is still given as the natural one, from which the schedule is worked out.
    Pliant(u32),
    /// Fails if it needs longer.
    Exactly(u32),
}

/// One body action in the making.
pub(super) struct Planner<'a> {
    pub blocking: &'a Blocking,
    /// Of the character's occupant.
    pub index: usize,
    pub body: &'a Body,
    /// World metres in one of the body's, and its legs' length over an adult's.
    pub scale: f32,
    pub size: f32,
    pub floor: f32,
    pub start_ms: f64,
    pub journey: Journey,
    /// What becomes of which occupant when the hand gets there.
    pub handovers: Vec<(usize, Change)>,
    /// A warning for the document.
    pub warning: Option<String>,
    to_come: &'a [(Id, f64)],
}

impl Blocking {
    /// Adds the errand to its character's course, after what that is doing. Returns its length and any warning.
    /// `to_come` is who is about to set out on an errand that has not been planned yet, and when.
    pub(super) fn run_errand(
        &mut self,
        index: usize,
        errand: Errand,
        timing: Timing,
        to_come: &[(Id, f64)],
    ) -> Result<(u32, Option<String>)> {
        let (id, course) = (self.occupants[index].id.clone(), self.occupants[index].course.clone());
        let fail = |reason: String| format!("`{id}` cannot {}: {reason}", describe(&errand));
        let body = course.body().ok_or_else(|| fail("its model is no humanoid".into()))?;
        let journeys =
            course.after(errand.begin_ms).iter().filter(|it| matches!(it.change, Change::Travel(..) | Change::Halt));
        let last_ms = journeys.map(|entry| entry.time_ms).fold(errand.begin_ms, f64::max);
        let start_ms = course.free_ms(last_ms);
        let ground = course.at(start_ms).ground;
        let (scale, size) = (ground.scale.x, ground.scale.x * body.stature());
        if !(0.02..=50.0).contains(&size) {
            return Err(fail(format!("its scale is {scale}")));
        }
        let mut planner = Planner {
            blocking: self,
            index,
            body,
            scale,
            size,
            floor: ground.translation.y,
            start_ms,
            journey: Journey::new(scale, course.situation(last_ms)),
            handovers: Vec::new(),
            warning: None,
            to_come,
        };
        match &errand.way_back {
            Some(way_back) => planner.go_back(way_back),
            None => planner.plan(errand.kind, errand.target.as_ref()),
        }
        .map_err(fail)?;

        let Planner { mut journey, start_ms, handovers, warning, .. } = planner;
        // While the schedule is being worked out, an errand may begin before the one before it has ended.
        let is_early = course.state(last_ms).travel.as_ref().is_some_and(|it| it.run == errand.run && it.is_asked_for);
        let begin_ms = if is_early { course.free_ms(last_ms) } else { errand.begin_ms };
        let (waited_ms, natural_ms) = ((start_ms - begin_ms) as f32, journey.duration_ms());
        let mut length_ms = (waited_ms + natural_ms).ceil() as u32;
        if let Timing::Pliant(dur_ms) = timing
            && dur_ms != length_ms
        {
            let stretch = (dur_ms as f32 - waited_ms) / natural_ms.max(1.0);
            journey.stretch(stretch.clamp(PLIANT_STRETCHES[0], PLIANT_STRETCHES[1]));
        }
        if let Timing::About(dur_ms) | Timing::Exactly(dur_ms) = timing
            && dur_ms != length_ms
        {
            let stretch = (dur_ms as f32 - waited_ms) / natural_ms.max(1.0);
            if stretch < STRETCHES[0] && matches!(timing, Timing::Exactly(_)) && natural_ms > 0.0 {
                return Err(fail(format!(
                    "from where it is that takes {length_ms} ms, and the schedule gives it {dur_ms}"
                )));
            }
            journey.stretch(stretch.clamp(STRETCHES[0], STRETCHES[1]));
            length_ms = dur_ms;
        }
        for ((object, mut change), contact_ms) in
            handovers.into_iter().filter_map(|it| Some((it, journey.contact_ms()?)))
        {
            let time_ms = start_ms + f64::from(contact_ms);
            if let Change::Take(hold) = &mut change {
                hold.since_ms = time_ms;
            }
            self.occupants[object].course_mut().add(time_ms, errand.run, change);
        }
        self.occupants[index].course_mut().add(start_ms, errand.run, Change::Travel(Arc::new(journey), Some(errand)));
        Ok((length_ms, warning))
    }
}

fn describe(errand: &Errand) -> String {
    let (verb, preposition) = match errand.kind {
        BodyAction::Walk => ("walk", " to"),
        BodyAction::Turn => ("turn", " to"),
        BodyAction::PickUp => ("pick up", ""),
        BodyAction::Drop => ("put anything down", " on"),
        BodyAction::Sit => ("sit down", " on"),
        BodyAction::Lie => ("lie down", " on"),
        BodyAction::Stand => ("stand up", " at"),
        BodyAction::Return => ("return", " to"),
        BodyAction::Push => ("push", ""),
        BodyAction::Sweep => ("sweep away", ""),
        BodyAction::Stagger => ("stagger", ""),
        BodyAction::Fall => ("fall", ""),
    };
    match &errand.target {
        Some(Target::Element(id)) => format!("{verb}{preposition} `{id}`"),
        Some(Target::Picture(place)) => format!("{verb}{preposition} `{}`", place.object),
        Some(Target::ActiveCamera) => format!("{verb}{preposition} the camera"),
        Some(Target::Point(point)) => format!("{verb}{preposition} `{} {} {}`", point.x, point.y, point.z),
        None => verb.into(),
    }
}

/// Spots at `centre` that look out in every direction, each with the radians between that and `front`.
pub(super) fn bearings(centre: Vec2, front: f32) -> impl Iterator<Item = (Spot, f32)> + Clone {
    (0..BEARINGS).map(move |count| {
        let spot = Spot { position: centre, yaw: front + TAU * count as f32 / BEARINGS as f32 };
        (spot, spot.turn_to(front).abs())
    })
}

/// `distance` metres out from `from`, looking back at it.
pub(super) fn facing_back(from: Spot, distance: f32, penalty: f32) -> Goal {
    let approach = from.moved(0.0, distance).position;
    Goal { approach, end: Spot::facing(approach, -from.forward()), penalty }
}

impl Planner<'_> {
    fn plan(&mut self, kind: BodyAction, target: Option<&Target>) -> Result<()> {
        if let Some(Target::Element(id)) = target.filter(|target| self.blocking.named(target, self.start_ms).is_none())
        {
            return Err(format!("`{id}` has left the stage"));
        }
        match (kind, target) {
            (BodyAction::Walk | BodyAction::Stand, Some(target))
                if Some(target) != self.support() || kind == BodyAction::Walk =>
            {
                self.walk(target)?;
            }
            (BodyAction::Turn, Some(target)) => self.turn(target),
            (BodyAction::PickUp, Some(target)) => self.pick_up(target)?,
            (BodyAction::Drop, _) => self.put_down(target)?,
            (BodyAction::Sit, _) => self.rest(Repose::Sitting, target)?,
            (BodyAction::Lie, _) => self.rest(Repose::Lying, target)?,
            (BodyAction::Push, Some(target)) => self.push(target)?,
            (BodyAction::Sweep, Some(target)) => self.sweep(target)?,
            (BodyAction::Stagger, _) => self.stumble(Repose::Standing)?,
            (BodyAction::Fall, _) => self.stumble(Repose::Sitting)?,
            _ => self.journey.rise(Repose::Standing),
        }
        Ok(())
    }

    fn go_back(&mut self, WayBack { before, is_to_place }: &WayBack) -> Result<()> {
        if *is_to_place && before.support.is_none() {
            self.walk_back_to(before.spot)?;
        }
        let kind = match before.repose() {
            Repose::Standing => BodyAction::Stand,
            Repose::Sitting => BodyAction::Sit,
            Repose::Lying => BodyAction::Lie,
        };
        self.plan(kind, before.support.as_ref())
    }

    pub fn support(&self) -> Option<&Target> {
        self.journey.end().support.as_ref()
    }

    pub fn spot(&self) -> Spot {
        self.journey.end().spot
    }

    /// The visible objects that no one holds, each where it comes to rest from what it is doing.
    pub fn solids(&self) -> Vec<Arc<Solid>> {
        let standing = self.blocking.occupants.iter().filter(|occupant| {
            let state = occupant.course.state(self.start_ms);
            state.is_visible && state.hold.is_none()
        });
        standing.filter_map(|occupant| occupant.solid(occupant.course.free_ms(self.start_ms))).collect()
    }

    /// For a way to `place`. Someone who stands there, but will have left by then, is not on it.
    pub fn chart(&self, place: Vec2) -> Result<Chart> {
        let start = self.spot().position;
        let distance = start.distance(place);
        if distance > LONGEST_WALK * self.size.max(1.0) || !distance.is_finite() {
            return Err(format!("it is {distance:.0} m away, over the limit of {LONGEST_WALK} m a walk"));
        }
        let (height, area) = (self.body.height() * self.scale, [start.min(place), start.max(place)]);
        let mut chart = Chart::new(&self.solids(), self.floor, height, self.size, area);
        let leave_by_ms = self.start_ms + f64::from((distance / self.size - 2.0).max(0.1)) * 900.0;
        let leaves = |id: &Id| self.to_come.iter().any(|(other, begin_ms)| other == id && *begin_ms <= leave_by_ms);
        chart.bystanders = self.blocking.bystanders(self.index, self.start_ms);
        chart.bystanders.retain(|other| !(leaves(&other.id) && other.distance(place) < 0.5 * self.size));
        Ok(chart)
    }

    /// Where a target comes to rest from what it is doing.
    pub fn locate(&self, target: &Target) -> Vec3 {
        let occupant = self.blocking.occupant_of(target, self.start_ms);
        self.blocking.locate(target, occupant.map_or(self.start_ms, |occupant| occupant.course.free_ms(self.start_ms)))
    }
}
