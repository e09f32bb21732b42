//! How one sits: a posture of feet, knees, trunk and hands, taken on sitting down and changed now and then.

use std::ops::RangeInclusive;

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};

use super::Liveliness;
use crate::curve::{Spring, ease, smoothstep};
use crate::locomotion::{Lap, Touch};
use crate::{Body, Bone, Carriage, Side, Top};

/// The times in which a posture is taken, given up before getting up, and changed for another.
const SETTLE_MS: f32 = 1000.0;
const UNSETTLE_MS: f32 = 700.0;
const CHANGE_MS: f32 = 1900.0;
/// The least and the most time in one posture at the usual amount of `idle`.
const STAY_MS: [f32; 2] = [9000.0, 26_000.0];
const OPEN_POSTURES: usize = 2;
/// How high an adult lifts a foot to move it, in metres.
const LIFT: f32 = 0.032;

/// In metres for an adult: how high over the hips a desk to rest the hands on is, and how far ahead they then lie.
const DESK_HEIGHTS: RangeInclusive<f32> = 0.07..=0.36;
const DESK_REACH: RangeInclusive<f32> = 0.25..=0.64;

/// What differs from sitting square with a hand on each thigh. Pairs are the left, then the right.
#[derive(Clone, Copy, Debug)]
struct Posture {
    /// Metres to the left on an adult, degrees turned to the left, and metres ahead.
    feet: [Vec3; 2],
    /// Degrees by which a heel is raised, or the toes if negative.
    heels: [f32; 2],
    /// How far each knee turns to the left, as a slope.
    knees: [f32; 2],
    /// Degrees, as in [`crate::trunk::rotation`].
    pelvis: Vec3,
    chest: Vec3,
    /// Added to `along`, `across` and `raised` of [`crate::locomotion::Lap`].
    hands: [Vec3; 2],
}

/// One sits down into one of the first [`OPEN_POSTURES`].
const POSTURES: [Posture; 5] = [
    // One foot ahead, and one hand on the inside of its thigh.
    Posture {
        feet: [vec3(0.015, 8.0, 0.04), vec3(-0.01, 0.0, -0.06)],
        heels: [0.0, 0.0],
        knees: [0.16, -0.07],
        pelvis: vec3(-3.0, -1.0, -1.5),
        chest: vec3(1.0, 4.0, -3.0),
        hands: [vec3(0.12, 0.55, 0.0), vec3(-0.2, -0.15, 0.0)],
    },
    // One leg stretched out, and the hands high on the thighs.
    Posture {
        feet: [vec3(0.015, 11.0, 0.09), vec3(-0.005, -3.0, -0.04)],
        heels: [0.0, 0.0],
        knees: [0.17, -0.06],
        pelvis: vec3(-4.0, 2.0, 1.0),
        chest: vec3(1.0, -2.0, 2.5),
        hands: [vec3(-0.17, -0.1, 0.0), vec3(0.02, 0.65, 0.0)],
    },
    // Both knees to one side, and the weight on the other.
    Posture {
        feet: [vec3(-0.045, 4.0, 0.04), vec3(-0.02, 8.0, -0.05)],
        heels: [0.0, 14.0],
        knees: [0.02, 0.24],
        pelvis: vec3(0.0, 4.0, -2.5),
        chest: vec3(3.0, -2.0, -4.0),
        hands: [vec3(0.16, 0.0, 0.0), vec3(-0.08, 0.85, 0.0)],
    },
    // The feet together, and one hand on the other in the lap.
    Posture {
        feet: [vec3(-0.05, -6.0, -0.05), vec3(0.035, 2.0, 0.07)],
        heels: [12.0, 0.0],
        knees: [-0.16, 0.14],
        pelvis: vec3(-4.0, -3.0, 2.0),
        chest: vec3(3.0, 0.0, -1.0),
        hands: [vec3(-0.02, 0.9, 0.0), vec3(-0.06, 1.0, 1.0)],
    },
    // Leaning forward, with the hands toward the knees.
    Posture {
        feet: [vec3(0.035, 6.0, -0.055), vec3(-0.03, -5.0, 0.01)],
        heels: [9.0, 0.0],
        knees: [0.1, -0.08],
        pelvis: vec3(14.0, 0.0, 0.0),
        chest: vec3(15.0, -3.0, 2.0),
        hands: [vec3(0.36, 0.55, 0.0), vec3(0.24, 0.3, 0.0)],
    },
];

