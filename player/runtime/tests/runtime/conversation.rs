//! Listening, thinking, taking the turn, and turning back to the user.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, vec2, vec3};
use pml_motion::{Bone, Side};

use crate::shared::chunks::{OPEN, chunk, last};
use crate::shared::{at_once, command, speak};
use crate::support::limits::fingertip;
use crate::support::scene::{Scene, prop};

const ADA: &str = "builtin:ada";
const NODS: [&str; 6] = ["nod", "nodAccent", "nodAlong", "nodOpen", "nodSlow", "tilt"];
const THOUGHTS: [&str; 2] = ["thinkDown", "thinkUp"];
const VISITOR: &str = r#"<target id="visitor" position="0 1.6 2"/>"#;
const HELD_GAZE: &str = r#"<animate hold="true"><gesture refId="gaze" target="visitor"/></animate>"#;
const BEHIND: &str = "2 1.3 -2.2";
const AHEAD: Vec2 = vec2(0.0, 9.0);

fn user(value: &str) -> String {
    format!(r#"<message><fact refId="user" value="{value}"/></message>"#)
}

fn aim(name: &str, target: &str, attributes: &str) -> String {
    format!(r#"<animate {attributes}><gesture refId="{name}" target="{target}"/></animate>"#)
}

fn move_visitor(position: &str, dur_ms: u32) -> String {
    let transform = format!(r#"<transform position="{position}" dur="{dur_ms}"/>"#);
    format!(r#"<actions start="true"><object refId="visitor">{transform}</object></actions>"#)
}

/// What the character does in that time.
#[derive(Debug, Default)]
struct Seen {
    names: BTreeSet<String>,
    /// How many nods begin.
    nods: usize,
    /// The most degrees between its gaze and the viewer.
    furthest_look: f32,
}

impl Seen {
    fn is_within(&self, allowed: &[&[&str]]) -> bool {
        self.names.iter().all(|name| allowed.concat().contains(&name.as_str()))
    }

    fn thinks(&self) -> bool {
        THOUGHTS.iter().any(|name| self.names.contains(*name))
    }
}

fn watch_while(scene: &mut Scene, ms: u32, mut each_step: impl FnMut(&mut Scene, u32)) -> Seen {
    let (mut seen, mut was_nodding) = (Seen::default(), false);
    for elapsed_ms in (0..ms).step_by(100) {
        each_step(scene, elapsed_ms);
        scene.run(100.0);
        let playing: Vec<String> = scene.player.first().playing().map(String::from).collect();
        let is_nodding = playing.iter().any(|name| NODS.contains(&name.as_str()));
        seen.nods += usize::from(is_nodding && !was_nodding);
        was_nodding = is_nodding;
        seen.names.extend(playing);
        seen.furthest_look = seen.furthest_look.max(scene.player.gaze_error(scene.player.frame.view.position));
    }
    seen
}

fn watch(scene: &mut Scene, ms: u32) -> Seen {
    watch_while(scene, ms, |_, _| {})
}

#[test]
fn a_listener_nods_and_keeps_eye_contact_whatever_documents_have_left_on_it() {
    for (left, own) in [
        ("", &[][..]),
        (r#"<animate hold="true"><gesture refId="gaze" target="camera"/></animate>"#, &["gaze"]),
        (r#"<animate dur="40000"><gesture refId="gaze" target="camera"/></animate>"#, &["gaze"]),
        (r#"<animate hold="true"><face refId="smile"/></animate>"#, &["smile"]),
        (r#"<animate hold="true"><posture refId="armsFolded"/></animate>"#, &["armsFolded"]),
        (r#"<pause dur="40000"/>"#, &[]),
    ] {
        let mut scene = Scene::new(ADA, "");
        scene.start("d", left).send(&user("speaking")).run(1000.0);
        let seen = watch(&mut scene, 24_000);
        assert!(seen.nods >= 4 && seen.is_within(&[&NODS, own]) && seen.furthest_look < 4.0, "{left}: {seen:?}");
        scene.assert_within_limits();
    }
}

#[test]
fn an_idle_list_keeps_its_posture_and_leaves_off_its_fidgets_while_the_user_speaks() {
    let mut scene = Scene::new(ADA, "");
    scene.start("d", r#"<startIdleList refId="Bored"/>"#);
    assert!(watch(&mut scene, 20_000).names.len() >= 2);
    scene.send(&user("speaking")).run(100.0);
    let seen = watch(&mut scene, 24_000);
    let others = seen.names.iter().filter(|name| !NODS.contains(&name.as_str()));
    assert!(seen.nods >= 4 && others.count() == 1, "{seen:?}");
    scene.send(&user("silent")).run(3000.0);
    assert!(watch(&mut scene, 20_000).names.len() >= 2);
}

#[test]
fn a_listener_nods_while_its_gaze_follows_a_visitor() {
    // The target moves, or the gaze is given a new one five times a second.
    for is_resent in [false, true] {
        let mut scene = Scene::new(ADA, VISITOR);
        scene.start("d", HELD_GAZE).send(&user("speaking")).run(1000.0);
        let place = |ms: u32| vec3((ms as f32 / 3000.0).sin(), 1.6, 2.0);
        let seen = watch_while(&mut scene, 20_000, |scene, ms| {
            let now = place(ms);
            assert!(scene.player.gaze_error(now) < if is_resent { 4.0 } else { 2.0 }, "{is_resent} at {ms}");
            if ms % 200 == 0 && is_resent {
                let gaze = aim("gaze", &format!("{} 1.6 2", now.x), r#"hold="true""#);
                scene.send(&at_once(&format!("g{ms}"), "A", &gaze));
            } else if ms % 200 == 0 {
                scene.send(&move_visitor(&format!("{} 1.6 2", place(ms + 200).x), 200));
            }
        });
        assert!(seen.nods >= 3 && seen.is_within(&[&NODS, &["gaze"]]), "{seen:?}");
    }
}

#[test]
fn typing_is_listened_to_until_it_lapses() {
    let mut scene = Scene::new(ADA, "");
    scene.send(&user("typing")).run(600.0);
    let seen = watch_while(&mut scene, 20_000, |scene, ms| {
        if ms % 300 == 0 {
            scene.send(&user("typing"));
        }
    });
    assert!(seen.nods >= 3 && seen.is_within(&[&NODS]) && seen.furthest_look < 4.0, "{seen:?}");
    scene.run(7000.0);
    let seen = watch(&mut scene, 40_000);
    assert!(seen.nods == 0 && !seen.names.is_empty(), "{seen:?}");
}

#[test]
fn one_who_is_asked_thinks_and_never_fidgets_until_it_answers() {
    let mut scene = Scene::new(ADA, "");
    scene.send(&user("asked"));
    let seen = watch(&mut scene, 1200);
    assert!(seen.thinks() && seen.furthest_look > 15.0, "{seen:?}");
    let seen = watch(&mut scene, 50_000);
    assert!(seen.names.contains("ponder") && seen.is_within(&[&THOUGHTS, &["ponder"]]), "{seen:?}");

    scene.send(&user("asked")).send(&user("speaking")).send(&user("asked")).run(4000.0);
    scene.start("d", &speak("It is the second door on the left."));
    assert_eq!(Vec::from_iter(watch(&mut scene, 700).names), ["takeTurn"]);
    assert!(scene.player.gaze_error(scene.player.frame.view.position) < 4.0);
    assert!(!watch(&mut scene, 10_000).thinks());
    scene.assert_within_limits();
}

#[test]
fn an_open_speech_is_thought_about_until_it_has_words_and_when_it_runs_dry() {
    let mut scene = Scene::new(ADA, r#"<character id="B" src="builtin:ben" position="1 0 0"/>"#);
    scene.start("d", OPEN);
    let seen = watch_while(&mut scene, 6000, |scene, _| assert_eq!(scene.player.character("B").playing().next(), None));
    assert!(seen.thinks() && seen.names.contains("ponder") && seen.furthest_look > 15.0, "{seen:?}");
    scene.send(&chunk("Let me look that up for you. Now "));
    assert_eq!(Vec::from_iter(watch(&mut scene, 700).names), ["takeTurn"]);
    assert!(scene.player.gaze_error(scene.player.frame.view.position) < 4.0);
    assert!(watch(&mut scene, 5000).thinks());
    scene.send(&last("I have it.")).run(100.0);
    assert!(!watch(&mut scene, 6000).thinks());
    scene.assert_within_limits();
}

#[test]
fn thinking_leaves_a_held_gaze_and_a_held_posture_alone() {
    let mut scene = Scene::new(ADA, VISITOR);
    scene.play(&format!(r#"{HELD_GAZE}<animate hold="true"><posture refId="armsFolded"/></animate>"#));
    scene.send(&user("asked"));
    let seen = watch_while(&mut scene, 8000, |scene, _| assert!(scene.player.gaze_error(vec3(0.0, 1.6, 2.0)) < 2.0));
    assert!(seen.thinks() && !seen.names.contains("ponder"), "{seen:?}");
}

#[test]
fn one_that_is_still_or_does_not_idle_neither_nods_nor_thinks() {
    let still = || {
        let mut scene = Scene::new(ADA, "");
        scene.player = crate::support::Player::still();
        scene.send(r#"<definitions><character id="A" src="builtin:ada"/></definitions>"#);
        scene
    };
    let mut calm = Scene::new(ADA, "");
    calm.play(r#"<liveliness idle="off"/>"#);
    for mut scene in [still(), calm] {
        for document in [user("speaking"), user("asked"), at_once("d", "A", OPEN)] {
            assert_eq!(watch(scene.send(&document), 7000).names, [].into());
        }
    }
}

#[test]
fn after_pointing_or_looking_behind_it_a_character_turns_back() {
    let point = aim("point", BEHIND, r#"id="p""#);
    let then = |action: &str| format!(r#"{point}<pause id="w" dur="6000" alignTo="p" alignType="metBy"/>{action}"#);
    for body in [
        point.clone(),
        aim("gaze", BEHIND, ""),
        aim("reach", "-0.4 1.2 -0.5", ""),
        then(""),
        then(r#"<walk target="0 0 3" alignTo="w" alignType="metBy"/>"#),
    ] {
        let mut scene = Scene::new(ADA, "");
        scene.start("d", &body).run(1500.0);
        assert!(scene.degrees_from(AHEAD) > 55.0, "{body}");
        scene.run(4500.0);
        assert!(scene.degrees_from(AHEAD) < 15.0, "{body}: {}", scene.degrees_from(AHEAD));
        scene.run_out();
        scene.assert_within_limits();
    }
}

#[test]
fn a_point_or_a_look_over_the_shoulder_is_on_target_without_a_step() {
    for (name, target) in
        [("point", vec3(2.5, 1.4, -1.65)), ("point", vec3(-2.5, 1.4, -1.65)), ("gaze", vec3(2.5, 1.5, -1.35))]
    {
        let mut scene = Scene::new(ADA, "");
        scene.start("d", &aim(name, &format!("{} {} {}", target.x, target.y, target.z), "")).run(900.0);
        let side = if target.x > 0.0 { Side::Left } else { Side::Right };
        let (wrist, tip) = (scene.position(side.hand()), fingertip(&scene.player.first(), side, 1));
        let (miss, most) = match name {
            "point" => ((tip - wrist).angle_between(target - wrist).to_degrees(), 5.0),
            _ => (scene.player.gaze_error(target), 2.0),
        };
        assert!(miss < most && scene.degrees_from(AHEAD) < 15.0, "{name} {target}: {miss}");
    }
}

#[test]
fn it_stays_turned_for_as_long_as_it_holds_a_gaze_and_for_good_after_a_turn() {
    let endings = [at_once("r", "A", "<release/>"), at_once("r", "A", &aim("gaze", "camera", r#"hold="true""#))];
    for ending in endings {
        let mut scene = Scene::new(ADA, "");
        scene.start("d", &aim("gaze", BEHIND, r#"hold="true""#)).run(8000.0);
        assert!(scene.degrees_from(AHEAD) > 55.0);
        scene.send(&ending).run(3000.0);
        assert!(scene.degrees_from(AHEAD) < 15.0, "{ending}");
    }
    let mut scene = Scene::new(ADA, "");
    scene.start("d", &aim("point", BEHIND, r#"dur="9000""#)).run(3000.0);
    scene.send(&command(r#"type="stop""#)).run(3000.0);
    assert!(scene.degrees_from(AHEAD) < 15.0);
    scene.start("d", &aim("turn", BEHIND, "")).run(8000.0);
    assert!(scene.degrees_from(AHEAD) > 90.0);
    scene.assert_within_limits();
}

#[test]
fn a_second_point_behind_is_on_target_however_far_the_turn_back_has_come() {
    for wait_ms in [0.0, 200.0, 500.0, 900.0, 1400.0] {
        let mut scene = Scene::new(ADA, "");
        scene.play(&aim("point", BEHIND, ""));
        scene.run(wait_ms);
        scene.start("e", &aim("point", BEHIND, "")).run(750.0);
        let (wrist, tip) = (scene.position(Bone::LeftHand), fingertip(&scene.player.first(), Side::Left, 1));
        let miss = (tip - wrist).angle_between(vec3(2.0, 1.3, -2.2) - wrist).to_degrees();
        assert!(miss < 5.0, "{wait_ms}: {miss}");
        scene.run(5000.0);
        assert!(scene.degrees_from(AHEAD) < 15.0, "{wait_ms}");
        scene.assert_within_limits();
    }
}

#[test]
fn the_feet_follow_a_held_gaze_whose_target_goes_round_and_come_back_with_it() {
    let mut scene = Scene::new(ADA, VISITOR);
    scene.play(HELD_GAZE);
    scene.send(&move_visitor("2 1.6 0", 1500)).run(1500.0);
    scene.send(&move_visitor("0.7 1.6 -2", 2500)).run(5000.0);
    assert!(scene.player.gaze_error(vec3(0.7, 1.6, -2.0)) < 2.0 && scene.degrees_from(AHEAD) > 55.0);
    scene.send(&move_visitor("2 1.6 2", 2500)).run(5000.0);
    assert!(scene.player.gaze_error(vec3(2.0, 1.6, 2.0)) < 2.0 && scene.degrees_from(AHEAD) < 15.0);
    scene.assert_within_limits();
}

#[test]
fn a_return_undoes_the_last_body_action_also_of_an_earlier_document() {
    let mut scene = Scene::new(ADA, &prop("chair", r#"position="-2 0 -1""#));
    let is_home = |scene: &Scene| scene.place().length() < 0.1 && scene.degrees_from(AHEAD) < 15.0;
    scene.play("<return/>");
    scene.play(r#"<walk target="2 0 0"/><return/>"#);
    assert!(is_home(&scene));
    scene.play(r#"<walk target="1 0 -2"/>"#);
    scene.play("<return/>");
    assert!(is_home(&scene));

    scene.play(r#"<sit target="chair"/><return/>"#);
    assert!(scene.position(Bone::Hips).y > 0.85 && scene.place().distance(vec2(-2.0, -1.0)) < 0.7);
    scene.play(r#"<sit target="chair"/><walk target="0 0 1"/><return/>"#);
    assert!(scene.position(Bone::Hips).distance(Vec3::new(-2.0, 0.58, -1.0)) < 0.15);
    scene.assert_within_limits();
}

#[test]
fn a_posture_that_is_sent_as_the_wizards_page_does_outlasts_a_stop() {
    assert!(include_str!("../../../server/web/wizard.js").contains(r#"xml("animate", { shift }"#));
    let mut scene = Scene::new(ADA, "");
    scene.start("p", r#"<animate shift="true"><posture refId="armsFolded"/></animate>"#).run(300.0);
    scene.start("s", &speak("One moment, please.")).run(300.0);
    scene.send(&command(r#"type="stop""#)).run(3000.0);
    assert!(scene.player.first().playing().any(|name| name == "armsFolded"));
}
