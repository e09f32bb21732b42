use glam::{Vec3, vec3};
use pml_motion::{Collider, Solid, SpringJoint, Tie};
use serde_json::json;

use crate::builder::Gltf;

/// A strand of three nodes below the first, which the file lists from the tip up.
fn with_strand() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["children"] = json!([3]);
    for children in [vec![], vec![1], vec![2]] {
        gltf.add("nodes", json!({"translation": [0, -0.25, 0], "children": children}));
    }
    gltf
}

#[test]
fn vrm_1_lists_its_joints() {
    let mut gltf = with_strand();
    let wall = json!({"VRMC_springBone_extended_collider": {"shape": {"plane": {"normal": [0, 1, 0]}}}});
    let first = json!({"node": 3, "stiffness": 2, "gravityPower": 0.5, "dragForce": 0.25, "hitRadius": 0.125});
    gltf.json["extensions"] = json!({"VRMC_springBone": {
        "colliders": [
            {"node": 99, "shape": {"sphere": {"radius": 1}}},
            {"node": 0, "shape": {"capsule": {"offset": [1, 0, 0], "tail": [0, 0, 2], "radius": 0.5}}},
            {"node": 0, "shape": {"sphere": {"radius": 1000}}, "extensions": wall},
        ],
        "colliderGroups": [{"colliders": [0, 2]}],
        "springs": [{"joints": [first, {"node": 1}], "colliderGroups": [0], "center": 0}],
    }});
    let model = gltf.load();
    let secondary = &model.armature.secondary;
    let (tail, gravity, colliders) = (Vec3::NEG_Y * 0.5, Vec3::NEG_Y * 0.5, [1].into());
    let joint =
        SpringJoint { node: 1, tail, stiffness: 2.0, gravity, drag: 0.25, radius: 0.125, centre: Some(0), colliders };
    assert_eq!(secondary.springs, [joint]);
    let capsule = Solid::Capsule { ends: [Vec3::X, Vec3::Z * 2.0], radius: 0.5, hollow: false };
    let solids = [capsule, Solid::Plane { point: Vec3::ZERO, normal: Vec3::Y }];
    assert_eq!(secondary.colliders, solids.map(|solid| Collider { node: 0, solid }));
    assert_eq!(model.warnings, ["spring bones, colliders or constraints that name a missing node are left out"]);
}

#[test]
fn vrm_0_swings_all_below_a_root_and_has_unitys_axes() {
    let mut gltf = with_strand();
    let group = json!({
        "stiffiness": 2, "gravityPower": 1, "gravityDir": {"x": 1, "y": 0, "z": 0}, "center": -1, "bones": [3, 2],
        "colliderGroups": [0],
    });
    let colliders = json!({"node": 0, "colliders": [{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 0.5}]});
    gltf.json["extensions"] =
        json!({"VRM": {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": [colliders]}}});
    let model = gltf.load();
    let secondary = &model.armature.secondary;
    let tails = secondary.springs.iter().map(|it| (it.node, (it.tail.y * 100.0).round()));
    assert_eq!(Vec::from_iter(tails), [(1, -25.0), (2, -25.0), (3, -7.0)]);
    let last = &secondary.springs[2];
    assert_eq!((last.stiffness, last.gravity, last.centre, &*last.colliders), (2.0, Vec3::NEG_X, None, &[0][..]));
    assert_eq!(
        secondary.colliders[0].solid,
        Solid::Capsule { ends: [vec3(1.0, 2.0, -3.0); 2], radius: 0.5, hollow: false }
    );
    assert!(model.warnings.is_empty(), "{:?}", model.warnings);
}

#[test]
fn a_constraint_comes_after_the_one_that_moves_its_source() {
    let mut gltf = Gltf::triangle();
    for constraint in [
        json!({"roll": {"source": 2, "rollAxis": "Y", "weight": 0.5}}),
        json!({"aim": {"source": 3, "aimAxis": "NegativeZ"}}),
        json!({"rotation": {"source": 0}}),
    ] {
        gltf.add("nodes", json!({"extensions": {"VRMC_node_constraint": {"constraint": constraint}}}));
    }
    let model = gltf.load();
    let found = model.armature.secondary.constraints.iter().map(|it| (it.node, it.tie, it.weight));
    assert_eq!(
        Vec::from_iter(found),
        [(3, Tie::Rotation, 1.0), (2, Tie::Aim(Vec3::NEG_Z), 1.0), (1, Tie::Roll(Vec3::Y), 0.5)]
    );
}
