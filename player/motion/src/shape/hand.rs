//! The volume of a posed hand, as spheres.

use glam::{Vec3, Vec4, Vec4Swizzles, vec3};

use crate::{Body, Joints, Side};

/// Indices into [`HandVolume::outline`]. Each pair is on the thumb's side, then on the little finger's.
pub(crate) const HEEL: [usize; 2] = [1, 2];
pub(crate) const KNUCKLES: [usize; 2] = [3, 4];
/// Of the four fingers.
pub(crate) const TIPS: [usize; 4] = [8, 9, 10, 11];

const FIRST_TIP: usize = TIPS[0];
const OUTLINE: usize = 12;
const FILLED: usize = 24;

/// Each sphere is a centre in character space and a radius, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HandVolume {
    /// The spheres that can be the first to meet something larger than a hand. The first is the wrist.
    pub outline: [Vec4; OUTLINE],
    /// Among the knuckles, and how far the hand reaches from there.
    pub centre: Vec3,
    pub reach: f32,
    /// The way that the palm faces.
    pub palm: Vec3,
}

impl HandVolume {
    pub fn new(body: &Body, joints: &Joints, side: Side) -> HandVolume {
        let (limbs, turn) = (&body.shape.limbs, joints.rotations[side.hand()]);
        let (wrist, palm) = (joints.positions[side.hand()], turn * Vec3::NEG_Y);
        let joint = |finger: usize, joint: usize| joints.positions[side.finger(finger)[joint]];
        let flesh = |point: Vec3, share: f32| (point - palm * limbs.palm.offset.y).extend(share * limbs.palm.radius);
        let tip = |finger: usize| joints.fingertip(body, side, finger).extend(0.7 * limbs.finger_radius);
        let outline = [
            wrist.extend(limbs.wrist_radius),
            flesh(wrist.lerp(joint(1, 0), 0.42), 1.1),
            flesh(wrist.lerp(joint(4, 0), 0.42), 1.0),
            flesh(joint(1, 0), 0.8),
            flesh(joint(4, 0), 0.7),
            joint(1, 1).extend(limbs.finger_radius),
            joint(3, 1).extend(limbs.finger_radius),
            tip(0).with_w(1.15 * limbs.finger_radius),
            tip(1),
            tip(2),
            tip(3),
            tip(4),
        ];
        let centre = wrist.lerp(joint(2, 0), 0.9);
        let furthest = outline.iter().map(|sphere| sphere.xyz().distance_squared(centre)).fold(0.0, f32::max);
        HandVolume { outline, centre, reach: furthest.sqrt() + limbs.wrist_radius, palm }
    }

    pub fn shift(&mut self, by: Vec3) {
        self.outline.iter_mut().for_each(|sphere| *sphere += by.extend(0.0));
        self.centre += by;
    }

    /// The least of `gap` over the outline, from skin to skin.
    pub fn least_gap(&self, gap: impl Fn(Vec3) -> f32) -> f32 {
        self.outline.iter().map(|sphere| gap(sphere.xyz()) - sphere.w).fold(f32::INFINITY, f32::min)
    }

    /// With enough spheres between those of the outline that no finger fits through.
    fn filled(&self, body: &Body, joints: &Joints, side: Side) -> [Vec4; FILLED] {
        let (limbs, outline) = (&body.shape.limbs, &self.outline);
        let joint =
            |finger: usize, joint: usize| joints.positions[side.finger(finger)[joint]].extend(limbs.finger_radius);
        let knuckles = outline[KNUCKLES[0]].midpoint(outline[KNUCKLES[1]]);
        let forearm = outline[0].xyz().lerp(joints.positions[side.lower_arm()], 0.14);
        let between = [
            forearm.extend(1.15 * limbs.wrist_radius),
            knuckles,
            knuckles.midpoint(outline[HEEL[0]]),
            knuckles.midpoint(outline[HEEL[1]]),
            joint(0, 1),
            joint(0, 2),
            joint(2, 1),
            joint(4, 1),
            joint(1, 2),
            joint(2, 2),
            joint(3, 2),
            joint(4, 2),
        ];
        std::array::from_fn(|index| match index {
            // A fingertip would poke in between the other hand's spheres.
            FIRST_TIP..OUTLINE => outline[index].with_w(limbs.finger_radius),
            ..FIRST_TIP => outline[index],
            _ => between[index - OUTLINE],
        })
    }
}

/// How far the left hand must go along the unit vector `apart` to just touch the right one; negative if there is a gap.
///
/// Each pair of spheres counts as a paraboloid about `apart`, which makes the result continuous as they pass each other.
pub(crate) fn overlap(body: &Body, joints: &Joints, hands: &[HandVolume; 2], apart: Vec3) -> f32 {
    let (u, v) = apart.any_orthonormal_pair();
    let [left, right] = Side::BOTH.map(|side| {
        let turned = |it: Vec4| vec3(it.xyz().dot(u), it.xyz().dot(v), it.xyz().dot(apart)).extend(it.w);
        hands[side as usize].filled(body, joints, side).map(turned)
    });
    let mut most = Vec4::NEG_INFINITY;
    for four in right.as_chunks::<4>().0 {
        let [x, y, z, radius] = std::array::from_fn(|part| Vec4::from_array(four.map(|sphere| sphere[part])));
        for sphere in &left {
            let (dx, dy, radii) = (x - sphere.x, y - sphere.y, radius + sphere.w);
            most = most.max(radii - (dx * dx + dy * dy) * 0.5 / radii + z - sphere.z);
        }
    }
    most.max_element()
}
