//! Maps a model's nodes to the humanoid's bones.

mod name;
mod search;

use glam::Vec3;
use pml_motion::{Bone, Rig, Skeleton};
use serde_json::Value;

use crate::Geometry;
use name::Name;
use search::{Found, Tree};

/// `Ok(None)` for a prop. The error says why a skinned model is no humanoid.
pub fn find_rig(
    gltf: &Value,
    ours_from_file: &[usize],
    skeleton: &Skeleton,
    geometry: &Geometry,
    at_rest: &[Vec3],
) -> Result<Option<Rig>, String> {
    let skinned = gltf["skins"].as_array().is_some_and(|skins| !skins.is_empty());
    let found = match vrm_table(gltf, ours_from_file) {
        Some(table) => table,
        None => match search(skeleton, geometry) {
            Ok(found) => found,
            Err(reason) if skinned => return Err(reason),
            Err(_) => return Ok(None),
        },
    };
    let bones: Vec<_> = found.iter().filter_map(|(name, node)| Some((Bone::from_name(name)?, *node))).collect();
    let surface: Vec<_> = at_rest.iter().enumerate().map(|(vertex, &at)| (at, geometry.node_of(vertex))).collect();
    Rig::new(skeleton, &bones, &surface).map(Some).map_err(|error| error.to_string())
}

/// The table that a VRM model or animation carries.
fn vrm_table(gltf: &Value, ours_from_file: &[usize]) -> Option<Found> {
    let extensions = &gltf["extensions"];
    let node = |entry: &Value| ours_from_file.get(usize::try_from(entry["node"].as_u64()?).ok()?).copied();
    let table = |extension: &str| &extensions[extension]["humanoid"]["humanBones"];
    if let Some(bones) = table("VRMC_vrm").as_object().or(table("VRMC_vrm_animation").as_object()) {
        return Some(bones.iter().filter_map(|(name, entry)| Some((name.clone(), node(entry)?))).collect());
    }
    // VRM 0.x counts the thumb's joints from one further out.
    let renamed =
        |name: &str| name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
    let bones = table("VRM").as_array()?;
    Some(bones.iter().filter_map(|entry| Some((renamed(entry["bone"].as_str()?), node(entry)?))).collect())
}

fn search(skeleton: &Skeleton, geometry: &Geometry) -> Result<Found, String> {
    let mut deforms = vec![geometry.joints.is_empty(); skeleton.nodes.len()];
    geometry.joints.iter().for_each(|joint| deforms[joint.node] = true);
    let tree = Tree {
        names: skeleton.nodes.iter().map(|node| Name::parse(&node.name)).collect(),
        parents: skeleton.nodes.iter().map(|node| node.parent).collect(),
        deforms,
    };
    let found = tree.find_bones().map_err(|missing| format!("no bones were found for its {missing}"))?;

    // Animals' rigs use the same names, but their trunks lie across their legs.
    let model_from_node = skeleton.rest_matrices();
    let at = |bone: &str| {
        let node = found.iter().find(|(name, _)| name == bone);
        node.map_or(Vec3::ZERO, |&(_, node)| model_from_node[node].translation.into())
    };
    let hips = at("leftUpperLeg").midpoint(at("rightUpperLeg"));
    let trunk = at("leftUpperArm").midpoint(at("rightUpperArm")) - hips;
    let legs = hips - at("leftFoot").midpoint(at("rightFoot"));
    if trunk.normalize_or_zero().dot(legs.normalize_or_zero()) < 0.6 {
        return Err("it does not stand upright at rest".into());
    }
    Ok(found)
}
