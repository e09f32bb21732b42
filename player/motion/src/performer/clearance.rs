//! Fits a blended arm to the posed body: it hangs by its weight, follows what it touches, and stays outside the skin.

use glam::{Affine3A, Quat, Vec3, Vec4, Vec4Swizzles};

use super::speed_limit::{self, LastPose};
use super::touch::{self, HandPair};
use crate::arm::{aim_hand, bend_arm, shift_hand, turn_hand};
use crate::curve::smoothstep;
use crate::landmark::Anchor;
use crate::shape::{HandVolume, TIPS, Volume};
use crate::{Body, Bone, Carriage, Joints, Pose, Side, Top};

/// A top is kept clear as if its sides sloped away this steeply, so that a hand rises before it comes to the edge.
const EDGE_SLOPE: f32 = 3.0;
/// In body centimetres: a hand is lifted onto a top from the first depth, and stays under it from the second.
const UNDER_TOP_CM: (f32, f32) = (32.0, 48.0);
/// Clothes and skin give by this much, in body centimetres.
const GIVE_CM: f32 = 0.25;

/// What the hands must stay out of.
#[derive(Debug, Default)]
pub(super) struct Clearance {
    /// Those within reach, in character space.
    pub tops: [Option<Top>; 4],
    /// For each arm as it was last blended: its anchor, and the share of it that clips move.
    anchors: [Anchor; 2],
    from_clips: [f32; 2],
    pair: HandPair,
}

/// The same in one frame.
struct Obstacles<'a> {
    body: &'a Body,
    volume: Volume<'a>,
    floor: Top,
    tops: &'a [Option<Top>],
}

impl Clearance {
    /// Takes an arm that has just been written to `pose`, and updates its joints.
    pub fn take_arm(
        &mut self,
        body: &Body,
        side: Side,
        arm: Anchor,
        from_clips: f32,
        pose: &mut Pose,
        joints: &mut Joints,
    ) {
        self.anchors[side as usize] = arm;
        self.from_clips[side as usize] = from_clips;
        joints.update(body, pose, side.arm_without_fingers());
        anchor(body, side, arm, pose, joints);
        joints.update(body, pose, side.fingers());
    }

    /// Once both arms are posed: makes their contacts, keeps them out of everything, and limits their speed.
    pub fn fit(
        &mut self,
        body: &Body,
        carriage: Option<&Carriage>,
        last: &LastPose,
        pose: &mut Pose,
        joints: &mut Joints,
    ) {
        let floor = carriage.map_or(Top::FLOOR, |it| {
            Top::FLOOR.transformed(&Affine3A::from_rotation_translation(it.rotation, it.translation).inverse())
        });
        let obstacles = Obstacles { body, volume: Volume::new(body, joints), floor, tops: &self.tops };
        for side in Side::BOTH {
            touch::settle(body, &obstacles.volume, side, &self.anchors[side as usize], pose, joints);
        }
        let mut yielding = self.anchors.map(|anchor| 1.02 - anchor.on_body.max(anchor.on_arm));
        let mut are_outside = [true; 2];
        let hands = Side::BOTH.map(|side| {
            let wrist = joints.positions[side.hand()];
            let (hand, is_outside) = obstacles.keep_outside(side, pose, joints);
            are_outside[side as usize] = is_outside;
            // A hand that lies against something cannot give way to the other.
            yielding[side as usize] /= 1.0 + 10.0 * wrist.distance(hand.outline[0].xyz()) / body.centimetre();
            hand
        });
        // Captured fingers may interlace, which spheres cannot tell from an overlap.
        let own = 1.0 - self.from_clips[0].min(self.from_clips[1]);
        if let Some(moves) =
            self.pair.moves(body, joints, &hands, &self.anchors, yielding, last.since_ms.unwrap_or(0.0))
        {
            for (side, by) in Side::BOTH.into_iter().zip(moves) {
                shift_hand(body, side, by * own, pose, joints);
                are_outside[side as usize] &= by.length() < 0.2 * body.centimetre();
            }
        }
        // Held back between the two, a hand slides round the body and never jumps through it.
        for side in Side::BOTH {
            if last.hold_back(body, side.arm(), speed_limit::ARM, pose, joints) || !are_outside[side as usize] {
                obstacles.keep_outside(side, pose, joints);
                last.hold_back(body, side.arm(), speed_limit::ARM_AT_MOST, pose, joints);
            }
        }
    }
}

