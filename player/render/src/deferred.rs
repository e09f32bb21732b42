//! The device's side of the [visibility buffer](crate::shortcuts::visibility): it shades the packed quads into an atlas,
//! and puts their colours and depths into the picture.

use std::ops::Range;

use glam::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureView};

use crate::{
    Gpu, bind,
    rectangles::Rectangles,
    scene::Shared,
    shortcuts::visibility::{Fragment, Visibility},
    textures,
};

/// The quads in a row of the atlas, which is two pixels high, and in a row of their list. `deferred.wgsl` has it too.
const ROW_QUADS: u32 = 512;
/// A texel of the list.
const TEXEL_BYTES: u32 = 16;
/// The list and the atlas grow by so many rows at a time.
const ROWS_STEP: u32 = 32;

pub struct Deferred {
    /// For each pixel of the picture, the number of its fragment.
    numbers: TextureView,
    format: TextureFormat,
    store: Option<Store>,
    /// Where the batch at hand has fragments.
    used: Rectangles,
}

/// What grows with the quads.
struct Store {
    list: TextureView,
    atlas: TextureView,
    shading: wgpu::BindGroup,
    placing: wgpu::BindGroup,
}

impl Deferred {
    /// Whether a picture of this size, with a quad for every pixel, would fit the device's textures.
    pub fn fits(gpu: &Gpu, [width, height]: [u32; 2]) -> bool {
        2 * (width + 1) * (height + 1) / ROW_QUADS + 4 * ROWS_STEP <= gpu.device.limits().max_texture_dimension_2d
    }

    /// For pictures like `target`.
    pub fn new(gpu: &Gpu, target: &TextureView) -> Deferred {
        let numbers =
            textures::blank(gpu, "fragments", textures::size(target), TextureFormat::R32Uint, 1, textures::UPLOADED);
        Deferred { numbers, format: target.texture().format(), store: None, used: Rectangles::new(gpu) }
    }

    /// Uploads a batch, and begins the pass that shades it. `None` if it is empty.
    pub fn begin<'a>(
        &mut self,
        gpu: &Gpu,
        shared: &Shared,
        encoder: &'a mut wgpu::CommandEncoder,
        visibility: &Visibility,
    ) -> Option<wgpu::RenderPass<'a>> {
        let used = self.used.set(gpu, visibility.used(), textures::size(&self.numbers).into())?;
        let rows = (visibility.quads.len() as u32).div_ceil(ROW_QUADS);
        self.store.take_if(|store| store.list.texture().height() < rows);
        let store = self.store.get_or_insert_with(|| {
            let (rows, row_texels) =
                (rows.next_multiple_of(ROWS_STEP), ROW_QUADS * size_of::<[Fragment; 4]>() as u32 / TEXEL_BYTES);
            let list =
                textures::blank(gpu, "quads", [row_texels, rows], TextureFormat::Rgba32Uint, 1, textures::UPLOADED);
            let atlas =
                textures::blank(gpu, "atlas", [2 * ROW_QUADS, 2 * rows], self.format, 1, textures::INTERMEDIATE);
            let shading = bind::group(gpu, &shared.layouts.quads, [BindingResource::TextureView(&list)]);
            let placing = [&list, &self.numbers, &atlas].map(BindingResource::TextureView);
            Store { shading, placing: bind::group(gpu, &shared.layouts.placing, placing), list, atlas }
        });
        let (list, texels) = (store.list.texture(), bytemuck::cast_slice::<_, [u32; 4]>(&visibility.quads));
        for part in rectangles(0..texels.len() as u32, list.width()) {
            textures::write_rectangle(gpu, list, (texels, list.width() as usize), part);
        }
        textures::write_rectangle(gpu, self.numbers.texture(), (&visibility.fragments, visibility.width()), used);
        let mut pass = crate::passes::paint_on(encoder, "deferred shading", &store.atlas, wgpu::LoadOp::Load);
        pass.set_bind_group(3, &store.shading, &[]);
        Some(pass)
    }

    /// Shades these `quads` with the pipeline that is set.
    pub fn shade(pass: &mut wgpu::RenderPass, quads: Range<u32>) {
        for [low, high] in rectangles(quads, ROW_QUADS) {
            // Two triangles would both be shaded along their diagonal, so one is cut to size.
            pass.set_scissor_rect(2 * low.x, 2 * low.y, 2 * (high.x - low.x), 2 * (high.y - low.y));
            pass.draw(0..3, 0..1);
        }
    }

    /// Draws the batch's fragments in one of the picture's passes. It takes bind group 3.
    pub fn place(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some(store) = &self.store else { return };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(3, &store.placing, &[]);
        self.used.draw(pass);
    }
}

/// The corners of the at most three rectangles that a `range` takes, in rows of this `width`.
fn rectangles(mut range: Range<u32>, width: u32) -> impl Iterator<Item = [UVec2; 2]> {
    std::iter::from_fn(move || {
        let (low, count) = (UVec2::new(range.start % width, range.start / width), range.len() as u32);
        let size = if low.x == 0 && count >= width {
            UVec2::new(width, count / width)
        } else {
            UVec2::new(count.min(width - low.x), 1)
        };
        range.start += size.element_product();
        (count > 0).then_some([low, low + size])
    })
}
