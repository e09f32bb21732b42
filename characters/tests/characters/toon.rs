use glam::{Vec3, vec2, vec3};
use pml_characters::{Alpha, Surface};
use serde_json::json;

use crate::materials::with_material;

#[test]
fn mtoon_wins_over_its_unlit_fallback() {
    let toon = json!({
        "shadeColorFactor": [0.5, 0.25, 0], "shadeMultiplyTexture": {"index": 0}, "shadingShiftFactor": -0.25,
        "shadingShiftTexture": {"index": 0, "scale": 2}, "matcapTexture": {"index": 0}, "renderQueueOffsetNumber": -3,
        "outlineWidthMode": "screenCoordinates", "outlineWidthFactor": 0.002, "parametricRimColorFactor": [0, 1, 0],
    });
    let material =
        json!({"name": "Face_00_SKIN", "extensions": {"KHR_materials_unlit": {}, "VRMC_materials_mtoon": toon}});
    let model = with_material([9; 4], material.clone()).load();
    let toon = model.materials[0].toon.as_ref().unwrap();
    assert_eq!(model.materials[0].surface, Surface::Skin);
    assert_eq!((toon.shade, toon.matcap, toon.rim), (vec3(0.5, 0.25, 0.0), Vec3::ONE, Vec3::Y));
    assert_eq!((toon.shift, toon.painted_shift, toon.sharpness, toon.queue), (-0.25, 2.0, 0.9, -3));
    assert_eq!(toon.outline.map(|it| (it.width, it.on_screen, it.tint)), Some((0.002, true, 1.0)));

    let unused = with_material([0, 0, 0, 255], material).load();
    assert_eq!(unused.materials[0].toon.as_ref().unwrap().matcap_texture, None, "a black matcap adds nothing");
}

#[test]
fn unity_shaders_of_vrm_0_become_the_same_materials() {
    let mut gltf = with_material([9; 4], json!({"name": "Hair", "extensions": {"KHR_materials_unlit": {}}}));
    gltf.add("materials", json!({}));
    gltf.add("materials", json!({"pbrMetallicRoughness": {"roughnessFactor": 0.25}}));
    let toon = json!({
        "shader": "VRM/MToon", "renderQueue": 3002, "keywordMap": {"_ALPHABLEND_ON": true},
        "floatProperties": {
            "_ShadeShift": -0.5, "_ShadeToony": 0.5, "_CullMode": 0, "_OutlineWidthMode": 1, "_OutlineWidth": 0.5,
        },
        "vectorProperties": {"_Color": [1, 0.5, 0, 0.5], "_ShadeColor": [0.5, 0, 1, 1], "_MainTex": [0.5, 0, 2, 2]},
        "textureProperties": {"_MainTex": 0},
    });
    let cut = json!({"shader": "VRM/UnlitCutout", "textureProperties": {"_MainTex": 0}});
    gltf.json["extensions"] = json!({"VRM": {"materialProperties": [toon, cut, {"shader": "VRM_USE_GLTFSHADER"}]}});
    let model = gltf.load();
    let [hair, cut, plain, _] = &model.materials[..] else { panic!() };
    let toon = hair.toon.as_ref().unwrap();
    assert_eq!((hair.surface, hair.alpha, hair.double_sided, toon.queue), (Surface::Hair, Alpha::Blend, true, 2));
    assert!(hair.base_colour.abs_diff_eq(vec3(1.0, 0.214, 0.0).extend(0.5), 1e-3));
    assert!(toon.shade.abs_diff_eq(vec3(0.214, 0.0, 1.0), 1e-3) && toon.shade_texture == hair.base_colour_texture);
    // The shade gives way between cosines of -0.5 and 0.25.
    assert_eq!((toon.shift, toon.sharpness), (0.125, 0.625));
    assert_eq!(toon.outline.map(|it| (it.width, it.on_screen, it.tint)), Some((0.005, false, 0.0)));
    assert_eq!(model.geometry.vertices[1].uv[0], vec2(2.5, -1.0));
    assert_eq!((cut.surface, cut.alpha), (Surface::Unlit, Alpha::Mask(0.5)));
    assert_eq!((plain.roughness, &plain.toon), (0.25, &None));
}
