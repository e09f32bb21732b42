//! `<bone>` and `<morph>`, which override what was found in a character's model.

use std::sync::Arc;

use pml_characters::Mapping;
use pml_motion::{Bone, FaceControl, FaceUnit, Viseme};
use pml_schema::{BoneMapping, CharacterDefinition, MorphMapping, Name, find_name};

use super::Definer;
use crate::catalog::{Actor, Look};
use crate::report::{Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn mapped(&mut self, id: &Name, actor: &Actor, it: &CharacterDefinition) -> Result<Arc<Look>> {
        let look = actor.look.clone();
        if it.bones.is_empty() && it.morphs.is_empty() {
            return Ok(look);
        }
        let mut mapping = Mapping::default();
        for it in &it.bones {
            let bone = bone(actor, it, &mapping);
            mapping.bones.extend(self.report.check(bone));
        }
        for it in &it.morphs {
            mapping.morphs.extend(self.report.check(morph(actor, it)).into_iter().flatten());
        }
        look.mapped(&mapping, id, &self.store.budget)
    }
}

fn bone(actor: &Actor, it: &BoneMapping, so_far: &Mapping) -> Result<(Bone, Option<usize>)> {
    let (id, armature) = (&actor.id, &actor.look.model.armature);
    let bone = Bone::from_name(&it.bone).ok_or_else(|| {
        Fault::unknown(&it.bone, format_args!("the humanoid has no bone `{}`", it.bone), Bone::ALL.map(Bone::name))
    })?;
    let names = || armature.skeleton.nodes.iter().map(|node| node.name.trim());
    let find = |name: &Name| {
        let unknown = || actor.unknown(name, format_args!("the model of `{id}` has no node `{name}`"), names());
        find_name(name, names()).ok_or_else(unknown)
    };
    let node = it.node.as_ref().map(find).transpose()?;
    match so_far.bones.iter().find(|&&(other, its)| other == bone || its.is_some() && its == node) {
        Some((other, _)) if *other == bone => {
            Err(Fault::new(it.bone.at, format_args!("`{}` is mapped twice", it.bone)))
        }
        Some((other, _)) => Err(Fault::new(it.bone.at, format_args!("this node is `{}` already", other.name()))),
        None => Ok((bone, node)),
    }
}

/// A shape without its side is both, each with half of the gain.
fn morph(actor: &Actor, it: &MorphMapping) -> Result<Vec<(FaceControl, usize, f32)>> {
    let (id, armature) = (&actor.id, &actor.look.model.armature);
    let sides =
        || ["Left", "Right"].iter().map(|side| FaceControl::from_name(&format!("{}{side}", it.shape))).collect();
    let controls: Vec<_> = FaceControl::from_name(&it.shape).map(|one| vec![one]).or_else(sides).ok_or_else(|| {
        let names = FaceUnit::ALL.map(FaceUnit::name).into_iter().chain(Viseme::ALL.map(Viseme::name));
        Fault::unknown(&it.shape, format_args!("`{}` is neither one of ARKit's shapes nor a viseme", it.shape), names)
    })?;
    let morph = armature.find_morph(&it.morph).ok_or_else(|| {
        let names = armature.morph_names.iter().map(String::as_str);
        actor.unknown(&it.morph, format_args!("the model of `{id}` has no morph `{}`", it.morph), names)
    })?;
    let gain = it.intensity.unwrap_or(1.0) / controls.len() as f32;
    Ok(controls.into_iter().map(|control| (control, morph, gain)).collect())
}
