//! What a character does in one frame, after all blending.

use glam::{Quat, Vec3};
use pml_motion::{Bone, BoneSet, Transform, Viseme};
use pml_timeline::Whereabouts;

use super::actor::Actor;

/// Positions and rotations are in world space. Weights of zero are left out.
#[derive(Clone, Copy)]
pub struct CharacterState<'a> {
    id: &'a str,
    placement: Transform,
    /// The body action that it is in.
    doing: Option<&'static str>,
    actor: &'a Actor,
}

impl<'a> CharacterState<'a> {
    pub(super) fn new(id: &'a str, at: &Whereabouts, actor: &'a Actor) -> Self {
        CharacterState { id, placement: at.now, doing: at.carriage.map(|carriage| carriage.name), actor }
    }

    pub fn id(&self) -> &'a str {
        self.id
    }

    /// `None` if the model lacks the bone. The identity rotation is the T-pose facing +Z.
    pub fn bone(&self, bone: Bone) -> Option<(Vec3, Quat)> {
        if !self.present().contains(bone) {
            return None;
        }
        let joints = self.actor.performer.joints()?;
        Some((
            self.placement.to_affine().transform_point3(joints.positions[bone]),
            self.placement.rotation * joints.rotations[bone],
        ))
    }

    pub fn bones(&self) -> impl Iterator<Item = (Bone, Vec3, Quat)> {
        self.present().iter().filter_map(|bone| self.bone(bone).map(|(position, rotation)| (bone, position, rotation)))
    }

    /// The origin and direction of the ray from between the eyes.
    pub fn gaze(&self) -> Option<(Vec3, Vec3)> {
        let (origin, direction) = self.actor.performer.gaze()?;
        Some((self.placement.to_affine().transform_point3(origin), self.placement.rotation * direction))
    }

    pub fn visemes(&self) -> impl Iterator<Item = (Viseme, f32)> {
        Viseme::ALL.into_iter().zip(self.actor.performer.visemes()).filter(|&(_, weight)| weight > 0.0)
    }

    /// By the model's own names.
    pub fn morphs(&self) -> impl Iterator<Item = (&'a str, f32)> {
        let mut weights = Vec::new();
        self.actor.performer.write_morphs(&mut weights);
        let names = self.actor.figure.model.armature.morph_names.iter().map(String::as_str);
        names.zip(weights).filter(|&(_, weight)| weight > 0.0)
    }

    pub fn complexions(&self) -> impl Iterator<Item = (&'a str, f32)> {
        let showing = self.actor.tints.showing.iter();
        showing.map(|(complexion, weight)| (complexion.name.as_str(), *weight)).filter(|&(_, weight)| weight > 0.0)
    }

    /// Each bone's winning track.
    pub fn tracks(&self) -> impl Iterator<Item = (Bone, u8)> {
        let winners = self.actor.performer.winning_tracks();
        self.present().iter().map(move |bone| (bone, winners[bone]))
    }

    /// The gesticon entries and clips that are running, and the body action.
    pub fn playing(&self) -> impl Iterator<Item = &'a str> {
        self.actor.performer.playing().map(|name| &**name).chain(self.doing)
    }

    /// The track, role and name of each running animation.
    #[doc(hidden)]
    pub fn animations(self) -> impl Iterator<Item = (u8, pml_motion::Role, &'a str)> {
        self.actor.performer.animations()
    }

    fn present(&self) -> BoneSet {
        self.actor.figure.model.armature.rig.as_ref().map_or(BoneSet::EMPTY, |rig| rig.body.present)
    }
}
