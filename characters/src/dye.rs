//! Another colour for one of a model's materials.

use glam::Vec3;

use crate::{Model, srgb};

/// Darker than this, a texture's channel cannot be scaled up to a colour without showing its steps.
const DARKEST: f32 = 0.01;

impl Model {
    /// Makes the sRGB `colour` the mean colour of the material at this index. Its pattern and shading stay.
    pub fn dye(&mut self, material: usize, colour: [u8; 3]) {
        let linear = |colour: Vec3| colour.map(srgb::decode_as_power);
        let material = &mut self.materials[material];
        let mean = material.base_colour_texture.map(|it| Vec3::from_slice(&self.images[it.image].mean()));
        let wanted = Vec3::from_array(colour.map(f32::from)) / 255.0;
        let factor = linear(wanted) / mean.map_or(Vec3::ONE, linear).max(Vec3::splat(DARKEST));
        material.base_colour = factor.extend(material.base_colour.w);
    }
}
