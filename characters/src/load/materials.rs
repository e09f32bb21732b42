//! Reads materials.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine2, Vec3, Vec4};
use gltf::json::{self, material::AlphaMode, validation::Checked};
use serde_json::Value;

use super::{
    file::{File, Resolve},
    surfaces,
    textures::{Mapping, Textures},
    toon,
    values::{floats, number},
};
use crate::{Alpha, Image, LoadError, Material, Surface};

pub struct Materials {
    /// The file's, then one for meshes that name none.
    pub materials: Vec<Material>,
    /// For each material, what goes into the two UVs of its vertices.
    pub mappings: Vec<Vec<Mapping>>,
    pub images: Vec<Arc<Image>>,
}

pub fn read(file: &File, resolve: &mut Resolve, warnings: &mut Vec<String>) -> Result<Materials, LoadError> {
    let mut textures = Textures::new(file, resolve, warnings);
    let (mut materials, mut mappings) = (Vec::new(), Vec::new());
    let primitives = || file.root.meshes.iter().flat_map(|mesh| mesh.primitives.iter().map(move |p| (mesh, p)));
    let has_morphs = primitives().any(|(_, primitive)| primitive.targets.is_some());
    let guess = |name: &str| surfaces::guess(name, !file.root.skins.is_empty(), has_morphs);
    let mesh_names: HashMap<_, _> = primitives()
        .filter_map(|(mesh, primitive)| Some((primitive.material?.value(), mesh.name.as_deref()?)))
        .collect();
    for (index, source) in file.root.materials.iter().enumerate() {
        let raw = &file.raw["materials"][index];
        let mut mapping = Vec::new();
        let mut material = read_one(source, raw, &mut textures, &mut mapping)?;
        material.surface = stated_surface(raw)
            .or_else(|| guess(&material.name))
            .or_else(|| guess(mesh_names.get(&index)?))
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
    let strength = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"])
        .or(number(&extensions["VRMC_materials_hdr_emissiveMultiplier"]["emissiveMultiplier"]));
    material.emissive = Vec3::from(source.emissive_factor.0).clamp(Vec3::ZERO, Vec3::ONE);
    material.emissive *= strength.unwrap_or(1.0).clamp(0.0, 100.0);

    let mut base = &raw["pbrMetallicRoughness"]["baseColorTexture"];
    if let Some(old) = extensions.get("KHR_materials_pbrSpecularGlossiness") {
        base = &old["diffuseTexture"];
        material.base_colour = floats(&old["diffuseFactor"]).map_or(Vec4::ONE, Vec4::from);
        material.metallic = 0.0;
        material.roughness = (1.0 - old["glossinessFactor"].as_f64().unwrap_or(1.0) as f32).clamp(0.5, 1.0);
    }
    material.base_colour = material.base_colour.clamp(Vec4::ZERO, Vec4::ONE);
    // Glass is blended in place of being refracted, or lenses and corneas would hide the eyes.
    let glass = &extensions["KHR_materials_transmission"];
    if let Some(clear) = number(&glass["transmissionFactor"]).filter(|&clear| clear > 0.0)
        && glass.get("transmissionTexture").is_none()
        && (material.metallic < 1.0 || pbr.metallic_roughness_texture.is_some())
    {
        material.base_colour.w *= 1.0 - 0.85 * clear.min(1.0);
        material.alpha = Alpha::Blend;
    }
    material.base_colour_texture = textures.read(base, mappings)?;
    if let Some(opacity) = textures.read(&raw["extras"]["opacityTexture"], mappings)? {
        let (texture, alpha) = textures.with_opacity(material.base_colour_texture, opacity)?;
        (material.base_colour_texture, material.alpha) = (Some(texture), alpha);
    }
    if mappings.is_empty() {
        mappings.push(Mapping { set: 0, texture_from_mesh: Affine2::IDENTITY });
    }
    material.normal_texture = textures.read(&raw["normalTexture"], mappings)?;
    material.metallic_roughness_texture =
        textures.read(&raw["pbrMetallicRoughness"]["metallicRoughnessTexture"], mappings)?;
    material.occlusion_texture = textures.read(&raw["occlusionTexture"], mappings)?;
    if material.emissive != Vec3::ZERO {
        material.emissive_texture = textures.read(&raw["emissiveTexture"], mappings)?;
        if textures.is_black(material.emissive_texture) {
            (material.emissive, material.emissive_texture) = (Vec3::ZERO, None);
        }
    }
    if let Some(source) = extensions.get(toon::EXTENSION) {
        material.toon = Some(toon::read(source, textures, mappings)?);
    } else if material.emissive_texture.is_none() {
        material.crease_texture = textures.read(&raw["extras"]["creaseTexture"], mappings)?;
    }
    Ok(material)
}

fn stated_surface(raw: &Value) -> Option<Surface> {
    // On a toon material, unlit is only the fallback for players that cannot draw it.
    if raw["extensions"].get("KHR_materials_unlit").is_some() && raw["extensions"].get(toon::EXTENSION).is_none() {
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
