//! A material on the device, and the variant of the surface shader that it needs.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec4};
use pml_characters::{Alpha, Image, Material, Surface, Texture, Wrap};
use wgpu::BindingResource;

use crate::{
    Gpu, Quality, bind,
    mip_streaming::{Levels, StreamedMaps},
    scene::Shared,
    shortcuts::cutout::{AlphaMap, Cutout},
    textures::Textures,
    toon,
};

/// From this alpha up, a blended surface counts as solid and hides what is behind it.
const SOLID_ALPHA: f32 = 0.92;

/// What the surface shader is specialised for. A software rasteriser runs both sides of a branch, so a feature that a
/// material does not use has to be compiled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shading {
    pub surface: Surface,
    /// Base colour, metal and roughness, normal, occlusion, emission.
    pub maps: [bool; 5],
    /// The last map holds creases, and no emission.
    pub creases: bool,
    pub emits: bool,
    pub second_uv: bool,
    pub double_sided: bool,
    pub complexions: bool,
    /// Its colour factor passes 1, as a light dye's does, so it cannot ride in the vertex colours, which are clamped.
    pub brightened: bool,
    pub toon: Option<toon::Features>,
}

impl Shading {
    /// Without complexions.
    pub fn of(material: &Material, maps: [Option<Texture>; 5]) -> Shading {
        Shading {
            surface: material.surface,
            maps: maps.map(|map| map.is_some()),
            creases: material.crease_texture.is_some() && maps[4].is_some(),
            emits: material.emissive != Vec3::ZERO,
            second_uv: maps.iter().flatten().any(|map| map.uv == 1),
            double_sided: material.double_sided,
            complexions: false,
            brightened: material.base_colour.truncate().max_element() > 1.0,
            toon: material.toon.as_ref().map(toon::Features::of),
        }
    }

    /// Whether the visibility buffer holds all that its shader reads.
    pub fn can_defer(self) -> bool {
        !self.second_uv && self.toon.is_none()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Uniforms {
    base_colour: Vec4,
    emissive: Vec4,
    /// Metal, roughness, normal scale, occlusion strength.
    factors: Vec4,
    /// Which UV the four maps after the base colour read.
    uv_sets: Vec4,
    /// Coverage is alpha times x plus y.
    coverage: Vec4,
}

pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    pub shading: Shading,
    pub opaque: bool,
    /// Whether any of it can be solid. Glass cannot, and casts no shadow.
    pub solid: bool,
    /// Where it is solid, if that has to be known on the CPU.
    pub cutout: Option<Cutout>,
    pub maps: StreamedMaps,
    textures: [Option<Texture>; 5],
    uniforms: wgpu::Buffer,
}

/// The maps of a material that are worth reading, and its factors with those that are not.
pub struct Maps {
    pub maps: [Option<Texture>; 5],
    metal: f32,
    roughness: f32,
}

impl Maps {
    pub fn of(material: &Material, quality: Quality, images: &[Arc<Image>]) -> Maps {
        let lit = material.surface != Surface::Unlit;
        let detailed = lit && quality != Quality::Low;
        let mut maps = [
            material.base_colour_texture,
            // Without its map, the factors of such a material would often make it all metal.
            material.metallic_roughness_texture.filter(|_| detailed || lit && material.metallic > 0.0),
            material.normal_texture.filter(|_| detailed),
            material.occlusion_texture.filter(|_| lit),
            material.emissive_texture.or(material.crease_texture).filter(|_| lit),
        ];
        // A map of one colour is only a factor, and exporters write many.
        let flat = |map: Option<Texture>| images[map?.image].flat_colour().map(Vec4::from_array);
        let (mut metal, mut roughness) = (material.metallic, material.roughness);
        if let Some(colour) = flat(maps[1]) {
            (metal, maps[1]) = (metal * colour.z, None);
        }
        if let (Some(dropped), None) = (material.metallic_roughness_texture, maps[1]) {
            roughness *= images[dropped.image].mean()[1];
        }
        if flat(maps[2]).is_some_and(|colour| colour.xy().abs_diff_eq(Vec2::splat(0.5), 0.01)) {
            maps[2] = None;
        }
        Maps { maps: toon::maps(material, maps), metal, roughness }
    }

