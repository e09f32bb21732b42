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
    /// The shade of three sets of creases, which a face's expression brings out. docs/avatars.md has the channels.
    pub crease_texture: Option<Texture>,
    /// Takes the place of metal, roughness and occlusion.
    pub toon: Option<Toon>,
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
            crease_texture: None,
            toon: None,
        }
    }
}

/// VRM's MToon: the base colour where the light falls, and a colour of the author's choice where it does not.
/// Colours are linear RGB, and each texture multiplies the value before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Toon {
    pub shade: Vec3,
    pub shade_texture: Option<Texture>,
    /// Added to the cosine of the light's angle; the border between the two colours lies where the sum is 0.
    pub shift: f32,
    /// Added too, times the red of its texture.
    pub painted_shift: f32,
    pub shift_texture: Option<Texture>,
    /// Of that border: from 0, a gradient all round, to 1, a line.
    pub sharpness: f32,
    /// Added, by the normal's direction on the screen. Black without its texture.
    pub matcap: Vec3,
    pub matcap_texture: Option<Texture>,
    /// Added where the surface turns away, by `(1 - cosine + rim_lift) ^ rim_power`.
    pub rim: Vec3,
    pub rim_power: f32,
    pub rim_lift: f32,
    /// Masks the matcap too.
    pub rim_texture: Option<Texture>,
    pub outline: Option<Outline>,
    /// Whether a blended surface hides what is drawn behind it later.
    pub writes_depth: bool,
    /// A model's blended surfaces are drawn in ascending order of this, wherever they are.
    pub queue: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Metres or, if `on_screen`, a share of the picture's height.
    pub width: f32,
    /// In green.
    pub width_texture: Option<Texture>,
    pub on_screen: bool,
    pub colour: Vec3,
    /// How far the surface's own colour multiplies that, from 0 to 1.
    pub tint: f32,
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
