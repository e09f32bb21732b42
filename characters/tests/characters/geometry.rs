use glam::{Mat4, Vec2, Vec3, vec3};
use pml_characters::Model;
use serde_json::json;

use crate::builder::{CORNERS, F32, Gltf, I8, I16, U8, U16, corners};

#[test]
fn every_way_of_saving_gives_the_same_triangle() {
    let gltf = Gltf::triangle();
    let embedded = gltf.embedded();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{embedded}").encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 8] = [
        gltf.glb(),
        [gltf.glb(), vec![0; 7]].concat(),
        embedded.clone().into(),
        format!("\u{feff}\r\n{}\r\n", embedded.replace('\n', "\r\n")).into(),
        embedded.replace("\"count\": 3", "\"count\": 3.0").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gltf.text("my%20data.bin").into(),
    ];
    for (index, file) in files.iter().enumerate() {
        let mut resolve = |uri: &str| if uri == "my data.bin" { Ok(gltf.binary.clone()) } else { Err(uri.into()) };
        assert_eq!(corners(&Model::load(file, &mut resolve).unwrap()), CORNERS, "file {index}");
    }
}

#[test]
fn a_sparse_target_moves_only_its_own_vertices() {
    let mut gltf = Gltf::triangle();
    let (places, values) = (gltf.view(&[2]), gltf.view(bytemuck::cast_slice(&[0.0f32, 0.0, 0.5])));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": U8}, "values": {"bufferView": values}});
    let target = gltf.add("accessors", json!({"componentType": F32, "type": "VEC3", "count": 3, "sparse": sparse}));
    gltf.primitive()["targets"] = json!([{"POSITION": target}]);
    gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["jawOpen"]});
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    let model = gltf.load();
    assert_eq!(model.armature.morph_names, ["jawOpen"]);
    assert_eq!(model.armature.rest_morph_weights, [0.25]);
    let [delta] = model.geometry.morphs[0][..] else { panic!("{:?}", model.geometry.morphs) };
    assert_eq!(model.geometry.vertices[delta.vertex as usize].position, Vec3::Y);
    assert_eq!(delta.position, vec3(0.0, 0.0, 0.5));

    // Over dense data, sparse values replace and do not add.
    gltf.json["accessors"][0]["sparse"] = sparse;
    assert_eq!(corners(&gltf.load()), [CORNERS[0], CORNERS[1], [0.0, 0.0, 0.5]]);
}

#[test]
fn targets_of_one_name_on_two_meshes_are_one_morph() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
    gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["jawOpen"]});
    let mesh = gltf.add("meshes", gltf.json["meshes"][0].clone());
    gltf.add("nodes", json!({"mesh": mesh}));
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    let model = gltf.load();
    assert_eq!(model.armature.morph_names, ["jawOpen"]);
    assert_eq!(model.geometry.morphs[0].iter().map(|delta| delta.vertex).collect::<Vec<_>>(), [1, 2, 4, 5]);
}

