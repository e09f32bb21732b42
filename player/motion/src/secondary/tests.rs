use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, vec3};

use super::*;
use crate::{Liveliness, Node, Performer, Skeleton, Surroundings};

const LINK: Vec3 = vec3(0.0, -0.1, 0.0);

fn node(parent: Option<usize>, translation: Vec3) -> Node {
    Node { name: String::new(), parent, rest: Transform { translation, ..Transform::IDENTITY } }
}

/// Three joints that hang from the origin, and their tip.
fn plait(change: impl Fn(&mut SpringJoint), solid: Option<Solid>) -> Performer {
    let nodes =
        [node(None, Vec3::ZERO), node(Some(0), Vec3::ZERO)].into_iter().chain((1..4).map(|it| node(Some(it), LINK)));
    let mut armature = Armature::new(Skeleton { nodes: nodes.collect() }, Vec::new(), None);
    let colliders: Arc<[usize]> = solid.iter().map(|_| 0).collect();
    let (tail, gravity, centre) = (LINK, Vec3::ZERO, None);
    let joint = SpringJoint { node: 0, tail, stiffness: 0.6, gravity, drag: 0.4, radius: 0.01, centre, colliders };
    armature.secondary.springs.extend((1..4).map(|node| SpringJoint { node, ..joint.clone() }));
    armature.secondary.springs.iter_mut().for_each(change);
    armature.secondary.colliders.extend(solid.map(|solid| Collider { node: 0, solid }));
    Performer::new(Arc::new(armature), 0, Liveliness::default())
}

/// The nodes, in the character's own space.
fn pose(performer: &mut Performer, now_ms: f64, place: Affine3A) -> Vec<Affine3A> {
    performer.step(now_ms, &Surroundings { locate: &|_| None, attention: None });
    performer.follow_through(place);
    let mut nodes = Vec::new();
    performer.write_nodes(Affine3A::IDENTITY, &mut nodes);
    nodes
}

fn tip(performer: &mut Performer, now_ms: f64, place: Affine3A) -> Vec3 {
    pose(performer, now_ms, place)[4].translation.into()
}

/// The tip at each tenth of a second, while the plait is carried 1 m to the left in the first of three seconds.
fn carried(mut plait: Performer, rate: usize) -> Vec<Vec3> {
    let frames = (0..=3 * rate).map(|frame| {
        let seconds = frame as f64 / rate as f64;
        tip(
            &mut plait,
            seconds * 1000.0,
            Affine3A::from_translation(Vec3::X * crate::curve::smoothstep(seconds as f32)),
        )
    });
    frames.collect::<Vec<_>>().into_iter().step_by(rate / 10).collect()
}

#[test]
fn a_plait_trails_and_settles_alike_at_any_frame_rate() {
    let usual = carried(plait(|_| {}, None), 60);
    assert!(usual[5].x < -0.1, "{}", usual[5]);
    assert!(usual[30].distance(LINK * 3.0) < 1e-3, "{}", usual[30]);
    assert_eq!(usual, carried(plait(|_| {}, None), 60));
    for rate in [20, 30, 50, 140] {
        let apart = carried(plait(|_| {}, None), rate).into_iter().zip(&usual).map(|(a, b)| a.distance(*b));
        let apart = apart.fold(0.0, f32::max);
        assert!(apart < 0.005, "{apart} m at {rate} frames a second");
    }
}

#[test]
fn a_centre_carries_it_without_a_swing() {
    assert!(carried(plait(|it| it.centre = Some(0), None), 30).iter().all(|tip| tip.distance(LINK * 3.0) < 1e-4));
}

#[test]
fn it_hangs_from_the_first_frame_and_no_jump_whips_it() {
    let mut plait = plait(|it| it.gravity = Vec3::Z * 0.3, None);
    let hanging = tip(&mut plait, 0.0, Affine3A::IDENTITY);
    assert!(hanging.z > 0.15, "{hanging}");
    let elsewhere = Affine3A::from_rotation_translation(Quat::from_rotation_z(2.0), Vec3::X * 9.0);
    let jumps = [
        (17.0, elsewhere),
        (34.0, elsewhere),
        (3.6e9, Affine3A::IDENTITY),
        (5.0, Affine3A::IDENTITY),
        (22.0, Affine3A::from_scale(Vec3::splat(3.0))),
        (39.0, Affine3A::from_scale(Vec3::splat(3.0))),
    ];
    for (now_ms, place) in jumps {
        let tip = tip(&mut plait, now_ms, place);
        assert!(tip.distance(hanging) < 2e-3, "{tip} at {now_ms} ms");
    }
    assert!(tip(&mut plait, 56.0, Affine3A::from_scale(Vec3::ZERO)).is_finite());
    assert!(tip(&mut plait, 73.0, Affine3A::IDENTITY).distance(hanging) < 2e-3);
}

#[test]
fn each_kind_of_collider_holds_it_back() {
    let blown = |solid| tip(&mut plait(|it| it.gravity = Vec3::Z * 0.6, solid), 0.0, Affine3A::IDENTITY).z;
    assert!(blown(None) > 0.2);
    for solid in [
        Solid::Plane { point: Vec3::Z * 0.05, normal: Vec3::NEG_Z },
        Solid::Capsule { ends: [vec3(0.0, 0.0, 0.55), vec3(0.0, -1.0, 0.55)], radius: 0.5, hollow: false },
        Solid::Capsule { ends: [Vec3::ZERO, Vec3::NEG_Y], radius: 0.05, hollow: true },
    ] {
        assert!((blown(Some(solid)) - 0.04).abs() < 0.005, "{solid:?}: {}", blown(Some(solid)));
    }
}

#[test]
fn a_tied_node_turns_rolls_or_aims_with_its_source() {
    let turn = Quat::from_rotation_z(0.8) * Quat::from_rotation_x(0.6);
    let cases = [
        (Tie::Rotation, 1, 1.0, turn),
        (Tie::Roll(Vec3::X), 1, 0.5, Quat::from_rotation_x(0.3)),
        (Tie::Aim(Vec3::X), 2, 1.0, Quat::from_rotation_z(0.8)),
    ];
    for (tie, source, weight, expected) in cases {
        let nodes = [(None, 0.0), (Some(0), 0.0), (Some(1), 1.0), (Some(0), 0.0), (Some(3), 1.0)];
        let skeleton = Skeleton { nodes: nodes.map(|(parent, x)| node(parent, Vec3::X * x)).into() };
        let armature = Armature::new(skeleton, Vec::new(), None);
        let (mut locals, mut world) = (crate::Locals::at_rest(&armature.skeleton), Vec::new());
        locals.set_rotation(1, turn);
        locals.to_world(&armature.skeleton, Affine3A::from_rotation_y(1.0), &mut world);
        Constraint { node: 3, source, tie, weight }.apply(&armature, &mut locals, &mut world);
        assert!(locals.get(3).rotation.abs_diff_eq(expected, 1e-4), "{tie:?}: {}", locals.get(3).rotation);
        assert!(Vec3::from(world[4].translation).abs_diff_eq(Quat::from_rotation_y(1.0) * expected * Vec3::X, 1e-4));
    }
}
