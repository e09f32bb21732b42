//! Fits a blended arm to the posed body: it hangs by its weight, follows what it touches, and stays outside the skin.

use glam::{Quat, Vec3, Vec4};

use crate::arm::move_wrist;
use crate::landmark::Anchor;
use crate::shape::Volume;
use crate::{Body, Bone, Joints, Pose, Side};

/// Arms are solved on an upright trunk and carried by the chest; this gives them to their real carriers.
/// It neither needs nor updates the joints of the fingers.
pub(super) fn anchor(body: &Body, side: Side, anchor: Anchor, pose: &mut Pose, joints: &mut Joints) {
    let chest = joints.rotations[Bone::UpperChest];
    if anchor.hang > 0.0 {
        let heading = Quat::from_vec4(Vec4::new(0.0, chest.y, 0.0, chest.w).normalize_or(Vec4::W));
        let untilt = heading * chest.inverse();
        let hanging = Quat::IDENTITY.slerp(untilt, 0.85 * anchor.hang) * joints.rotations[side.upper_arm()];
        pose.rotations[side.upper_arm()] = (joints.rotations[side.shoulder()].inverse() * hanging).normalize();
        joints.update(body, pose, side.arm_without_fingers());
    }
    if anchor.head + anchor.hips > 0.0 {
        let (wrist, hand) = (joints.positions[side.hand()], joints.rotations[side.hand()]);
        let upright = joints.uncarry(body, Bone::UpperChest, wrist);
        let (mut place, mut turned) = (wrist, hand);
        for (carrier, share) in [(Bone::Head, anchor.head), (Bone::Hips, anchor.hips)] {
            place += (joints.carry(body, carrier, upright) - wrist) * share;
            turned = Quat::IDENTITY.slerp(joints.rotations[carrier] * chest.inverse(), share) * turned;
        }
        move_wrist(body, side, place, pose, joints);
        // The wrist makes up for the arm only so far.
        let wanted = joints.rotations[side.lower_arm()].inverse() * turned;
        pose.rotations[side.hand()] = pose.rotations[side.hand()].rotate_towards(wanted, 0.35).normalize();
        joints.update(body, pose, side.arm_without_fingers());
    }
}

/// Moves the hand out of head and torso, and says whether it is sure to be there.
pub(super) fn keep_outside(body: &Body, side: Side, pose: &mut Pose, joints: &mut Joints) -> bool {
    let cm = body.centimetre();
    for _ in 0..4 {
        let wrist = joints.positions[side.hand()];
        let knuckles = [1, 4].map(|finger| (joints.positions[side.finger(finger)[0]], 1.0));
        let tips = [0, 1, 2, 3, 4].map(|finger| (joints.fingertip(body, side, finger), 0.6));
        let points = [(wrist, 1.8)].into_iter().chain(knuckles).chain(tips);
        let volume = Volume::new(body, joints);
        let push = points.fold(Vec3::ZERO, |push, (point, margin)| push + volume.way_out(point + push, margin * cm));
        if push.length() < 0.01 * cm {
            return true;
        }
        move_wrist(body, side, wrist + push, pose, joints);
    }
    false
}
