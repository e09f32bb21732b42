//! The body layer: how the whole body takes part in what the tracks ask, and what it does by itself.
//!
//! Most of it is [`Offsets`] on top of the tracks' pose, in the proportions that `fitted` holds.

mod arms;
mod breath;
mod fitted;
mod footing;
mod intonation;
mod offsets;
mod sway;

use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

use self::arms::ArmLife;
use self::breath::Breath;
use self::fitted::{GAZE, NOD, REACH, RELAXED, TILT, WEIGHT};
use self::footing::Footing;
use self::intonation::{Heard, Intonation};
use self::offsets::{ArmOffsets, Offsets};
use self::sway::Sway;
use super::blend_arm::Blended;
use super::blend_trunk::Trunk;
use super::posing::PoseInput;
use super::{Liveliness, seed_of, strength};
use crate::curve::{Eased, Spring, noise, smoothstep};
use crate::foot::Foot;
use crate::{Body, Bone, Carriage, Joints, Pose, Side, Style, trunk};

/// The share of its sway that the head keeps while a document directs it or the gaze.
const WATCHING: f32 = 0.5;
/// The share of a tilt of the head that the chest takes, and the captured shares of the neck and the head in the rest.
const CHEST_IN_TILT: f32 = 0.33;
const HEAD: &trunk::Chain = &[(Bone::Neck, 0.3), (Bone::Head, 0.7)];
/// The body goes with a head that is turned or tilted by about so many degrees for so long, and hardly with a nod.
const FAR_HEAD: f32 = 16.0;
const FOLLOW_HEAD_MS: f32 = 520.0;
/// Degrees by which a collarbone rises further, for each arm's length that the wrist is above the shoulder.
const OVERHEAD_LIFT: f32 = 6.0;
/// A regression over many kinds of gesture finds only a part of what goes with each.
const REACH_GAIN: f32 = 1.45;
const TILT_GAIN: f32 = 1.8;
/// Factors on an arm's own motion: where its form carries a meaning, where it is loose, hangs, and touches.
const FORMED: ArmOffsets = ArmOffsets { shoulder: vec4(0.7, 0.7, 1.0, 1.0), forearm: vec4(0.7, 0.6, 2.0, 0.4) };
const LOOSE: ArmOffsets = ArmOffsets { shoulder: vec4(0.9, 0.9, 1.3, 1.1), forearm: vec4(1.0, 1.3, 2.4, 1.3) };
const HANGING: ArmOffsets = ArmOffsets { shoulder: vec4(0.65, 0.65, 0.9, 0.8), forearm: vec4(1.1, 1.2, 0.9, 0.7) };
const TOUCHING: ArmOffsets = ArmOffsets { shoulder: vec4(1.5, 1.2, 0.0, 0.0), forearm: vec4(0.0, 0.5, 1.0, 0.9) };
/// What captured talkers' arms have on the whole that keys lack: elbows at the ribs, wrists bent back, fingers curled.
const TALKING_ARM: ArmOffsets =
    ArmOffsets { shoulder: vec4(0.0, -1.5, -2.0, -2.0), forearm: vec4(-3.0, 0.0, -7.0, 14.0) };
/// A talker's hand that waits while the other gestures sinks, and its fingers close.
const WAITING_ARM: ArmOffsets =
    ArmOffsets { shoulder: vec4(-1.0, 0.0, -3.0, 0.0), forearm: vec4(-14.0, 0.0, 8.0, 30.0) };
/// Degrees by which a hanging arm goes to either side at most: the thigh stops it inward, and its weight outward.
const MOST_ASIDE: f32 = 3.0;
/// Degrees by which a hanging arm is turned out, so that its elbow is at the ribs and its hand beside the thigh.
const CARRYING: f32 = 13.0;
/// Knees do not lock: the share of its length that the bearing leg gives up in waiting and in talking.
const KNEE_SLACK: [f32; 2] = [0.0017, 0.0034];
/// The share of its tilt that a talker's pelvis gives up.
const TALKING_LEVEL: f32 = 0.3;
/// Degrees by which a hanging arm rests against the side, where a key only comes near it.
const AGAINST_SIDE: f32 = 1.5;

/// Of a turn of the head in the world, the shares of the chest and of the pelvis under it.
pub(super) fn shares_of_gaze() -> (f32, f32) {
    ((GAZE.pelvis().y + GAZE.torso().y) / 30.0, GAZE.pelvis().y / 30.0)
}

/// What the body is busy with, as far as that holds its own motion back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Engagement<'a> {
    pub carriage: Option<&'a Carriage>,
    /// From 1 down to 0 in a journey.
    pub standing: f32,
    /// Whether a document directs the gaze.
    pub is_watching: bool,
    /// The degrees that gestures and feelings give the head.
    pub head: Vec3,
}

