//! Angles of pelvis, torso and head, shared out among their bones.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, Vec3A, Vec4};

use crate::{Bone, Pose};

/// Bones with their shares of an angle.
pub(crate) type Chain = [(Bone, f32)];

pub(crate) const TORSO: &Chain = &[(Bone::Spine, 0.3), (Bone::Chest, 0.35), (Bone::UpperChest, 0.35)];
pub(crate) const HEAD: &Chain = &[(Bone::Neck, 0.4), (Bone::Head, 0.6)];

/// `degrees` bends forward, turns to the left and leans to the left.
pub(crate) fn rotation(degrees: Vec3) -> Quat {
    let (sin, cos) = sin_cos(Vec3A::from(degrees) * (0.5_f32.to_radians() * Vec3A::new(1.0, 1.0, -1.0)));
    // About Y, then X, then Z, multiplied out.
    let (turned, tipped) = (cos.y * sin.x, sin.y * cos.x);
    let (both, neither) = (sin.y * sin.x, cos.y * cos.x);
    Quat::from_vec4(
        Vec4::new(turned, tipped, -both, neither) * cos.z + Vec4::new(tipped, -turned, neither, both) * sin.z,
    )
}

/// All three at once. Within a quarter turn, which is nearly always, their series are exact to the last digit or two.
fn sin_cos(radians: Vec3A) -> (Vec3A, Vec3A) {
    if radians.abs().max_element() > FRAC_PI_2 {
        return (radians.map(f32::sin), radians.map(f32::cos));
    }
    let x2 = radians * radians;
    let term = |inner: Vec3A, divisor: f32| 1.0 - x2 * (1.0 / divisor) * inner;
    let sin = term(term(term(term(term(Vec3A::ONE, 110.0), 72.0), 42.0), 20.0), 6.0) * radians;
    let cos = term(term(term(term(term(term(Vec3A::ONE, 132.0), 90.0), 56.0), 30.0), 12.0), 2.0);
    (sin, cos)
}

/// Adds `degrees` to whatever the chain does.
pub(crate) fn add(pose: &mut Pose, chain: &Chain, degrees: Vec3) {
    for &(bone, share) in chain {
        pose.rotations[bone] = rotation(degrees * share) * pose.rotations[bone];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_is_a_turn_of_a_bend_of_a_lean_at_any_angle() {
        let mut random = fastrand::Rng::with_seed(1);
        for reach in [2.0, 180.0, 700.0].repeat(200) {
            let degrees = Vec3::from_array([(); 3].map(|()| reach * (2.0 * random.f32() - 1.0)));
            let [bend, turn, lean] = degrees.to_array().map(f32::to_radians);
            let exact = Quat::from_rotation_y(turn) * Quat::from_rotation_x(bend) * Quat::from_rotation_z(-lean);
            assert!(rotation(degrees).abs_diff_eq(exact, 2e-6), "{degrees}");
        }
    }
}
