//! How a surface looks: glTF's metallic-roughness model, and the kind of stuff that it is.

use glam::{Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub surface: Surface,
    /// Linear RGBA.
    pub base_colour: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    /// Linear RGB.
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub base_colour_texture: Option<Texture>,
    /// Roughness in green, metal in blue.
    pub metallic_roughness_texture: Option<Texture>,
    pub normal_texture: Option<Texture>,
    pub occlusion_texture: Option<Texture>,
    pub emissive_texture: Option<Texture>,
}

impl Default for Material {
    /// Matt light grey, for meshes that name no material.
    fn default() -> Self {
        Self {
            name: String::new(),
            surface: Surface::Plain,
            base_colour: Vec4::new(0.7, 0.7, 0.7, 1.0),
            metallic: 0.0,
            roughness: 0.7,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            base_colour_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

/// Chooses the shading. A file states it in a material's `extras.surface`; otherwise it is guessed from names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    Plain,
    Skin,
    Eye,
    /// Brows and lashes too.
    Hair,
    /// Teeth and tongue.
    Mouth,
    Cloth,
    Unlit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Drawn where alpha reaches this cutoff.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// Index into [`Model::images`](crate::Model::images).
    pub image: usize,
    /// Index into [`Vertex::uv`](crate::Vertex::uv).
    pub uv: usize,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Magnified without smoothing, as pixel art is.
    pub pixelated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}
