//! On a software adapter textures take the computer's own memory, and each mipmap three times as much as all smaller
//! ones. So a material has only the mipmaps that its size in the picture can show, and gets more as it comes nearer.

use std::sync::{Arc, Weak};

use glam::Vec3;
use pml_characters::{Geometry, Image, Model};
use pml_messages::Frame;

use crate::{
    Gpu, Quality,
    instance::{self, Placement},
    jobs::{Jobs, Pending},
    material::Maps,
    studio::Studio,
    textures::Textures,
};

/// No image is cut down to a shorter side than this.
const LEAST_SIDE: u32 = 256;
/// The share of a surface that may want a larger mipmap than it gets. Artists give few texels to what has no detail.
const STRETCHED_SHARE: f32 = 0.25;
/// Where more than this share is stretched so many times further still, the image is a palette, and is kept whole.
const PALETTE: (f32, f32) = (0.002, 64.0);
/// A model is first loaded for pixels this much smaller than they are, so that a step forward loads nothing.
const FIRST_MARGIN: f32 = 0.9;

/// The first mipmap of each of a material's maps.
pub type Levels = [u32; 5];

/// The images of one material.
pub struct StreamedMaps {
    maps: [Option<StreamedMap>; 5],
    /// What its bind group has.
    pub bound: Levels,
    /// The smallest pixel that has shown it in this frame, in the model's units.
    pixel: f32,
    upload: Option<Pending<()>>,
}

struct StreamedMap {
    image: Weak<Image>,
    /// The most that its sides are divided by.
    most: u32,
    /// The second mipmap is the first to be read from this size of a pixel on, in the model's units.
    halving_pixel: f32,
}

impl StreamedMaps {
    /// For each material of the model, at this size of a `pixel`.
    pub fn of(gpu: &Gpu, model: &Model, quality: Quality, pixel: f32) -> Vec<StreamedMaps> {
        let at_rest = gpu.shortcuts.small_textures.then(|| model.rest_positions());
        let of_material = |(index, material): (usize, &pml_characters::Material)| {
            let (maps, is_toon) = (Maps::of(material, quality, &model.images).maps, material.toon.is_some());
            let is_large =
                |image: usize| model.images[image].width().min(model.images[image].height()) >= 2 * LEAST_SIDE;
            let is_sliding =
                model.geometry.material_morphs.iter().any(|it| it.material == index && it.uv != glam::Vec4::ZERO);
            let uv_length = (at_rest.as_ref())
                .filter(|_| !is_sliding && maps.iter().flatten().any(|map| is_large(map.image)))
                .map_or(f32::INFINITY, |at_rest| uv_length(&model.geometry, at_rest, index));
            let maps = std::array::from_fn(|slot| {
                let (map, image) = maps[slot].map(|map| (map, &model.images[map.image]))?;
                // Shaders read colours half a level sharper, and the nearest mipmap is up to half a level softer.
                let blends = Maps::filter(gpu, material, slot, quality) == Quality::High;
                let bias = f32::from(slot == 0 || is_toon) / 2.0 - f32::from(!blends) / 2.0;
                let texel = uv_length / (image.width() as f32 * image.height() as f32).sqrt();
                // A matcap goes by the normal.
                let follows_uv = map.uv == 0 && !(is_toon && slot == 3);
                Some(StreamedMap {
                    halving_pixel: if follows_uv { texel * (1.0 + bias).exp2() } else { f32::INFINITY },
                    most: image.width().min(image.height()) / LEAST_SIDE,
                    image: Arc::downgrade(image),
                })
            });
            let mut maps = StreamedMaps { maps, bound: [0; 5], pixel: f32::MAX, upload: None };
            maps.bound = maps.levels_at(pixel);
            maps
        };
        model.materials.iter().enumerate().map(of_material).collect()
    }

