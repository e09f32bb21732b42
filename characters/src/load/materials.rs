//! Reads materials, and decodes the images that they use.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use gltf::json::{
    self, Index,
    material::AlphaMode,
    texture::{MagFilter, WrappingMode},
    validation::Checked,
};
use serde_json::Value;

use super::{
    file::{File, Resolve, item, read_uri},
    limits,
};
use crate::{Alpha, Image, LoadError, Material, Surface, Texture, Wrap};

/// Which of a mesh's UV sets a texture reads, and through what transform.
#[derive(Clone, Copy, PartialEq)]
pub struct Mapping {
    pub set: u32,
    pub texture_from_mesh: Affine2,
}

pub struct Materials {
    /// The file's, then one for meshes that name none.
    pub materials: Vec<Material>,
    /// For each material, what goes into the two UVs of its vertices.
    pub mappings: Vec<Vec<Mapping>>,
    pub images: Vec<Arc<Image>>,
}

pub fn read(file: &File, resolve: &mut Resolve, warnings: &mut Vec<String>) -> Result<Materials, LoadError> {
    let mut textures = Textures { file, resolve, warnings, images: Vec::new(), decoded: HashMap::new(), pixels: 0 };
    let (mut materials, mut mappings) = (Vec::new(), Vec::new());
    let primitives = || file.root.meshes.iter().flat_map(|mesh| mesh.primitives.iter().map(move |p| (mesh, p)));
    let has_morphs = primitives().any(|(_, primitive)| primitive.targets.is_some());
    let mesh_names: HashMap<_, _> = primitives()
        .filter_map(|(mesh, primitive)| Some((primitive.material?.value(), mesh.name.as_deref()?)))
        .collect();
    for (index, source) in file.root.materials.iter().enumerate() {
        let raw = &file.raw["materials"][index];
        let mut mapping = Vec::new();
        let mut material = read_one(source, raw, &mut textures, &mut mapping)?;
        material.surface = stated_surface(raw)
            .or_else(|| guess_surface(&material.name, has_morphs))
            .or_else(|| guess_surface(mesh_names.get(&index)?, has_morphs))
            .unwrap_or(Surface::Plain);
        materials.push(material);
        mappings.push(mapping);
    }
    materials.push(Material::default());
    mappings.push(Vec::new());
    Ok(Materials { materials, mappings, images: textures.images })
}

fn read_one(
    source: &json::Material,
    raw: &Value,
    textures: &mut Textures,
    mappings: &mut Vec<Mapping>,
) -> Result<Material, LoadError> {
    let pbr = &source.pbr_metallic_roughness;
    let mut material = Material {
        name: source.name.clone().unwrap_or_default(),
        base_colour: Vec4::from(pbr.base_color_factor.0),
        metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        normal_scale: source.normal_texture.as_ref().map_or(1.0, |texture| texture.scale.clamp(-10.0, 10.0)),
        occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |t| t.strength.0.clamp(0.0, 1.0)),
        double_sided: source.double_sided,
        alpha: match source.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => Alpha::Mask(source.alpha_cutoff.map_or(0.5, |c| c.0.clamp(0.0, 2.0))),
            Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        ..Material::default()
    };
    let extensions = &raw["extensions"];
    let strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].as_f64().unwrap_or(1.0);
    material.emissive = Vec3::from(source.emissive_factor.0).clamp(Vec3::ZERO, Vec3::ONE);
    material.emissive *= strength.clamp(0.0, 100.0) as f32;

    let mut base = &raw["pbrMetallicRoughness"]["baseColorTexture"];
    if let Some(old) = extensions.get("KHR_materials_pbrSpecularGlossiness") {
        base = &old["diffuseTexture"];
        material.base_colour = floats(&old["diffuseFactor"]).map_or(Vec4::ONE, Vec4::from);
        material.metallic = 0.0;
        material.roughness = (1.0 - old["glossinessFactor"].as_f64().unwrap_or(1.0) as f32).clamp(0.5, 1.0);
    }
    material.base_colour = material.base_colour.clamp(Vec4::ZERO, Vec4::ONE);
    material.base_colour_texture = textures.read(base, mappings)?;
    if mappings.is_empty() {
        mappings.push(Mapping { set: 0, texture_from_mesh: Affine2::IDENTITY });
    }
    material.normal_texture = textures.read(&raw["normalTexture"], mappings)?;
    material.metallic_roughness_texture =
        textures.read(&raw["pbrMetallicRoughness"]["metallicRoughnessTexture"], mappings)?;
    material.occlusion_texture = textures.read(&raw["occlusionTexture"], mappings)?;
    if material.emissive != Vec3::ZERO {
        material.emissive_texture = textures.read(&raw["emissiveTexture"], mappings)?;
    }
    Ok(material)
}

