//! From footfalls to the whole body in time.
//!
//! Time is counted in beats, and footfall `k` lands on beat `k`. Each footfall adds its own share to the travel, sway,
//! bob and twist of the trunk, and none of that begins before its [`COMMITTED`] beat. So a walk can be cut short by
//! dropping the later footfalls, and what has been shown still leads smoothly into the stop.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec3};

use super::footfalls::{self, Footfall, STEP};
use super::{Carriage, Spot};
use crate::curve::{ease, hermite, smoothstep};
use crate::foot::Foot;
use crate::{Body, Bone, Side};

/// Milliseconds a step for an adult. Like a pendulum's, it goes with the root of the leg's length.
const WALKING_BEAT_MS: f32 = 540.0;
const TURNING_BEAT_MS: f32 = 470.0;
/// Beats before the first landing, in which the weight shifts, and after the last.
const LEAD_IN: f32 = 1.25;
const LEAD_OUT: f32 = 0.6;
/// Beats from a foot's landing: when the trunk sets off toward it, and when its heel and its toes leave the floor.
const COMMITTED: f32 = -1.07;
const HEEL_OFF: f32 = -1.45;
const TOE_OFF: f32 = -0.8;
/// Beats from heel strike until the sole is flat.
const FOOT_FLAT: f32 = 0.24;
/// Degrees of the sole in full stride.
const PUSH_OFF: f32 = 48.0;
const HEEL_STRIKE: f32 = 19.0;
/// Metres between an adult's ankles as one passes the other.
const PASSING: f32 = 0.125;

#[derive(Clone, Debug)]
pub(super) struct Gait {
    start: Spot,
    /// At least one.
    falls: Vec<Footfall>,
    beat_ms: f32,
    pub travels: bool,
}

/// 1 at zero, and 0 from `half_width` on.
fn bump(x: f32, half_width: f32) -> f32 {
    0.5 + 0.5 * (PI * (x / half_width).clamp(-1.0, 1.0)).cos()
}

/// From 0 to 1 as `x` goes from 0 to 2. Its speed is a triangle, so that equal steps add up to an even pace.
fn ramp(x: f32) -> f32 {
    let x = x.clamp(0.0, 2.0);
    if x < 1.0 { x * x / 2.0 } else { 1.0 - (2.0 - x).powi(2) / 2.0 }
}

/// How far through its way an ankle comes nearest to the `other`, and what takes it past that by `gap` on its own side.
fn swerve([from, to]: [Vec3; 2], other: Vec3, outward: Vec3, gap: f32) -> (f32, Vec3) {
    let share = ((other - from).dot(to - from) / from.distance_squared(to).max(1e-8)).clamp(0.0, 1.0);
    let apart = (from.lerp(to, share) - other).with_y(0.0);
    let is_crossed = apart.dot(outward) < 0.0 && share > 0.0 && share < 1.0;
    let (away, distance) = if is_crossed { (-apart, -apart.length()) } else { (apart, apart.length()) };
    (share.clamp(0.25, 0.75), away.normalize_or(outward) * (gap - distance).clamp(0.0, 2.0 * gap))
}

impl Gait {
    /// `None` if there is nowhere to go. `scale` is world metres in one of the body's.
    pub fn new(body: &Body, scale: f32, start: Spot, path: &[Vec2], end: Spot) -> Option<Gait> {
        let falls = footfalls::plan(body, start, path, end);
        let travels = falls.iter().any(|fall| fall.spot.position.distance(start.position) > 0.5 * body.leg_length());
        let beat_ms = if travels { WALKING_BEAT_MS } else { TURNING_BEAT_MS };
        let beat_ms = beat_ms * (body.stature() * scale).sqrt().clamp(0.85, 2.0);
        (!falls.is_empty()).then_some(Gait { start, falls, beat_ms, travels })
    }

    pub fn duration_ms(&self) -> f32 {
        (LEAD_IN + self.last() as f32 + LEAD_OUT) * self.beat_ms
    }

    pub fn end(&self) -> Spot {
        self.spot(self.last())
    }

    /// Finishes the step that is under way at `time_ms`, and brings the other foot beside it.
    pub fn halted(&self, time_ms: f32) -> Gait {
        let kept = ((time_ms / self.beat_ms - LEAD_IN - COMMITTED).floor() + 1.0).max(0.0) as usize;
        let mut gait = self.clone();
        if kept < self.falls.len() {
            let standing = kept.checked_sub(1).map(|last| &self.falls[last]);
            let spot = standing.map_or(self.start, Footfall::print);
            gait.falls.truncate(kept);
            gait.falls.push(Footfall { side: self.falls[kept].side, spot, offset: Vec2::ZERO });
        }
        gait
    }

    fn last(&self) -> isize {
        self.falls.len() as isize - 1
    }

    fn fall(&self, step: isize) -> Option<&Footfall> {
        self.falls.get(usize::try_from(step).ok()?)
    }

    fn spot(&self, step: isize) -> Spot {
        self.fall(step.min(self.last())).map_or(self.start, |fall| fall.spot)
    }

