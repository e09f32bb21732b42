//! Pointing and reaching, solved anew in every frame so that the target may move.

use glam::{Quat, Vec2, Vec3, vec3};

use crate::arm::{Arm, Goal};
use crate::curve::{ease, smoothstep};
use crate::form::{Contact, HandShape};
use crate::hand::{contact_point, finger_rotations};
use crate::{Animation, Body, Bone, Hand, Joints, Movement, Phases, Side};

#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    hand: Hand,
    reaches: bool,
    intensity: f32,
    natural: Phases,
    /// From -1 to 1, and drawn for each play: how bent the arm stays, and how far the hand turns up and opens.
    manner: Vec2,
}

impl Aim {
    /// Unless a hand is named, it is the one on the target's side, and the right for a target straight ahead.
    pub fn new(animation: &Animation, target: Option<Vec3>, manner: Vec2) -> Aim {
        let is_left = target.is_some_and(|target| target.x > 0.12 * target.z.max(0.0));
        Aim {
            hand: animation.hand.unwrap_or(if is_left { Hand::Left } else { Hand::Right }),
            reaches: matches!(animation.movement, Movement::Reach),
            intensity: animation.intensity,
            natural: animation.movement.phases(),
            manner,
        }
    }

    /// The same play, with the choice of hand made anew.
    pub fn renewed(&self, animation: &Animation, target: Option<Vec3>) -> Aim {
        Aim::new(animation, target, self.manner)
    }

    pub fn uses(&self, side: Side) -> bool {
        self.hand.includes(side)
    }

    /// How the torso helps: it turns to bring the target before the arm, and bends toward what is out of reach.
    pub fn torso(&self, body: &Body, target: Vec3) -> Vec3 {
        let (left_end, right_end) = match self.hand {
            Hand::Left => (85.0, -15.0),
            Hand::Right => (15.0, -85.0),
            Hand::Both => (15.0, -15.0),
        };
        let bearing = self.bearing(target);
        let turn = (0.17 * bearing + 0.8 * (bearing - bearing.clamp(right_end, left_end))).clamp(-55.0, 55.0);
        let shoulders = body.joints[Bone::LeftUpperArm].with_x(0.0);
        let arms_away = target.distance(shoulders) / body.arm_length();
        let strain = (arms_away - 1.0).clamp(0.0, 0.6) * (1.0 - out_of_reach(arms_away));
        let bend = 2.0 + if self.reaches { 52.0 * strain } else { 0.0 };
        let toward = (bearing - turn).to_radians();
        // The chest leans away from an arm that is held out in the air.
        let counter = (5.0 + 3.0 * self.manner.y) * out_of_reach(arms_away);
        vec3(bend * toward.cos(), turn, (0.5 * bend - counter) * toward.sin())
    }

    /// About where the wrist goes, from where it would hang: outward, up and forward, in arms.
    pub fn reach(body: &Body, side: Side, target: Vec3) -> Vec3 {
        let toward = within_range(side, target - body.joints[side.upper_arm()]).normalize_or_zero();
        // The torso's own help is a part of the body's, so not all is left.
        0.65 * (0.85 * toward * vec3(side.sign(), 1.0, 1.0) + Vec3::Y)
    }

    /// Degrees to the left of straight ahead. What is right behind counts as being on the hand's own side.
    fn bearing(&self, target: Vec3) -> f32 {
        let bearing = target.x.atan2(target.z).to_degrees();
        match self.hand {
            Hand::Left if bearing < -150.0 => bearing + 360.0,
            Hand::Right if bearing > 150.0 => bearing - 360.0,
            _ => bearing,
        }
    }

