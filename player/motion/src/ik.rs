//! Inverse kinematics for a limb of two bones, and the rotation helpers that go with it.

use glam::{Mat3, Quat, Vec3};

/// The rotation that takes X to `primary`, and Y as near to `secondary` as it can.
pub(crate) fn frame(primary: Vec3, secondary: Vec3) -> Quat {
    let x = primary.normalize_or(Vec3::X);
    let y = secondary.reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// How far `rotation` turns about the unit `axis`, in radians from -pi to pi.
pub(crate) fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    2.0 * rotation.xyz().dot(axis).atan2(rotation.w)
}

/// An arm or a leg.
#[derive(Clone, Copy, Debug)]
pub struct Limb {
    /// Lengths in metres.
    pub upper: f32,
    pub lower: f32,
    /// In the T-pose: the way that the limb points, and the way that its end moves when the middle joint folds.
    pub axis: Vec3,
    pub fold: Vec3,
    /// The furthest that the middle joint folds, in radians.
    pub max_bend: f32,
}

impl Limb {
    /// The upper bone's rotation and the middle joint's bend in radians that take the limb's end to `target`, or as near
    /// as it gets. `target` is relative to the limb's root, and the middle joint points toward `pole`.
    pub fn solve(&self, target: Vec3, pole: Vec3) -> (Quat, f32) {
        let (a, b) = (self.upper, self.lower);
        let cosine = (target.length_squared() - a * a - b * b) / (2.0 * a * b);
        let bend = cosine.clamp(self.max_bend.cos(), 1.0).acos();
        let end = self.axis * (a + b * bend.cos()) + self.fold * (b * bend.sin());
        let outward = self.axis * bend.sin() - self.fold * (1.0 + bend.cos());
        (frame(target, pole) * frame(end, outward).inverse(), bend)
    }

    /// The lower bone's rotation for a bend.
    pub(crate) fn hinge(&self, bend: f32) -> Quat {
        Quat::from_axis_angle(self.axis.cross(self.fold), bend)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    const ARM: Limb = Limb { upper: 0.3, lower: 0.25, axis: Vec3::X, fold: Vec3::Z, max_bend: 2.6 };

    fn elbow_and_wrist(target: Vec3, pole: Vec3) -> (Vec3, Vec3) {
        let (upper, bend) = ARM.solve(target, pole);
        let elbow = upper * Vec3::X * ARM.upper;
        (elbow, elbow + upper * ARM.hinge(bend) * Vec3::X * ARM.lower)
    }

    #[test]
    fn the_end_meets_a_target_in_reach_with_the_joint_toward_the_pole() {
        let target = vec3(0.1, 0.0, 0.3);
        let (elbow, wrist) = elbow_and_wrist(target, Vec3::NEG_Y);
        assert!(wrist.distance(target) < 1e-5);
        assert!(elbow.y < -0.2);
    }

    #[test]
    fn a_target_out_of_reach_straightens_the_limb_toward_it() {
        assert!(elbow_and_wrist(Vec3::Z * 9.0, Vec3::NEG_Y).1.distance(Vec3::Z * 0.55) < 1e-5);
    }

    #[test]
    fn a_pole_in_line_with_the_target_still_reaches_it() {
        assert!(elbow_and_wrist(Vec3::Z * 0.4, Vec3::Z).1.distance(Vec3::Z * 0.4) < 1e-5);
    }

    #[test]
    fn a_target_at_the_root_folds_no_further_than_the_limit() {
        let (upper, bend) = ARM.solve(Vec3::ZERO, Vec3::NEG_Y);
        assert!(upper.is_normalized() && (bend - ARM.max_bend).abs() < 1e-4);
    }
}
