//! The volume of torso and head, which hands touch but never enter.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

use crate::head_shape::{Relief, measure_head, measure_neck};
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

impl Body {
    /// The move that takes `point` to at least `margin` metres outside the posed torso and head; zero if it is there.
    pub fn way_out(&self, joints: &Joints, point: Vec3, margin: f32) -> Vec3 {
        let ellipsoids = [(Bone::Neck, self.shape.neck), (Bone::Head, (self.shape.head_centre, self.shape.head_radii))];
        ellipsoids.into_iter().fold(self.way_out_of_torso(joints, point, margin), |push, (bone, (centre, radii))| {
            let offset = joints.uncarry(self, bone, point + push) - centre;
            let (direction, reach) = (offset / (radii + margin)).normalize_and_length();
            let skin = if bone == Bone::Head { self.shape.face.at(direction) } else { 1.0 };
            push + joints.rotations[bone] * offset * (skin / reach.max(0.05) - 1.0).max(0.0)
        })
    }

    pub(crate) fn way_out_of_torso(&self, joints: &Joints, point: Vec3, margin: f32) -> Vec3 {
        let (low, high) = (joints.uncarry(self, Bone::Hips, point), joints.uncarry(self, Bone::UpperChest, point));
        let (waist, chest) = (self.joints[Bone::Spine].y, self.joints[Bone::UpperChest].y);
        let upper = crate::curve::smoothstep((low.y.midpoint(high.y) - waist) / (chest - waist).max(1e-4));
        let at_rest = low.lerp(high, upper);
        // The volume tapers at both ends, so that a hand slides onto it without a step.
        let taper = 0.16 * (self.shape.top - self.shape.bottom);
        let beyond = (at_rest.y - self.shape.top).max(self.shape.bottom - at_rest.y) / taper;
        if beyond >= 1.0 {
            return Vec3::ZERO;
        }
        let slice = self.shape.slice(at_rest.y);
        let offset = vec2(at_rest.x - self.joints[Bone::Hips].x, at_rest.z - slice.front.midpoint(slice.back));
        let short = (self.shape.radius(at_rest.y, offset) + margin - offset.length()).max(0.0);
        let push = offset.normalize_or(Vec2::Y) * short * crate::curve::smoothstep(1.0 - beyond);
        joints.rotations[Bone::Hips].lerp(joints.rotations[Bone::UpperChest], upper) * vec3(push.x, 0.0, push.y)
    }
}
