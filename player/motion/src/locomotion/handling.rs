//! Bending or crouching until a hand reaches a point, to take an object there or to leave one.

use glam::{Quat, Vec3, vec3};

use super::Spot;
use super::keys::{Attitude, Keys, Palm};
use crate::curve::smoothstep;
use crate::foot::Foot;
use crate::{Body, Bone, BoneSet, Joints, Pose, Side, trunk};

/// The deepest crouch as a share of the leg's length, and the deepest bend in degrees.
const DEEPEST: f32 = 0.7;
const FURTHEST_BEND: f32 = 92.0;
/// From the hip to the ankle of a folded leg, as a share of its length.
const FOLDED: f32 = 0.22;
/// From the shoulder to the palm, as shares of the arm's length: at ease, and at most.
const EASY_REACH: f32 = 0.98;
const FULL_REACH: f32 = 1.1;

/// How a hand takes hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grasp {
    /// As of a cup.
    FromTheSide,
    /// Palm down, as of a book that lies flat.
    FromAbove,
}

impl Grasp {
    /// The hand's rotation from holding a cup upright with the fingers ahead.
    pub fn roll(self, side: Side) -> Quat {
        Quat::from_rotation_z(if self == Grasp::FromAbove { side.sign() * std::f32::consts::FRAC_PI_2 } else { 0.0 })
    }
}

/// `depth` and `bend` go from 0 to 1.
pub(super) fn stooped(body: &Body, from: &Attitude, side: Side, depth: f32, bend: f32) -> Attitude {
    let (leg, degrees) = (body.leg_length(), bend * FURTHEST_BEND);
    let mut key = from.bent(from.pelvis.x + 0.52 * degrees, from.torso.x + 0.48 * degrees);
    // The reaching shoulder comes forward and down.
    key.torso += vec3(0.0, -6.0 - 28.0 * bend, 8.0 * bend) * vec3(1.0, side.sign(), side.sign());
    key.head.x = -0.3 * degrees;
    if from.laps[0].weight > 0.0 {
        return key;
    }
    let kneeling = smoothstep((depth - 0.3) / 0.3);
    key.hips -= vec3(0.0, depth * DEEPEST + 0.02 * bend, 0.12 * bend + 0.12 * smoothstep(depth / 0.4)) * leg;
    key = key.on_lap(smoothstep((depth + 0.5 * bend - 0.3) / 0.3), 0.8);
    key.legs[side.opposite() as usize].knee = vec3(-0.3 * side.sign(), depth, 1.0);
    // In a deep crouch the free hand hangs beside the front knee.
    let place = vec3(-0.3 * side.sign(), 0.3, 0.34) * body.stature();
    let weight = smoothstep((depth - 0.45) / 0.3);
    key.hands[side.opposite() as usize] =
        Palm { weight, place, facing: Vec3::X * side.sign(), fingers: vec3(0.0, -1.0, 0.7) };
    let back = &mut key.legs[side as usize];
    back.ankle.z -= 0.42 * leg * kneeling;
    back.angles.z = 58.0 * depth * kneeling;
    // A knee folds only so far, and a long foot lifts its heel close to the hip.
    let hip = trunk::rotation(key.pelvis) * (body.joints[side.upper_leg()] - body.joints[Bone::Hips]);
    let unlike = body.length_to(side.lower_leg()) - body.length_to(side.foot());
    for _ in 0..20 {
        let foot = Foot { ankle: back.ankle, ..Foot::standing(body, side) }.rolled(body, side, -back.angles.z);
        if foot.ankle.distance(key.hips + hip) >= unlike.hypot(FOLDED * leg) {
            break;
        }
        (back.angles.z, key.hips.y) = (0.96 * back.angles.z, key.hips.y + 0.003 * leg);
    }
    key
}

