//! Turns eyes, head and torso to a point: the eyes jump first, the head follows, and the eyes roll back as it arrives.

use glam::{Vec2, Vec3, vec2, vec3};

use super::blend_trunk::Trunk;
use super::life::shares_of_gaze;
use crate::curve::{Eased, Spring, smoothstep};
use crate::{Body, Bone, BoneSet, Joints, Pose, Side, trunk};

/// All angles here are degrees down and to the left. These are the eyes' limits in the head.
const EYES_LOW: Vec2 = vec2(-32.0, -50.0);
const EYES_HIGH: Vec2 = vec2(42.0, 50.0);
/// Beyond this the eyes do not like to stay.
const EYES_EASY: Vec2 = vec2(20.0, 30.0);
const HEAD_DELAY_MS: f32 = 70.0;
/// The fastest that eyes follow a target smoothly, in degrees a millisecond.
const PURSUIT: f32 = 0.06;

/// What to look at, and how.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    /// In character space; `None` leaves the eyes straight ahead in the head.
    pub point: Option<Vec3>,
    /// Added to the direction of the point.
    pub aside: Vec2,
    pub manner: Manner,
    /// A factor on the time that the head takes.
    pub leisure: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manner {
    /// Of the character's own accord: the head faces it comfortably, and the eyes may fall short.
    Casual,
    /// The eyes must get there. The amount scales the head's part.
    Exact(f32),
    /// With the whole trunk.
    Facing,
    /// The eyes alone, for as far as they reach.
    Eyes,
    /// The head faces it, and the torso takes this share of the turn.
    Head(f32),
}

#[derive(Debug, Default)]
pub(super) struct Gaze {
    /// In character space.
    eyes: Option<Vec2>,
    saccade: Option<Saccade>,
    /// Since the last large shift.
    dwelt_ms: f32,
    head_goal: Vec2,
    torso_goal: f32,
    pelvis_goal: f32,
    springs: Option<Springs>,
    /// What came of it: the eyes in the head, and the direction of the gaze in character space.
    pub in_head: Vec2,
    pub direction: Vec3,
    /// Whether a large shift began in this frame, which often brings a blink.
    pub shifted: bool,
}

#[derive(Debug)]
struct Springs {
    head: Eased<Vec2>,
    /// The turn of the chest, and of the pelvis under it.
    torso: Eased<f32>,
    pelvis: Eased<f32>,
    /// One over the distance looked at, in metres.
    nearness: Spring<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Saccade {
    from: Vec2,
    elapsed_ms: f32,
    length_ms: f32,
}

pub(super) fn angles(direction: Vec3) -> Vec2 {
    vec2((-direction.y).atan2(direction.x.hypot(direction.z)), direction.x.atan2(direction.z)) * 1.0_f32.to_degrees()
}

fn direction(angles: Vec2) -> Vec3 {
    trunk::rotation(angles.extend(0.0)) * Vec3::Z
}

/// `point`, swung about `origin` by these angles.
pub(super) fn swung(point: Vec3, origin: Vec3, by: Vec2) -> Vec3 {
    if by == Vec2::ZERO { point } else { origin + direction(angles(point - origin) + by) * point.distance(origin) }
}

impl Gaze {
    /// Adds the turn of head and torso on top of what they do, so that a nod survives it. `joints` is before the turn,
    /// and `hips` is how far the pelvis is free to help.
    pub(crate) fn turn_trunk(&mut self, sight: &Sight, joints: &Joints, hips: f32, pose: &mut Pose, dt_ms: f32) {
        let centre = joints.positions[Bone::Head].with_y(joints.between_eyes().y);
        let wanted = sight.point.map_or(Vec2::ZERO, |point| angles(point - centre));
        self.dwelt_ms += dt_ms;
        let is_first = self.springs.is_none();
        if self.dwelt_ms >= HEAD_DELAY_MS || is_first {
            let facing = angles(joints.rotations[Bone::Head] * Vec3::Z);
            let chest = angles(joints.rotations[Bone::UpperChest] * Vec3::Z).y;
            self.share_out(sight, wanted, facing, chest);
        }
        // A character that appears is already looking at its audience, but takes time over what it is told.
        let (head, torso, pelvis) = match sight.manner {
            Manner::Casual => (self.head_goal, self.torso_goal, self.pelvis_goal),
            _ => (Vec2::ZERO, 0.0, 0.0),
        };
        let springs = self.springs.get_or_insert(Springs {
            head: Eased::at(head),
            torso: Eased::at(torso),
            pelvis: Eased::at(pelvis),
            nearness: Spring::at(0.3),
        });
        let head_ms = sight.leisure * if sight.manner == Manner::Casual { 520.0 } else { 330.0 };
        let head = springs.head.follow(self.head_goal, head_ms, dt_ms);
        let torso_leisure = if matches!(sight.manner, Manner::Head(_)) { sight.leisure } else { 1.0 };
        let torso = springs.torso.follow(self.torso_goal, 600.0 * torso_leisure, dt_ms);
        let pelvis = hips * springs.pelvis.follow(self.pelvis_goal, 800.0 * torso_leisure, dt_ms);
        pose.rotations[Bone::Hips] = trunk::rotation(Vec3::Y * pelvis) * pose.rotations[Bone::Hips];
        trunk::add(pose, trunk::TORSO, vec3(0.12 * head.x, torso - pelvis, 0.0));
        trunk::add(pose, trunk::HEAD, vec3(0.88 * head.x, (head.y - torso).clamp(-72.0, 72.0), 0.0));
    }

