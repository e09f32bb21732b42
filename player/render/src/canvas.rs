//! The picture on one instance's canvas. A video's frames all go into the same texture.

use std::sync::{Arc, Weak};

use glam::{Affine3A, Vec2, Vec4, vec2, vec4};
use pml_characters::{Canvas, Image, Model, props::Prop};
use pml_messages::Picture;
use wgpu::{BindingResource, BufferUsages};

use crate::{Gpu, bind, scene::Shared, textures};

pub struct CanvasTexture {
    pub material: usize,
    pub group: wgpu::BindGroup,
    view: wgpu::TextureView,
    /// Keeps the address from being reused.
    image: Weak<Image>,
    fit: Vec4,
}

impl CanvasTexture {
    /// Reuses `last` if it can.
    pub fn update(
        last: Option<CanvasTexture>,
        gpu: &Gpu,
        shared: &Shared,
        canvas: &Canvas,
        picture: &Picture,
        canvas_aspect: f32,
        model: &Arc<Model>,
    ) -> CanvasTexture {
        let (image, fit) = (&picture.image, fit(canvas, canvas_aspect / picture.aspect));
        let is_alike = |last: &CanvasTexture| {
            textures::size(&last.view) == [image.width(), image.height()] && last.fit.abs_diff_eq(fit, 1e-4)
        };
        if let Some(mut last) = last.filter(is_alike) {
            if last.image.as_ptr() != Arc::as_ptr(image) {
                textures::overwrite(gpu, last.view.texture(), image);
                last.image = Arc::downgrade(image);
            }
            return last;
        }
        let (view, sampler) =
            (textures::upload(gpu, image, 0), shared.textures.sampler(gpu, None, shared.look.quality));
        // Diagrams are drawn for white paper.
        let paper = Vec4::splat(f32::from(Prop::of(model) == Some(Prop::Panel)));
        let buffer = gpu.buffer_with("canvas", bytemuck::bytes_of(&[fit, paper]), BufferUsages::UNIFORM);
        let resources =
            [buffer.as_entire_binding(), BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
        let group = bind::group(gpu, &shared.layouts.canvas, resources);
        CanvasTexture { material: canvas.material, group, view, image: Arc::downgrade(image), fit }
    }

    pub fn bytes(&self) -> u64 {
        textures::bytes(&self.view)
    }
}

/// The canvas's width over its height, as its object is scaled now.
pub fn aspect(canvas: &Canvas, world_from_mesh: &[Affine3A]) -> f32 {
    let [width, height] = canvas.sides.map(|side| world_from_mesh[canvas.joint].transform_vector3(side).length());
    width / height
}

/// The factor and the offset that show the whole picture, undistorted, in the middle of a canvas whose aspect is
/// `wider` times its own.
fn fit(canvas: &Canvas, wider: f32) -> Vec4 {
    let [low, high] = canvas.uv_bounds;
    let wider = Some(wider).filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
    let factor = vec2(wider, 1.0 / wider).max(Vec2::ONE) / (high - low);
    let offset = 0.5 - factor * low.midpoint(high);
    vec4(factor.x, factor.y, offset.x, offset.y)
}
