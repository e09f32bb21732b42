//! The shaders of the tools that write FBX as metallic-roughness materials, with their textures found and embedded.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use ufbx::{Material, MaterialMap, Scene, ShaderType, Texture};

use super::{Document, meshes};
use crate::load::file::Resolve;
use crate::{LoadError, srgb};

/// Where a texture is looked for, from the model's folder, after the path that the file gives.
const FOLDERS: [&str; 5] = ["", "textures/", "Textures/", "../textures/", "../Textures/"];

struct Converter<'a, 'r> {
    document: &'a mut Document,
    resolve: &'a mut Resolve<'r>,
    /// By the path in the file or else by an id; `None` for one that is missing.
    images: HashMap<Result<String, u32>, Option<usize>>,
    missing: Vec<String>,
    /// Blender writes linear colours, and other tools what their colour pickers show.
    is_linear: bool,
}

/// Each keeps its index. Gives for each whether it has a texture for its colour.
pub fn convert(scene: &Scene, document: &mut Document, resolve: &mut Resolve) -> Result<Vec<bool>, LoadError> {
    let is_linear = matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
    let mut converter = Converter { document, resolve, images: HashMap::new(), missing: Vec::new(), is_linear };
    let mut is_used = vec![false; scene.materials.len()];
    for material in meshes::shown(scene).flat_map(|(node, _)| &node.materials) {
        is_used[material.element.typed_id as usize] = true;
    }
    for (material, is_used) in scene.materials.iter().zip(is_used) {
        let converted = if is_used { converter.material(material)? } else { json!({}) };
        converter.document.add("materials", converted)?;
    }
    if let Some(warning) = missing_textures(&converter.missing) {
        converter.document.warnings.push(warning);
    }
    Ok(scene.materials.iter().map(|material| picture(&material.pbr.base_color).is_some()).collect())
}

fn missing_textures(names: &[String]) -> Option<String> {
    const LISTED: usize = 8;
    let more = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    let names = names[..names.len().min(LISTED)].join(", ");
    (!names.is_empty())
        .then(|| format!("these textures are neither in it nor beside it, and are left out: {names}{more}"))
}

/// The first picture of a texture, which may be made of layers.
fn picture(map: &MaterialMap) -> Option<&Texture> {
    map.texture.as_ref()?.file_textures.first().map(|texture| &**texture)
}

fn value(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32).filter(|value| value.is_finite())
}

