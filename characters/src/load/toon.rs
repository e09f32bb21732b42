//! Reads `VRMC_materials_mtoon`.

use glam::Vec3;
use serde_json::Value;

use super::{
    textures::{Mapping, Textures},
    values::{number, vector},
};
use crate::{LoadError, Outline, Toon};

pub(crate) const EXTENSION: &str = "VRMC_materials_mtoon";

pub fn read(source: &Value, textures: &mut Textures, mappings: &mut Vec<Mapping>) -> Result<Toon, LoadError> {
    let within = |key: &str, usual: f32, low: f32, high: f32| number(&source[key]).unwrap_or(usual).clamp(low, high);
    let colour = |key: &str, usual: Vec3| vector(&source[key]).unwrap_or(usual).clamp(Vec3::ZERO, Vec3::splat(10.0));
    let width = within("outlineWidthFactor", 0.0, 0.0, 0.1);
    let outline = match source["outlineWidthMode"].as_str() {
        Some(mode @ ("worldCoordinates" | "screenCoordinates")) if width > 0.0 => Some(Outline {
            width,
            width_texture: textures.read(&source["outlineWidthMultiplyTexture"], mappings)?,
            on_screen: mode == "screenCoordinates",
            colour: colour("outlineColorFactor", Vec3::ZERO),
            tint: within("outlineLightingMixFactor", 1.0, 0.0, 1.0),
        }),
        _ => None,
    };
    // A matcap is not laid out by the mesh's UVs.
    let matcap_texture = textures.read(&source["matcapTexture"], &mut Vec::new())?;
    let matcap_texture = matcap_texture.filter(|_| !textures.is_black(matcap_texture));
    let writes_depth = source["transparentWithZWrite"] == true;
    Ok(Toon {
        shade: colour("shadeColorFactor", Vec3::ZERO),
        shade_texture: textures.read(&source["shadeMultiplyTexture"], mappings)?,
        shift: within("shadingShiftFactor", 0.0, -10.0, 10.0),
        painted_shift: number(&source["shadingShiftTexture"]["scale"]).unwrap_or(1.0).clamp(-10.0, 10.0),
        shift_texture: textures.read(&source["shadingShiftTexture"], mappings)?,
        sharpness: within("shadingToonyFactor", 0.9, 0.0, 1.0),
        matcap: matcap_texture.map_or(Vec3::ZERO, |_| colour("matcapFactor", Vec3::ONE)),
        matcap_texture,
        rim: colour("parametricRimColorFactor", Vec3::ZERO),
        rim_power: within("parametricRimFresnelPowerFactor", 5.0, 1e-3, 1000.0),
        rim_lift: within("parametricRimLiftFactor", 0.0, -1.0, 1.0),
        rim_texture: textures.read(&source["rimMultiplyTexture"], mappings)?,
        outline,
        writes_depth,
        // All that write depth come before all that do not.
        queue: within("renderQueueOffsetNumber", 0.0, -5000.0, 5000.0) as i32 - if writes_depth { 20_000 } else { 0 },
    })
}
