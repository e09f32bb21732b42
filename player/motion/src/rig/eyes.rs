//! Stylised eyes are flat and wide, with their pivots deep in the head. Turned as far as the gaze, they would leave it.

use glam::{Quat, Vec3, vec3};

use crate::{Body, Bone, Joints, Side, trunk};

/// Degrees of gaze at which such eyes are at their limit.
const FULL_GAZE: f32 = 40.0;

/// How the gaze in one direction shows: in proportion, up to `output` at `gaze` degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyeRange {
    pub gaze: f32,
    /// Degrees of a bone, or the weight of a morph.
    pub output: f32,
}

impl EyeRange {
    pub(crate) fn show(self, degrees: f32) -> f32 {
        (degrees / self.gaze).clamp(0.0, 1.0) * self.output
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyeReach {
    pub inward: EyeRange,
    pub outward: EyeRange,
    pub down: EyeRange,
    pub up: EyeRange,
}

impl EyeReach {
    pub const FIXED: EyeReach = EyeReach::all(FULL_GAZE, 0.0);
    /// Of ARKit's shapes.
    pub(crate) const MORPHS: EyeReach = EyeReach::all(35.0, 1.0);

    const fn all(gaze: f32, output: f32) -> EyeReach {
        let range = EyeRange { gaze, output };
        EyeReach { inward: range, outward: range, down: range, up: range }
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
        (0.0..0.65).contains(&roundness).then(|| EyeReach::all(FULL_GAZE, FULL_GAZE * roundness.max(0.2)))
    }

    /// Of the eye's bone, in character space.
    pub(super) fn rotation(&self, side: Side, joints: &Joints) -> Quat {
        let head = joints.rotations[Bone::Head];
        let ahead = head.inverse() * joints.rotations[side.eye()] * Vec3::Z;
        let (down, left) = ((-ahead.y).atan2(ahead.x.hypot(ahead.z)), ahead.x.atan2(ahead.z));
        let shown = |radians: f32, range: EyeRange| range.show(radians.to_degrees().abs()).copysign(radians);
        let down = shown(down, if down > 0.0 { self.down } else { self.up });
        let left = shown(left, if left * side.sign() > 0.0 { self.outward } else { self.inward });
        head * trunk::rotation(vec3(down, left, 0.0))
    }
}
