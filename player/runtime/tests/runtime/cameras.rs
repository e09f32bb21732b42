//! Cuts, moves and automatic shots.

use glam::{Vec3, vec3};

use crate::shared::{ada, define, object};
use crate::support::Player;

#[test]
fn cameras_cut_move_and_can_be_moved() {
    let mut player = Player::still();
    let cameras = r#"<camera id="b" position="4 1 4" lookAt="0 1 0" fov="50"/><camera id="a" position="0 1 4" lookAt="0 1 0" fov="30"/>"#;
    let body = r#"<setCamera refId="b" begin="100"/><setCamera refId="a" begin="1000" dur="1000"/>"#;
    let moved = object("m", "a", r#"<transform position="0 3 4" begin="2500"/>"#);
    player.send(&(define(cameras) + &object("cuts", "camera", body) + &moved));
    for (time_ms, position, fov) in [
        (80.0, vec3(0.0, 1.0, 4.0), 30.0),
        (100.0, vec3(4.0, 1.0, 4.0), 50.0),
        (1500.0, vec3(2.0, 1.0, 4.0), 40.0),
        (2000.0, vec3(0.0, 1.0, 4.0), 30.0),
        (2500.0, vec3(0.0, 3.0, 4.0), 30.0),
    ] {
        player.play_until(time_ms);
        let view = player.frame.view;
        assert!(view.position.distance(position) < 0.01, "{time_ms}: {view:?}");
        assert!((view.fov.to_degrees() - fov).abs() < 0.1, "{time_ms}: {view:?}");
    }
}

#[test]
fn each_automatic_shot_shows_its_part_of_its_subject_from_the_front() {
    use pml_motion::Bone::{Head, Hips, LeftFoot, LeftUpperArm};
    for (shot, shown) in [("closeUp", 1), ("bust", 2), ("full", 4), ("group", 4)] {
        let mut player = Player::still();
        let scene =
            r#"<character id="Ada" position="-2 0 0"/><character id="Ben" position="2 0 1" rotation="0 -60 0"/>"#;
        player.send(&define(&format!(r#"{scene}<camera id="c" shot="{shot}" lookAt="Ben"/>"#)));
        player.play_until(100.0);
        let view = player.frame.view;
        let view_from_world = glam::camera::rh::view::look_at_mat4(view.position, view.look_at, Vec3::Y);
        let is_seen = |id: &str, bone| {
            let point = player.character(id).bone(bone).unwrap().0;
            let point = view_from_world.transform_point3(point);
            let reach = -point.z * (view.fov / 2.0).tan();
            point.y.abs() < reach && point.x.abs() < reach * 16.0 / 9.0
        };
        let seen = [Head, LeftUpperArm, Hips, LeftFoot].map(|bone| is_seen("Ben", bone));
        assert!(seen[..shown].iter().all(|&it| it) && !seen[shown.max(2)..].contains(&true), "{shot}: {seen:?}");
        assert_eq!(is_seen("Ada", Head), shot == "group", "{shot}");
        let from = view.position - view.look_at;
        assert!((from.x.atan2(from.z).to_degrees() - if shot == "group" { 0.0 } else { -60.0 }).abs() < 1.0, "{shot}");
    }
}

#[test]
fn a_close_up_has_room_under_the_chin_of_a_child_and_of_one_who_stoops() {
    for character in crate::motion::CAST {
        let mut player = Player::still();
        player.send(&define(&format!(
            r#"<character id="{character}"/><camera id="c" shot="closeUp" lookAt="{character}"/>"#
        )));
        player.play_until(100.0);
        let (view, instance) = (player.frame.view, &player.frame.instances[0]);
        let (armature, geometry) = (&instance.model.armature, &instance.model.geometry);
        let jaw = &geometry.morphs[armature.find_morph("jawOpen").unwrap()];
        let chin = jaw.iter().max_by(|a, b| a.position.length().total_cmp(&b.position.length())).unwrap().vertex;
        let view_from_world = glam::camera::rh::view::look_at_mat4(view.position, view.look_at, Vec3::Y);
        let chin = view_from_world.transform_point3(geometry.positions(&instance.world_from_node)[chin as usize]);
        // From 0 in the middle of the picture to 1 at its bottom.
        let lowness = chin.y / (chin.z * (view.fov / 2.0).tan());
        assert!((0.3..0.7).contains(&lowness), "{character}: {lowness}");
    }
}

/// A camera that crept would have the studio traced anew for every frame.
#[test]
fn the_automatic_camera_stands_perfectly_still_while_someone_talks() {
    let mut player = Player::seeded(0, false);
    player
        .send(&ada("a", r#"<speak gestures="auto"><text>Hello! This is a very big day for all of us.</text></speak>"#));
    let mut look = |ms| {
        player.step(ms);
        (player.frame.view, player.frame.backdrop)
    };
    let first = look(0.0);
    assert!((0..200).all(|_| look(20.0) == first));
}
