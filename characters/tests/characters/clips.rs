use glam::{Quat, Vec3};
use pml_characters::Model;
use pml_motion::Transform;
use serde_json::json;

use crate::builder::{Gltf, I16};

/// Two keys, at 0 and 2 seconds.
fn animate(gltf: &mut Gltf, path: &str, interpolation: &str, output: usize) {
    let sampler =
        json!({"input": gltf.floats("SCALAR", &[0.0, 2.0]), "output": output, "interpolation": interpolation});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": path}});
    gltf.add("animations", json!({"name": "Move", "samplers": [sampler], "channels": [channel]}));
}

fn sample(model: &Model, seconds: f32) -> (Transform, Vec<f32>) {
    let (mut locals, mut weights) = (model.armature.skeleton.rest_locals(), model.armature.rest_morph_weights.clone());
    model.clips[0].sample(seconds, &mut locals, &mut weights);
    (locals[0], weights)
}

#[test]
fn each_interpolation_gives_its_own_value() {
    // The spline leaves at 2 a second: 4 * (3t^2 - 2t^3) + 2 * 2 * (t^3 - 2t^2 + t) at t = 1/4.
    let cases: [(_, &[f32], _); 3] = [
        ("STEP", &[0.0, 4.0], 0.0),
        ("LINEAR", &[0.0, 4.0], 1.0),
        ("CUBICSPLINE", &[9.0, 0.0, 2.0, 0.0, 4.0, 9.0], 1.1875),
    ];
    for (interpolation, xs, expected) in cases {
        let mut gltf = Gltf::triangle();
        let output = gltf.floats("VEC3", &xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
        animate(&mut gltf, "translation", interpolation, output);
        let model = gltf.load();
        assert_eq!((model.clips[0].name.as_str(), model.clips[0].duration()), ("Move", 2.0));
        assert_eq!(sample(&model, 0.5).0.translation, Vec3::X * expected, "{interpolation}");
    }
}

#[test]
fn quantised_rotations_turn_evenly() {
    let mut gltf = Gltf::triangle();
    let output = gltf.accessor("VEC4", I16, &[0i16, 0, 0, 32_767, 0, 23_170, 0, 23_170]);
    gltf.json["accessors"][output]["normalized"] = json!(true);
    animate(&mut gltf, "rotation", "LINEAR", output);
    assert!(sample(&gltf.load(), 0.5).0.rotation.abs_diff_eq(Quat::from_rotation_y(22.5_f32.to_radians()), 1e-4));
}

#[test]
fn weights_reach_each_target_of_the_mesh() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": 0}]);
    let output = gltf.floats("SCALAR", &[0.0, 1.0, 1.0, 0.0]);
    animate(&mut gltf, "weights", "LINEAR", output);
    assert_eq!(sample(&gltf.load(), 0.5).1, [0.25, 0.75]);
}

#[test]
fn a_damaged_channel_costs_only_itself() {
    let mut gltf = Gltf::triangle();
    animate(&mut gltf, "translation", "LINEAR", 0);
    let model = gltf.load();
    let warning =
        "part of the clip \"Move\" is left out: sampler 0 is damaged: its values do not match its times in number";
    assert_eq!(model.warnings, [warning]);
    assert_eq!(model.geometry.triangle_count(), 1);
}