#[derive(Debug)]
pub(super) struct Life {
    seed: u64,
    style: Style,
    /// Seconds at the character's own tempo.
    clock: f64,
    sway: Sway,
    footing: Footing,
    breath: Breath,
    intonation: Intonation,
    arms: [ArmLife; 2],
    /// The eased amounts of `idle` and `breathe`; the share of its sway that the body keeps, and that the head does.
    amounts: Spring<Vec4>,
    /// How far it talks, and how far it talks or gestures.
    talking: Spring<Vec2>,
    expressiveness: Spring<f32>,
    /// The head's own angles, as far as the body has followed them.
    followed: Eased<Vec3>,
    /// The habitual posture: what it has on either leg, and what changes sides with the weight.
    habit: [Offsets; 2],
    /// For each arm, the share that only goes along with speech.
    loose: [f32; 2],
    /// Whether an arm has just begun something new.
    is_prompted: bool,
    /// What came of it: the sway with the arms' pull, the weight from -1 on the right leg to 1, and the lungs about 0.
    offsets: Offsets,
    weight: f32,
    /// The habitual posture on that leg.
    posture: Offsets,
    lungs: f32,
    /// Degrees to the left, in the last frame.
    pelvis_turn: f32,
}

impl Life {
    pub fn new(seed: u64, liveliness: &Liveliness, style: Style) -> Life {
        let habit = Offsets::from_channels(style.stance.posture);
        Life {
            seed,
            style,
            clock: 0.0,
            sway: Sway::new(seed_of(seed, "sway")),
            footing: Footing::new(seed_of(seed, "footing"), style.stance),
            breath: Breath::new(seed_of(seed, "breath")),
            intonation: Intonation::default(),
            arms: ["left hand", "right hand"].map(|name| ArmLife::new(seed_of(seed, name))),
            amounts: Spring::at(vec4(strength(liveliness.idle), liveliness.breathe.min(3.0), 1.0, 1.0)),
            talking: Spring::at(Vec2::ZERO),
            expressiveness: Spring::at(strength(liveliness.expressiveness)),
            followed: Eased::at(Vec3::ZERO),
            habit: [(habit + habit.mirrored()) * 0.5, (habit - habit.mirrored()) * 0.5],
            loose: [0.0; 2],
            is_prompted: false,
            offsets: Offsets::default(),
            weight: 0.0,
            posture: Offsets::default(),
            lungs: 0.0,
            pelvis_turn: 0.0,
        }
    }

    pub fn advance(&mut self, input: &PoseInput, trunk: &Trunk, engagement: Engagement) {
        let PoseInput { liveliness, voicing, is_listening, .. } = *input;
        let dt_ms = input.dt_ms.unwrap_or(0.0);
        let own_ms = dt_ms * liveliness.tempo * self.style.pace;
        self.clock += f64::from(own_ms) / 1000.0;
        let is_listening = is_listening && voicing.speaking == 0.0;
        // One who sits sways less, and one who walks or lies hardly does.
        let kept = engagement
            .carriage
            .map_or(1.0, |it| 0.65 * (1.0 - 0.7 * it.pace) * (it.rotation * Vec3::Y).y.max(0.5).powi(2));

        let head_kept = if engagement.is_watching || trunk.is_head_led { WATCHING } else { 1.0 };
        let goal = vec4(strength(liveliness.idle), liveliness.breathe.min(3.0), kept, head_kept);
        let [idle, breathe, kept, _] = self.amounts.follow(goal, 800.0, dt_ms).to_array();
        let gesturing = self.arms.iter().map(|arm| arm.pull().length()).sum::<f32>().min(0.9) * trunk.gesturing;
        let [talking, activity] =
            self.talking.follow(vec2(voicing.speaking, voicing.speaking.max(gesturing)), 600.0, dt_ms).to_array();
        self.expressiveness.follow(strength(liveliness.expressiveness), 800.0, dt_ms);
        let vigour = 1.0 + (self.vigour() - 1.0) * talking;

        if voicing.opens_phrase {
            self.breath.inhale();
        }
        self.lungs = breathe * self.breath.advance(dt_ms, liveliness.tempo, liveliness.breathe, talking);
        let syllable = voicing.syllable.as_ref().filter(|_| liveliness.idle > 0.0);
        self.intonation.advance(syllable.map(|it| Heard { is_stressed: it.is_stressed, tone: it.tone() }), dt_ms);
        let is_free = engagement.carriage.is_none() && trunk.unclaimed > 0.99;
        let restlessness = if is_free { liveliness.idle.min(3.0) * self.style.restlessness * vigour } else { 0.0 };
        let [left, right] = [0, 1].map(|side| self.arms[side].pull().dot(vec3(1.3, 0.45, 0.0)).max(0.0));
        let may_step = is_free && !is_listening && engagement.standing > 0.7;
        let pull = (left - right) * trunk.own_stance;
        if liveliness.idle > 0.0 && engagement.carriage.is_none() {
            // Beats come and go too quickly for the legs.
            self.footing.go_under(pull * (1.0 - 0.4 * self.loose[usize::from(pull < 0.0)]));
        }
        // Talkers change legs more often than those who wait.
        self.weight = self.footing.advance(own_ms, restlessness * (1.0 + 0.3 * talking), may_step, pull);
        self.footing.close(trunk.closed);

        self.footing.follow_pelvis(if is_free { self.pelvis_turn } else { 0.0 }, dt_ms);

        let prompted = std::mem::take(&mut self.is_prompted) || voicing.opens_phrase;
        let sway = self.sway.advance(own_ms, activity, is_listening, prompted)
            * (idle * kept * vigour * self.style.restlessness);
        if self.sway.readjusted && restlessness > 0.0 {
            self.footing.ease(0.4 * idle.min(1.0) * self.sway.size().min(1.3), activity);
        }
        // A gesture that moves the legs itself needs less help.
        let gain = REACH_GAIN * (0.5 + 0.5 * trunk.unclaimed);
        let pulls = self.arms.iter().flat_map(|arm| arm.pull().to_array()).zip(REACH);
        // Shoulders and hips take their share of what the head does, and it ends up where it was asked to be.
        let head = self.followed.follow(
            engagement.head * smoothstep(engagement.head.length() / FAR_HEAD),
            FOLLOW_HEAD_MS,
            dt_ms,
        );
        let mut carried = (NOD * head.x + GAZE * head.y + TILT * (TILT_GAIN * head.z)) * (1.0 / 30.0);
        carried.0[3] = -(carried.0[1] + carried.0[2]);
        self.offsets = pulls.fold(sway + carried, |sum, (reach, pull)| sum + pull * (gain * reach));
    }

