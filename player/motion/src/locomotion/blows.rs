//! Giving a blow: a push with both hands, and a sweep with one.

use glam::{Vec3, vec3};

use super::handling::{effort, stooped};
use super::keys::{Attitude, Keys, Palm};
use crate::{Body, Bone, Side};

/// From the moment at which a push or a sweep lands to its end.
pub const FOLLOW_THROUGH_MS: u32 = 1000;

const PUSH_LANDS_MS: f32 = 720.0;
const SWEEP_LANDS_MS: f32 = 850.0;

/// A lunge that lays the left and the right palm on `points`, and drives them on.
pub(super) fn push(body: &Body, points: [Vec3; 2]) -> Keys {
    let (standing, size) = (Attitude::standing(body), body.stature());
    // `ahead` moves the hips and `step` the left foot, in metres for an adult.
    let lunge = |ahead: f32, bend: f32, step: f32, lift: f32| {
        let mut key = standing.bent(0.5 * bend, 0.5 * bend);
        key.hips += vec3(0.0, -0.3 * ahead.abs() - 0.05 * step, ahead) * size;
        key.legs[Side::Left as usize].ankle += vec3(0.0, lift, step) * size;
        key.legs[Side::Right as usize].angles.z = 70.0 * ahead.max(0.0);
        key
    };
    let hands = |key: Attitude, weight: f32, place: &dyn Fn(Side) -> Vec3| Attitude {
        hands: Side::BOTH.map(|side| Palm {
            weight,
            place: place(side),
            facing: vec3(-0.15 * side.sign(), -0.2, 1.0),
            fingers: vec3(0.1 * side.sign(), 1.0, 0.3),
        }),
        ..key
    };
    let before_chest = |down: f32, ahead: f32| {
        move |side: Side| body.joints[side.upper_arm()] + vec3(0.03 * side.sign(), -down, ahead) * size
    };
    let on_them = |further: f32| move |side: Side| points[side as usize] + vec3(0.0, -0.1, 1.0) * (further * size);
    let end_ms = PUSH_LANDS_MS + FOLLOW_THROUGH_MS as f32;
    Keys::new(vec![
        (0.0, standing),
        (400.0, hands(lunge(-0.03, -3.0, 0.0, 0.0), 1.0, &before_chest(0.14, 0.27))),
        (560.0, hands(lunge(0.02, 3.0, 0.12, 0.05), 1.0, &before_chest(0.1, 0.35))),
        (PUSH_LANDS_MS, hands(lunge(0.11, 10.0, 0.24, 0.0), 1.0, &on_them(0.0))),
        // The other's weight checks the hands before it gives.
        (PUSH_LANDS_MS + 80.0, hands(lunge(0.14, 12.0, 0.24, 0.0), 1.0, &on_them(0.025))),
        (PUSH_LANDS_MS + 290.0, hands(lunge(0.18, 17.0, 0.24, 0.0), 1.0, &on_them(0.2))),
        (end_ms - 480.0, hands(lunge(0.08, 7.0, 0.24, 0.0), 0.75, &before_chest(0.25, 0.5))),
        (end_ms - 250.0, hands(lunge(0.02, 2.0, 0.12, 0.04), 0.25, &before_chest(0.35, 0.35))),
        (end_ms, standing),
    ])
}

/// A forehand whose palm passes `point` along the level unit vector `way`. `None` if that is out of reach.
pub(super) fn sweep(body: &Body, side: Side, point: Vec3, way: Vec3) -> Option<Keys> {
    let (standing, size) = (Attitude::standing(body), body.stature());
    let (depth, bend) = effort(body, &standing, side, point)?;
    let there = stooped(body, &standing, side, depth, bend);
    let (home, stepped) = (standing.legs[side as usize].ankle, there.legs[side as usize].ankle);
    // `share` of the stoop, the trunk turned by `twist` degrees with the blow, and the palm `along` its way and `up`.
    let key = |share: f32, twist: f32, along: f32, up: f32| {
        let mut key = stooped(body, &standing, side, share * depth, share * bend);
        key.torso.y -= 0.7 * twist * side.sign();
        key.pelvis.y -= 0.3 * twist * side.sign();
        key.head.y += 0.6 * twist * side.sign();
        if share < 0.5 && stepped != home {
            key.legs[side as usize].ankle = home.midpoint(stepped) + Vec3::Y * (0.05 * size);
        } else {
            key.legs[side as usize].ankle = stepped;
        }
        // The hand swings round the body, so it is furthest out where it lands.
        let inward = (body.joints[Bone::Hips] - point).with_y(0.0).normalize_or_zero();
        let place = point + (way * along + Vec3::Y * up + inward * (0.5 * along * along)) * size;
        let fingers = -inward + way * (1.2 * along) - Vec3::Y * 0.35;
        key.hands[side as usize] = Palm { weight: 1.0, place, facing: way + inward * (1.2 * along), fingers };
        key
    };
    let mut ending = key(0.2, 8.0, 0.2, 0.2);
    ending.hands[side as usize].weight = 0.55;
    let end_ms = SWEEP_LANDS_MS + FOLLOW_THROUGH_MS as f32;
    Some(Keys::new(vec![
        (0.0, standing),
        (480.0, key(0.45, -30.0, -0.48, 0.3)),
        (680.0, key(0.8, -24.0, -0.36, 0.1)),
        (SWEEP_LANDS_MS, key(1.0, -4.0, 0.0, 0.0)),
        (SWEEP_LANDS_MS + 140.0, key(0.95, 12.0, 0.27, 0.03)),
        (SWEEP_LANDS_MS + 380.0, key(0.55, 22.0, 0.45, 0.26)),
        (end_ms - 330.0, ending),
        (end_ms, standing),
    ]))
}
