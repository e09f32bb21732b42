//! From the bytes of a glTF, GLB, VRM or FBX file to a [`Model`].

mod accessor;
mod clips;
mod compression;
pub(crate) mod container;
mod declared;
pub(crate) mod detail;
mod draco;
mod expressions;
mod extensions;
pub(crate) mod file;
pub(crate) mod finish;
mod geometry;
pub(crate) mod limits;
mod loose_json;
mod materials;
mod morph_uses;
mod nodes;
mod primitive;
mod secondary;
mod surfaces;
mod textures;
mod toon;
mod unity_materials;
pub(crate) mod values;
mod vrma;

use std::sync::Arc;

use pml_budget::Budget;
use pml_motion::Armature;

use crate::{LoadError, Model, bvh, face_shapes, fbx, humanoid};

impl Model {
    /// Loads a glTF, GLB, VRM, FBX, VRMA or BVH file, told by content. The last two have clips but nothing to draw.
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
        } else if fbx::recognises(bytes) {
            Self::read(fbx::open(bytes, resolve, budget)?, resolve)?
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

    fn read(mut file: file::File, resolve: &mut file::Resolve) -> Result<Model, LoadError> {
        let mut warnings = std::mem::take(&mut file.warnings);
        let mut nodes = nodes::read(&file)?;
        let materials::Materials { mut materials, mappings, images } = materials::read(&file, resolve, &mut warnings)?;
        let (mut geometry, mut morphs) = geometry::read(&file, &nodes, &mappings, &mut warnings)?;
        let mut clips = clips::read(&file, &nodes, &morphs.of_node, &mut warnings)?;
        vrma::read_expressions(&file.raw, &nodes, &mut clips, &mut morphs.named, &mut geometry)?;
        let face = expressions::read(&file.raw, &nodes, &mut morphs, &mut geometry, &mut warnings)?;
        expressions::lift_bound_colours(&geometry, &mut materials);
        if let Some(bound) = humanoid::straighter_bind_pose(&nodes.skeleton, &geometry) {
            (nodes.model_from_node, nodes.skeleton) = (bound.rest_matrices(), bound);
        }
        if geometry.vertices.is_empty() && humanoid::stand_at_ease(&mut nodes.skeleton, &mut clips).is_some() {
            nodes.model_from_node = nodes.skeleton.rest_matrices();
        }
        let (secondary, look_node) =
            (secondary::read(&file.raw, &nodes, &mut warnings)?, vrma::look_node(&file.raw, &nodes));

        let at_rest = geometry.positions(&nodes.model_from_node);
        let is_placed = geometry.joints.iter().all(|joint| nodes.model_from_node[joint.node].is_finite());
        if !is_placed || at_rest.iter().any(|position| !position.is_finite() || position.abs().max_element() > 1e9) {
            return Err(LoadError::invalid("the scene", "its transforms put vertices out of all range"));
        }
        let mut armature = Armature::new(nodes.skeleton, morphs.named, None).with_face(face.clone());
        let rig = humanoid::find_rig(&file.raw, &nodes.ours_from_file, &mut armature, &mut geometry, &at_rest, &clips);
        armature.rig = rig.unwrap_or_else(|reason| {
            warnings.push(format!("{}: {reason}", humanoid::NO_HUMANOID));
            None
        });
        armature = armature.with_face(face.clone());
        if !file.is_bundled {
            let generated = face_shapes::generate(&armature, &mut geometry, &materials, &at_rest);
            armature.rest_morph_weights.resize(geometry.morphs.len(), 0.0);
            armature.morph_names.extend(generated);
            armature = armature.with_face(face);
        }
        finish::drop_needless_alpha(&mut materials, &images, &geometry);
        detail::simplify(&mut geometry, &materials, &at_rest);
        if let Some(rig) = &armature.rig {
            finish::shade_mouths(&mut geometry, &materials, &at_rest, rig);
            crate::halfway::add_joints(&mut geometry, &armature.skeleton.rest_matrices(), rig);
        } else {
            finish::find_tops(&mut geometry, &at_rest);
        }
        finish::find_centres_and_bounds(&mut geometry, &at_rest);
        geometry.vertices.shrink_to_fit();
        geometry.indices.shrink_to_fit();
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
        container::recognises(bytes) || bvh::recognises(bytes) || fbx::recognises(bytes)
    }

    /// Whether the file has clips and nothing to draw, and so is of use only on a character.
    pub fn is_motion(bytes: &[u8]) -> bool {
        let says = |json: &str| {
            json.contains("\"VRMC_vrm_animation\"") || json.contains("\"animations\"") && !json.contains("\"POSITION\"")
        };
        bvh::recognises(bytes) || fbx::is_motion(bytes) || container::open(bytes).is_ok_and(|(json, _)| says(&json))
    }

    /// Loads a file that holds all its own data, as a GLB usually does.
    pub fn load_self_contained(bytes: &[u8]) -> Result<Model, LoadError> {
        Self::load(bytes, &mut without_folder)
    }
}

fn without_folder(_uri: &str) -> Result<Vec<u8>, String> {
    Err("the model has no folder to look in".into())
}
