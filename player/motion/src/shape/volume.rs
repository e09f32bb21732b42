//! The way out of a posed body, for a point that is inside it.

use glam::{Affine3A, FloatExt, Mat3A, Vec2, Vec3, Vec3A, vec2, vec3};

use super::head::PROUDEST;
use crate::curve::smoothstep;
use crate::{Body, Bone, Joints};

/// Torso, neck and head as they are posed, for trying many points.
pub(crate) struct Volume<'a> {
    body: &'a Body,
    joints: &'a Joints,
    /// The T-pose's space from the character's, by way of the hips, the upper chest, the neck and the head.
    rest_from_posed: [Affine3A; 4],
}

impl<'a> Volume<'a> {
    pub fn new(body: &'a Body, joints: &'a Joints) -> Volume<'a> {
        let back = |bone: Bone| {
            let matrix3 = Mat3A::from_quat(joints.rotations[bone].inverse());
            let translation = Vec3A::from(body.joints[bone]) - matrix3 * Vec3A::from(joints.positions[bone]);
            Affine3A { matrix3, translation }
        };
        let rest_from_posed = [back(Bone::Hips), back(Bone::UpperChest), back(Bone::Neck), back(Bone::Head)];
        Volume { body, joints, rest_from_posed }
    }

    /// The move that takes `point` to at least `margin` metres outside; zero if it is there.
    pub(crate) fn way_out(&self, point: Vec3, margin: f32) -> Vec3 {
        let (shape, mut push) = (&self.body.shape, self.way_out_of_torso(point, margin));
        let ellipsoids = [(Bone::Neck, shape.neck), (Bone::Head, (shape.head_centre, shape.head_radii))];
        for ((bone, (centre, radii)), rest_from_posed) in ellipsoids.into_iter().zip(&self.rest_from_posed[2..]) {
            let offset = rest_from_posed.transform_point3a((point + push).into()) - Vec3A::from(centre);
            let on_sphere = offset / (Vec3A::from(radii) + margin);
            if on_sphere.length_squared() < PROUDEST * PROUDEST {
                let (direction, reach) = Vec3::from(on_sphere).normalize_and_length();
                let skin = if bone == Bone::Head { shape.face.at(direction) } else { 1.0 };
                push += self.joints.rotations[bone] * Vec3::from(offset) * (skin / reach.max(0.05) - 1.0).max(0.0);
            }
        }
        push
    }

    pub(crate) fn way_out_of_torso(&self, point: Vec3, margin: f32) -> Vec3 {
        let (Body { shape, joints: rest, .. }, [by_hips, by_chest, ..]) = (self.body, &self.rest_from_posed);
        let (low, high) = (by_hips.transform_point3a(point.into()), by_chest.transform_point3a(point.into()));
        let (waist, chest) = (rest[Bone::Spine].y, rest[Bone::UpperChest].y);
        let upper = smoothstep((0.5 * (low.y + high.y) - waist) / (chest - waist).max(1e-4));
        let at_rest = low.lerp(high, upper);
        // The volume tapers at both ends, so that a hand slides onto it without a step.
        let taper = 0.16 * (shape.top - shape.bottom);
        let beyond = (at_rest.y - shape.top).max(shape.bottom - at_rest.y) / taper;
        if beyond >= 1.0 {
            return Vec3::ZERO;
        }
        let (slice, (index, up)) = (shape.slice(at_rest.y), shape.level(at_rest.y));
        let offset = vec2(at_rest.x - rest[Bone::Hips].x, at_rest.z - 0.5 * (slice.front + slice.back));
        if offset.length() - margin >= shape.reaches[index].lerp(shape.reaches[index + 1], up) {
            return Vec3::ZERO;
        }
        let short = shape.radius(at_rest.y, offset) + margin - offset.length();
        if short <= 0.0 {
            return Vec3::ZERO;
        }
        let push = offset.normalize_or(Vec2::Y) * short * smoothstep(1.0 - beyond);
        let rotations = &self.joints.rotations;
        rotations[Bone::Hips].lerp(rotations[Bone::UpperChest], upper) * vec3(push.x, 0.0, push.y)
    }
}
