//! A bundled room behind the picture.
//!
//! It is traced at a fraction of the picture's size, since it is out of focus anyway, and only when the view has changed.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec4};
use wgpu::{BufferUsages, TextureFormat, TextureView};

use crate::{Gpu, bind, bind::Layouts, passes, studio::Studio, textures};

pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The most rows or columns that are traced along the picture's shorter side.
const TRACED_SIDE: u32 = 540;

/// `Lens` in `set.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lens {
    eye: Vec4,
    ray: [Vec4; 3],
}

pub struct Set {
    uniforms: wgpu::Buffer,
    lens_group: wgpu::BindGroup,
    traced: TextureView,
    pub traced_group: wgpu::BindGroup,
}

impl Set {
    /// For pictures of `size`.
    pub fn new(gpu: &Gpu, layouts: &Layouts, bilinear: &wgpu::Sampler, size: [u32; 2]) -> Set {
        let step = size[0].min(size[1]).div_ceil(TRACED_SIDE);
        let traced =
            textures::blank(gpu, "set", size.map(|side| side.div_ceil(step)), FORMAT, 1, textures::INTERMEDIATE);
        let uniforms = gpu.buffer("lens", size_of::<Lens>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Set {
            lens_group: bind::group(gpu, &layouts.studio, [uniforms.as_entire_binding()]),
            traced_group: bind::sampled(gpu, layouts, &traced, bilinear),
            uniforms,
            traced,
        }
    }

    pub fn trace(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        room: &wgpu::RenderPipeline,
        studio: &Studio,
        set_from_world: Affine3A,
    ) {
        let (eye, focus, ray) = studio.camera();
        let [eye, focus] = [eye, focus].map(|point| set_from_world.transform_point3(point));
        let mut ray = ray.map(|axis| set_from_world.transform_vector3(axis).extend(0.0));
        ray[0].w = ray[1].length() / ray[2].length() / self.traced.texture().height() as f32;
        let lens = Lens { eye: eye.extend(eye.distance(focus).max(0.6)), ray };
        gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&lens));
        let mut pass = passes::paint_on(encoder, "set", &self.traced, Default::default());
        passes::fill(&mut pass, room, &self.lens_group);
    }
}
