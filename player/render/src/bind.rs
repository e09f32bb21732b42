//! The layouts of the shaders' bind groups. Bindings are numbered in the order given.

use wgpu::{BindingResource, BindingType, ShaderStages, TextureSampleType};

use crate::Gpu;

/// How many complexions one material can show at once.
pub(crate) const COMPLEXION_LAYERS: usize = 4;

pub struct Layouts {
    /// Group 0 of every render pass: the studio's uniforms, and in the last pass its shadow maps too.
    pub studio: wgpu::BindGroupLayout,
    pub lit_studio: wgpu::BindGroupLayout,
    /// Group 1.
    pub material: wgpu::BindGroupLayout,
    /// Group 1 for a toon material: the same, and more.
    pub toon: wgpu::BindGroupLayout,
    /// Group 2.
    pub actor: wgpu::BindGroupLayout,
    /// Group 1, in place of a material.
    pub canvas: wgpu::BindGroupLayout,
    pub skinning: wgpu::BindGroupLayout,
    /// One image alone, with a sampler, and multisampled.
    pub image: wgpu::BindGroupLayout,
    pub sampled: wgpu::BindGroupLayout,
    pub sheet: wgpu::BindGroupLayout,
    /// An image, and how its pixels are to be blended.
    pub blends: wgpu::BindGroupLayout,
    /// Group 3 of deferred shading, and of putting its colours in their places.
    pub quads: wgpu::BindGroupLayout,
    pub placing: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Layouts {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: false });
        let image = texture(TextureSampleType::Float { filterable: true });
        let sample_type = TextureSampleType::Float { filterable: false };
        let samples = BindingType::Texture { sample_type, view_dimension, multisampled: true };
        let table = texture(TextureSampleType::Uint);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let layout = |visibility, types: &[BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let (both, fragment) = (ShaderStages::VERTEX_FRAGMENT, ShaderStages::FRAGMENT);
        let material = [&[uniform][..], &[image, sampler].repeat(5)].concat();
        Layouts {
            studio: layout(both, &[uniform]),
            lit_studio: layout(both, &[uniform, texture(TextureSampleType::Depth), comparison, image, sampler]),
            material: layout(both, &material),
            toon: layout(both, &[&material[..], &[uniform, image, image, image]].concat()),
            actor: layout(both, &[&[uniform][..], &[image; COMPLEXION_LAYERS]].concat()),
            canvas: layout(both, &[uniform, image, sampler]),
            skinning: layout(ShaderStages::COMPUTE, &[table, table, storage]),
            image: layout(both, &[image]),
            sampled: layout(both, &[image, sampler]),
            sheet: layout(fragment, &[samples]),
            blends: layout(both, &[image, table]),
            quads: layout(fragment, &[table]),
            placing: layout(fragment, &[table, table, image]),
        }
    }
}

pub fn group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A group of [`Layouts::sampled`].
pub fn sampled(gpu: &Gpu, layouts: &Layouts, view: &wgpu::TextureView, sampler: &wgpu::Sampler) -> wgpu::BindGroup {
    group(gpu, &layouts.sampled, [BindingResource::TextureView(view), BindingResource::Sampler(sampler)])
}
