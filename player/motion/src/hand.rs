//! From a hand shape to the rotations of the fingers.

use glam::{Quat, Vec3, vec3};

use crate::body::THUMB;
use crate::form::{Contact, HandShape};
use crate::{Body, Side};

/// Where the left thumb's tip goes as it curls: across the palm, toward the little finger.
const THUMB_CURL: Vec3 = vec3(0.35, -0.45, -0.82);
/// Fingers close in on each other as they curl, or they would make a claw. In radians toward the thumb for each radian
/// of curl, from the index to the little finger.
const GATHER: [f32; 4] = [-0.05, 0.0, 0.06, 0.15];

/// The same rotation for the other side of the body, if `side` is the right.
pub(crate) fn for_side(side: Side, left: Quat) -> Quat {
    side.pick(left, Quat::from_xyzw(left.x, -left.y, -left.z, left.w))
}

/// In the order of [`Side::fingers`].
pub(crate) fn finger_rotations(side: Side, shape: &HandShape) -> [Quat; 15] {
    let mut rotations = [Quat::IDENTITY; 15];
    let [swing, spread, curl] = shape.thumb.to_array().map(f32::to_radians);
    let curled = |share: f32| Quat::from_axis_angle(THUMB.cross(THUMB_CURL).normalize(), curl * share);
    rotations[0] =
        Quat::from_rotation_x(swing) * Quat::from_axis_angle(Vec3::X.cross(THUMB).normalize(), spread) * curled(0.2);
    (rotations[1], rotations[2]) = (curled(0.75), curled(1.0));
    for ((joints, finger), gather) in rotations[3..].chunks_exact_mut(3).zip(shape.fingers).zip(GATHER) {
        let [knuckle, middle, spread] = finger.to_array().map(f32::to_radians);
        let gathered = gather * (knuckle + 0.5 * middle).clamp(0.0, 1.4);
        joints[0] = Quat::from_rotation_y(-spread)
            * Quat::from_rotation_z(-knuckle)
            * Quat::from_scaled_axis(vec3(-0.6, -1.0, 0.0) * gathered);
        joints[1] = Quat::from_rotation_z(-middle);
        // The last joint stays nearly straight in a loose finger, and catches up in a fist.
        joints[2] = Quat::from_rotation_z(-middle * (0.42 + 0.2 * middle.clamp(0.0, 1.8)));
    }
    rotations.map(|left| for_side(side, left))
}

/// From the wrist to a point of the hand, in metres of the hand's own space.
pub(crate) fn contact_point(body: &Body, side: Side, contact: Contact, fingers: &[Quat; 15]) -> Vec3 {
    let wrist = body.joints[side.hand()];
    match contact {
        Contact::Wrist => Vec3::ZERO,
        Contact::Palm => (body.joints[side.finger(2)[0]] - wrist) * 0.65 - Vec3::Y * (1.8 * body.centimetre()),
        Contact::IndexTip => {
            let [knuckle, middle, last] = side.finger(1).map(|bone| body.joints[bone]);
            let outer = last - middle + fingers[5] * ((last - middle) * 0.9);
            knuckle - wrist + fingers[3] * (middle - knuckle + fingers[4] * outer)
        }
    }
}
