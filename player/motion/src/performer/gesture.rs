//! One play of a form by one body: its keys mirrored, scaled, varied a little and solved into joint space.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Quat, Vec3, Vec4, vec3, vec4};

use super::envelope::Part;
use crate::arm::{Arm, Goal, HAND, LOWER};
use crate::curve::{between, smoothstep};
use crate::form::{ArmPose, Contact, HandShape, Key, Landmark, Touches, span};
use crate::landmark::Anchor;
use crate::pose::canonical;
use crate::spline::{Moment, Spline, Splines};
use crate::{Animation, Body, Expression, Form, Hand, Role, Side};

/// Beats have no fixed form, so they vary this many times as much as other gestures.
const BEAT_VARIATION: f32 = 2.0;
/// How far the hand that does not lead trails the other at least, and at most where both are free.
const SECOND_HAND_LAG_MS: (f32, f32) = (12.0, 95.0);

/// Among an arm's curves, after those of its bones.
const ANCHOR: usize = 19;
const REACH: usize = 21;
const CURVES: usize = 22;

/// Angles and shifts are to the character's left.
#[derive(Debug)]
pub(super) struct Gesture {
    pub form: Arc<Form>,
    /// Left, then right.
    pub arms: [Option<ArmCurves>; 2],
    pub lead: Side,
    pub torso: Spline,
    pub head: Spline,
    pub eyes: Spline,
    /// Each also carries the lift of one foot: the left, then the right.
    pub shift: Spline,
    pub pelvis: Spline,
}

#[derive(Debug)]
pub(super) struct ArmCurves {
    /// One for each bone, two for the anchor, and one for the reach.
    curves: Splines<CURVES>,
    /// The times of the first and the last key.
    span: (u32, u32),
    /// Whether the hand arrives in free space, where it may overshoot.
    pub arrives_freely: bool,
    /// How far it trails the leading hand.
    pub delay_ms: f64,
}

/// How one play differs from the form as written.
struct Manner {
    /// Of the trunk's angles.
    strength: f32,
    /// Of the hands' distance from the middle of gesture space.
    extent: f32,
    /// How far the hands stray from their places.
    wander: f32,
    random: Rng,
}

impl Gesture {
    pub fn new(form: &Arc<Form>, animation: &Animation, body: &Body, variation: f32, mut random: Rng) -> Gesture {
        let hand = animation.hand.unwrap_or(form.hand);
        let lead = if hand == Hand::Left { Side::Left } else { Side::Right };
        // A posture must meet its preparation and retraction exactly, and its hands often rest on something.
        let is_posture = animation.role == Role::Posture;
        let variation = if is_posture { 0.0 } else { variation };
        let strength = animation.intensity.min(2.0) * (1.0 + 0.14 * variation * signed(&mut random));
        let extent = if is_posture { 1.0 } else { 0.5 + 0.5 * strength };
        let wander = variation.min(2.0) * if animation.is_loose { BEAT_VARIATION } else { 1.0 };
        let lazier = if random.f32() < 0.7 { lead.opposite() } else { lead };
        let mut manner = Manner { strength, extent, wander, random };

        let mirrored = form.other_arm.is_empty() && hand == Hand::Both;
        let other = if mirrored { &form.arm } else { &form.other_arm };
        let arms = Side::BOTH.map(|side| {
            let keys = if side == lead { &form.arm } else { other };
            let freedom = freedom(body, side, keys) * variation.min(1.5);
            let laziness =
                if mirrored && side == lazier { freedom * between(&mut manner.random, 0.45, 1.0) } else { 0.0 };
            let (least_ms, most_ms) = SECOND_HAND_LAG_MS;
            let lag_ms = least_ms + (most_ms - least_ms) * freedom * between(&mut manner.random, 0.3, 1.0);
            let delay_ms = if side == lead { 0.0 } else { f64::from(lag_ms) };
            ArmCurves::new(keys, body, side, laziness, &mut manner).map(|curves| ArmCurves { delay_ms, ..curves })
        });

        let sign = lead.sign();
        let strength = manner.strength;
        let mut angles = |keys: &[Key<Vec3>]| {
            let wobble = vec3(0.0, signed(&mut manner.random), signed(&mut manner.random)) * (0.15 * variation);
            spline(keys, |angles| ((*angles * vec3(1.0, sign, sign) + wobble * angles.x) * strength).extend(0.0))
        };
        // The body cannot balance far outside its feet.
        let stance_strength = strength.min(1.3);
        Gesture {
            form: form.clone(),
            arms,
            lead,
            torso: angles(&form.torso),
            head: angles(&form.head),
            eyes: spline(&form.eyes, |eyes| vec4(eyes.x, eyes.y * sign, 0.0, 0.0)),
            shift: spline(&form.stance, |stance| {
                (stance.shift * vec3(sign, 1.0, 1.0)).extend(lead.pick(stance.feet.x, stance.feet.y)) * stance_strength
            }),
            pelvis: spline(&form.stance, |stance| {
                (stance.pelvis * vec3(1.0, sign, sign)).extend(lead.pick(stance.feet.y, stance.feet.x))
                    * stance_strength
            }),
        }
    }

    /// The times of the first and the last key of a part, if it has any.
    pub fn span(&self, part: Part) -> Option<(u32, u32)> {
        match part {
            Part::LeftArm => self.arms[0].as_ref().map(|arm| arm.span),
            Part::RightArm => self.arms[1].as_ref().map(|arm| arm.span),
            Part::Torso => span(&self.form.torso),
            Part::Head => span(&self.form.head),
            Part::Stance => span(&self.form.stance),
            Part::Eyes => span(&self.form.eyes),
            Part::Face => span(&self.form.face),
            Part::Nodes => None,
        }
    }

