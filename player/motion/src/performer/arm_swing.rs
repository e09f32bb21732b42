//! The arms of one who walks, as fitted to captured walks. Each character swings them in a way of its own.

use fastrand::Rng;
use glam::{Quat, Vec3};

use crate::arm::{Arm, HAND, LOWER, UPPER, limb};
use crate::curve::{noise, smoothstep};
use crate::form::Landmark;
use crate::hand::for_side;
use crate::{Body, Carriage, Side};

/// Degrees in the middle of the swing: the upper arm behind the vertical, its inward roll, and the elbow's bend.
const BACK: f32 = 0.5;
const ROLL: f32 = 18.0;
const ELBOW: f32 = 16.5;
/// Degrees to either side at the shoulder.
const SHOULDER_SWING: f32 = 18.5;
/// Degrees by which the arm rolls inward as it goes ahead, which takes the hand across the body.
const CROSSING: f32 = 16.0;
/// The elbow folds ahead and hardly opens behind: degrees for the swing and for its square.
const ELBOW_SWING: [f32; 2] = [13.0, 8.0];

#[derive(Debug)]
pub(super) struct ArmSwing {
    seed: u64,
    /// For each side: clavicle, upper arm, forearm and hand in the middle of the swing.
    middle: [[Quat; 4]; 2],
    /// For each side, a factor on the swing.
    reach: [f32; 2],
}

fn turn(side: Side, axis: Vec3, degrees: f32) -> Quat {
    for_side(side, Quat::from_axis_angle(axis, degrees.to_radians()))
}

impl ArmSwing {
    pub fn new(body: &Body, seed: u64) -> ArmSwing {
        let mut random = Rng::with_seed(seed);
        let mut around = |spread: f32| spread * (2.0 * random.f32() - 1.0);
        // In the capture one arm swings about a quarter further than the other.
        let (vigour, uneven) = (1.0 + around(0.12), around(1.0));
        let uneven = uneven.signum() * 0.08 + uneven * 0.12;
        let middle = Side::BOTH.map(|side| {
            let hanging = Landmark::Rest.place(body, side) - body.joints[side.upper_arm()];
            let out = hanging.x.abs().atan2(-hanging.y).to_degrees() + 2.2 * body.breadth() + around(0.6);
            let clavicle = turn(side, Vec3::Z, -2.5);
            let upper = turn(side, Vec3::X, BACK + around(2.5)) * turn(side, Vec3::Z, out - 90.0);
            let elbow = ELBOW + 5.0 * (body.breadth() - 0.6) + around(2.5);
            let twist = turn(side, Vec3::X, around(3.0) - 4.0);
            [
                clavicle,
                clavicle.inverse() * upper * turn(side, Vec3::X, ROLL),
                limb(body, side).hinge(elbow.to_radians()) * twist,
                twist * turn(side, Vec3::Z, 2.0 + around(3.0)),
            ]
        });
        ArmSwing { seed, middle, reach: [vigour * (1.0 + uneven), vigour * (1.0 - uneven)] }
    }

    /// Swings what there is of a hanging arm. With `variation`, no two strides are alike.
    pub fn apply(&self, body: &Body, carriage: &Carriage, variation: f32, side: Side, arm: &mut Arm) {
        let (hang, index) = (arm.anchor.hang, side as usize);
        if hang <= 0.0 || (carriage.pace == 0.0 && carriage.swing == 0.0) {
            return;
        }
        let walking = smoothstep(carriage.pace / 0.7) * hang;
        for (rotation, middle) in arm.rotations.iter_mut().zip(self.middle[index]) {
            *rotation = rotation.lerp(middle, walking);
        }
        let place = f64::from(carriage.spot.position.dot(glam::vec2(0.6, 0.8)) / carriage.scale);
        let drift = 0.2 * variation.min(2.0) * noise(self.seed.wrapping_add(index as u64), 0.7 * place);
        let ahead = carriage.swing * side.sign() * self.reach[index] * (1.0 + drift) * hang;
        // The shoulder goes forward and a little down with its arm.
        let clavicle = turn(side, Vec3::Y, -4.0 * ahead) * turn(side, Vec3::Z, -1.4 * ahead) * arm.rotations[0];
        let upper = turn(side, Vec3::X, -SHOULDER_SWING * ahead) * arm.rotations[0] * arm.rotations[UPPER];
        arm.rotations[0] = clavicle;
        // A turn on the spot flings both arms out.
        let out = 0.6 * ahead + ahead * ahead * (1.8 + 20.0 * (hang - walking));
        arm.rotations[UPPER] =
            clavicle.inverse() * turn(side, Vec3::Z, out) * upper * turn(side, Vec3::X, CROSSING * ahead);
        let elbow = ELBOW_SWING[0] * ahead + ELBOW_SWING[1] * ahead * ahead;
        arm.rotations[LOWER] = limb(body, side).hinge(elbow.to_radians()) * arm.rotations[LOWER];
        // The hand swings on past the forearm.
        arm.rotations[HAND] *= turn(side, Vec3::Z, 2.0 * ahead) * turn(side, Vec3::Y, -3.5 * ahead);
    }
}
