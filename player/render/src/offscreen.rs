//! A picture that is drawn without a window and read back.

use std::sync::Mutex;

use wgpu::{BufferUsages, TextureUsages};

use crate::{Gpu, RenderError, jobs::lock, textures};

#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    view: wgpu::TextureView,
    /// Buffers that pictures have been read from, to be used again.
    spare: Mutex<Vec<wgpu::Buffer>>,
}

/// A picture on its way from the device.
pub struct Readback {
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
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
        gpu.check()?;
        Ok(Offscreen { gpu: gpu.clone(), view, spare: Mutex::default() })
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    pub fn size(&self) -> [u32; 2] {
        textures::size(&self.view)
    }

    /// Waits for the picture and replaces `rgba` with it: 8-bit sRGB premultiplied by alpha, top row first.
    pub fn read(&self, rgba: &mut Vec<u8>) -> Result<(), RenderError> {
        self.end_reading(self.begin_reading(), rgba)
    }

    /// Has the picture copied once it is drawn, and does not wait. The next may be drawn at once.
    pub fn begin_reading(&self) -> Readback {
        let texture = self.view.texture();
        let row = padded_row(texture.width());
        let (bytes, usage) =
            (row as usize * texture.height() as usize, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let buffer = lock(&self.spare).pop().unwrap_or_else(|| self.gpu.buffer("readback", bytes, usage));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        Readback { submission: self.gpu.queue.submit([encoder.finish()]), buffer }
    }

    /// As [`Offscreen::read`], but it waits for no later picture.
    pub fn end_reading(
        &self,
        Readback { buffer, submission }: Readback,
        rgba: &mut Vec<u8>,
    ) -> Result<(), RenderError> {
        let width = self.view.texture().width();
        self.gpu.read(&buffer, Some(submission), |bytes| {
            rgba.clear();
            for row in bytes.chunks_exact(padded_row(width) as usize) {
                rgba.extend_from_slice(&row[..width as usize * 4]);
            }
        })?;
        lock(&self.spare).push(buffer);
        Ok(())
    }
}

fn padded_row(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
