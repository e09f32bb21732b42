//! However Ada is rigged, the same bones are found, and the same gesture puts her skin in the same place.

use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3, vec3};
use pml_characters::{Mapping, Model};
use pml_motion::form::{ArmPose, Key, Landmark};
use pml_motion::{
    Animation, Bone, Form, Hand, Liveliness, Movement, Performer, Phases, Role, Side, Surroundings, Target,
};
use serde_json::json;

use crate::families::{character_creator, mixamo, rigify, rocketbox, sparse, unreal, vroid};
use crate::glb::Glb;
use crate::rerig::{ADA, Rerig, plain};

const TARGET: Vec3 = vec3(-1.0, 1.6, 2.0);

fn load(glb: &Glb) -> Model {
    Model::load_self_contained(&glb.bytes()).unwrap()
}

/// Each node's place at the height of `movement`.
pub fn performed(model: &Model, movement: Movement) -> Vec<Affine3A> {
    let mut performer = Performer::new(model.armature.clone(), 0, Liveliness::default().stilled());
    performer.play(0, Animation::new("it", movement, Role::Gesture), Some(Target::Point(TARGET)), 0.0);
    (0..60).for_each(|frame| {
        performer.step(f64::from(frame) * 20.0, &Surroundings { locate: &|_| Some(TARGET), attention: None })
    });
    let mut world_from_node = Vec::new();
    performer.write_nodes(Affine3A::IDENTITY, &mut world_from_node);
    world_from_node
}

fn skin_while_pointing(model: &Model) -> Vec<Vec3> {
    model.geometry.positions(&performed(model, Movement::Point))
}

/// The furthest that any vertex is from Ada's own, in metres.
fn departure(model: &Model) -> f32 {
    static OWN: LazyLock<Vec<Vec3>> = LazyLock::new(|| skin_while_pointing(&ADA));
    assert!(model.armature.rig.is_some(), "{:?}", model.warnings);
    skin_while_pointing(model).iter().zip(&*OWN).map(|(a, b)| a.distance(*b)).max_by(f32::total_cmp).unwrap()
}

fn node_name(model: &Model, bone: Bone) -> Option<&str> {
    let rig = model.armature.rig.as_ref().unwrap_or_else(|| panic!("{:?}", model.warnings));
    rig.node(bone).map(|node| &*model.armature.skeleton.nodes[node].name)
}

/// `unsought` need not be found.
#[track_caller]
fn assert_found(what: &str, rerig: &Rerig, model: &Model, unsought: &[Bone]) {
    for bone in Bone::ALL.into_iter().filter(|bone| !unsought.contains(bone)) {
        let meant = rerig.joints.iter().find(|joint| joint.is_bone && joint.place.unwrap().0 == bone);
        assert_eq!(node_name(model, bone), meant.map(|joint| &*joint.name), "{what}: {bone:?}");
    }
}

#[test]
fn every_family_of_rigs_moves_her_alike() {
    let families = [
        ("Mixamo", mixamo("mixamorig7:", 5)),
        ("Ready Player Me", mixamo("", 5)),
        ("an own prefix", mixamo("Grandma_", 5)),
        ("VRoid", vroid()),
        ("Unreal", unreal()),
        ("Rigify", rigify()),
        ("Character Creator", character_creator()),
        ("Rocketbox", rocketbox()),
    ];
    for (name, rerig) in families {
        let model = load(&rerig.glb());
        assert_found(name, &rerig, &model, &[]);
        assert!(departure(&model) < 0.002 && model.warnings.is_empty(), "{name}: {} m", departure(&model));
    }
    for glb in [Glb::vrm0(), Glb::vrm1()] {
        assert!(departure(&load(&plain(glb))) < 0.002);
    }
}

#[test]
fn without_names_the_shape_tells() {
    let rigs = [
        ("Mixamo", mixamo("", 5), [0.0, 0.0, 0.0, 1.0]),
        ("a skirt, facing back", vroid().with_arms_at(0.0), [0.0, 1.0, 0.0, 0.0]),
        ("metacarpals and twist bones, Z up", unreal(), Quat::from_rotation_x(90.0_f32.to_radians()).to_array()),
        ("arms that hang", character_creator().with_arms_at(75.0), Quat::from_rotation_y(1.0).to_array()),
        ("no fingers", mixamo("", 0), [0.0, 0.0, 0.0, 1.0]),
    ];
    for (name, rerig, rotation) in rigs {
        let rerig = rerig.nameless();
        let mut glb = rerig.glb();
        glb.wrap(json!({"rotation": rotation}));
        assert_found(name, &rerig, &load(&glb), &[Bone::Jaw]);
    }
}

