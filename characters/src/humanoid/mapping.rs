//! A user's word on which node is which bone, and which morph shows what.

use std::sync::Arc;

use pml_motion::{Bone, FaceControl, Rig, Side};

use super::name::Name;
use super::tree::Tree;
use super::{Anatomy, Found, NO_HUMANOID, fit, search};
use crate::Model;

/// Nodes and morphs are given by their indices in the model's armature.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// A bone without a node is left out.
    pub bones: Vec<(Bone, Option<usize>)>,
    /// Each with its gain.
    pub morphs: Vec<(FaceControl, usize, f32)>,
    /// Then it has no rig, and stays where and as large as its file has it.
    pub is_prop: bool,
}

impl Model {
    /// A copy in which `mapping` overrides what was found. The error says why that makes no humanoid.
    pub fn mapped(&self, mapping: &Mapping) -> Result<Model, String> {
        let (mut model, mut armature) = (self.clone(), (*self.armature).clone());
        if !mapping.bones.is_empty() {
            armature.rig = Some(self.mapped_rig(mapping)?);
            model.warnings.retain(|warning| !warning.starts_with(NO_HUMANOID));
        }
        if mapping.is_prop {
            armature.rig = None;
            crate::load::finish::find_tops(Arc::make_mut(&mut model.geometry), &self.rest_positions());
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
            Some(rig) => Anatomy { bones: rig.bones().collect(), places: rig.places().to_vec() },
            // With these bones named, the search may find the rest.
            None => {
                let mut tree = Tree::new(skeleton, &self.geometry, &at_rest);
                bones.iter().for_each(|&(bone, node)| tree.nodes[node].name = Name::parse(bone.name()));
                search(&tree, &self.armature, &self.geometry, &at_rest).unwrap_or_default()
            }
        };
        let mut places = found.places;
        let is_given = |bone| bones.iter().any(|it| it.0 == bone);
        let has_arm = |bone| Side::BOTH.into_iter().any(|side| bone == side.hand() && is_given(side.lower_arm()));
        places.retain(|&(bone, _)| !is_given(bone) && !has_arm(bone));
        bones.extend(found.bones.into_iter().filter(|(bone, _)| mapping.bones.iter().all(|(own, _)| own != bone)));
        let mut rig = fit(skeleton, &Anatomy { bones, places }, &self.geometry, &at_rest)?;
        if let Some(before) = self.armature.rig.as_ref().filter(|it| it.node(Bone::LeftEye) == rig.node(Bone::LeftEye))
        {
            rig.eye_reach = before.eye_reach;
        }
        Ok(rig)
    }
}
