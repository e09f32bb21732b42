//! Fits track 3 into the pose: the trunk, feet and idle arms of a journey, and hands that hold something.

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use super::arm_swing::ArmSwing;
use super::blend_trunk::Trunk;
use super::envelope::Part;
use super::layer::Layer;
use super::posing::PoseInput;
use super::seed_of;
use super::sitting::Sitting;
use crate::arm::{Arm, Goal, HAND, move_wrist};
use crate::curve::{Spring, smoothstep};
use crate::foot::Foot;
use crate::form::{ArmPose, Contact, HandShape, Landmark, Stance};
use crate::hand::{contact_point, finger_rotations};
use crate::locomotion::{Lap, Touch};
use crate::pose::blend_rotation;
use crate::{Animation, Body, Bone, BoneSet, Carriage, Hand, Joints, Movement, PerBone, Pose, Side, Top, trunk};

const TRACK: u8 = 3;
const FIST: HandShape = HandShape {
    fingers: [vec3(42.0, 62.0, 1.0), vec3(48.0, 68.0, 0.0), vec3(52.0, 70.0, -1.0), vec3(56.0, 68.0, -2.0)],
    thumb: vec3(52.0, 12.0, 24.0),
};

#[derive(Debug)]
pub(super) struct JourneyTrack {
    pub carriage: Option<Carriage>,
    /// The width of what each hand holds, in metres.
    pub holds: [Option<f32>; 2],
    floor_from_last: Option<Affine3A>,
    /// How far the journey has taken over from the standing stance.
    engaged: Spring<f32>,
    /// For each hand: how far it carries, and how far its fingers are curled to a fist.
    grips: [Spring<Vec2>; 2],
    swing: ArmSwing,
    /// The amount of that name in [`super::Liveliness`].
    variation: f32,
    sitting: Sitting,
}

/// The arm that lays its palm as `touch` says. `joints` holds the posed trunk.
fn touching(body: &Body, joints: &Joints, side: Side, touch: &Touch, shape: &HandShape, elbow: f32) -> Arm {
    let (upright, fingers) = (joints.rotations[Bone::UpperChest].inverse(), finger_rotations(side, shape));
    let goal = Goal {
        place: joints.uncarry(body, Bone::UpperChest, touch.place),
        contact: contact_point(body, side, Contact::Palm, &fingers),
        palm: upright * touch.palm,
        direction: Some(upright * touch.fingers),
        fingers,
        elbow,
        ..Goal::new(body, side, &ArmPose::REST)
    };
    Arm::solve(body, side, &goal).0
}

/// On top of the thigh, or inward from there.
fn lap(body: &Body, joints: &Joints, side: Side, Lap { along, across, raised: on_top, .. }: Lap) -> Touch {
    let (thigh, inward) = (joints.rotations[side.upper_leg()], Vec3::NEG_X * side.sign());
    let middle = joints.positions[side.upper_leg()].lerp(joints.positions[side.lower_leg()], along);
    // On a raised knee the hand hangs over the cap, and does not lie up the slope of the thigh.
    let down = thigh * Vec3::NEG_Y;
    let raised = smoothstep(down.y / 0.5);
    let up = ((thigh * Vec3::Z).lerp(vec3(0.0, 1.0, 0.45), raised) + inward * 0.08).normalize_or(Vec3::Y);
    let fingers = down.lerp(vec3(0.0, -0.4, 1.0), raised) + inward * (0.3 + 0.75 * across)
        - up * 0.4 * smoothstep((along - 0.7) / 0.3) * (1.0 - raised);
    let above = middle + up * body.thigh_radius(along);
    let gap = body.gap_to_thigh(joints, side, above);
    // Where the measured thigh is thicker than that, the clearance pass lifts the hand.
    let place = above + up * (3.4 * on_top * body.centimetre() - gap.max(0.0));
    let to_middle = ((joints.positions[Bone::Hips] - place).dot(inward) - 2.5 * body.centimetre()).max(0.0);
    let place = place + inward * across * to_middle.min(11.0 * body.centimetre());
    Touch { place, palm: -up, fingers, ..Touch::default() }
}