#[test]
fn any_root_units_and_rest_pose_give_the_same_figure() {
    let turned =
        |x: f32, y: f32| (Quat::from_rotation_y(y.to_radians()) * Quat::from_rotation_x(x.to_radians())).to_array();
    let roots = [
        json!({"scale": [100, 100, 100], "rotation": turned(90.0, 0.0)}),
        json!({"scale": [1000, 1000, 1000], "rotation": turned(0.0, 20.0), "translation": [500, 90, 0]}),
        json!({"scale": [0.01, 0.01, 0.01], "rotation": turned(15.0, 135.0)}),
    ];
    for root in roots {
        let mut glb = plain(Glb::ada());
        glb.wrap(root.clone());
        assert!(departure(&load(&glb)) < 0.002, "{root}");
    }
    let turn = |axis: Vec3, degrees: f32| Affine3A::from_axis_angle(axis, degrees.to_radians());
    let mid_stride =
        mixamo("", 5).change(Bone::Spine, turn(Vec3::Y, 25.0)).change(Bone::LeftLowerLeg, turn(Vec3::X, 70.0));
    for (name, rerig) in [
        ("T", mixamo("", 5).with_arms_at(0.0)),
        ("I", mixamo("", 5).with_arms_at(80.0)),
        ("posed", mid_stride.left_posed()),
    ] {
        let by = departure(&load(&rerig.glb()));
        // A shoulder that is bound in a T-pose gets no helper joint, and Ada's own has one.
        assert!(by < if name == "T" { 0.015 } else { 0.01 }, "{name}: {by} m");
    }
}

#[test]
fn a_mirrored_model_still_faces_front() {
    let mut glb = plain(Glb::ada());
    glb.wrap(json!({"scale": [-1, 1, 1]}));
    let model = load(&glb);
    let joints = &model.armature.rig.as_ref().unwrap().body.joints;
    assert!(joints[Bone::LeftToes].z > joints[Bone::LeftFoot].z + 0.05 && joints[Bone::LeftEye].x > 0.0);
    assert_eq!(node_name(&model, Bone::LeftHand), Some("RightHand"));
}

#[test]
fn few_bones_and_a_chibi_point_all_the_same() {
    let scale = |by: f32| Affine3A::from_scale(Vec3::splat(by));
    let chibi = || {
        let limbs = Side::BOTH.into_iter().flat_map(|side| [side.upper_arm(), side.upper_leg()]);
        limbs.fold(mixamo("", 5), |rerig, limb| rerig.change(limb, scale(0.55))).change(Bone::Head, scale(2.4))
    };
    for (name, rerig) in
        [("mittens", mixamo("", 2)), ("sparse", sparse()), ("chibi", chibi()), ("nameless chibi", chibi().nameless())]
    {
        let model = load(&rerig.glb());
        assert_found(name, &rerig, &model, &[]);
        let (places, rig) = (performed(&model, Movement::Point), model.armature.rig.as_ref().unwrap());
        let at = |bone| Vec3::from(places[rig.node(bone).unwrap()].translation);
        let off = (at(Bone::RightHand) - at(Bone::RightUpperArm)).angle_between(TARGET - at(Bone::RightUpperArm));
        assert!(off.to_degrees() < 25.0 && at(Bone::LeftHand).y < at(Bone::LeftLowerArm).y, "{name}: {off}");
        let lowest = skin_while_pointing(&model).iter().map(|point| point.y).fold(f32::MAX, f32::min);
        assert!(lowest.abs() < 0.01, "{name}: its soles are at {lowest}");
    }
}

#[test]
fn a_twist_bone_takes_its_share_of_the_wrists_turn() {
    let model = load(&unreal().glb());
    let (skeleton, rig) = (&model.armature.skeleton, model.armature.rig.as_ref().unwrap());
    let palm_up =
        ArmPose { landmark: Landmark::Belly, offset: Vec3::new(20.0, 0.0, 20.0), palm: Vec3::Y, ..ArmPose::REST };
    let arm = vec![Key { time_ms: 500, value: palm_up }];
    let form = Form { phases: Phases::held(500, 3000, 500), hand: Hand::Left, arm, ..Form::default() };
    let (rest, posed) = (skeleton.rest_matrices(), performed(&model, Movement::Form(form.into())));
    let turn = |name: &str| {
        skeleton.find(name).map(|node| Quat::from_mat3a(&(posed[node] * rest[node].inverse()).matrix3)).unwrap()
    };
    let pose = rig.to_pose(&posed);
    let wrist = 2.0 * (pose.rotations[Bone::LeftHand].x / pose.rotations[Bone::LeftHand].w).atan().abs();
    let taken = turn("lowerarm_l").angle_between(turn("lowerarm_twist_01_l"));
    assert!(wrist > 0.3 && (taken - 0.7 * wrist).abs() < 0.1 * wrist, "{taken} of {wrist}");
}

#[test]
fn a_mapping_names_a_few_bones_and_the_search_finds_the_rest() {
    let mut rerig = sparse();
    for joint in &mut rerig.joints {
        joint.name = joint.name.replace("wrist", "paw");
    }
    let model = load(&rerig.glb());
    assert!(model.warnings[0].contains("no bones are named as its hands"), "{:?}", model.warnings);
    let node = |name| model.armature.skeleton.find(name);
    let mut mapping = Mapping { bones: vec![(Bone::LeftHand, node("left_paw"))], morphs: Vec::new(), is_prop: false };
    assert!(model.mapped(&mapping).unwrap_err().contains("rightHand"));
    mapping.bones.push((Bone::RightHand, node("right_paw")));
    let mapped = model.mapped(&mapping).unwrap();
    assert_found("mapped", &rerig, &mapped, &[]);
    assert_eq!(mapped.warnings, [""; 0]);
}
