//! What a VRM model or animation says of its skeleton.

use pml_motion::{Bone, EyeRange, EyeReach};
use serde_json::Value;

use super::Found;
use crate::load::values::index;

pub fn bones(gltf: &Value, ours_from_file: &[usize]) -> Option<Found> {
    let extensions = &gltf["extensions"];
    let entry =
        |name: &str, entry: &Value| Some((Bone::from_name(name)?, *ours_from_file.get(index(&entry["node"])?)?));
    let table = |extension: &str| &extensions[extension]["humanoid"]["humanBones"];
    if let Some(bones) = table("VRMC_vrm").as_object().or(table("VRMC_vrm_animation").as_object()) {
        return Some(bones.iter().filter_map(|(name, it)| entry(name, it)).collect());
    }
    // VRM 0.x counts the thumb's joints from one further out.
    let renamed =
        |name: &str| name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
    Some(table("VRM").as_array()?.iter().filter_map(|it| entry(&renamed(it["bone"].as_str()?), it)).collect())
}

/// How far its author lets the eyes' bones turn.
pub fn eye_reach(gltf: &Value) -> Option<EyeReach> {
    if looks_by_expressions(gltf) { Some(EyeReach::FIXED) } else { ranges(gltf, 90.0) }
}

/// How the gaze becomes the weights of its expressions, if it is these that turn the eyes.
pub fn look_ranges(gltf: &Value) -> Option<EyeReach> {
    // Expressions know no inward and outward, so both sides take the outer range.
    ranges(gltf, 10.0).filter(|_| looks_by_expressions(gltf)).map(|it| EyeReach { inward: it.outward, ..it })
}

fn looks_by_expressions(gltf: &Value) -> bool {
    let extensions = &gltf["extensions"];
    extensions["VRMC_vrm"]["lookAt"]["type"] == "expression"
        || extensions["VRM"]["firstPerson"]["lookAtTypeName"] == "BlendShape"
}

/// No output is over `most`. A range that is left out is as the first that is given.
fn ranges(gltf: &Value, most: f64) -> Option<EyeReach> {
    let (new, old) = (&gltf["extensions"]["VRMC_vrm"]["lookAt"], &gltf["extensions"]["VRM"]["firstPerson"]);
    let range = |way: &str| {
        let (new, old) = (&new[format!("rangeMap{way}")], &old[format!("lookAt{way}")]);
        let output = new["outputScale"].as_f64().or(old["yRange"].as_f64())?.clamp(0.0, most) as f32;
        let gaze = new["inputMaxValue"].as_f64().or(old["xRange"].as_f64()).unwrap_or(90.0).clamp(1.0, 180.0) as f32;
        Some(EyeRange { gaze, output })
    };
    let given = ["HorizontalOuter", "HorizontalInner", "VerticalDown", "VerticalUp"].map(range);
    let first = given.into_iter().flatten().next()?;
    let [outward, inward, down, up] = given.map(|range| range.unwrap_or(first));
    Some(EyeReach { inward, outward, down, up })
}
