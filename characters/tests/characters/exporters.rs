//! The habits of real exporters and optimisers.

use glam::{Vec3, vec3};
use pml_characters::{Alpha, Model, Surface};
use serde_json::json;

use crate::builder::{CORNERS, F32, Gltf, U8, corners};
use crate::materials::with_material;

#[test]
fn attributes_may_be_interleaved() {
    let mut gltf = Gltf::triangle();
    let rows = CORNERS.map(|[x, y, z]| [0.0, 1.0, 0.0, x, y, z, 9.0]);
    let view = gltf.view(bytemuck::cast_slice(&rows));
    gltf.json["bufferViews"][view]["byteStride"] = json!(28);
    for (name, offset) in [("NORMAL", 0), ("POSITION", 12)] {
        let accessor =
            json!({"bufferView": view, "byteOffset": offset, "componentType": F32, "type": "VEC3", "count": 3});
        gltf.primitive()["attributes"][name] = json!(gltf.add("accessors", accessor));
    }
    let model = gltf.load();
    assert_eq!(corners(&model), CORNERS);
    assert!(model.geometry.vertices.iter().all(|vertex| vertex.normal == Vec3::Y));

    gltf.json["bufferViews"][view]["byteStride"] = json!(4);
    assert_eq!(gltf.error(), "accessor 2 is damaged: its elements are longer than the stride of its buffer view");
}

#[test]
fn without_normals_each_face_is_flat_and_still_morphs() {
    let mut gltf = Gltf::triangle();
    let positions = gltf.floats("VEC3", &[CORNERS.as_flattened(), &[0.0, 0.0, 1.0]].concat());
    let indices = gltf.accessor("SCALAR", U8, &[0u8, 1, 2, 0, 2, 3]);
    *gltf.primitive() =
        json!({"attributes": {"POSITION": positions}, "indices": indices, "targets": [{"POSITION": positions}]});
    let geometry = gltf.load().geometry;
    assert_eq!(Vec::from_iter(geometry.vertices.iter().map(|it| it.normal)), [[Vec3::Z; 3], [Vec3::X; 3]].concat());
    assert_eq!(Vec::from_iter(geometry.morphs[0].iter().map(|it| it.vertex)), [1, 2, 4, 5]);
}

/// Read anew for each primitive, these targets would pass the limit on numbers.
#[test]
fn primitives_may_share_one_list_of_vertices_and_targets() {
    let mut gltf = Gltf::triangle();
    let points: Vec<f32> = (0..30_000u16).flat_map(|it| [f32::from(it), f32::from(it % 2), 0.0]).collect();
    let points = gltf.floats("VEC3", &points);
    let primitives: Vec<_> = (0..60u8)
        .map(|it| {
            let indices = gltf.accessor("SCALAR", U8, &[it + 1, it + 2, it + 3]);
            json!({"attributes": {"POSITION": points}, "indices": indices, "targets": vec![json!({"POSITION": points}); 100]})
        })
        .collect();
    gltf.json["meshes"][0]["primitives"] = json!(primitives);
    let geometry = gltf.load().geometry;
    assert_eq!(geometry.morphs[99].len(), 180);
    assert!(geometry.morphs[99].iter().all(|it| it.position == geometry.vertices[it.vertex as usize].position));
}

#[test]
fn an_instanced_mesh_is_drawn_at_each_place() {
    let mut gltf = Gltf::triangle();
    let (places, sizes) =
        (gltf.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 5.0]), gltf.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]));
    let instancing = json!({"attributes": {"TRANSLATION": places, "SCALE": sizes}});
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": instancing});
    gltf.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    assert_eq!(corners(&gltf.load()), [CORNERS, CORNERS.map(|[x, y, _]| [2.0 * x, 2.0 * y, 5.0])].concat());
}