/// The middle of the palm, and the hand's rotation from holding a cup upright with the fingers ahead.
pub(super) fn palm(body: &Body, joints: &Joints, side: Side) -> (Vec3, Quat) {
    let (hand, sign) = (joints.rotations[side.hand()], side.sign());
    let upright =
        crate::ik::frame(Vec3::Z, Vec3::NEG_X * sign) * crate::ik::frame(Vec3::X * sign, Vec3::NEG_Y).inverse();
    let offset = contact_point(body, side, Contact::Palm, &[Quat::IDENTITY; 15]);
    (joints.positions[side.hand()] + hand * offset, hand * upright.inverse())
}

impl JourneyTrack {
    pub fn new(body: &Body, seed: u64) -> JourneyTrack {
        JourneyTrack {
            carriage: None,
            holds: [None; 2],
            floor_from_last: None,
            engaged: Spring::at(0.0),
            grips: [Spring::at(Vec2::ZERO); 2],
            swing: ArmSwing::new(body, seed_of(seed, "arm swing")),
            variation: 0.0,
            sitting: Sitting::new(seed_of(seed, "sitting")),
        }
    }

    /// Once a frame: adds the character's own manner to what the journey asks.
    pub fn add_manner(&mut self, body: &Body, tops: &[Option<Top>], input: &PoseInput) {
        let PoseInput { liveliness, is_listening, dt_ms, .. } = *input;
        self.variation = liveliness.variation;
        self.sitting.apply(body, self.carriage.as_mut(), tops, liveliness, is_listening, dt_ms.unwrap_or(0.0));
    }

    /// Also takes the joints that were shown last into this frame's character space, which has moved on since.
    pub fn advance(&mut self, dt_ms: f32, last: &mut Joints) {
        let floor_from_now = self.carriage.as_ref().map(Carriage::floor_from_character);
        if let Some((before, now)) = std::mem::replace(&mut self.floor_from_last, floor_from_now).zip(floor_from_now) {
            let now_from_before = now.inverse() * before;
            let turn = Quat::from_affine3a(&now_from_before);
            last.positions.0.iter_mut().for_each(|point| *point = now_from_before.transform_point3(*point));
            last.rotations.0.iter_mut().for_each(|rotation| *rotation = turn * *rotation);
        }
        let (goal, settle_ms) = if self.carriage.is_some() { (1.0, 450.0) } else { (0.0, 1400.0) };
        self.engaged.follow(goal, settle_ms, dt_ms);
        for (grip, hold) in self.grips.iter_mut().zip(self.holds) {
            let goal = hold.map_or(Vec2::ZERO, |width| Vec2::new(1.0, 1.0 - 0.85 * smoothstep(width / 0.16)));
            grip.follow(goal, 220.0, dt_ms);
        }
    }

    /// Adds the journey to the tracks' outcome, and says where the feet are before the stance rolls them.
    pub(crate) fn move_trunk(&self, body: &Body, trunk: &mut Trunk) -> [Foot; 2] {
        let (engaged, Stance { shift, pelvis, feet }) = (self.engaged.value.clamp(0.0, 1.0), trunk.stance);
        let standing = 1.0 - engaged;
        trunk.stance = Stance { shift: shift * standing, pelvis: pelvis * standing, feet: feet * standing };
        trunk.closed = trunk.closed.map(|closed| closed * standing);
        trunk.planted += (1.0 - trunk.planted) * engaged;
        trunk.pose.hips_offset *= standing;
        let hips = &mut trunk.pose.rotations[Bone::Hips];
        *hips = blend_rotation(Bone::Hips, *hips, Quat::IDENTITY, engaged);
        if let Some(carriage) = &self.carriage {
            *hips = trunk::rotation(carriage.pelvis) * *hips;
            trunk::add(&mut trunk.pose, trunk::TORSO, carriage.torso);
            trunk::add(&mut trunk.pose, trunk::HEAD, carriage.head);
        }
        Side::BOTH.map(|side| {
            let foot = self.carriage.map_or_else(|| Foot::standing(body, side), |it| it.feet[side as usize]);
            Foot { ankle: foot.ankle + trunk.steps[side as usize] * (standing * body.centimetre()), ..foot }
        })
    }

