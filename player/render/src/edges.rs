//! Antialiasing. Whatever it does after the picture's pass, it does only where something stands.

use glam::UVec2;
use wgpu::{BindingResource, TextureUsages, TextureView};

use crate::{
    Antialiasing, Gpu, bind, passes,
    rectangles::Rectangles,
    scene::{Scene, Shared},
    textures,
};

/// How far antialiasing reads from a pixel, in pixels.
const REACH: u32 = 2;

pub enum Edges {
    Rough,
    /// A shader blurs along the edges that it finds in a copy of the picture.
    Smoothed(Finish),
    /// A shader mixes the pixels of such a copy as this texture of blends says.
    Analytic(Finish, TextureView),
    /// The adapter resolves the samples.
    Multisampled(TextureView),
    /// The models are drawn on a clear sheet of samples, which a shader lays over the backdrop.
    Overlaid(Finish),
}

/// A pass from `source` to parts of the picture.
pub struct Finish {
    pub source: TextureView,
    group: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
    rectangles: Rectangles,
}

impl Edges {
    /// For pictures of the size and format of `like`. One that cannot be copied is not smoothed.
    pub fn new(gpu: &Gpu, shared: &Shared, like: &TextureView) -> Edges {
        let (size, format) = (textures::size(like), like.texture().format());
        let blank = |usage| textures::blank(gpu, "edges", size, format, shared.look.samples(), usage);
        let finish = |usage, layout, pipeline: &wgpu::RenderPipeline, blends: Option<&TextureView>| {
            let source = blank(usage);
            let group = bind::group(gpu, layout, [&source].into_iter().chain(blends).map(BindingResource::TextureView));
            Finish { source, group, pipeline: pipeline.clone(), rectangles: Rectangles::new(gpu) }
        };
        match (shared.look.antialiasing, &shared.pipelines.finish) {
            (Antialiasing::Multisampling, None) => Edges::Multisampled(blank(TextureUsages::RENDER_ATTACHMENT)),
            (Antialiasing::Multisampling, Some(pipeline)) => {
                Edges::Overlaid(finish(textures::INTERMEDIATE, &shared.layouts.sheet, pipeline, None))
            }
            _ if !like.texture().usage().contains(TextureUsages::COPY_SRC) => Edges::Rough,
            (Antialiasing::Analytic, Some(pipeline)) => {
                let blends = textures::blank(gpu, "blends", size, wgpu::TextureFormat::R8Uint, 1, textures::UPLOADED);
                Edges::Analytic(finish(textures::UPLOADED, &shared.layouts.blends, pipeline, Some(&blends)), blends)
            }
            (_, Some(pipeline)) => Edges::Smoothed(finish(textures::UPLOADED, &shared.layouts.image, pipeline, None)),
            _ => Edges::Rough,
        }
    }

    /// Follows the scene's last draw.
    pub fn finish(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, picture: &TextureView, scene: &Scene) {
        let size = UVec2::from(textures::size(picture));
        let (finish, is_copied, blends) = match self {
            Edges::Rough | Edges::Multisampled(_) => return,
            Edges::Overlaid(finish) => (finish, false, None),
            Edges::Smoothed(finish) => (finish, true, None),
            Edges::Analytic(finish, blends) => (finish, true, Some(blends.texture())),
        };
        let Some([low, high]) = finish.rectangles.set(gpu, scene.lists.covered.iter().copied(), size) else { return };
        if let Some((texture, blends)) = blends.zip(scene.blends()) {
            textures::write_rectangle(gpu, texture, (blends, size.x as usize), [low, high]);
        }
        if is_copied {
            let (first, end) = (low.saturating_sub(UVec2::splat(REACH)), (high + REACH).min(size));
            let origin = wgpu::Origin3d { x: first.x, y: first.y, z: 0 };
            let [from, to] = [picture, &finish.source]
                .map(|view| wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() });
            let [width, height] = (end - first).to_array();
            encoder.copy_texture_to_texture(from, to, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
        }
        let mut pass = passes::paint_on(encoder, "edges", picture, wgpu::LoadOp::Load);
        pass.set_pipeline(&finish.pipeline);
        pass.set_bind_group(0, &finish.group, &[]);
        finish.rectangles.draw(&mut pass);
    }
}
