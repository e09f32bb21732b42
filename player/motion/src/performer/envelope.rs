//! How much say an animation has over each part of the body, from moment to moment.

use crate::curve::{ease, progress};
use crate::{Bone, BoneSet, Side};

/// What is taken over and given back as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    LeftArm,
    RightArm,
    Torso,
    Head,
    /// Pelvis and legs.
    Stance,
    Eyes,
    Face,
    /// Whatever is no humanoid bone.
    Nodes,
}

impl Part {
    pub const ALL: [Part; 8] =
        [Part::LeftArm, Part::RightArm, Part::Torso, Part::Head, Part::Stance, Part::Eyes, Part::Face, Part::Nodes];

    pub fn arm(side: Side) -> Part {
        side.pick(Part::LeftArm, Part::RightArm)
    }

    pub fn bones(self) -> BoneSet {
        match self {
            Part::LeftArm => Side::Left.arm(),
            Part::RightArm => Side::Right.arm(),
            Part::Torso => BoneSet::span(Bone::Spine, Bone::UpperChest),
            Part::Head => BoneSet::span(Bone::Neck, Bone::Head),
            Part::Stance => BoneSet::span(Bone::Hips, Bone::Hips) | BoneSet::LEGS,
            Part::Eyes => BoneSet::span(Bone::LeftEye, Bone::RightEye),
            Part::Face => BoneSet::span(Bone::Jaw, Bone::Jaw),
            Part::Nodes => BoneSet::EMPTY,
        }
    }

    /// The least time in which the part changes hands without looking hurried, in milliseconds.
    pub(crate) fn blend_ms(self) -> f32 {
        match self {
            Part::LeftArm | Part::RightArm | Part::Stance => 450.0,
            Part::Torso => 400.0,
            Part::Head | Part::Nodes => 220.0,
            Part::Face => 160.0,
            Part::Eyes => 110.0,
        }
    }
}

/// Times are milliseconds of the animation's own clock, which stands still while it is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Envelope {
    pub attack_from: f32,
    pub attack_to: f32,
    pub release_from: f32,
    pub release_ms: f32,
    /// When the release began, on the stage clock. It is put off while a successor is on its way.
    pub released_at: Option<f64>,
}

impl Envelope {
    pub fn new(attack_to: f32, release_from: f32, release_ms: f32) -> Envelope {
        Envelope { attack_from: 0.0, attack_to, release_from, release_ms, released_at: None }
    }

    pub fn weight(&self, start_ms: f64, now_ms: f64) -> f32 {
        let length = self.attack_to - self.attack_from;
        let attack = ease(progress(now_ms, start_ms + f64::from(self.attack_from), f64::from(length)));
        attack * self.released_at.map_or(1.0, |at| 1.0 - ease(progress(now_ms, at, f64::from(self.release_ms))))
    }

    pub fn is_over(&self, now_ms: f64) -> bool {
        /// Fingers trail the arm.
        const TRAIL_MS: f64 = 100.0;
        self.released_at.is_some_and(|at| now_ms >= at + f64::from(self.release_ms) + TRAIL_MS)
    }
}
