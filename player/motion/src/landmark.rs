//! Where the landmarks of the gesticon are on one body.

use glam::{Vec3, vec3};

use crate::curve::smoothstep;
use crate::form::Landmark;
use crate::{Body, Bone, Side};

/// What an arm's pose is tied to besides the chest, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Anchor {
    pub head: f32,
    pub hips: f32,
    /// The arm hangs by its weight, and is free to swing in a walk or to lie in the lap.
    pub hang: f32,
    /// The hand is behind the back, and must go round the body to get anywhere else.
    pub behind: f32,
}

impl Anchor {
    pub(crate) fn to_vec4(self) -> glam::Vec4 {
        glam::vec4(self.head, self.hips, self.hang, self.behind)
    }

    pub fn from_vec4(parts: glam::Vec4) -> Anchor {
        let [head, hips, hang, behind] = parts.to_array().map(|part| part.clamp(0.0, 1.0));
        Anchor { head, hips, hang, behind }
    }
}

impl Landmark {
    /// In metres, on the upright trunk of the T-pose.
    pub(crate) fn place(self, body: &Body, side: Side) -> Vec3 {
        let (shoulder, hip) = (body.joints[side.upper_arm()], body.joints[side.upper_leg()]);
        let (middle, cm) = (body.joints[Bone::Hips].x, body.centimetre());
        let level = |share: f32| {
            let y = hip.y + (shoulder.y - hip.y) * share;
            (y, body.shape.slice(y))
        };
        let on_head =
            |x: f32, y: f32, z: f32| body.shape.head_centre + body.shape.head_radii * vec3(x * side.sign(), y, z);
        match self {
            Landmark::Rest => {
                let (_, thigh) = level(-0.1);
                let outward = (thigh.half_width + 4.5 * cm - (shoulder.x - middle).abs()).max(3.0 * cm);
                let ahead = (thigh.front.midpoint(thigh.back) + 4.5 * cm - shoulder.z).clamp(5.0 * cm, 10.0 * cm);
                let down = vec3(outward * side.sign(), -body.arm_length(), ahead).normalize();
                shoulder - Vec3::Y * cm + down * (0.972 * body.arm_length())
            }
            // A hand that is raised beside a wide head would be before the face.
            Landmark::Shoulder => {
                let overhang = 1.4 * body.shape.head_radii.x - (shoulder.x - middle).abs();
                shoulder + Vec3::X * side.sign() * overhang.min(12.0 * cm).max(0.0)
            }
            Landmark::Chest => vec3(middle, level(0.8).0, level(0.8).1.front),
            Landmark::Belly => vec3(middle, level(0.43).0, level(0.43).1.front),
            Landmark::Hip => {
                let (y, slice) = level(0.3);
                vec3(middle + slice.half_width * side.sign(), y, slice.front.midpoint(slice.back))
            }
            Landmark::Back => vec3(middle, level(0.16).0, level(0.16).1.back),
            Landmark::Chin => on_head(0.0, -0.95, 0.75),
            Landmark::Mouth => on_head(0.0, -0.6, 0.98),
            Landmark::Eyes => on_head(0.0, 0.0, 0.95).with_y(body.joints[side.eye()].y),
            Landmark::Forehead => on_head(0.0, 0.35, 0.93),
            Landmark::Crown => on_head(0.0, 1.0, 0.0),
            Landmark::Ear => on_head(1.0, -0.15, -0.05),
            Landmark::Nape => on_head(0.0, -0.6, -0.8),
        }
    }

    /// `distance` is from the landmark, in body centimetres.
    pub(crate) fn anchor(self, distance: f32) -> Anchor {
        let near = 1.0 - smoothstep((distance - 14.0) / 14.0);
        match self {
            Landmark::Rest => Anchor { hang: near, ..Anchor::default() },
            Landmark::Shoulder | Landmark::Chest => Anchor::default(),
            Landmark::Belly => Anchor { hips: 0.6, ..Anchor::default() },
            Landmark::Hip => Anchor { hips: 1.0, ..Anchor::default() },
            Landmark::Back => Anchor { hips: 1.0, behind: 1.0, ..Anchor::default() },
            _ => Anchor { head: near, ..Anchor::default() },
        }
    }
}
