//! A damaged file gives an error that names the cause, or a model that is safe to draw. It never panics.

use pml_characters::{Complexion, Model};
use pml_motion::{Performer, Surroundings};
use serde_json::{Value, json};

use crate::builder::{F32, Gltf, U8};

/// A file with one of everything.
fn sample() -> Gltf {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "POSITION": 0, "NORMAL": 0, "COLOR_0": 0, "TEXCOORD_0": gltf.floats("VEC2", &[0.5; 6]),
        "JOINTS_0": gltf.accessor("VEC4", U8, &[0u8; 12]), "WEIGHTS_0": gltf.floats("VEC4", &[0.25; 12]),
    });
    let indices = gltf.accessor("SCALAR", U8, &[0u8, 1, 2]);
    let places = json!({"bufferView": indices, "componentType": U8});
    let sparse = json!({"count": 2, "indices": places, "values": {"bufferView": 0}});
    let target = gltf.add("accessors", json!({"componentType": F32, "type": "VEC3", "count": 3, "sparse": sparse}));
    *gltf.primitive() =
        json!({"attributes": attributes, "indices": indices, "material": 0, "targets": [{"POSITION": target}]});
    let texture = json!({"index": gltf.texture([9; 4]), "texCoord": 0});
    gltf.add("materials", json!({"name": "skin", "pbrMetallicRoughness": {"baseColorTexture": texture}}));
    let binds = gltf.floats("MAT4", &glam::Mat4::IDENTITY.to_cols_array());
    gltf.add("skins", json!({"joints": [1], "inverseBindMatrices": binds}));
    gltf.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "children": [1]}, {"rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}]);
    let sampler = json!({"input": gltf.floats("SCALAR", &[0.0, 1.0, 2.0]), "output": 0});
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "scale"}});
    gltf.add("animations", json!({"samplers": [sampler], "channels": [channel]}));

    let outline = json!({"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.01, "matcapTexture": texture});
    gltf.json["materials"][0]["extensions"] = json!({"VRMC_materials_mtoon": outline});
    gltf.json["nodes"][1]["children"] = json!([gltf.add("nodes", json!({"translation": [0, 1, 0]}))]);
    let aim = json!({"constraint": {"aim": {"source": 2, "aimAxis": "PositiveX"}}});
    gltf.json["nodes"][1]["extensions"] = json!({"VRMC_node_constraint": aim});
    let springs = json!({
        "colliders": [{"node": 0, "shape": {"sphere": {"radius": 1}}}], "colliderGroups": [{"colliders": [0]}],
        "springs": [{"joints": [{"node": 1, "stiffness": 1}, {"node": 2}], "colliderGroups": [0], "center": 0}],
    });
    gltf.json["extensions"] = json!({"VRMC_springBone": springs});
    gltf
}

/// Whether it loaded. What loads must keep the promises that the renderer relies on.
fn loads_soundly(bytes: &[u8]) -> bool {
    let Ok(model) = Model::load_self_contained(bytes) else { return false };
    let geometry = &model.geometry;
    assert!(model.rest_positions().iter().all(|position| position.is_finite()));
    assert!(geometry.indices.iter().all(|&index| (index as usize) < geometry.vertices.len()));
    assert!(geometry.morphs.iter().flatten().all(|delta| (delta.vertex as usize) < geometry.vertices.len()));
    assert!(geometry.meshes.iter().all(|mesh| mesh.material < model.materials.len()));
    assert_eq!(geometry.morphs.len(), model.armature.morph_names.len());
    assert_eq!(Complexion::standard(&model).len(), 4);
    let mut performer = Performer::new(model.armature.clone(), 0, Default::default());
    performer.step(0.0, &Surroundings { locate: &|_| None, attention: None });
    performer.follow_through(glam::Affine3A::IDENTITY);
    true
}

#[test]
fn each_fault_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "not a glTF 2.0 file: it is version 1.0"),
        ("/accessors/0/count", json!(4), "accessor 0 is damaged: it reaches past the end of its buffer view"),
        ("/accessors/0/count", json!(1u64 << 40), "the model has more than 12000000 elements in one accessor"),
        ("/accessors/0/count", json!(2), "primitive 0 of mesh 0 is damaged: it uses vertex 2 of 2"),
        ("/bufferViews/0/byteOffset", json!(9000), "buffer view 0 is damaged: it lies outside its buffer"),
        ("/nodes/0/mesh", json!(7), "mesh 7 is damaged: it is used but missing"),
        ("/nodes/1", json!({"children": [0]}), "node 0 is damaged: its ancestors form a cycle"),
        (
            "/skins/0/joints/0",
            json!("hips"),
            "`skins[0].joints[0]` in the model's JSON is damaged: invalid type: string \"hips\", expected index into child of root",
        ),
        ("/skins/0/joints", json!([]), "primitive 0 of mesh 0 is damaged: it uses joint 0 of 0"),
    ];
    for (place, value, message) in cases {
        let mut gltf = sample();
        *gltf.json.pointer_mut(place).unwrap() = value;
        assert_eq!(gltf.error(), message);
    }
    let mut gltf = sample();
    gltf.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_eq!(gltf.error(), "accessor 0 is damaged: it holds a number that is out of range");
}

