//! The volume of torso, head and limbs, which hands touch but never enter.

mod hand;
mod head;
mod limbs;
mod volume;

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, vec2};

pub(crate) use self::hand::{HEEL, HandVolume, KNUCKLES, TIPS, overlap};
use self::head::{Relief, measure_head, measure_neck};
use self::limbs::Limbs;
pub(crate) use self::volume::Volume;
use crate::{Bone, PerBone};

const SLICES: usize = 12;
const OUTLINES: usize = 34;
/// An outline is measured across gaps in the mesh of up to this many levels above and below it.
const BRIDGE: usize = 3;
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
    /// At finer levels, the convex outline: the distance from `axis` at even bearings, from +X toward +Z.
    outlines: Box<[[f32; BEARINGS]; OUTLINES]>,
    /// The furthest that each outline reaches.
    reaches: [f32; OUTLINES],
    /// X and Z of the vertical through the middle of the torso.
    axis: Vec2,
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
        let levels = trunk.iter().map(|point| {
            let offset = vec2((point.x - axis.x).clamp(-widest(point.y), widest(point.y)), point.z - axis.y);
            ((point.y - bottom) / (top - bottom) * (OUTLINES - 1) as f32, offset)
        });
        let outlines = outlines(levels, guess);
        let (head_centre, head_radii) = measure_head(joints[Bone::Head], height, surface);
        Shape {
            slices,
            outlines: Box::new(outlines),
            axis,
            reaches: outlines.map(|outline| outline.into_iter().fold(0.0, f32::max)),
            bottom,
            top,
            head_centre,
            head_radii,
            face: Box::new(Relief::measure(head_centre, head_radii, surface)),
            limbs: Limbs::measure(joints, surface, shoulder.distance(joints[Bone::LeftHand]) / 52.0),
            neck: measure_neck(joints, head_radii, surface),
        }
    }

    /// Of `count` even levels, the one below a T-pose height, and the share of the way to the next.
    fn level(&self, y: f32, count: usize) -> (usize, f32) {
        let place = ((y - self.bottom) / (self.top - self.bottom)).clamp(0.0, 1.0) * (count - 1) as f32;
        let index = (place as usize).min(count - 2);
        (index, place - index as f32)
    }

    /// From the axis at a T-pose height to the skin, in the direction of `offset`.
    fn radius(&self, y: f32, offset: Vec2) -> f32 {
        let (index, up) = self.level(y, OUTLINES);
        let place = (offset.to_angle() / TAU + 1.0) * BEARINGS as f32;
        let around = |outline: &[f32; BEARINGS]| {
            outline[place as usize % BEARINGS].lerp(outline[(place as usize + 1) % BEARINGS], place.fract())
        };
        around(&self.outlines[index]).lerp(around(&self.outlines[index + 1]), up)
    }

    /// The cross-section at a T-pose height.
    pub fn slice(&self, y: f32) -> Slice {
        let (index, up) = self.level(y, SLICES);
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

/// The outline at each level. `points` lie around the origin, each with its height in levels; `guess` is the radii of
/// an ellipse for where there are none.
fn outlines(points: impl Iterator<Item = (f32, Vec2)>, guess: Vec2) -> [[f32; BEARINGS]; OUTLINES] {
    let bearings: [Vec2; BEARINGS] = std::array::from_fn(bearing);
    // How far the points near each level go toward each bearing, with `BRIDGE` more levels at either end.
    let mut furthest = [[f32::NEG_INFINITY; BEARINGS]; OUTLINES + 2 * BRIDGE];
    for (level, point) in points.filter(|(level, _)| *level > -(BRIDGE as f32)) {
        if let Some(row) = furthest.get_mut((level + BRIDGE as f32).round() as usize) {
            row.iter_mut().zip(bearings).for_each(|(most, bearing)| *most = most.max(point.dot(bearing)));
        }
    }
    std::array::from_fn(|level| {
        // A mesh is straight between its vertices, of which a level may have few.
        let spans = (0..=BRIDGE).flat_map(|below| (1..=BRIDGE).map(move |above| (below, above)));
        let supports: [f32; BEARINGS] = std::array::from_fn(|at| {
            let bridged = spans.clone().map(|(below, above)| {
                let (low, high) = (furthest[level + BRIDGE - below][at], furthest[level + BRIDGE + above][at]);
                if below == 0 { low } else { (low * above as f32 + high * below as f32) / (below + above) as f32 }
            });
            let support = bridged.fold(f32::NEG_INFINITY, f32::max);
            if support > 0.0 { support } else { (bearings[at] * guess).length() }
        });
        // Where a ray at each bearing leaves the convex hull.
        bearings.map(|ray| {
            let ahead = bearings.iter().zip(supports).filter(|(normal, _)| normal.dot(ray) > 0.1);
            ahead.map(|(normal, support)| support / normal.dot(ray)).fold(f32::MAX, f32::min)
        })
    })
}

/// `None` for too few points to measure by.
fn bounds(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    let (count, low, high) = points.fold((0, Vec3::INFINITY, Vec3::NEG_INFINITY), |(count, low, high), point| {
        (count + 1, low.min(point), high.max(point))
    });
    (count >= 6 && (high - low).min_element() > 0.0).then_some((low, high))
}
