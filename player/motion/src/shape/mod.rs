//! The volume of torso, head and limbs, which hands touch but never enter.

mod column;
mod hand;
mod head;
mod limbs;
mod volume;

use glam::{FloatExt, Vec3, vec2};

use self::column::Column;
pub(crate) use self::hand::{HEEL, HandVolume, KNUCKLES, TIPS, overlap};
use self::head::{Relief, measure_head, measure_neck};
use self::limbs::Limbs;
pub(crate) use self::volume::Volume;
use crate::{Bone, PerBone};

const SLICES: usize = 12;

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
    /// The same more exactly and up to the collar, for the hands.
    torso: Column,
    /// Y of the upper thighs and of the shoulders.
    bottom: f32,
    top: f32,
    /// The head as an ellipsoid, in the T-pose.
    pub head_centre: Vec3,
    pub head_radii: Vec3,
    /// The neck as an ellipsoid that reaches into head and torso: its centre and its radii.
    neck: (Vec3, Vec3),
    face: Box<Relief>,
    limbs: Limbs,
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
        let trunk: Vec<Vec3> = surface.iter().filter(|(_, bone)| is_trunk(*bone)).map(|(point, _)| *point).collect();
        // Wider than the shoulder joints, the arms could not hang.
        let widest = |y: f32| if y > shoulder.y - 0.4 * height { span } else { 1.5 * span };
        let guess = vec2(0.85, 0.62) * span;
        let slices: [Slice; SLICES] = std::array::from_fn(|index| {
            let y = bottom + step * index as f32;
            match bounds(trunk.iter().copied().filter(|point| (point.y - y).abs() < step * 0.75)) {
                Some((low, high)) => {
                    Slice { half_width: ((high.x - low.x) / 2.0).min(widest(y)), front: high.z, back: low.z }
                }
                None => Slice { half_width: guess.x, front: hips.z + guess.y, back: hips.z - guess.y },
            }
        });
        let axis = vec2(hips.x, slices.iter().map(|it| it.front.midpoint(it.back)).sum::<f32>() / SLICES as f32);
        let narrowed = trunk.iter().map(|it| it.with_x(it.x.clamp(axis.x - widest(it.y), axis.x + widest(it.y))));
        let (head_centre, head_radii) = measure_head(joints[Bone::Head], height, surface);
        Shape {
            slices,
            torso: Column::measure(narrowed, axis, [bottom, top + 0.07 * height], 36, guess),
            bottom,
            top,
            head_centre,
            head_radii,
            face: Box::new(Relief::measure(head_centre, head_radii, surface)),
            limbs: Limbs::measure(joints, surface, shoulder.distance(joints[Bone::LeftHand]) / 52.0),
            neck: measure_neck(joints, head_radii, surface),
        }
    }

    /// The cross-section at a T-pose height.
    pub fn slice(&self, y: f32) -> Slice {
        let place = ((y - self.bottom) / (self.top - self.bottom)).clamp(0.0, 1.0) * (SLICES - 1) as f32;
        let index = (place as usize).min(SLICES - 2);
        let up = place - index as f32;
        let (low, high) = (self.slices[index], self.slices[index + 1]);
        let mix = |from: f32, to: f32| from.lerp(to, up);
        Slice {
            half_width: mix(low.half_width, high.half_width),
            front: mix(low.front, high.front),
            back: mix(low.back, high.back),
        }
    }
}

/// `None` for too few points to measure by.
fn bounds(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    let (count, low, high) = points.fold((0, Vec3::INFINITY, Vec3::NEG_INFINITY), |(count, low, high), point| {
        (count + 1, low.min(point), high.max(point))
    });
    (count >= 6 && (high - low).min_element() > 0.0).then_some((low, high))
}