    /// How far a step goes forward, from 0 to 1 for a full one.
    fn stride(&self, body: &Body, step: isize) -> f32 {
        let (from, to) = (self.spot(step - 1), self.spot(step));
        ((to.position - from.position).dot(to.forward()) / (STEP * body.leg_length())).clamp(0.0, 1.1)
    }

    fn root(&self, beat: f32) -> Spot {
        let newest = ((beat - COMMITTED).floor() as isize).min(self.last());
        let share = |step: isize| {
            let hurry = if step == self.last() { 2.0 / (LEAD_OUT - COMMITTED) } else { 1.0 };
            ramp((beat - step as f32 - COMMITTED) * hurry)
        };
        let [before, middle, latest] = [2, 1, 0].map(|back| self.spot(newest - back));
        let (mut root, newer) = (before.lerp(middle, share(newest - 1)), share(newest));
        root.position += (latest.position - middle.position) * newer;
        root.yaw += (latest.yaw - middle.yaw) * newer;
        root
    }

    pub fn at(&self, body: &Body, time_ms: f32) -> Carriage {
        let (beat, size, leg) = (time_ms / self.beat_ms - LEAD_IN, body.stature(), body.leg_length());
        let root = self.root(beat);
        let begun = smoothstep((beat + LEAD_IN) / 0.5);
        let under_way = begun * smoothstep((self.last() as f32 + LEAD_OUT - beat) / 0.5);
        let (mut sway, mut dip, mut swing, mut list, mut pace) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for step in beat.floor() as isize - 1..=beat.floor() as isize + 2 {
            let Some(fall) = self.fall(step) else { continue };
            let (x, sign) = (beat - step as f32, fall.side.sign());
            let (stride, momentum) = (self.stride(body, step), self.stride(body, step - 1));
            // The slower one goes, the further the weight must come over the standing foot.
            sway -= sign * (0.046 - 0.026 * momentum) * size * bump(x + 0.42, 1.0) * begun;
            list += sign * (1.4 + 1.6 * momentum) * bump(x + 0.58, 0.8) * begun;
            let ahead = 0.41 * fall.spot.position.distance(self.spot(step - 1).position).min(leg);
            dip += 0.88 * (leg - (leg * leg - ahead * ahead).sqrt()) * bump(x - 0.04, 0.56);
            swing -= sign * stride * bump(x - 0.04, 1.0);
            pace += stride * bump(x, 1.0);
        }
        let hips = body.joints[Bone::Hips] + vec3(sway, -dip - 0.004 * size * under_way, 0.0);
        let feet = Side::BOTH.map(|side| self.foot(body, side, beat, root, hips));

        // The chest turns before the hips, and the eyes before both.
        let lead = |beats: f32| self.root(beat + beats).yaw - root.yaw;
        let twist = ((self.root(beat).yaw - self.root(beat - 0.4).yaw) * 18.0).clamp(-12.0, 12.0) * under_way;
        let mut carriage = Carriage::new(body, root, hips, Vec3::ZERO, feet);
        carriage.pelvis = vec3(3.0 * pace, 5.0 * swing, list);
        carriage.torso = vec3(2.0 * pace, -9.5 * swing + twist, -1.35 * list);
        carriage.head = vec3(-3.5 * pace, 4.0 * swing, 0.35 * list);
        (carriage.swing, carriage.pace) = (swing, pace);
        if beat < self.last() as f32 - 0.6 {
            let way = Spot { position: Vec2::ZERO, yaw: lead(1.5).clamp(-1.2, 1.2) };
            let height = body.joints[Bone::LeftEye].y - if self.travels { 0.45 * size } else { 0.1 * size };
            carriage.look = Some(way.to_world(vec3(0.0, height, 4.0 * size)));
        }
        carriage
    }

    /// Where a footfall leaves its foot, or the start before the first.
    fn print(&self, step: isize) -> Spot {
        self.fall(step).map_or(self.start, Footfall::print)
    }

    /// Degrees by which the heel is raised, `x` beats from the foot's landing in `step` and before its toes leave.
    fn heel_rise(&self, body: &Body, step: isize, x: f32) -> f32 {
        let since = |from: f32| ((x - from) / (TOE_OFF - from)).clamp(0.0, 1.0).powf(2.4);
        let behind = self.stride(body, step - 1).min(1.0);
        PUSH_OFF * behind * since(HEEL_OFF)
            + (10.0 + 16.0 * self.stride(body, step)) * (1.0 - behind) * since(COMMITTED)
    }

