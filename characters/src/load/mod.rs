//! From the bytes of a glTF, GLB or VRM file to a [`Model`].

mod accessor;
mod clips;
mod compression;
pub(crate) mod container;
mod declared;
pub(crate) mod detail;
mod expressions;
mod extensions;
mod file;
pub(crate) mod finish;
mod geometry;
pub(crate) mod limits;
mod loose_json;
mod materials;
mod nodes;
mod primitive;
mod secondary;
mod textures;
mod toon;
mod unity_materials;
pub(crate) mod values;
mod vrma;

use std::sync::Arc;

use pml_budget::Budget;
use pml_motion::Armature;

use crate::{LoadError, Model, bvh, humanoid};

impl Model {
    /// Loads a glTF, GLB, VRM, VRMA or BVH file, told by content. The last two have clips but nothing to draw.
    ///
    /// `resolve` reads a buffer or image that the file names, given its percent-decoded URI, or says why it cannot.
    /// Nothing else is read.
    pub fn load(bytes: &[u8], resolve: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>) -> Result<Model, LoadError> {
        Self::load_within(bytes, resolve, &Budget::default())
    }

    /// The same, but each step first reserves what it needs, and the model stays charged to `budget` while it lives.
    pub fn load_within(bytes: &[u8], resolve: &mut file::Resolve, budget: &Budget) -> Result<Model, LoadError> {
        let model = if bvh::recognises(bytes) {
            // Two bytes of text may be a number that becomes a rotation and its time.
            let _working = budget.reserve(16 * bytes.len(), "it")?;
            bvh::load(bytes)?
        } else {
            Self::read(file::File::open(bytes, resolve, budget)?, resolve)?
        };
        model.charge(None, budget, "it")?;
        Ok(model)
    }

    pub(crate) fn load_bundled(bytes: &[u8]) -> Result<Model, LoadError> {
        let resolve = &mut without_folder;
        let mut file = file::File::open(bytes, resolve, &Budget::default())?;
        file.is_bundled = true;
        Self::read(file, resolve)
    }

    fn read(file: file::File, resolve: &mut file::Resolve) -> Result<Model, LoadError> {
        let mut warnings = Vec::new();
        let mut nodes = nodes::read(&file)?;
        let materials::Materials { mut materials, mappings, images } = materials::read(&file, resolve, &mut warnings)?;
        let (mut geometry, mut morphs) = geometry::read(&file, &nodes, &mappings, &mut warnings)?;
        let mut clips = clips::read(&file, &nodes, &morphs.of_node, &mut warnings)?;
        vrma::read_expressions(&file.raw, &nodes, &mut clips, &mut morphs.named, &mut geometry)?;
        let face = expressions::read(&file.raw, &nodes, &mut morphs, &mut geometry, &mut warnings)?;
        if let Some(bound) = humanoid::straighter_bind_pose(&nodes.skeleton, &geometry) {
            (nodes.model_from_node, nodes.skeleton) = (bound.rest_matrices(), bound);
        }
        let (secondary, look_node) =
            (secondary::read(&file.raw, &nodes, &mut warnings)?, vrma::look_node(&file.raw, &nodes));

        let at_rest = geometry.positions(&nodes.model_from_node);
        let is_placed = geometry.joints.iter().all(|joint| nodes.model_from_node[joint.node].is_finite());
        if !is_placed || at_rest.iter().any(|position| !position.is_finite() || position.abs().max_element() > 1e9) {
            return Err(LoadError::invalid("the scene", "its transforms put vertices out of all range"));
        }
        let rig = humanoid::find_rig(&file.raw, &nodes.ours_from_file, &nodes.skeleton, &geometry, &at_rest)
            .unwrap_or_else(|reason| {
                warnings.push(format!("{}: {reason}", humanoid::NO_HUMANOID));
                None
            });
        finish::drop_needless_alpha(&mut materials, &images, &geometry);
        detail::simplify(&mut geometry, &materials, &at_rest);
        if let Some(rig) = &rig {
            finish::shade_mouths(&mut geometry, &materials, &at_rest, rig);
            crate::halfway::add_joints(&mut geometry, &nodes.model_from_node, rig);
        } else {
            finish::find_tops(&mut geometry, &at_rest);
        }
        finish::find_centres_and_bounds(&mut geometry, &at_rest);
        geometry.vertices.shrink_to_fit();
        geometry.indices.shrink_to_fit();
        let mut armature = Armature::new(nodes.skeleton, morphs.named, rig).with_face(face);
        (armature.secondary, armature.look_node) = (secondary, look_node);
        let mut model = Model {
            armature: Arc::new(armature),
            clips,
            geometry: Arc::new(geometry),
            materials,
            images,
            bounds: finish::bounds(at_rest.iter().copied()).unwrap_or_default().into(),
            warnings,
        };
        model.unwrap_face();
        Ok(model)
    }

    /// Whether the file is meant to be one that [`Model::load`] reads.
    pub fn recognises(bytes: &[u8]) -> bool {
        container::recognises(bytes) || bvh::recognises(bytes)
    }

    /// Whether the file is a BVH take or a VRM animation, which is of use only on a character.
    pub fn is_motion(bytes: &[u8]) -> bool {
        bvh::recognises(bytes) || container::open(bytes).is_ok_and(|(json, _)| json.contains("\"VRMC_vrm_animation\""))
    }

    /// Loads a file that holds all its own data, as a GLB usually does.
    pub fn load_self_contained(bytes: &[u8]) -> Result<Model, LoadError> {
        Self::load(bytes, &mut without_folder)
    }
}

fn without_folder(_uri: &str) -> Result<Vec<u8>, String> {
    Err("the model has no folder to look in".into())
}
