//! Figures that lack limbs, bones or morphs.

use glam::{Vec3, vec3};
use pml_characters::{Level, Mapping, Model};
use pml_motion::{Bone, FaceControl, FaceUnit, Liveliness, Movement, Performer, Surroundings};
use serde_json::{Value, json};

use crate::builder::{Gltf, U8};
use crate::skeletons::performed;

/// A figure of boxes, each skinned whole to a joint: its name, its parent, its place, and the box's middle and half size.
type Part = (&'static str, Option<usize>, Vec3, Vec3, Vec3);

fn box_corners(middle: Vec3, half: Vec3) -> Vec<Vec3> {
    let corner = |bits: u8| middle + half * Vec3::from([0, 1, 2].map(|axis| f32::from(bits >> axis & 1) * 2.0 - 1.0));
    [0, 1, 2, 3, 4, 5, 6, 7, 0].map(corner).to_vec()
}

fn skinned(parts: &[Part]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let points = Vec::from_iter(parts.iter().flat_map(|part| box_corners(part.3, part.4)));
    let joints = Vec::from_iter((0..points.len()).flat_map(|vertex| [vertex as u8 / 9, 0, 0, 0]));
    gltf.primitive()["attributes"] = json!({"POSITION": 1, "JOINTS_0": 2, "WEIGHTS_0": 3});
    gltf.floats("VEC3", bytemuck::cast_slice(&points));
    gltf.accessor("VEC4", U8, &joints);
    gltf.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(points.len()));
    let binds = parts.iter().flat_map(|part| glam::Mat4::from_translation(-part.2).to_cols_array());
    let binds = gltf.floats("MAT4", &Vec::from_iter(binds));
    gltf.add("skins", json!({"joints": Value::from_iter(1..=parts.len()), "inverseBindMatrices": binds}));
    // The mesh is called as a bone would be.
    gltf.json["nodes"] = json!([{"name": "head", "mesh": 0, "skin": 0}]);
    for (index, (name, parent, place, ..)) in parts.iter().enumerate() {
        let children = (0..parts.len()).filter(|&child| parts[child].1 == Some(index)).map(|child| child + 1);
        let offset = *place - parent.map_or(Vec3::ZERO, |parent| parts[parent].2);
        gltf.add(
            "nodes",
            json!({"name": name, "translation": offset.to_array(), "children": Value::from_iter(children)}),
        );
    }
    gltf.json["scenes"] = json!([{"nodes": [0, 1]}]);
    gltf
}

/// It rests on y = 0.
fn bust() -> Vec<Part> {
    let small = |name, place: Vec3| (name, Some(2), place, place, Vec3::splat(0.012));
    let lid = |name, x: f32, y: f32| (name, Some(2), vec3(x, 0.4, 0.08), vec3(x, y, 0.097), Vec3::splat(0.002));
    vec![
        ("Spine", None, vec3(0.0, 0.05, 0.0), vec3(0.0, 0.12, 0.0), vec3(0.2, 0.12, 0.1)),
        ("Neck", Some(0), vec3(0.0, 0.26, 0.0), vec3(0.0, 0.29, 0.0), Vec3::splat(0.05)),
        ("Head", Some(1), vec3(0.0, 0.34, 0.0), vec3(0.0, 0.4, 0.02), vec3(0.087, 0.11, 0.09)),
        small("LeftEye", vec3(0.032, 0.4, 0.08)),
        small("RightEye", vec3(-0.032, 0.4, 0.08)),
        small("Jaw", vec3(0.0, 0.35, 0.03)),
        lid("lEyelidUpper", 0.032, 0.407),
        lid("lEyelidLower", 0.032, 0.393),
        lid("rEyelidUpper", -0.032, 0.407),
    ]
}

fn head_turn(model: &Model) -> f32 {
    let head = model.armature.rig.as_ref().unwrap().node(Bone::Head).unwrap();
    performed(model, Movement::Gaze)[head].to_scale_rotation_translation().1.to_scaled_axis().y.to_degrees()
}

