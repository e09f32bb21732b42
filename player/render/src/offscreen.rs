//! A picture that is drawn without a window and read back.

use wgpu::{BufferUsages, TextureUsages};

use crate::{Gpu, RenderError, textures};

#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    view: wgpu::TextureView,
    readback: wgpu::Buffer,
}

impl Offscreen {
    /// The shaders write sRGB values themselves, which a software rasteriser does faster than an sRGB format.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Offscreen, RenderError> {
        // Multisampled colour and depth take 32 bytes a pixel: 2 GB at this size.
        let most = gpu.device.limits().max_texture_dimension_2d.min(8192);
        if width.min(height) == 0 || width.max(height) > most {
            return Err(RenderError::Size { width, height, most });
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let view = textures::blank(gpu, "offscreen", [width, height], Self::FORMAT, 1, usage);
        let bytes = padded_row(width) as usize * height as usize;
        let readback = gpu.buffer("readback", bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        gpu.check()?;
        Ok(Offscreen { gpu: gpu.clone(), view, readback })
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    pub fn size(&self) -> [u32; 2] {
        textures::size(&self.view)
    }

    /// Waits for the picture and replaces `rgba` with it: 8-bit sRGB premultiplied by alpha, top row first.
    pub fn read(&self, rgba: &mut Vec<u8>) -> Result<(), RenderError> {
        let texture = self.view.texture();
        let row = padded_row(texture.width());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.read(&self.readback, |bytes| {
            rgba.clear();
            for row in bytes.chunks_exact(row as usize) {
                rgba.extend_from_slice(&row[..texture.width() as usize * 4]);
            }
        })
    }
}

fn padded_row(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
