//! The passes of one frame. [`Passes::draw`] lists them in order.

use pml_messages::Frame;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};

use crate::{
    Gpu, Look,
    backdrop::{Backdrops, Behind},
    bind,
    deferred::Deferred,
    edges::Edges,
    floor::Floor,
    jobs::Jobs,
    pipelines::DEPTH,
    scene::Scene,
    shortcuts::{EarlyFlush, shadow_map::ShadowMap},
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
    /// For each of the last sizes drawn, the latest last.
    attachments: Vec<Attachments>,
    /// Each pass that draws models takes a fresh copy.
    flush: EarlyFlush,
}

/// Whether parts of a frame may go to the device before the rest is ready.
#[derive(Clone, Copy, PartialEq)]
pub enum Submission {
    Early,
    None,
}

/// What must match the size at which the stage is drawn.
struct Attachments {
    depth: TextureView,
    edges: Edges,
    backdrops: Backdrops,
    /// Made when it is first needed.
    deferred: Option<Deferred>,
    /// `None` at full resolution.
    upscaling: Option<Upscaling>,
}

/// A stage that is drawn with fewer pixels than its picture has.
struct Upscaling {
    small: TextureView,
    group: wgpu::BindGroup,
}

/// A frame while its passes are recorded.
struct Drawing<'a> {
    frame: &'a Frame,
    studio: Studio,
    encoder: CommandEncoder,
    /// The picture itself, or the smaller texture that is upscaled to it.
    target: TextureView,
    attachments: Attachments,
}

