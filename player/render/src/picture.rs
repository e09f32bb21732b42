//! The user's picture behind the stage, fitted to the view whenever it changes.

use std::sync::{Arc, Weak};

use glam::vec4;
use pml_characters::Image;
use pml_messages::Picture;
use wgpu::{BindingResource, BufferUsages, TextureView};

use crate::{Gpu, bind, passes, scene::Shared, set, textures};

pub struct FittedPicture {
    fitted: TextureView,
    /// Samples `fitted`.
    pub group: wgpu::BindGroup,
    bilinear: wgpu::Sampler,
    /// A video's frames all go into the same texture.
    source: Option<TextureView>,
    /// What `fitted` shows. It keeps the address from being reused.
    image: Weak<Image>,
}

impl FittedPicture {
    /// For a view of `size`.
    pub fn new(gpu: &Gpu, shared: &Shared, bilinear: &wgpu::Sampler, size: [u32; 2]) -> FittedPicture {
        let fitted = textures::blank(gpu, "background", size, set::FORMAT, 1, textures::INTERMEDIATE);
        let group = bind::sampled(gpu, &shared.layouts, &fitted, bilinear);
        FittedPicture { fitted, group, bilinear: bilinear.clone(), source: None, image: Weak::new() }
    }

    /// Says whether it has changed.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        shared: &Shared,
        picture: &Picture,
    ) -> bool {
        let image = &picture.image;
        if std::mem::replace(&mut self.image, Arc::downgrade(image)).as_ptr() == Arc::as_ptr(image) {
            return false;
        }
        let [width, height] = textures::size(&self.fitted);
        // The smallest mipmap that still has a texel for each pixel.
        let level = (image.width() / width).min(image.height() / height).max(1).ilog2();
        let size = [image.width() >> level, image.height() >> level];
        let kept = self.source.take().filter(|it| textures::size(it) == size);
        let kept = kept.inspect(|it| textures::overwrite(gpu, it.texture(), image));
        let source = self.source.insert(kept.unwrap_or_else(|| textures::upload(gpu, image, level)));
        let wider = picture.aspect * height as f32 / width as f32;
        let shown = vec4(1.0 / wider.max(1.0), wider.min(1.0), 0.0, 0.0);
        let shown = gpu.buffer_with("background", bytemuck::bytes_of(&shown), BufferUsages::UNIFORM);
        let resources =
            [shown.as_entire_binding(), BindingResource::TextureView(source), BindingResource::Sampler(&self.bilinear)];
        let group = bind::group(gpu, &shared.layouts.canvas, resources);
        let mut pass = passes::paint_on(encoder, "background", &self.fitted, Default::default());
        passes::fill(&mut pass, shared.pipelines.picture(gpu, &shared.layouts), &group);
        true
    }
}
