//! A pose of the normalised humanoid, and where it puts each joint.

use glam::{Quat, Vec3};

use crate::{Body, Bone, BoneSet, PerBone, Side};

/// Rotations relative to the T-pose, which faces +Z with its palms down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Each relative to the bone's parent. In the T-pose every bone's axes are the character's.
    pub rotations: PerBone<Quat>,
    /// From the T-pose's hips, in metres of character space.
    pub hips_offset: Vec3,
}

impl Pose {
    pub(crate) const T_POSE: Pose = Pose { rotations: PerBone::splat(Quat::IDENTITY), hips_offset: Vec3::ZERO };
}

/// Blends two rotations of `bone` through the middle of its range.
///
/// The shortest way would flip when the two are half a turn apart, and could take a joint where it cannot go.
pub(crate) fn blend_rotation(bone: Bone, from: Quat, to: Quat, amount: f32) -> Quat {
    let (from, to) = (canonical(bone, from), canonical(bone, to));
    (from * (1.0 - amount) + to * amount).normalize()
}

/// Of the two quaternions for a rotation, the one nearer to the middle of the bone's range.
pub(crate) fn canonical(bone: Bone, rotation: Quat) -> Quat {
    let middle = match bone {
        Bone::LeftUpperArm => Quat::from_xyzw(-0.2, -0.3, -0.25, 0.9),
        Bone::RightUpperArm => Quat::from_xyzw(-0.2, 0.3, 0.25, 0.9),
        _ => Quat::IDENTITY,
    };
    if rotation.dot(middle) < 0.0 { -rotation } else { rotation }
}

/// Every bone's position and rotation in character space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joints {
    /// Metres.
    pub positions: PerBone<Vec3>,
    pub rotations: PerBone<Quat>,
}

impl Joints {
    pub fn new(body: &Body, pose: &Pose) -> Joints {
        let mut joints = Joints { positions: PerBone::splat(Vec3::ZERO), rotations: pose.rotations };
        joints.update(body, pose, BoneSet::ALL);
        joints
    }

    /// Places `bones` anew; their ancestors outside the set must be up to date.
    pub fn update(&mut self, body: &Body, pose: &Pose, bones: BoneSet) {
        for bone in bones.iter() {
            if let Some(parent) = bone.parent() {
                self.positions[bone] = self.carry(body, parent, body.joints[bone]);
                self.rotations[bone] = self.rotations[parent] * pose.rotations[bone];
            } else {
                self.positions[bone] = body.joints[bone] + pose.hips_offset;
                self.rotations[bone] = pose.rotations[bone];
            }
        }
    }

    /// Where `bone` has taken a point of the T-pose.
    pub(crate) fn carry(&self, body: &Body, bone: Bone, point: Vec3) -> Vec3 {
        self.positions[bone] + self.rotations[bone] * (point - body.joints[bone])
    }

    /// The inverse of [`Joints::carry`].
    pub(crate) fn uncarry(&self, body: &Body, bone: Bone, point: Vec3) -> Vec3 {
        body.joints[bone] + self.rotations[bone].inverse() * (point - self.positions[bone])
    }

    pub fn between_eyes(&self) -> Vec3 {
        self.positions[Bone::LeftEye].midpoint(self.positions[Bone::RightEye])
    }

    /// Finger 0 is the thumb.
    pub fn fingertip(&self, body: &Body, side: Side, finger: usize) -> Vec3 {
        let [_, middle, last] = side.finger(finger);
        self.carry(body, last, body.joints[last] + (body.joints[last] - body.joints[middle]) * 0.9)
    }
}
