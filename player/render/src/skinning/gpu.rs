//! Morphs and skins on a GPU, with a compute shader.
//!
//! Vertices go in blocks, and a morph is stored only for the blocks that it moves. Each frame the CPU lists, block by
//! block, the morphs that are active there, so an idle morph costs nothing. The inputs are integer textures.
//! `skinning.wgsl` has the layouts.

use glam::{Affine3A, Mat4, Vec3};
use pml_characters::Geometry;
use wgpu::{BindingResource, TextureFormat};

use crate::{Gpu, bind, skinning::IDLE_WEIGHT, textures};

type Texel = [u32; 4];

/// Vertices in a block.
const BLOCK: usize = 32;
const WORKGROUP: usize = 64;
const REST_WIDTH: usize = 2048;
const POSE_WIDTH: usize = 256;
/// It bounds the memory that a model's morphs take, where the adapter allows more.
const MOST_REST_ROWS: u32 = 8192;

/// What does not change: a model's vertices at rest, then its morphs.
pub struct Rest {
    texture: wgpu::TextureView,
    /// With the padding to whole workgroups.
    pub vertices: usize,
    /// For each morph, the blocks that it moves, each with the texel at which its offsets start.
    morphs: Vec<Vec<(u32, u32)>>,
}

impl Rest {
    pub fn new(gpu: &Gpu, geometry: &Geometry) -> Rest {
        let vertices = geometry.vertices.len().next_multiple_of(WORKGROUP);
        let mut texels: Vec<Texel> = Vec::with_capacity(vertices * 2);
        for vertex in &geometry.vertices {
            let weights = vertex.weights.map(|weight| (weight * 65535.0).round() as u16);
            texels.push(point(vertex.position, vertex.normal));
            texels.push(bytemuck::cast([vertex.joints, weights]));
        }
        texels.resize(vertices * 2, [0; 4]);

        let most_texels = REST_WIDTH * gpu.device.limits().max_texture_dimension_2d.min(MOST_REST_ROWS) as usize;
        let mut morphs = vec![Vec::new(); geometry.morphs.len()];
        'morphs: for (blocks, deltas) in morphs.iter_mut().zip(&geometry.morphs) {
            for run in deltas.chunk_by(|a, b| a.vertex as usize / BLOCK == b.vertex as usize / BLOCK) {
                let start = texels.len();
                if start + BLOCK > most_texels {
                    log::warn!("a model's morph targets are too large for the graphics adapter; the last do not show");
                    blocks.clear();
                    break 'morphs;
                }
                blocks.push((run[0].vertex / BLOCK as u32, start as u32));
                texels.resize(start + BLOCK, point(Vec3::ZERO, Vec3::ZERO));
                for delta in run {
                    texels[start + delta.vertex as usize % BLOCK] = point(delta.position, delta.normal / 2.0);
                }
            }
        }
        texels.resize(texels.len().max(1).next_multiple_of(REST_WIDTH), [0; 4]);
        let texture = table(gpu, REST_WIDTH, texels.len());
        textures::write_rows(gpu, texture.texture(), 0, bytemuck::cast_slice(&texels));
        Rest { texture, vertices, morphs }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.texture.texture().height()) * (REST_WIDTH * size_of::<Texel>()) as u64
    }
}

/// One instance's pose.
pub struct Pose {
    texture: wgpu::TextureView,
    group: wgpu::BindGroup,
    /// The pose that the vertices are in, and room for the next.
    shown: Vec<Texel>,
    next: Vec<Texel>,
}

impl Pose {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, rest: &Rest, joints: usize, vertices: &wgpu::Buffer) -> Pose {
        let most = 1 + joints * 3 + rest.vertices / BLOCK + rest.morphs.iter().map(Vec::len).sum::<usize>();
        let texture = table(gpu, POSE_WIDTH, most);
        let tables = [&rest.texture, &texture].map(BindingResource::TextureView);
        let group = bind::group(gpu, layout, tables.into_iter().chain([vertices.as_entire_binding()]));
        Pose { texture, group, shown: Vec::new(), next: Vec::new() }
    }

    /// Records the work of taking this pose, and returns whether there is any.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::ComputePass,
        rest: &Rest,
        world_from_mesh: &[Affine3A],
        morph_weights: &[f32],
    ) -> bool {
        write_pose(&mut self.next, rest.vertices / BLOCK, world_from_mesh, &rest.morphs, morph_weights);
        let is_new = self.next != self.shown;
        if is_new {
            std::mem::swap(&mut self.next, &mut self.shown);
            textures::write_rows(gpu, self.texture.texture(), 0, bytemuck::cast_slice(&self.shown));
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch_workgroups((rest.vertices / WORKGROUP) as u32, 1, 1);
        }
        is_new
    }
}

