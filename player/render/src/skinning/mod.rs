//! Morphs and skins a model's vertices into world space, once a frame, for every pass to draw: on a GPU with a compute
//! shader, or on the CPU.

pub mod cpu;
mod gpu;

use std::ops::Range;

use glam::Affine3A;
use pml_characters::Geometry;
use wgpu::BufferUsages;

use self::cpu::{Offsets, Point, Pose};
use crate::Gpu;

/// A morph with less weight than this moves nothing that can be seen.
pub(crate) const IDLE_WEIGHT: f32 = 1e-3;

/// What does not change.
pub enum Rest {
    Gpu(gpu::Rest),
    /// For each level of detail of each mesh, in ascending order of its indices, the vertices that it uses.
    Cpu(Vec<(Range<u32>, Vec<u32>)>),
}

impl Rest {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Rest {
        if !gpu.shortcuts.cpu_geometry {
            return Rest::Gpu(gpu::Rest::new(gpu, geometry));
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
        Rest::Cpu(levels)
    }

    /// The vertices that one level of detail of a mesh uses. Empty unless the CPU skins.
    pub fn vertices_of(&self, indices: &Range<u32>) -> &[u32] {
        let Rest::Cpu(levels) = self else { return &[] };
        let found = levels.binary_search_by_key(&(indices.start, indices.end), |(range, _)| (range.start, range.end));
        found.map_or(&[], |level| &levels[level].1)
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Rest::Gpu(rest) => rest.bytes(),
            Rest::Cpu(_) => 0,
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
    Gpu(gpu::Pose),
    Cpu(Pose),
}

impl Posed {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, rest: &Rest, geometry: &Geometry) -> Posed {
        let buffer = |count: usize, usage| {
            gpu.buffer("posed vertices", count * size_of::<Point>(), usage | BufferUsages::VERTEX)
        };
        match rest {
            Rest::Gpu(rest) => {
                let vertices = buffer(rest.vertices, BufferUsages::STORAGE);
                let pose = gpu::Pose::new(gpu, layout, rest, geometry.joints.len(), &vertices);
                Posed { vertices, by: Skinner::Gpu(pose) }
            }
            Rest::Cpu(_) => {
                let count = geometry.vertices.len();
                Posed { vertices: buffer(count, BufferUsages::COPY_DST), by: Skinner::Cpu(Pose::new(count)) }
            }
        }
    }

    /// The posed vertices. Empty unless the CPU skins.
    pub fn points(&self) -> &[Point] {
        match &self.by {
            Skinner::Gpu(_) => &[],
            Skinner::Cpu(pose) => &pose.points,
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
            (Skinner::Gpu(pose), Rest::Gpu(rest)) => {
                return pose.update(gpu, pass, rest, world_from_mesh, morph_weights);
            }
            (Skinner::Cpu(pose), _) => pose,
            (Skinner::Gpu(_), Rest::Cpu(_)) => return false,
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
