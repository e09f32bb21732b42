//! Which extensions a file may require.

use serde_json::Value;

use super::values::{index, list};
use crate::LoadError;

const DRACO: &str = "KHR_draco_mesh_compression";

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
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

/// Refuses a file with the names of all that it needs in vain.
pub fn check(gltf: &Value) -> Result<(), LoadError> {
    let required = list(&gltf["extensionsRequired"]).iter().filter_map(Value::as_str);
    let mut missing: Vec<&str> = required.filter(|name| !SUPPORTED.contains(name)).take(8).collect();
    // Some exporters forget to say so, and the model would load with every vertex at the origin.
    let needs_draco = list(&gltf["meshes"]).iter().flat_map(|mesh| list(&mesh["primitives"])).any(|primitive| {
        let positions = index(&primitive["attributes"]["POSITION"]).map(|accessor| &gltf["accessors"][accessor]);
        primitive["extensions"].get(DRACO).is_some() && positions.is_some_and(|it| it.get("bufferView").is_none())
    });
    if needs_draco && !missing.contains(&DRACO) {
        missing.push(DRACO);
    }
    if missing.is_empty() { Ok(()) } else { Err(LoadError::UnsupportedExtension(missing.join(" and "))) }
}
