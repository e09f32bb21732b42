//! A stage that is drawn with fewer pixels than its picture has.

use wgpu::{BindingResource, TextureUsages, TextureView};

use crate::{Gpu, bind, textures};

pub struct Enlargement {
    pub small: TextureView,
    group: wgpu::BindGroup,
}

impl Enlargement {
    /// The size of the stage for a picture of `size`.
    pub(crate) fn reduced(size: [u32; 2], percent: u8) -> [u32; 2] {
        size.map(|side| (side * u32::from(percent.clamp(1, 100))).div_ceil(100))
    }

    pub fn new(
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        bilinear: &wgpu::Sampler,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Enlargement {
        let usage = textures::INTERMEDIATE | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let small = textures::blank(gpu, "small stage", size, format, 1, usage);
        let group =
            bind::group(gpu, layout, [BindingResource::TextureView(&small), BindingResource::Sampler(bilinear)]);
        Enlargement { small, group }
    }

    pub fn apply(&self, encoder: &mut wgpu::CommandEncoder, pipeline: &wgpu::RenderPipeline, picture: &TextureView) {
        crate::passes::fill(encoder, picture, pipeline, &self.group);
    }
}
