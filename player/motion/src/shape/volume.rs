//! The way out of a posed body, for a point that is inside it.

use glam::{Affine3A, FloatExt, Mat3A, Quat, Vec2, Vec3, Vec3A, vec2, vec3};

use super::head::PROUDEST;
use crate::curve::smoothstep;
use crate::{Body, Bone, Joints};

const CARRIERS: [Bone; 4] = [Bone::Hips, Bone::UpperChest, Bone::Neck, Bone::Head];

/// Torso, neck and head as they are posed, for trying many points.
pub(crate) struct Volume<'a> {
    body: &'a Body,
    /// For each of the `CARRIERS`: its rotation, and the T-pose's space from the character's by way of it.
    rotations: [Quat; 4],
    rest_from_posed: [Affine3A; 4],
}

/// A point as seen from the middle of the torso.
struct Around {
    /// In the T-pose.
    y: f32,
    offset: Vec2,
    /// From 0 where the hips carry it to 1 where the chest does.
    upper: f32,
}

impl<'a> Volume<'a> {
    pub fn new(body: &'a Body, joints: &Joints) -> Volume<'a> {
        let back = |bone: Bone| {
            let matrix3 = Mat3A::from_quat(joints.rotations[bone].inverse());
            let translation = Vec3A::from(body.joints[bone]) - matrix3 * Vec3A::from(joints.positions[bone]);
            Affine3A { matrix3, translation }
        };
        Volume { body, rotations: CARRIERS.map(|bone| joints.rotations[bone]), rest_from_posed: CARRIERS.map(back) }
    }

    /// Whether anything within `reach` of `point` may be in the head or the neck.
    pub fn is_near_head(&self, point: Vec3, reach: f32) -> bool {
        let shape = &self.body.shape;
        let at_rest = self.rest_from_posed[3].transform_point3(point);
        at_rest.distance(shape.head_centre) < reach + 2.4 * shape.head_radii.max_element()
    }

    /// The move that takes `point` to at least `margin` metres outside head and neck; zero if it is there.
    pub fn way_out_of_head(&self, point: Vec3, margin: f32) -> Vec3 {
        let (shape, mut push) = (&self.body.shape, Vec3::ZERO);
        for (carrier, (centre, radii)) in [(2, shape.neck), (3, (shape.head_centre, shape.head_radii))] {
            let offset = self.rest_from_posed[carrier].transform_point3(point + push) - centre;
            let on_sphere = offset / radii;
            if on_sphere.length() < PROUDEST + margin / radii.min_element() {
                let (direction, reach) = on_sphere.normalize_and_length();
                let skin = if carrier == 3 { shape.face.at(direction) } else { 1.0 };
                let (out, distance) = offset.normalize_and_length();
                push += self.rotations[carrier] * out * (distance * (skin / reach.max(0.05) - 1.0) + margin).max(0.0);
            }
        }
        push
    }

    /// How far `point` is outside the head, or inside if negative, and the way out.
    pub fn gap_to_head(&self, point: Vec3) -> (f32, Vec3) {
        let shape = &self.body.shape;
        let offset = self.rest_from_posed[3].transform_point3(point) - shape.head_centre;
        let (direction, reach) = (offset / shape.head_radii).normalize_and_length();
        let (out, distance) = offset.normalize_and_length();
        (distance * (1.0 - shape.face.at(direction) / reach.max(0.05)), self.rotations[3] * out)
    }

    fn around_torso(&self, point: Vec3) -> Around {
        let (Body { shape, joints: rest, .. }, [by_hips, by_chest, ..]) = (self.body, &self.rest_from_posed);
        let (low, high) = (by_hips.transform_point3a(point.into()), by_chest.transform_point3a(point.into()));
        let (waist, chest) = (rest[Bone::Spine].y, rest[Bone::UpperChest].y);
        let upper = smoothstep((0.5 * (low.y + high.y) - waist) / (chest - waist).max(1e-4));
        let at_rest = low.lerp(high, upper);
        Around { y: at_rest.y, offset: vec2(at_rest.x, at_rest.z) - shape.axis, upper }
    }

    fn outward(&self, around: &Around) -> Vec3 {
        let out = around.offset.normalize_or(Vec2::Y);
        self.rotations[0].lerp(self.rotations[1], around.upper) * vec3(out.x, 0.0, out.y)
    }

    /// Whether anything within `reach` of `point` may be in the torso.
    pub fn is_near_torso(&self, point: Vec3, reach: f32) -> bool {
        let widest = self.body.shape.reaches.into_iter().fold(0.0, f32::max);
        self.around_torso(point).offset.length() < widest + reach
    }

    /// The move that takes `point` to at least `margin` metres outside the torso; zero if it is there.
    pub fn way_out_of_torso(&self, point: Vec3, margin: f32) -> Vec3 {
        let (shape, around) = (&self.body.shape, self.around_torso(point));
        // The volume tapers at both ends, so that a hand slides onto it without a step.
        let taper = 0.16 * (shape.top - shape.bottom);
        let beyond = (around.y - shape.top).max(shape.bottom - around.y) / taper;
        let ((index, up), distance) = (shape.level(around.y, super::OUTLINES), around.offset.length());
        if beyond >= 1.0 || distance - margin >= shape.reaches[index].lerp(shape.reaches[index + 1], up) {
            return Vec3::ZERO;
        }
        let short = shape.radius(around.y, around.offset) + margin - distance;
        if short <= 0.0 {
            return Vec3::ZERO;
        }
        self.outward(&around) * (short * smoothstep(1.0 - beyond))
    }

    /// How far `point` is outside the torso, or inside if negative, and the way out.
    pub fn gap_to_torso(&self, point: Vec3) -> (f32, Vec3) {
        let around = self.around_torso(point);
        (around.offset.length() - self.body.shape.radius(around.y, around.offset), self.outward(&around))
    }
}
