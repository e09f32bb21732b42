//! From where a hand should be to the rotations of clavicle, arm and fingers, within what joints can do.

use glam::{Quat, Vec2, Vec3, vec3};

use crate::curve::smoothstep;
use crate::form::ArmPose;
use crate::hand::{contact_point, finger_rotations, for_side};
use crate::ik::{Limb, frame, twist_angle};
use crate::landmark::Anchor;
use crate::pose::blend_rotation;
use crate::shape::Volume;
use crate::{Body, BoneSet, Joints, Pose, Side};

/// Indices into [`Arm::rotations`].
pub(crate) const UPPER: usize = 1;
pub(crate) const LOWER: usize = 2;
pub(crate) const HAND: usize = 3;

/// One arm in joint space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    /// In the order of [`Side::arm`], each relative to its parent.
    pub rotations: [Quat; 19],
    pub anchor: Anchor,
}

/// Metres and directions on the upright trunk of the T-pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub place: Vec3,
    /// The point of the hand that goes to `place`, from the wrist in the hand's own space.
    pub contact: Vec3,
    pub palm: Vec3,
    /// Where `along` points; `None` keeps the wrist straight.
    pub direction: Option<Vec3>,
    /// In the hand's own space.
    pub along: Vec3,
    /// Degrees, as in [`ArmPose`].
    pub wrist: f32,
    pub elbow: f32,
    pub shoulder: Vec2,
    pub fingers: [Quat; 15],
}

impl Goal {
    pub fn new(body: &Body, side: Side, pose: &ArmPose) -> Goal {
        let mirror = vec3(side.sign(), 1.0, 1.0);
        let fingers = finger_rotations(side, &pose.shape);
        Goal {
            place: pose.landmark.place(body, side) + pose.offset * mirror * body.centimetre(),
            contact: contact_point(body, side, pose.contact, &fingers),
            palm: pose.palm * mirror,
            direction: pose.fingers.map(|direction| direction * mirror),
            along: Vec3::X * side.sign(),
            wrist: pose.wrist,
            elbow: pose.elbow,
            shoulder: pose.shoulder,
            fingers,
        }
    }
}

pub(crate) fn limb(body: &Body, side: Side) -> Limb {
    Limb {
        upper: body.length_to(side.lower_arm()),
        lower: body.length_to(side.hand()),
        axis: Vec3::X * side.sign(),
        fold: Vec3::Z,
        max_bend: 154.0_f32.to_radians(),
    }
}

impl Arm {
    pub(crate) fn from_pose(body: &Body, side: Side, pose: &ArmPose) -> Arm {
        Arm::clear_of_torso(body, side, Goal::new(body, side, pose), pose.anchor())
    }

    /// Solves with the elbow swung out as far as it must be for the arm to lie outside the torso.
    pub(crate) fn clear_of_torso(body: &Body, side: Side, mut goal: Goal, anchor: Anchor) -> Arm {
        let upright = Joints { positions: body.joints, rotations: Pose::T_POSE.rotations };
        let volume = Volume::new(body, &upright);
        let (mut arm, [mut elbow, mut wrist]) = Arm::solve(body, side, &goal);
        let mut best = (f32::INFINITY, arm);
        for round in 0..12 {
            if round > 0 {
                (arm, [elbow, wrist]) = Arm::solve(body, side, &goal);
            }
            let depth_at = |point| volume.way_out_of_torso(point, 2.5 * body.centimetre()).length();
            let depth = depth_at(elbow).max(depth_at(elbow.lerp(wrist, 0.4)));
            if depth < best.0 - 1e-3 {
                best = (depth, arm);
            }
            if depth < 0.3 * body.centimetre() {
                break;
            }
            goal.elbow += 5.0;
        }
        Arm { anchor, ..best.1 }
    }

    /// Also gives where elbow and wrist come to be. The result is continuous in the goal.
    pub fn solve(body: &Body, side: Side, goal: &Goal) -> (Arm, [Vec3; 2]) {
        let limb = limb(body, side);
        let (neck, shoulder) = (body.joints[side.shoulder()], body.joints[side.upper_arm()]);
        let mut rotations = [Quat::IDENTITY; 19];
        rotations[HAND + 1..].copy_from_slice(&goal.fingers);
        let mut places = [Vec3::ZERO; 2];
        let mut wrist = goal.place - goal.direction.unwrap_or(Vec3::Y).normalize_or_zero() * goal.contact.length();
        let mut upper_direction = (wrist - shoulder).normalize_or(Vec3::NEG_Y);
        // Clavicle, arm and hand each depend on the others, and settle in a few rounds.
        for _ in 0..5 {
            let clavicle = clavicle_rotation(side, upper_direction, goal.shoulder);
            let root = neck + clavicle * (shoulder - neck);
            let reach = (wrist - root).clamp_length_max(0.994 * (limb.upper + limb.lower));
            let (upper, bend) = limb.solve(reach, elbow_direction(side, reach, goal.elbow));
            let forearm = upper * limb.hinge(bend);
            let wanted = match goal.direction {
                Some(direction) => frame(direction, goal.palm) * frame(goal.along, Vec3::NEG_Y).inverse(),
                None => frame(forearm * limb.axis, goal.palm) * frame(limb.axis, Vec3::NEG_Y).inverse(),
            } * for_side(side, Quat::from_rotation_z(-goal.wrist.to_radians()));
            let (half_twist, swing) = limit_wrist(side, forearm.inverse() * wanted);
            rotations[..=HAND].copy_from_slice(&[
                clavicle,
                clavicle.inverse() * upper,
                limb.hinge(bend) * half_twist,
                half_twist * swing,
            ]);
            upper_direction = upper * limb.axis;
            places[0] = root + upper_direction * limb.upper;
            places[1] = places[0] + forearm * limb.axis * limb.lower;
            wrist = wrist.lerp(goal.place - forearm * half_twist * half_twist * swing * goal.contact, 0.75);
        }
        (Arm { rotations, anchor: Anchor::default() }, places)
    }

