//! One foot on the floor: how it stands, and how it rolls.

use glam::{Quat, Vec3, vec3};

use crate::{Body, Side};

/// Where one foot is, in character space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foot {
    pub ankle: Vec3,
    pub rotation: Quat,
    /// Radians by which the toes bend up.
    pub toes: f32,
    /// The way that the knee points.
    pub knee: Vec3,
}

impl Foot {
    /// For the left and the right foot: body centimetres ahead, and degrees turned outward.
    pub const STANDING: [(f32, f32); 2] = [(2.0, 9.0), (-1.0, 7.0)];

    /// Flat on the floor as one stands: toes a little out, and one foot a little ahead.
    pub fn standing(body: &Body, side: Side) -> Foot {
        let (ankle, cm) = (body.joints[side.foot()], body.centimetre());
        let (ahead, outward) = Foot::STANDING[side as usize];
        let rotation = Quat::from_rotation_y(side.sign() * outward.to_radians());
        let ankle = ankle + vec3(0.3 * side.sign(), 0.0, ahead) * cm;
        Foot { ankle, rotation, toes: 0.0, knee: rotation * Vec3::Z }
    }

    /// Rolls a flat foot by `degrees`: up about its heel if positive, and onto its ball if negative.
    pub fn rolled(self, body: &Body, side: Side, degrees: f32) -> Foot {
        let ankle = body.joints[side.foot()];
        let pivot = if degrees > 0.0 { vec3(0.0, -ankle.y, -0.4 * ankle.y) } else { body.joints[side.toes()] - ankle };
        let roll = Quat::from_rotation_x(-degrees.to_radians());
        Foot {
            ankle: self.ankle + self.rotation * (pivot - roll * pivot),
            rotation: self.rotation * roll,
            toes: (-degrees).max(0.0).to_radians(),
            ..self
        }
    }
}
