//! The proportions of one humanoid, in its T-pose.

use glam::{Vec3, vec3};

use crate::{Bone, BoneSet, PerBone, Shape, Side};

/// Shoulder to wrist on the adult whose centimetres the gesticon is written in, in metres.
const REFERENCE_ARM: f32 = 0.52;

/// The direction of the left thumb in the T-pose.
pub(crate) const THUMB: Vec3 = vec3(0.742, -0.259, 0.618);

#[derive(Clone, Debug)]
pub struct Body {
    /// Metres of character space, soles on y = 0. Bones that the model lacks get a likely place.
    pub joints: PerBone<Vec3>,
    /// The bones that the model has.
    pub present: BoneSet,
    pub shape: Shape,
    /// Y at which a bust ends. It is 0 for a body with legs.
    pub bottom: f32,
}

impl Body {
    /// `joints` must hold every required bone. `surface` is T-pose points of the skin, each with its bone.
    pub(crate) fn new(joints: &PerBone<Option<Vec3>>, surface: &[(Vec3, Bone)]) -> Body {
        let mut present = BoneSet::EMPTY;
        let mut filled = PerBone(joints.0.map(Option::unwrap_or_default));
        for bone in Bone::ALL {
            match joints[bone] {
                Some(_) => present.insert(bone),
                None => filled[bone] = likely_place(bone, &filled),
            }
        }
        let shape = Shape::measure(&filled, surface);
        if !(present.contains(Bone::LeftEye) && present.contains(Bone::RightEye)) {
            for side in Side::BOTH {
                filled[side.eye()] = shape.head_centre + shape.head_radii * vec3(0.4 * side.sign(), 0.0, 0.7);
            }
        }
        Body { joints: filled, present, shape, bottom: 0.0 }
    }

    /// Of the bones that it was made with, the others only stand in for what a bust lacks.
    pub(crate) fn keep_only(&mut self, is_real: impl Fn(Bone) -> bool, surface: &[(Vec3, Bone)]) {
        self.present = BoneSet::EMPTY;
        Bone::ALL.into_iter().filter(|&bone| is_real(bone)).for_each(|bone| self.present.insert(bone));
        if (self.present & BoneSet::LEGS).is_empty() {
            let trunk = surface.iter().filter(|(_, bone)| *bone <= Bone::Jaw);
            self.bottom = trunk.map(|(point, _)| point.y).reduce(f32::min).unwrap_or(0.0).max(0.0);
        }
    }

    /// Whether it has every required bone, which a bust has not.
    pub fn is_whole(&self) -> bool {
        Bone::ALL.into_iter().all(|bone| !bone.is_required() || self.present.contains(bone))
    }

    /// Whether it ends above the chest.
    pub(crate) fn is_lone_head(&self) -> bool {
        self.bottom > self.joints[Bone::UpperChest].y
    }

    /// An adult of 1.72 m, for when there is no model at hand.
    pub fn average() -> Body {
        let mut joints = PerBone::splat(None);
        joints[Bone::Hips] = Some(vec3(0.0, 0.96, 0.0));
        joints[Bone::Spine] = Some(vec3(0.0, 1.05, -0.01));
        joints[Bone::Head] = Some(vec3(0.0, 1.57, 0.01));
        for side in Side::BOTH {
            let mut put = |bone: Bone, x: f32, y: f32| joints[bone] = Some(vec3(x * side.sign(), y, -0.01));
            put(side.upper_arm(), 0.18, 1.39);
            put(side.lower_arm(), 0.45, 1.39);
            put(side.hand(), 0.70, 1.39);
            put(side.upper_leg(), 0.095, 0.91);
            put(side.lower_leg(), 0.095, 0.49);
            put(side.foot(), 0.095, 0.075);
        }
        Body { present: BoneSet::ALL, ..Body::new(&joints, &[]) }
    }

    /// The distance from a joint to its parent, in metres.
    pub(crate) fn length_to(&self, bone: Bone) -> f32 {
        bone.parent().map_or(0.0, |parent| self.joints[bone].distance(self.joints[parent]))
    }

    pub fn arm_length(&self) -> f32 {
        self.length_to(Bone::LeftLowerArm) + self.length_to(Bone::LeftHand)
    }

    pub fn leg_length(&self) -> f32 {
        self.length_to(Bone::LeftLowerLeg) + self.length_to(Bone::LeftFoot)
    }

    /// Metres in one body centimetre, which is 1/52 of this body's arm.
    pub(crate) fn centimetre(&self) -> f32 {
        0.01 * self.arm_length() / REFERENCE_ARM
    }

    /// To the top of the head, in metres.
    pub fn height(&self) -> f32 {
        self.shape.head_centre.y + self.shape.head_radii.y
    }
}

/// Where an optional bone would be, given the required bones and the optional ones before it.
fn likely_place(bone: Bone, joints: &PerBone<Vec3>) -> Vec3 {
    let parent = bone.parent().map_or(Vec3::ZERO, |parent| joints[parent]);
    let head = joints[Bone::Head];
    let unit = joints[Bone::LeftUpperArm].distance(joints[Bone::LeftHand]) / REFERENCE_ARM;
    for side in Side::BOTH {
        let sided = |x: f32, y: f32, z: f32| vec3(x * side.sign(), y, z) * unit;
        if bone == side.shoulder() {
            let arm = joints[side.upper_arm()];
            return arm.with_x(parent.x + (arm.x - parent.x) * 0.2);
        }
        if bone == side.toes() {
            return parent.with_y(parent.y * 0.25) + sided(0.0, 0.0, 0.13);
        }
        for finger in 0..5 {
            let Some(joint) = side.finger(finger).iter().position(|&other| other == bone) else { continue };
            return parent
                + match (finger, joint) {
                    (0, 0) => sided(0.025, -0.01, 0.02),
                    (0, _) => sided(THUMB.x, THUMB.y, THUMB.z) * 0.035,
                    (_, 0) => sided(0.09, 0.0, 0.05 - 0.02 * finger as f32),
                    (_, 1) => sided(0.036, 0.0, 0.0),
                    _ => sided(0.024, 0.0, 0.0),
                };
        }
    }
    match bone {
        Bone::Chest => parent.lerp(head, 0.22),
        Bone::UpperChest => parent.lerp(head, 0.3),
        Bone::Neck => parent.lerp(head, 0.68),
        _ => head,
    }
}
