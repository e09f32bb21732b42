//! VRM's expressions, which 0.x calls blend shape groups. Each becomes a morph, under its name in VRM 1.0.

use glam::{Vec2, Vec4};
use pml_motion::{Compound, FaceHints, Override};
use serde_json::Value;

use super::values::{index, list};
use super::{geometry::Morphs, limits, nodes::Nodes};
use crate::{Geometry, LoadError, Material, MaterialMorph};

/// The presets that 1.0 has renamed.
const RENAMED: [(&str, &str); 14] = [
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// The presets that each of [`OVERRIDES`] acts on.
const KINDS: [&[&str]; 3] = [
    &["aa", "ih", "ou", "ee", "oh"],
    &["blink", "blinkLeft", "blinkRight"],
    &["lookUp", "lookDown", "lookLeft", "lookRight"],
];
const OVERRIDES: [&str; 3] = ["overrideMouth", "overrideBlink", "overrideLookAt"];

/// Linear, and black in eight bits.
const DARKEST: f32 = 1e-4;

/// Adds to the morphs. An expression that moves nothing is left out, as exporters write every preset.
pub fn read(
    gltf: &Value,
    nodes: &Nodes,
    morphs: &mut Morphs,
    geometry: &mut Geometry,
    warnings: &mut Vec<String>,
) -> Result<FaceHints, LoadError> {
    let mut hints = FaceHints { look_ranges: crate::humanoid::look_ranges(gltf), ..FaceHints::default() };
    let mut damaged = Vec::new();
    for (name, it) in listed(gltf) {
        let (morph, mut is_damaged) = (morphs.named.len(), false);
        let mut parts: Vec<(usize, f32)> = Vec::new();
        for bind in binds(it) {
            let bound = bound_morphs(gltf, nodes, morphs, bind);
            is_damaged |= bound.is_empty();
            // Targets of one name on several meshes are one morph, which must not be counted twice.
            for part in bound {
                if parts.iter().all(|(known, _)| *known != part.0) {
                    parts.push(part);
                }
            }
        }
        damaged.extend(is_damaged.then(|| name.to_owned()));
        let on_materials = material_morphs(gltf, it, morph);
        let is_repeat = hints.compounds.iter().any(|known| morphs.named[known.morph].0 == name);
        if is_repeat || parts.is_empty() && on_materials.is_empty() {
            continue;
        }
        if let Some((taken, _)) = morphs.named.iter_mut().find(|(own, _)| own == name) {
            taken.push_str(" (target)");
        }
        morphs.named.push((name.to_owned(), 0.0));
        limits::MORPHS.check(morphs.named.len() as u64)?;
        geometry.morphs.push(Vec::new());
        geometry.material_morphs.extend(on_materials);
        let overrides = OVERRIDES.map(|key| match it[key].as_str() {
            Some("block") => Override::Block,
            Some("blend") => Override::Blend,
            // VRM 0.x cannot say so, but its joy mostly closes the eyes, and a blink on top would cross the lids.
            _ if key == "overrideBlink" && it["presetName"] == "joy" => Override::Blend,
            _ => Override::None,
        });
        let kind = KINDS.iter().position(|presets| presets.contains(&name));
        hints.compounds.push(Compound { morph, parts, is_binary: it["isBinary"] == true, kind, overrides });
    }
    if !damaged.is_empty() {
        warnings.push(format!("these expressions name morph targets that are missing: {}", damaged.join(", ")));
    }
    Ok(hints)
}

/// Each expression with its name.
pub fn listed(gltf: &Value) -> Vec<(&str, &Value)> {
    let extensions = &gltf["extensions"];
    if let Some(new) = extensions.get("VRMC_vrm") {
        let all = ["preset", "custom"].into_iter().filter_map(|kind| new["expressions"][kind].as_object()).flatten();
        return all.map(|(name, it)| (name.as_str(), it)).collect();
    }
    let groups = list(&extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"]).iter().filter_map(|group| {
        let preset = group["presetName"].as_str().filter(|preset| !["", "unknown"].contains(preset));
        let renamed = RENAMED.iter().find(|(old, _)| preset.is_some_and(|preset| preset.eq_ignore_ascii_case(old)));
        Some((renamed.map(|&(_, new)| new).or(preset).or(group["name"].as_str())?, group))
    });
    groups.collect()
}

pub fn binds(expression: &Value) -> impl Iterator<Item = &Value> {
    list(&expression["morphTargetBinds"]).iter().chain(list(&expression["binds"]))
}