    /// A factor on how much speech moves the body, from a newsreader's to an enthusiast's.
    fn vigour(&self) -> f32 {
        0.3 + 0.7 * self.expressiveness.value
    }

    /// How far the body has a talker's bearing, from 0 to 1. Without idle motion it never has.
    fn talks(&self) -> f32 {
        self.talking.value.x * self.amounts.value.x.min(1.0)
    }

    pub fn knee_slack(&self) -> f32 {
        KNEE_SLACK[0] + (KNEE_SLACK[1] - KNEE_SLACK[0]) * self.talks()
    }

    pub fn place_feet(&mut self, body: &Body, feet: &mut [Foot; 2], engagement: Engagement, dt_ms: f32) {
        for (side, foot) in Side::BOTH.into_iter().zip(feet) {
            self.footing.place(body, side, foot, engagement.carriage, engagement.standing, dt_ms);
        }
    }

    /// `hips` is how far the pelvis is free to move, from 0 to 1.
    pub fn move_trunk(&mut self, body: &Body, trunk: &Trunk, hips: f32, pose: &mut Pose) {
        self.weight *= hips * trunk.own_stance;
        let on_left = (self.weight / self.style.stance.weight).clamp(-1.0, 1.0);
        self.posture = self.habit[0] * (hips * trunk.own_stance) + self.habit[1] * on_left;
        let mut stance = WEIGHT * self.weight + RELAXED * (0.8 * hips * trunk.own_stance) + self.posture;
        let [idle, _, _, head_kept] = self.amounts.value.to_array();
        let levelled = TALKING_LEVEL * self.talks() * stance.pelvis().z;
        stance.0[1].z -= levelled;
        stance.0[2].z += levelled;
        let (torso_voiced, head_voiced) = self.intonation.angles();
        let voiced = idle * self.vigour() * self.style.head_motion;
        let shift = (self.offsets.shift() + self.footing.middle()) * hips + stance.shift();
        pose.hips_offset += shift * body.centimetre();
        let pelvis = self.offsets.pelvis();
        pose.rotations[Bone::Hips] = trunk::rotation(pelvis * hips + stance.pelvis()) * pose.rotations[Bone::Hips];
        self.pelvis_turn = (pose.rotations[Bone::Hips] * Vec3::Z).x.to_degrees() * hips;
        // What the pelvis cannot do, the spine does.
        let in_world = (pelvis + self.offsets.torso() + self.offsets.head()) * (head_kept * self.style.head_motion);
        let chest = pelvis + self.offsets.torso() + torso_voiced * voiced + Vec3::Z * (CHEST_IN_TILT * in_world.z);
        let [torso_free, head_free] = trunk.unclipped.to_array();
        let torso = (chest - pelvis * hips - Vec3::X * (1.5 * self.lungs)) * torso_free;
        trunk::add(pose, trunk::TORSO, torso + stance.torso());
        // The head is steadied in the world, whatever the chest does under it.
        let head = in_world - chest + (torso_voiced + head_voiced) * voiced + Vec3::X * (1.2 * self.lungs);
        trunk::add(pose, HEAD, head * head_free + stance.head());
    }

