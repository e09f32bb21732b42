//! What arms do by themselves: one that hangs swings with the shoulder, one that is held up sags, and an idle hand closes.

use std::sync::LazyLock;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec3, vec4};

use super::offsets::ArmOffsets;
use crate::arm::{Arm, HAND, LOWER, UPPER};
use crate::curve::{Eased, Spring, between, smoothstep};
use crate::form::HandShape;
use crate::hand::{finger_rotations, for_side};
use crate::{Side, trunk};

/// Of a hanging arm as a pendulum: radians a millisecond, the share of critical damping, and its length in metres.
const SWING_RATE: f32 = 0.0052;
const SWING_DAMPING: f32 = 0.35;
const SWING_LENGTH: f32 = 0.38;
const WIDEST_SWING: f32 = 9.0;
/// Degrees that a raised arm has given up after a long hold, and the time to get two thirds there.
const SAG: ArmOffsets = ArmOffsets { shoulder: vec4(-0.8, 0.0, -4.0, -1.5), forearm: vec4(-7.0, 0.0, 6.0, 10.0) };
const SAG_MS: f32 = 2200.0;
/// The trunk takes this long to come back after the arm.
const LINGER_MS: f32 = 1300.0;
/// For a wrist that rises by an arm's length a second. The hand droops behind it, and opens as it comes down elbow first.
const TRAIL: ArmOffsets = ArmOffsets { shoulder: vec4(0.0, 0.0, 0.0, -3.0), forearm: vec4(0.0, 6.0, 9.0, 5.0) };
/// What a talker's other arm does, for each arm's length that this wrist is above, and outside, the middle of gesture space.
const ECHO: [ArmOffsets; 2] = [
    ArmOffsets { shoulder: vec4(0.0, 0.0, 5.0, 4.0), forearm: vec4(22.0, -18.0, -12.0, -15.0) },
    ArmOffsets { shoulder: vec4(0.0, 0.0, -8.0, 6.0), forearm: vec4(-20.0, 10.0, 6.0, 12.0) },
];
/// What an arm that hangs does while the other is raised. It goes out for balance, or in speech comes half way up.
const SPARE: [ArmOffsets; 2] = [
    ArmOffsets { shoulder: vec4(-1.5, -3.0, -5.0, 6.0), forearm: vec4(14.0, 10.0, -6.0, 42.0) },
    ArmOffsets { shoulder: vec4(1.0, 3.0, 7.0, 1.0), forearm: vec4(62.0, -6.0, -10.0, 48.0) },
];
/// Degrees by which the forearm of the second swings in toward the belly.
const SPARE_INWARD: f32 = 38.0;
/// The least and the most of that in one gesture.
const TENSION: (f32, f32) = (0.35, 1.15);
/// An idle hand stays open for so long, and then closed.
const OPEN_MS: (f32, f32) = (7000.0, 24_000.0);
const CLOSED_MS: (f32, f32) = (900.0, 4000.0);
const LOOSE_FIST: HandShape = HandShape {
    fingers: [vec3(48.0, 68.0, -3.0), vec3(58.0, 76.0, -1.0), vec3(64.0, 80.0, 1.0), vec3(68.0, 78.0, 3.0)],
    thumb: vec3(30.0, 2.0, 22.0),
};
/// Arms a millisecond, above which a hand is on the move.
const MOVING: f32 = 0.0003;
/// A wrist that has gone this many arms' lengths has begun something new.
const NEW_PLACE: f32 = 0.3;

#[derive(Debug)]
pub(super) struct ArmLife {
    /// Where the wrist is about to be, from where it would hang: outward, up and forward, in arms.
    reach: Eased<Vec3>,
    /// The same as the trunk has it, which is slow to let go.
    pull: Spring<Vec3>,
    /// Where it was when it last began something new.
    began_at: Vec3,
    /// How much of [`SPARE`] this gesture asks of the other arm, and that arm has.
    tension: f32,
    tensed: Eased<f32>,
    /// From 0 to 1.
    fatigue: f32,
    sag: Spring<f32>,
    /// Where the arm's weight is over the floor, in metres; `None` before the first frame.
    pendulum: Option<Spring<Vec2>>,
    random: Rng,
    /// How far the idle hand means to close, from 0 to 1, and has.
    closing: f32,
    closed: Eased<f32>,
    until_change_ms: f32,
}

