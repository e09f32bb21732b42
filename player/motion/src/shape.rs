//! The volume of torso and head, which hands touch but never enter.

use std::f32::consts::TAU;

use glam::{Affine3A, FloatExt, Mat3A, Vec2, Vec3, Vec3A, vec2, vec3};

use crate::curve::smoothstep;
use crate::head_shape::{PROUDEST, Relief, measure_head, measure_neck};
use crate::{Body, Bone, Joints, PerBone};

const SLICES: usize = 12;
const BEARINGS: usize = 24;

/// A horizontal cross-section of the torso in the T-pose, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slice {
    pub half_width: f32,
    /// Z of the front and the back.
    pub front: f32,
    pub back: f32,
}

#[derive(Clone, Debug)]
pub struct Shape {
    /// Evenly spaced from `bottom` to `top`.
    slices: [Slice; SLICES],
    /// For each slice, its convex outline: the distance from its middle at even bearings, from +X toward +Z.
    outlines: [[f32; BEARINGS]; SLICES],
    /// For each slice, the furthest that its outline reaches.
    reaches: [f32; SLICES],
    /// Y of the upper thighs and of the shoulders.
    bottom: f32,
    top: f32,
    /// The head as an ellipsoid, in the T-pose.
    pub head_centre: Vec3,
    pub head_radii: Vec3,
    /// The neck as an ellipsoid that reaches into head and torso: its centre and its radii.
    neck: (Vec3, Vec3),
    face: Relief,
}

impl Shape {
    /// Measures `surface`, or guesses from the joints where it has too few points.
    pub(crate) fn measure(joints: &PerBone<Vec3>, surface: &[(Vec3, Bone)]) -> Shape {
        let shoulder = joints[Bone::LeftUpperArm];
        let hips = joints[Bone::Hips];
        let span = (shoulder.x - hips.x).abs();
        let height = shoulder.y - joints[Bone::LeftUpperLeg].y;
        let (bottom, top) = (joints[Bone::LeftUpperLeg].y - 0.35 * height, shoulder.y + 0.04 * height);
        let step = (top - bottom) / (SLICES - 1) as f32;
        let is_trunk = |bone| bone <= Bone::Neck || matches!(bone, Bone::LeftUpperLeg | Bone::RightUpperLeg);
        let sections: [(Slice, [f32; BEARINGS]); SLICES] = std::array::from_fn(|index| {
            let y = bottom + step * index as f32;
            let near = surface.iter().filter(|(point, bone)| is_trunk(*bone) && (point.y - y).abs() < step * 0.75);
            let near = near.map(|(point, _)| *point);
            let Some((low, high)) = bounds(near.clone()) else {
                let radii = vec2(0.85, 0.62) * span;
                let slice = Slice { half_width: radii.x, front: hips.z + radii.y, back: hips.z - radii.y };
                return (slice, outline((0..BEARINGS).map(|index| bearing(index) * radii)));
            };
            // Wider than the shoulder joints, the arms could not hang.
            let widest = if y > shoulder.y - 0.4 * height { span } else { 1.5 * span };
            let flat =
                near.map(|point| vec2((point.x - hips.x).clamp(-widest, widest), point.z - high.z.midpoint(low.z)));
            (Slice { half_width: ((high.x - low.x) / 2.0).min(widest), front: high.z, back: low.z }, outline(flat))
        });
        let (slices, outlines) = (sections.map(|(slice, _)| slice), sections.map(|(_, outline)| outline));
        let (head_centre, head_radii) = measure_head(joints[Bone::Head], height, surface);
        Shape {
            slices,
            outlines,
            reaches: outlines.map(|outline| outline.into_iter().fold(0.0, f32::max)),
            bottom,
            top,
            head_centre,
            head_radii,
            face: Relief::measure(head_centre, head_radii, surface),
            neck: measure_neck(joints, head_radii, surface),
        }
    }

    /// The slice below a T-pose height, and the share of the way to the next.
    fn level(&self, y: f32) -> (usize, f32) {
        let place = ((y - self.bottom) / (self.top - self.bottom)).clamp(0.0, 1.0) * (SLICES - 1) as f32;
        let index = (place as usize).min(SLICES - 2);
        (index, place - index as f32)
    }

    /// From the middle of the cross-section at a T-pose height to the skin, in the direction of `offset`.
    fn radius(&self, y: f32, offset: Vec2) -> f32 {
        let (index, up) = self.level(y);
        let place = (offset.to_angle() / TAU + 1.0) * BEARINGS as f32;
        let around = |outline: &[f32; BEARINGS]| {
            outline[place as usize % BEARINGS].lerp(outline[(place as usize + 1) % BEARINGS], place.fract())
        };
        around(&self.outlines[index]).lerp(around(&self.outlines[index + 1]), up)
    }

    /// The cross-section at a T-pose height.
    pub fn slice(&self, y: f32) -> Slice {
        let (index, up) = self.level(y);
        let (low, high) = (self.slices[index], self.slices[index + 1]);
        let mix = |from: f32, to: f32| from.lerp(to, up);
        Slice {
            half_width: mix(low.half_width, high.half_width),
            front: mix(low.front, high.front),
            back: mix(low.back, high.back),
        }
    }
}

fn bearing(index: usize) -> Vec2 {
    Vec2::from_angle(TAU * index as f32 / BEARINGS as f32)
}

/// Where a ray at each bearing leaves the convex hull of `points`, which lie around the origin.
fn outline(points: impl Iterator<Item = Vec2>) -> [f32; BEARINGS] {
    let bearings: [Vec2; BEARINGS] = std::array::from_fn(bearing);
    let supports =
        points.fold([0.0_f32; BEARINGS], |most, point| std::array::from_fn(|at| most[at].max(point.dot(bearings[at]))));
    bearings.map(|ray| {
        let ahead = bearings.iter().zip(supports).filter(|(normal, _)| normal.dot(ray) > 0.1);
        ahead.map(|(normal, support)| support / normal.dot(ray)).fold(f32::MAX, f32::min)
    })
}

pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    let (count, low, high) = points.fold((0, Vec3::INFINITY, Vec3::NEG_INFINITY), |(count, low, high), point| {
        (count + 1, low.min(point), high.max(point))
    });
    (count >= 6 && (high - low).min_element() > 0.0).then_some((low, high))
}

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