fn shoulder(body: &Body, key: &Attitude, side: Side) -> Vec3 {
    let mut pose = Pose::T_POSE;
    pose.rotations[Bone::Hips] = trunk::rotation(key.pelvis);
    trunk::add(&mut pose, trunk::TORSO, key.torso);
    let mut joints = Joints { positions: body.joints, rotations: pose.rotations };
    joints.update(body, &pose, BoneSet::span(Bone::Hips, Bone::UpperChest));
    let carriage = key.carriage(body, Spot::default());
    carriage.translation + carriage.rotation * joints.carry(body, Bone::UpperChest, body.joints[side.upper_arm()])
}

/// The least depth and bend that bring the palm to `point`, if any do. One who sits can only bend.
pub(super) fn effort(body: &Body, from: &Attitude, side: Side, point: Vec3) -> Option<(f32, f32)> {
    let (depths, bends) = if from.laps[0].weight > 0.0 { (0, 6) } else { (10, 12) };
    let all = (0..=depths).flat_map(|depth| (0..=bends).map(move |bend| (depth as f32 / 10.0, bend as f32 / 12.0)));
    let costed = all.filter_map(|(depth, bend)| {
        let reach = shoulder(body, &stooped(body, from, side, depth, bend), side).distance(point) / body.arm_length();
        let cost = 1.7 * bend * bend + depth * (1.1 + 0.1 * depth) + 3.0 * (reach - EASY_REACH).max(0.0);
        (reach <= FULL_REACH).then_some((cost, (depth, bend)))
    });
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, effort)| effort)
}

/// There and back, and the moment at which the object changes hands. `point` is where the palm goes.
pub(super) fn reach(body: &Body, from: Attitude, side: Side, grasp: Grasp, point: Vec3) -> Option<(Keys, f32)> {
    let (depth, bend) = effort(body, &from, side, point)?;
    let (there, size) = (stooped(body, &from, side, depth, bend), body.stature());
    let way = (point - shoulder(body, &there, side)).normalize_or(Vec3::Z);
    let turn = trunk::rotation(from.axis);
    let (fingers, inward) = (way + turn * Vec3::Z * 0.7, turn * Vec3::NEG_X * side.sign());
    let facing = turn * grasp.roll(side) * Vec3::NEG_X * side.sign();
    let fingers = if grasp == Grasp::FromAbove { fingers.with_y(-0.1) } else { fingers };
    let hand = |mut key: Attitude, place: Vec3, weight: f32| {
        key.hands[side as usize] = Palm { weight, place, facing, fingers };
        key
    };
    // On the way the hand is lifted clear of whatever the object stands on.
    let mut halfway = stooped(body, &from, side, 0.45 * depth, 0.6 * bend);
    let (stepped, home) = (there.legs[side as usize].ankle, from.legs[side as usize].ankle);
    halfway.legs[side as usize].ankle = stepped;
    halfway.legs[side as usize].angles.z = 0.6 * there.legs[side as usize].angles.z;
    let near = shoulder(body, &halfway, side) + turn * vec3(0.05 * side.sign(), -0.65, 0.45) * body.arm_length();
    let over = near.lerp(point, 0.45) - inward * (0.03 * size);
    let halfway = hand(halfway, over.with_y(over.y.max(point.y + 0.07 * size)), 1.0);
    let mut setting_off = hand(stooped(body, &from, side, 0.1 * depth, 0.22 * bend), near, 0.45);
    setting_off.torso = from.torso.lerp(halfway.torso, 0.4);
    let lift = if stepped == home { 0.0 } else { 0.05 * size };
    setting_off.legs[side as usize].ankle = home.midpoint(stepped) + Vec3::Y * lift;

    let arrival = 1050.0 + 450.0 * depth + 150.0 * bend;
    let (leaving, there) = (arrival + 260.0, hand(there, point, 1.0));
    let keys = vec![
        (0.0, from),
        (0.26 * arrival, setting_off),
        (0.55 * arrival, halfway),
        (arrival, there),
        (leaving, there),
        (leaving + 0.45 * arrival, halfway),
        (leaving + 0.72 * arrival, setting_off),
        (leaving + arrival, from),
    ];
    Some((Keys::new(keys), arrival + 60.0))
}
