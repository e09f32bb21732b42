//! Stylised eyes are flat and wide, with their pivots deep in the head. Turned as far as the gaze, they would leave it.

use glam::{Quat, Vec3, vec3};

use crate::{Body, Bone, Joints, Side, trunk};

/// Degrees of gaze at which such eyes are at their limit.
const FULL_GAZE: f32 = 40.0;

/// How many degrees an eye's bone turns at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyeReach {
    pub inward: f32,
    pub outward: f32,
    pub down: f32,
    pub up: f32,
}

impl EyeReach {
    pub const FIXED: EyeReach = EyeReach::all(0.0);

    const fn all(degrees: f32) -> EyeReach {
        EyeReach { inward: degrees, outward: degrees, down: degrees, up: degrees }
    }

    /// From how far the iris is from its pivot. `None` for eyeballs like a person's.
    pub(super) fn measure(body: &Body, surface: &[(Vec3, Bone)]) -> Option<EyeReach> {
        let pivot = body.joints[Bone::LeftEye];
        let eye = surface.iter().filter(|(_, bone)| *bone == Bone::LeftEye).map(|(point, _)| (*point, *point));
        let Some((low, high)) = eye.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            // Bones that carry nothing leave the gaze to morphs.
            return (!surface.is_empty() && body.present.contains(Bone::LeftEye)).then_some(EyeReach::FIXED);
        };
        // A ball's front is half its height from its pivot.
        let roundness = (high.y - low.y) / 2.0 / (high.z - pivot.z);
        (0.0..0.65).contains(&roundness).then(|| EyeReach::all(FULL_GAZE * roundness.max(0.2)))
    }

    /// Of the eye's bone, in character space.
    pub(super) fn rotation(&self, side: Side, joints: &Joints) -> Quat {
        let head = joints.rotations[Bone::Head];
        let ahead = head.inverse() * joints.rotations[side.eye()] * Vec3::Z;
        let (down, left) = ((-ahead.y).atan2(ahead.x.hypot(ahead.z)), ahead.x.atan2(ahead.z));
        let shown = |radians: f32, most: f32| (radians.to_degrees() * (most / FULL_GAZE).min(1.0)).min(most).max(-most);
        let down = shown(down, if down > 0.0 { self.down } else { self.up });
        let left = shown(left, if left * side.sign() > 0.0 { self.outward } else { self.inward });
        head * trunk::rotation(vec3(down, left, 0.0))
    }
}
