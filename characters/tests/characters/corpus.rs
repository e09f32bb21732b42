//! Other people's models, from the folder `models` under `PML_CORPUS`.

use std::path::PathBuf;

use pml_characters::{Complexion, Model};
use pml_motion::{Bone, Interpolation};

use crate::cast::assert_on_cheeks;
use crate::glb::Glb;

fn read(name: &str) -> Vec<u8> {
    let path = PathBuf::from(std::env::var_os("PML_CORPUS").expect("PML_CORPUS is not set")).join("models").join(name);
    std::fs::read(path).unwrap()
}

fn load(name: &str) -> Model {
    Model::load_self_contained(&read(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn people_of_any_rig_are_humanoids() {
    let cases = [
        ("rpm-brunette-t.glb", "LeftForeArm"),
        ("m2m-human-female.glb", "lowerarm_l"),
        ("m2m-base-animations.glb", "DEF-forearm.L"),
        ("m2m-addon-animations.glb", "lowerarm_l"),
        ("Soldier.glb", "mixamorig:LeftForeArm"),
        ("vroid-talkinghead.glb", "LeftForeArm"),
        ("CesiumMan.glb", "Skeleton_arm_joint_L__3_"),
    ];
    for (name, forearm) in cases {
        let model = load(name);
        let rig = model.armature.rig.as_ref().unwrap_or_else(|| panic!("{name}: {:?}", model.warnings));
        assert_eq!(model.armature.skeleton.nodes[rig.node(Bone::LeftLowerArm).unwrap()].name, forearm, "{name}");
        let (head, hand) = (rig.body.joints[Bone::Head], rig.body.joints[Bone::LeftHand]);
        assert!((1.0..1.9).contains(&head.y) && hand.x > 0.3, "{name}: head {head}, left hand {hand}");
    }
    for name in ["cryptovoxels.vrm", "vrm1-isBinary-Overrides.vrm", "three-vrm-test.vrma"] {
        let model = load(name);
        assert!(model.armature.rig.is_some(), "{name}: {:?}", model.warnings);
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn without_their_names_people_have_the_same_bones_and_the_fox_has_none() {
    let main_bones = |model: &Model| {
        let bones = Bone::ALL.into_iter().filter(|bone| bone.is_required() || bone.name().ends_with("IndexProximal"));
        model.armature.rig.as_ref().map(|rig| Vec::from_iter(bones.map(|bone| rig.node(bone))))
    };
    for name in ["Soldier.glb", "m2m-human-female.glb", "vroid-talkinghead.glb", "cryptovoxels.vrm", "Fox.glb"] {
        let mut glb = Glb::parse(&read(name));
        glb.json["extensions"] = serde_json::json!({});
        glb.json["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["name"] = "Bone".into());
        assert_eq!(main_bones(&Model::load_self_contained(&glb.bytes()).unwrap()), main_bones(&load(name)), "{name}");
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn animals_and_props_are_not() {
    let cases = [
        ("Fox.glb", 576, 0, 3),
        ("AnimatedMorphCube.glb", 12, 2, 1),
        ("MorphStressTest.gltf", 2412, 8, 3),
        ("RiggedSimple.glb", 188, 0, 1),
        ("SimpleSkin.gltf", 8, 0, 1),
        ("SimpleSparseAccessor.gltf", 12, 0, 0),
    ];
    for (name, triangles, morphs, clips) in cases {
        let model = load(name);
        let found = (model.geometry.triangle_count(), model.geometry.morphs.len(), model.clips.len());
        assert_eq!((found, model.armature.rig.is_some()), ((triangles, morphs, clips), false), "{name}");
    }
    let model = load("InterpolationTest.glb");
    for interpolation in [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline] {
        assert_eq!(model.clips.iter().filter(|clip| clip.channels[0].interpolation == interpolation).count(), 3);
    }
}

#[test]
#[ignore = "needs PML_CORPUS"]
fn strangers_blush_on_their_cheeks() {
    for name in ["rpm-brunette-t.glb", "vroid-talkinghead.glb"] {
        let model = load(name);
        assert_on_cheeks(&model, &Complexion::standard(&model)[0]);
    }
}
