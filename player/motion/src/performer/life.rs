//! What a body does by itself: it breathes, sways, shifts its weight, and moves its head as it talks.

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::Liveliness;
use super::lips::Voicing;
use crate::arm::{Arm, HAND, LOWER, UPPER};
use crate::curve::{Spring, noise, smoothstep};
use crate::form::Stance;
use crate::hand::for_side;
use crate::{Pose, Side, trunk};

const BREATHS_A_MINUTE: f32 = 14.0;

#[derive(Debug)]
pub(super) struct Life {
    seed: u64,
    random: Rng,
    /// Seconds at the character's own tempo.
    clock: f64,
    /// Breaths taken.
    breaths: f64,
    /// From 0 when breathed out to 1.
    lungs: Spring<f32>,
    /// The leg that bears the weight: 1 is the left and -1 the right. Two springs make the start as soft as the end.
    bearing: f32,
    weight: [Spring<f32>; 2],
    next_shift: f64,
    /// The eased amounts of `idle` and `breathe`.
    amounts: Spring<Vec2>,
    talking: Spring<f32>,
    stress: Spring<f32>,
    /// How the torso goes with the arms, in degrees.
    effort: Spring<Vec3>,
}

impl Life {
    pub fn new(seed: u64, liveliness: &Liveliness) -> Life {
        let mut random = Rng::with_seed(seed);
        let bearing = if random.bool() { 1.0 } else { -1.0 };
        Life {
            seed,
            clock: 0.0,
            breaths: random.f64(),
            lungs: Spring::at(0.5),
            bearing,
            weight: [Spring::at(bearing); 2],
            next_shift: 4.0 + 8.0 * random.f64(),
            amounts: Spring::at(vec2(liveliness.idle, liveliness.breathe)),
            talking: Spring::at(0.0),
            stress: Spring::at(0.0),
            effort: Spring::at(Vec3::ZERO),
            random,
        }
    }

    pub fn advance(&mut self, dt_ms: f32, liveliness: &Liveliness, voicing: &Voicing) {
        let seconds = f64::from(dt_ms * liveliness.tempo) / 1000.0;
        self.clock += seconds;
        self.amounts.follow(vec2(liveliness.idle, liveliness.breathe).min(Vec2::splat(3.0)), 800.0, dt_ms);
        let talking = self.talking.follow(voicing.speaking, 600.0, dt_ms);
        self.stress.follow(voicing.stress, 330.0, dt_ms);

        // More `breathe` is both deeper and faster.
        let rate = BREATHS_A_MINUTE / 60.0 * (0.6 + 0.4 * liveliness.breathe) * (1.0 + 0.1 * self.wander(0, 0.15));
        self.breaths += seconds * f64::from(rate);
        let (phase, inhaling) = (self.breaths.fract() as f32, 0.4 - 0.3 * talking);
        let filled = smoothstep(if phase < inhaling { phase / inhaling } else { (1.0 - phase) / (1.0 - inhaling) });
        self.lungs.follow(filled, 250.0, dt_ms);

        // Speakers shift their weight twice as often.
        self.next_shift -= seconds * f64::from(talking);
        if liveliness.idle > 0.0 && self.clock >= self.next_shift {
            self.bearing = -self.bearing.signum() * (0.55 + 0.45 * self.random.f32());
            self.next_shift =
                self.clock + (7.0 + 13.0 * self.random.f64()) / f64::from(liveliness.idle.clamp(0.3, 3.0));
        }
        let eased = self.weight[0].follow(self.bearing, 1100.0, dt_ms);
        self.weight[1].follow(eased, 1100.0, dt_ms);
    }

