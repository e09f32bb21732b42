//! Where the landmarks of the gesticon are on one body.

use glam::{Vec3, Vec4, vec3, vec4};

use crate::curve::smoothstep;
use crate::form::{ArmPose, Contact, Landmark, Touches};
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
    /// How firmly the hand is in contact, or placed for one. Whatever makes hands drift or differ must leave it alone.
    pub touch: f32,
    /// What the hand is drawn onto, as in [`Touches`].
    pub on_body: f32,
    pub on_arm: f32,
    pub on_hand: f32,
}

impl Anchor {
    pub fn to_vectors(self) -> [Vec4; 2] {
        [vec4(self.head, self.hips, self.hang, self.behind), vec4(self.touch, self.on_body, self.on_arm, self.on_hand)]
    }

    pub fn from_vectors(vectors: [Vec4; 2]) -> Anchor {
        let [[head, hips, hang, behind], [touch, on_body, on_arm, on_hand]] =
            vectors.map(|vector| vector.clamp(Vec4::ZERO, Vec4::ONE).to_array());
        Anchor { head, hips, hang, behind, touch, on_body, on_arm, on_hand }
    }

    pub fn lerp(self, to: Anchor, amount: f32) -> Anchor {
        let (from, to) = (self.to_vectors(), to.to_vectors());
        Anchor::from_vectors([0, 1].map(|index| from[index].lerp(to[index], amount)))
    }
}

impl ArmPose {
    pub(crate) fn anchor(&self) -> Anchor {
        let carried = self.landmark.anchor(self.offset.length());
        let is = |touches: Touches| f32::from(self.touches == touches);
        // A key that names no contact may still be written to make one: on the body, or with the other hand in the middle.
        let placed = match self.landmark {
            Landmark::Rest => 0.0,
            Landmark::Shoulder | Landmark::Chest | Landmark::Belly if self.contact == Contact::Wrist => 0.0,
            Landmark::Shoulder | Landmark::Chest | Landmark::Belly => {
                1.0 - smoothstep((self.offset.x.min(self.offset.z + 6.0) - 13.0) / 6.0)
            }
            _ => carried.head.max(carried.hips),
        };
        Anchor {
            touch: placed.max(1.0 - is(Touches::Nothing)),
            on_body: is(Touches::Body),
            on_arm: is(Touches::OtherArm),
            on_hand: is(Touches::OtherHand),
            ..carried
        }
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
    fn anchor(self, distance: f32) -> Anchor {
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
