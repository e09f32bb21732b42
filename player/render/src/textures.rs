//! Textures and samplers. An image is uploaded once, and freed when nobody else holds it any more.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use glam::UVec2;
use pml_characters::{Image, Texture, Wrap};
use wgpu::{FilterMode, MipmapFilterMode, TextureFormat, TextureUsages, TextureView};

use crate::{
    Gpu, Quality,
    jobs::{Jobs, Pending, lock},
    shortcuts::cutout::AlphaMap,
};

/// Drawn to, then sampled.
pub(crate) const INTERMEDIATE: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);
/// Written by the CPU, then sampled.
pub(crate) const UPLOADED: TextureUsages = TextureUsages::COPY_DST.union(TextureUsages::TEXTURE_BINDING);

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
    /// The images that a job has been started for.
    uploading: HashMap<usize, (Weak<Image>, Pending<()>)>,
    alphas: HashMap<usize, (Weak<Image>, Arc<AlphaMap>)>,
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
        self.view_from(gpu, image, 0)
    }

    /// The first of the image's mipmaps that is on the device.
    pub fn first_level(&self, image: &Arc<Image>) -> Option<u32> {
        let caches = lock(&self.caches);
        caches.images.get(&Arc::as_ptr(image).addr()).map(|(_, view)| first_level(image, view.texture()))
    }

    /// With the mipmaps from `level` on. Larger ones are not uploaded for it, and not read if they have been.
    pub fn view_from(&self, gpu: &Gpu, image: &Arc<Image>, level: u32) -> TextureView {
        let address = Arc::as_ptr(image).addr();
        if let Some((_, view)) = lock(&self.caches).images.get(&address) {
            match level.checked_sub(first_level(image, view.texture())) {
                Some(0) => return view.clone(),
                Some(base_mip_level) => {
                    return view
                        .texture()
                        .create_view(&wgpu::TextureViewDescriptor { base_mip_level, ..Default::default() });
                }
                None => {}
            }
        }
        // Not under the lock, for which frames would wait.
        let view = upload(gpu, image, level);
        if gpu.shortcuts.small_textures && bytes(&view) > STAGED_BYTES {
            gpu.queue.submit([]);
            // A fault shows at the frame's own check.
            gpu.wait().ok();
        }
        lock(&self.caches).images.insert(address, (Arc::downgrade(image), view.clone()));
        view
    }

    pub fn alpha(&self, image: &Arc<Image>) -> Arc<AlphaMap> {
        let address = Arc::as_ptr(image).addr();
        if let Some((_, map)) = lock(&self.caches).alphas.get(&address) {
            return Arc::clone(map);
        }
        let mut map = None;
        image.each_level(0, |pixels| {
            _ = map.get_or_insert_with(|| AlphaMap::new([image.width(), image.height()], pixels))
        });
        let map = Arc::new(map.unwrap_or_else(AlphaMap::solid));
        lock(&self.caches).alphas.insert(address, (Arc::downgrade(image), Arc::clone(&map)));
        map
    }

    /// As [`Textures::view`], but `None` until a job has uploaded the image.
    pub(crate) fn view_soon(&self, gpu: &Gpu, image: &Arc<Image>, jobs: &Jobs) -> Option<TextureView> {
        let address = Arc::as_ptr(image).addr();
        if !lock(&self.caches).uploading.contains_key(&address) {
            let (textures, gpu, source) = (self.clone(), gpu.clone(), Arc::clone(image));
            let upload = jobs.spawn(move || drop(textures.view(&gpu, &source)));
            lock(&self.caches).uploading.insert(address, (Arc::downgrade(image), upload));
        }
        lock(&self.caches).images.get(&address).map(|(_, view)| view.clone())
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
                anisotropy_clamp: if best && !pixelated && !gpu.shortcuts.no_anisotropy { 8 } else { 1 },
                ..Default::default()
            })
        };
        lock(&self.caches).samplers.entry((wrap, pixelated, best)).or_insert_with(make).clone()
    }

    pub(crate) fn free_unused(&self) {
        lock(&self.caches).images.retain(|_, (image, _)| image.strong_count() > 0);
        lock(&self.caches).alphas.retain(|_, (image, _)| image.strong_count() > 0);
        lock(&self.caches).uploading.retain(|_, (image, _)| image.strong_count() > 0);
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.caches).images.values().map(|(_, view)| bytes(view)).sum()
    }
}

/// Of an image with its mipmaps.
pub fn bytes(view: &TextureView) -> u64 {
    size(view).map(u64::from).iter().product::<u64>() * 16 / 3
}

/// Uploads the mipmaps from `level` on.
/// Colours stay sRGB-encoded and the shaders decode them: a software rasteriser then filters in 8-bit integers.
pub(crate) fn upload(gpu: &Gpu, image: &Image, level: u32) -> TextureView {
    let size = [image.width() >> level, image.height() >> level];
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: size[0].max(size[1]).ilog2() + 1,
        ..descriptor("image", size, TextureFormat::Rgba8Unorm, UPLOADED)
    });
    overwrite(gpu, &texture, image);
    texture.create_view(&Default::default())
}

/// The texture must have the size of one of the image's mipmaps.
pub(crate) fn overwrite(gpu: &Gpu, texture: &wgpu::Texture, image: &Image) {
    let mut level = 0;
    image.each_level(first_level(image, texture), |pixels| {
        write_rows(gpu, texture, level, pixels);
        level += 1;
    });
}

/// Which of the image's mipmaps the texture begins with.
fn first_level(image: &Image, texture: &wgpu::Texture) -> u32 {
    (image.width() / texture.width()).ilog2()
}

/// Writes the part between two corners, given all the `texels` in rows of some `width`.
pub(crate) fn write_rectangle<T: bytemuck::Pod>(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    (texels, width): (&[T], usize),
    [low, high]: [UVec2; 2],
) {
    let bytes = bytemuck::cast_slice(&texels[low.y as usize * width + low.x as usize..]);
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: low.x, y: low.y, z: 0 }, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((width * size_of::<T>()) as u32),
            rows_per_image: None,
        },
        wgpu::Extent3d { width: high.x - low.x, height: high.y - low.y, depth_or_array_layers: 1 },
    );
}

/// Writes whole rows, from the top.
pub(crate) fn write_rows(gpu: &Gpu, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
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
