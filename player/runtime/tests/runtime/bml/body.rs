//! What the body does.

use glam::{Vec3, vec3};
use pml_motion::Bone;

use super::*;
use crate::support::FRAME_MS;
use crate::support::limits::Checker;

const SIDE: Vec3 = vec3(2.0, 1.5, 1.6);

fn after(content: &str, ms: f64) -> Player {
    let mut player = player();
    send(&mut player, "b", content, ms);
    player
}

fn send(player: &mut Player, id: &str, content: &str, ms: f64) {
    player.send(&block(id, "", content));
    player.run(ms);
}

/// Degrees to the left, and up.
fn angles(direction: Vec3) -> [f32; 2] {
    [direction.x.atan2(direction.z), direction.normalize().y.asin()].map(f32::to_degrees)
}

fn facing(player: &Player, bone: Bone) -> [f32; 2] {
    angles(player.first().bone(bone).unwrap().1 * Vec3::Z)
}

/// From `target` to where the eyes look.
fn gaze_offset(player: &Player, target: Vec3) -> [f32; 2] {
    let (origin, direction) = player.first().gaze().unwrap();
    [0, 1].map(|axis| angles(direction)[axis] - angles(target - origin)[axis])
}

fn looks_at(player: &Player, target: Vec3) -> bool {
    gaze_offset(player, target).iter().all(|degrees| degrees.abs() < 2.0)
}

fn morph(player: &Player, name: &str) -> f32 {
    let instance = player.frame.instances.iter().find(|it| it.is_character).unwrap();
    instance.morph_weights[instance.model.armature.morph_names.iter().position(|own| own == name).unwrap()]
}

