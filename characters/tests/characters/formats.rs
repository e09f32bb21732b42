//! FBX, Draco and KTX2 give the models and pictures that a plain glTF file would.

use std::io::Cursor;

use glam::{Vec3, vec3};
use pml_budget::Budget;
use pml_characters::{Alpha, Image, Model};
use serde_json::json;

use crate::builder::{Gltf, corners};
use crate::glb::Glb;

const BINARY: &[u8] = include_bytes!("../../../fuzz/seeds/flag.fbx");
const TEXT: &str = include_str!("../../../fuzz/seeds/flag-text.fbx");
const DRACO: &[u8] = include_bytes!("../../../fuzz/seeds/cup-draco.glb");
const KTX2: [&[u8]; 2] =
    [include_bytes!("../../../fuzz/seeds/uastc.ktx2"), include_bytes!("../../../fuzz/seeds/etc1s.ktx2")];

fn error(bytes: &[u8]) -> String {
    Model::load_self_contained(bytes).unwrap_err().to_string()
}

/// Two pixels, one above the other.
fn picture(top: [u8; 3], bottom: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbImage::from_raw(1, 2, [top, bottom].concat()).unwrap().write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn an_fbx_file_comes_in_metres_with_y_up_and_with_its_skin_shape_and_take() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", TEXT.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [BINARY, TEXT.as_bytes(), &utf16, TEXT.replace('\n', "\r").as_bytes()] {
        let model = Model::load_self_contained(bytes).unwrap();
        assert!(model.bounds.1.abs_diff_eq(vec3(0.5, 2.0, 0.0), 1e-5) && model.geometry.triangle_count() == 2);
        assert_eq!((&*model.armature.morph_names[0], model.armature.rest_morph_weights[0]), ("Billow", 0.25));
        assert!((model.geometry.morphs[0][0].position.length() - 0.3).abs() < 1e-5);
        let [clip] = &model.clips[..] else { panic!("the empty take is not left out") };
        assert_eq!((&*clip.name, clip.duration()), ("Droop", 1.0));

        let (mut bent, mut weights) = (model.armature.skeleton.clone(), [0.0]);
        let mut locals = Vec::from_iter(bent.nodes.iter().map(|node| node.rest));
        clip.sample(1.0, &mut locals, &mut weights);
        bent.nodes.iter_mut().zip(locals).for_each(|(node, local)| node.rest = local);
        let points = model.geometry.positions(&bent.rest_matrices());
        assert!(weights == [1.0] && points.iter().any(|it| it.abs_diff_eq(vec3(1.0, 1.0, 0.0), 1e-4)), "{points:?}");
        assert!(model.warnings[0].ends_with("left out: flag.tga, holes.png"), "{:?}", model.warnings);
    }
}

#[test]
fn its_textures_are_found_near_it_and_never_by_a_path_from_the_root() {
    let mut asked = Vec::new();
    let model = Model::load(BINARY, &mut |path| {
        asked.push(path.to_owned());
        match path {
            "../maps/flag.tga" => Ok(picture([200, 0, 0], [0, 0, 200], image::ImageFormat::Tga)),
            "textures/holes.png" => Ok(picture([255; 3], [0; 3], image::ImageFormat::Png)),
            _ => Err("missing".into()),
        }
    });
    let model = model.unwrap();
    assert_eq!(asked, ["../maps/flag.tga", "holes.png", "textures/holes.png"]);
    let material = &model.materials[0];
    assert_eq!(model.images[material.base_colour_texture.unwrap().image].rgba(), [200, 0, 0, 255, 0, 0, 200, 0]);
    assert!(matches!(material.alpha, Alpha::Mask(_)) && material.base_colour == glam::Vec4::ONE);
    let top = model.rest_positions().iter().position(|point| point.y > 1.0).unwrap();
    assert_eq!(model.geometry.vertices[top].uv[0].y, 0.0);
}

#[test]
fn an_fbx_file_that_is_cut_short_or_over_the_budget_is_refused() {
    for length in (30..BINARY.len() - 30).step_by(7) {
        assert!(error(&BINARY[..length]).starts_with("the FBX file is damaged"), "{length}");
    }
    for length in 30..TEXT.len() - 2 {
        assert_eq!(error(&TEXT.as_bytes()[..length]), "the FBX file is damaged: it is cut short", "{length}");
    }
    assert!(error(TEXT.replace("0,1,2,-4", "0,1,9,-4").as_bytes()).starts_with("the FBX file is damaged"));
    assert!(error(TEXT.replacen('\n', "\0\n", 2).as_bytes()).contains("NUL"));
    assert!(Model::load_within(BINARY, &mut |_| Err(String::new()), &Budget::new(1 << 20)).is_err());
}

#[test]
fn a_draco_mesh_is_the_plain_one_within_its_quantisation() {
    let plain = Model::load_self_contained(include_bytes!("../../../examples/props/cup.gltf")).unwrap();
    let packed = Model::load_self_contained(DRACO).unwrap();
    let middles = |model| corners(model).as_chunks::<3>().0.iter().map(|it| it.map(Vec3::from).iter().sum()).collect();
    let [plain, packed]: [Vec<Vec3>; 2] = [&plain, &packed].map(middles);
    assert!(packed.len() > 20 && packed.iter().all(|it| plain.iter().any(|other| it.distance(*other) < 1e-4)));

    let mut glb = Glb::parse(DRACO);
    glb.json["bufferViews"][0]["byteLength"] = 40.into();
    assert!(error(&glb.bytes()).starts_with("the Draco data of primitive 0 of mesh 0 is damaged"));
}

#[test]
fn both_kinds_of_ktx2_decode_and_a_damaged_one_fails_its_model() {
    for bytes in KTX2 {
        let image = Image::decode(bytes).unwrap();
        let pixel = |x: usize, y: usize| image.rgba().as_chunks::<4>().0[16 * y + x].map(|it| it > 128);
        assert_eq!([pixel(2, 2), pixel(2, 13)], [[true, false, false, true], [false, false, true, true]]);
        assert!(!pixel(13, 13)[3]);

        let with = |bytes: &[u8]| {
            let mut gltf = Gltf::triangle();
            let view = gltf.view(bytes);
            gltf.add("images", json!({"bufferView": view, "mimeType": "image/ktx2"}));
            gltf.add("textures", json!({"extensions": {"KHR_texture_basisu": {"source": 0}}}));
            gltf.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
            gltf
        };
        assert_eq!(with(bytes).load().images[0].rgba(), image.rgba());
        assert!(with(&bytes[..bytes.len() - 20]).error().contains("KTX2"));
        // The length of the keys and values, and that of the unpacked level.
        for (at, value) in [(60, 35), (102, 13)] {
            let mut damaged = bytes.to_vec();
            damaged[at] = value;
            assert!(with(&damaged).error().contains("KTX2"));
        }
    }
}

#[test]
fn a_chunk_of_another_kind_is_passed_over() {
    let mut gltf = Gltf::triangle();
    for mut bytes in [gltf.glb(), {
        let text = gltf.embedded();
        gltf.json = serde_json::from_str(&text).unwrap();
        let whole = Glb { json: gltf.json, binary: Vec::new() }.bytes();
        whole[..whole.len() - 8].to_vec()
    }] {
        bytes.extend(b"\x04\0\0\0MINEabcd");
        let length = bytes.len() as u32;
        bytes[8..12].copy_from_slice(&length.to_le_bytes());
        assert_eq!(Model::load_self_contained(&bytes).unwrap().geometry.triangle_count(), 1);
    }
}
