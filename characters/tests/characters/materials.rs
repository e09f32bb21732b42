use glam::{vec2, vec3, vec4};
use pml_characters::{Alpha, Complexion, Surface};
use serde_json::{Value, json};

use crate::builder::Gltf;

/// Texture 0 has this colour.
pub fn with_material(rgba: [u8; 4], material: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.texture(rgba);
    gltf.primitive()["material"] = json!(gltf.add("materials", material));
    gltf.primitive()["attributes"]["TEXCOORD_0"] = json!(gltf.floats("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]));
    gltf
}

#[test]
fn factors_textures_and_transforms_are_read() {
    let transform = json!({"offset": [0.5, 0], "scale": [2, 1], "rotation": std::f64::consts::FRAC_PI_2});
    let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let material = json!({
        "name": "Hair", "extras": {"surface": "cloth"}, "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.5, "baseColorTexture": texture},
        "emissiveFactor": [0, 0, 1], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
    });
    let model = with_material([1, 2, 3, 200], material).load();
    let material = &model.materials[0];
    assert_eq!((material.surface, material.alpha, material.double_sided), (Surface::Cloth, Alpha::Mask(0.25), true));
    assert_eq!((material.base_colour, material.emissive), (vec4(1.0, 0.5, 0.0, 1.0), vec3(0.0, 0.0, 3.0)));
    assert_eq!((material.metallic, material.roughness), (1.0, 0.5));
    assert_eq!(model.images[material.base_colour_texture.unwrap().image].rgba(), [1, 2, 3, 200]);
    assert!(model.geometry.vertices[1].uv[0].abs_diff_eq(vec2(0.5, -2.0), 1e-5));
}

#[test]
fn blending_is_dropped_where_nothing_shows_through() {
    let material = json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let alpha = |alpha| with_material([9, 9, 9, alpha], material.clone()).load().materials[0].alpha;
    assert_eq!([alpha(255), alpha(254)], [Alpha::Opaque, Alpha::Blend]);
}

#[test]
fn a_missing_image_is_a_warning_that_names_it() {
    let mut gltf = with_material([0; 4], json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    gltf.json["images"][0] = json!({"uri": "skin.png"});
    let model = gltf.load();
    assert!(model.materials[0].base_colour_texture.is_none());
    assert!(model.warnings[0].starts_with("image 0 is left out: cannot read \"skin.png\""), "{:?}", model.warnings);
}

#[test]
fn a_model_without_a_face_has_complexions_that_show_nothing() {
    let model = with_material([0; 4], json!({"name": "Paint"})).load();
    assert_eq!((model.find_material("PAINT"), model.find_material("face")), (Some(0), None));
    let complexions = Complexion::standard(&model);
    assert_eq!(complexions.len(), 4);
    assert!(complexions.iter().all(|complexion| complexion.image.rgba() == [0; 4]));
}