#[test]
fn a_webp_file_with_spaces_in_its_name_is_preferred_to_its_fallback() {
    let material =
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}});
    let mut gltf = with_material([9; 4], material);
    let mut webp = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, [1, 2, 3, 255].into()).write_to(&mut webp, image::ImageFormat::WebP).unwrap();
    gltf.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
    gltf.json["extensionsRequired"] = json!(["EXT_texture_webp", "KHR_materials_unlit"]);
    gltf.add("images", json!({}));
    for uri in ["my maps/skin 50% é.webp", "my%20maps/skin%2050%25%20%C3%A9.webp"] {
        gltf.json["images"][1]["uri"] = json!(uri);
        let mut resolve =
            |uri: &str| (uri == "my maps/skin 50% é.webp").then(|| webp.get_ref().clone()).ok_or(uri.into());
        let model = Model::load(&gltf.glb(), &mut resolve).unwrap();
        assert_eq!((model.images[0].rgba(), model.materials[0].surface), (&[1, 2, 3, 255][..], Surface::Unlit));
    }
}

#[test]
fn glass_does_not_hide_what_is_behind_it() {
    let glass = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
    let model =
        with_material([9; 4], json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": glass})).load();
    assert!(model.materials[0].alpha == Alpha::Blend && model.materials[0].base_colour.w < 0.2);
}

#[test]
fn loose_json_and_a_missing_fallback_buffer_do_no_harm() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["name"] = json!("\"NaN\\");
    (gltf.json["materials"], gltf.json["accessors"][0]["min"]) = (json!(null), json!("BOUNDS"));
    let fallback =
        r#"{"uri": "gone.bin", "byteLength": 8, "extensions": {"EXT_meshopt_compression": {"fallback": true}}}"#;
    let text = gltf.embedded().replace("\"BOUNDS\"", "[NaN, -Infinity, 0]");
    let end = text.rfind(']').unwrap();
    let model = Model::load_self_contained(format!("{}, {fallback}{}", &text[..end], &text[end..]).as_bytes()).unwrap();
    assert_eq!((model.bounds.1, model.armature.skeleton.nodes[0].name.as_str()), (vec3(1.0, 1.0, 0.0), "\"NaN\\"));
}

#[test]
fn each_extension_that_is_needed_in_vain_is_named() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_draco_mesh_compression"]);
    gltf.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {}});
    assert_eq!(corners(&gltf.load()), CORNERS, "what is only used has a fallback");

    gltf.json["extensionsRequired"] = json!(["KHR_texture_transform", "KHR_materials_sheen", "EXT_texture_avif"]);
    assert_eq!(corners(&gltf.load()), CORNERS, "what is only declared is not needed");
    gltf.add("materials", json!({"extensions": {"KHR_materials_sheen": {}}}));
    gltf.add("textures", json!({"extensions": {"EXT_texture_avif": {}}}));
    assert!(gltf.error().contains("extension KHR_materials_sheen and EXT_texture_avif,"), "{}", gltf.error());
}

#[test]
fn an_animation_pointer_is_a_warning() {
    let mut gltf = Gltf::triangle();
    let target =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}});
    gltf.add(
        "animations",
        json!({"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0, "target": target}]}),
    );
    gltf.json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
    assert!(gltf.load().warnings[0].contains("KHR_animation_pointer"));
}

#[test]
fn targets_of_one_name_are_one_morph_unless_a_clip_moves_them_differently() {
    for (second, names) in [(1.0, &["Key 1"][..]), (0.5, &["Key 1", "other.Key 1"])] {
        let mut gltf = Gltf::triangle();
        gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
        gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["Key 1"]});
        gltf.json["scenes"][0]["nodes"] = json!([0, gltf.add("nodes", json!({"name": "other", "mesh": 0}))]);
        let samplers = [1.0, second]
            .map(|it| json!({"input": gltf.floats("SCALAR", &[0.0]), "output": gltf.floats("SCALAR", &[it])}));
        let channels = [0, 1].map(|node| json!({"sampler": node, "target": {"node": node, "path": "weights"}}));
        gltf.add("animations", json!({"samplers": samplers, "channels": channels}));
        assert_eq!(gltf.load().armature.morph_names, names);
    }
}