impl ArmLife {
    pub fn new(seed: u64) -> ArmLife {
        let mut random = Rng::with_seed(seed);
        ArmLife {
            reach: Eased::at(Vec3::ZERO),
            pull: Spring::at(Vec3::ZERO),
            began_at: Vec3::ZERO,
            tension: 0.0,
            tensed: Eased::at(0.0),
            fatigue: 0.0,
            sag: Spring::at(0.0),
            pendulum: None,
            closing: 0.0,
            closed: Eased::at(0.0),
            until_change_ms: between(&mut random, 1000.0, 18_000.0),
            random,
        }
    }

    pub fn pull(&self) -> Vec3 {
        self.pull.value
    }

    /// Says whether the arm has begun something new. `readjusted` is whether the body has just taken a new posture.
    pub fn advance(&mut self, reach: Vec3, readjusted: bool, dt_ms: f32) -> bool {
        let eased = self.reach.follow(reach, 300.0, dt_ms);
        self.pull.follow(eased, if eased.length() > self.pull.value.length() { 90.0 } else { LINGER_MS }, dt_ms);
        let is_held = self.reach.velocity().length() < MOVING;
        self.fatigue = if is_held { 1.0 - (1.0 - self.fatigue) * (-dt_ms / SAG_MS).exp() } else { 0.0 };
        if readjusted {
            self.fatigue *= 0.45;
        }
        self.sag.follow(self.fatigue * smoothstep(reach.length() / 0.5), 500.0, dt_ms);
        let is_new = reach.distance(self.began_at) > NEW_PLACE;
        if is_new {
            self.began_at = reach;
            self.tension = between(&mut self.random, TENSION.0, TENSION.1);
        }
        self.tensed.follow(self.tension * smoothstep((self.pull.value.length() - 0.25) / 0.55), 550.0, dt_ms);
        is_new
    }

    /// How the arm gives way to its weight: by `amount` as it is held, and always as it moves.
    pub fn slack(&self, amount: f32) -> ArmOffsets {
        let (sag, rise) = (amount * self.sag.value, (1000.0 * self.reach.velocity().y).clamp(-1.8, 1.8));
        ArmOffsets {
            shoulder: SAG.shoulder * sag + TRAIL.shoulder * rise,
            forearm: SAG.forearm * sag + TRAIL.forearm * rise,
        }
    }

    /// From 0 for an arm that has just arrived to 1 for one that has been held for a while.
    pub fn settled(&self) -> f32 {
        smoothstep(self.sag.value / 0.5)
    }

    /// How the other arm goes along with this one, where it is `loose`.
    pub fn echo(&self, loose: f32) -> ArmOffsets {
        let reach = self.reach.value();
        let [up, out] =
            [reach.y - 0.45, reach.x].map(|it| loose * smoothstep(reach.length() / 0.5) * it.clamp(-0.5, 0.6));
        ArmOffsets {
            shoulder: ECHO[0].shoulder * up + ECHO[1].shoulder * out,
            forearm: ECHO[0].forearm * up + ECHO[1].forearm * out,
        }
    }

    /// The same where it hangs, with its splay. `talking` is from 0 to 1.
    pub fn spare(&self, talking: f32) -> (ArmOffsets, f32) {
        let ([silent, spoken], tensed) = (SPARE, self.tensed.value());
        let offsets = ArmOffsets {
            shoulder: silent.shoulder.lerp(spoken.shoulder, talking) * tensed,
            forearm: silent.forearm.lerp(spoken.forearm, talking) * tensed,
        };
        (offsets, -SPARE_INWARD * talking * tensed)
    }