    /// In the space of `root`, like `hips`.
    fn foot(&self, body: &Body, side: Side, beat: f32, root: Spot, hips: Vec3) -> Foot {
        let (standing, size) = (Foot::standing(body, side), body.stature());
        let flat_on = |print: Spot| {
            let rotation = Spot { yaw: print.yaw - root.yaw, ..print }.rotation() * standing.rotation;
            let knee = (rotation * Vec3::Z).lerp(Vec3::Z, 0.35);
            Foot { ankle: root.to_own(print.to_world(standing.ankle)), rotation, knee, toes: 0.0 }
        };
        // A heel is round, so the ankle rolls less far than it would over an edge.
        let rolled = |flat: Foot, degrees: f32| {
            let foot = flat.rolled(body, side, degrees);
            let ankle = if degrees > 0.0 { flat.ankle.lerp(foot.ankle, 0.5).with_y(foot.ankle.y) } else { foot.ankle };
            Foot { ankle, ..foot }
        };
        // This foot's next landing.
        let first = isize::from(self.falls[0].side != side);
        let step = first + 2 * ((beat - first as f32) / 2.0).ceil().max(0.0) as isize;
        let step = step.min(self.last() + 2 - (self.last() - first).rem_euclid(2));
        let (x, from) = (beat - step as f32, self.print(step - 2));
        if step > self.last() || x <= TOE_OFF {
            let strike = HEEL_STRIKE * self.stride(body, step - 2) * (1.0 - smoothstep((x + 2.0) / FOOT_FLAT));
            let rise = if step > self.last() { 0.0 } else { self.heel_rise(body, step, x) };
            return rolled(flat_on(from), strike - rise);
        }

        let (done, to) = (1.0 - x / TOE_OFF, self.print(step));
        let (stride, arch) = (self.stride(body, step), (PI * done).sin());
        // The shin swings out early, so that the leg is straight before the heel comes down.
        let early = done + 0.2 * stride * done * (1.0 - done);
        let travelled = 0.45 * ease(early) + 0.55 * smoothstep(early);
        let mut flat = flat_on(from.lerp(to, travelled));
        let other = root.to_own(self.print(step - 1).to_world(Foot::standing(body, side.opposite()).ankle));
        let outward = Spot { yaw: self.print(step - 1).yaw - root.yaw, ..root }.rotation() * Vec3::X * side.sign();
        let (nearest, swerve) = swerve([from, to].map(|print| flat_on(print).ankle), other, outward, PASSING * size);
        flat.ankle += swerve * bump(travelled - nearest, if travelled < nearest { nearest } else { 1.0 - nearest });

        let push = self.heel_rise(body, step, TOE_OFF);
        let degrees = hermite(-push, -2.4 * push, HEEL_STRIKE * stride, 0.0, done);
        let mut foot = rolled(flat, degrees);
        foot.toes *= 1.0 - smoothstep(done / 0.8);
        // In the air, the change from rolling over the ball to rolling over the heel has no corner.
        let rounding = 0.065 * (degrees.hypot(14.0 * arch) - degrees.abs()).to_radians();
        foot.ankle.y +=
            (0.036 * arch * (1.0 + 0.25 * (2.0 * PI * done).cos() + 0.45 * (PI * done).cos()) + rounding) * size;

        // A leg that reaches out swings up, and does not pull the hips down.
        let leg = hips + body.joints[side.upper_leg()] - body.joints[Bone::Hips] - foot.ankle;
        let short = leg.y - ((0.997 * body.leg_length()).powi(2) - leg.x * leg.x - leg.z * leg.z).max(0.0).sqrt();
        foot.ankle.y += (short + short.hypot(0.005 * size)) / 2.0 * smoothstep(arch / 0.35);
        foot
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn the_ankles_never_meet_or_jump_on_any_way_however_it_is_stopped() {
        let (body, mut random) = (Body::average(), fastrand::Rng::with_seed(2));
        for _ in 0..1500 {
            let mut number = |most: f32| (random.f32() * 2.0 - 1.0) * most;
            let reach = number(2.0).powi(2);
            let path = [Vec2::ZERO, vec2(number(reach), number(reach)), vec2(number(reach), number(reach))];
            let end = Spot { position: path[2] + vec2(number(0.2), number(0.2)), yaw: number(4.0) };
            let Some(whole) = Gait::new(&body, 1.0, Spot::default(), &path, end) else { continue };
            let stop_ms = (1.0 + number(1.0)) * whole.duration_ms();
            let halted = whole.halted(stop_ms);
            let ankles = |time_ms: f32| {
                let carriage = if time_ms < stop_ms { &whole } else { &halted }.at(&body, time_ms);
                carriage.feet.map(|foot| carriage.floor_from_character().transform_point3(foot.ankle))
            };
            for time_ms in (0..halted.duration_ms() as u32).step_by(17).map(|ms| ms as f32) {
                let (now, next) = (ankles(time_ms), ankles(time_ms + 2.0));
                assert!(now[0].distance(now[1]) > 0.075, "{} at {time_ms} of {halted:?}", now[0].distance(now[1]));
                assert!(now[0].distance(next[0]).max(now[1].distance(next[1])) < 0.015, "{time_ms} of {halted:?}");
            }
            let standing = Side::BOTH.map(|side| halted.end().to_world(Foot::standing(&body, side).ankle));
            assert!(ankles(halted.duration_ms()).iter().zip(standing).all(|(own, due)| own.distance(due) < 1e-3));
        }
    }
}
