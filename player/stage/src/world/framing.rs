//! Where a camera must stand to show its subjects. It goes by their size at rest, so that it does not sway with them.

use glam::{Quat, Vec3, vec3};
use pml_model::{Shot, View};

use super::Thing;

/// The vertical field of view of an automatic shot, in degrees: a portrait lens, which flatters faces.
pub(super) const PORTRAIT_FOV: f32 = 24.0;

/// What must be in the picture of one thing: an upright box, in world space.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// The middle of its base.
    foot: Vec3,
    height: f32,
    half_width: f32,
    facing: Quat,
    pub is_character: bool,
}

impl Subject {
    pub fn of(thing: &Thing) -> Subject {
        let placement = &thing.placement.now;
        let (foot, height, half_width, is_character) = match thing
            .actor()
            .map(|actor| (&actor.figure.model, actor.is_character))
        {
            Some((model, is_character)) => match &model.armature.rig {
                Some(rig) => (Vec3::ZERO, rig.body.height(), 0.33 * rig.body.height(), is_character),
                None => {
                    let (low, high) = model.bounds;
                    (low.midpoint(high).with_y(low.y), high.y - low.y, (high - low).with_y(0.0).length() / 2.0, false)
                }
            },
            None => return Subject::point(placement.translation),
        };
        let scale = placement.scale.abs();
        Subject {
            foot: placement.to_affine().transform_point3(foot),
            height: (height * scale.y).max(0.01),
            half_width: (half_width * scale.x.max(scale.z)).max(0.01),
            facing: placement.rotation,
            is_character,
        }
    }

    pub fn point(point: Vec3) -> Subject {
        Subject {
            foot: point - Vec3::Y * 0.25,
            height: 0.5,
            half_width: 0.25,
            facing: Quat::IDENTITY,
            is_character: false,
        }
    }

    /// Where a camera that stands elsewhere aims.
    pub fn middle(&self) -> Vec3 {
        self.foot + Vec3::Y * self.height * if self.is_character { 0.8 } else { 0.5 }
    }
}

/// The part of a person that a picture shows: from and to which share of the height, and which share of the width.
#[derive(Clone, Copy)]
pub(super) struct Crop(f32, f32, f32);

impl Crop {
    const WHOLE: Crop = Crop(-0.07, 1.09, 1.1);
    /// From the thighs up: all that hands do, with a face large enough to read.
    pub const TALKING: Crop = Crop(0.43, 1.06, 0.9);

    pub fn of(shot: Shot) -> Crop {
        match shot {
            Shot::CloseUp => Crop(0.812, 1.025, 0.22),
            Shot::Bust => Crop(0.64, 1.04, 0.5),
            Shot::Waist => Crop(0.52, 1.05, 0.75),
            Shot::Full | Shot::Group => Crop::WHOLE,
        }
    }
}

/// A lone subject is shown from its front, and several from the audience. `fov` is in degrees.
pub(super) fn frame(
    subjects: impl Iterator<Item = Subject> + Clone,
    crop: Crop,
    from_front: bool,
    fov: f32,
    aspect: f32,
) -> Option<View> {
    let first = subjects.clone().next()?;
    let front = first.facing * Vec3::Z;
    let turn = if from_front { Quat::from_rotation_y(front.x.atan2(front.z)) } else { Quat::IDENTITY };
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    for subject in subjects {
        let Crop(from, to, width) = if subject.is_character { crop } else { Crop::WHOLE };
        let foot = turn.inverse() * subject.foot;
        let depth = if subject.is_character { 0.0 } else { 0.5 * subject.half_width };
        low = low.min(foot + vec3(-width * subject.half_width, from * subject.height, -depth));
        high = high.max(foot + vec3(width * subject.half_width, to * subject.height, depth));
    }
    let half_height = ((high.y - low.y) / 2.0).max((high.x - low.x) / (2.0 * aspect.max(0.1)));
    let distance = half_height / (fov.to_radians() / 2.0).tan();
    // Spare height goes mostly below, since heads belong near the top of a picture.
    let spare = 2.0 * half_height - (high.y - low.y);
    let below = (0.8 * spare).min((low.y - first.foot.y + 0.1 * first.height).max(0.5 * spare));
    let look_at = vec3(low.x.midpoint(high.x), low.y - below + half_height, high.z);
    // From about eye level, no one looks up or down at the viewer.
    let eye_level = first.foot.y + first.height * if first.is_character { 0.91 } else { 1.2 };
    let position = vec3(look_at.x, look_at.y + 0.8 * (eye_level - look_at.y), look_at.z + distance);
    Some(View { position: turn * position, look_at: turn * look_at, fov: fov.to_radians() })
}
