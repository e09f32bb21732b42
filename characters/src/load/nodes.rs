//! Flattens the file's nodes into a skeleton, parents first.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};
use pml_motion::{Node, Skeleton, Transform};

use super::file::{File, item};
use crate::LoadError;

pub struct Nodes {
    pub skeleton: Skeleton,
    /// At rest.
    pub model_from_node: Vec<Affine3A>,
    /// For each of the file's nodes, its index in the skeleton.
    pub ours_from_file: Vec<usize>,
    /// The file's indices of the nodes in its scene.
    pub shown: Vec<usize>,
}

impl Nodes {
    pub fn ours(&self, node: Index<json::Node>) -> Result<usize, LoadError> {
        let missing = || LoadError::invalid(format!("node {node}"), "it is used but missing");
        self.ours_from_file.get(node.value()).copied().ok_or_else(missing)
    }
}

pub fn read(file: &File) -> Result<Nodes, LoadError> {
    let sources = &file.root.nodes;
    let mut parents = vec![None; sources.len()];
    for (index, source) in sources.iter().enumerate() {
        for &child in source.children.iter().flatten() {
            item(sources, child, "node")?;
            if parents[child.value()].replace(index).is_some() {
                return Err(LoadError::invalid(format!("node {child}"), "it has two parents"));
            }
        }
    }

    // A file without scenes shows everything.
    let scene = file.root.scenes.get(file.root.scene.map_or(0, |scene| scene.value()));
    let mut in_scene = vec![scene.is_none(); sources.len()];
    for &root in scene.iter().flat_map(|scene| &scene.nodes) {
        item(sources, root, "node")?;
        in_scene[root.value()] = true;
    }

    let mut skeleton = Skeleton::default();
    let mut ours_from_file = vec![usize::MAX; sources.len()];
    let mut shown = Vec::new();
    let mut waiting: Vec<usize> = (0..sources.len()).rev().filter(|&index| parents[index].is_none()).collect();
    while let Some(index) = waiting.pop() {
        let source = &sources[index];
        let rest = transform(source)
            .ok_or_else(|| LoadError::invalid(format!("node {index}"), "its transform is out of all range"))?;
        ours_from_file[index] = skeleton.nodes.len();
        skeleton.nodes.push(Node {
            name: source.name.clone().unwrap_or_else(|| format!("node{index}")),
            parent: parents[index].map(|parent| ours_from_file[parent]),
            rest,
        });
        in_scene[index] |= parents[index].is_some_and(|parent| in_scene[parent]);
        if in_scene[index] {
            shown.push(index);
        }
        waiting.extend(source.children.iter().flatten().rev().map(Index::value));
    }
    if let Some(index) = ours_from_file.iter().position(|&ours| ours == usize::MAX) {
        return Err(LoadError::invalid(format!("node {index}"), "its ancestors form a cycle"));
    }
    Ok(Nodes { model_from_node: skeleton.rest_matrices(), skeleton, ours_from_file, shown })
}

fn transform(node: &json::Node) -> Option<Transform> {
    let (scale, rotation, translation) = match node.matrix.as_ref().map(Mat4::from_cols_array) {
        Some(matrix) if matrix.determinant().is_normal() => matrix.to_scale_rotation_translation(),
        // A flattened matrix has no rotation to recover.
        Some(matrix) => (Vec3::ZERO, Quat::IDENTITY, matrix.w_axis.truncate()),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    let sane = |vector: Vec3| vector.abs().cmplt(Vec3::splat(1e9)).all();
    (sane(scale) && sane(translation)).then_some(Transform { translation, rotation, scale })
}
