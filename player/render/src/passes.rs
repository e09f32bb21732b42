//! The passes of one frame: skinning, the key light's shadows, the floor's shadows, the picture, its edges.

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
        let floor = Floor::new(gpu, &layouts.blur);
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
    pub fn draw(&mut self, frame: &Frame, picture: &TextureView, resolution: u8, timer: Option<&Timer>) {
        let size = Enlargement::reduced(textures::size(picture), resolution);
        let kept = self.enlargement.take().filter(|kept| textures::size(&kept.small) == size);
        let enlargement = (size != textures::size(picture)).then(|| {
            let (layout, format) = (&self.scene.kit.layouts.smoothing, picture.texture().format());
            kept.unwrap_or_else(|| Enlargement::new(&self.gpu, layout, &self.bilinear, size, format))
        });
        let target = enlargement.as_ref().map_or(picture, |enlargement| &enlargement.small);

        let mut studio = Studio::new(&frame.view, size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = timer.map(Timer::start);
        let mut skinning =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("skinning"), timestamp_writes });
        self.scene.arrange(&self.gpu, frame, &mut studio, &mut skinning);
        drop(skinning);
        let is_new_view = self.written.replace(studio.uniforms) != Some(studio.uniforms);
        if is_new_view {
            self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&studio.uniforms));
        }
        let casts_anew = self.scene.kit.look.shadows && (is_new_view || self.scene.have_casters_changed);
        self.scene.sift(&self.gpu, frame, &studio, casts_anew);
        if casts_anew {
            self.draw_shadows(&mut encoder);
        }

        let kept = self.attachments.take().filter(|attachments| textures::size(&attachments.depth) == size);
        let mut attachments = kept.unwrap_or_else(|| self.make_attachments(target));
        let (pipelines, lit) = (&self.scene.kit.pipelines, (&studio, &self.lit_studio));
        let behind = attachments.backdrops.prepare(&self.gpu, &mut encoder, pipelines, lit, frame, target);
        self.draw_picture(&mut encoder, &attachments, target, behind);
        attachments.edges.finish(&self.gpu, &mut encoder, target, &self.scene.lists.covered);
        if let Some(enlargement) = &enlargement {
            enlargement.apply(&mut encoder, &pipelines.enlarge_stage, picture);
        }
        (self.attachments, self.enlargement) = (Some(attachments), enlargement);
        if let Some(timer) = timer {
            timer.stop(&mut encoder);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn make_attachments(&self, target: &TextureView) -> Attachments {
        let (gpu, kit, size) = (&self.gpu, &self.scene.kit, textures::size(target));
        let edges = Edges::new(gpu, kit, &self.bilinear, target);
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
            depth_stencil_attachment: Some(depth_attachment(&self.shadow_map, 1.0, StoreOp::Store)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.studio, &[]);
        self.scene.draw(&mut pass, &lists.shadow);
        drop(pass);
        if !lists.floor.is_empty() {
            self.floor.draw(encoder, pipelines, lists.floor_texels, |pass| {
                pass.set_pipeline(&pipelines.floor_caster);
                pass.set_bind_group(0, &self.studio, &[]);
                self.scene.draw(pass, &lists.floor);
            });
        }
    }

    fn draw_picture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        attachments: &Attachments,
        target: &TextureView,
        mut behind: Behind,
    ) {
        let (lists, pipelines) = (&self.scene.lists, &self.scene.kit.pipelines);
        let mut shades_floor = !lists.floor.is_empty();
        let (view, resolve_target, store) = match &attachments.edges {
            Edges::Rough | Edges::Smoothed(_) => (target, None, StoreOp::Store),
            Edges::Multisampled(samples) => (samples, Some(target), StoreOp::Discard),
            Edges::Overlaid(finish) => {
                let mut pass = paint_on(encoder, "backdrop", target, behind.load());
                attachments.backdrops.draw(&mut pass, &pipelines.alone, &self.lit_studio, behind);
                if shades_floor {
                    pass.set_pipeline(&pipelines.alone.floor_shadow);
                    pass.draw(0..6, 0..1);
                }
                // On the sheet, shadows are needed only for a floor that is a model.
                shades_floor &= lists.has_floor;
                behind = Behind::Colour(wgpu::Color::TRANSPARENT);
                (&finish.source, None, StoreOp::Store)
            }
        };
        let ops = wgpu::Operations { load: behind.load(), store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("picture"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            // Depth is reversed: 0 is infinitely far.
            depth_stencil_attachment: Some(depth_attachment(&attachments.depth, 0.0, StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.lit_studio, &[]);
        self.scene.draw(&mut pass, &lists.solid);
        self.scene.draw_canvases(&mut pass);
        attachments.backdrops.draw(&mut pass, &pipelines.behind, &self.lit_studio, behind);
        if shades_floor {
            pass.set_pipeline(&pipelines.behind.floor_shadow);
            pass.draw(0..6, 0..1);
        }
        self.scene.draw(&mut pass, &lists.blended);
    }
}

/// Begins a pass without depth.
pub fn paint_on<'a>(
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

fn depth_attachment(view: &TextureView, far: f32, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(far), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