impl Passes {
    pub fn new(gpu: &Gpu, format: TextureFormat, look: Look, has_own_lights: bool, textures: Textures) -> Passes {
        let scene = Scene::new(gpu, format, look, has_own_lights, textures);
        let layouts = &scene.shared.layouts;
        let floor = Floor::new(gpu, &layouts.image);
        let side = if look.shadows { look.quality.shadow_side() } else { 1 };
        let (depth, usage) = if gpu.shortcuts.cpu_geometry {
            (ShadowMap::FORMAT, textures::UPLOADED)
        } else {
            (DEPTH, textures::INTERMEDIATE)
        };
        let shadow_map = textures::blank(gpu, "shadows", [side; 2], depth, 1, usage);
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
            attachments: Vec::new(),
            flush: EarlyFlush::new(gpu),
        }
    }

    /// Returns the commands that are still to be submitted. `resolution` is a percentage.
    pub fn draw(
        &mut self,
        frame: &Frame,
        picture: &TextureView,
        (resolution, submission): (u8, Submission),
        timer: Option<&Timer>,
        jobs: &Jobs,
    ) -> wgpu::CommandBuffer {
        let mut drawing = self.begin(frame, picture, resolution);
        self.scene.admit(&self.gpu, frame, &drawing.studio, jobs);
        // 1. Skinning: lists what is seen, and poses it once for all that follows.
        self.skin(&mut drawing, timer, jobs);
        // 2. Shadows: the key light's map and the floor's, unless the last frame's still hold.
        self.draw_shadows(&mut drawing);
        // 3. Backdrop: traced, or copied while the view stands still.
        let behind = self.draw_backdrop(&mut drawing);
        // 4. Models: solid meshes from near to far, on lavapipe the dense ones by way of deferred shading; then
        // canvases, what shows of backdrop and floor, then blended meshes.
        self.draw_models(&mut drawing, behind, submission);
        // 5. Antialiasing, where the models are.
        let Drawing { mut encoder, target, mut attachments, .. } = drawing;
        attachments.edges.finish(&self.gpu, &mut encoder, &target, &self.scene);
        // 6. Upscaling, below full resolution.
        if let Some(upscaling) = &attachments.upscaling {
            let mut pass = paint_on(&mut encoder, "upscaling", picture, LoadOp::default());
            fill(&mut pass, &self.scene.shared.pipelines.enlarge_stage, &upscaling.group);
        }

        if let Some(timer) = timer {
            timer.stop(&mut encoder);
        }
        self.attachments.push(attachments);
        encoder.finish()
    }

    /// Frees the attachments of all but the last `count` sizes.
    pub fn keep_sizes(&mut self, count: usize) {
        self.attachments.drain(..self.attachments.len().saturating_sub(count));
    }

    fn begin<'a>(&mut self, frame: &'a Frame, picture: &TextureView, resolution: u8) -> Drawing<'a> {
        let (gpu, shared) = (&self.gpu, &self.scene.shared);
        let size = textures::size(picture).map(|side| (side * u32::from(resolution.clamp(1, 100))).div_ceil(100));
        let is_reduced = size != textures::size(picture);
        let fits = |kept: &Attachments| textures::size(&kept.depth) == size && kept.upscaling.is_some() == is_reduced;
        let kept = self.attachments.iter().position(fits).map(|index| self.attachments.remove(index));
        let attachments = kept.unwrap_or_else(|| {
            let upscaling = is_reduced.then(|| {
                let usage = textures::INTERMEDIATE | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
                let small = textures::blank(gpu, "small stage", size, picture.texture().format(), 1, usage);
                Upscaling { group: bind::sampled(gpu, &shared.layouts, &small, &self.bilinear), small }
            });
            let target = upscaling.as_ref().map_or(picture, |it| &it.small);
            let edges = Edges::new(gpu, shared, target);
            let backdrops =
                Backdrops::new(gpu, shared, &self.bilinear, target, matches!(edges, Edges::Multisampled(_)));
            let samples = shared.look.samples();
            let depth = textures::blank(gpu, "depth", size, DEPTH, samples, TextureUsages::RENDER_ATTACHMENT);
            Attachments { depth, edges, backdrops, deferred: None, upscaling }
        });
        let target = attachments.upscaling.as_ref().map_or(picture, |it| &it.small).clone();
        let encoder = gpu.device.create_command_encoder(&Default::default());
        let lighting = frame.lighting.filter(|_| shared.pipelines.has_own_lights).unwrap_or_default();
        Drawing { frame, studio: Studio::new(frame, &lighting, size), encoder, target, attachments }
    }

    fn skin(&mut self, Drawing { frame, studio, encoder, .. }: &mut Drawing, timer: Option<&Timer>, jobs: &Jobs) {
        let pass = wgpu::ComputePassDescriptor { label: Some("skinning"), timestamp_writes: timer.map(Timer::start) };
        self.scene.arrange(&self.gpu, frame, studio, &mut encoder.begin_compute_pass(&pass), jobs);
        self.scene.begin_culling(&self.gpu, studio);
    }

    /// Also writes the studio's uniforms, which are complete once the shadow maps are fitted.
    fn draw_shadows(&mut self, Drawing { frame, studio, encoder, .. }: &mut Drawing) {
        let is_new_view = self.written.replace(studio.uniforms) != Some(studio.uniforms);
        if is_new_view {
            self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&studio.uniforms));
        }
        if !self.scene.shared.look.shadows || !(is_new_view || self.scene.have_casters_changed) {
            return;
        }
        if let Some(texels) = self.scene.draw_shadow_map(frame, studio) {
            textures::write_rows(&self.gpu, self.shadow_map.texture(), 0, texels);
        } else {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("shadows"),
                depth_stencil_attachment: Some(depth_attachment(&self.shadow_map, LoadOp::Clear(1.0), StoreOp::Store)),
                ..Default::default()
            });
            pass.set_bind_group(0, &self.studio, &[]);
            self.scene.draw(&self.gpu, &mut pass, &mut self.flush.clone(), &self.scene.lists.shadow);
        }
        self.scene.cull_floor(&self.gpu, frame, studio);
        let (lists, pipelines) = (&self.scene.lists, &self.scene.shared.pipelines);
        if !lists.floor.is_empty() {
            self.floor.draw(encoder, pipelines, lists.floor_texels, |pass| {
                pass.set_pipeline(&pipelines.floor_caster);
                pass.set_bind_group(0, &self.studio, &[]);
                self.scene.draw(&self.gpu, pass, &mut self.flush.clone(), &lists.floor);
            });
        }
    }

    /// Returns what the models' pass has still to draw behind them.
    fn draw_backdrop(&self, Drawing { frame, studio, encoder, target, attachments }: &mut Drawing) -> Behind {
        let (pipelines, lit) = (&self.scene.shared.pipelines, (&*studio, &self.lit_studio));
        let behind = attachments.backdrops.prepare(&self.gpu, encoder, &self.scene.shared, lit, frame, target);
        if !matches!(attachments.edges, Edges::Overlaid(_)) {
            return behind;
        }
        // The models get a clear sheet of samples, so the backdrop and the floor's shadows go beneath it now.
        let mut pass = paint_on(encoder, "backdrop", target, behind.load());
        attachments.backdrops.draw(&mut pass, &pipelines.alone, &self.lit_studio, behind);
        if !self.scene.lists.floor.is_empty() {
            pass.set_pipeline(&pipelines.alone.floor_shadow);
            pass.draw(0..6, 0..1);
        }
        Behind::Colour(wgpu::Color::TRANSPARENT)
    }

    fn draw_models(
        &mut self,
        Drawing { frame, studio, encoder, target, attachments }: &mut Drawing,
        behind: Behind,
        submission: Submission,
    ) {
        let (mut first, mut start) = (Some(behind), 0);
        // One pass on a GPU. With culling on the CPU there is one for each batch, drawn while the next is culled.
        let (mut pass, mut flush) = loop {
            if self.gpu.shortcuts.cpu_geometry && submission == Submission::Early {
                if first.is_some() {
                    drop(begin_picture(encoder, attachments, target, first.take(), false));
                }
                let next = self.gpu.device.create_command_encoder(&Default::default());
                self.gpu.queue.submit([std::mem::replace(encoder, next).finish()]);
            }
            self.scene.begin_batch();
            let mut end = self.scene.cull_picture(&self.gpu, frame, studio, start);
            while submission == Submission::None && end < self.scene.lists.solid.len() {
                end = self.scene.cull_picture(&self.gpu, frame, studio, end);
            }
            let is_last = end == self.scene.lists.solid.len();
            if let Some(visibility) = self.scene.visibility() {
                let deferred = attachments.deferred.get_or_insert_with(|| Deferred::new(&self.gpu, target));
                if let Some(mut pass) = deferred.begin(&self.gpu, &self.scene.shared, encoder, visibility) {
                    pass.set_bind_group(0, &self.lit_studio, &[]);
                    self.scene.shade_quads(&self.gpu, &mut pass, &self.scene.lists.solid[start..end]);
                }
            }
            let mut pass = begin_picture(encoder, attachments, target, first.take(), is_last);
            let mut flush = self.flush.clone();
            if let Some((deferred, pipeline)) =
                attachments.deferred.as_ref().zip(self.scene.shared.pipelines.placing.as_ref())
            {
                deferred.place(&mut pass, pipeline);
            }
            pass.set_bind_group(0, &self.lit_studio, &[]);
            self.scene.draw(&self.gpu, &mut pass, &mut flush, &self.scene.lists.solid[start..end]);
            if is_last {
                break (pass, flush);
            }
            start = end;
        };
        let (lists, pipelines) = (&self.scene.lists, &self.scene.shared.pipelines.behind);
        self.scene.draw_canvases(&self.gpu, &mut pass, &mut flush);
        attachments.backdrops.draw(&mut pass, pipelines, &self.lit_studio, behind);
        // On a sheet, shadows are needed only for a floor that is a model.
        if !lists.floor.is_empty() && (lists.has_floor || !matches!(attachments.edges, Edges::Overlaid(_))) {
            pass.set_pipeline(&pipelines.floor_shadow);
            pass.draw(0..6, 0..1);
        }
        self.scene.draw(&self.gpu, &mut pass, &mut flush, &lists.blended);
    }
}

/// Begins one of the picture's passes. The first is told what will be `behind` the models.
fn begin_picture<'a>(
    encoder: &'a mut CommandEncoder,
    attachments: &Attachments,
    target: &TextureView,
    behind: Option<Behind>,
    is_last: bool,
) -> wgpu::RenderPass<'a> {
    let until_last = if is_last { StoreOp::Discard } else { StoreOp::Store };
    let (view, resolve_target, store) = match &attachments.edges {
        Edges::Rough | Edges::Smoothed(_) | Edges::Analytic(..) => (target, None, StoreOp::Store),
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
    encoder: &'a mut CommandEncoder,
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

/// Covers the target with one triangle.
pub fn fill(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup) {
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
