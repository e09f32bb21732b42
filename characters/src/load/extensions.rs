//! Which extensions a file may require.

use std::collections::HashSet;

use serde_json::Value;

use super::values::list;
use crate::LoadError;

const ANIMATION_POINTER: &str = "KHR_animation_pointer";

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    super::draco::EXTENSION,
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// Refuses a file with the names of all that it needs in vain. Exporters also declare extensions that they do not use.
pub fn check(gltf: &Value, warnings: &mut Vec<String>) -> Result<(), LoadError> {
    let mut used = HashSet::new();
    gather(gltf, &mut used);
    if used.remove(ANIMATION_POINTER) {
        warnings
            .push(format!("what its clips do through {ANIMATION_POINTER}, such as changing a material, is left out"));
    }
    let required = list(&gltf["extensionsRequired"]).iter().filter_map(Value::as_str);
    let missing: Vec<&str> = required.filter(|name| !SUPPORTED.contains(name) && used.contains(name)).take(8).collect();
    if missing.is_empty() { Ok(()) } else { Err(LoadError::UnsupportedExtension(missing.join(" and "))) }
}

fn gather<'a>(value: &'a Value, used: &mut HashSet<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, used)),
        Value::Object(fields) => {
            used.extend(value["extensions"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()));
            fields.values().for_each(|field| gather(field, used));
        }
        _ => {}
    }
}
