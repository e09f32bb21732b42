//! On a software adapter textures take the computer's own memory, and three quarters of that is the largest mipmap. So
//! with automatic quality a large image goes without it, until its model comes near enough to show it.

use std::sync::{Arc, Weak};

use pml_characters::Model;

use crate::{
    Gpu,
    material::GpuMaterial,
    scene::Kit,
    workshop::{Order, Workshop},
};

/// With the shaders' bias, the largest mipmap is read where a pixel spans fewer of its texels than this.
const TEXELS_IN_PIXEL: f32 = 2.83;

/// A material with a halved image.
pub struct Blunt {
    material: usize,
    /// The size of a pixel, in the model's units, below which it is to be made whole.
    pixel: f32,
    order: Option<Order<Option<GpuMaterial>>>,
}

pub(crate) fn find_blunt(model: &Model, materials: &[GpuMaterial]) -> Vec<Blunt> {
    if materials.iter().all(|material| material.halved_side.is_none()) {
        return Vec::new();
    }
    let (geometry, at_rest) = (&model.geometry, model.rest_positions());
    let blunt = |(index, material): (usize, &GpuMaterial)| {
        let side = material.halved_side? as f32;
        let (mut area, mut uv_area) = (0.0, 0.0);
        for corners in geometry.triangles_of(index) {
            let [a, b, c] = corners.map(|corner| at_rest[corner as usize]);
            area += (b - a).cross(c - a).length();
            let [a, b, c] = corners.map(|corner| geometry.vertices[corner as usize].uv[0]);
            uv_area += (b - a).perp_dot(c - a).abs();
        }
        let texel = if material.shading.second_uv { f32::INFINITY } else { (area / uv_area).sqrt() / side };
        Some(Blunt { material: index, pixel: TEXELS_IN_PIXEL * texel, order: None })
    };
    materials.iter().enumerate().filter_map(blunt).collect()
}

/// Makes whole those materials that need it at this size of a pixel, by way of `workshop` if there is one.
pub(crate) fn sharpen(
    (gpu, kit, workshop): (&Gpu, &Arc<Kit>, Option<&Workshop>),
    (source, materials): (&Weak<Model>, &mut [GpuMaterial]),
    blunt: &mut Vec<Blunt>,
    pixel: f32,
) {
    blunt.retain_mut(|blunt| {
        let index = blunt.material;
        let mut whole = blunt.order.as_ref().and_then(Order::collect).flatten();
        if blunt.order.is_none() && pixel < blunt.pixel {
            let (gpu, kit, source) = (gpu.clone(), Arc::clone(kit), source.clone());
            let make = move || {
                let model = source.upgrade()?;
                let (textures, material) = (kit.textures.whole(), &model.materials[index]);
                Some(GpuMaterial::new(&gpu, &kit.layouts, &textures, kit.look.quality, material, &model.images))
            };
            match workshop {
                Some(workshop) => blunt.order = Some(workshop.order(make)),
                None => whole = make(),
            }
        }
        whole.map(|whole| materials[index] = whole).is_none()
    });
}
