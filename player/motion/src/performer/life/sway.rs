//! Changes of posture, and the small movements within one.
//!
//! People move and then hold, where smooth noise looks drunk. So the body is sent to a new goal now and then, drawn as
//! captured postures are spread, and the head gets there first and the hips last. Between such departures it comes
//! back to its habitual posture.

use fastrand::Rng;
use glam::Vec4;

use super::fitted::{GAZE, MODES, OWN, TALKING, WAITING};
use super::offsets::Offsets;
use crate::curve::{Eased, between, normal};

/// For each part of the [`Offsets`]: hips, pelvis, torso, head, and twice shoulder and forearm.
const SETTLE_MS: [f32; 8] = [950.0, 850.0, 650.0, 380.0, 650.0, 600.0, 700.0, 650.0];
/// What is left of one posture in the next falls to a third in this time, so that quick changes are small.
const MEMORY_MS: f32 = 2800.0;
/// No channel goes further, in standard deviations.
const FURTHEST: f32 = 2.5;
/// The standard deviation of the head's turn from whom it faces, in degrees: between postures, and within one.
const FACING: [f32; 2] = [6.0, 2.0];
/// Most postures are slight and a few are marked: the least and the most factor on one.
const MARKED: (f32, f32) = (0.9, 2.6);
/// The factor on one that is all but the habitual posture, and the share of those in waiting and in conversation.
const AT_REST: f32 = 0.3;
const RESTING: [f32; 2] = [0.33, 0.12];
/// A listener holds its head to one side or the other: degrees for the torso and for the head.
const ATTENTIVE: [f32; 2] = [1.0, 1.0];
/// Body centimetres, as a standard deviation between postures.
const HIPS_ASIDE: f32 = 0.8;
/// Postures follow each other no faster.
const SHORTEST_POSTURE_MS: f32 = 900.0;

/// In standard deviations.
#[derive(Clone, Copy, Debug, Default)]
struct Draw {
    channels: Offsets,
    facing: f32,
    size: f32,
}

#[derive(Debug)]
pub(super) struct Sway {
    random: Rng,
    /// The posture, and the movement within it.
    draws: [Draw; 2],
    since_posture_ms: f32,
    /// Until each is drawn anew.
    left_ms: [f32; 2],
    parts: [Eased<Vec4>; 8],
    /// Whether a new posture was taken in the last step.
    pub readjusted: bool,
}

impl Draw {
    fn new(random: &mut Rng) -> Draw {
        let own = OWN.map(|own| own * Vec4::from_array([(); 4].map(|()| normal(random))));
        Draw {
            channels: MODES.iter().fold(own, |sum, &mode| sum + mode * normal(random)),
            facing: normal(random),
            size: MARKED.0 + (MARKED.1 - MARKED.0) * random.f32().powi(2),
        }
    }

    fn after(self, last: Draw, since_ms: f32) -> Draw {
        let memory = (-since_ms / MEMORY_MS).exp();
        let fresh = (1.0 - memory * memory).sqrt();
        // Turning the other way, more often than not, keeps the listener in the middle.
        Draw {
            channels: last.channels * memory + self.channels * fresh,
            facing: self.facing - 0.25 * last.facing,
            ..self
        }
    }
}

impl Sway {
    pub fn new(seed: u64) -> Sway {
        let mut random = Rng::with_seed(seed);
        let draws = [Draw { size: AT_REST, ..Draw::new(&mut random) }, Draw::default()];
        Sway {
            draws,
            since_posture_ms: SHORTEST_POSTURE_MS,
            left_ms: [between(&mut random, 800.0, 3000.0), 0.0],
            parts: goal(&draws, 0.0, false).0.map(Eased::at),
            readjusted: false,
            random,
        }
    }

    /// How marked the present posture is; 1 is usual.
    pub fn size(&self) -> f32 {
        self.draws[0].size
    }

    /// `activity` runs from 0 for waiting to 1 for talking. `prompted` asks for a new posture, as a new phrase does.
    pub fn advance(&mut self, dt_ms: f32, activity: f32, is_listening: bool, prompted: bool) -> Offsets {
        self.since_posture_ms += dt_ms;
        self.left_ms = self.left_ms.map(|left_ms| left_ms - dt_ms * (1.0 + 0.6 * activity));
        self.readjusted = self.left_ms[0] <= 0.0 || (prompted && self.since_posture_ms >= SHORTEST_POSTURE_MS);
        if self.readjusted {
            self.draws[0] = Draw::new(&mut self.random).after(self.draws[0], self.since_posture_ms);
            if self.random.f32()
                < if is_listening { RESTING[1] } else { RESTING[0] + (RESTING[1] - RESTING[0]) * activity }
            {
                self.draws[0].size = AT_REST;
            }
            self.left_ms[0] = between(&mut self.random, 2000.0, 5500.0);
            self.since_posture_ms = 0.0;
        }
        if self.left_ms[1] <= 0.0 {
            self.draws[1] = Draw::new(&mut self.random);
            self.left_ms[1] = between(&mut self.random, 500.0, 1700.0);
        }
        let goal = goal(&self.draws, activity, is_listening);
        Offsets(std::array::from_fn(|part| self.parts[part].follow(goal.0[part], SETTLE_MS[part], dt_ms)))
    }
}

fn goal(draws: &[Draw; 2], activity: f32, is_listening: bool) -> Offsets {
    let band = |band: usize, size: f32| {
        let Draw { channels, facing, .. } = draws[band];
        let mut spread = WAITING[band] + (TALKING[band] - WAITING[band]) * activity;
        // A talker's pelvis leans with its weight and its arms already, and more would only make the knees pump.
        spread.0[1].z = WAITING[band].pelvis().z * (1.0 - 0.3 * activity);
        spread.0[2].z *= 1.0 - 0.25 * activity;
        // The fit puts all sway of the hips down to the weight, but they also go sideways over planted feet.
        spread.0[0].x = spread.0[0].x.max([HIPS_ASIDE, 0.0][band]);
        // Gestures of the head tilt it too.
        spread.0[3].z *= 0.7;
        let facing = (facing * size.min(1.0)).clamp(-FURTHEST, FURTHEST)
            * FACING[band]
            * if is_listening { 0.7 } else { 1.0 + 0.7 * activity };
        let scores = channels.map(|part| (part * size).clamp(Vec4::splat(-FURTHEST), Vec4::splat(FURTHEST)));
        scores.times(spread) + GAZE * (facing / 30.0)
    };
    let mut goal = band(0, draws[0].size * (1.0 - 0.2 * activity)) + band(1, 0.55 + 0.25 * activity);
    if is_listening {
        let side = (3.0 * draws[0].channels.head().z).clamp(-1.0, 1.0) * draws[0].size;
        goal.0[2].z += ATTENTIVE[0] * side;
        goal.0[3].z += ATTENTIVE[1] * side;
    }
    goal
}
