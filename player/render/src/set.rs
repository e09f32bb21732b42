//! The bundled studio behind the picture.
//!
//! It is traced at a fraction of the picture's size, since it is out of focus anyway, and only when the view has changed.
//! While the view stands still, an enlargement is kept as well, and a frame begins as a copy of that.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use crate::{Gpu, bind, bind::Layouts, pipelines::Pipelines, studio::Studio, textures};

pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The most rows or columns that are traced along the picture's shorter side.
const TRACED_SIDE: u32 = 540;

/// `Lens` in `set.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct Lens {
    eye: Vec4,
    ray: [Vec4; 3],
}

pub struct Set {
    uniforms: wgpu::Buffer,
    lens_group: wgpu::BindGroup,
    traced: TextureView,
    traced_group: wgpu::BindGroup,
    /// What `traced` shows.
    lens: Option<Lens>,
    /// `None` if pictures cannot be copied to.
    enlarged: Option<TextureView>,
    is_enlarged: bool,
}

impl Set {
    /// For pictures like `target`. Multisampled ones cannot begin as a copy.
    pub fn new(gpu: &Gpu, layouts: &Layouts, bilinear: &wgpu::Sampler, target: &TextureView, samples: u32) -> Set {
        let size = textures::size(target);
        let step = size[0].min(size[1]).div_ceil(TRACED_SIDE);
        let traced =
            textures::blank(gpu, "set", size.map(|side| side.div_ceil(step)), FORMAT, 1, textures::INTERMEDIATE);
        let uniforms = gpu.buffer("lens", size_of::<Lens>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let can_copy = samples == 1 && target.texture().usage().contains(TextureUsages::COPY_DST);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let resources = [BindingResource::TextureView(&traced), BindingResource::Sampler(bilinear)];
        Set {
            lens_group: bind::group(gpu, &layouts.studio, [uniforms.as_entire_binding()]),
            traced_group: bind::group(gpu, &layouts.smoothing, resources),
            enlarged: can_copy.then(|| textures::blank(gpu, "set", size, target.texture().format(), 1, usage)),
            uniforms,
            traced,
            lens: None,
            is_enlarged: false,
        }
    }

    /// Returns whether `target` now holds the studio. If not, [`Set::draw`] must put it there.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        pipelines: &Pipelines,
        studio: &Studio,
        world_from_set: Affine3A,
        target: &TextureView,
    ) -> bool {
        let set_from_world = Some(world_from_set.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        let (eye, focus, ray) = studio.camera();
        let [eye, focus] = [eye, focus].map(|point| set_from_world.transform_point3(point));
        let mut ray = ray.map(|axis| set_from_world.transform_vector3(axis).extend(0.0));
        ray[0].w = ray[1].length() / ray[2].length() / self.traced.texture().height() as f32;
        let lens = Lens { eye: eye.extend(eye.distance(focus).max(0.6)), ray };

        if self.lens.replace(lens) != Some(lens) {
            gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&lens));
            fill(encoder, &self.traced, &pipelines.set, &self.lens_group);
            self.is_enlarged = false;
            return false;
        }
        let Some(enlarged) = &self.enlarged else { return false };
        if !std::mem::replace(&mut self.is_enlarged, true) {
            fill(encoder, enlarged, &pipelines.enlarge_alone, &self.traced_group);
        }
        let [from, to] = [enlarged, target].map(|view| view.texture().as_image_copy());
        encoder.copy_texture_to_texture(from, to, target.texture().size());
        true
    }

    /// Fills in whatever the pass has not covered. It changes bind group 0.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        pass.set_pipeline(&pipelines.enlarge_behind);
        pass.set_bind_group(0, &self.traced_group, &[]);
        pass.draw(0..3, 0..1);
    }
}

pub fn fill(
    encoder: &mut wgpu::CommandEncoder,
    view: &TextureView,
    pipeline: &wgpu::RenderPipeline,
    group: &wgpu::BindGroup,
) {
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("set"),
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..3, 0..1);
}
