//! The last guard against a jump: however animations start, stop and overlap, no limb moves faster than a person's can.

use crate::pose::blend_rotation;
use crate::{Body, Bone, BoneSet, Joints, Pose, Side};

/// The pose that was shown last, and the time since.
pub(super) struct LastPose {
    pub pose: Pose,
    pub joints: Joints,
    /// `None` in the first frame, which is not held back.
    pub since_ms: Option<f32>,
}

/// Speeds a second, in character space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub degrees: f32,
    pub metres: f32,
}

pub(super) const TRUNK: Limit = Limit { degrees: 700.0, metres: 3.0 };
pub(super) const ARM: Limit = Limit { degrees: 900.0, metres: 3.4 };
/// For an arm that is being kept out of the body, which comes before looking unhurried.
pub(super) const ARM_AT_MOST: Limit = Limit { degrees: 1080.0, metres: 4.3 };
pub(super) const LEG: Limit = Limit { degrees: 1000.0, metres: 8.0 };

impl LastPose {
    /// Holds `bones` back toward what was shown until they are within `limit`, and updates their joints.
    /// Says whether they had to be.
    pub fn hold_back(&self, body: &Body, bones: BoneSet, limit: Limit, pose: &mut Pose, joints: &mut Joints) -> bool {
        let Some(since_ms) = self.since_ms else { return false };
        let seconds = (since_ms / 1000.0).max(1e-6);
        let all_but_fingers = BoneSet::span(Bone::Hips, Bone::LeftHand) | Side::Right.arm_without_fingers();
        for round in 0..5 {
            // Both squared: the sine of half the widest turn, and the longest move.
            let (mut sine, mut metres) = (0.0_f32, 0.0_f32);
            for bone in (bones & all_but_fingers).iter() {
                sine =
                    sine.max((self.joints.rotations[bone].inverse() * joints.rotations[bone]).xyz().length_squared());
                metres = metres.max(self.joints.positions[bone].distance_squared(joints.positions[bone]));
            }
            let degrees = 2.0 * sine.sqrt().min(1.0).asin().to_degrees();
            let excess = (degrees / limit.degrees).max(metres.sqrt() / limit.metres) / seconds;
            if excess <= 1.02 {
                return round > 0;
            }
            for bone in bones.iter() {
                let mut shown = self.pose.rotations[bone];
                // An outstretched arm on a turning body is too fast even if it keeps its pose, so it trails behind.
                if let Some(side) = Side::BOTH.into_iter().find(|side| round > 0 && bone == side.upper_arm()) {
                    let clavicle = joints.rotations[Bone::UpperChest] * pose.rotations[side.shoulder()];
                    shown = clavicle.inverse() * self.joints.rotations[bone];
                }
                pose.rotations[bone] = blend_rotation(bone, shown, pose.rotations[bone], 1.0 / excess);
            }
            if bones.contains(Bone::Hips) {
                pose.hips_offset = self.pose.hips_offset.lerp(pose.hips_offset, 1.0 / excess);
            }
            joints.update(body, pose, bones);
        }
        true
    }
}
