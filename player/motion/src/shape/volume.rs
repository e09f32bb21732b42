//! The way out of a posed body, for a point that is inside it.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::HandVolume;
use super::head::PROUDEST;
use crate::curve::smoothstep;
use crate::{Body, Bone, Joints};

const CARRIERS: [Bone; 4] = [Bone::Hips, Bone::UpperChest, Bone::Neck, Bone::Head];

/// Torso, neck, head and thighs as they are posed, for trying many points.
pub(crate) struct Volume<'a> {
    body: &'a Body,
    /// For each of the `CARRIERS`: its rotation, and the T-pose's space from the character's by way of it.
    rotations: [Quat; 4],
    rest_from_posed: [Affine3A; 4],
    /// The same by way of each thigh.
    thighs: [Affine3A; 2],
}

impl<'a> Volume<'a> {
    pub fn new(body: &'a Body, joints: &Joints) -> Volume<'a> {
        let back = |bone: Bone| {
            let matrix3 = Mat3A::from_quat(joints.rotations[bone].inverse());
            let translation = Vec3A::from(body.joints[bone]) - matrix3 * Vec3A::from(joints.positions[bone]);
            Affine3A { matrix3, translation }
        };
        let thighs = [back(Bone::LeftUpperLeg), back(Bone::RightUpperLeg)];
        Volume {
            body,
            thighs,
            rotations: CARRIERS.map(|bone| joints.rotations[bone]),
            rest_from_posed: CARRIERS.map(back),
        }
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

    /// Where a point near the torso is in the T-pose, and how far the chest carries it there, as against the hips.
    fn on_torso(&self, point: Vec3) -> (Vec3, f32) {
        let (rest, [by_hips, by_chest, ..]) = (&self.body.joints, &self.rest_from_posed);
        let (low, high) = (by_hips.transform_point3a(point.into()), by_chest.transform_point3a(point.into()));
        let (waist, chest) = (rest[Bone::Spine].y, rest[Bone::UpperChest].y);
        let upper = smoothstep((0.5 * (low.y + high.y) - waist) / (chest - waist).max(1e-4));
        (low.lerp(high, upper).into(), upper)
    }

    /// Whether anything within `reach` of `point` may be in the torso.
    pub fn is_near_torso(&self, point: Vec3, reach: f32) -> bool {
        self.body.shape.torso.is_near(self.on_torso(point).0, reach)
    }

    /// The move that takes `point` to at least `margin` metres outside the torso; zero if it is there.
    pub fn way_out_of_torso(&self, point: Vec3, margin: f32) -> Vec3 {
        let (at_rest, upper) = self.on_torso(point);
        let push = self.body.shape.torso.way_out(at_rest, margin);
        push.map_or(Vec3::ZERO, |push| self.rotations[0].lerp(self.rotations[1], upper) * push)
    }

    /// How far `point` is outside the torso, or inside if negative, and the way out.
    pub fn gap_to_torso(&self, point: Vec3) -> (f32, Vec3) {
        let (at_rest, upper) = self.on_torso(point);
        let (gap, out) = self.body.shape.torso.gap(at_rest);
        (gap, self.rotations[0].lerp(self.rotations[1], upper) * out)
    }

    /// The move that takes `hand` out of both thighs.
    pub fn way_out_of_thighs(&self, hand: &HandVolume) -> Vec3 {
        let mut push = Vec3::ZERO;
        for (thigh, rest_from_posed) in self.body.shape.limbs.thighs.iter().zip(&self.thighs) {
            if thigh.is_near(rest_from_posed.transform_point3(hand.centre + push), hand.reach) {
                for sphere in &hand.outline {
                    let out = thigh.way_out(rest_from_posed.transform_point3(sphere.truncate() + push), 0.8 * sphere.w);
                    push += out.map_or(Vec3::ZERO, |out| rest_from_posed.matrix3.transpose() * out);
                }
            }
        }
        push
    }
}
