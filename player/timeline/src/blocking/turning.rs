//! Turns that nobody asks for: toward what a character points or looks at behind it, and back again afterwards.

use std::sync::Arc;

use glam::Vec3Swizzles;
use pml_messages::Target;
use pml_motion::{Animation, Influence, Journey, Movement, Repose, Spot};

use super::course::Change;
use super::{Blocking, OccupantKind};

/// No turn is begun this shortly before a body action, and none is undone this shortly before it is needed again.
pub(crate) const TURN_MS: f64 = 2500.0;
/// Radians from its own heading beyond which a character counts as turned aside.
const ASIDE: f32 = 0.06;

/// What a character that has turned aside goes back to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heading {
    pub yaw: f32,
    /// The end of what it has turned for; infinite for what is held.
    pub from_ms: f64,
}

/// In degrees: how far to the side a target may be before the feet turn, and how far it still is afterwards.
pub(super) fn turning_angles(animation: &Animation) -> Option<(f32, f32)> {
    match animation.movement {
        _ if animation.intensity <= 0.0 => None,
        _ if animation.influence == Some(Influence::Body) => {
            Some(if animation.hold { (15.0, 5.0) } else { (60.0, 30.0) })
        }
        Movement::Turn => Some((60.0, 10.0)),
        // For a moment the trunk twists further than one would keep it, and than the far arm could follow.
        Movement::Point if !animation.hold && animation.hand.is_none() => Some((125.0, 45.0)),
        Movement::Reach if !animation.hold && animation.hand.is_none() => Some((118.0, 45.0)),
        Movement::Point | Movement::Reach => Some((100.0, 45.0)),
        Movement::Gaze => Some((if animation.hold { 105.0 } else { 120.0 }, 35.0)),
        Movement::Form(_) | Movement::Clip(_) | Movement::Face(_) => None,
    }
}

impl Blocking {
    /// Where a character stands and its scale, if it has no journey ahead of it and is not moved by a clip.
    fn free_spot_of(&self, index: usize, time_ms: f64) -> Option<(Spot, f32)> {
        let (course, OccupantKind::Character) = (&self.occupants[index].course, &self.occupants[index].kind) else {
            return None;
        };
        let is_busy = course.state(time_ms).excursion.as_ref().is_some_and(|it| it.is_under_way(time_ms))
            || course.after(time_ms).iter().any(|entry| matches!(entry.change, Change::Travel(..)));
        let (situation, scale) = (course.situation(time_ms), course.at(time_ms).now.scale.x);
        (!is_busy && situation.repose() == Repose::Standing && scale > 0.0).then_some((situation.spot, scale))
    }

    /// The heading that `animation` needs, if its target is out of reach from `spot`.
    fn yaw_for(&self, spot: Spot, scale: f32, animation: &Animation, target: &Target, time_ms: f64) -> Option<f32> {
        let ((limit, rest), point) = (turning_angles(animation)?, self.locate(target, time_ms).xz());
        let bearing = spot.bearing(point).to_degrees();
        let is_behind = bearing.abs() > limit && point.distance(spot.position) > 0.15 * scale;
        is_behind.then(|| spot.yaw + (bearing - rest.copysign(bearing)).to_radians())
    }

    fn step_round(&mut self, index: usize, run: u64, time_ms: f64, yaw: f32) {
        let course = &self.occupants[index].course;
        let Some(body) = course.body() else { return };
        let situation = course.situation(time_ms);
        let end = Spot { yaw, ..situation.spot };
        let mut journey = Journey::new(course.at(time_ms).now.scale.x, situation);
        journey.walk(body, &[], end);
        self.occupants[index].course_mut().add(time_ms, run, Change::Travel(Arc::new(journey), None));
    }