/// Arms are solved on an upright trunk and carried by the chest; this gives them to their real carriers.
/// It neither needs nor updates the joints of the fingers.
fn anchor(body: &Body, side: Side, anchor: Anchor, pose: &mut Pose, joints: &mut Joints) {
    let chest = joints.rotations[Bone::UpperChest];
    if anchor.hang > 0.0 {
        let heading = Quat::from_vec4(Vec4::new(0.0, chest.y, 0.0, chest.w).normalize_or(Vec4::W));
        let untilt = heading * chest.inverse();
        let hanging = Quat::IDENTITY.slerp(untilt, 0.85 * anchor.hang) * joints.rotations[side.upper_arm()];
        pose.rotations[side.upper_arm()] = (joints.rotations[side.shoulder()].inverse() * hanging).normalize();
        joints.update(body, pose, side.arm_without_fingers());
    }
    if anchor.head + anchor.hips > 0.0 {
        let (wrist, hand) = (joints.positions[side.hand()], joints.rotations[side.hand()]);
        let upright = joints.uncarry(body, Bone::UpperChest, wrist);
        let (mut place, mut turned) = (wrist, hand);
        for (carrier, share) in [(Bone::Head, anchor.head), (Bone::Hips, anchor.hips)] {
            place += (joints.carry(body, carrier, upright) - wrist) * share;
            turned = Quat::IDENTITY.slerp(joints.rotations[carrier] * chest.inverse(), share) * turned;
        }
        bend_arm(body, side, place, pose, joints);
        aim_hand(side, turned, pose, joints);
    }
}

impl Obstacles<'_> {
    /// Moves the hand out of head, torso and thighs, and above the floor and tops. Also says whether it is sure to be.
    fn keep_outside(&self, side: Side, pose: &mut Pose, joints: &mut Joints) -> (HandVolume, bool) {
        let (body, cm) = (self.body, self.body.centimetre());
        let mut hand = HandVolume::new(body, joints, side);
        for top in self.tops.iter().flatten().chain([&self.floor]) {
            if self.lift_onto(top, side, &hand, pose, joints) {
                hand = HandVolume::new(body, joints, side);
            }
        }
        for _ in 0..4 {
            let push = self.way_out(&hand, joints);
            if push.length() < 0.03 * cm {
                return (hand, true);
            }
            let wrist = joints.positions[side.hand()] + push;
            shift_hand(body, side, push, pose, joints);
            // A small push that the arm could follow needs no second look.
            if push.length() < 0.5 * cm && joints.positions[side.hand()].distance(wrist) < 0.05 * cm {
                hand.shift(push);
                return (hand, true);
            }
            hand = HandVolume::new(body, joints, side);
        }
        (hand, false)
    }

    fn way_out(&self, hand: &HandVolume, joints: &Joints) -> Vec3 {
        let (give, mut push) = (GIVE_CM * self.body.centimetre(), Vec3::ZERO);
        for thigh in Side::BOTH.map(|side| self.body.thigh(joints, side)) {
            if thigh.gap(hand.centre).0 < hand.reach {
                for sphere in &hand.outline {
                    let (gap, out) = thigh.gap(sphere.xyz() + push);
                    push += out * (sphere.w - give - gap).max(0.0);
                }
            }
        }
        if self.volume.is_near_torso(hand.centre + push, hand.reach) {
            for sphere in &hand.outline {
                push += self.volume.way_out_of_torso(sphere.xyz() + push, sphere.w - give);
            }
        }
        if self.volume.is_near_head(hand.centre + push, hand.reach) {
            for sphere in &hand.outline {
                push += self.volume.way_out_of_head(sphere.xyz() + push, sphere.w - give);
            }
        }
        push
    }

    /// Says whether the hand had to move. Fingers that would go in first tip up, so that the hand comes to lie flat.
    fn lift_onto(&self, top: &Top, side: Side, hand: &HandVolume, pose: &mut Pose, joints: &mut Joints) -> bool {
        let (body, cm, up) = (self.body, self.body.centimetre(), top.normal());
        let (height, beyond) = top.locate(hand.centre);
        if height > hand.reach || EDGE_SLOPE * (beyond - 2.0 * hand.reach) > -height {
            return false;
        }
        let (shoulder, _) = top.locate(joints.positions[side.upper_arm()]);
        let is_over = smoothstep(shoulder / (6.0 * cm));
        let weight = is_over * smoothstep((UNDER_TOP_CM.1 + height / cm) / (UNDER_TOP_CM.1 - UNDER_TOP_CM.0));
        let gap = |point: Vec3| {
            let (height, beyond) = top.locate(point);
            height + EDGE_SLOPE * beyond
        };
        let depth = -hand.least_gap(gap) * weight;
        if depth <= 0.0 {
            return false;
        }
        let wrist = hand.outline[0];
        let lowest_tip = TIPS.map(|tip| hand.outline[tip].xyz().dot(up)).into_iter().fold(f32::INFINITY, f32::min);
        let droop = (wrist.xyz().dot(up) - wrist.w - lowest_tip).clamp(0.0, depth);
        let along = hand.outline[TIPS[1]].xyz() - wrist.xyz();
        // Fingers that point straight down go the way of the back of the hand.
        let axis = (along.normalize_or_zero() + hand.palm * 0.3 * up.dot(along.normalize_or_zero())).cross(up);
        turn_hand(side, Quat::from_scaled_axis(axis * (droop / hand.reach.max(along.length()))), pose, joints);
        joints.update(body, pose, side.fingers());
        // The wrist may not make up for all of the arm's turn, so the first lift can fall short.
        let left_over = (1.0 - weight) * depth / weight;
        for _ in 0..3 {
            let depth = -HandVolume::new(body, joints, side).least_gap(gap) - left_over;
            if depth < 0.05 * cm {
                break;
            }
            shift_hand(body, side, up * depth, pose, joints);
        }
        true
    }
}
