//! PML's positions, angles and scales as transforms.

use glam::{EulerRot, Quat, Vec3};
use pml_motion::Transform;
use pml_schema::Placement;

/// Degrees about the world's Z axis, then X, then Y, so that the Y angle is always the heading.
pub(crate) fn rotation(degrees: [f32; 3]) -> Quat {
    let [x, y, z] = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

pub(crate) fn transform(placement: &Placement) -> Transform {
    Transform {
        translation: placement.position.map_or(Vec3::ZERO, Vec3::from),
        rotation: placement.rotation.map_or(Quat::IDENTITY, rotation),
        scale: placement.scale.map_or(Vec3::ONE, Vec3::from),
    }
}