impl Posture {
    fn mirrored(self) -> Posture {
        let swapped = |[left, right]: [Vec3; 2], by: Vec3| [right * by, left * by];
        Posture {
            feet: swapped(self.feet, vec3(-1.0, -1.0, 1.0)),
            heels: [self.heels[1], self.heels[0]],
            knees: [-self.knees[1], -self.knees[0]],
            pelvis: self.pelvis * vec3(1.0, -1.0, -1.0),
            chest: self.chest * vec3(1.0, -1.0, -1.0),
            hands: swapped(self.hands, Vec3::ONE),
        }
    }
}

/// The feet move one after the other. Gives a foot's share of its way at `progress`, and of its lift.
fn step(side: Side, progress: f32) -> (f32, f32) {
    let own = ((progress - side.pick(0.0, 0.5)) / 0.5).clamp(0.0, 1.0);
    (smoothstep((own - 0.14) / 0.72), 1.0 - (2.0 * own - 1.0).powi(2))
}

/// Where between them the hands would lie on a top that is before a sitter, in character space.
fn desk_before(body: &Body, tops: &[Option<Top>]) -> Option<Vec3> {
    let (hips, size) = (body.joints[Bone::Hips], body.stature());
    tops.iter().flatten().find_map(|top| {
        let place = top.nearest_within(hips + Vec3::Z * (0.34 * size), 0.16 * size);
        let away = (place - hips) / size;
        (away.x.abs() < 0.08 && DESK_HEIGHTS.contains(&away.y) && DESK_REACH.contains(&away.z)).then_some(place)
    })
}

#[derive(Debug)]
pub(super) struct Sitting {
    random: Rng,
    /// Of `to` in [`POSTURES`].
    index: usize,
    from: Posture,
    to: Posture,
    /// From 0 to 1: how far the change from one to the other has come, and how far either is taken at all.
    changed: f32,
    settled: f32,
    until_change_ms: f32,
    /// How far the hands lie on a desk, and where it last was.
    at_desk: Spring<f32>,
    desk: Vec3,
}

impl Sitting {
    pub fn new(seed: u64) -> Sitting {
        let mut random = Rng::with_seed(seed);
        let index = random.usize(..OPEN_POSTURES);
        let to = if random.bool() { POSTURES[index] } else { POSTURES[index].mirrored() };
        Sitting {
            random,
            index,
            from: to,
            to,
            changed: 1.0,
            settled: 0.0,
            until_change_ms: STAY_MS[0],
            at_desk: Spring::at(0.0),
            desk: Vec3::ZERO,
        }
    }

    /// Puts the posture into the carriage. One who `is_occupied`, as by listening, keeps the posture that it has.
    pub fn apply(
        &mut self,
        body: &Body,
        carriage: Option<&mut Carriage>,
        tops: &[Option<Top>],
        liveliness: &Liveliness,
        is_occupied: bool,
        dt_ms: f32,
    ) {
        let Some(carriage) = carriage else {
            self.settled = 0.0;
            self.at_desk = Spring::at(0.0);
            return;
        };
        let desk = if carriage.is_settled { desk_before(body, tops) } else { None };
        self.desk = desk.unwrap_or(self.desk);
        self.at_desk.follow(f32::from(u8::from(desk.is_some())), 700.0, dt_ms);
        let rate = if carriage.is_settled { 1.0 / SETTLE_MS } else { -1.0 / UNSETTLE_MS };
        self.settled = (self.settled + rate * dt_ms).clamp(0.0, 1.0);
        self.changed = (self.changed + dt_ms / CHANGE_MS).min(1.0);
        if self.settled == 1.0 && self.changed == 1.0 && !is_occupied {
            self.until_change_ms -= dt_ms * liveliness.idle.min(3.0) * liveliness.tempo;
            if self.until_change_ms <= 0.0 {
                self.change();
            }
        }
        if self.settled > 0.0 {
            self.pose(body, carriage);
        }
    }

