//! Reads the textures that materials refer to, and decodes each image once.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use glam::{Affine2, Mat2, Vec2};
use gltf::json::{
    Index,
    texture::{MagFilter, WrappingMode},
    validation::Checked,
};
use serde_json::Value;

use super::{
    file::{File, Resolve, item, read_uri},
    limits,
    values::floats,
};
use crate::{Alpha, Image, LoadError, Texture, Wrap, ktx2};

/// Which of a mesh's UV sets a texture reads, and through what transform.
#[derive(Clone, Copy, PartialEq)]
pub struct Mapping {
    pub set: u32,
    pub texture_from_mesh: Affine2,
}

pub struct Textures<'a, 'r> {
    file: &'a File<'a>,
    resolve: &'a mut Resolve<'r>,
    warnings: &'a mut Vec<String>,
    pub images: Vec<Arc<Image>>,
    /// From the file's image index to ours; `None` for one that could not be read.
    decoded: HashMap<u32, Option<usize>>,
    pixels: u64,
}

impl<'a, 'r> Textures<'a, 'r> {
    pub fn new(file: &'a File<'a>, resolve: &'a mut Resolve<'r>, warnings: &'a mut Vec<String>) -> Self {
        Textures { file, resolve, warnings, images: Vec::new(), decoded: HashMap::new(), pixels: 0 }
    }

    /// VRoid fills each map that a material does not use with a black picture.
    pub(crate) fn is_black(&self, texture: Option<Texture>) -> bool {
        let pixels = texture.map(|texture| self.images[texture.image].rgba().as_chunks::<4>().0);
        pixels.is_some_and(|pixels| pixels.iter().all(|pixel| pixel[..3] == [0; 3]))
    }

    /// Reads a texture reference. An unreadable image is a warning, as the model is still of use without it.
    pub fn read(&mut self, info: &Value, mappings: &mut Vec<Mapping>) -> Result<Option<Texture>, LoadError> {
        let Some(index) = info["index"].as_u64().and_then(|index| u32::try_from(index).ok()) else { return Ok(None) };
        let texture = item(&self.file.root.textures, Index::new(index), "texture")?;
        let raw = &self.file.raw["textures"][index as usize];
        let source = raw["extensions"]["EXT_texture_webp"]["source"].as_u64().or(raw["source"].as_u64());
        let source = source.or(raw["extensions"]["KHR_texture_basisu"]["source"].as_u64());
        let Some(source) = source.and_then(|source| u32::try_from(source).ok()) else {
            self.warnings
                .push(format!("texture {index} has no image in a format that the player reads, and is left out"));
            return Ok(None);
        };
        let Some(image) = self.image(source)? else { return Ok(None) };

        let mapping = mapping(info);
        let uv = mappings.iter().position(|&known| known == mapping).unwrap_or(mappings.len());
        if uv == 2 {
            self.warnings.push(format!("texture {index} is left out: a material can use two UV mappings at most"));
            return Ok(None);
        } else if uv == mappings.len() {
            mappings.push(mapping);
        }
        let sampler = texture.sampler.and_then(|sampler| self.file.root.samplers.get(sampler.value()));
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Ok(Some(Texture {
            image,
            uv,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]),
            pixelated: sampler.is_some_and(|sampler| sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest))),
        }))
    }

    /// The colours of `base`, or white, with `opacity` as their alpha, and how that is best drawn.
    pub fn with_opacity(&mut self, base: Option<Texture>, opacity: Texture) -> Result<(Texture, Alpha), LoadError> {
        let mut texture = base.unwrap_or(opacity);
        let (colours, mask) = (base.map(|base| &*self.images[base.image]), &self.images[opacity.image]);
        if base.is_none_or(|base| base.image != opacity.image) {
            let larger = colours.filter(|it| it.width() > mask.width()).unwrap_or(mask);
            self.pixels += u64::from(larger.width()) * u64::from(larger.height());
            limits::PIXELS.check(self.pixels)?;
            let _working = self.file.budget.reserve(3 * larger.bytes(), "a texture")?;
            let Some(joined) = Image::masked(colours, mask, [larger.width(), larger.height()]) else {
                return Ok((texture, Alpha::Opaque));
            };
            self.images.push(joined.charged(&self.file.budget, "a texture")?);
            texture.image = self.images.len() - 1;
        }
        // What is mostly solid, such as hair, must hide what is behind it. Lashes and films are blended.
        let alphas = || self.images[texture.image].rgba().iter().skip(3).step_by(4);
        let is_solid = 4 * alphas().filter(|&&it| it > 240).count() > alphas().filter(|&&it| it > 15).count();
        Ok((texture, if is_solid { Alpha::Mask(0.4) } else { Alpha::Blend }))
    }

    fn image(&mut self, index: u32) -> Result<Option<usize>, LoadError> {
        if let Some(&known) = self.decoded.get(&index) {
            return Ok(known);
        }
        let source = item(&self.file.root.images, Index::new(index), "image")?;
        let bytes = match (source.buffer_view, &source.uri) {
            (Some(view), _) => Ok(Cow::Borrowed(self.file.view(view)?.0)),
            (None, Some(uri)) => read_uri(uri, self.resolve).map(Cow::Owned).map_err(|e| e.to_string()),
            (None, None) => Err("it has no data".into()),
        };
        if let Some([width, height]) = bytes.as_deref().ok().and_then(Image::declared_size) {
            limits::IMAGE_SIDE.check(width.max(height).into())?;
            self.pixels += u64::from(width) * u64::from(height);
            limits::PIXELS.check(self.pixels)?;
        }
        let decoding = Image::reserve_decoding(bytes.as_deref().unwrap_or_default(), &self.file.budget, "a texture")?;
        let read = if self.file.is_bundled { Image::packed } else { Image::decode_texture };
        let is_ktx2 = bytes.as_deref().is_ok_and(ktx2::recognises);
        let part =
            || source.name.as_ref().map_or(format!("image {index}"), |name| format!("image {index} ({name:.80})"));
        let ours = match bytes.and_then(|bytes| read(&bytes).map_err(|e| e.to_string())) {
            Ok(image) => {
                drop(decoding);
                self.images.push(image.charged(&self.file.budget, "a texture")?);
                Some(self.images.len() - 1)
            }
            // A file with these has nothing to fall back on, and says that it needs them.
            Err(reason) if is_ktx2 => return Err(LoadError::invalid(part(), reason)),
            Err(reason) => {
                self.warnings.push(format!("{} is left out: {reason}", part()));
                None
            }
        };
        self.decoded.insert(index, ours);
        Ok(ours)
    }
}

fn mapping(info: &Value) -> Mapping {
    let transform = &info["extensions"]["KHR_texture_transform"];
    let set = transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32;
    let scale = floats(&transform["scale"]).map_or(Vec2::ONE, Vec2::from);
    let offset = floats(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from);
    // V points down, so the extension's counter-clockwise turn is a negative angle.
    let angle = -(transform["rotation"].as_f64().unwrap_or(0.0) % std::f64::consts::TAU) as f32;
    Mapping { set, texture_from_mesh: Affine2::from_mat2_translation(Mat2::from_scale_angle(scale, angle), offset) }
}
