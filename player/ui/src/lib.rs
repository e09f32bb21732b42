//! Subtitles, controls and panels, drawn over a finished picture.
//!
//! This is egui without winit and without a clock, so that a recording shows exactly what a window does.

pub mod affect;
mod controls;
mod frame_times;
mod inset;
pub mod minds;
mod notice;
mod palette;
mod raster;
mod side_panel;
mod subtitles;
mod text;
mod time_plot;
pub mod timeline;
mod title_slide;
pub mod why;

use std::sync::Arc;

use egui::{ClippedPrimitive, Event, PlatformOutput, Pos2, RawInput, Rect, ViewportId, vec2};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
pub use frame_times::FrameTimes;
pub use notice::show_notice;
use pml_messages::{DEFAULT_THEME, Entry, Frame, ShownControl, Subtitle, Theme};
pub use text::fonts::{list_system_fonts, system_has_glyph};
pub use time_plot::TimePlot;
pub use title_slide::draw_title;

use crate::controls::Controls;
use crate::inset::Inset;

pub struct Ui {
    device: wgpu::Device,
    queue: wgpu::Queue,
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
    primitives: Vec<ClippedPrimitive>,
    controls: Controls,
    /// What `primitives` show, unless they include panels, which change with every frame.
    laid_out: Option<Content>,
    /// When egui wants another pass though nothing has changed, on the input's clock.
    stale_at: f64,
    /// What the panels have left of the picture, in points.
    room: Rect,
    format: wgpu::TextureFormat,
    inset: Option<Inset>,
    /// The last frame's.
    theme: Option<Arc<Theme>>,
}

struct Content {
    conditions: Conditions,
    subtitles: Vec<Subtitle>,
    controls: Vec<ShownControl>,
}

/// What else a layout depends on.
#[derive(Clone, Copy, PartialEq)]
struct Conditions {
    /// In points.
    screen_rect: Option<Rect>,
    /// In pixels.
    size: [u32; 2],
    names_speakers: bool,
}

/// What has come of the user's input.
#[derive(Default)]
pub struct Response {
    pub entries: Vec<Entry>,
    /// `None` if nothing has changed.
    pub platform: Option<PlatformOutput>,
}

/// Adds panels at the edges. Controls and subtitles take the room that is left.
pub type Panels<'a> = Option<&'a mut dyn FnMut(&mut egui::Ui)>;

