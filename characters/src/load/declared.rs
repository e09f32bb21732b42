//! Holds what a file says of its sizes against the limits, before any buffer is read or decompressed.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    compression, draco, limits,
    values::{index, list},
};
use crate::LoadError;

/// As a float, so that a number too large for any integer counts too.
fn size(value: &Value) -> u64 {
    value.as_f64().map_or(0, |size| size as u64)
}

fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

fn decompressed_bytes(gltf: &Value) -> u64 {
    let packed = list(&gltf["bufferViews"]).iter().filter_map(compression::extension);
    total(packed.map(|it| size(&it["count"]).saturating_mul(size(&it["byteStride"]))))
}

/// The memory for the decompressed buffers and for the accessors in hand, of a file that has passed [`check`].
pub fn unpacked_bytes(gltf: &Value) -> usize {
    let bytes = |accessor: &Value| size(&accessor["count"]) * if accessor["type"] == "MAT4" { 64 } else { 16 };
    let largest = list(&gltf["accessors"]).iter().map(bytes).max().unwrap_or(0);
    (2 * decompressed_bytes(gltf) + 4 * largest) as usize
}

pub fn check(gltf: &Value) -> Result<(), LoadError> {
    limits::NODES.check(list(&gltf["nodes"]).len() as u64)?;
    limits::BUFFER_BYTES.check(total(list(&gltf["buffers"]).iter().map(|buffer| size(&buffer["byteLength"]))))?;
    limits::BUFFER_BYTES.check(decompressed_bytes(gltf))?;
    let primitives = list(&gltf["meshes"]).iter().flat_map(|mesh| list(&mesh["primitives"]));
    let in_draco = primitives.filter(|it| it["extensions"].get(draco::EXTENSION).is_some());
    let draco_indices: HashSet<usize> = in_draco.filter_map(|it| index(&it["indices"])).collect();
    for (number, accessor) in list(&gltf["accessors"]).iter().enumerate() {
        limits::ELEMENTS.check(size(&accessor["count"]))?;
        // Nothing in the file vouches for the size of an accessor without data.
        if accessor.get("bufferView").is_none() && !draco_indices.contains(&number) {
            limits::EMPTY_ELEMENTS.check(size(&accessor["count"]))?;
        }
    }
    let count = |accessor: &Value| index(accessor).map_or(0, |accessor| size(&gltf["accessors"][accessor]["count"]));
    let mut triangles_of_mesh = Vec::new();
    for mesh in list(&gltf["meshes"]) {
        let mut triangles = 0;
        for primitive in list(&mesh["primitives"]).iter().filter(|it| index(&it["mode"]).is_none_or(|mode| mode >= 4)) {
            let positions = &primitive["attributes"]["POSITION"];
            limits::VERTICES.check(count(positions))?;
            limits::MORPHS.check(list(&primitive["targets"]).len() as u64)?;
            triangles += count(primitive.get("indices").unwrap_or(positions)) / 3;
        }
        triangles_of_mesh.push(triangles);
    }
    limits::TRIANGLES.check(total(list(&gltf["nodes"]).iter().filter_map(|node| {
        let placed = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"].as_object();
        let copies = placed.and_then(|attributes| attributes.values().map(count).max()).unwrap_or(1);
        Some(triangles_of_mesh.get(index(&node["mesh"])?)?.saturating_mul(copies))
    })))
}