    /// Moves a hand that would lie on the thigh onto the desk, if there is one.
    pub fn onto_desk(&self, body: &Body, side: Side, lap: Lap, touch: Touch) -> Touch {
        let (weight, sign) = (self.at_desk.value.clamp(0.0, 1.0), side.sign());
        let offset = vec3(sign * (0.15 - 0.12 * lap.across), 0.008 + 0.032 * lap.raised, 0.15 * (lap.along - 0.55));
        let place = self.desk + offset * body.stature();
        // It comes up before it goes forward, round the edge.
        let way = vec3(weight, smoothstep(1.6 * weight), weight * weight);
        Touch {
            place: touch.place + (place - touch.place) * way,
            palm: touch.palm.lerp(vec3(-0.2 * sign, -1.0, 0.0), weight),
            fingers: touch.fingers.lerp(vec3(-sign * (0.55 + 0.5 * lap.across), 0.08, 1.0), weight),
            ..touch
        }
    }

    fn change(&mut self) {
        self.index = (self.index + self.random.usize(1..POSTURES.len())) % POSTURES.len();
        self.from = self.to;
        self.to = if self.random.bool() { POSTURES[self.index] } else { POSTURES[self.index].mirrored() };
        self.changed = 0.0;
        self.until_change_ms = STAY_MS[0] + (STAY_MS[1] - STAY_MS[0]) * self.random.f32();
    }

    fn pose(&self, body: &Body, carriage: &mut Carriage) {
        let (from, to, size) = (&self.from, &self.to, body.stature());
        // A reach was planned for one who sits square.
        let reaching = carriage.touches[0].weight.max(carriage.touches[1].weight);
        let (changed, settled) = (ease(self.changed), ease(self.settled) * (1.0 - reaching));
        // The trunk comes forward to take the weight off what moves.
        let effort = Vec3::X * (16.0 * changed * (1.0 - changed));
        let (pelvis, chest) = (from.pelvis.lerp(to.pelvis, changed), from.chest.lerp(to.chest, changed) + effort);
        // At a desk one leans toward the hands, the more so the further off they lie.
        let at_desk = self.at_desk.value.clamp(0.0, 1.0);
        let lean = 35.0 * ((self.desk.z - body.joints[Bone::Hips].z) / size - 0.2);
        let leaning = |own: Vec3, degrees: f32| own.with_x(own.x + (degrees - 0.7 * own.x) * at_desk) * settled;
        let (pelvis, chest) = (leaning(pelvis, 8.0 + lean), leaning(chest, lean));
        carriage.pelvis += pelvis;
        carriage.torso += chest - pelvis;
        carriage.head -= chest * vec3(0.85, 0.3, 1.3);
        for side in Side::BOTH {
            let at = side as usize;
            // Of two hands that meet, the one that ends on top comes last.
            let late = 0.25 * (to.hands[at].z - from.hands[at].z) + side.pick(0.25, 0.3);
            let hand = from.hands[at].lerp(to.hands[at], ease((self.changed - 0.8 * late) / 0.55)) * ease(self.settled);
            let lap = &mut carriage.laps[at];
            // Long arms on a broad chest reach further down the thighs.
            lap.along += hand.x + (0.14 - 0.3 * hand.x.max(0.0)) * body.breadth() * ease(self.settled);
            lap.across += hand.y;
            // It is up before it gets there, and until it has left.
            let (coming, going) = (smoothstep(self.changed / 0.45), smoothstep((1.0 - self.changed) / 0.45));
            lap.raised += (to.hands[at].z * coming).max(from.hands[at].z * going) * ease(self.settled);

            let ((changed, changing), (settled, settling)) = (step(side, self.changed), step(side, self.settled));
            let mixed = |from: f32, to: f32| (from + (to - from) * changed) * settled;
            let place = from.feet[at].lerp(to.feet[at], changed) * settled;
            // The broader the shoulders, the wider the knees.
            let apart = side.sign() * (0.8 * body.breadth() - 0.1) * settled;
            let foot = &mut carriage.feet[at];
            foot.ankle += vec3(place.x + 0.045 * apart, LIFT * settling.max(changing * settled), place.z) * size;
            foot.rotation = Quat::from_rotation_y(place.y.to_radians()) * foot.rotation;
            foot.knee.x += mixed(from.knees[at], to.knees[at]) + 0.3 * apart;
            *foot = foot.rolled(body, side, -mixed(from.heels[at], to.heels[at]));
        }
    }
}
