//! Keeps the feet where they are planted, whatever the pelvis does.

use glam::{Quat, Vec3, vec3};

use crate::curve::smoothstep;
use crate::foot::Foot;
use crate::form::Stance;
use crate::ik::Limb;
use crate::pose::blend_rotation;
use crate::{Body, Bone, Joints, Pose, Side, trunk};

/// How straight a leg gets, as a share of its length. A straighter knee would snap.
const STRAIGHTEST: f32 = 0.999;
/// Degrees by which a straight knee points inward of a bent one, and the share of its length that a leg has lost by then.
const KNEE_INWARD: f32 = 19.0;
const BENT: f32 = 0.02;

/// Moves the pelvis as the stance says. The spine curves the other way, so that the head stays over the feet.
pub(super) fn take_stance(body: &Body, stance: &Stance, pose: &mut Pose) {
    pose.hips_offset += stance.shift * body.centimetre();
    pose.rotations[Bone::Hips] = trunk::rotation(stance.pelvis) * pose.rotations[Bone::Hips];
    trunk::add(pose, trunk::TORSO, stance.pelvis * vec3(0.0, -0.5, -1.45));
    trunk::add(pose, trunk::HEAD, stance.pelvis * vec3(0.0, -0.5, 0.4));
}

/// Lowers the pelvis until both legs reach their feet. `weight` is how far they are planted, and `slack` the share of
/// its length that the straighter leg leaves unused.
pub(super) fn lower_to_reach(body: &Body, feet: &[Foot; 2], weight: f32, slack: f32, pose: &mut Pose) {
    let hips = body.joints[Bone::Hips];
    let [left, right] = Side::BOTH.map(|side| {
        let socket = hips + pose.hips_offset + pose.rotations[Bone::Hips] * (body.joints[side.upper_leg()] - hips);
        let leg = socket - feet[side as usize].ankle;
        let length = (STRAIGHTEST - slack) * (body.length_to(side.lower_leg()) + body.length_to(side.foot()));
        leg.y - (length * length - leg.x * leg.x - leg.z * leg.z).max(0.0).sqrt()
    });
    // A rounded maximum, so that the weight passes from leg to leg without a bump.
    let rounded_max = |a: f32, b: f32| (a + b + (a - b).hypot(0.15 * body.centimetre())) / 2.0;
    pose.hips_offset.y -= rounded_max(rounded_max(left, right), 0.0) * weight;
}

/// Between a clip's legs and planted ones, the blend can dip a foot into the floor. This lifts the body out.
pub(super) fn keep_above_floor(body: &Body, floor: f32, planted: f32, pose: &mut Pose, joints: &mut Joints) {
    let blending = (20.0 * planted * (1.0 - planted)).min(1.0);
    if blending > 0.0 {
        let lift = (floor - joints.clearance(body)).max(0.0) * blending;
        pose.hips_offset.y += lift;
        joints.positions.0.iter_mut().for_each(|position| position.y += lift);
    }
}

/// The way that the knee of one who stands points, to the left in radians: inward while it is straight, and over the
/// toes as it bends. `joints` holds the posed pelvis.
pub(super) fn knee_turn(body: &Body, side: Side, foot: &Foot, joints: &Joints) -> f32 {
    let socket = joints.carry(body, Bone::Hips, body.joints[side.upper_leg()]);
    let length = body.length_to(side.lower_leg()) + body.length_to(side.foot());
    let straight = 1.0 - smoothstep((1.0 - socket.distance(foot.ankle) / length) / BENT);
    // Knees also go with the pelvis as it turns.
    0.55 * (joints.rotations[Bone::Hips] * Vec3::Z).x - side.sign() * straight * KNEE_INWARD.to_radians()
}

/// Bends a leg to its foot. `joints` holds the posed pelvis, and is updated.
pub(super) fn plant(body: &Body, side: Side, foot: &Foot, weight: f32, pose: &mut Pose, joints: &mut Joints) {
    let limb = Limb {
        upper: body.length_to(side.lower_leg()),
        lower: body.length_to(side.foot()),
        axis: Vec3::NEG_Y,
        fold: Vec3::NEG_Z,
        max_bend: 158.0_f32.to_radians(),
    };
    let socket = joints.carry(body, Bone::Hips, body.joints[side.upper_leg()]);
    let (upper, bend) = limb.solve(foot.ankle - socket, foot.knee);
    let solved = [
        joints.rotations[Bone::Hips].inverse() * upper,
        limb.hinge(bend),
        (upper * limb.hinge(bend)).inverse() * foot.rotation,
        Quat::from_rotation_x(-foot.toes),
    ];
    for (bone, rotation) in side.leg().iter().zip(solved) {
        pose.rotations[bone] = blend_rotation(bone, pose.rotations[bone], rotation, weight);
    }
    joints.update(body, pose, side.leg());
}
