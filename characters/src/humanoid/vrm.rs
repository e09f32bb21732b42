//! What a VRM model or animation says of its skeleton.

use pml_motion::{Bone, EyeReach};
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
    let (new, old) = (&gltf["extensions"]["VRMC_vrm"]["lookAt"], &gltf["extensions"]["VRM"]["firstPerson"]);
    if new["type"] == "expression" || old["lookAtTypeName"] == "BlendShape" {
        return Some(EyeReach::FIXED);
    }
    let degrees = |way: &str| {
        let stated =
            new[format!("rangeMap{way}")]["outputScale"].as_f64().or(old[format!("lookAt{way}")]["yRange"].as_f64());
        stated.map(|degrees| degrees.clamp(0.0, 90.0) as f32)
    };
    Some(EyeReach {
        inward: degrees("HorizontalInner")?,
        outward: degrees("HorizontalOuter")?,
        down: degrees("VerticalDown")?,
        up: degrees("VerticalUp")?,
    })
}
