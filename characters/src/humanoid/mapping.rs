//! A user's word on which node is which bone, and which morph shows what.

use std::sync::Arc;

use pml_motion::{Bone, FaceControl, Rig};

use super::name::Name;
use super::tree::Tree;
use super::{Found, NO_HUMANOID, fit, search};
use crate::Model;

/// Nodes and morphs are given by their indices in the model's armature.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// A bone without a node is left out.
    pub bones: Vec<(Bone, Option<usize>)>,
    /// Each with its gain.
    pub morphs: Vec<(FaceControl, usize, f32)>,
}

impl Model {
    /// A copy in which `mapping` overrides what was found. The error says why that makes no humanoid.
    pub fn mapped(&self, mapping: &Mapping) -> Result<Model, String> {
        let (mut model, mut armature) = (self.clone(), (*self.armature).clone());
        if !mapping.bones.is_empty() {
            armature.rig = Some(self.mapped_rig(mapping)?);
            model.warnings.retain(|warning| !warning.starts_with(NO_HUMANOID));
        }
        let mut hints = armature.face_hints().clone();
        hints.assigned.clone_from(&mapping.morphs);
        model.armature = Arc::new(armature.with_face(hints));
        model.unwrap_face();
        Ok(model)
    }

    fn mapped_rig(&self, mapping: &Mapping) -> Result<Rig, String> {
        let (skeleton, at_rest) = (&self.armature.skeleton, self.rest_positions());
        let mut bones: Found = mapping.bones.iter().filter_map(|&(bone, node)| Some((bone, node?))).collect();
        let found = match &self.armature.rig {
            Some(rig) => rig.bones().collect(),
            // With these bones named, the search may find the rest.
            None => {
                let mut tree = Tree::new(skeleton, &self.geometry, &at_rest);
                bones.iter().for_each(|&(bone, node)| tree.nodes[node].name = Name::parse(bone.name()));
                search(&tree).unwrap_or_default()
            }
        };
        bones.extend(found.into_iter().filter(|(bone, _)| mapping.bones.iter().all(|(own, _)| own != bone)));
        let mut rig = fit(skeleton, &bones, &self.geometry, &at_rest)?;
        if let Some(before) = self.armature.rig.as_ref().filter(|it| it.node(Bone::LeftEye) == rig.node(Bone::LeftEye))
        {
            rig.eye_reach = before.eye_reach;
        }
        Ok(rig)
    }
}