    /// Moves `bones` toward `to`. `weights` are for clavicle and upper arm, forearm, hand, and fingers.
    pub fn mix(&mut self, side: Side, to: &Arm, weights: [f32; 4], bones: BoneSet) {
        for (index, bone) in side.arm().iter().enumerate().filter(|(_, bone)| bones.contains(*bone)) {
            let weight = weights[index.saturating_sub(1).min(HAND)];
            self.rotations[index] = blend_rotation(bone, self.rotations[index], to.rotations[index], weight);
        }
        if bones.contains(side.upper_arm()) {
            self.anchor = self.anchor.lerp(to.anchor, weights[1]);
        }
    }

    pub fn write(&self, side: Side, pose: &mut Pose) {
        pose.rotations.0[side.shoulder() as usize..][..19].copy_from_slice(&self.rotations);
    }
}

/// The clavicle rises with a lifted arm, rolls forward with one that reaches ahead or across, and back with one
/// that goes out, all as in the capture.
fn clavicle_rotation(side: Side, upper_arm: Vec3, own: Vec2) -> Quat {
    let elevation = (-upper_arm.y).clamp(-1.0, 1.0).acos().to_degrees();
    let lift = -4.0 + 38.0 * smoothstep((elevation - 25.0) / 125.0) + own.x;
    let outward = upper_arm.x * side.sign();
    let roll = 6.0 * upper_arm.z + 11.0 * (-outward).max(0.0) - 12.0 * outward.max(0.0).powi(2) + own.y;
    for_side(side, Quat::from_rotation_y(-roll.to_radians()) * Quat::from_rotation_z(lift.to_radians()))
}

/// Elbows hang: back and a little out under a low hand, forward and out under a raised one.
fn elbow_direction(side: Side, reach: Vec3, swing_degrees: f32) -> Vec3 {
    let direction = reach.normalize_or(Vec3::NEG_Y);
    let raised = smoothstep((direction.y + 0.1) / 0.9);
    let hanging = vec3(0.24 * side.sign(), -1.0, -0.55).lerp(vec3(0.65 * side.sign(), -0.8, 0.6), raised);
    Quat::from_axis_angle(direction, side.sign() * swing_degrees.to_radians()) * hanging
}

/// Splits the hand's rotation from the forearm into half of its twist, which forearm and hand each take, and its swing.
fn limit_wrist(side: Side, rotation: Quat) -> (Quat, Quat) {
    let left = for_side(side, rotation);
    let twist = twist_angle(left, Vec3::X);
    let swing = Quat::from_rotation_x(-twist) * left;
    let swing = (if swing.w < 0.0 { -swing } else { swing }).to_scaled_axis();
    // Toward the little finger and toward the thumb; back and toward the palm.
    let sideways: f32 = if swing.y > 0.0 { 38.0 } else { 24.0 };
    let flexing: f32 = if swing.z > 0.0 { 72.0 } else { 75.0 };
    let excess = (swing.y / sideways.to_radians()).hypot(swing.z / flexing.to_radians()).max(1.0);
    let twist = twist.clamp(-105.0_f32.to_radians(), 105.0_f32.to_radians());
    (for_side(side, Quat::from_rotation_x(twist / 2.0)), for_side(side, Quat::from_scaled_axis(swing / excess)))
}

/// Takes the wrist of a posed arm to `place` with the least change, and updates `joints`.
pub(crate) fn move_wrist(body: &Body, side: Side, place: Vec3, pose: &mut Pose, joints: &mut Joints) {
    bend_arm(body, side, place, pose, joints);
    joints.update(body, pose, side.fingers());
}

/// Moves a posed hand without turning it, as far as the wrist can make up for the arm, and updates `joints`.
pub(crate) fn shift_hand(body: &Body, side: Side, by: Vec3, pose: &mut Pose, joints: &mut Joints) {
    let rotation = joints.rotations[side.hand()];
    bend_arm(body, side, joints.positions[side.hand()] + by, pose, joints);
    aim_hand(side, rotation, pose, joints);
    joints.update(body, pose, side.fingers());
}

