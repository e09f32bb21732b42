//! Shadows on the floor: dark and tight at the feet, faint and wide further off.
//!
//! The casters are flattened onto a small map, with a darkness that falls with their height, and the map is blurred.

use wgpu::{BindingResource, TextureFormat, TextureView};

use crate::{Gpu, bind, pipelines::Pipelines, textures};

pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// In texels.
pub const SIDE: u32 = 256;
/// The smallest texel, in metres.
pub(crate) const TEXEL: f32 = 0.022;
/// In texels.
pub(crate) const BLUR_REACH: f32 = 8.0;

pub struct Floor {
    /// The finished shadows are in the first. The second holds them blurred one way.
    pub maps: [TextureView; 2],
    groups: [wgpu::BindGroup; 2],
}

impl Floor {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Floor {
        let maps = [(); 2].map(|()| textures::blank(gpu, "floor", [SIDE; 2], FORMAT, 1, textures::INTERMEDIATE));
        let groups = maps.each_ref().map(|map| bind::group(gpu, layout, [BindingResource::TextureView(map)]));
        Floor { maps, groups }
    }

    /// Only `used` texels are worked on. `cast` draws the casters.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipelines: &Pipelines,
        used: [u32; 2],
        cast: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        cast(&mut begin(encoder, &self.maps[0], used));
        for (from, blur) in pipelines.blurs.iter().enumerate() {
            crate::passes::fill(&mut begin(encoder, &self.maps[1 - from], used), blur, &self.groups[from]);
        }
    }
}

fn begin<'a>(encoder: &'a mut wgpu::CommandEncoder, view: &TextureView, used: [u32; 2]) -> wgpu::RenderPass<'a> {
    let mut pass = crate::passes::paint_on(encoder, "floor shadows", view, Default::default());
    pass.set_scissor_rect(0, 0, used[0], used[1]);
    pass
}
