//! The passes of one frame: skinning, the key light's shadows, the floor's shadows, the picture, its edges.

use std::ops::Range;

use pml_model::Frame;
use wgpu::{BindingResource, BufferUsages, LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};

use crate::{
    Gpu, Look,
    backdrop::{Backdrops, Behind},
    bind,
    edges::Edges,
    enlargement::Enlargement,
    floor::Floor,
    pipelines::DEPTH,
    scene::Scene,
    studio::{self, Studio},
    textures::{self, Textures},
    timer::Timer,
    workshop::Workshop,
};

/// Everything that is made for one look.
pub struct Passes {
    pub scene: Scene,
    gpu: Gpu,
    floor: Floor,
    shadow_map: TextureView,
    bilinear: wgpu::Sampler,
    uniforms: wgpu::Buffer,
    /// What `uniforms` holds.
    written: Option<studio::Uniforms>,
    studio: wgpu::BindGroup,
    lit_studio: wgpu::BindGroup,
    attachments: Option<Attachments>,
    enlargement: Option<Enlargement>,
}

/// What must match the size at which the stage is drawn.
struct Attachments {
    depth: TextureView,
    edges: Edges,
    backdrops: Backdrops,
}

impl Passes {
    pub fn new(gpu: &Gpu, format: TextureFormat, look: Look, textures: Textures) -> Passes {
        let scene = Scene::new(gpu, format, look, textures);
        let layouts = &scene.kit.layouts;
        let floor = Floor::new(gpu, &layouts.image);
        let side = if look.shadows { look.quality.shadow_side() } else { 1 };
        let shadow_map = textures::blank(gpu, "shadows", [side; 2], DEPTH, 1, textures::INTERMEDIATE);
        let uniforms =
            gpu.buffer("studio", size_of::<studio::Uniforms>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let [comparing, bilinear] = [Some(wgpu::CompareFunction::LessEqual), None].map(|compare| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter,
                min_filter,
                compare,
                ..Default::default()
            })
        });
        let lit = [
            uniforms.as_entire_binding(),
            BindingResource::TextureView(&shadow_map),
            BindingResource::Sampler(&comparing),
            BindingResource::TextureView(&floor.maps[0]),
            BindingResource::Sampler(&bilinear),
        ];
        Passes {
            studio: bind::group(gpu, &layouts.studio, [uniforms.as_entire_binding()]),
            lit_studio: bind::group(gpu, &layouts.lit_studio, lit),
            gpu: gpu.clone(),
            scene,
            floor,
            shadow_map,
            bilinear,
            uniforms,
            written: None,
            attachments: None,
            enlargement: None,
        }
    }

    /// The scene must have admitted the frame. `resolution` is a percentage.
    pub fn draw(
        &mut self,
        frame: &Frame,
        picture: &TextureView,
        resolution: u8,
        timer: Option<&Timer>,
        workshop: Option<&Workshop>,
    ) {
        let size = Enlargement::reduced(textures::size(picture), resolution);
        let kept = self.enlargement.take().filter(|kept| textures::size(&kept.small) == size);
        let enlargement = (size != textures::size(picture)).then(|| {
            let (layout, format) = (&self.scene.kit.layouts.sampled, picture.texture().format());
            kept.unwrap_or_else(|| Enlargement::new(&self.gpu, layout, &self.bilinear, size, format))
        });
        let target = enlargement.as_ref().map_or(picture, |enlargement| &enlargement.small);

        let mut studio = Studio::new(&frame.view, size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = timer.map(Timer::start);
        let mut skinning =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("skinning"), timestamp_writes });
        self.scene.arrange(&self.gpu, frame, &mut studio, &mut skinning, workshop);
        drop(skinning);
        let is_new_view = self.written.replace(studio.uniforms) != Some(studio.uniforms);
        if is_new_view {
            self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&studio.uniforms));
        }
        self.scene.begin_sifting(&studio);
        if self.scene.kit.look.shadows && (is_new_view || self.scene.have_casters_changed) {
            self.scene.sift_casters(&self.gpu, frame, &studio);
            self.draw_shadows(&mut encoder);
        }

        let kept = self.attachments.take().filter(|attachments| textures::size(&attachments.depth) == size);
        let mut attachments = kept.unwrap_or_else(|| self.make_attachments(target));
        let (pipelines, lit) = (&self.scene.kit.pipelines, (&studio, &self.lit_studio));
        let mut behind = attachments.backdrops.prepare(&self.gpu, &mut encoder, pipelines, lit, frame, target);
        if matches!(attachments.edges, Edges::Overlaid(_)) {
            self.draw_underlay(&mut encoder, &attachments, target, behind);
            behind = Behind::Colour(wgpu::Color::TRANSPARENT);
        }
        // Lavapipe gets the frame in instalments, and draws one while the next is sifted.
        let mut solid = None;
        if self.gpu.is_lavapipe {
            drop(begin_picture(&mut encoder, &attachments, target, Some(behind), false));
        }
        let mut first = Some(behind).filter(|_| !self.gpu.is_lavapipe);
        while solid != Some(self.scene.lists.solid.len()) {
            if self.gpu.is_lavapipe {
                let next = self.gpu.device.create_command_encoder(&Default::default());
                self.gpu.queue.submit([std::mem::replace(&mut encoder, next).finish()]);
            }
            let start = solid.unwrap_or(0);
            let end = self.scene.sift_picture(&self.gpu, frame, &studio, start);
            let is_last = end == self.scene.lists.solid.len();
            let mut pass = begin_picture(&mut encoder, &attachments, target, first.take(), is_last);
            self.draw_picture(&mut pass, &attachments, start..end, is_last.then_some(behind));
            solid = Some(end);
        }
        attachments.edges.finish(&self.gpu, &mut encoder, target, &self.scene.lists.covered);
        if let Some(enlargement) = &enlargement {
            enlargement.apply(&mut encoder, &self.scene.kit.pipelines.enlarge_stage, picture);
        }
        (self.attachments, self.enlargement) = (Some(attachments), enlargement);
        if let Some(timer) = timer {
            timer.stop(&mut encoder);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn make_attachments(&self, target: &TextureView) -> Attachments {
        let (gpu, kit, size) = (&self.gpu, &self.scene.kit, textures::size(target));
        let edges = Edges::new(gpu, kit, target);
        Attachments {
            depth: textures::blank(gpu, "depth", size, DEPTH, kit.look.samples(), TextureUsages::RENDER_ATTACHMENT),
            backdrops: Backdrops::new(gpu, kit, &self.bilinear, target, matches!(edges, Edges::Multisampled(_))),
            edges,
        }
    }

    fn draw_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        let (lists, pipelines) = (&self.scene.lists, &self.scene.kit.pipelines);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(depth_attachment(&self.shadow_map, LoadOp::Clear(1.0), StoreOp::Store)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.studio, &[]);
        self.scene.draw(&mut pass, &mut self.scene.nudger(), &lists.shadow);
        drop(pass);
        if !lists.floor.is_empty() {
            self.floor.draw(encoder, pipelines, lists.floor_texels, |pass| {
                pass.set_pipeline(&pipelines.floor_caster);
                pass.set_bind_group(0, &self.studio, &[]);
                self.scene.draw(pass, &mut self.scene.nudger(), &lists.floor);
            });
        }
    }

    /// The backdrop and the shadows on its floor, for a sheet of samples to be laid over.
    fn draw_underlay(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        attachments: &Attachments,
        target: &TextureView,
        behind: Behind,
    ) {
        let pipelines = &self.scene.kit.pipelines.alone;
        let mut pass = paint_on(encoder, "backdrop", target, behind.load());
        attachments.backdrops.draw(&mut pass, pipelines, &self.lit_studio, behind);
        if !self.scene.lists.floor.is_empty() {
            pass.set_pipeline(&pipelines.floor_shadow);
            pass.draw(0..6, 0..1);
        }
    }

    /// Draws some of the solid meshes and, given what is `behind` them, all that follows.
    fn draw_picture(
        &self,
        pass: &mut wgpu::RenderPass,
        attachments: &Attachments,
        solid: Range<usize>,
        behind: Option<Behind>,
    ) {
        let (lists, pipelines, nudger) = (&self.scene.lists, &self.scene.kit.pipelines, &mut self.scene.nudger());
        pass.set_bind_group(0, &self.lit_studio, &[]);
        self.scene.draw(pass, nudger, &lists.solid[solid]);
        let Some(behind) = behind else { return };
        self.scene.draw_canvases(pass, nudger);
        attachments.backdrops.draw(pass, &pipelines.behind, &self.lit_studio, behind);
        // On a sheet, shadows are needed only for a floor that is a model.
        if !lists.floor.is_empty() && (lists.has_floor || !matches!(attachments.edges, Edges::Overlaid(_))) {
            pass.set_pipeline(&pipelines.behind.floor_shadow);
            pass.draw(0..6, 0..1);
        }
        self.scene.draw(pass, nudger, &lists.blended);
    }
}

