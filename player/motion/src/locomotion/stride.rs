//! How the trunk moves through a stride, as set from the harmonics of captured walks that `fit/gait.py` prints.
//! The chest turns and leans further than in their mean, which includes slow walks.
//!
//! The phase counts steps from the left heel's strike, so a stride goes from 0 to 2.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use crate::Body;

/// One harmonic of the stride.
#[derive(Clone, Copy)]
struct Wave {
    /// Cycles in a stride.
    order: f32,
    /// For narrow and for broad shoulders, which stand for the women and the men of the capture.
    amplitude: [f32; 2],
    /// The phase of a crest.
    crest: f32,
}

const fn wave(order: f32, amplitude: [f32; 2], crest: f32) -> Wave {
    Wave { order, amplitude, crest }
}

/// Degrees in the space of the walk: forward, to the left and leaning left.
const PELVIS: [Wave; 3] = [wave(2.0, [1.9, 1.5], -0.07), wave(1.0, [8.0, 4.6], 1.02), wave(1.0, [3.4, 1.7], -0.48)];
const CHEST: [Wave; 3] = [wave(2.0, [0.5, 0.6], -0.16), wave(1.0, [6.5, 8.0], -0.22), wave(1.0, [1.9, 3.0], 0.28)];
/// The gaze steadies the head against the chest too late, and this turn takes back part of that.
const HEAD: [Wave; 3] = [wave(2.0, [1.2, 0.9], -0.38), wave(1.0, [1.5, 1.8], -0.1), wave(1.0, [1.1, 1.8], 0.11)];
/// The pelvis drops to the free side as soon as the other leg has the weight, and comes level again.
const PELVIS_DROP: Wave = wave(3.0, [2.2, 1.1], -0.06);
/// Metres by which an adult's hips are ahead of an even pace.
const SURGE: Wave = wave(2.0, [0.012, 0.012], 0.29);
/// Metres by which they keep behind the middle of the step.
const SETBACK: f32 = 0.026;
/// How far the left arm is ahead, from -1 to 1.
const ARM: Wave = wave(1.0, [1.0, 1.0], 0.9);
/// The mean forward bend of pelvis, chest and head in degrees, for narrow and for broad shoulders.
const BEND: [Vec3; 2] = [vec3(-0.5, 11.5, -1.0), vec3(-1.0, 9.5, 4.0)];

/// One moment of a full stride.
pub(super) struct Stride {
    /// Degrees as in [`crate::trunk::rotation`], each on top of the one before.
    pub pelvis: Vec3,
    pub torso: Vec3,
    pub head: Vec3,
    pub surge: f32,
    pub swing: f32,
}

impl Stride {
    pub fn at(body: &Body, phase: f32) -> Stride {
        let breadth = body.breadth();
        let value = |Wave { order, amplitude: [narrow, broad], crest }: Wave| {
            (narrow + (broad - narrow) * breadth) * (PI * order * (phase - crest)).cos()
        };
        let [pelvis, chest, head] = [PELVIS, CHEST, HEAD].map(|waves| Vec3::from_array(waves.map(value)));
        let bend = BEND[0].lerp(BEND[1], breadth);
        let pelvis = pelvis + vec3(bend.x, 0.0, value(PELVIS_DROP));
        let (chest, head) = (chest + Vec3::X * bend.y, head + Vec3::X * bend.z);
        Stride { pelvis, torso: chest - pelvis, head: head - chest, surge: value(SURGE) - SETBACK, swing: value(ARM) }
    }
}
