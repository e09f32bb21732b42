//! From the bytes of a glTF, GLB or VRM file to a [`Model`].

mod accessor;
mod clips;
mod compression;
mod container;
mod file;
pub(crate) mod finish;
mod geometry;
mod limits;
mod materials;
mod nodes;
mod primitive;
mod textures;
mod toon;
mod unity_materials;
mod values;

use std::sync::Arc;

use pml_motion::Armature;

use crate::{LoadError, Model, humanoid};

impl Model {
    /// Loads a glTF, GLB or VRM file, told by content.
    ///
    /// `resolve` reads a buffer or image that the file names, given its percent-decoded URI, or says why it cannot.
    /// Nothing else is read.
    pub fn load(bytes: &[u8], resolve: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>) -> Result<Model, LoadError> {
        let file = file::File::open(bytes, resolve)?;
        let mut warnings = Vec::new();
        let nodes = nodes::read(&file)?;
        let materials::Materials { mut materials, mappings, images } = materials::read(&file, resolve, &mut warnings)?;
        let (mut geometry, morphs) = geometry::read(&file, &nodes, &mappings, &mut warnings)?;
        let clips = clips::read(&file, &nodes, &morphs.of_node, &mut warnings)?;

        let at_rest = geometry.positions(&nodes.model_from_node);
        if at_rest.iter().any(|position| !position.is_finite() || position.abs().max_element() > 1e9) {
            return Err(LoadError::invalid("the scene", "its transforms put vertices out of all range"));
        }
        let rig = humanoid::find_rig(&file.raw, &nodes.ours_from_file, &nodes.skeleton, &geometry, &at_rest)
            .unwrap_or_else(|reason| {
                warnings.push(format!("not a humanoid: {reason}"));
                None
            });
        finish::drop_needless_alpha(&mut materials, &images, &geometry);
        finish::find_centres_and_bounds(&mut geometry, &at_rest);
        finish::simplify(&mut geometry, &materials, &at_rest);
        if let Some(rig) = &rig {
            finish::shade_mouths(&mut geometry, &materials, &at_rest, rig);
        }
        Ok(Model {
            armature: Arc::new(Armature::new(nodes.skeleton, morphs.named, rig)),
            clips,
            geometry,
            materials,
            images,
            bounds: finish::bounds(at_rest.iter().copied()).unwrap_or_default().into(),
            warnings,
        })
    }

    /// Loads a file that holds all its own data, as a GLB usually does.
    pub fn load_self_contained(bytes: &[u8]) -> Result<Model, LoadError> {
        Self::load(bytes, &mut |_| Err("the model has no folder to look in".into()))
    }
}
