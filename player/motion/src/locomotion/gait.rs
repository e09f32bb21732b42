//! From footfalls to the whole body in time.
//!
//! Time is counted in beats, and footfall `k` lands on beat `k`. Each footfall adds its own share to the travel, sway,
//! bob and twist of the trunk, and none of that begins before its [`COMMITTED`] beat. So a walk can be cut short by
//! dropping the later footfalls, and what has been shown still leads smoothly into the stop.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, vec3};

use super::footfalls::{self, Footfall, STEP};
use super::keys::Attitude;
use super::stride::Stride;
use super::{Carriage, Spot};
use crate::curve::{ease, hermite, smoothstep};
use crate::foot::Foot;
use crate::{Body, Bone, Side};

/// Milliseconds a step for an adult. Like a pendulum's, it goes with the root of the leg's length.
const WALKING_BEAT_MS: f32 = 540.0;
/// On the spot, where two steps are slower than many.
const TURNING_BEAT_MS: [f32; 2] = [540.0, 440.0];
/// Beats before the first landing, in which the weight shifts, and after the last.
const LEAD_IN: f32 = 1.25;
const LEAD_OUT: f32 = 0.6;
/// Beats from a foot's landing: when the trunk sets off toward it, and when its heel and its toes leave the floor.
const COMMITTED: f32 = -1.07;
const HEEL_OFF: f32 = -1.45;
/// On the spot, and in full stride.
const TOE_OFF: [f32; 2] = [-0.8, -0.855];
/// Beats from heel strike until the sole is flat.
const FOOT_FLAT: f32 = 0.28;
/// Degrees of the sole in full stride.
const PUSH_OFF: f32 = 57.0;
const HEEL_STRIKE: f32 = 27.0;
/// Degrees by which the toes turn out in the air.
const SWING_OUT: f32 = 4.5;
/// Metres between an adult's ankles as one passes the other.
const PASSING: f32 = 0.145;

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
        let beat_ms = if travels { WALKING_BEAT_MS } else { TURNING_BEAT_MS[usize::from(falls.len() > 2)] };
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
            gait.falls.push(Footfall::at(self.falls[kept].side, spot));
        }
        gait
    }

    /// Radians turned to the left in the last few steps.
    pub fn final_turn(&self) -> f32 {
        self.end().yaw - self.spot(self.last() - 4).yaw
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

    /// From 0 on the spot to 1 in full stride.
    fn pace(&self, body: &Body, beat: f32) -> f32 {
        let step = beat.floor() as isize;
        let (from, to) = (self.stride(body, step), self.stride(body, step + 1));
        from + (to - from) * smoothstep(beat - step as f32)
    }

    /// `upper` is what the hips, the trunk and idle hands do besides, as when the last step runs into sitting down.
    pub fn at(&self, body: &Body, time_ms: f32, upper: &Attitude) -> Carriage {
        let (beat, size, leg) = (time_ms / self.beat_ms - LEAD_IN, body.stature(), body.leg_length());
        let begun = smoothstep((beat + LEAD_IN) / 0.5);
        let under_way = begun * smoothstep((self.last() as f32 + LEAD_OUT - beat) / 0.5);
        let (mut sway, mut dip, mut list) = (0.0, 0.0, 0.0);
        for step in beat.floor() as isize - 1..=beat.floor() as isize + 2 {
            let Some(fall) = self.fall(step) else { continue };
            let (x, sign) = (beat - step as f32, fall.side.sign());
            let momentum = self.stride(body, step - 1).min(1.0);
            // The slower one goes, the further the weight must come over the standing foot.
            sway -= sign * (0.046 - 0.034 * momentum) * size * bump(x + 0.42, 1.0) * begun;
            // In a slow step the hip of the free leg rises, so that the knee need not bend far.
            list -= sign * 1.6 * (1.0 - momentum) * bump(x + 0.58, 0.8) * begun;
            let ahead = 0.41 * fall.spot.position.distance(self.spot(step - 1).position).min(leg);
            dip += 0.95 * (leg - (leg * leg - ahead * ahead).sqrt()) * bump(x - 0.04, 0.56);
        }
        let pace = self.pace(body, beat) * under_way;
        let stride = Stride::at(body, beat + self.falls[0].side.pick(0.0, 1.0));

        // The pelvis stays between the feet for a while, so it turns more evenly than they do.
        let (mut root, earlier) = (self.root(beat), self.root(beat - 0.55).yaw);
        let spin = root.yaw - earlier;
        root.yaw -= 0.4 * spin;
        let crouch = (0.001 * under_way + 0.007 * pace) * size;
        let hips = upper.hips + vec3(sway, -dip - crouch, stride.surge * pace * size);
        let feet = Side::BOTH.map(|side| self.foot(body, side, beat, root, hips));

        // One leans into setting off and into a turn, and back to stop.
        let speeding = (self.pace(body, beat) - self.pace(body, beat - 0.7)) * under_way;
        let lean = Vec3::X * (4.0 * speeding + 4.0 * spin.abs().min(1.0));
        // The chest turns before the hips, and the eyes before both. The arms trail.
        let twist = Vec3::Y * (11.0 * spin).clamp(-10.0, 10.0);
        let mut carriage = Carriage::new(body, root, hips, Vec3::ZERO, feet);
        carriage.pelvis = upper.pelvis + stride.pelvis * pace + 0.4 * lean + Vec3::Z * list;
        carriage.torso = upper.torso + stride.torso * pace + 0.6 * lean + twist - Vec3::Z * (1.5 * list);
        carriage.head = upper.head + stride.head * pace - 0.6 * lean + Vec3::Z * (0.3 * list);
        carriage.swing = stride.swing * pace + 0.4 * spin.clamp(-1.0, 1.0) * (1.0 - pace);
        carriage.pace = pace;
        carriage.laps = upper.laps;
        if beat < self.last() as f32 - 0.6 {
            let lead = if self.travels { 0.9 } else { 1.35 };
            let way = Spot { position: Vec2::ZERO, yaw: (self.root(beat + lead).yaw - root.yaw).clamp(-1.1, 1.1) };
            carriage.look = Some(way.to_world(vec3(0.0, body.joints[Bone::LeftEye].y - 0.45 * size, 4.0 * size)));
        }
        carriage
    }

    /// Where a footfall leaves its foot, or the start before the first.
    fn print(&self, step: isize) -> Spot {
        self.fall(step).map_or(self.start, Footfall::print)
    }

    fn toe_off(&self, body: &Body, step: isize) -> f32 {
        TOE_OFF[0] + (TOE_OFF[1] - TOE_OFF[0]) * self.stride(body, step - 1).min(1.0)
    }

    /// Degrees by which the heel is raised, `x` beats from the foot's landing in `step` and before its toes leave.
    fn heel_rise(&self, body: &Body, step: isize, x: f32) -> f32 {
        let since = |from: f32| ((x - from) / (self.toe_off(body, step) - from)).clamp(0.0, 1.0).powi(3);
        let behind = self.stride(body, step - 1).min(1.0);
        PUSH_OFF * behind * since(HEEL_OFF) + (5.0 + 21.0 * self.stride(body, step)) * (1.0 - behind) * since(COMMITTED)
    }

    /// In the space of `root`, like `hips`.
    fn foot(&self, body: &Body, side: Side, beat: f32, root: Spot, hips: Vec3) -> Foot {
        let (standing, size) = (Foot::standing(body, side), body.stature());
        let toe_in = |step: isize| self.fall(step).map_or(0.0, |fall| fall.toe_in);
        let flat_on = |print: Spot, toe_in: f32| {
            let rotation = Quat::from_rotation_y(print.yaw - root.yaw - toe_in * side.sign()) * standing.rotation;
            let knee = (rotation * Vec3::Z).lerp(Vec3::Z, 0.6);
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
        let toe_off = self.toe_off(body, step);
        if step > self.last() || x <= toe_off {
            let strike = HEEL_STRIKE * self.stride(body, step - 2) * (1.0 - (x + 2.0) / FOOT_FLAT).max(0.0).powi(2);
            let rise = if step > self.last() { 0.0 } else { self.heel_rise(body, step, x) };
            return rolled(flat_on(from, toe_in(step - 2)), strike - rise);
        }

        let (done, to) = (1.0 - x / toe_off, self.print(step));
        let (stride, arch) = (self.stride(body, step), (PI * done).sin());
        let travelled = 0.45 * ease(done) + 0.55 * smoothstep(done);
        let turned_in = toe_in(step - 2) + (toe_in(step) - toe_in(step - 2)) * travelled;
        let mut flat = flat_on(from.lerp(to, travelled), turned_in - (SWING_OUT * stride * arch * arch).to_radians());
        let other = root.to_own(self.print(step - 1).to_world(Foot::standing(body, side.opposite()).ankle));
        let outward = Spot { yaw: self.print(step - 1).yaw - root.yaw, ..root }.rotation() * Vec3::X * side.sign();
        let (nearest, swerve) =
            swerve([from, to].map(|print| flat_on(print, 0.0).ankle), other, outward, PASSING * size);
        flat.ankle += swerve * bump(travelled - nearest, if travelled < nearest { nearest } else { 1.0 - nearest });

        let push = self.heel_rise(body, step, toe_off);
        let degrees = hermite(-push, -3.4 * push, HEEL_STRIKE * stride, -3.6 * HEEL_STRIKE * stride, done);
        let mut foot = rolled(flat, degrees);
        foot.toes *= 1.0 - smoothstep(done / 0.8);
        // In the air, the change from rolling over the ball to rolling over the heel has no corner.
        let rounding = 0.065 * (degrees.hypot(14.0 * arch) - degrees.abs()).to_radians();
        let lift = (0.026 + 0.008 * stride) * arch * (1.0 + 0.25 * (2.0 * PI * done).cos() + 0.3 * (PI * done).cos());
        // After a full push the heel flies up behind.
        let kick =
            0.058 * self.stride(body, step - 1).min(1.0) * bump(done - 0.24, if done < 0.24 { 0.24 } else { 0.36 });
        foot.ankle.y += (lift + kick + rounding) * size;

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
                let carriage =
                    if time_ms < stop_ms { &whole } else { &halted }.at(&body, time_ms, &Attitude::standing(&body));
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