    /// `joints` holds the posed trunk, `target` is in character space and `natural_ms` on the movement's own timeline.
    pub fn arm(&self, body: &Body, joints: &Joints, side: Side, target: Vec3, natural_ms: f32) -> Arm {
        let shoulder = body.joints[side.upper_arm()];
        let offset = within_range(side, joints.uncarry(body, Bone::UpperChest, target) - shoulder);
        let (direction, distance) = (offset.normalize_or(Vec3::Z), offset.length());
        let [_, ready, _, stroke, stroke_end, ..] = self.natural.points().map(|ms| ms as f32);
        let extended = ease((natural_ms - 0.4 * ready) / (stroke - 0.4 * ready));
        let settled = smoothstep((natural_ms - stroke) / (4.0 * (stroke_end - stroke)));
        let inward = Vec3::NEG_X * side.sign();
        // A palm that faces down and in, in terms that hold wherever the arm points.
        let palm = Quat::from_rotation_arc(Vec3::Z, direction) * (Vec3::NEG_Y + inward * (0.8 + 0.6 * self.manner.y));
        let base = Goal {
            place: shoulder + offset,
            contact: Vec3::ZERO,
            palm,
            direction: None,
            along: -inward,
            wrist: -12.0,
            elbow: 8.0,
            shoulder: Vec2::ZERO,
            fingers: finger_rotations(side, &HandShape::RELAXED.lerp(&HandShape::OPEN, 0.7)),
        };
        let goal = if self.reaches {
            // What cannot be touched is offered the palm, from a low elbow and a raised forearm.
            let far = out_of_reach(distance / body.arm_length());
            let offered = (direction + Vec3::Y * (0.02 + 0.3 * self.manner.x)).normalize_or(direction)
                * ((0.88 - 0.06 * self.manner.x - 0.04 * settled) * body.arm_length());
            let place = (direction * distance.min(1.2 * body.arm_length())).lerp(offered, far) * (0.7 + 0.3 * extended);
            let upturned =
                Quat::from_rotation_arc(Vec3::Z, direction) * (Vec3::Y + inward * (0.9 - 0.7 * self.manner.y));
            let contact = contact_point(body, side, Contact::Palm, &base.fingers);
            Goal { place: shoulder + place, contact, palm: palm.lerp(upturned, far), elbow: 8.0 + 6.0 * far, ..base }
        } else {
            let mut shape = HandShape::POINTING.lerp(&HandShape::RELAXED, 0.22 + 0.2 * self.manner.y);
            shape.fingers[0] = HandShape::POINTING.fingers[0];
            let fingers = finger_rotations(side, &shape);
            let tip = contact_point(body, side, Contact::IndexTip, &fingers);
            let stretch = (0.78 + 0.13 * self.intensity - 0.08 * self.manner.x).min(0.98)
                * (0.68 + 0.32 * extended - 0.02 * settled);
            let length = (stretch * body.arm_length()).min(distance - 1.4 * tip.length()).max(0.4 * body.arm_length());
            // The hand stays under the line from the shoulder, as a raised arm is heavy.
            let sag = Vec3::NEG_Y.reject_from_normalized(direction) * ((0.13 - 0.07 * self.manner.x) * length);
            let place = shoulder + (direction * length + sag).normalize_or(direction) * length;
            let line = shoulder + direction * distance.max(length + tip.length()) - place;
            Goal { place, direction: Some(line), along: tip, wrist: -22.0 * (1.0 - extended), fingers, ..base }
        };
        Arm::solve(body, side, &goal).0
    }
}

/// Turns `offset` from the shoulder about the vertical until an arm can go that way.
fn within_range(side: Side, offset: Vec3) -> Vec3 {
    let outward = (offset.x * side.sign()).atan2(offset.z).to_degrees();
    let outward = if outward < -140.0 { outward + 360.0 } else { outward };
    Quat::from_rotation_y(side.sign() * (outward.clamp(-55.0, 120.0) - outward).to_radians()) * offset
}

/// From 0 for a target that a person would stretch for to 1 for one that they would not, by its distance in arms.
fn out_of_reach(arms_away: f32) -> f32 {
    smoothstep((arms_away - 1.5) / 0.5)
}