fn floats<const N: usize>(value: &Value) -> Option<[f32; N]> {
    let numbers = value.as_array()?.iter().map(|x| x.as_f64().map(|x| x.clamp(-1e9, 1e9) as f32));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn stated_surface(raw: &Value) -> Option<Surface> {
    if raw["extensions"].get("KHR_materials_unlit").is_some() {
        return Some(Surface::Unlit);
    }
    match raw["extras"]["surface"].as_str()? {
        "skin" => Some(Surface::Skin),
        "eye" => Some(Surface::Eye),
        "hair" => Some(Surface::Hair),
        "mouth" => Some(Surface::Mouth),
        "cloth" => Some(Surface::Cloth),
        "plain" => Some(Surface::Plain),
        _ => None,
    }
}

/// "Body" and "head" mean skin only on a model with morphs: on others they are as likely a robot's or a car's.
fn guess_surface(name: &str, has_morphs: bool) -> Option<Surface> {
    let name = name.to_lowercase().replace("surface", "").replace("skinned", "");
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    Some(if says(&["glass", "wear", "visor", "chair", "flash", "brown", "occlusion", "tearline", "highlight"]) {
        Surface::Plain
    } else if says(&["hair", "brow", "lash", "beard", "moustache", "eyeline", "scalp"]) {
        Surface::Hair
    } else if says(&["teeth", "tooth", "tongue", "mouth", "gums"]) {
        Surface::Mouth
    } else if says(&["eye", "iris", "cornea", "sclera"]) {
        Surface::Eye
    } else if says(&["cloth", "outfit", "shirt", "suit", "dress", "skirt", "pants", "trouser", "jacket", "jeans"]) {
        Surface::Cloth
    } else if says(&["skin", "face"]) || has_morphs && says(&["body", "head"]) {
        Surface::Skin
    } else {
        return None;
    })
}

struct Textures<'a, 'r> {
    file: &'a File<'a>,
    resolve: &'a mut Resolve<'r>,
    warnings: &'a mut Vec<String>,
    images: Vec<Arc<Image>>,
    /// From the file's image index to ours; `None` for one that could not be read.
    decoded: HashMap<u32, Option<usize>>,
    pixels: u64,
}

impl Textures<'_, '_> {
    /// Reads a texture reference. An unreadable image is a warning, as the model is still of use without it.
    fn read(&mut self, info: &Value, mappings: &mut Vec<Mapping>) -> Result<Option<Texture>, LoadError> {
        let Some(index) = info["index"].as_u64().and_then(|index| u32::try_from(index).ok()) else { return Ok(None) };
        let texture = item(&self.file.root.textures, Index::new(index), "texture")?;
        let raw = &self.file.raw["textures"][index as usize];
        let source = raw["extensions"]["EXT_texture_webp"]["source"].as_u64().or(raw["source"].as_u64());
        let Some(source) = source.and_then(|source| u32::try_from(source).ok()) else {
            self.warnings.push(format!("texture {index} has no PNG, JPEG or WebP image and is left out"));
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

    fn image(&mut self, index: u32) -> Result<Option<usize>, LoadError> {
        if let Some(&known) = self.decoded.get(&index) {
            return Ok(known);
        }
        let source = item(&self.file.root.images, Index::new(index), "image")?;
        let decode = |bytes: &[u8]| Image::decode(bytes).map_err(|e| e.to_string());
        let image = match (source.buffer_view, &source.uri) {
            (Some(view), _) => decode(self.file.view(view)?.0),
            (None, Some(uri)) => read_uri(uri, self.resolve).map_err(|e| e.to_string()).and_then(|data| decode(&data)),
            (None, None) => Err("it has no data".into()),
        };
        let ours = match image {
            Ok(image) => {
                self.pixels += u64::from(image.width()) * u64::from(image.height());
                limits::PIXELS.check(self.pixels)?;
                self.images.push(Arc::new(image));
                Some(self.images.len() - 1)
            }
            Err(reason) => {
                self.warnings.push(format!("image {index} is left out: {reason}"));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_the_surface() {
        for (name, surface) in [
            ("Wolf3D_Skin", Some(Surface::Skin)),
            ("N00_000_00_FaceBrow_00_FACE", Some(Surface::Hair)),
            ("N00_000_00_FaceMouth_00_FACE", Some(Surface::Mouth)),
            ("Eyelashes", Some(Surface::Hair)),
            ("Std_Eye_L", Some(Surface::Eye)),
            ("Eyeglasses", Some(Surface::Plain)),
            ("Armchair", Some(Surface::Plain)),
            ("standardSurface1", None),
            ("CarBody", None),
        ] {
            assert_eq!(guess_surface(name, false), surface, "{name}");
        }
    }
}
