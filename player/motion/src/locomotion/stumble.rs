//! Taking a blow: reeling back, and falling. Both are in the space of the spot at which they end.

use glam::{Vec3, vec3};

use super::Spot;
use super::keys::{Attitude, Keys, Leg, Palm};
use super::repose::Mat;
use crate::{Body, Side};

/// The way back from the spot `from` to the origin.
struct Retreat<'a> {
    body: &'a Body,
    from: Spot,
}

impl Retreat<'_> {
    /// Upright, `share` of the way back.
    fn standing(&self, share: f32) -> Attitude {
        let (standing, spot) = (Attitude::standing(self.body), self.from.lerp(Spot::default(), share));
        let turn = Vec3::Y * spot.yaw.to_degrees();
        let leg = |leg: Leg| Leg { ankle: spot.to_world(leg.ankle), angles: turn, knee: spot.rotation() * leg.knee };
        Attitude { hips: spot.to_world(standing.hips), axis: turn, legs: standing.legs.map(leg), ..standing }
    }

    /// The hips `share` of the way back and `sunk`, the trunk bent by `bend` degrees, and each foot with its own share
    /// and its lift. Lengths are metres for an adult.
    fn reeling(&self, share: f32, sunk: f32, bend: f32, feet: [(f32, f32); 2]) -> Attitude {
        let mut key = self.standing(share).bent(0.3 * bend, 0.7 * bend);
        // The head lags behind the chest.
        key.head.x *= 1.8;
        key.hips.y -= sunk * self.body.stature();
        for (side, (share, lift)) in feet.into_iter().enumerate() {
            key.legs[side] = self.standing(share).legs[side];
            key.legs[side].ankle.y += lift * self.body.stature();
        }
        key
    }

    /// With the arms thrown out for balance, the hands `up` from the hips.
    fn flailing(&self, key: Attitude, weight: f32, up: f32) -> Attitude {
        let turn = Spot { yaw: key.axis.y.to_radians(), ..Spot::default() }.rotation();
        let hand = |side: Side| Palm {
            weight,
            place: key.hips + turn * vec3(0.4 * side.sign(), up + side.pick(0.06, -0.05), 0.27) * self.body.stature(),
            facing: turn * vec3(-0.3 * side.sign(), -0.7, 0.6),
            fingers: turn * vec3(0.4 * side.sign(), 0.6, 0.8),
        };
        Attitude { hands: Side::BOTH.map(hand), ..key }
    }

    /// The blow, and the first step back.
    fn struck(&self) -> Vec<(f32, Attitude)> {
        vec![
            (0.0, self.standing(0.0)),
            (130.0, self.flailing(self.reeling(0.17, 0.01, -11.0, [(0.0, 0.0), (0.25, 0.05)]), 0.35, 0.15)),
            (340.0, self.flailing(self.reeling(0.5, 0.05, -15.0, [(0.0, 0.0), (0.85, 0.0)]), 0.9, 0.3)),
        ]
    }
}

/// Two steps back, and the balance is found again.
pub(super) fn stagger(body: &Body, from: Spot) -> Keys {
    let way = Retreat { body, from };
    let mut keys = way.struck();
    keys.extend([
        (510.0, way.flailing(way.reeling(0.8, 0.05, -3.0, [(0.5, 0.06), (0.85, 0.0)]), 1.0, 0.33)),
        (700.0, way.flailing(way.reeling(1.04, 0.08, 13.0, [(1.0, 0.0), (0.85, 0.0)]), 1.0, 0.22)),
        (930.0, way.flailing(way.reeling(1.02, 0.05, 12.0, [(1.0, 0.0), (0.93, 0.035)]), 0.8, 0.12)),
        (1150.0, way.flailing(way.reeling(1.0, 0.02, 6.0, [(1.0, 0.0), (1.0, 0.0)]), 0.4, 0.05)),
        (1650.0, way.standing(1.0)),
    ]);
    Keys::new(keys)
}

/// One step back, down onto the seat of the trousers and the hands, and up to sitting on the floor.
pub(super) fn fall(body: &Body, from: Spot) -> Keys {
    let (way, mat, size) = (Retreat { body, from }, Mat::floor(body), body.stature());
    let seated = mat.seated(body);
    // Leaning back by `degrees` on both hands, with each foot so many leg lengths out and so far up.
    let sprawled = |degrees: f32, feet: [(f32, f32); 2]| {
        let legs = Side::BOTH.map(|side| {
            let (out, lift) = feet[side as usize];
            let mut leg = mat.leg(body, side, out, 110.0 * lift + 90.0 * (out - 0.75).max(0.0));
            leg.ankle.y += lift * size;
            leg
        });
        // Further back, the wrists would have to bend more than they can.
        let mut hands = Side::BOTH.map(|side| mat.prop(body, side, 0.0, 1.0));
        hands.iter_mut().for_each(|hand| hand.place.y += 0.012 * size);
        let key = Attitude { axis: Vec3::X * -degrees, legs, hands, ..seated.on_lap(0.0, 1.0) };
        Attitude { head: Vec3::X * (0.3 * degrees), ..key.bent(-8.0, 20.0) }
    };
    let mut toppling = way.flailing(way.reeling(1.0, 0.2, 4.0, [(0.6, 0.1), (0.85, 0.0)]), 1.0, 0.42);
    toppling.hips.z -= 0.1 * size;
    toppling.axis.x = -16.0;
    toppling.legs.iter_mut().for_each(|leg| leg.knee.y += 0.5);
    let mut landing = sprawled(24.0, [(0.8, 0.16), (0.68, 0.0)]);
    landing.hips += vec3(0.0, 0.07, 0.04) * size;
    landing.hands.iter_mut().for_each(|hand| hand.place.y += 0.1 * size);
    // The hands come off the floor before they go to the knees.
    let mut rising = sprawled(20.0, [(0.82, 0.0), (0.77, 0.0)]);
    rising.hands.iter_mut().for_each(|hand| hand.place += vec3(0.0, 0.1, 0.12) * size);
    let mut keys = way.struck();
    keys.extend([
        (540.0, toppling),
        (830.0, landing),
        (890.0, sprawled(32.0, [(0.82, 0.24), (0.72, 0.04)])),
        (1080.0, sprawled(50.0, [(0.82, 0.36), (0.76, 0.16)])),
        (1420.0, sprawled(40.0, [(0.9, 0.0), (0.76, 0.0)])),
        (2100.0, sprawled(33.0, [(0.9, 0.0), (0.76, 0.0)])),
        (2500.0, rising),
        (3100.0, seated),
    ]);
    Keys::new(keys)
}
