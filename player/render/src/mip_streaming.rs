//! On a software adapter textures take the computer's own memory, and three quarters of that is the largest mipmap. So
//! with automatic quality a large image goes without it, until its model comes near enough to show it.

use std::sync::{Arc, Weak};

use pml_characters::Model;

use crate::{
    Gpu,
    jobs::{Jobs, Pending},
    material::GpuMaterial,
    scene::Shared,
};

/// With the shaders' bias, the largest mipmap is read where a pixel spans fewer of its texels than this.
const TEXELS_IN_PIXEL: f32 = 2.83;

/// A material with a halved image.
pub struct Halved {
    material: usize,
    /// The size of a pixel, in the model's units, below which it is to be made whole.
    pixel: f32,
    upload: Option<Pending<Option<GpuMaterial>>>,
}

pub(crate) fn find_halved(model: &Model, materials: &[GpuMaterial]) -> Vec<Halved> {
    if materials.iter().all(|material| material.halved_side.is_none()) {
        return Vec::new();
    }
    let (geometry, at_rest) = (&model.geometry, model.rest_positions());
    let halved = |(index, material): (usize, &GpuMaterial)| {
        let side = material.halved_side? as f32;
        let (mut area, mut uv_area) = (0.0, 0.0);
        for corners in geometry.triangles_of(index) {
            let [a, b, c] = corners.map(|corner| at_rest[corner as usize]);
            area += (b - a).cross(c - a).length();
            let [a, b, c] = corners.map(|corner| geometry.vertices[corner as usize].uv[0]);
            uv_area += (b - a).perp_dot(c - a).abs();
        }
        let texel = if material.shading.second_uv { f32::INFINITY } else { (area / uv_area).sqrt() / side };
        Some(Halved { material: index, pixel: TEXELS_IN_PIXEL * texel, upload: None })
    };
    materials.iter().enumerate().filter_map(halved).collect()
}

/// Makes whole those materials that need it at this size of a pixel.
pub(crate) fn load_full_size(
    (gpu, shared, jobs): (&Gpu, &Arc<Shared>, &Jobs),
    (source, materials): (&Weak<Model>, &mut [GpuMaterial]),
    halved: &mut Vec<Halved>,
    pixel: f32,
) {
    halved.retain_mut(|halved| {
        let index = halved.material;
        if halved.upload.is_none() && pixel < halved.pixel {
            let (gpu, shared, source) = (gpu.clone(), Arc::clone(shared), source.clone());
            halved.upload = Some(jobs.spawn(move || {
                let model = source.upgrade()?;
                let (textures, material) = (shared.textures.whole(), &model.materials[index]);
                Some(GpuMaterial::new(&gpu, &shared.layouts, &textures, shared.look.quality, material, &model.images))
            }));
        }
        let Some(whole) = halved.upload.as_ref().and_then(Pending::take).flatten() else { return true };
        materials[index] = whole;
        false
    });
}
