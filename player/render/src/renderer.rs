//! The passes of one frame: skinning, the key light's shadows, the floor's shadows, the picture, its edges.

use glam::Vec3;
use pml_model::{Backdrop, Frame};
use wgpu::{BindingResource, BufferUsages, LoadOp, StoreOp, TextureFormat, TextureUsages, TextureView};

use crate::{
    Antialiasing, Gpu, Look, Wishes, bind,
    enlargement::Enlargement,
    floor::Floor,
    governor::Governor,
    pipelines::{self, DEPTH},
    scene::Scene,
    set::Set,
    smoothing::Smoothing,
    studio::{self, Studio},
    textures,
    timer::Timer,
};

pub struct Renderer {
    gpu: Gpu,
    format: TextureFormat,
    look: Look,
    governor: Option<Governor>,
    enlargement: Option<Enlargement>,
    scene: Scene,
    floor: Floor,
    shadow_map: TextureView,
    bilinear: wgpu::Sampler,
    uniforms: wgpu::Buffer,
    studio: wgpu::BindGroup,
    lit_studio: wgpu::BindGroup,
    attachments: Option<Attachments>,
    timer: Option<Timer>,
}

/// What must match the picture's size.
struct Attachments {
    depth: TextureView,
    edges: Edges,
    set: Set,
}

/// What is left to do behind the models.
#[derive(Clone, Copy, PartialEq)]
enum Behind {
    Colour([f32; 3]),
    Seamless,
    Set,
    /// The target holds the set already.
    Nothing,
}

/// A background whose channels lie further apart than this is a chroma key, which shadows would spoil.
const KEY_SATURATION: f32 = 0.6;

enum Edges {
    Rough,
    Multisampled(TextureView),
    Smoothed(Smoothing),
}

impl Renderer {
    /// `format` is that of the pictures: [`Screen::format`](crate::Screen::format) or
    /// [`Offscreen::FORMAT`](crate::Offscreen::FORMAT).
    pub fn new(gpu: &Gpu, format: TextureFormat, look: impl Into<Look>) -> Renderer {
        let look = look.into();
        let scene = Scene::new(gpu, format, look);
        let floor = Floor::new(gpu, &scene.layouts.blur);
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
        Renderer {
            studio: bind::group(gpu, &scene.layouts.studio, [uniforms.as_entire_binding()]),
            lit_studio: bind::group(gpu, &scene.layouts.lit_studio, lit),
            gpu: gpu.clone(),
            format,
            look,
            governor: None,
            enlargement: None,
            scene,
            floor,
            shadow_map,
            bilinear,
            uniforms,
            attachments: None,
            timer: None,
        }
    }

    /// Unless `wishes` name a level, the look follows the times that [`Renderer::pace`] is told.
    pub fn automatic(gpu: &Gpu, format: TextureFormat, wishes: Wishes) -> Renderer {
        let governor = wishes.quality.is_none().then(|| Governor::new(wishes, gpu.is_software()));
        let look = governor.as_ref().map_or(wishes.at_leisure(), Governor::look);
        Renderer { governor, ..Renderer::new(gpu, format, look) }
    }

    pub fn look(&self) -> Look {
        self.look
    }

    /// The next frame is a slow one, as pipelines are built and models uploaded anew.
    pub fn set_look(&mut self, look: impl Into<Look>) {
        let look = look.into();
        self.look.resolution = look.resolution;
        if look != self.look {
            let (timer, governor) = (self.timer.take(), self.governor.take());
            *self = Renderer { timer, governor, ..Renderer::new(&self.gpu, self.format, look) };
        }
    }

    /// Tells automatic quality how long the last frame took, without any sleep before it.
    pub fn pace(&mut self, frame_ms: f64) {
        let Some(governor) = &mut self.governor else { return };
        governor.observe(frame_ms as f32);
        let look = governor.look();
        if look != self.look {
            log::info!("drawing at {look}");
            self.set_look(look);
        }
    }

    /// Tells automatic quality that frames wait for a display with this interval.
    pub fn set_display_ms(&mut self, display_ms: f64) {
        self.governor.iter_mut().for_each(|governor| governor.set_display_ms(display_ms as f32));
    }

    /// Whether automatic quality has judged the present look and kept it. Always true of a named level.
    pub fn is_settled(&self) -> bool {
        self.governor.as_ref().is_none_or(Governor::is_settled)
    }

    /// Whether frames are timed for [`Renderer::gpu_ms`].
    pub fn measure_gpu(&mut self, on: bool) {
        self.timer = on.then(|| Timer::new(&self.gpu)).flatten();
    }