    fn levels_at(&self, pixel: f32) -> Levels {
        self.maps.each_ref().map(|map| {
            map.as_ref().map_or(0, |map| ((2.0 * (pixel / map.halving_pixel)) as u32).min(map.most).max(1).ilog2())
        })
    }

    /// Each image, with the first mipmap that is bound.
    pub fn images(&self) -> impl Iterator<Item = (Arc<Image>, u32)> {
        images(&self.maps, self.bound)
    }

    /// The material is in this frame's picture, at this size of a pixel.
    pub fn show_at(&mut self, pixel: f32) {
        self.pixel = self.pixel.min(pixel);
    }

    /// Ends a frame, and has `jobs` upload what it lacks. Returns the size of its pixels if `bound` has changed.
    /// Mipmaps that it has no need of are left out even if they are there, so a picture owes nothing to earlier ones.
    pub fn update(&mut self, gpu: &Gpu, textures: &Textures, jobs: &Jobs) -> Option<f32> {
        let pixel = std::mem::replace(&mut self.pixel, f32::MAX);
        let wanted = self.levels_at(pixel);
        if pixel == f32::MAX || wanted == self.bound {
            return None;
        }
        let lacking = || {
            images(&self.maps, wanted)
                .filter(|(image, level)| textures.first_level(image).is_none_or(|first| first > *level))
        };
        self.upload.take_if(|upload| upload.take().is_some());
        if self.upload.is_none() && lacking().next().is_some() {
            let (gpu, textures, lacking) = (gpu.clone(), textures.clone(), Vec::from_iter(lacking()));
            let upload = move || lacking.iter().for_each(|(image, level)| _ = textures.view_from(&gpu, image, *level));
            self.upload = Some(jobs.spawn(upload));
        }
        lacking().next().is_none().then(|| {
            (self.bound, self.upload) = (wanted, None);
            pixel
        })
    }
}

fn images(maps: &[Option<StreamedMap>], levels: Levels) -> impl Iterator<Item = (Arc<Image>, u32)> {
    maps.iter().zip(levels).filter_map(|(map, level)| Some((map.as_ref()?.image.upgrade()?, level)))
}

/// The size of a pixel, in the model's units, for which a model of the frame is first loaded.
pub fn first_pixel(frame: &Frame, model: &Arc<Model>, studio: &Studio) -> f32 {
    let instances = frame.instances.iter().filter(|instance| Arc::ptr_eq(&instance.model, model));
    let seen = instances.map(instance::placement).filter(|it| studio.frustum.sees(it.bounds));
    seen.map(|Placement { bounds, scale }| FIRST_MARGIN * studio.pixel_size(bounds) / scale).fold(f32::MAX, f32::min)
}

/// How long a unit of UV is on a material's surface where it is stretched more than in most places, in the model's units.
fn uv_length(geometry: &Geometry, at_rest: &[Vec3], material: usize) -> f32 {
    let mut triangles: Vec<_> = (geometry.triangles_of(material))
        .map(|corners| {
            let [a, b, c] = corners.map(|corner| at_rest[corner as usize]);
            let area = (b - a).cross(c - a).length();
            let [a, b, c] = corners.map(|corner| geometry.vertices[corner as usize].uv[0]);
            (area / (b - a).perp_dot(c - a).abs(), area)
        })
        .filter(|(_, area)| *area > 0.0)
        .collect();
    triangles.sort_unstable_by_key(|(stretch, _)| std::cmp::Reverse(stretch.to_bits()));
    let whole: f32 = triangles.iter().map(|(_, area)| area).sum();
    let exceeded_by = |share: f32| {
        let mut left = share * whole;
        let last = triangles.iter().find(|(_, area)| {
            left -= area;
            left < 0.0
        });
        last.map_or(f32::INFINITY, |(stretch, _)| stretch.sqrt())
    };
    let length = exceeded_by(STRETCHED_SHARE);
    if exceeded_by(PALETTE.0) < PALETTE.1 * length { length } else { f32::INFINITY }
}
