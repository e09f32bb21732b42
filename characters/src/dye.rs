//! Another colour for one of a model's materials.

use glam::Vec3;

use crate::Model;

/// Darker than this, a texture's channel cannot be scaled up to a colour without showing its steps.
const DARKEST: f32 = 0.01;

impl Model {
    /// Makes the sRGB `colour` the mean colour of the material at this index. Its pattern and shading stay.
    pub fn dye(&mut self, material: usize, colour: [u8; 3]) {
        let linear = |rgb: &[u8]| Vec3::from_array([0, 1, 2].map(|at| (f32::from(rgb[at]) / 255.0).powf(2.2)));
        let material = &mut self.materials[material];
        // The last mipmap is one pixel.
        let mean = material.base_colour_texture.as_ref().and_then(|it| self.images[it.image].levels().last());
        let factor = linear(&colour) / mean.map_or(Vec3::ONE, linear).max(Vec3::splat(DARKEST));
        material.base_colour = factor.extend(material.base_colour.w);
    }
}