#[test]
fn absurd_sizes_are_refused_before_any_buffer_is_read() {
    let packed = json!({"EXT_meshopt_compression": {"count": 1u64 << 62, "byteStride": 16}});
    let cases = [
        ("/accessors/0/count", json!(1e30), "12000000 elements in one accessor"),
        ("/accessors/0/count", json!(3_000_000), "2000000 vertices"),
        ("/accessors/5/count", json!(3_000_000), "2000000 elements in one accessor that has no data"),
        ("/buffers/0/byteLength", json!(1u64 << 40), "1073741824 bytes in its buffers"),
        ("/bufferViews/0", json!({"extensions": packed}), "1073741824 bytes in its buffers"),
        ("/nodes", json!(vec![json!({}); 30_001]), "30000 nodes"),
        ("/meshes/0/primitives/0/targets", json!(vec![json!({}); 1025]), "1024 morph targets"),
    ];
    let refusal =
        |json: &Value| Model::load(json.to_string().as_bytes(), &mut |uri| panic!("{uri} was read")).unwrap_err();
    let sample: Value = serde_json::from_str(&sample().text("data.bin")).unwrap();
    for (place, value, limit) in cases {
        let mut json = sample.clone();
        *json.pointer_mut(place).unwrap() = value;
        assert_eq!(refusal(&json).to_string(), format!("the model has more than {limit}"));
    }
    let mut json = sample;
    (json["accessors"][4]["count"], json["nodes"]) = (json!(30_000), json!(vec![json!({"mesh": 0}); 401]));
    assert_eq!(refusal(&json).to_string(), "the model has more than 4000000 triangles");
}

#[test]
fn an_image_is_refused_by_the_size_in_its_header() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0xf0);
    let mut gltf = sample();
    gltf.json["images"][0]["bufferView"] = json!(gltf.view(&jpeg));
    assert_eq!(gltf.error(), "the model has more than 16384 pixels along one side of an image");
}

#[test]
fn what_is_no_model_is_told_apart() {
    let error = |bytes: &[u8]| Model::load_self_contained(bytes).unwrap_err().to_string();
    assert_eq!(error(b""), "not a glTF 2.0 file: it is empty");
    assert!(error(b"version https://git-lfs.github.com/spec/v1\n").contains("Git LFS pointer"));
    assert!(error(b"Kaydara FBX Binary  \0").contains("FBX"));
    assert!(error(b"{\n\"asset\": }").contains("line 2"));
    assert!(error(sample().text("gone.bin").as_bytes()).starts_with("cannot read \"gone.bin\""));
    let short = Model::load(Gltf::triangle().text("half.bin").as_bytes(), &mut |_| Ok(vec![0; 18])).unwrap_err();
    assert_eq!(short.to_string(), "half.bin is damaged: it is cut short, with 18 of 36 bytes");
    assert!(error(&sample().glb()[..100]).starts_with("the file is cut short: it has 100 of"));
}

#[test]
fn any_byte_may_be_wrong_or_the_last() {
    let whole = sample().glb();
    assert!(loads_soundly(&whole));
    for at in 0..whole.len() {
        assert!(!loads_soundly(&whole[..at]));
        for byte in [0, b'9', 0xff] {
            let mut bytes = whole.clone();
            bytes[at] = byte;
            loads_soundly(&bytes);
        }
    }
}

#[test]
fn any_value_may_be_wrong() {
    fn places(value: &Value, here: String, all: &mut Vec<String>) {
        let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (at.to_string(), item));
        for (step, child) in fields.chain(items) {
            all.push(format!("{here}/{step}"));
            places(child, format!("{here}/{step}"), all);
        }
    }
    let (sample, mut all) = (sample(), Vec::new());
    places(&sample.json, String::new(), &mut all);
    let wrong = json!([null, -1, 0, 1, 2, 5, 5125, 65_536, u32::MAX, u64::MAX, 1e38, 1e300, "", "MAT2", [], {}]);
    let mut loaded = 0;
    for (place, value) in all.iter().flat_map(|place| wrong.as_array().unwrap().iter().map(move |value| (place, value)))
    {
        let mut gltf = sample.clone();
        *gltf.json.pointer_mut(place).unwrap() = value.clone();
        let outcome = std::panic::catch_unwind(|| loads_soundly(&gltf.glb()));
        loaded += usize::from(outcome.unwrap_or_else(|_| panic!("{place} = {value}")));
    }
    assert!(loaded > all.len(), "only {loaded} files got as far as a model");
}
