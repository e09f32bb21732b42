//! VRM 0.x lists its materials as the properties of Unity shaders. This rewrites them as VRM 1.0 has them.

use serde_json::{Value, json};

use super::{
    toon,
    values::{floats, list, number, vector},
};

/// Unity's render queue for transparent surfaces.
const TRANSPARENT_QUEUE: f32 = 3000.0;

pub fn upgrade(gltf: &mut Value) {
    let all = list(&gltf["extensions"]["VRM"]["materialProperties"]).to_vec();
    let Some(materials) = gltf.get_mut("materials").and_then(Value::as_array_mut) else { return };
    for (material, properties) in materials.iter_mut().zip(&all) {
        let shader = Shader(properties);
        let mut upgraded = match properties["shader"].as_str() {
            Some("VRM/MToon") => shader.toon(),
            Some("VRM/UnlitTexture") => shader.unlit("OPAQUE"),
            Some("VRM/UnlitCutout") => shader.unlit("MASK"),
            Some("VRM/UnlitTransparent" | "VRM/UnlitTransparentZWrite") => shader.unlit("BLEND"),
            _ => continue,
        };
        upgraded["name"] = material["name"].clone();
        upgraded["extras"] = material["extras"].clone();
        drop_nulls(&mut upgraded);
        *material = upgraded;
    }
}

struct Shader<'a>(&'a Value);

impl Shader<'_> {
    fn number(&self, name: &str, usual: f32) -> f32 {
        number(&self.0["floatProperties"][name]).unwrap_or(usual)
    }

    /// Linear RGBA, from sRGB.
    fn colour(&self, name: &str, usual: [f32; 4]) -> [f32; 4] {
        let [r, g, b, a] = floats(&self.0["vectorProperties"][name]).unwrap_or(usual);
        let [r, g, b] = [r, g, b].map(crate::srgb::decode);
        [r, g, b, a]
    }

    /// Every map is tiled as the main one is, and Unity's V points up.
    fn texture(&self, name: &str) -> Option<Value> {
        let index = u32::try_from(self.0["textureProperties"][name].as_u64()?).ok()?;
        let [u, v, across, down] = floats(&self.0["vectorProperties"]["_MainTex"]).unwrap_or([0.0, 0.0, 1.0, 1.0]);
        let transform = json!({"offset": [u, 1.0 - down - v], "scale": [across, down]});
        Some(json!({"index": index, "extensions": {"KHR_texture_transform": transform}}))
    }

    fn unlit(&self, alpha_mode: &str) -> Value {
        json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": self.colour("_Color", [1.0; 4]),
                "baseColorTexture": self.texture("_MainTex"),
                "metallicFactor": 0,
            },
            "alphaMode": alpha_mode,
            "alphaCutoff": self.number("_Cutoff", 0.5),
            "doubleSided": self.number("_CullMode", 2.0) != 2.0,
            "extensions": {"KHR_materials_unlit": {}},
        })
    }

    fn toon(&self) -> Value {
        const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
        let says = |keyword: &str| self.0["keywordMap"][keyword] == true;
        let blend_mode = self.number("_BlendMode", 0.0);
        let is_blended = says("_ALPHABLEND_ON") || blend_mode >= 2.0;
        let is_cut = says("_ALPHATEST_ON") || blend_mode == 1.0;
        let mut material = self.unlit(if is_blended {
            "BLEND"
        } else if is_cut {
            "MASK"
        } else {
            "OPAQUE"
        });
        if let Some(mut normals) = self.texture("_BumpMap") {
            normals["scale"] = self.number("_BumpScale", 1.0).into();
            material["normalTexture"] = normals;
        }
        // Emission alone is stored linear.
        let emission = vector(&self.0["vectorProperties"]["_EmissionColor"]).unwrap_or_default();
        material["emissiveFactor"] = json!(emission.to_array());
        material["emissiveTexture"] = json!(self.texture("_EmissionMap"));

        // The cosines of the light's angle between which the shade gives way.
        let dark = self.number("_ShadeShift", 0.0).clamp(-1.0, 1.0);
        let light = 1.0 + (dark - 1.0) * self.number("_ShadeToony", 0.9).clamp(0.0, 1.0);
        // Widths are centimetres, or hundredths of half the picture.
        let (outline_mode, outline_unit) = match self.number("_OutlineWidthMode", 0.0) as u8 {
            1 => ("worldCoordinates", 0.01),
            2 => ("screenCoordinates", 0.005),
            _ => ("none", 0.0),
        };
        let is_tinted = self.number("_OutlineColorMode", 0.0) == 1.0;
        material["extensions"][toon::EXTENSION] = json!({
            "transparentWithZWrite": is_blended && (blend_mode == 3.0 || self.number("_ZWrite", 0.0) == 1.0),
            "renderQueueOffsetNumber": number(&self.0["renderQueue"]).map(|queue| queue - TRANSPARENT_QUEUE),
            "shadeColorFactor": self.colour("_ShadeColor", [0.97, 0.81, 0.86, 1.0]),
            // Under Unity's ambient light, authors seldom noticed that they had left this one out.
            "shadeMultiplyTexture": self.texture("_ShadeTexture").or(self.texture("_MainTex")),
            "shadingShiftFactor": -dark.midpoint(light),
            "shadingToonyFactor": 1.0 - (light - dark) / 2.0,
            "matcapTexture": self.texture("_SphereAdd"),
            "parametricRimColorFactor": self.colour("_RimColor", BLACK),
            "parametricRimFresnelPowerFactor": self.number("_RimFresnelPower", 1.0),
            "parametricRimLiftFactor": self.number("_RimLift", 0.0),
            "rimMultiplyTexture": self.texture("_RimTexture"),
            "outlineWidthMode": outline_mode,
            "outlineWidthFactor": self.number("_OutlineWidth", 0.0) * outline_unit,
            "outlineWidthMultiplyTexture": self.texture("_OutlineWidthTexture"),
            "outlineColorFactor": self.colour("_OutlineColor", BLACK),
            "outlineLightingMixFactor": if is_tinted { self.number("_OutlineLightingMix", 1.0) } else { 0.0 },
        });
        material
    }
}

fn drop_nulls(value: &mut Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}