    /// Noise from -1 to 1 on one of many independent channels, with `rate` new values a second.
    fn wander(&self, channel: u64, rate: f64) -> f32 {
        let seed = self.seed.wrapping_add(channel.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        noise(seed, self.clock * rate + 0.37 * channel as f64)
    }

    fn wander3(&self, channel: u64, rate: f64) -> Vec3 {
        vec3(self.wander(channel, rate), self.wander(channel + 1, rate * 0.83), self.wander(channel + 2, rate * 0.71))
    }

    /// The natural stance, with the weight on one leg.
    pub fn stance(&self) -> Stance {
        let weight = self.weight[1].value;
        Stance { shift: vec3(2.6 * weight, 0.0, 0.0), pelvis: vec3(0.0, 2.0, -2.6) * weight, feet: Vec2::ZERO }
    }

    pub(crate) fn move_trunk(&self, stance: &mut Stance, pose: &mut Pose) {
        let (idle, talking) = (self.amounts.value.x, self.talking.value);
        stance.shift += self.wander3(1, 0.3) * vec3(0.55, 0.0, 0.6) * idle;
        let breath = (self.lungs.value - 0.5) * self.amounts.value.y;
        let torso = self.wander3(4, 0.28) * vec3(0.7, 1.1, 0.5) + self.wander3(7, 0.55) * vec3(2.2, 5.0, 2.4) * talking;
        trunk::add(pose, trunk::TORSO, torso * idle + self.effort.value - Vec3::X * (1.5 * breath));
        let head = self.wander3(10, 0.33) * vec3(1.5, 2.2, 2.8)
            + self.wander3(25, 0.6) * vec3(2.8, 5.5, 5.0) * talking
            + self.wander3(13, 1.5) * vec3(1.7, 2.4, 1.9) * talking
            + Vec3::X * (3.6 * self.stress.value - 1.0 * talking);
        trunk::add(pose, trunk::HEAD, head * idle - self.effort.value + Vec3::X * (1.2 * breath));
    }

    /// Shoulders rise with the breath, and no arm is ever quite still.
    pub(crate) fn move_arm(&self, side: Side, arm: &mut Arm) {
        let lift = (1.6 * (self.lungs.value - 0.5) * self.amounts.value.y).to_radians();
        let shrug = for_side(side, Quat::from_rotation_z(lift));
        arm.rotations[0] *= shrug;
        arm.rotations[UPPER] = shrug.inverse() * arm.rotations[UPPER];
        let free = self.amounts.value.x * (1.0 - 0.8 * arm.anchor.head.max(arm.anchor.hips));
        let drift = self.wander3(side.pick(16, 19), 0.45) * free;
        let turn = |rotation: fn(f32) -> Quat, degrees: f32| for_side(side, rotation(degrees.to_radians()));
        arm.rotations[LOWER] = turn(Quat::from_rotation_y, 1.3 * drift.x) * arm.rotations[LOWER];
        arm.rotations[HAND] *= turn(Quat::from_rotation_z, 2.0 * drift.y);
        for finger in 1..5 {
            arm.rotations[HAND + 1 + 3 * finger] *= turn(Quat::from_rotation_z, (1.5 + 0.5 * finger as f32) * drift.z);
        }
    }

    /// Lets the torso go with the arms. Each is the upper arm's direction on the chest, and how much it counts.
    pub(crate) fn follow_arms(&mut self, arms: [(Vec3, f32); 2], dt_ms: f32) {
        let pull = |side: Side| {
            let (direction, share) = arms[side as usize];
            let (ahead, raised) = (direction.z.max(0.0), (1.0 + direction.y - 0.05).max(0.0));
            vec3(-1.2 * raised, -5.0 * ahead * side.sign(), -2.6 * raised * side.sign()) * share
        };
        self.effort.follow(pull(Side::Left) + pull(Side::Right), 300.0, dt_ms);
    }

    /// The hint of a smile, and how far the brows have lifted, which keep a resting face from looking like a mask.
    pub fn face(&self) -> (f32, f32) {
        let (idle, talking) = (self.amounts.value.x.min(1.0), self.talking.value);
        let brows =
            0.03 * (1.0 + self.wander(23, 0.3)) + talking * 0.3 * self.stress.value * self.wander(24, 0.8).max(0.0);
        ((0.12 + 0.06 * self.wander(22, 0.2) + talking * (0.08 + 0.14 * self.wander(28, 0.35))) * idle, brows * idle)
    }
}
