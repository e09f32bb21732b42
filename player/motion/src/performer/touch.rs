//! Closes the gap between a hand and what its key says that it touches, and keeps the two hands out of each other.

use glam::{Quat, Vec3, Vec4Swizzles};

use crate::arm::{shift_hand, turn_hand};
use crate::curve::smoothstep;
use crate::landmark::Anchor;
use crate::shape::{HEEL, HandVolume, KNUCKLES, TIPS, Volume, overlap};
use crate::{Body, Joints, Pose, Side};

/// In body centimetres: a gap up to the first is closed, and one over the second is left alone.
const CLOSES_CM: (f32, f32) = (8.0, 20.0);
/// Skin and cloth give by this much, in body centimetres. Without it a contact looks like a near miss.
pub(super) const PRESS_CM: f32 = 0.55;
/// The most that a hand tips to lie flat, in radians.
const MOST_TILT: f32 = 0.45;
/// How fast hands slide round each other, in radians a millisecond.
const SLIDING: f32 = 0.007;

/// How far to move toward something `gap` metres away. A hand on its way there, with little `weight`, is hardly drawn.
fn pull(body: &Body, gap: f32, weight: f32) -> f32 {
    let cm = body.centimetre();
    let near = 1.0 - smoothstep((gap / cm - CLOSES_CM.0) / (CLOSES_CM.1 - CLOSES_CM.0));
    (gap + PRESS_CM * cm) * near * weight.powi(3)
}

/// Lays a hand on the head, the torso or the other arm, as `anchor` says.
pub(super) fn settle(body: &Body, volume: &Volume, side: Side, anchor: &Anchor, pose: &mut Pose, joints: &mut Joints) {
    let [on_head, on_torso] = [anchor.head, 1.0 - anchor.head].map(|share| share * anchor.on_body);
    if on_torso > 0.05 {
        let hand = HandVolume::new(body, joints, side);
        let gaps = hand.outline.map(|sphere| volume.gap_to_torso(sphere.xyz()).0 - sphere.w);
        let out = volume.gap_to_torso(hand.centre).1;
        let facing = smoothstep((-hand.palm.dot(out) - 0.4) / 0.3);
        let tilt = tilt_to_lie_flat(&hand, &gaps, out) * (facing * on_torso.powi(3));
        let wrist = hand.outline[0].xyz();
        let tilted = hand.outline.iter().zip(gaps).map(|(sphere, gap)| gap + tilt.cross(sphere.xyz() - wrist).dot(out));
        let gap = tilted.fold(f32::INFINITY, f32::min);
        turn_hand(side, Quat::from_scaled_axis(tilt), pose, joints);
        shift_hand(body, side, out * -pull(body, gap, on_torso), pose, joints);
    }
    if on_head > 0.05 {
        let hand = HandVolume::new(body, joints, side);
        let (gap, out) = nearest(body, &hand, |point| volume.gap_to_head(point));
        shift_hand(body, side, out * -pull(body, gap, on_head), pose, joints);
    }
    if anchor.on_arm > 0.05 {
        let (hand, limbs) = (HandVolume::new(body, joints, side), body.arm(joints, side.opposite()));
        let (gap, out) = nearest(body, &hand, |point| blend_nearest(body, limbs.iter().map(|limb| limb.gap(point))));
        shift_hand(body, side, out * -pull(body, gap, anchor.on_arm), pose, joints);
    }
}

/// The least gap between the hand and a surface, and the way out of the surface there.
fn nearest(body: &Body, hand: &HandVolume, gap_at: impl Fn(Vec3) -> (f32, Vec3)) -> (f32, Vec3) {
    let gaps = hand.outline.map(|sphere| {
        let (gap, out) = gap_at(sphere.xyz());
        (gap - sphere.w, out)
    });
    blend_nearest(body, gaps.into_iter())
}

