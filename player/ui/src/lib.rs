//! Subtitles and the frame-time overlay, drawn over a finished picture.
//!
//! This is egui without winit and without a clock, so that a recording shows exactly what a window does.

mod overlay;
mod subtitles;

use egui::{ClippedPrimitive, LayerId, RawInput, Rect, ViewportId, pos2, vec2};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
pub use overlay::FrameTimes;
use pml_model::{Frame, Subtitle};

pub struct Ui {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
    primitives: Vec<ClippedPrimitive>,
    /// What `primitives` show, unless they include the overlay, which changes with every frame.
    laid_out: Option<(Conditions, Vec<Subtitle>)>,
}

/// All but the words that the look of a subtitle depends on.
#[derive(Clone, Copy, PartialEq)]
struct Conditions {
    size: [u32; 2],
    scale: f32,
    names_speakers: bool,
}

impl Ui {
    /// `format` is that of the pictures to draw on.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Ui {
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        Ui {
            device: device.clone(),
            queue: queue.clone(),
            context: egui::Context::default(),
            renderer: egui_wgpu::Renderer::new(device, format, options),
            primitives: Vec::new(),
            laid_out: None,
        }
    }

    /// Submits the frame's subtitles, and the overlay if there are `times`. With neither it does nothing.
    ///
    /// `scale` is the display's pixels to a point. It sizes the overlay; subtitles go by the size of the picture.
    pub fn draw(&mut self, frame: &Frame, target: &wgpu::TextureView, scale: f32, times: Option<&FrameTimes>) {
        if frame.subtitles.is_empty() && times.is_none() {
            return;
        }
        let conditions = Conditions {
            size: [target.texture().width(), target.texture().height()],
            scale: if scale.is_finite() { scale.clamp(0.25, 8.0) } else { 1.0 },
            names_speakers: frame.instances.iter().filter(|instance| instance.is_character).count() > 1,
        };
        let screen = ScreenDescriptor { size_in_pixels: conditions.size, pixels_per_point: conditions.scale };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let is_laid_out = self.laid_out.as_ref().is_some_and(|last| last.0 == conditions && last.1 == frame.subtitles);
        if times.is_some() || !is_laid_out {
            self.lay_out(conditions, &frame.subtitles, times);
            self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, &self.primitives, &screen);
            self.laid_out = times.is_none().then(|| (conditions, frame.subtitles.clone()));
        }

        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let picture = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("ui"),
            color_attachments: &[Some(picture)],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &self.primitives, &screen);
        self.queue.submit([encoder.finish()]);
    }

    fn lay_out(&mut self, conditions: Conditions, subtitles: &[Subtitle], times: Option<&FrameTimes>) {
        let [width, height] = conditions.size.map(|side| side as f32 / conditions.scale);
        let picture = Rect::from_min_size(pos2(0.0, 0.0), vec2(width, height));
        let mut input = RawInput {
            screen_rect: Some(picture),
            max_texture_side: Some(self.device.limits().max_texture_dimension_2d.min(4096) as usize),
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(conditions.scale);
        let mut output = self.context.run_ui(input, |ui| {
            let painter = ui.ctx().layer_painter(LayerId::background());
            subtitles::paint(&painter, picture, subtitles, conditions.names_speakers);
            if let Some(times) = times {
                overlay::paint(&painter, picture, times);
            }
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.device, &self.queue, id, delta));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        self.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
    }
}