    /// Turns a character that stands idle toward a target that is behind it. `end_ms` is when the animation ends.
    pub(super) fn face(&mut self, index: usize, run: u64, aim: (&Animation, &Target), [time_ms, end_ms]: [f64; 2]) {
        let Some((spot, scale)) = self.free_spot_of(index, time_ms) else { return };
        if self.yaw_for(spot, scale, aim.0, aim.1, time_ms).is_none() {
            return;
        }
        let course = &self.occupants[index].course;
        let heading = course.state(time_ms).heading;
        if course.free_ms(time_ms) > time_ms {
            // One that is turning back breaks off.
            if !heading.is_some_and(|heading| spot.turn_to(heading.yaw).abs() < ASIDE) {
                return;
            }
            let left = course.state(time_ms).travel.as_ref().map_or(spot, |travel| travel.journey.start().spot);
            let was_right = self.yaw_for(left, scale, aim.0, aim.1, time_ms).is_none();
            self.occupants[index].course_mut().add(
                time_ms,
                run,
                if was_right { Change::Retrace } else { Change::Halt },
            );
        }
        let course = &self.occupants[index].course;
        let (start_ms, halted) = (course.free_ms(time_ms), course.situation(time_ms).spot);
        // A `turn` is meant to last.
        let heading = (!matches!(aim.0.movement, Movement::Turn)).then(|| Heading {
            yaw: heading.map_or(spot.yaw, |heading| heading.yaw),
            from_ms: if aim.0.hold { f64::INFINITY } else { end_ms },
        });
        self.occupants[index].course_mut().add(time_ms, run, Change::Heading(heading));
        if let Some(yaw) = self.yaw_for(halted, scale, aim.0, aim.1, time_ms) {
            self.step_round(index, run, start_ms, yaw);
        }
    }

    /// The heading to go back to, if the character will have turned aside from it once it is free.
    pub(super) fn heading_left(&self, index: usize, time_ms: f64) -> Option<Heading> {
        let course = &self.occupants[index].course;
        course.state(time_ms).heading.filter(|it| course.situation(time_ms).spot.turn_to(it.yaw).abs() > ASIDE)
    }

    /// Turns a character back from the side, if it is free to at `time_ms`.
    pub(super) fn turn_back(&mut self, index: usize, run: u64, time_ms: f64) {
        let is_free =
            self.occupants[index].course.free_ms(time_ms) <= time_ms && self.free_spot_of(index, time_ms).is_some();
        if let Some(heading) = self.heading_left(index, time_ms).filter(|_| is_free) {
            self.step_round(index, run, time_ms, heading.yaw);
        }
    }

    /// Whether the character is turned aside, or is going to be.
    pub(crate) fn turns_aside(&self, id: &str, now_ms: f64) -> bool {
        self.find(id).is_some_and(|index| {
            let ahead = self.occupants[index].course.after(now_ms).iter().map(|entry| entry.time_ms);
            ahead.chain([now_ms]).any(|time_ms| self.heading_left(index, time_ms).is_some())
        })
    }

    /// Whether the character could not do `animation` from the heading that it has left.
    pub(crate) fn keeps_aside(&self, id: &str, animation: &Animation, target: &Target, now_ms: f64) -> bool {
        let Some(index) = self.find(id) else { return false };
        let (Some(heading), at) = (self.heading_left(index, now_ms), self.occupants[index].course.at(now_ms)) else {
            return false;
        };
        self.yaw_for(Spot { yaw: heading.yaw, ..at.spot() }, at.now.scale.x, animation, target, now_ms).is_some()
    }

    /// Turns the character after the target of what it holds. Says whether that target is still on the move.
    pub(crate) fn follow(&mut self, id: &str, animation: &Animation, target: &Target, now_ms: f64) -> bool {
        if let Some(index) = self.find(id) {
            self.face(index, 0, (animation, target), [now_ms, f64::INFINITY]);
        }
        self.occupant_of(target, now_ms).is_some_and(|it| it.course.last_ms(now_ms) > now_ms)
    }

    pub(crate) fn face_front(&mut self, id: &str, now_ms: f64) {
        if let Some(index) = self.find(id) {
            self.turn_back(index, 0, now_ms);
        }
    }
}