impl Ui {
    /// `format` is that of the pictures to draw on.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Ui {
        let context = egui::Context::default();
        text::fonts::install(&context, None);
        context.set_theme(egui::Theme::Dark);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        context.style_mut_of(egui::Theme::Dark, |style| {
            style.visuals.override_text_color = Some(palette::INK);
            style.visuals.text_cursor.stroke.color = palette::ACCENT;
            style.interaction.selectable_labels = false;
        });
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        Ui {
            device: device.clone(),
            queue: queue.clone(),
            context,
            renderer: egui_wgpu::Renderer::new(device, format, options),
            primitives: Vec::new(),
            controls: Controls::default(),
            laid_out: None,
            stale_at: 0.0,
            room: Rect::EVERYTHING,
            format,
            inset: None,
            theme: None,
        }
    }

    /// The context that input must be gathered for.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// From now on a tap on a text input brings up a keyboard.
    pub fn offer_keyboard(&mut self) {
        self.controls.offers_keyboard = true;
    }

    /// Where to draw the stage in place of a picture of `size`, while panels take a part of that.
    pub fn inset(&mut self, size: [u32; 2]) -> Option<wgpu::TextureView> {
        let room = self.room.size() * self.context.pixels_per_point();
        let wanted =
            [(room.x, size[0]), (room.y, size[1])].map(|(room, whole)| (room.round() as u32).clamp(1, whole.max(1)));
        let is_wanted = self.laid_out.is_none() && wanted != size;
        self.inset
            .take_if(|inset| !is_wanted || inset.size != wanted)
            .inspect(|old| self.renderer.free_texture(&old.id));
        if is_wanted && self.inset.is_none() {
            self.inset = Some(Inset::new(&self.device, &mut self.renderer, self.format, wanted));
        }
        self.inset.as_ref().map(|inset| inset.view.clone())
    }

    /// Whether a control or a panel was last drawn at this pixel.
    pub fn covers(&self, [x, y]: [f32; 2]) -> bool {
        let point = Pos2::new(x, y) / self.context.pixels_per_point();
        // A panel is resized by its edge, which reaches a little beyond it.
        let room = if self.laid_out.is_some() { self.room } else { self.room.shrink(5.0) };
        !room.contains(point) || self.controls.covered.iter().any(|card| card.contains(point))
    }

    /// Submits the frame's subtitles and controls, which go by the size of the picture, as a recording shows them.
    pub fn draw(&mut self, frame: &Frame, target: &wgpu::TextureView) {
        let size = vec2(target.texture().width() as f32, target.texture().height() as f32);
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
            max_texture_side: Some(self.device.limits().max_texture_dimension_2d.min(4096) as usize),
            time: Some(frame.time_ms / 1000.0),
            focused: false,
            ..RawInput::default()
        };
        self.interact(frame, target, input, None);
    }

    /// Like [`Ui::draw`], but for a user. The caller keeps the values that are entered, for the frames to come.
    pub fn interact(&mut self, frame: &Frame, target: &wgpu::TextureView, input: RawInput, panels: Panels) -> Response {
        let size = [target.texture().width(), target.texture().height()];
        let names_speakers = frame.instances.iter().filter(|instance| instance.is_character).count() > 1;
        let conditions = Conditions { screen_rect: input.screen_rect, size, names_speakers };
        if self.theme.as_ref().map(Arc::as_ptr) != frame.theme.as_ref().map(Arc::as_ptr) {
            (self.theme, self.stale_at) = (frame.theme.clone(), f64::NEG_INFINITY);
            text::fonts::set_font(&self.context, self.theme.as_ref().and_then(|theme| theme.font.as_ref()));
        }
        let is_current = |last: &Content| {
            last.conditions == conditions && last.subtitles == frame.subtitles && last.controls == frame.controls
        };
        let is_calm = panels.is_none() && input.events.is_empty() && input.time.unwrap_or(0.0) < self.stale_at;
        let (mut response, mut freed) = (Response::default(), Vec::new());
        let is_new = !(is_calm && self.laid_out.as_ref().is_some_and(is_current));
        if is_new {
            let content = Content { conditions, subtitles: frame.subtitles.clone(), controls: frame.controls.clone() };
            response = self.lay_out(content, input, panels, &mut freed);
        }
        if !self.primitives.is_empty() {
            self.submit(target, size, is_new);
        }
        freed.iter().for_each(|id| self.renderer.free_texture(id));
        response
    }

    fn lay_out(
        &mut self,
        mut content: Content,
        input: RawInput,
        mut panels: Panels,
        freed: &mut Vec<egui::TextureId>,
    ) -> Response {
        let (mut entries, mut platform, mut shapes) = (Vec::new(), PlatformOutput::default(), Vec::new());
        let mut batches = input.events.chunk_by(share_a_pass);
        let mut batch = Some(batches.next().unwrap_or_default());
        while let Some(events) = batch {
            let (known, viewports) = (entries.len(), input.viewports.clone());
            let RawInput { screen_rect, max_texture_side, time, focused, .. } = input;
            let part = RawInput {
                events: events.to_vec(),
                viewports,
                screen_rect,
                max_texture_side,
                time,
                focused,
                ..RawInput::default()
            };
            let mut output = self.context.run_ui(part, |ui| {
                panels.iter_mut().for_each(|panels| panels(ui));
                self.room = ui.available_rect_before_wrap();
                self.inset.iter().for_each(|inset| inset.paint(ui.painter(), self.room));
                let theme = self.theme.as_deref().unwrap_or(&DEFAULT_THEME);
                self.controls.show(ui, self.room, &content.controls, theme, &mut entries);
                subtitles::paint(
                    ui.painter(),
                    self.room,
                    &self.controls.covered,
                    &content.subtitles,
                    content.conditions.names_speakers,
                    &theme.subtitles,
                );
            });
            for (id, deltas) in output.textures_delta.set.drain() {
                deltas.iter().for_each(|delta| self.renderer.update_texture(&self.device, &self.queue, id, delta));
            }
            freed.extend(output.textures_delta.free.drain());
            let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay.as_secs_f64());
            self.stale_at = time.unwrap_or(0.0) + delay.unwrap_or(0.0);
            platform.append(output.platform_output);
            shapes = output.shapes;
            for entry in &entries[known..] {
                let Entry::Value(id, value) = entry else { continue };
                content.controls.iter_mut().filter(|it| it.control.id == *id).for_each(|it| it.value = value.clone());
                self.stale_at = 0.0;
            }
            batch = batches.next();
        }
        self.primitives = self.context.tessellate(shapes, self.context.pixels_per_point());
        self.laid_out = (panels.is_none() && self.inset.is_none()).then_some(content);
        Response { entries, platform: Some(platform) }
    }

    fn submit(&mut self, target: &wgpu::TextureView, size_in_pixels: [u32; 2], is_new: bool) {
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: self.context.pixels_per_point() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if is_new {
            self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, &self.primitives, &screen);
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
}

/// A pass takes in one press with the text that it types, so that a slow frame loses none of several.
fn share_a_pass(last: &Event, next: &Event) -> bool {
    let is_key = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
    let is_press = is_key(last) || matches!(last, Event::PointerButton { .. });
    !is_key(next) && (!is_press || matches!(next, Event::Text(_)))
}