    /// The level whose texture filter the map in this `slot` gets.
    pub fn filter(gpu: &Gpu, material: &Material, slot: usize, quality: Quality) -> Quality {
        if gpu.shortcuts.one_mipmap && slot > 0 && material.toon.is_none() { Quality::Medium } else { quality }
    }
}

impl GpuMaterial {
    pub fn new(
        gpu: &Gpu,
        shared: &Shared,
        material: &Material,
        images: &[Arc<Image>],
        streamed: StreamedMaps,
    ) -> GpuMaterial {
        let Maps { maps, metal, roughness } = Maps::of(material, shared.look.quality, images);
        let uv_sets = maps.map(|map| map.map_or(0.0, |map| map.uv as f32));
        let coverage = coverage(material);
        let uniforms = Uniforms {
            base_colour: material.base_colour,
            emissive: material.emissive.extend(0.0),
            factors: vec4(metal, roughness, material.normal_scale, material.occlusion_strength),
            uv_sets: Vec4::from_slice(&uv_sets[1..]),
            coverage,
        };
        let uniforms = gpu.buffer_with("material", bytemuck::bytes_of(&uniforms), wgpu::BufferUsages::UNIFORM);
        GpuMaterial {
            group: group(gpu, shared, (material, images), &uniforms, maps, streamed.bound),
            shading: Shading::of(material, maps),
            opaque: material.alpha == Alpha::Opaque,
            solid: is_solid(material),
            cutout: cutout(gpu, &shared.textures, material, images),
            maps: streamed,
            textures: maps,
            uniforms,
        }
    }

    /// Whether it is see-through hair, which is modelled as many cards or shells.
    pub fn is_cards(&self) -> bool {
        self.shading.surface == Surface::Hair && !self.opaque && self.shading.toon.is_none()
    }

    /// Follows a change of its mipmaps.
    pub fn bind_again(&mut self, gpu: &Gpu, shared: &Shared, material: &Material, images: &[Arc<Image>]) {
        self.group = group(gpu, shared, (material, images), &self.uniforms, self.textures, self.maps.bound);
    }
}

/// Coverage is alpha times x plus y.
fn coverage(material: &Material) -> Vec4 {
    match material.alpha {
        Alpha::Opaque => vec4(0.0, 1.0, 0.0, 0.0),
        // A steep ramp through the cutoff, so that cut edges are smooth.
        Alpha::Mask(cutoff) => {
            let slope = 1.0 / cutoff.min(1.0 - cutoff).clamp(1e-3, 0.25);
            vec4(slope, 1.0 - slope * (cutoff + 0.5 / slope).min(cutoff.max(1.0)) + 1e-3, 0.0, 0.0)
        }
        Alpha::Blend => vec4(1.0 / SOLID_ALPHA, 0.0, 0.0, 0.0),
    }
}

/// Whether any of it can be solid.
pub fn is_solid(material: &Material) -> bool {
    let coverage = coverage(material);
    material.base_colour.w * coverage.x + coverage.y >= 1.0 && !toon::is_decal(material)
}

/// `None` unless the CPU has to know where the material is solid.
pub fn cutout(gpu: &Gpu, textures: &Textures, material: &Material, images: &[Arc<Image>]) -> Option<Cutout> {
    let (coverage, map) = (coverage(material), material.base_colour_texture);
    (gpu.shortcuts.cpu_geometry && is_solid(material) && material.alpha != Alpha::Opaque).then(|| Cutout {
        map: map.map_or_else(|| Arc::new(AlphaMap::solid()), |map| textures.alpha(&images[map.image])),
        wrap: map.map_or([Wrap::Clamp; 2], |map| map.wrap),
        factor: material.base_colour.w * coverage.x,
        offset: coverage.y,
    })
}

fn group(
    gpu: &Gpu,
    Shared { look, layouts, textures, .. }: &Shared,
    (material, images): (&Material, &[Arc<Image>]),
    uniforms: &wgpu::Buffer,
    maps: [Option<Texture>; 5],
    levels: Levels,
) -> wgpu::BindGroup {
    let bound: [_; 5] = std::array::from_fn(|slot| {
        let view = maps[slot].map(|map| textures.view_from(gpu, &images[map.image], levels[slot]));
        let sampler = textures.sampler(gpu, maps[slot], Maps::filter(gpu, material, slot, look.quality));
        (view.unwrap_or_else(|| textures.unused.clone()), sampler)
    });
    let resources = bound
        .iter()
        .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
    let resources = [uniforms.as_entire_binding()].into_iter().chain(resources);
    match &material.toon {
        Some(look) => toon::group(gpu, &layouts.toon, textures, look, images, resources.collect()),
        None => bind::group(gpu, &layouts.material, resources),
    }
}