    /// From 1 down to 0 where the journey has taken over.
    pub fn standing(&self) -> f32 {
        1.0 - self.engaged.value.clamp(0.0, 1.0)
    }

    /// What the journey draws the eyes to, in character space.
    pub fn look(&self) -> Option<Vec3> {
        self.carriage?.look
    }

    /// A hand that holds something does only what is asked of that very hand.
    pub fn admits(&self, side: Side, layer: &Layer) -> bool {
        let Animation { hand, automatic, .. } = layer.request.animation;
        let is_named = hand.is_some_and(|hand| hand.includes(side));
        self.holds[side as usize].is_none() || (is_named && !automatic)
    }

    /// Gives a one-handed animation to the free hand, unless its document chose.
    pub(crate) fn choose_hand(&self, animation: &mut Animation) {
        let free = match self.holds {
            [None, Some(_)] => Hand::Left,
            [Some(_), None] => Hand::Right,
            _ => return,
        };
        let own = match &animation.movement {
            Movement::Form(form) if !form.arm.is_empty() => animation.hand.unwrap_or(form.hand),
            Movement::Point | Movement::Reach => Hand::Right,
            Movement::Form(_) | Movement::Clip(_) | Movement::Face(_) | Movement::Gaze | Movement::Turn => return,
        };
        if own != Hand::Both && (animation.hand.is_none() || animation.automatic) {
            animation.hand = Some(free);
        }
    }

    /// Gives a hanging arm its swing, its place of rest or its load. `joints` holds the posed trunk and legs.
    pub(crate) fn move_arm(&self, body: &Body, joints: &Joints, side: Side, arm: &mut Arm) {
        let (idle, [carries, curl]) = (arm.anchor.hang, self.grips[side as usize].value.to_array());
        let (all, sign) = (BoneSet::ALL, side.sign());
        if let Some(carriage) = &self.carriage {
            self.swing.apply(body, carriage, self.variation, side, arm);
            // A thumb that hung below the palm would prop the hand up.
            let flat = HandShape {
                thumb: vec3(-4.0, -4.0, 4.0),
                ..HandShape::RELAXED.lerp(&HandShape::OPEN, side.pick(0.3, 0.5))
            };
            let own = carriage.laps[side as usize];
            if own.weight > 0.0 {
                let touch = self.sitting.onto_desk(body, side, own, lap(body, joints, side, own));
                // Elbows flare as the arms take the weight of a bow.
                let bow = smoothstep((carriage.pelvis.x + carriage.torso.x - 12.0) / 30.0);
                let resting = touching(body, joints, side, &touch, &flat, 24.0 * bow * (1.2 - own.along));
                arm.mix(side, &resting, [own.weight * idle; 4], all);
            }
            if carriage.belly > 0.0 {
                let on_belly = ArmPose {
                    landmark: Landmark::Belly,
                    offset: vec3(6.0, side.pick(-11.0, 0.0), 0.0),
                    contact: Contact::Palm,
                    palm: vec3(-0.25, 0.0, -1.0),
                    fingers: Some(vec3(-1.0, -0.35, 0.12)),
                    shape: flat,
                    elbow: 12.0,
                    ..ArmPose::REST
                };
                arm.mix(side, &Arm::from_pose(body, side, &on_belly), [carriage.belly * idle; 4], all);
            }
        }
        let touch = self.carriage.map(|it| it.touches[side as usize]).filter(|touch| touch.weight > 0.0);
        if let Some(touch) = touch.filter(|touch| !touch.grips) {
            // Elbows go out as the back comes down, since they cannot go into the floor.
            let elbow = self.carriage.map_or(0.0, |it| 50.0 * (it.rotation * Vec3::Z).y.max(0.0).powi(4));
            arm.mix(
                side,
                &touching(body, joints, side, &touch, &HandShape::OPEN, elbow),
                [touch.weight * idle; 4],
                all,
            );
        }
        if carries > 1e-3 {
            let shoulder = joints.carry(body, Bone::UpperChest, body.joints[side.upper_arm()]);
            // One who sits holds it higher, clear of a table.
            let lift = self.carriage.map_or(0.0, |carriage| 0.26 * carriage.lap());
            let place = shoulder + vec3(0.0, lift - 0.6, 0.62 - 0.2 * lift) * body.arm_length();
            let cup = Touch { place, palm: Vec3::NEG_X * sign, fingers: Vec3::Z, ..Touch::default() };
            arm.mix(side, &touching(body, joints, side, &cup, &HandShape::OPEN, 6.0), [carries * idle; 4], all);
        }
        if let Some(touch) = touch.filter(|touch| touch.grips) {
            let open = HandShape { thumb: vec3(48.0, 24.0, 4.0), ..HandShape::RELAXED.lerp(&HandShape::OPEN, 0.7) };
            let open = if touch.is_flat { HandShape::OPEN } else { open };
            arm.mix(side, &touching(body, joints, side, &touch, &open, 10.0), [touch.weight; 4], all);
        }
        if carries > 1e-3 {
            let shape = HandShape { thumb: FIST.thumb, ..HandShape::OPEN.lerp(&FIST, curl) };
            let mut closed = *arm;
            closed.rotations[HAND + 1..].copy_from_slice(&finger_rotations(side, &shape));
            arm.mix(side, &closed, [carries; 4], side.fingers());
        }
    }