#[test]
fn quantised_attributes_are_scaled_back() {
    let mut gltf = Gltf::triangle();
    let positions = gltf.accessor("VEC3", I16, &[0i16, 0, 0, 1024, 0, 0, 0, 1024, 0]);
    let normals = gltf.accessor("VEC3", I8, &[0i8, 0, -128, 9].repeat(3));
    let uvs = gltf.accessor("VEC2", U16, &[0u16, 0, 65_535, 0, 0, 65_535]);
    gltf.json["accessors"][normals]["count"] = json!(3);
    gltf.json["bufferViews"][normals]["byteStride"] = json!(4);
    [normals, uvs].into_iter().for_each(|accessor| gltf.json["accessors"][accessor]["normalized"] = json!(true));
    gltf.json["nodes"][0]["scale"] = json!([1.0 / 1024.0, 1.0 / 1024.0, 1.0 / 1024.0]);
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    gltf.add("materials", json!({}));
    *gltf.primitive() =
        json!({"attributes": {"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs}, "material": 0});
    let model = gltf.load();
    assert_eq!(corners(&model), CORNERS);
    assert!(model.geometry.vertices.iter().all(|vertex| vertex.normal == Vec3::NEG_Z));
    assert_eq!(model.geometry.vertices[1].uv[0], Vec2::X);
}

#[test]
fn meshopt_views_are_decoded_and_filtered() {
    let mut gltf = Gltf::triangle();
    // The exponential filter's words: an exponent of -2 in the top byte, over a mantissa of 0 or 4.
    let words = CORNERS.map(|corner| corner.map(|x| 0xfe00_0000 | (x * 4.0) as u32));
    let mut compressed = |bytes: Vec<u8>, stride: usize, mode: &str, filter: &str| {
        let packed = gltf.view(&bytes);
        let mut packed = gltf.json["bufferViews"][packed].clone();
        (packed["byteStride"], packed["count"]) = (json!(stride), json!(3));
        (packed["mode"], packed["filter"]) = (json!(mode), json!(filter));
        let extensions = json!({"EXT_meshopt_compression": packed});
        gltf.add("bufferViews", json!({"buffer": 1, "byteLength": 3 * stride, "extensions": extensions}))
    };
    let positions = compressed(meshopt::encode_vertex_buffer(&words).unwrap(), 12, "ATTRIBUTES", "EXPONENTIAL");
    let indices = compressed(meshopt::encode_index_buffer(&[0, 2, 1], 3).unwrap(), 2, "TRIANGLES", "NONE");
    gltf.json["accessors"][0]["bufferView"] = json!(positions);
    let indices =
        gltf.add("accessors", json!({"bufferView": indices, "componentType": U16, "type": "SCALAR", "count": 3}));
    gltf.primitive()["indices"] = json!(indices);
    gltf.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    assert_eq!(corners(&gltf.load()), [CORNERS[0], CORNERS[2], CORNERS[1]]);

    gltf.json["bufferViews"][positions]["extensions"]["EXT_meshopt_compression"]["byteLength"] = json!(9);
    assert_eq!(gltf.error(), "compressed buffer view 2 is damaged: its data does not decode");
}

#[test]
fn a_skin_keeps_the_four_heaviest_of_eight_joints() {
    let mut gltf = Gltf::triangle();
    let joints: Vec<_> = (0..8).map(|joint| gltf.add("nodes", json!({"translation": [0, 0, joint + 1]}))).collect();
    let binds = gltf.floats("MAT4", &Mat4::from_translation(Vec3::NEG_Z).to_cols_array().repeat(8));
    gltf.add("skins", json!({"joints": joints, "inverseBindMatrices": binds}));
    // glTF has a skinned mesh ignore its own node's place.
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [50, 0, 0]});
    for (set, weights) in [[0.2, 0.05, 0.05, 0.2], [0.05, 0.2, 0.05, 0.2]].into_iter().enumerate() {
        let joints = gltf.accessor("VEC4", U8, &[0, 1, 2, 3].map(|joint| joint + 4 * set as u8).repeat(3));
        let weights = gltf.floats("VEC4", &weights.repeat(3));
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = json!(joints);
        gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] = json!(weights);
    }
    let model = gltf.load();
    assert!(Vec3::from(corners(&model)[1]).abs_diff_eq(vec3(1.0, 0.0, (0.0 + 3.0 + 5.0 + 7.0) / 4.0), 1e-5));
    assert_eq!(
        model.warnings,
        ["not a humanoid: no bones are named as its hands, and its skeleton has not a person's shape"]
    );
}

#[test]
fn strips_fans_and_mirrored_nodes_face_the_same_way() {
    let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    for (mode, order, scale) in [(5, [0u8, 1, 3, 2], 1), (6, [0, 1, 2, 3], 1), (6, [0, 1, 2, 3], -1)] {
        let mut gltf = Gltf::triangle();
        let (positions, indices) = (gltf.floats("VEC3", square.as_flattened()), gltf.accessor("SCALAR", U8, &order));
        *gltf.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices, "mode": mode});
        gltf.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
        let corners = corners(&gltf.load());
        let triangles = corners.as_chunks::<3>().0.iter().map(|triangle| triangle.map(Vec3::from));
        let normals: Vec<_> = triangles.map(|[a, b, c]| (b - a).cross(c - a)).collect();
        assert_eq!(normals, [Vec3::Z; 2], "mode {mode}, scale {scale}");
    }
}
