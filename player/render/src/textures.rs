//! Textures and samplers. An image is uploaded once, and freed when nobody else holds it any more.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use pml_characters::{Image, Texture, Wrap};
use wgpu::{FilterMode, MipmapFilterMode, TextureFormat, TextureUsages, TextureView};

use crate::{
    Gpu, Quality,
    workshop::{Workshop, lock},
};

/// Drawn to, then sampled.
pub const INTERMEDIATE: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);
/// Written by the CPU, then sampled.
pub const UPLOADED: TextureUsages = TextureUsages::COPY_DST.union(TextureUsages::TEXTURE_BINDING);

/// On a software adapter an upload larger than this is waited for, or the copies on their way would pile up to as much
/// memory again as the textures take.
const STAGED_BYTES: u64 = 4 << 20;

/// Clones share the textures, across threads and looks.
#[derive(Clone)]
pub struct Textures {
    caches: Arc<Mutex<Caches>>,
    /// Fills the bindings that a shader does not read; transparent black.
    pub unused: TextureView,
}

#[derive(Default)]
struct Caches {
    /// By address, which the weak reference keeps from being reused.
    images: HashMap<usize, (Weak<Image>, TextureView)>,
    /// Those that a workshop has been given.
    ordered: HashMap<usize, Weak<Image>>,
    samplers: HashMap<([Wrap; 2], bool, bool), wgpu::Sampler>,
}

impl Textures {
    pub fn new(gpu: &Gpu) -> Textures {
        Textures {
            caches: Arc::default(),
            unused: blank(gpu, "unused", [1, 1], TextureFormat::Rgba8Unorm, 1, UPLOADED),
        }
    }

    pub fn view(&self, gpu: &Gpu, image: &Arc<Image>) -> TextureView {
        let address = Arc::as_ptr(image).addr();
        if let Some((_, view)) = lock(&self.caches).images.get(&address) {
            return view.clone();
        }
        // Not under the lock, for which frames would wait.
        let view = upload(gpu, image);
        if gpu.is_software() && bytes(&view) > STAGED_BYTES {
            gpu.queue.submit([]);
            // A fault shows at the frame's own check.
            gpu.wait().ok();
        }
        lock(&self.caches).images.entry(address).or_insert((Arc::downgrade(image), view)).1.clone()
    }

    /// As [`Textures::view`], but with a workshop it is `None` until that has uploaded the image.
    pub fn view_soon(&self, gpu: &Gpu, image: &Arc<Image>, workshop: Option<&Workshop>) -> Option<TextureView> {
        let Some(workshop) = workshop else { return Some(self.view(gpu, image)) };
        let address = Arc::as_ptr(image).addr();
        let mut caches = lock(&self.caches);
        if let Some((_, view)) = caches.images.get(&address) {
            return Some(view.clone());
        }
        let is_new = caches.ordered.insert(address, Arc::downgrade(image)).is_none();
        drop(caches);
        if is_new {
            let (textures, gpu, image) = (self.clone(), gpu.clone(), Arc::clone(image));
            workshop.run(move || drop(textures.view(&gpu, &image)));
        }
        None
    }

    pub fn sampler(&self, gpu: &Gpu, texture: Option<Texture>, quality: Quality) -> wgpu::Sampler {
        let (wrap, pixelated) = texture.map_or(([Wrap::Clamp; 2], false), |texture| (texture.wrap, texture.pixelated));
        let best = quality == Quality::High;
        let make = || {
            let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
                Wrap::Repeat => wgpu::AddressMode::Repeat,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            });
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if pixelated { FilterMode::Nearest } else { FilterMode::Linear },
                min_filter: FilterMode::Linear,
                mipmap_filter: if best { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
                // On lavapipe anisotropic filtering takes half as long again for a whole frame.
                anisotropy_clamp: if best && !pixelated && !gpu.is_software() { 8 } else { 1 },
                ..Default::default()
            })
        };
        lock(&self.caches).samplers.entry((wrap, pixelated, best)).or_insert_with(make).clone()
    }

    pub fn free_unused(&self) {
        lock(&self.caches).images.retain(|_, (image, _)| image.strong_count() > 0);
        lock(&self.caches).ordered.retain(|_, image| image.strong_count() > 0);
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.caches).images.values().map(|(_, view)| bytes(view)).sum()
    }
}

/// Of an image with its mipmaps.
pub fn bytes(view: &TextureView) -> u64 {
    size(view).map(u64::from).iter().product::<u64>() * 16 / 3
}

/// Colours stay sRGB-encoded and the shaders decode them: a software rasteriser then filters in 8-bit integers.
pub fn upload(gpu: &Gpu, image: &Image) -> TextureView {
    let size = [image.width(), image.height()];
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: size[0].max(size[1]).ilog2() + 1,
        ..descriptor("image", size, TextureFormat::Rgba8Unorm, UPLOADED)
    });
    overwrite(gpu, &texture, image);
    texture.create_view(&Default::default())
}

/// The texture must have the image's size.
pub fn overwrite(gpu: &Gpu, texture: &wgpu::Texture, image: &Image) {
    image.each_level(|level, pixels| write_rows(gpu, texture, level, pixels));
}

/// Writes whole rows, from the top.
pub fn write_rows(gpu: &Gpu, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
    let width = (texture.width() >> mip_level).max(1);
    let row = width * texture.format().block_copy_size(None).unwrap_or(4);
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None },
        wgpu::Extent3d { width, height: (bytes.len() / row as usize) as u32, depth_or_array_layers: 1 },
    );
}

pub fn blank(
    gpu: &Gpu,
    label: &str,
    size: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> TextureView {
    let descriptor = wgpu::TextureDescriptor { sample_count, ..descriptor(label, size, format, usage) };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

pub fn size(view: &TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

fn descriptor(
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