    /// The face keys on either side of a moment, each with its share.
    pub fn faces(&self, moment: Moment) -> impl Iterator<Item = (&Expression, f32)> {
        let (other_ms, other_share) = moment.toward.unwrap_or((0.0, 0.0));
        let keys = &self.form.face;
        let around = move |(time_ms, share): (f32, f32)| {
            let next = keys.partition_point(|key| key.time_ms as f32 <= time_ms);
            let (from, to) = (keys.get(next.saturating_sub(1))?, keys.get(next).or(keys.last())?);
            let mix =
                smoothstep((time_ms - from.time_ms as f32) / to.time_ms.saturating_sub(from.time_ms).max(1) as f32);
            Some([(&from.value, share * (1.0 - mix)), (&to.value, share * mix)])
        };
        [(moment.time_ms, 1.0 - other_share), (other_ms, other_share)].into_iter().filter_map(around).flatten()
    }
}

impl ArmCurves {
    /// With `laziness`, from 0 to about 1, the hand stays lower, nearer and slacker than its twin.
    fn new(keys: &[Key<ArmPose>], body: &Body, side: Side, laziness: f32, manner: &mut Manner) -> Option<ArmCurves> {
        let span = span(keys)?;
        let cm = body.centimetre();
        // Hands that touch each other or the body leave no room for a whole gesture to drift.
        let all_free = keys.iter().all(|key| is_free(&key.value));
        let drift = signed3(&mut manner.random) * vec3(1.6, 2.2, 1.6) * if all_free { manner.wander } else { 0.0 };
        let drift = drift + vec3(-2.5 * side.sign(), -7.5, -2.5) * laziness;
        let roll = signed3(&mut manner.random) * (0.1 * manner.wander + 0.25 * laziness);
        let hanging = Landmark::Rest.place(body, side);

        let middle = Landmark::Belly.place(body, side) + vec3(16.0 * side.sign(), 0.0, 14.0) * cm;
        let solve = |Key { time_ms, value: pose }: &Key<ArmPose>| {
            let pose = &ArmPose { shape: pose.shape.lerp(&HandShape::RELAXED, 0.3 * laziness), ..*pose };
            let mut goal = Goal::new(body, side, pose);
            goal.shoulder *= manner.strength.min(1.5) * (1.0 - 0.3 * laziness);
            if is_free(pose) {
                goal.place = middle + (goal.place - middle) * (manner.extent * (1.0 - 0.15 * laziness)) + drift * cm;
                goal.palm = goal.palm.normalize_or_zero() + roll;
                goal.wrist *= manner.extent;
            }
            let reach = (goal.place - hanging) * vec3(side.sign(), 1.0, 1.0) / body.arm_length();

            let arm = Arm::clear_of_torso(body, side, goal, pose.anchor());
            let mut values = [Vec4::ZERO; CURVES];
            values[ANCHOR..REACH].copy_from_slice(&arm.anchor.to_vectors());
            values[REACH] = reach.clamp_length_max(2.0).extend(0.0);
            for (index, bone) in side.arm().iter().enumerate() {
                values[index] = canonical(bone, arm.rotations[index]).into();
            }
            (*time_ms as f32, values)
        };
        Some(ArmCurves {
            curves: Splines::through(keys.iter().map(solve)),

            delay_ms: 0.0,
            span,
            arrives_freely: is_free(&keys[0].value),
        })
    }

    /// The wrist from where it would hang: outward, up and forward, in arms.
    pub fn reach(&self, moment: Moment) -> Vec3 {
        let mut values = [Vec4::ZERO; CURVES];
        self.curves.sample_into(moment, REACH..CURVES, &mut values);
        values[REACH].truncate()
    }

    /// `moments` are for clavicle and upper arm, forearm, hand, and fingers.
    pub fn sample(&self, [upper, forearm, hand, fingers]: [Moment; 4]) -> Arm {
        let mut values = [Vec4::ZERO; CURVES];
        self.curves.sample_into(upper, 0..LOWER, &mut values);
        self.curves.sample_into(forearm, LOWER..HAND, &mut values);
        self.curves.sample_into(hand, HAND..HAND + 1, &mut values);
        self.curves.sample_into(fingers, HAND + 1..ANCHOR, &mut values);
        self.curves.sample_into(forearm, ANCHOR..REACH, &mut values);
        let rotations = std::array::from_fn(|index| Quat::from_vec4(values[index].normalize_or(Vec4::W)));
        Arm { rotations, anchor: Anchor::from_vectors([values[ANCHOR], values[ANCHOR + 1]]) }
    }
}

/// Whether the hand is in the air, where intensity and variation may move it.
fn is_free(pose: &ArmPose) -> bool {
    pose.touches == Touches::Nothing
        && pose.contact == Contact::Wrist
        && matches!(pose.landmark, Landmark::Shoulder | Landmark::Chest | Landmark::Belly)
}

/// How far a hand may differ from the other, from 0 to 1: not where it touches, or comes near enough to form one shape.
fn freedom(body: &Body, side: Side, keys: &[Key<ArmPose>]) -> f32 {
    let outward = |pose: &ArmPose| pose.landmark.place(body, side).x * side.sign() / body.centimetre() + pose.offset.x;
    let free = |pose: &ArmPose| if is_free(pose) { smoothstep((outward(pose) - 8.0) / 8.0) } else { 0.0 };
    keys.iter().map(|key| free(&key.value)).fold(1.0, f32::min)
}

fn spline<T>(keys: &[Key<T>], value: impl Fn(&T) -> Vec4) -> Spline {
    Spline::new(keys.iter().map(|key| (key.time_ms as f32, value(&key.value))))
}

fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

fn signed3(random: &mut Rng) -> Vec3 {
    vec3(signed(random), signed(random), signed(random))
}