/// Turns a posed hand about its wrist, in character space. The joints of the fingers are left to be updated.
pub(crate) fn turn_hand(side: Side, by: Quat, pose: &mut Pose, joints: &mut Joints) {
    aim_hand(side, by * joints.rotations[side.hand()], pose, joints);
}

/// Turns a posed hand toward `rotation` in character space. The joints of the fingers are left to be updated.
pub(crate) fn aim_hand(side: Side, rotation: Quat, pose: &mut Pose, joints: &mut Joints) {
    /// The cosine of half the furthest that the wrist turns at once, which is 0.45 radians.
    const WITHIN: f32 = 0.975;
    let (forearm, own) = (joints.rotations[side.lower_arm()], &mut pose.rotations[side.hand()]);
    let wanted = (forearm.inverse() * rotation).normalize();
    *own = if own.dot(wanted).abs() > WITHIN { wanted } else { own.rotate_towards(wanted, 0.45).normalize() };
    joints.rotations[side.hand()] = forearm * *own;
}

/// [`move_wrist`], but for the joints of the fingers.
pub(crate) fn bend_arm(body: &Body, side: Side, place: Vec3, pose: &mut Pose, joints: &mut Joints) {
    let limb = limb(body, side);
    let (upper, lower) = (side.upper_arm(), side.lower_arm());
    let root = joints.positions[upper];
    let forearm = pose.rotations[lower] * limb.axis;
    let bend = limb.axis.angle_between(forearm);
    let cosine =
        (place.distance_squared(root) - limb.upper.powi(2) - limb.lower.powi(2)) / (2.0 * limb.upper * limb.lower);
    let wanted = cosine.clamp(-1.0, 1.0).acos().clamp(bend.min(0.2), bend.max(limb.max_bend));
    // The forearm's own plane says nothing while the arm is nearly straight.
    let hinge = (limb.axis.cross(forearm) + limb.axis.cross(limb.fold) * 0.02).normalize_or(Vec3::Y);
    pose.rotations[lower] = (Quat::from_axis_angle(hinge, wanted - bend) * pose.rotations[lower]).normalize();
    let reach = joints.rotations[upper] * (limb.axis * limb.upper + pose.rotations[lower] * limb.axis * limb.lower);
    if let Some((from, to)) = reach.try_normalize().zip((place - root).try_normalize()) {
        let turned = small_arc(from, to) * joints.rotations[upper];
        pose.rotations[upper] = (joints.rotations[side.shoulder()].inverse() * turned).normalize();
    }
    joints.update(body, pose, side.arm_without_fingers());
}

/// The shortest turn between two unit vectors, exact also for tiny angles.
fn small_arc(from: Vec3, to: Vec3) -> Quat {
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(glam::Vec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::{Contact, Landmark};

    fn posed(side: Side, arm: &ArmPose) -> (Body, Pose, Joints) {
        let (body, mut pose) = (Body::average(), Pose::T_POSE);
        Arm::from_pose(&body, side, arm).write(side, &mut pose);
        let joints = Joints::new(&body, &pose);
        (body, pose, joints)
    }

    const OFFER: ArmPose =
        ArmPose { landmark: Landmark::Belly, offset: vec3(20.0, 5.0, 20.0), palm: Vec3::Y, ..ArmPose::REST };

    #[test]
    fn a_fingertip_meets_its_landmark() {
        let hush = ArmPose {
            landmark: Landmark::Mouth,
            offset: vec3(0.0, 0.0, 2.0),
            contact: Contact::IndexTip,
            palm: Vec3::NEG_X,
            fingers: Some(Vec3::Y),
            ..ArmPose::REST
        };
        for side in Side::BOTH {
            let (body, _, joints) = posed(side, &hush);
            assert!(joints.fingertip(&body, side, 1).distance(Goal::new(&body, side, &hush).place) < 0.005);
        }
    }

    #[test]
    fn the_two_sides_mirror_each_other_and_the_palm_faces_as_asked() {
        let [left, right] = Side::BOTH.map(|side| posed(side, &OFFER).2);
        for (a, b) in Side::Left.arm().iter().zip(Side::Right.arm().iter()) {
            assert!(left.positions[a].distance(right.positions[b] * vec3(-1.0, 1.0, 1.0)) < 1e-4, "{a:?}");
        }
        assert!((left.rotations[Side::Left.hand()] * Vec3::NEG_Y).y > 0.85);
    }

    #[test]
    fn moving_the_wrist_to_where_it_is_changes_nothing() {
        let (body, mut pose, mut joints) = posed(Side::Right, &OFFER);
        let before = joints;
        move_wrist(&body, Side::Right, before.positions[Side::Right.hand()], &mut pose, &mut joints);
        assert!(Side::Right.arm().iter().all(|bone| joints.positions[bone].distance(before.positions[bone]) < 1e-4));
    }
}