#[test]
fn influence_says_how_much_of_the_body_a_gaze_turns() {
    let [eyes, head, shoulder, waist, whole] = ["EYES", "HEAD", "SHOULDER", "WAIST", "WHOLE"].map(|influence| {
        let player = after(&format!(r#"<gazeShift id="g" target="side" influence="{influence}"/>"#), 3000.0);
        assert!(looks_at(&player, SIDE), "{influence}");
        [Bone::Head, Bone::UpperChest, Bone::Hips].map(|bone| facing(&player, bone)[0])
    });
    assert!(eyes[0] < 10.0 && head[0] > 45.0 && head[1] < 5.0, "{eyes:?} {head:?}");
    assert!(shoulder[1] > 12.0 && waist[1] > shoulder[1] + 12.0 && waist[2] < 5.0, "{shoulder:?} {waist:?}");
    assert!(whole[2] > 35.0, "{whole:?}");
}

#[test]
fn a_gaze_is_on_its_target_from_ready_to_relax_and_takes_an_offset() {
    for influence in ["HEAD", "WAIST"] {
        let mut player = after(
            &format!(r#"<gaze id="g" target="side" influence="{influence}" ready="1.5" relax="2" end="3"/>"#),
            1500.0,
        );
        assert!(looks_at(&player, SIDE) && facing(&player, Bone::Head)[0] > 40.0, "{:?}", facing(&player, Bone::Head));
        player.run(1500.0);
        assert!(facing(&player, Bone::Head)[0] < 8.0, "{:?}", facing(&player, Bone::Head));
    }
    for (direction, expected) in [("RIGHT", [-20.0, 0.0]), ("UP", [0.0, 20.0]), ("DOWNLEFT", [14.1, -14.1])] {
        let player =
            after(&format!(r#"<gaze id="g" target="side" offsetAngle="20" offsetDirection="{direction}"/>"#), 1200.0);
        let offset = gaze_offset(&player, SIDE);
        assert!([0, 1].iter().all(|&axis| (offset[axis] - expected[axis]).abs() < 1.0), "{direction} {offset:?}");
    }
}

#[test]
fn shifts_are_the_resting_state_that_other_behaviours_return_to() {
    let shifts = r#"<gazeShift id="g" target="side"/><faceShift id="f"><lexeme lexeme="LOWER_BROWS" amount="0.4"/></faceShift>
        <postureShift id="p"><pose part="ARMS" lexeme="ARMS_CROSSED"/><pose part="LEGS" lexeme="LEGS_OPEN"/></postureShift>
        <wait id="w" duration="60"/>"#;
    let mut player = after(shifts, 2000.0);
    let is_shifted = |player: &Player| {
        let feet = player.position(Bone::LeftFoot).distance(player.position(Bone::RightFoot));
        let brow = morph(player, "browDownLeft");
        [looks_at(player, SIDE), (brow - 0.4).abs() < 0.01, player.position(Bone::RightHand).y > 1.0, feet > 0.35]
    };
    assert_eq!(is_shifted(&player), [true; 4]);
    let passing = r#"<gaze id="g" target="box"/><faceLexeme id="f" lexeme="LOWER_BROWS" amount="1"/>
        <posture id="p"><pose part="ARMS" lexeme="ARMS_NEUTRAL"/><pose part="LEGS" lexeme="LEGS_NEUTRAL"/></posture>"#;
    player.send(&block("c", r#"composition="REPLACE""#, passing));
    player.run(1300.0);
    assert_eq!(is_shifted(&player), [false; 4]);
    player.run(4000.0);
    assert_eq!(is_shifted(&player), [true; 4]);
    let back = r#"<gazeShift id="g" target="camera"/><faceShift id="f"/><postureShift id="p"><stance type="STANDING"/></postureShift>"#;
    send(&mut player, "d", back, 2000.0);
    assert_eq!(is_shifted(&player), [false; 4]);
}

#[test]
fn a_passing_stance_returns_to_the_one_before() {
    let hips = |player: &Player| player.position(Bone::Hips).y;
    let stance = |kind: &str| {
        format!(r#"<posture id="p" start="0" ready="5" relax="6" end="11"><stance type="{kind}"/></posture>"#)
    };
    let mut player = after(&stance("SITTING"), 5000.0);
    assert!(hips(&player) < 0.3);
    player.run(6100.0);
    assert!(hips(&player) > 0.8);
    let sit = r#"<postureShift id="p" end="7"><stance type="SITTING" target="chair"/></postureShift>"#;
    send(&mut player, "c", sit, 7100.0);
    let seated = player.position(Bone::Hips);
    assert!((0.4..0.7).contains(&seated.y));
    send(&mut player, "d", &stance("STANDING"), 5000.0);
    assert!(hips(&player) > 0.8);
    player.run(6100.0);
    assert!(player.position(Bone::Hips).distance(seated) < 0.05);
}

#[test]
fn mode_picks_the_hand() {
    for (mode, raised) in [("LEFT_HAND", [true, false]), ("RIGHT_HAND", [false, true]), ("BOTH_HANDS", [true, true])] {
        for kind in [r#"gesture lexeme="BEAT""#, r#"pointing target="box""#] {
            let player = after(&format!(r#"<{kind} id="g" mode="{mode}" stroke="1"/>"#), 1000.0);
            let heights = [Bone::LeftHand, Bone::RightHand].map(|hand| player.position(hand).y);
            assert_eq!(heights.map(|height| height > 0.95), raised, "{kind} {mode}");
        }
    }
}

#[test]
fn a_head_nods_as_often_and_as_far_as_it_is_told() {
    let dips = |attributes: &str| {
        let mut player = after(&format!(r#"<head id="h" lexeme="NOD" {attributes}/>"#), 0.0);
        let mut pitches = Vec::new();
        while player.is_playing() {
            player.step(FRAME_MS);
            pitches.push(-facing(&player, Bone::Head)[1]);
        }
        let deepest = pitches.iter().copied().fold(0.0, f32::max);
        (pitches.windows(2).filter(|it| it[0] < 0.75 * deepest && it[1] >= 0.75 * deepest).count(), deepest)
    };
    assert_eq!(["", r#"repetition="3""#, r#"repetition="5" start="0" end="6""#].map(|it| dips(it).0), [1, 3, 5]);
    assert!(dips(r#"amount="1""#).1 > 2.5 * dips(r#"amount="0.25""#).1);
}

#[test]
fn face_lexemes_and_action_units_move_their_own_shapes() {
    for (face, shape, weight, still) in [
        (r#"<faceLexeme id="f" lexeme="RAISE_LEFT_BROW" amount="1"/>"#, "browOuterUpLeft", 1.0, "browOuterUpRight"),
        (r#"<faceLexeme id="f" lexeme="CLOSE_EYES"/>"#, "eyeBlinkRight", 0.5, "jawOpen"),
        (r#"<faceFacs id="f" au="9" side="RIGHT" amount="0.7"/>"#, "noseSneerRight", 0.7, "noseSneerLeft"),
        (
            r#"<face id="f" amount="0.5"><facs au="27"/><lexeme lexeme="WIDEN_EYES"/></face>"#,
            "jawOpen",
            0.25,
            "browInnerUp",
        ),
    ] {
        let player = after(face, 1000.0);
        assert!((morph(&player, shape) - weight).abs() < 0.06 && morph(&player, still) < 0.06, "{face}");
    }
}

#[test]
fn timing_that_no_body_could_keep_makes_no_jump() {
    let (mut player, mut checker) = (player(), Checker::default());
    for kind in [
        r#"gesture lexeme="WAVE""#,
        r#"head lexeme="SHAKE" repetition="9""#,
        r#"pointing target="side""#,
        r#"gazeShift target="side""#,
    ] {
        for end in [0.0, 0.05, 0.3] {
            checker.doing = format!("{kind} {end}");
            player.try_send(&block("b", "", &format!(r#"<{kind} id="x" start="0" end="{end}"/>"#))).unwrap();
            checker.run_out(&mut player);
        }
    }
    checker.assert_within_limits();
}
