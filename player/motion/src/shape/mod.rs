//! The volume of torso and head, which hands touch but never enter.

mod head;
mod volume;

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, vec2};

use self::head::{Relief, measure_head, measure_neck};
pub(crate) use self::volume::Volume;
use crate::{Bone, PerBone};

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

/// `None` for too few points to measure by.
fn bounds(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    let (count, low, high) = points.fold((0, Vec3::INFINITY, Vec3::NEG_INFINITY), |(count, low, high), point| {
        (count + 1, low.min(point), high.max(point))
    });
    (count >= 6 && (high - low).min_element() > 0.0).then_some((low, high))
}
