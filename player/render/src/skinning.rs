//! Morphs and skins a model's vertices into world space, once a frame, for every pass to draw: on a GPU with a compute
//! shader, and on lavapipe here.

use std::ops::Range;

use glam::Affine3A;
use pml_characters::Geometry;
use wgpu::BufferUsages;

use crate::{
    Gpu, computed,
    posing::{Offsets, Point, Pose},
};

/// A morph with less weight than this moves nothing that can be seen.
pub(crate) const IDLE_WEIGHT: f32 = 1e-3;

/// What does not change.
pub enum Rest {
    Computed(computed::Rest),
    /// For each level of detail of each mesh, in ascending order of its indices, the vertices that it uses.
    Here(Vec<(Range<u32>, Vec<u32>)>),
}

impl Rest {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Rest {
        if !gpu.is_lavapipe {
            return Rest::Computed(computed::Rest::new(gpu, geometry));
        }
        let ranges = (geometry.meshes.iter())
            .flat_map(|mesh| mesh.simplified.iter().map(|level| &level.indices).chain([&mesh.indices]));
        let mut is_used = vec![false; geometry.vertices.len()];
        let mut levels: Vec<_> = ranges
            .map(|range| {
                let corners = geometry.indices[range.start as usize..range.end as usize].iter().copied();
                let mut vertices: Vec<_> =
                    corners.filter(|&corner| !std::mem::replace(&mut is_used[corner as usize], true)).collect();
                vertices.iter().for_each(|&vertex| is_used[vertex as usize] = false);
                vertices.sort_unstable();
                (range.clone(), vertices)
            })
            .collect();
        levels.sort_by_key(|(range, _)| (range.start, range.end));
        Rest::Here(levels)
    }

    /// On lavapipe, the vertices that a mesh or one of its stand-ins uses.
    pub fn vertices_of(&self, indices: &Range<u32>) -> &[u32] {
        let Rest::Here(levels) = self else { return &[] };
        let found = levels.binary_search_by_key(&(indices.start, indices.end), |(range, _)| (range.start, range.end));
        found.map_or(&[], |level| &levels[level].1)
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Rest::Computed(rest) => rest.bytes(),
            Rest::Here(_) => 0,
        }
    }
}

/// One instance's vertices in its pose.
pub struct Posed {
    /// A [`Point`] for each vertex.
    pub vertices: wgpu::Buffer,
    by: Skinner,
}

enum Skinner {
    Computed(computed::Pose),
    Here(Pose),
}

impl Posed {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, rest: &Rest, geometry: &Geometry) -> Posed {
        let buffer = |count: usize, usage| {
            gpu.buffer("posed vertices", count * size_of::<Point>(), usage | BufferUsages::VERTEX)
        };
        match rest {
            Rest::Computed(rest) => {
                let vertices = buffer(rest.vertices, BufferUsages::STORAGE);
                let pose = computed::Pose::new(gpu, layout, rest, geometry.joints.len(), &vertices);
                Posed { vertices, by: Skinner::Computed(pose) }
            }
            Rest::Here(_) => {
                let count = geometry.vertices.len();
                Posed { vertices: buffer(count, BufferUsages::COPY_DST), by: Skinner::Here(Pose::new(count)) }
            }
        }
    }

    /// On lavapipe, where the vertices are.
    pub fn points(&self) -> &[Point] {
        match &self.by {
            Skinner::Computed(_) => &[],
            Skinner::Here(pose) => &pose.points,
        }
    }

    /// Takes a pose, at least for the index ranges that are `drawn`, and returns whether it is a new one. The last one
    /// again, as a prop's usually is, costs nothing.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::ComputePass,
        rest: &Rest,
        (world_from_mesh, morph_weights): (&[Affine3A], &[f32]),
        (geometry, drawn, offsets): (&Geometry, &[Range<u32>], &mut Offsets),
    ) -> bool {
        let pose = match (&mut self.by, rest) {
            (Skinner::Computed(pose), Rest::Computed(rest)) => {
                return pose.update(gpu, pass, rest, world_from_mesh, morph_weights);
            }
            (Skinner::Here(pose), _) => pose,
            (Skinner::Computed(_), Rest::Here(_)) => return false,
        };
        let is_new = pose.take(world_from_mesh, morph_weights);
        if drawn.iter().any(|indices| !pose.ranges.contains(indices)) {
            offsets.gather(geometry, morph_weights);
            for indices in drawn {
                if !pose.ranges.contains(indices) {
                    pose.ranges.push(indices.clone());
                    pose.skin(geometry, offsets, rest.vertices_of(indices));
                }
            }
            gpu.queue.write_buffer(&self.vertices, 0, bytemuck::cast_slice(&pose.points));
        }
        is_new
    }
}
