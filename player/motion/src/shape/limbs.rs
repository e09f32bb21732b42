//! How thick hands, arms and thighs are.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::{Column, bounds};
use crate::{Body, Bone, Joints, PerBone, Side};

/// The share of a sleeve's radius that is left under a hand.
const SLEEVE: f32 = 0.85;

/// A round cross-section of a left limb in the T-pose, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// From the line between the joints to the middle of the flesh.
    pub offset: Vec3,
    pub radius: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Limbs {
    /// Its radius is half the palm's thickness.
    pub palm: Section,
    pub finger_radius: f32,
    pub wrist_radius: f32,
    /// Each near its upper and its lower end.
    upper_arm: [Section; 2],
    forearm: [Section; 2],
    /// The left, then the right.
    pub thighs: [Column; 2],
}

/// A posed limb: a segment whose radius goes evenly from one end to the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    from: Vec3,
    along: Vec3,
    radii: [f32; 2],
}

impl Capsule {
    /// How far `point` is outside, or inside if negative, and the way out.
    pub fn gap(&self, point: Vec3) -> (f32, Vec3) {
        let share = ((point - self.from).dot(self.along) / self.along.length_squared()).clamp(0.0, 1.0);
        let (out, distance) = (point - self.from - self.along * share).normalize_and_length();
        (distance - self.radii[0] - (self.radii[1] - self.radii[0]) * share, out)
    }
}

impl Limbs {
    /// Measures `surface`, and takes an adult's proportions where it has too few points. `cm` is a body centimetre.
    pub fn measure(joints: &PerBone<Vec3>, surface: &[(Vec3, Bone)], cm: f32) -> Limbs {
        // `across` weighs the width on each axis.
        let section = |bone: Bone, end: Bone, share: f32, across: Vec3, usual_cm: f32| {
            let (from, along) = (joints[bone], joints[end] - joints[bone]);
            let (direction, length) = along.normalize_and_length();
            let own = surface.iter().filter(|(_, own)| *own == bone).map(|(point, _)| *point - from - along * share);
            let usual = usual_cm * cm;
            let Some((low, high)) = bounds(own.filter(|point| point.dot(direction).abs() < 0.17 * length)) else {
                return Section { offset: Vec3::ZERO, radius: usual };
            };
            // What is much wider than usual is a loose sleeve, which gives way, unless it is a glove.
            let most = if share > 0.5 && bone >= Bone::LeftHand { 2.2 } else { 1.5 };
            let radius = ((high - low).dot(across) / 2.0).clamp(0.5 * usual, most * usual);
            Section { offset: (low.midpoint(high) * across.ceil()).clamp_length_max(0.5 * radius), radius }
        };
        let (side, round) = (Side::Left, vec3(0.0, 0.5, 0.5));
        let limb = |bone, end, [upper, lower]: [f32; 2]| {
            [section(bone, end, 0.3, round, upper), section(bone, end, 0.8, round, lower)]
        };
        let [knuckle, middle, _] = side.finger(2);
        Limbs {
            palm: section(side.hand(), knuckle, 0.75, Vec3::Y, 1.4),
            finger_radius: section(knuckle, middle, 0.8, round, 0.85).radius,
            wrist_radius: section(side.hand(), knuckle, 0.1, Vec3::Y, 1.9).radius,
            upper_arm: limb(side.upper_arm(), side.lower_arm(), [4.8, 4.2]),
            forearm: limb(side.lower_arm(), side.hand(), [4.0, 2.9]),
            thighs: Side::BOTH.map(|side| measure_thigh(joints, surface, side)),
        }
    }
}

fn measure_thigh(joints: &PerBone<Vec3>, surface: &[(Vec3, Bone)], side: Side) -> Column {
    let (hip, knee) = (joints[side.upper_leg()], joints[side.lower_leg()]);
    let (axis, length) = (hip.xz().midpoint(knee.xz()), hip.distance(knee));
    let own = surface.iter().filter(|(_, bone)| [side.upper_leg(), side.lower_leg()].contains(bone));
    // What is further out is a skirt, which gives way.
    let points =
        own.map(|(point, _)| (axis + (point.xz() - axis).clamp_length_max(0.34 * length)).extend(point.y).xzy());
    Column::measure(points, axis, [knee.y, hip.y - 0.1 * length], 14, Vec2::splat(0.16 * length))
}

impl Body {
    /// How far `point` is outside the posed thigh, or inside if negative.
    pub(crate) fn gap_to_thigh(&self, joints: &Joints, side: Side, point: Vec3) -> f32 {
        self.shape.limbs.thighs[side as usize].gap(joints.uncarry(self, side.upper_leg(), point)).0
    }

    /// The upper arm and the forearm.
    pub(crate) fn arm(&self, joints: &Joints, side: Side) -> [Capsule; 2] {
        let limbs = &self.shape.limbs;
        [
            capsule(joints, side, [side.upper_arm(), side.lower_arm()], limbs.upper_arm),
            capsule(joints, side, [side.lower_arm(), side.hand()], limbs.forearm),
        ]
    }
}

fn capsule(joints: &Joints, side: Side, [bone, end]: [Bone; 2], [upper, lower]: [Section; 2]) -> Capsule {
    let offset = |section: Section| joints.rotations[bone] * (section.offset * vec3(side.sign(), 1.0, 1.0));
    let from = joints.positions[bone].lerp(joints.positions[end], 0.25) + offset(upper);
    let to = joints.positions[bone].lerp(joints.positions[end], 0.95) + offset(lower);
    Capsule { from, along: to - from, radii: [upper.radius, lower.radius].map(|radius| SLEEVE * radius) }
}
