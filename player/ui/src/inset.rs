//! The stage's picture, while panels leave it only a part of the window.

use egui::{Color32, Painter, Rect, TextureId, pos2};
use wgpu::TextureUsages as Usages;

pub(crate) struct Inset {
    pub size: [u32; 2],
    pub view: wgpu::TextureView,
    pub id: TextureId,
}

impl Inset {
    pub fn new(
        device: &wgpu::Device,
        renderer: &mut egui_wgpu::Renderer,
        format: wgpu::TextureFormat,
        size: [u32; 2],
    ) -> Inset {
        // egui wants the bytes as they are stored.
        let stored = format.remove_srgb_suffix();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("inset"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            // The renderer copies to and from its target.
            usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST,
            view_formats: &[stored],
        });
        let read = texture.create_view(&wgpu::TextureViewDescriptor { format: Some(stored), ..Default::default() });
        let id = renderer.register_native_texture(device, &read, wgpu::FilterMode::Nearest);
        Inset { size, view: texture.create_view(&Default::default()), id }
    }

    pub fn paint(&self, painter: &Painter, room: Rect) {
        painter.image(self.id, room, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
}
