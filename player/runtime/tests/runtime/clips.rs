//! Clips of other skeletons on a character, and other creatures' own.

use std::f32::consts::FRAC_PI_2;

use glam::{EulerRot, Quat, Vec3, Vec3Swizzles, vec2, vec3};
use pml_motion::{Bone, Side};

use crate::shared::takes::{self, Style};
use crate::shared::{Folder, at_once, command, corpus};
use crate::support::limits::Checker;
use crate::support::{FRAME_MS, Player};

/// The character `C` wears `model`, and knows `clip` as `clip`.
fn stage(model: &str, clip: &str) -> Player {
    let mut player = Player::still();
    let clip = format!(r#"<multiPoses id="clip" src="{clip}"/>"#);
    player
        .try_send(&format!(r#"<definitions><character id="C" src="{model}">{clip}</character></definitions>"#))
        .unwrap();
    player.step(FRAME_MS);
    player
}

fn ada_with(file: String) -> Player {
    let folder = Folder::new();
    stage("builtin:ada", &folder.write("a take", file).path("a take").display().to_string())
}

fn start(player: &mut Player, body: &str) {
    player.try_send(&at_once("d", "C", body)).unwrap();
}

fn animate(manner: &str) -> String {
    format!(r#"<animate {manner}><multiPoses refId="clip"/></animate>"#)
}

/// The height of the lower of the two soles, at heel or ball.
fn lowest_sole(player: &Player) -> f32 {
    let body = &player.frame.instances[0].model.armature.rig.as_ref().unwrap().body;
    let soles = Side::BOTH.into_iter().flat_map(|side| {
        let (ankle, turn) = player.first().bone(side.foot()).unwrap();
        [side.foot(), side.toes()]
            .map(|bone| (ankle + turn * (body.joints[bone].with_y(0.0) - body.joints[side.foot()])).y)
    });
    soles.fold(f32::MAX, f32::min)
}

#[track_caller]
fn assert_squats(player: &mut Player, what: &str) {
    let standing = player.position(Bone::Hips);
    start(player, &animate(""));
    player.run(1500.0);
    for bone in
        [Bone::LeftUpperLeg, Bone::RightLowerLeg, Bone::LeftFoot, Bone::RightUpperArm, Bone::LeftHand, Bone::Chest]
    {
        let error = player.first().bone(bone).unwrap().1.angle_between(takes::turn(bone.name(), 1.5)).to_degrees();
        assert!(error < 4.0, "{what}: {} is {error} degrees off", bone.name());
    }
    assert!(lowest_sole(player).abs() < 0.005, "{what}: the soles are at {}", lowest_sole(player));
    let sunk = standing - player.position(Bone::Hips);
    assert!((0.2..0.3).contains(&sunk.y) && sunk.xz().length() < 0.3, "{what}: the hips sank by {sunk}");
}

#[test]
fn a_take_plays_alike_in_any_units_axes_channel_order_and_zero_pose() {
    let a_pose = |bone: &str, _| match bone {
        "leftUpperArm" | "leftLowerArm" | "leftHand" => Quat::from_rotation_z(-1.5),
        "rightUpperArm" | "rightLowerArm" | "rightHand" => Quat::from_rotation_z(1.5),
        "leftUpperLeg" | "leftLowerLeg" | "leftFoot" | "leftToes" => Quat::from_rotation_z(0.35),
        "rightUpperLeg" | "rightLowerLeg" | "rightFoot" | "rightToes" => Quat::from_rotation_z(-0.35),
        _ => Quat::IDENTITY,
    };
    let along_x = |_: &str, child: Vec3| Quat::from_rotation_arc(child.normalize(), Vec3::X);
    let styles = [
        ("plain", Style::PLAIN),
        ("inches, XYZ", Style { units: 39.37, order: (EulerRot::XYZ, ['X', 'Y', 'Z']), ..Style::PLAIN }),
        ("metres, Z up", Style { units: 1.0, file_from_world: Quat::from_rotation_x(FRAC_PI_2), ..Style::PLAIN }),
        ("arms down, legs apart", Style { zero_pose: a_pose, opens_in_zero_pose: true, ..Style::PLAIN }),
        ("bones along X", Style { zero_pose: along_x, order: (EulerRot::ZYX, ['Z', 'Y', 'X']), ..Style::PLAIN }),
        ("elsewhere in the room", Style { units: 1000.0, way: |_| (vec3(3.0, 0.4, -2.0), 2.5), ..Style::PLAIN }),
    ];
    for (name, style) in styles {
        let mut player = ada_with(style.bvh());
        assert_squats(&mut player, name);
        player.run(1600.0);
        let times: Vec<f64> = player.events().map(|event| event.time_ms).collect();
        assert_eq!((times[times.len() - 1] - times[times.len() - 2]).round(), 3000.0, "{name}");
    }
}

#[test]
fn a_vrm_animation_moves_body_face_and_eyes() {
    let mut player = ada_with(takes::vrma());
    assert_squats(&mut player, "VRMA");
    let smile = player.first().morphs().find(|it| it.0 == "mouthSmileLeft").unwrap().1;
    assert!((0.45..0.55).contains(&smile), "{smile}");
    let look = player.first().bone(Bone::Head).unwrap().1.inverse() * player.first().gaze().unwrap().1;
    assert!((look.x.atan2(look.z).to_degrees() - 20.0).abs() < 1.0, "{look}");
}

/// One metre ahead and a quarter turn to the left, on a leg of 0.85 m.
fn wandering() -> (Player, f32) {
    let player = ada_with(Style { way: |share| (Vec3::Z * share, share * FRAC_PI_2), ..Style::PLAIN }.bvh());
    let scale = player.frame.instances[0].model.armature.rig.as_ref().unwrap().body.leg_length() / 0.85;
    (player, scale)
}

#[test]
fn a_character_stays_where_a_clip_takes_it() {
    let cases = [
        ("", vec2(0.0, 1.0), 1.0),
        (r#"repeat="3" speed="2""#, vec2(1.0, 0.0), 3.0),
        (r#"reverse="true""#, vec2(1.0, 0.0), -1.0),
    ];
    for (manner, place, quarter_turns) in cases {
        let ((mut player, scale), mut checker) = (wandering(), Checker::default());
        checker.walks = true;
        start(&mut player, &animate(manner));
        checker.run_out(&mut player);
        checker.run(&mut player, 1000.0);
        checker.assert_within_limits();
        let (hips, turn) = player.first().bone(Bone::Hips).unwrap();
        assert!(hips.xz().distance(place * scale) < 0.08, "{manner}: {hips}");
        assert!(turn.angle_between(Quat::from_rotation_y(quarter_turns * FRAC_PI_2)) < 0.2, "{manner}: {turn}");
    }
}

#[test]
fn a_stop_or_a_walk_takes_over_from_where_the_clip_has_got() {
    for walks in [false, true] {
        let ((mut player, scale), mut checker) = (wandering(), Checker::default());
        checker.walks = true;
        start(&mut player, &animate(""));
        checker.run(&mut player, 2700.0);
        let next =
            if walks { at_once("w", "C", r#"<walk target="2 0 1"/>"#) } else { command(r#"type="stop" refId="d""#) };
        player.send(&next);
        checker.run_out(&mut player);
        checker.run(&mut player, 1000.0);
        checker.assert_within_limits();
        let expected = if walks { vec2(2.0, 1.0) } else { vec2(0.0, 0.9 * scale) };
        assert!(player.position(Bone::Hips).xz().distance(expected) < 0.1, "{}", player.position(Bone::Hips));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn greeting_plays_on_ada_and_on_a_stranger() {
    for model in ["builtin:ada".into(), corpus("models/rpm-brunette-t.glb")] {
        let (mut player, mut checker) =
            (stage(&model, &corpus("models/m2m-addon-animations.glb#Greeting")), Checker::default());
        // The clip shifts its feet.
        checker.walks = true;
        start(&mut player, &animate(""));
        let mut raised_ms = 0.0;
        while player.is_playing() {
            checker.run(&mut player, FRAME_MS);
            let is_up = player.position(Bone::RightMiddleProximal).y > player.position(Bone::RightLowerArm).y + 0.15;
            raised_ms += if is_up { FRAME_MS } else { 0.0 };
            assert!(lowest_sole(&player).abs() < 0.01, "{model}: the soles are at {}", lowest_sole(&player));
        }
        checker.assert_within_limits();
        assert!(raised_ms > 2000.0, "{model}: the hand is up for {raised_ms} ms");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_fox_plays_its_own_clips_and_the_higher_track_wins() {
    let fox = corpus("models/Fox.glb");
    let pose = |body: &str| {
        let mut player = stage(&fox, "#Run");
        start(&mut player, body);
        player.run(600.0);
        Vec::from_iter(player.frame.instances[0].world_from_node.iter().map(|node| node.translation))
    };
    let apart = |a: &str, b: &str| pose(a).iter().zip(pose(b)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    let walk = |track: u8| format!(r#"<animate track="{track}"><gesture refId="Walk"/></animate>"#);
    let running = animate(r#"track="4""#);
    assert!(apart(&running, &walk(4)) > 10.0);
    assert!(apart(&(running.clone() + &walk(2)), &running) < 0.05);
    assert!(apart(&(walk(6) + &running), &walk(6)) < 0.05);
}

#[test]
#[ignore = "needs the package assimp-testmodels"]
fn captured_takes_keep_their_feet_on_the_floor() {
    // The first is CMU's, and leaps forward several times. The second boxes on the spot.
    for (take, leaps) in [("01_01", true), ("Boxing_Toes", false)] {
        let mut player = stage("builtin:ada", &format!("/usr/share/assimp/models/BVH/{take}.bvh"));
        start(&mut player, &animate(""));
        let soles = Vec::from_iter((0..400).map(|_| {
            player.step(FRAME_MS);
            lowest_sole(&player)
        }));
        let down = soles.iter().filter(|height| height.abs() < 0.015).count();
        assert!(down > 280 && soles.iter().all(|&height| height > -0.02), "{take}: down in {down} frames of {soles:?}");
        assert_eq!(soles.iter().any(|&height| height > 0.15), leaps, "{take}");
        assert_eq!(player.position(Bone::Hips).z > 1.5, leaps, "{take}");
    }
}
