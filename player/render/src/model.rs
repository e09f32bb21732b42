//! A model on the device, shared by all who wear it.

use std::cell::OnceCell;
use std::convert::Infallible;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use pml_characters::{Canvas, Geometry, Model, Surface};
use wgpu::BufferUsages;

use crate::{
    Gpu, instance::GpuInstance, jobs::Jobs, material::GpuMaterial, mip_streaming::StreamedMaps, scene::Shared,
    skinning::Rest,
};

/// The part of a vertex that no pose changes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Attributes {
    uv: [f32; 4],
    /// The square roots of red, green and blue, which spends the bits on dark shades; then alpha.
    colour: [u8; 4],
}

/// Dyed copies of a model share it.
pub struct GpuGeometry {
    /// Keeps the address from being reused.
    _source: Weak<Geometry>,
    pub rest: Rest,
    pub paint: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    /// For each mesh, the joints whose bounds hold it.
    pub joints_of_mesh: Vec<Vec<u16>>,
}

pub struct GpuModel {
    /// Keeps the address from being reused, and tells when the model is gone.
    pub source: Weak<Model>,
    pub geometry: Arc<GpuGeometry>,
    pub materials: Vec<GpuMaterial>,
    /// The smallest size of a pixel that its mipmaps have been chosen for, in its own units.
    pub pixel: f32,
    /// The meshes, with those first that are likely to hide others.
    pub order: Vec<usize>,
    /// Looked for when a picture is first shown.
    pub canvas: OnceCell<Option<Canvas>>,
    /// One for each instance on stage, and how many of them this frame has taken.
    pub actors: Vec<GpuInstance>,
    pub actors_taken: usize,
}

impl GpuGeometry {
    fn new(gpu: &Gpu, geometry: &Arc<Geometry>) -> GpuGeometry {
        let paint: Vec<_> = (geometry.vertices.iter())
            .map(|vertex| {
                let [r, g, b, a] = vertex.colour;
                let colour = [r.sqrt(), g.sqrt(), b.sqrt(), a].map(|channel| (channel * 255.0 + 0.5) as u8);
                Attributes { uv: bytemuck::cast(vertex.uv), colour }
            })
            .collect();
        let joints_of_mesh = geometry.meshes.iter().map(|mesh| {
            let corners = geometry.triangles(mesh).as_flattened().iter();
            let mut joints: Vec<_> = corners.map(|&corner| geometry.vertices[corner as usize].joints[0]).collect();
            // Neighbours mostly share a joint, so this leaves little to sort.
            joints.dedup();
            joints.sort_unstable();
            joints.dedup();
            joints
        });
        GpuGeometry {
            _source: Arc::downgrade(geometry),
            rest: Rest::new(gpu, geometry),
            paint: gpu.buffer_with("paint", bytemuck::cast_slice(&paint), BufferUsages::VERTEX),
            indices: gpu.buffer_with("indices", bytemuck::cast_slice(&geometry.indices), BufferUsages::INDEX),
            joints_of_mesh: joints_of_mesh.collect(),
        }
    }
}

impl GpuModel {
    /// `pixel` is the size of one, in the model's units.
    pub fn new(gpu: &Gpu, shared: &Shared, model: &Arc<Model>, pixel: f32) -> GpuModel {
        let Shared { look, pipelines, geometries, .. } = shared;
        let geometry = &model.geometry;
        let upload = || Ok::<_, Infallible>(Arc::new(GpuGeometry::new(gpu, geometry)));
        let Ok(uploaded) = geometries.get_or_make(Arc::as_ptr(geometry).addr(), upload);
        let materials: Vec<_> = (model.materials.iter().zip(StreamedMaps::of(gpu, model, look.quality, pixel)))
            .map(|(material, maps)| GpuMaterial::new(gpu, shared, material, &model.images, maps))
            .collect();
        let mut order: Vec<_> = (0..geometry.meshes.len()).collect();
        order.sort_by_key(|&mesh| layer(model.materials[geometry.meshes[mesh].material].surface));
        order.sort_by_key(|&mesh| model.materials[geometry.meshes[mesh].material].toon.as_ref().map(|it| it.queue));
        model.materials.iter().zip(&materials).for_each(|(material, it)| pipelines.prepare(gpu, material, it.shading));
        GpuModel {
            source: Arc::downgrade(model),
            geometry: uploaded,
            pixel,
            materials,
            order,
            canvas: OnceCell::new(),
            actors: Vec::new(),
            actors_taken: 0,
        }
    }

    /// Ends a frame: gives each material the mipmaps that it has been shown to need.
    pub fn stream_mipmaps(&mut self, gpu: &Gpu, shared: &Shared, jobs: &Jobs) {
        for (index, material) in self.materials.iter_mut().enumerate() {
            if let Some(pixel) = material.maps.update(gpu, &shared.textures, jobs)
                && let Some(model) = self.source.upgrade()
            {
                self.pixel = self.pixel.min(pixel);
                material.bind_again(gpu, shared, &model.materials[index], &model.images);
            }
        }
    }

    /// Without its textures, which models may share, and with its share of its geometry.
    pub fn bytes(&self) -> u64 {
        let posed: u64 = self.actors.iter().map(|actor| actor.posed.vertices.size()).sum();
        let pictures: u64 = self.actors.iter().flat_map(|actor| &actor.shown).map(|shown| shown.bytes()).sum();
        let GpuGeometry { rest, paint, indices, .. } = &*self.geometry;
        pictures + posed + (rest.bytes() + paint.size() + indices.size()) / Arc::strong_count(&self.geometry) as u64
    }
}

/// A surface is likely to hide those with a greater number.
pub fn layer(surface: Surface) -> u8 {
    match surface {
        Surface::Cloth | Surface::Plain | Surface::Unlit => 0,
        Surface::Hair => 1,
        Surface::Skin => 2,
        Surface::Eye | Surface::Mouth => 3,
    }
}
