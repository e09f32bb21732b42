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

/// A hand that has been moved out of all obstacles.
#[derive(Clone, Copy)]
struct Outside {
    hand: HandVolume,
    /// How far, in metres.
    pushed: f32,
    /// False if the arm could not follow.
    is_sure: bool,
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
        // Captured fingers may interlace, which spheres cannot tell from an overlap.
        let own = 1.0 - self.from_clips[0].min(self.from_clips[1]);
        let mut part_hands = |outside: &[Outside; 2], dt_ms: Option<f32>, pose: &mut _, joints: &mut _| {
            // A hand that lies against something cannot give way to the other.
            let yielding = [0, 1].map(|side| {
                let (anchor, pushed_cm) = (&self.anchors[side], outside[side].pushed / body.centimetre());
                (1.02 - anchor.on_body.max(anchor.on_arm)) / (1.0 + 30.0 * pushed_cm)
            });
            let hands = [outside[0].hand, outside[1].hand];
            let Some(moves) = self.pair.moves(body, joints, &hands, &self.anchors, yielding, dt_ms) else {
                return [false; 2];
            };
            Side::BOTH.map(|side| {
                let by = moves[side as usize] * own;
                shift_hand(body, side, by, pose, joints);
                by.length() > 0.2 * body.centimetre()
            })
        };
        let mut outside = Side::BOTH.map(|side| obstacles.keep_outside(side, pose, joints));
        let moved = part_hands(&outside, Some(last.since_ms.unwrap_or(0.0)), pose, joints);
        // Held back between the two, a hand slides round the body and never jumps through it.
        let held = Side::BOTH.map(|side| last.hold_back(body, side.arm(), speed_limit::ARM, pose, joints));
        let mut may_overlap = false;
        for side in Side::BOTH {
            let (at, was) = (side as usize, outside[side as usize]);
            if held[at] || moved[at] || !was.is_sure {
                outside[at] = obstacles.keep_outside(side, pose, joints);
                may_overlap |= held[at] || outside[at].pushed > 0.0;
                outside[at].pushed += was.pushed;
            }
        }
        if may_overlap {
            let moved = part_hands(&outside, None, pose, joints);
            for side in Side::BOTH {
                if moved[side as usize] {
                    obstacles.keep_outside(side, pose, joints);
                }
                if last.hold_back(body, side.arm(), speed_limit::ARM_AT_MOST, pose, joints) {
                    // A hand that is held back cuts the corner of the body. There is room for this much more.
                    let push = obstacles.way_out(&HandVolume::new(body, joints, side));
                    shift_hand(body, side, push.clamp_length_max(0.5 * body.centimetre()), pose, joints);
                }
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
    /// Moves the hand out of head, torso and thighs, and above the floor and tops.
    fn keep_outside(&self, side: Side, pose: &mut Pose, joints: &mut Joints) -> Outside {
        let (body, cm, from) = (self.body, self.body.centimetre(), joints.positions[side.hand()]);
        let outcome =
            |hand: HandVolume, is_sure| Outside { hand, pushed: from.distance(hand.outline[0].xyz()), is_sure };
        let mut hand = HandVolume::new(body, joints, side);
        for top in self.tops.iter().flatten().chain([&self.floor]) {
            if self.lift_onto(top, side, &hand, pose, joints) {
                hand = HandVolume::new(body, joints, side);
            }
        }
        for _ in 0..4 {
            let push = self.way_out(&hand);
            if push.length() < 0.03 * cm {
                return outcome(hand, true);
            }
            let wrist = joints.positions[side.hand()] + push;
            shift_hand(body, side, push, pose, joints);
            // The floor does not give way to a thigh that lies on it.
            hand.shift(push);
            self.lift_onto(&self.floor, side, &hand, pose, joints);
            // A small push that the arm could follow needs no second look.
            if push.length() < 0.5 * cm && joints.positions[side.hand()].distance(wrist) < 0.05 * cm {
                return outcome(hand, true);
            }
            hand = HandVolume::new(body, joints, side);
        }
        outcome(hand, false)
    }

    fn way_out(&self, hand: &HandVolume) -> Vec3 {
        let give = touch::PRESS_CM * self.body.centimetre();
        let mut push = self.volume.way_out_of_thighs(hand);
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
        // One can reach under a top, but not under the floor, however low the shoulder lies.
        let is_over = if *top == self.floor { 1.0 } else { smoothstep(shoulder / (6.0 * cm)) };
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