    /// Waits for the last frame and gives its time on the device. `None` unless it was measured and the adapter can.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.timer.as_ref()?.milliseconds(&self.gpu)
    }

    /// About how much of the device's memory the models and their textures take, in bytes.
    ///
    /// A model is uploaded when a frame first shows it, and freed by the first frame after its last `Arc` is dropped.
    pub fn model_bytes(&self) -> u64 {
        self.scene.bytes()
    }

    /// Submits the frame, all but its subtitles, and does not wait for it. `target` may change size at any time.
    pub fn draw(&mut self, frame: &Frame, picture: &TextureView) {
        let size = Enlargement::reduced(textures::size(picture), self.look.resolution);
        let kept = self.enlargement.take().filter(|kept| textures::size(&kept.small) == size);
        let enlargement = (size != textures::size(picture)).then(|| {
            let layout = &self.scene.layouts.smoothing;
            kept.unwrap_or_else(|| Enlargement::new(&self.gpu, layout, &self.bilinear, size, self.format))
        });
        let target = enlargement.as_ref().map_or(picture, |enlargement| &enlargement.small);
        let mut studio = Studio::new(&frame.view, size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.scene.admit(&self.gpu, frame);
        let timestamp_writes = self.timer.as_ref().map(Timer::start);
        let mut skinning =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("skinning"), timestamp_writes });
        self.scene.arrange(&self.gpu, frame, &mut studio, &mut skinning);
        drop(skinning);
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&studio.uniforms));

        if frame.background.map(Vec3::from).is_some_and(|it| it.max_element() - it.min_element() > KEY_SATURATION) {
            self.scene.lists.floor.clear();
        }
        if self.look.shadows {
            self.draw_shadows(&mut encoder);
        }
        let kept = self.attachments.take().filter(|attachments| textures::size(&attachments.depth) == size);
        let mut attachments = kept.unwrap_or_else(|| self.make_attachments(target));
        let behind = match (frame.background, frame.backdrop) {
            (Some(colour), _) => Behind::Colour(colour),
            (None, Backdrop::Seamless) => Behind::Seamless,
            (None, Backdrop::Studio(world_from_set)) => {
                let (set, pipelines) = (&mut attachments.set, &self.scene.pipelines);
                let is_there = set.prepare(&self.gpu, &mut encoder, pipelines, &studio, world_from_set, target);
                if is_there { Behind::Nothing } else { Behind::Set }
            }
        };
        self.draw_picture(&mut encoder, &attachments, target, behind);
        if let Edges::Smoothed(smoothing) = &attachments.edges {
            smoothing.apply(&mut encoder, &self.scene.pipelines.smoothing, target, &self.scene.lists.covered);
        }
        if let Some(enlargement) = &enlargement {
            enlargement.apply(&mut encoder, &self.scene.pipelines.enlarge_stage, picture);
        }
        (self.attachments, self.enlargement) = (Some(attachments), enlargement);
        if let Some(timer) = &self.timer {
            timer.stop(&mut encoder);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn make_attachments(&self, target: &TextureView) -> Attachments {
        let (size, samples) = (textures::size(target), self.look.samples());
        let make =
            |format| textures::blank(&self.gpu, "picture", size, format, samples, TextureUsages::RENDER_ATTACHMENT);
        let edges = match self.look.antialiasing {
            Antialiasing::Off => Edges::Rough,
            Antialiasing::Smoothing => {
                Edges::Smoothed(Smoothing::new(&self.gpu, &self.scene.layouts.smoothing, &self.bilinear, target))
            }
            Antialiasing::Multisampling => Edges::Multisampled(make(self.format)),
        };
        let set = Set::new(&self.gpu, &self.scene.layouts, &self.bilinear, target, samples);
        Attachments { depth: make(DEPTH), edges, set }
    }

    fn draw_shadows(&self, encoder: &mut wgpu::CommandEncoder) {
        let Scene { lists, pipelines, .. } = &self.scene;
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
        behind: Behind,
    ) {
        let Scene { lists, pipelines, .. } = &self.scene;
        let decode = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = if let Behind::Colour(colour) = behind { colour.map(f64::from) } else { [0.0; 3] };
        let [r, g, b] = if pipelines::wants_linear(self.format) { [r, g, b].map(decode) } else { [r, g, b] };
        let (view, resolve_target, store) = match &attachments.edges {
            Edges::Multisampled(multisampled) => (multisampled, Some(target), StoreOp::Discard),
            Edges::Rough | Edges::Smoothed(_) => (target, None, StoreOp::Store),
        };
        let load =
            if behind == Behind::Nothing { LoadOp::Load } else { LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }) };
        let ops = wgpu::Operations { load, store };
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
        match behind {
            Behind::Seamless => {
                pass.set_pipeline(&pipelines.backdrop);
                pass.draw(0..3, 0..1);
            }
            Behind::Set => {
                attachments.set.draw(&mut pass, pipelines);
                pass.set_bind_group(0, &self.lit_studio, &[]);
            }
            Behind::Colour(_) | Behind::Nothing => {}
        }
        if !lists.floor.is_empty() {
            pass.set_pipeline(&pipelines.floor_shadow);
            pass.draw(0..6, 0..1);
        }
        self.scene.draw(&mut pass, &lists.blended);
    }
}

fn depth_attachment(view: &TextureView, far: f32, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(far), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