/// The least of the gaps. Its direction is shared with those nearly as small, so that it never jumps.
fn blend_nearest(body: &Body, gaps: impl Iterator<Item = (f32, Vec3)> + Clone) -> (f32, Vec3) {
    let (least, within) = (gaps.clone().map(|(gap, _)| gap).fold(f32::INFINITY, f32::min), 2.0 * body.centimetre());
    let out: Vec3 = gaps.map(|(gap, out)| out * (1.0 - (gap - least) / within).max(0.0)).sum();
    (least, out.normalize_or_zero())
}

/// The turn, as a scaled axis, after which heel and fingers, and both edges of the palm, are equally far from a surface.
fn tilt_to_lie_flat(hand: &HandVolume, gaps: &[f32], out: Vec3) -> Vec3 {
    let part = |indices: &[usize]| {
        let middle = indices.iter().map(|&index| hand.outline[index].xyz()).sum::<Vec3>() / indices.len() as f32;
        (middle, indices.iter().map(|&index| gaps[index]).fold(f32::INFINITY, f32::min))
    };
    let level = |(from, from_gap): (Vec3, f32), (to, to_gap): (Vec3, f32)| {
        out.cross(to - from) * ((to_gap - from_gap) / to.distance_squared(from).max(1e-8))
    };
    let along = level(part(&HEEL), part(&TIPS));
    let across = level(part(&[HEEL[0], KNUCKLES[0]]), part(&[HEEL[1], KNUCKLES[1]]));
    (along + across * 0.7).clamp_length_max(MOST_TILT)
}

/// Keeps the hands from passing through each other, by remembering on which side of the right one the left one is.
#[derive(Debug, Default)]
pub(super) struct HandPair {
    /// A unit vector toward the left hand, while the two are near.
    apart: Option<Vec3>,
}

impl HandPair {
    /// The moves that bring the hands to just touch, if they overlap or are meant to touch. `yielding` says in what
    /// proportion they share the move. `dt_ms` is `None` on a second look in one frame, which only parts them.
    pub fn moves(
        &mut self,
        body: &Body,
        joints: &Joints,
        hands: &[HandVolume; 2],
        [left, right]: &[Anchor; 2],
        yielding: [f32; 2],
        dt_ms: Option<f32>,
    ) -> Option<[Vec3; 2]> {
        let (cm, offset) = (body.centimetre(), hands[0].centre - hands[1].centre);
        // A hand does not chase one that has left to gesture.
        let lying = [left.on_hand * right.touch, right.on_hand * left.touch];
        let meeting = lying[0].max(lying[1]);
        if offset.length() > hands[0].reach + hands[1].reach + CLOSES_CM.1 * cm * meeting {
            self.apart = None;
            return None;
        }
        // Hands are flat, so the shortest way apart is mostly along their palms' normals.
        let flattened = hands.iter().fold(offset, |sum, hand| sum + hand.palm * (2.0 * hand.palm.dot(offset)));
        let asked = (hands[1].palm * lying[1] - hands[0].palm * lying[0]) * (150.0 * cm * meeting);
        let before = self.apart.unwrap_or(offset.normalize_or(Vec3::X));
        let wanted = (flattened + asked + before * (10.0 * cm)).normalize_or(before);
        let apart =
            self.apart.map_or(wanted, |it| it.rotate_towards(wanted, SLIDING * dt_ms.unwrap_or(0.0)).normalize());
        self.apart = Some(apart);

        // Hands that are pressed together both give.
        let gap = PRESS_CM * cm * lying[0].min(lying[1]) - overlap(body, joints, hands, apart);
        let pressed = gap + PRESS_CM * cm;
        let closer = if pressed < 0.0 || dt_ms.is_none() { pressed.min(0.0) } else { pull(body, gap, meeting) };
        let share = yielding[0] / (yielding[0] + yielding[1]);
        (closer.abs() > 0.01 * cm).then(|| [apart * (-closer * share), apart * (closer * (1.0 - share))])
    }
}
