//! A loaded model, flattened for drawing: one list of vertices, one of joints, one of morphs.

use std::{fmt, ops::Range, sync::Arc};

use glam::{Affine3A, Vec2, Vec3, Vec4};
use pml_motion::{Armature, Clip, Top};

use crate::{Halfway, Image, Material};

/// A character or a prop. It is read-only once loaded, and shared by everyone on stage who wears it.
#[derive(Clone)]
pub struct Model {
    /// The nodes, the morphs' names and, for a humanoid, its rig.
    pub armature: Arc<Armature>,
    pub clips: Vec<Arc<Clip>>,
    /// Dyed copies of a model share it.
    pub geometry: Arc<Geometry>,
    pub materials: Vec<Material>,
    pub images: Vec<Arc<Image>>,
    /// The lowest and highest corner at rest, in model space.
    pub bounds: (Vec3, Vec3),
    /// What was wrong with the file but did not stop it from loading.
    pub warnings: Vec<String>,
}

impl Model {
    /// Where each of the geometry's vertices is at rest, in model space.
    pub fn rest_positions(&self) -> Vec<Vec3> {
        self.geometry.positions(&self.armature.skeleton.rest_matrices())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("triangles", &self.geometry.triangle_count())
            .field("materials", &self.materials.len())
            .field("clips", &self.clips.len())
            .finish_non_exhaustive()
    }
}

/// Everything that is drawn. A rigid mesh is skinned like the rest, to one joint.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    /// Triangle lists into `vertices`, counter-clockwise.
    pub indices: Vec<u32>,
    pub meshes: Vec<Mesh>,
    pub joints: Vec<Joint>,
    /// One entry for each of the armature's morphs: the vertices that it moves, in ascending order.
    pub morphs: Vec<Vec<MorphDelta>>,
    pub material_morphs: Vec<MaterialMorph>,
    /// The largest level surfaces at rest, in model space. A humanoid has none.
    pub tops: Vec<Top>,
}

impl Geometry {
    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.indices.len() / 3).sum()
    }

    /// The corners of a mesh's triangles, as indices into `vertices`.
    pub fn triangles(&self, mesh: &Mesh) -> &[[u32; 3]] {
        self.indices[mesh.indices.start as usize..mesh.indices.end as usize].as_chunks().0
    }

    /// The same for all the meshes of one material.
    pub fn triangles_of(&self, material: usize) -> impl Iterator<Item = &[u32; 3]> {
        self.meshes.iter().filter(move |mesh| mesh.material == material).flat_map(|mesh| self.triangles(mesh))
    }

    /// Fills `world_from_mesh` for each joint. One whose node has no finite place gets zeros.
    pub fn place_joints(&self, world_from_node: &[Affine3A], world_from_mesh: &mut Vec<Affine3A>) {
        world_from_mesh.clear();
        for joint in &self.joints {
            let place = world_from_node.get(joint.node).filter(|place| place.is_finite());
            let own = place.map_or(Affine3A::ZERO, |&place| place * joint.node_from_mesh);
            world_from_mesh
                .push(joint.halfway.map_or(own, |it| it.between(world_from_mesh[usize::from(it.from)], own)));
        }
    }

    /// Skins every vertex, without morphs.
    pub fn positions(&self, world_from_node: &[Affine3A]) -> Vec<Vec3> {
        let mut world_from_mesh = Vec::new();
        self.place_joints(world_from_node, &mut world_from_mesh);
        let skin = |vertex: &Vertex| {
            let influences = vertex.joints.iter().zip(vertex.weights);
            influences
                .map(|(&at, weight)| world_from_mesh[usize::from(at)].transform_point3(vertex.position) * weight)
                .sum()
        };
        self.vertices.iter().map(skin).collect()
    }

    /// The node that moves a vertex most.
    pub(crate) fn node_of(&self, vertex: usize) -> usize {
        self.joints[usize::from(self.vertices[vertex].joints[0])].node
    }
}

/// The triangles of one material.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Index into [`Model::materials`].
    pub material: usize,
    /// Range of [`Geometry::indices`].
    pub indices: Range<u32>,
    /// Stand-ins over the same vertices: those to be seen, finest first, then coarser ones for shadows.
    pub simplified: Vec<Simplified>,
    /// A vertex near the middle of the mesh, by which transparent meshes are sorted.
    pub centre: u32,
}

/// A mesh with fewer triangles.
#[derive(Clone, Debug)]
pub struct Simplified {
    /// Range of [`Geometry::indices`].
    pub indices: Range<u32>,
    /// How far it may stray from the true surface, in the units of model space.
    pub error: f32,
    /// Then it has only the shape, and ignores seams, borders and morphs.
    pub is_for_shadows: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    pub normal: Vec3,
    /// With texture transforms applied. The first is the base colour's.
    pub uv: [Vec2; 2],
    /// Linear RGBA; multiplies the base colour.
    pub colour: [f32; 4],
    /// Indices into [`Geometry::joints`], heaviest first.
    pub joints: [u16; 4],
    /// They sum to 1.
    pub weights: [f32; 4],
}

/// A node, as it moves the vertices of one skin or rigid mesh.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Index into the armature's skeleton.
    pub node: usize,
    pub node_from_mesh: Affine3A,
    /// The lowest and highest corner, in mesh space, of the vertices that follow this joint most; `None` if none does.
    pub bounds: Option<[Vec3; 2]>,
    /// Then it goes only half way from an earlier joint to where its node puts it.
    pub halfway: Option<Halfway>,
}

/// What a morph does to a material at weight 1. All zeros change nothing.
#[derive(Clone, Copy, Debug)]
pub struct MaterialMorph {
    pub morph: usize,
    /// Index into [`Model::materials`].
    pub material: usize,
    /// The first texture coordinates gain themselves times xy, and zw.
    pub uv: Vec4,
    /// The base colour gains itself times this.
    pub colour: Vec3,
}

/// What a morph adds to one vertex at weight 1, in mesh space.
#[derive(Clone, Copy, Debug)]
pub struct MorphDelta {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}