#[test]
fn a_bust_is_raised_to_a_persons_height_looks_about_and_has_one_warning_for_its_arms() {
    let model = skinned(&bust()).load();
    let body = &model.armature.rig.as_ref().unwrap().body;
    assert!((body.height() - 1.73).abs() < 0.06 && (body.height() - body.bottom - 0.51).abs() < 0.01, "{body:?}");
    assert!(head_turn(&model) < -6.0 && model.warnings.is_empty(), "{} {:?}", head_turn(&model), model.warnings);
    let warnings = Vec::from_iter(model.shortcomings().into_iter().map(|it| it.0).filter(|it| !it.contains("emotion")));
    assert!(matches!(&warnings[..], [only] if only.starts_with("it has no arms")), "{warnings:?}");
    assert!(model.mapped(&Mapping { is_prop: true, ..Mapping::default() }).unwrap().armature.rig.is_none());
}

#[test]
fn a_lone_head_stays_in_its_place_where_a_bust_sways() {
    let drift = |parts: &[Part]| {
        let armature = skinned(parts).load().armature;
        let rest = armature.rig.as_ref().unwrap().body.joints[Bone::Neck];
        let mut performer = Performer::new(armature, 0, Liveliness::default());
        let drifts = (0..1200).map(|frame| {
            performer.step(f64::from(frame) * 50.0, &Surroundings { locate: &|_| None, attention: None });
            (performer.joints().unwrap().positions[Bone::Neck] - rest).with_y(0.0).length()
        });
        drifts.fold(0.0, f32::max)
    };
    let mut head = bust();
    (head[0].3, head[0].4) = (head[1].3, head[1].4);
    let (of_head, of_bust) = (drift(&head), drift(&bust()));
    assert!(of_head < 0.002 && of_bust > 0.02, "{of_head} {of_bust}");
}

#[test]
fn an_animal_with_a_head_and_eyes_is_no_bust() {
    let mut parts = bust();
    parts[0].3.z -= 0.5;
    parts[0].4.z += 0.5;
    assert!(skinned(&parts).load().armature.rig.is_none());
}

#[test]
fn the_bones_of_the_upper_lids_become_a_blink() {
    let model = skinned(&bust()).load();
    let name = model.armature.morphs_for(FaceControl::Unit(FaceUnit::EyeBlinkLeft)).next().unwrap();
    let points = model.rest_positions();
    let deltas = &model.geometry.morphs[model.armature.find_morph(name).unwrap()];
    assert_eq!(deltas.len(), 9);
    for (point, shift) in deltas.iter().map(|delta| (points[delta.vertex as usize], delta.position)) {
        assert!(point.x > 0.0 && point.y > 0.4 && (0.388..0.403).contains(&(point + shift).y), "{point} {shift}");
    }
    assert!(model.abilities().iter().all(|it| !["blinks", "eyes"].contains(&it.name) || it.level == Level::Works));
}

#[test]
fn a_head_of_any_size_without_bones_turns_above_its_shoulders() {
    for size in [1.0, 7.0, 100.0] {
        let boxes = [
            (0.0, 0.0, 0.0, 0.09),
            (0.032, 0.02, 0.09, 0.008),
            (-0.032, 0.02, 0.09, 0.008),
            (0.0, -0.07, 0.08, 0.02),
            (0.0, -0.3, 0.0, 0.1),
        ];
        let points = Vec::from_iter(
            boxes.iter().flat_map(|&(x, y, z, half)| box_corners(vec3(x, y, z) * size, Vec3::splat(half * size))),
        );
        let mut gltf = Gltf::triangle();
        let positions = gltf.floats("VEC3", bytemuck::cast_slice(&points));
        let targets = [1, 2, 3].map(|part| {
            let shifts =
                (0..points.len()).flat_map(|vertex| [0.0, if vertex / 9 == part { -0.01 * size } else { 0.0 }, 0.0]);
            json!({"POSITION": gltf.floats("VEC3", &Vec::from_iter(shifts))})
        });
        *gltf.primitive() = json!({"attributes": {"POSITION": positions}, "targets": targets});
        gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["eyeBlinkLeft", "eyeBlinkRight", "jawOpen"]});
        let model = gltf.load();
        let posed = model.geometry.positions(&performed(&model, Movement::Gaze));
        let heading = |first: usize| {
            let across = posed[first + 1] - posed[first];
            across.z.atan2(across.x).to_degrees()
        };
        assert!((0.9..2.2).contains(&posed[0].y) && heading(0) > heading(36) + 5.0, "{size}: {posed:?}");
    }
}
