//! One play of a form by one body: its keys mirrored, scaled, varied a little and solved into joint space.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Quat, Vec3, Vec4, vec3, vec4};

use super::envelope::Part;
use crate::arm::{Arm, Goal, HAND, LOWER};
use crate::curve::smoothstep;
use crate::form::{ArmPose, Contact, Key, Landmark, Touches, span};
use crate::landmark::Anchor;
use crate::pose::canonical;
use crate::spline::{Moment, Spline, Splines};
use crate::{Animation, Body, Expression, Form, Hand, Role, Side};

const ANCHOR: usize = 19;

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
    /// One for each bone, and the last two for the anchor.
    curves: Splines<{ ANCHOR + 2 }>,
    /// The times of the first and the last key.
    span: (u32, u32),
    /// Whether the hand arrives in free space, where it may overshoot.
    pub arrives_freely: bool,
}

/// How one play differs from the form as written.
struct Manner {
    /// Of the trunk's angles.
    strength: f32,
    /// Of the hands' distance from the middle of gesture space.
    extent: f32,
    variation: f32,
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
        let mut manner = Manner { strength, extent, variation, random };

        let mirrored = form.other_arm.is_empty() && hand == Hand::Both;
        let other = if mirrored { &form.arm } else { &form.other_arm };
        let arms = Side::BOTH
            .map(|side| ArmCurves::new(if side == lead { &form.arm } else { other }, body, side, &mut manner));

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
    fn new(keys: &[Key<ArmPose>], body: &Body, side: Side, manner: &mut Manner) -> Option<ArmCurves> {
        let span = span(keys)?;
        let cm = body.centimetre();
        // Hands that touch each other or the body leave no room for a whole gesture to drift.
        let all_free = keys.iter().all(|key| is_free(&key.value));
        let drift = signed3(&mut manner.random) * vec3(1.6, 2.2, 1.6) * if all_free { manner.variation } else { 0.0 };
        let roll = signed3(&mut manner.random) * (0.1 * manner.variation);
        let middle = Landmark::Belly.place(body, side) + vec3(16.0 * side.sign(), 0.0, 14.0) * cm;
        let solve = |Key { time_ms, value: pose }: &Key<ArmPose>| {
            let mut goal = Goal::new(body, side, pose);
            goal.shoulder *= manner.strength.min(1.5);
            if is_free(pose) {
                goal.place = middle + (goal.place - middle) * manner.extent + drift * cm;
                goal.palm = goal.palm.normalize_or_zero() + roll;
                goal.wrist *= manner.extent;
            }
            let arm = Arm::clear_of_torso(body, side, goal, pose.anchor());
            let mut values = [Vec4::ZERO; ANCHOR + 2];
            values[ANCHOR..].copy_from_slice(&arm.anchor.to_vectors());
            for (index, bone) in side.arm().iter().enumerate() {
                values[index] = canonical(bone, arm.rotations[index]).into();
            }
            (*time_ms as f32, values)
        };
        Some(ArmCurves {
            curves: Splines::through(keys.iter().map(solve)),
            span,
            arrives_freely: is_free(&keys[0].value),
        })
    }

    /// `moments` are for clavicle and upper arm, forearm, hand, and fingers.
    pub fn sample(&self, [upper, forearm, hand, fingers]: [Moment; 4]) -> Arm {
        let mut values = [Vec4::ZERO; ANCHOR + 2];
        self.curves.sample_into(upper, 0..LOWER, &mut values);
        self.curves.sample_into(forearm, LOWER..HAND, &mut values);
        self.curves.sample_into(hand, HAND..HAND + 1, &mut values);
        self.curves.sample_into(fingers, HAND + 1..ANCHOR, &mut values);
        self.curves.sample_into(forearm, ANCHOR..ANCHOR + 2, &mut values);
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

fn spline<T>(keys: &[Key<T>], value: impl Fn(&T) -> Vec4) -> Spline {
    Spline::new(keys.iter().map(|key| (key.time_ms as f32, value(&key.value))))
}

fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

fn signed3(random: &mut Rng) -> Vec3 {
    vec3(signed(random), signed(random), signed(random))
}