    /// Shoulders rise with the breath, no free arm is ever quite still, and the trunk is told where the arm is going.
    pub fn move_arm(&mut self, body: &Body, side: Side, joints: &Joints, blended: &mut Blended, dt_ms: f32) {
        let other = &self.arms[side.opposite() as usize];
        let (echo, left_alone) = (other.echo(blended.loose), other.parted_from(&self.arms[side as usize]));
        let (spare, spare_splay) = other.spare(self.talks());
        let waits = left_alone * (1.0 - other.settled()) * self.talks();
        self.loose[side as usize] = blended.loose;
        let life = &mut self.arms[side as usize];
        self.is_prompted |= life.advance(blended.reach, self.sway.readjusted, dt_ms);
        let (anchor, unclipped) = (blended.arm.anchor, 1.0 - blended.from_clips);
        // A talker's hand that lay in the other is free once that has gone.
        let touch = anchor.touch * (1.0 - blended.loose * left_alone);
        let free = (1.0 - touch) * (1.0 - blended.aimed) * unclipped;
        let ArmOffsets { shoulder, forearm } = (self.offsets + WEIGHT * self.weight).arm(side);
        let slack = life.slack(self.amounts.value.x.min(1.0));
        let swing = life.swing(side, joints.carry(body, Bone::UpperChest, body.joints[side.upper_arm()]), dt_ms);
        let scale = |[formed, loose, hanging]: [Vec4; 3]| formed.lerp(loose, blended.loose).lerp(hanging, anchor.hang);
        let shoulder = shoulder * scale([FORMED, LOOSE, HANGING].map(|it| it.shoulder));
        let mut shoulder = (shoulder + slack.shoulder + echo.shoulder + swing * anchor.hang) * free;
        shoulder.x += 1.2 * self.lungs + OVERHEAD_LIFT * (life.pull().y - 0.9).max(0.0) * unclipped;
        let hanging = (shoulder.w - AGAINST_SIDE * free).min(MOST_ASIDE - AGAINST_SIDE);
        shoulder.w = (shoulder.w + (hanging - shoulder.w) * anchor.hang).max(-MOST_ASIDE);
        let forearm = forearm * scale([FORMED, LOOSE, HANGING].map(|it| it.forearm));
        let (habit, talking) = (self.posture.arm(side), blended.loose * free);
        let hangs = anchor.hang * free;
        let unused = hangs * (1.0 - blended.keyed);
        shoulder += spare.shoulder * unused;
        shoulder += habit.shoulder * vec4(free, free, hangs, hangs) + TALKING_ARM.shoulder * talking;
        let forearm = (forearm + slack.forearm + echo.forearm) * free
            + habit.forearm * hangs
            + spare.forearm * unused
            + TALKING_ARM.forearm * talking;
        let waits = waits * talking * life.settled();
        let forearm = forearm + WAITING_ARM.forearm * waits;
        shoulder += WAITING_ARM.shoulder * waits;
        // A hand that touches something keeps its place, but its shoulder eases and its fingers take a new grip.
        let (held, swayed) = (touch * unclipped * life.settled(), self.offsets.arm(side));
        shoulder += swayed.shoulder * TOUCHING.shoulder * held;
        let forearm = forearm + swayed.forearm * TOUCHING.forearm * held;
        arms::offset(
            side,
            &mut blended.arm,
            &ArmOffsets { shoulder, forearm },
            CARRYING * hangs + spare_splay * unused,
        );
        life.close_hand(
            side,
            &mut blended.arm,
            self.sway.readjusted,
            free * anchor.hang.max(0.6 * blended.loose) * self.amounts.value.x.min(1.0),
            dt_ms,
        );
    }

    /// The hint of a smile, and how far the brows have lifted, which keep a resting face from looking like a mask.
    pub fn face(&self) -> (f32, f32) {
        let wander = |channel: u64, rate: f64| noise(self.seed.wrapping_add(channel), self.clock * rate);
        let (idle, talking) = (self.amounts.value.x.min(1.0), self.talking.value.x);
        let brows = 0.03 * (1.0 + wander(1, 0.3)) + 0.22 * self.vigour() * self.intonation.brows();
        ((0.12 + 0.06 * wander(2, 0.2) + talking * (0.08 + 0.14 * wander(3, 0.35))) * idle, brows * idle)
    }
}