impl Converter<'_, '_> {
    fn material(&mut self, material: &Material) -> Result<Value, LoadError> {
        let (pbr, fbx) = (&material.pbr, &material.fbx);
        let is_phong =
            matches!(material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong);
        let base = self.texture(picture(&pbr.base_color))?;
        // A texture takes the place of the colour, and does not multiply it.
        let [red, green, blue] = match (base.is_null(), picture(&pbr.base_color)) {
            (true, None) => self.colour(&pbr.base_color, 0.7),
            // In white, a face without its texture could not be read.
            (true, Some(_)) => self.colour(&pbr.base_color, 0.7).map(|part| 0.4 * part),
            (false, _) => [1.0; 3],
        };
        let opacity = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor].into_iter().find_map(picture);
        let opacity = self.texture(opacity)?;
        let alpha = if opacity.is_null() { alpha(material, is_phong) } else { 1.0 };
        // Some tools have only the slot for heights, and put normals there.
        let is_of_normals =
            |it: &&Texture| ["normal", "nrm"].iter().any(|word| it.filename.to_lowercase().contains(word));
        let normals = self.texture(picture(&pbr.normal_map).or(picture(&fbx.bump).filter(is_of_normals)))?;
        // A grey picture has its roughness in green too.
        let roughness_map = self.texture(picture(&pbr.roughness).filter(|_| !is_phong))?;
        // Phong's highlights are as a rule weakened by a map or a factor, which has no counterpart here.
        let least = if is_phong { 0.55 } else { 0.0 };
        let roughness = value(&pbr.roughness).filter(|_| roughness_map.is_null()).map(|it| it.max(least));
        let is_metal_plain = !is_phong && roughness_map.is_null() && pbr.metalness.texture.is_none();
        let glow = self.texture(picture(&pbr.emission_color))?;
        let emission = if glow.is_null() { self.colour(&pbr.emission_color, 0.0) } else { [1.0; 3] };
        // A glow whose map is missing would cover the whole surface.
        let is_glow_lost = glow.is_null() && pbr.emission_color.texture.is_some();
        let strength = if is_glow_lost { 0.0 } else { value(&pbr.emission_factor).unwrap_or(0.0) };
        Ok(json!({
            "name": &*material.element.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [red, green, blue, alpha],
                "metallicFactor": value(&pbr.metalness).filter(|_| is_metal_plain).unwrap_or(0.0),
                "roughnessFactor": roughness.unwrap_or(if roughness_map.is_null() { 0.7 } else { 1.0 }),
                "baseColorTexture": base,
                "metallicRoughnessTexture": roughness_map,
            },
            "normalTexture": normals,
            "emissiveFactor": emission.map(|part| part * strength),
            "emissiveTexture": glow,
            "alphaMode": if alpha < 1.0 { "BLEND" } else { "OPAQUE" },
            // Hair and lashes are single sheets.
            "doubleSided": !opacity.is_null(),
            "extras": {"opacityTexture": opacity},
        }))
    }

    /// Linear RGB.
    fn colour(&self, map: &MaterialMap, otherwise: f32) -> [f32; 3] {
        let stated = [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|part| part as f32);
        if !map.has_value || stated.iter().any(|part| !part.is_finite()) {
            return [otherwise; 3];
        }
        stated.map(|part| part.clamp(0.0, 1.0)).map(|part| if self.is_linear { part } else { srgb::decode(part) })
    }

    /// A reference as a material has it, or null.
    fn texture(&mut self, texture: Option<&Texture>) -> Result<Value, LoadError> {
        let Some(texture) = texture else { return Ok(Value::Null) };
        let Some(image) = self.image(texture)? else { return Ok(Value::Null) };
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { 33071 } else { 10497 };
        let sampler =
            self.document.add("samplers", json!({"wrapS": wrap(texture.wrap_u), "wrapT": wrap(texture.wrap_v)}))?;
        let index = self.document.add("textures", json!({"source": image, "sampler": sampler}))?;
        let ufbx::Transform { translation, scale, .. } = texture.uv_transform;
        let transform = json!({"scale": [scale.x, scale.y], "offset": [translation.x, 1.0 - translation.y - scale.y]});
        Ok(json!({"index": index, "extensions": {"KHR_texture_transform": transform}}))
    }

    fn image(&mut self, texture: &Texture) -> Result<Option<usize>, LoadError> {
        // For a picture that was never saved, Blender writes the path of a folder.
        let mut paths =
            [&texture.relative_filename, &texture.absolute_filename].into_iter().map(|it| it.replace('\\', "/"));
        let given = paths.find(|path| Path::new(path).extension().is_some());
        let key =
            given.clone().ok_or(texture.video.as_ref().map_or(texture.element.element_id, |it| it.element.element_id));
        if let Some(&known) = self.images.get(&key) {
            return Ok(known);
        }
        let path = given
            .unwrap_or_else(|| texture.video.as_ref().map_or(&texture.element.name, |it| &it.element.name).to_string());
        let name = path.rsplit('/').next().unwrap_or_default();
        let view = if texture.content.is_empty() {
            // A path from the root is one on its author's machine.
            let own = (!path.starts_with('/') && !path.contains(':')).then(|| path.clone());
            let mut places = own.into_iter().chain(FOLDERS.map(|folder| format!("{folder}{name}")));
            places.find_map(|place| (self.resolve)(&place).ok()).map(|bytes| self.document.view(&bytes))
        } else {
            Some(self.document.view(&texture.content))
        };
        let image = match view.transpose()? {
            Some(view) => Some(self.document.add("images", json!({"name": name, "bufferView": view}))?),
            None => None,
        };
        if image.is_none() && !self.missing.iter().any(|known| known == name) {
            self.missing.push(name.to_owned());
        }
        self.images.insert(key, image);
        Ok(image)
    }
}

/// Tools disagree on what a transparency's factor and colour mean, but most write the outcome too.
fn alpha(material: &Material, is_phong: bool) -> f32 {
    let stated = material.element.props.find_prop("Opacity").map(|it| it.value_vec4.x as f32);
    let alpha = if is_phong { stated } else { value(&material.pbr.opacity).or(stated) };
    // Nobody means a surface that cannot be seen at all.
    alpha.filter(|alpha| (0.01..1.0).contains(alpha)).unwrap_or(1.0)
}