fn write_pose(
    texels: &mut Vec<Texel>,
    blocks: usize,
    world_from_mesh: &[Affine3A],
    morphs: &[Vec<(u32, u32)>],
    weights: &[f32],
) {
    let first_block = 1 + world_from_mesh.len() * 3;
    texels.clear();
    texels.push([first_block as u32, 0, 0, 0]);
    for &joint in world_from_mesh {
        let rows: [Texel; 4] = bytemuck::cast(Mat4::from(joint).transpose());
        texels.extend(&rows[..3]);
    }

    // A counting sort by block. Each block's texel ends up as the range of its list.
    let active = || morphs.iter().zip(weights).filter(|(_, weight)| weight.is_finite() && weight.abs() >= IDLE_WEIGHT);
    texels.resize(first_block + blocks, [0; 4]);
    for &(block, _) in active().flat_map(|(moved, _)| moved) {
        texels[first_block + block as usize][1] += 1;
    }
    let mut end = texels.len() as u32;
    for range in &mut texels[first_block..] {
        (*range, end) = ([end, end, 0, 0], end + range[1]);
    }
    texels.resize((end as usize).next_multiple_of(POSE_WIDTH), [0; 4]);
    for (moved, weight) in active() {
        for &(block, offsets) in moved {
            let place = texels[first_block + block as usize][1];
            texels[first_block + block as usize][1] += 1;
            texels[place as usize] = [offsets, weight.to_bits(), 0, 0];
        }
    }
}

/// The direction's components, from -1 to 1, get ten bits each.
fn point(position: Vec3, direction: Vec3) -> Texel {
    let [x, y, z] = position.to_array().map(f32::to_bits);
    let packed = (direction.clamp(Vec3::NEG_ONE, Vec3::ONE) * 511.0 + 512.5).as_uvec3();
    [x, y, z, packed.x | packed.y << 10 | packed.z << 20]
}

fn table(gpu: &Gpu, width: usize, texels: usize) -> wgpu::TextureView {
    let size = [width as u32, texels.div_ceil(width) as u32];
    textures::blank(gpu, "skinning table", size, TextureFormat::Rgba32Uint, 1, textures::UPLOADED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morphs_beyond_the_devices_largest_texture_are_left_out() {
        let mut gpu = Gpu::headless().unwrap();
        let required_limits = wgpu::Limits { max_texture_dimension_2d: 2048, ..gpu.device.limits() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        (gpu.device, gpu.queue) = pollster::block_on(gpu.adapter.request_device(&descriptor)).unwrap();
        // Each morph fills 1,024 rows.
        let delta = |vertex| pml_characters::MorphDelta { vertex, position: Vec3::X, normal: Vec3::ZERO };
        let morph = Vec::from_iter((0..1024 * REST_WIDTH as u32).step_by(BLOCK).map(delta));
        let rest = Rest::new(&gpu, &Geometry { morphs: vec![morph; 3], ..Geometry::default() });
        assert_eq!(Vec::from_iter(rest.morphs.iter().map(Vec::is_empty)), [false, false, true]);
    }

    #[test]
    fn a_block_lists_only_the_morphs_that_are_active_in_it() {
        let morphs = [vec![(0, 100), (2, 132)], vec![(0, 164), (1, 196)], vec![(2, 228)], vec![(1, 260)]];
        let mut texels = Vec::new();
        write_pose(&mut texels, 3, &[Affine3A::IDENTITY], &morphs, &[0.5, 0.0, -1.0, f32::NAN]);
        let list = |block: usize| -> Vec<_> {
            let [start, end, ..] = texels[4 + block];
            texels[start as usize..end as usize].iter().map(|entry| (entry[0], f32::from_bits(entry[1]))).collect()
        };
        assert_eq!([list(0), list(1), list(2)], [vec![(100, 0.5)], vec![], vec![(132, 0.5), (228, -1.0)]]);
    }
}