    /// From 0 where the two wrists are placed alike to 1 where one has gone elsewhere.
    pub fn parted_from(&self, other: &ArmLife) -> f32 {
        smoothstep((self.reach.value().distance(other.reach.value()) - 0.2) / 0.2)
    }

    /// Fingers mostly lie still, and close for a moment with some new postures. `amount` is how far this hand is idle.
    pub fn close_hand(&mut self, side: Side, arm: &mut Arm, readjusted: bool, amount: f32, dt_ms: f32) {
        static CLOSED: LazyLock<[[Quat; 15]; 2]> =
            LazyLock::new(|| Side::BOTH.map(|side| finger_rotations(side, &LOOSE_FIST)));
        self.until_change_ms -= dt_ms;
        if self.until_change_ms <= 0.0 && (readjusted || self.closing > 0.0) {
            let (closing, stays_ms) = if self.closing > 0.0 { ((0.0, 0.0), OPEN_MS) } else { ((0.3, 0.85), CLOSED_MS) };
            self.closing = between(&mut self.random, closing.0, closing.1);
            self.until_change_ms = between(&mut self.random, stays_ms.0, stays_ms.1);
        }
        let closed = amount * self.closed.follow(self.closing, 450.0, dt_ms);
        if closed > 1e-3 {
            for (joint, fist) in arm.rotations[HAND + 1..].iter_mut().zip(CLOSED[side as usize]) {
                *joint = joint.lerp(fist, closed);
            }
        }
    }

    /// Degrees forward and outward by which a hanging arm trails its `shoulder`, which is in character space.
    pub fn swing(&mut self, side: Side, shoulder: Vec3, dt_ms: f32) -> Vec4 {
        let pendulum = self.pendulum.get_or_insert(Spring::at(shoulder.xz()));
        let trail = pendulum.swing(shoulder.xz(), SWING_RATE, SWING_DAMPING, dt_ms) - shoulder.xz();
        let degrees = (trail * (1.0 / SWING_LENGTH).to_degrees()).clamp_length_max(WIDEST_SWING);
        vec4(0.0, 0.0, degrees.y, degrees.x * side.sign())
    }
}

/// Adds `offsets` to an arm. Its collarbone moves under it, and does not turn it. `splay` is the degrees by which its
/// forearm swings out about the upper arm, while the palm keeps its way.
pub(super) fn offset(side: Side, arm: &mut Arm, offsets: &ArmOffsets, splay: f32) {
    let ([lift, roll, ahead, out], [elbow, twist, wrist, curl]) = (offsets.shoulder.into(), offsets.forearm.into());
    let turn = |bend: f32, turn: f32, lean: f32| for_side(side, trunk::rotation(Vec3::new(bend, turn, lean)));
    let upper = turn(-ahead, 0.0, -out) * arm.rotations[0] * arm.rotations[UPPER] * turn(-splay, 0.0, 0.0);
    let twist = twist + splay;
    arm.rotations[0] *= turn(0.0, -roll, -lift);
    arm.rotations[UPPER] = arm.rotations[0].inverse() * upper;
    // An elbow never bends backward.
    let bent = (arm.rotations[LOWER] * Vec3::X * side.sign()).z.clamp(0.0, 1.0).to_degrees();
    let elbow = elbow.max(-0.8 * bent);
    arm.rotations[LOWER] = turn(0.0, -elbow, 0.0) * arm.rotations[LOWER] * turn(0.5 * twist, 0.0, 0.0);
    // A wrist that bends toward the palm also drops toward the little finger.
    arm.rotations[HAND] *= turn(0.5 * twist, 0.4 * wrist.max(0.0), wrist);
    // The little finger curls most. Half of the angle goes to each of a finger's first two joints.
    for finger in 1..5 {
        let half = (curl * (0.6 + 0.16 * finger as f32)).to_radians() / 4.0;
        let curled = for_side(side, Quat::from_xyzw(0.0, 0.0, -half, 1.0 - half * half / 2.0));
        arm.rotations[HAND + 1 + 3 * finger..][..2].iter_mut().for_each(|joint| *joint *= curled);
    }
}
