//! Antialiasing after the fact, for the quality levels without multisampling: it blurs along the edges that it finds.
//!
//! A software rasteriser takes about three times as long to multisample. This costs it a copy and one small shader, both
//! over just the parts of the picture where something stands.

use glam::{UVec2, Vec2};
use wgpu::{BindingResource, TextureUsages, TextureView};

use crate::{Gpu, bind, textures};

/// How far the shader reads from a pixel, in pixels.
const REACH: u32 = 3;

pub struct Smoothing {
    copy: TextureView,
    group: wgpu::BindGroup,
}

impl Smoothing {
    /// For pictures of the size and format of `like`.
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, sampler: &wgpu::Sampler, like: &TextureView) -> Smoothing {
        let copy = textures::blank(gpu, "rough", textures::size(like), like.texture().format(), 1, textures::UPLOADED);
        let group = bind::group(gpu, layout, [BindingResource::TextureView(&copy), BindingResource::Sampler(sampler)]);
        Smoothing { copy, group }
    }

    /// Each region is two corners, from 0 to 1 across and down. A picture that cannot be copied stays as it is.
    pub fn apply(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        picture: &TextureView,
        regions: &[[Vec2; 2]],
    ) {
        let size = UVec2::from(textures::size(picture));
        let regions = (regions.iter())
            .map(|region| region.map(|corner| (corner * size.as_vec2()).round().as_uvec2().min(size)))
            .filter(|[low, high]| low.cmplt(*high).all());
        if regions.clone().next().is_none() || !picture.texture().usage().contains(TextureUsages::COPY_SRC) {
            return;
        }
        for [low, high] in regions.clone() {
            let (first, end) = (low.saturating_sub(UVec2::splat(REACH)), (high + REACH).min(size));
            let origin = wgpu::Origin3d { x: first.x, y: first.y, z: 0 };
            let [from, to] = [picture, &self.copy]
                .map(|view| wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() });
            let extent = wgpu::Extent3d { width: end.x - first.x, height: end.y - first.y, depth_or_array_layers: 1 };
            encoder.copy_texture_to_texture(from, to, extent);
        }

        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let picture = wgpu::RenderPassColorAttachment { view: picture, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("smoothing"),
            color_attachments: &[Some(picture)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        for [low, high] in regions {
            pass.set_scissor_rect(low.x, low.y, high.x - low.x, high.y - low.y);
            pass.draw(0..3, 0..1);
        }
    }
}
