//! What a journey asks of the body at one moment.

use glam::{Affine3A, Quat, Vec3};

use super::Spot;
use crate::foot::Foot;
use crate::{Body, Bone, Side, trunk};

/// Character space goes with the hips, and tilts back with one who lies down. So gestures and gaze, which are made for
/// a standing body, fit a walking, seated or lying one.
#[derive(Clone, Copy, Debug)]
pub struct Carriage {
    /// Where the character stands, or would stand if it got up.
    pub spot: Spot,
    /// From character space to the spot's own, in the character's own metres.
    pub rotation: Quat,
    pub translation: Vec3,
    /// What the character is doing, by the name of its PML action.
    pub name: &'static str,
    /// World metres in one of the character's own.
    pub(crate) scale: f32,
    /// Degrees, as in [`trunk::rotation`].
    pub(crate) pelvis: Vec3,
    pub(crate) torso: Vec3,
    pub(crate) head: Vec3,
    pub(crate) feet: [Foot; 2],
    /// How far the left arm swings ahead and the right one back, from -1 to 1.
    pub(crate) swing: f32,
    /// From 0 on the spot to 1 in full stride.
    pub(crate) pace: f32,
    pub(crate) laps: [Lap; 2],
    /// How far idle hands lie on the belly.
    pub(crate) belly: f32,
    /// It has come to rest on a seat, where it is free to take a posture.
    pub(crate) is_settled: bool,
    pub(crate) touches: [Touch; 2],
    /// What the eyes attend to.
    pub(crate) look: Option<Vec3>,
}

/// Where an idle hand lies on its thigh.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lap {
    /// How far it does at all.
    pub weight: f32,
    /// From 0 at the hip to 1 at the knee.
    pub along: f32,
    /// From 0 on top of the thigh to 1 between the two.
    pub across: f32,
    /// 1 on top of the other hand.
    pub raised: f32,
}

/// A palm on something.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    pub weight: f32,
    pub place: Vec3,
    pub palm: Vec3,
    pub fingers: Vec3,
    /// It takes or leaves an object, and gives way to no gesture.
    pub grips: bool,
    /// It grips with a flat hand, as in a blow.
    pub is_flat: bool,
}

impl Carriage {
    /// With the hips joint at `hips` and the trunk turned by `degrees`. These and `feet` are in the spot's own space.
    pub(super) fn new(body: &Body, spot: Spot, hips: Vec3, degrees: Vec3, feet: [Foot; 2]) -> Carriage {
        let rotation = trunk::rotation(degrees);
        let translation = hips - rotation * body.joints[Bone::Hips];
        let back = rotation.inverse();
        let feet = feet.map(|foot| Foot {
            ankle: back * (foot.ankle - translation),
            rotation: back * foot.rotation,
            knee: back * foot.knee,
            ..foot
        });
        Carriage {
            spot,
            rotation,
            translation,
            name: "",
            scale: 1.0,
            pelvis: Vec3::ZERO,
            torso: Vec3::ZERO,
            head: Vec3::ZERO,
            feet,
            swing: 0.0,
            pace: 0.0,
            laps: [Lap::default(); 2],
            belly: 0.0,
            is_settled: false,
            touches: [Touch::default(); 2],
            look: None,
        }
    }

    /// How far there is a lap for the hands, from 0 to 1.
    pub(crate) fn lap(&self) -> f32 {
        self.laps[0].weight.max(self.laps[1].weight)
    }

    /// A point of the spot's own space in character space.
    pub(super) fn to_character(self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.translation)
    }

    /// In the character's own metres.
    pub(crate) fn floor_from_character(&self) -> Affine3A {
        let spot = self.spot.scaled(1.0 / self.scale);
        Affine3A::from_rotation_translation(spot.rotation() * self.rotation, spot.to_world(self.translation))
    }

    /// About where the crown, the hips and the feet are, in character space.
    pub fn outline(&self, body: &Body) -> [Vec3; 3] {
        let hips = body.joints[Bone::Hips];
        let bend = trunk::rotation(self.pelvis + self.torso * 0.7);
        let [left, right] = Side::BOTH.map(|side| self.feet[side as usize].ankle);
        [hips + bend * Vec3::Y * (body.height() - hips.y), hips, left.midpoint(right)]
    }
}
