//! Angles of pelvis, torso and head, shared out among their bones.

use glam::{Quat, Vec3};

use crate::{Bone, Pose};

/// Bones with their shares of an angle.
pub(crate) type Chain = [(Bone, f32)];

pub(crate) const TORSO: &Chain = &[(Bone::Spine, 0.3), (Bone::Chest, 0.35), (Bone::UpperChest, 0.35)];
pub(crate) const HEAD: &Chain = &[(Bone::Neck, 0.4), (Bone::Head, 0.6)];

/// `degrees` bends forward, turns to the left and leans to the left.
pub(crate) fn rotation(degrees: Vec3) -> Quat {
    let [bend, turn, lean] = degrees.to_array().map(f32::to_radians);
    Quat::from_rotation_y(turn) * Quat::from_rotation_x(bend) * Quat::from_rotation_z(-lean)
}

/// Adds `degrees` to whatever the chain does.
pub(crate) fn add(pose: &mut Pose, chain: &Chain, degrees: Vec3) {
    for &(bone, share) in chain {
        pose.rotations[bone] = rotation(degrees * share) * pose.rotations[bone];
    }
}