/// The file's nodes, and the weight. 1.0 names a node and weighs from 0 to 1; 0.x names a mesh and weighs to 100.
pub fn bound_nodes(gltf: &Value, bind: &Value) -> (Vec<usize>, f32) {
    let (users, whole) = match index(&bind["node"]) {
        Some(node) => (vec![node], 1.0),
        None => {
            let shows_mesh = |&node: &usize| bind["mesh"].is_u64() && gltf["nodes"][node]["mesh"] == bind["mesh"];
            ((0..list(&gltf["nodes"]).len()).filter(shows_mesh).collect(), 100.0)
        }
    };
    (users, (bind["weight"].as_f64().unwrap_or(whole) / whole).clamp(0.0, 1.0) as f32)
}

fn bound_morphs(gltf: &Value, nodes: &Nodes, morphs: &Morphs, bind: &Value) -> Vec<(usize, f32)> {
    let (users, weight) = bound_nodes(gltf, bind);
    let morph = |node: usize| morphs.of_node.get(nodes.ours_from_file.get(node)?)?.get(index(&bind["index"])?).copied();
    users.into_iter().filter_map(morph).map(|morph| (morph, weight)).collect()
}

/// An expression multiplies a colour, so no channel of one that it changes may be zero.
pub fn lift_bound_colours(geometry: &Geometry, materials: &mut [Material]) {
    for bind in geometry.material_morphs.iter().filter(|bind| bind.colour != glam::Vec3::ZERO) {
        let colour = &mut materials[bind.material].base_colour;
        *colour = colour.truncate().max(glam::Vec3::splat(DARKEST)).extend(colour.w);
    }
}

fn numbers<const N: usize>(list: &Value, otherwise: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| list[at].as_f64().map_or(otherwise[at], |number| number.clamp(-1e4, 1e4) as f32))
}

/// What an expression does to base colours and to texture coordinates.
fn material_morphs(gltf: &Value, expression: &Value, morph: usize) -> Vec<MaterialMorph> {
    let count = list(&gltf["materials"]).len();
    let base = |material: usize| &gltf["materials"][material]["pbrMetallicRoughness"];
    let coloured = |material: usize, target: Vec4| {
        let colour =
            target / Vec4::from(numbers(&base(material)["baseColorFactor"], [1.0; 4])).max(Vec4::splat(DARKEST));
        MaterialMorph { morph, material, uv: Vec4::ZERO, colour: colour.truncate() - 1.0 }
    };
    // The vertices hold their coordinates with the material's own transform applied.
    let shifted = |material: usize, scale: Vec2, offset: Vec2| {
        let own = &base(material)["baseColorTexture"]["extensions"]["KHR_texture_transform"];
        let scale =
            (scale / Vec2::from(numbers(&own["scale"], [1.0; 2]))).map(|it| if it.is_finite() { it } else { 1.0 });
        let offset = offset - Vec2::from(numbers(&own["offset"], [0.0; 2])) * scale;
        MaterialMorph {
            morph,
            material,
            uv: Vec4::new(scale.x - 1.0, scale.y - 1.0, offset.x, offset.y),
            colour: glam::Vec3::ZERO,
        }
    };
    let material = |bind: &Value| index(&bind["material"]).filter(|&material| material < count);
    let transforms = list(&expression["textureTransformBinds"]).iter().filter_map(|bind| {
        Some(shifted(
            material(bind)?,
            numbers(&bind["scale"], [1.0; 2]).into(),
            numbers(&bind["offset"], [0.0; 2]).into(),
        ))
    });
    let colours = list(&expression["materialColorBinds"])
        .iter()
        .filter(|bind| bind["type"] == "color")
        .filter_map(|bind| Some(coloured(material(bind)?, numbers(&bind["targetValue"], [1.0; 4]).into())));
    // Unity's values: colours are sRGB, and v runs upward.
    let old = list(&expression["materialValues"]).iter().filter_map(|bind| {
        let material = list(&gltf["materials"]).iter().position(|own| own["name"] == bind["materialName"])?;
        let target = Vec4::from(numbers(&bind["targetValue"], [1.0; 4]));
        match bind["propertyName"].as_str()? {
            "_Color" => Some(coloured(material, target.map(crate::srgb::decode_as_power))),
            "_MainTex_ST" => {
                Some(shifted(material, Vec2::new(target.x, target.y), Vec2::new(target.z, 1.0 - target.w - target.y)))
            }
            _ => None,
        }
    });
    transforms.chain(colours).chain(old).collect()
}