    /// Decides how far head and torso turn. `facing` and `chest` are where animations have turned them already.
    fn share_out(&mut self, sight: &Sight, wanted: Vec2, facing: Vec2, chest: f32) {
        let wanted = wanted - if sight.point.is_some() { Vec2::Y * chest } else { Vec2::ZERO };
        let share = match sight.manner {
            Manner::Casual => 0.75,
            Manner::Facing | Manner::Head(_) => 0.95,
            Manner::Eyes => 0.0,
            Manner::Exact(amount) => {
                // Small shifts are the eyes' alone, until the look has lasted.
                let lasting = 0.7 * smoothstep((self.dwelt_ms - 1200.0) / 2000.0);
                ((0.8 * smoothstep((wanted.length() - 12.0) / 36.0)).max(lasting) * amount).min(1.0)
            }
        };
        let mut head = wanted * vec2(0.8 * share, share)
            + sight.aside * (0.3 + 0.5 * smoothstep((sight.aside.length() - 5.0) / 20.0));
        if sight.manner != Manner::Casual {
            let left_to_eyes = wanted + Vec2::Y * chest - facing - head;
            let (low, high) =
                if sight.manner == Manner::Eyes { (0.9 * EYES_LOW, 0.9 * EYES_HIGH) } else { (-EYES_EASY, EYES_EASY) };
            head += left_to_eyes - left_to_eyes.clamp(low, high);
        }
        let most = if sight.manner == Manner::Casual { 75.0 } else { 120.0 };
        self.head_goal = head.clamp(vec2(-45.0, -most), vec2(55.0, most));
        let turn = self.head_goal.y;
        let (chest_share, pelvis_share) = shares_of_gaze();
        let torso = match sight.manner {
            Manner::Facing => 0.65 * turn,
            Manner::Head(share) => share * turn + (1.0 - share) * (turn - turn.clamp(-65.0, 65.0)),
            Manner::Eyes => 0.14 * turn + 0.5 * (turn - turn.clamp(-45.0, 45.0)),
            Manner::Casual | Manner::Exact(_) => chest_share * turn + 0.25 * (turn - turn.clamp(-45.0, 45.0)),
        };
        self.torso_goal = torso.clamp(-55.0, 55.0);
        // A gaze that names the part that turns leaves the pelvis out.
        let is_named = matches!(sight.manner, Manner::Eyes | Manner::Head(_));
        self.pelvis_goal =
            if is_named { 0.0 } else { (self.torso_goal * pelvis_share / chest_share).clamp(-18.0, 18.0) };
    }

    /// Aims the eyes from the posed head, and updates their joints.
    pub(crate) fn turn_eyes(
        &mut self,
        body: &Body,
        sight: &Sight,
        trunk: &Trunk,
        pose: &mut Pose,
        joints: &mut Joints,
        dt_ms: f32,
    ) {
        let head = joints.rotations[Bone::Head];
        let origin = joints.carry(body, Bone::Head, body.joints[Bone::LeftEye].midpoint(body.joints[Bone::RightEye]));
        let goal = angles(sight.point.map_or(head * Vec3::Z, |point| point - origin)) + sight.aside;
        let eyes = self.pursue(goal, sight, angles(head * Vec3::Z), dt_ms);
        let in_head = angles(head.inverse() * direction(eyes));
        let reach = if sight.manner == Manner::Casual { 0.7 } else { 1.0 };
        self.in_head = in_head
            .clamp(EYES_LOW * reach, EYES_HIGH * reach)
            .lerp(trunk.eyes, trunk.eyes_weight)
            .clamp(EYES_LOW, EYES_HIGH);
        self.direction = head * direction(self.in_head);

        let nearness = sight.point.map_or(0.3, |point| 1.0 / point.distance(origin).max(0.35));
        let nearness =
            self.springs.as_mut().map_or(nearness, |springs| springs.nearness.follow(nearness, 250.0, dt_ms));
        let half_apart = body.joints[Bone::LeftEye].distance(body.joints[Bone::RightEye]) / 2.0;
        for side in Side::BOTH {
            let inward = -side.sign() * (half_apart * nearness).atan().to_degrees();
            pose.rotations[side.eye()] = trunk::rotation(vec3(self.in_head.x, self.in_head.y + inward, 0.0));
        }
        joints.update(body, pose, BoneSet::span(Bone::LeftEye, Bone::Jaw));
    }

    /// Follows a goal that drifts, and jumps to one that has jumped.
    fn pursue(&mut self, goal: Vec2, sight: &Sight, ahead: Vec2, dt_ms: f32) -> Vec2 {
        let eyes = self.eyes.unwrap_or(if sight.manner == Manner::Casual { goal } else { ahead });
        let distance = eyes.distance(goal);
        self.shifted = false;
        if self.saccade.is_none() && distance > PURSUIT * dt_ms.max(16.0) {
            // 25 ms and 2.4 ms a degree: Lee, Badler and Badler, "Eyes Alive", 2002.
            self.saccade = Some(Saccade { from: eyes, elapsed_ms: 0.0, length_ms: 25.0 + 2.4 * distance.min(60.0) });
            self.shifted = distance > 25.0;
            if distance > 8.0 {
                self.dwelt_ms = 0.0;
            }
        }
        let eyes = self.saccade.as_mut().map_or(goal, |saccade| {
            saccade.elapsed_ms += dt_ms;
            saccade.from.lerp(goal, smoothstep(saccade.elapsed_ms / saccade.length_ms))
        });
        self.saccade = self.saccade.filter(|saccade| saccade.elapsed_ms < saccade.length_ms);
        *self.eyes.insert(eyes)
    }
}