/// Begins one of the picture's passes. The first is told what will be `behind` the models.
fn begin_picture<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    attachments: &Attachments,
    target: &TextureView,
    behind: Option<Behind>,
    is_last: bool,
) -> wgpu::RenderPass<'a> {
    let until_last = if is_last { StoreOp::Discard } else { StoreOp::Store };
    let (view, resolve_target, store) = match &attachments.edges {
        Edges::Rough | Edges::Smoothed(_) => (target, None, StoreOp::Store),
        Edges::Multisampled(samples) => (samples, Some(target), until_last),
        Edges::Overlaid(finish) => (&finish.source, None, StoreOp::Store),
    };
    let ops = wgpu::Operations { load: behind.map_or(LoadOp::Load, Behind::load), store };
    // Depth is reversed: 0 is infinitely far.
    let depth = behind.map_or(LoadOp::Load, |_| LoadOp::Clear(0.0));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("picture"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })],
        depth_stencil_attachment: Some(depth_attachment(&attachments.depth, depth, until_last)),
        ..Default::default()
    })
}

/// Begins a pass without depth.
pub(crate) fn paint_on<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &TextureView,
    load: LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}

/// Covers `view` with one triangle.
pub fn fill(
    encoder: &mut wgpu::CommandEncoder,
    view: &TextureView,
    pipeline: &wgpu::RenderPipeline,
    group: &wgpu::BindGroup,
) {
    let mut pass = paint_on(encoder, "fill", view, LoadOp::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..3, 0..1);
}

fn depth_attachment(
    view: &TextureView,
    load: LoadOp<f32>,
    store: StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load, store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
