//! Skin textures that a character fades to.

mod face;
mod paint;
mod unwrap;

use std::sync::Arc;

use crate::{Image, Model};

/// A picture laid over the base colour of a material, or of a few that share their UVs: `mix(base, rgb, alpha * weight)`.
#[derive(Clone, Debug)]
pub struct Complexion {
    pub name: String,
    /// Indices into [`Model::materials`].
    pub materials: Vec<usize>,
    /// Index into [`Vertex::uv`](crate::Vertex::uv).
    pub uv: usize,
    pub image: Arc<Image>,
}

impl Complexion {
    /// What the pictures of [`Complexion::standard`] take.
    pub const STANDARD_BYTES: usize = 4 * face::SIDE * face::SIDE * 16 / 3;

    /// Tears run down the cheeks as they come; other complexions only fade in.
    pub fn is_tears(&self) -> bool {
        self.name.eq_ignore_ascii_case("tears")
    }

    /// `redCheeks`, `redHead`, `pale` and `tears`, painted to fit the model's head.
    ///
    /// There are always four. On a model without a face they show nothing.
    pub fn standard(model: &Model) -> Vec<Complexion> {
        let unwrapped = unwrap::unwrapped(model);
        let uv = usize::from(!unwrapped.is_empty());
        let materials = if uv == 1 { unwrapped } else { Vec::from_iter(face::material(model)) };
        let texels = materials.first().and_then(|_| face::texels(model, &materials, uv));
        let paint = |(name, brush): (&str, paint::Brush)| {
            let image = match &texels {
                Some(texels) => Image::from_rgba(face::SIDE as u32, face::SIDE as u32, paint::fill(texels, brush)),
                None => Image::from_rgba(1, 1, vec![0; 4]),
            };
            Some(Complexion { name: name.into(), materials: materials.clone(), uv, image: Arc::new(image?) })
        };
        paint::STANDARD.into_iter().filter_map(paint).collect()
    }
}

impl Model {
    /// The index of the material with this name, in any letter case. `face` finds the skin of the face.
    pub fn find_material(&self, name: &str) -> Option<usize> {
        let names = || self.materials.iter().map(|material| material.name.as_str());
        let face = name.eq_ignore_ascii_case("face").then(|| face::material(self)).flatten();
        let exact = names().position(|own| own == name);
        exact.or_else(|| names().position(|own| own.eq_ignore_ascii_case(name))).or(face)
    }
}
