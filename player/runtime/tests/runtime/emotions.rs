//! Emotions have a body, wherever they are shown.

use glam::Vec3;
use pml_gesticon::{Gesticon, Source};
use pml_motion::{Bone, Movement, Side};

use crate::motion::{CAST, play, player};
use crate::shared::{ada, at_once};
use crate::support::Player;
use crate::support::limits::Checker;

/// How far each bone is from where it would be without `body`, after 2.5 s.
fn change(is_still: bool, body: &str) -> impl Fn(Bone) -> Vec3 + use<> {
    let [with, without] = [body, ""].map(|body| {
        let mut player: Player = player(3, is_still);
        player.send(&ada("d", &format!(r#"<pause dur="3000"/>{body}"#)));
        player.run(2500.0);
        Bone::ALL.map(|bone| player.first().bone(bone).unwrap_or_default().0)
    });
    move |bone| with[bone as usize] - without[bone as usize]
}

fn face(name: &str) -> String {
    play(name, r#"hold="true""#, "")
}

fn affect(name: &str) -> String {
    format!(r#"<affect emotion="{name}" intensity="0.5"/>"#)
}

#[test]
fn fear_recoils_anger_leans_in_pride_lifts_and_relief_drops() {
    for (is_still, show) in [(false, face as fn(&str) -> String), (true, affect)] {
        let moved = |name: &str| change(is_still, &show(name));
        assert!(moved("Fear")(Bone::Head).z < -0.05);
        assert!(moved("Anger")(Bone::Head).z > 0.08);
        let pride = moved("Pride");
        assert!(pride(Bone::UpperChest).z > pride(Bone::Head).z + 0.02, "the chest goes out");
        assert!(Side::BOTH.iter().all(|side| moved("Relief")(side.upper_arm()).y < -0.01));
    }
}

#[test]
fn pity_reaches_out_where_distress_sinks() {
    let [pity, distress] = ["Pity", "Distress"].map(|name| change(true, &affect(name)));
    assert!(pity(Bone::RightHand).z > 0.15 && pity(Bone::LeftHand).y > 0.25);
    assert!(distress(Bone::RightHand).y < 0.02 && distress(Bone::LeftEye).y < -0.02);
}

#[test]
fn a_still_character_that_is_asked_for_a_face_moves_only_its_face() {
    let moved = change(true, &face("Fear"));
    assert!(Bone::ALL.into_iter().all(|bone| moved(bone) == Vec3::ZERO));
}

#[test]
fn a_gesture_takes_the_arm_from_an_emotion_and_the_body_returns_after_it() {
    let waving = play("wave", r#"begin="1500""#, "");
    assert!(change(false, &(face("Gratitude") + &waving))(Bone::RightHand).y > 0.5, "the hand is above the heart");
    let after = change(true, &(affect("Fear") + r#"<release type="affect" begin="500"/>"#));
    assert!(after(Bone::Head).length() < 0.01 && after(Bone::RightHand).length() < 0.02);
}

#[test]
fn every_emotion_has_a_body_and_one_follows_another_within_the_limits() {
    let has_body = |source: &Source| matches!(source, Source::Movement(Movement::Face(face)) if face.body.is_some());
    let faces: Vec<_> = Gesticon::bundled().entries().iter().filter(|entry| has_body(&entry.source)).collect();
    assert!(faces.len() >= 24);
    for character in CAST {
        let (mut player, mut checker) = (player(1, false), Checker::default());
        for entry in &faces {
            checker.doing = format!("{character} {}", entry.name);
            player.send(&at_once(&entry.name, character, &face(&entry.name)));
            checker.run(&mut player, 1400.0);
        }
        checker.assert_within_limits();
    }
}