    /// Lifts a hand that a gesture would put through the thighs of one who sits.
    pub(crate) fn keep_above_lap(&self, body: &Body, side: Side, pose: &mut Pose, joints: &mut Joints) {
        let Some(carriage) = self.carriage.filter(|it| it.lap() > 0.0) else { return };
        let touch = carriage.touches[side as usize];
        let tips = [0, 2, 4].map(|finger| joints.fingertip(body, side, finger));
        let wrist = joints.positions[side.hand()];
        let depths = Side::BOTH.into_iter().flat_map(|leg| {
            let (hip, back) = (joints.positions[leg.upper_leg()], joints.rotations[leg.upper_leg()].inverse());
            tips.into_iter().chain([wrist]).map(move |point| {
                // In the thigh's own space it hangs down, and the lap is toward +Z.
                let own = back * (point - hip);
                let along = -own.y / body.length_to(leg.lower_leg());
                let radius = body.thigh_radius(along.clamp(0.0, 1.0));
                let over = smoothstep((1.7 - own.x.abs() / radius) / 0.9) * smoothstep((1.25 - along) / 0.25);
                let depth =
                    (0.7 * radius - own.z).max(0.0) * smoothstep(along / 0.2 + 0.5) * smoothstep(own.z / radius + 3.0);
                let up = back.inverse() * Vec3::Z;
                up * depth * over * smoothstep((up.y - 0.6) / 0.3)
            })
        });
        let push = depths.fold(Vec3::ZERO, |most, push| if push.length() > most.length() { push } else { most });
        move_wrist(body, side, wrist + push * carriage.lap() * (1.0 - touch.weight), pose, joints);
    }

    /// The track that it plays on, while it does.
    pub fn track(&self) -> Option<u8> {
        self.carriage.is_some().then_some(TRACK)
    }

    /// The legs are the journey's alone, and the rest is its until a higher track takes it.
    pub(crate) fn claim_tracks(&self, winners: &mut PerBone<u8>) {
        if self.carriage.is_some() {
            Part::Stance.bones().iter().for_each(|bone| winners[bone] = TRACK);
            let upper = BoneSet::span(Bone::Spine, Bone::Head) | Side::Left.arm() | Side::Right.arm();
            upper.iter().for_each(|bone| winners[bone] = winners[bone].max(TRACK));
        }
    }
}
