//! The tracks' outcome for one arm, and the way that an arm takes from one animation to another.

use glam::{Vec3, vec2, vec3};

use super::aim::Aim;
use super::envelope::Part;
use super::layer::{Layer, Playback};
use crate::arm::{Arm, LOWER, UPPER, limb};
use crate::curve::smoothstep;
use crate::form::{ArmPose, HandShape};
use crate::landmark::Anchor;
use crate::{Body, BoneSet, Joints, Role, Side};

/// How far upper arm, forearm, hand and fingers trail the keys. The wrist's place is on time.
const LAG_MS: [f64; 4] = [-18.0, -4.0, 32.0, 42.0];
/// The trunk sets off this long before the wrist is there, and so leads it.
const TRUNK_LEAD_MS: f64 = 260.0;
/// The share by which a hand swings past its goal, and the time that it takes to settle.
const OVERSHOOT: f32 = 0.03;
const SETTLE_MS: f32 = 260.0;

/// The tracks' outcome for one arm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blended {
    pub arm: Arm,
    /// The shares of it that clips move, and that are aimed at a target.
    pub from_clips: f32,
    pub aimed: f32,
    /// The share that any animation has.
    pub keyed: f32,
    /// The share that only goes along with speech, and has no form to keep.
    pub loose: f32,
    /// Where the wrist is about to be, from where it would hang: outward, up and forward, in arms.
    pub reach: Vec3,
}

/// The fixed poses of one arm on one body.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArmBlender {
    side: Side,
    rest: Arm,
    /// Where a hand passes on its way to and from the back.
    beside: Arm,
}

impl ArmBlender {
    pub fn new(body: &Body, side: Side) -> ArmBlender {
        // No one's arms hang quite alike.
        let offset = side.pick(vec3(-1.0, 0.2, -2.6), vec3(-1.4, 0.1, -2.0));
        let (shoulder, palm) = (vec2(side.pick(-0.3, -1.2), -1.0), vec3(-1.0, 0.0, -0.12));
        let shape = HandShape::RELAXED.lerp(&HandShape::OPEN, side.pick(0.0, -0.2));
        ArmBlender {
            side,
            rest: Arm::from_pose(body, side, &ArmPose { offset, shoulder, palm, shape, wrist: 0.0, ..ArmPose::REST }),
            beside: Arm::from_pose(
                body,
                side,
                &ArmPose { offset: vec3(8.0, 4.0, -19.0), elbow: 20.0, ..ArmPose::REST },
            ),
        }
    }

    /// `joints` holds the posed trunk.
    pub fn blend<'a>(
        &self,
        body: &Body,
        joints: &Joints,
        layers: impl Iterator<Item = &'a Layer> + Clone,
        now_ms: f64,
    ) -> Blended {
        let (side, part) = (self.side, Part::arm(self.side));
        let (mut arm, mut reach) = (self.rest, Vec3::ZERO);
        let [mut from_clips, mut aimed, mut loose, mut keyed] = [0.0; 4];
        // Nobody beats with one hand while the other says something.
        let is_asked =
            |layer: &&Layer| layer.request.animation.role == Role::Gesture && !layer.request.animation.automatic;
        let unasked: f32 =
            layers.clone().filter(is_asked).map(|it| 1.0 - it.weight(Part::arm(side.opposite()), now_ms)).product();
        for layer in layers {
            let Some(envelope) = layer.envelopes[part as usize] else { continue };
            let animation = &layer.request.animation;
            let share = if animation.is_loose && animation.role == Role::Gesture { unasked } else { 1.0 };
            let weights = |delay_ms: f64| LAG_MS.map(|lag| share * layer.weight(part, now_ms - lag - delay_ms));
            let mut goes_to = Vec3::ZERO;
            match &layer.playback {
                Playback::Gesture(gesture) => {
                    let Some(curves) = &gesture.arms[side as usize] else { continue };
                    let delay_ms = curves.delay_ms;
                    goes_to = curves.reach(layer.moment(now_ms + TRUNK_LEAD_MS));
                    let from_arrival = ((now_ms - layer.request.start_ms) as f32 - envelope.attack_to).abs();
                    let overshoot = if curves.arrives_freely { OVERSHOOT } else { 0.0 };
                    let past = overshoot * (1.0 - smoothstep(from_arrival / SETTLE_MS));
                    let wanted = curves.sample(LAG_MS.map(|lag| layer.moment(now_ms - lag - delay_ms)));
                    self.travel(body, &mut arm, &wanted, weights(delay_ms).map(|weight| weight * (1.0 + past)));
                }
                Playback::Aim(aim) => {
                    let Some(target) = layer.target else { continue };
                    goes_to = Aim::reach(body, side, target);
                    let wanted = aim.arm(body, joints, side, target, layer.natural_ms(now_ms));
                    self.travel(body, &mut arm, &wanted, weights(0.0));
                }
                Playback::Clip(play) => {
                    let Some(pose) = &play.pose else { continue };
                    let mut wanted = Arm { anchor: Anchor::default(), ..arm };
                    wanted.rotations.copy_from_slice(&pose.rotations.0[side.shoulder() as usize..][..19]);
                    arm.mix(side, &wanted, [layer.weight(part, now_ms); 4], play.clip.bones);
                }
                Playback::Face(_) | Playback::Look => {}
            }
            let weight = share * layer.weight(part, now_ms);
            from_clips += (f32::from(matches!(layer.playback, Playback::Clip(_))) - from_clips) * weight;
            aimed += (f32::from(matches!(layer.playback, Playback::Aim(_))) - aimed) * weight;
            loose += (f32::from(animation.is_loose) - loose) * weight;
            keyed += (1.0 - keyed) * weight;
            reach = reach.lerp(goes_to, share * layer.weight(part, now_ms + TRUNK_LEAD_MS));
        }
        Blended { arm, from_clips, aimed, keyed, loose, reach }
    }

    /// Blends as an arm travels: the elbow folds while the upper arm swings far, and no hand goes through the body.
    fn travel(&self, body: &Body, arm: &mut Arm, to: &Arm, weights: [f32; 4]) {
        let midway = (4.0 * weights[1] * (1.0 - weights[1])).max(0.0);
        let limb = limb(body, self.side);
        let swing = (arm.rotations[UPPER] * limb.axis).angle_between(to.rotations[UPPER] * limb.axis);
        let detour = (arm.anchor.behind - to.anchor.behind).abs() * midway;
        arm.mix(self.side, to, weights, BoneSet::ALL);
        let room = (1.9 - (arm.rotations[LOWER] * limb.axis).angle_between(limb.axis)).max(0.0);
        let fold = limb.hinge(room * (0.3 * swing).min(0.6) * midway);
        arm.rotations[LOWER] = fold * arm.rotations[LOWER];
        if detour > 0.0 {
            let anchor = arm.anchor;
            arm.mix(self.side, &self.beside, [0.9 * detour, 0.9 * detour, 0.5 * detour, 0.0], BoneSet::ALL);
            arm.anchor = anchor;
        }
    }
}
