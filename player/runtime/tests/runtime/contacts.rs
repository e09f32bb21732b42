//! Hands touch what they should, and stay out of each other, the floor and a desk, as measured on the drawn mesh.

use glam::{Vec3, vec3};
use pml_gesticon::{Gesticon, Source, Usage};
use pml_motion::form::Touches;
use pml_motion::{Bone, Hand, Movement, Side};

use crate::motion::{CAST, animate, play, player, player_with};
use crate::shared::{Folder, STRANGERS, at_once};
use crate::support::Player;
use crate::support::body_mesh::{BodyMesh, is_hand};
use crate::support::limits::{Checker, fingertip};

/// These are held to a closer limit.
const CLOSEST: [&str; 7] = ["clap", "cupEar", "handOnHeart", "hush", "plead", "ponder", "thinkChin"];

/// Plays every entry that touches something, and names those whose first contact leaves a gap of over `most` metres.
fn misses(player: &mut Player, character: &str, most: f32) -> Vec<String> {
    player.send(&at_once("enter", character, &play("nod", "", "")));
    player.run(1500.0);
    let part = |is_part: &dyn Fn(Bone) -> bool| BodyMesh::of_part(&player.frame.instances[0], |bone, _| is_part(bone));
    let body = part(&|bone| bone <= Bone::RightToes || matches!(bone, Bone::LeftShoulder | Bone::RightShoulder));
    let hands = Side::BOTH.map(|side| part(&|bone| is_hand(side, bone)));
    let arms = Side::BOTH.map(|side| part(&|bone| side.arm().contains(bone)));
    let (mut misses, mut count) = (Vec::new(), 0);
    for entry in Gesticon::bundled().entries() {
        let Source::Movement(Movement::Form(form)) = &entry.source else { continue };
        let lead = if form.hand == Hand::Left { Side::Left } else { Side::Right };
        for (side, keys) in [(lead, &form.arm), (lead.opposite(), &form.other_arm)] {
            // A retraction starts from a contact that is there already.
            let Some(key) = keys.iter().find(|key| key.value.touches != Touches::Nothing && key.time_ms > 600) else {
                continue;
            };
            player.try_send(&at_once("one", character, &animate(entry, "", ""))).unwrap();
            // In a posture, the other arm may come later.
            let is_held = keys.iter().all(|other| other.value == key.value);
            let both_ms = key.time_ms.max(form.arm[0].time_ms) + 400;
            player.run(f64::from(if is_held { both_ms } else { key.time_ms + 50 }));
            let touched = if key.value.touches == Touches::Body { &body } else { &arms[side.opposite() as usize] };
            let gap = hands[side as usize].distance(touched, &player.frame.instances[0]);
            if gap > if CLOSEST.contains(&entry.name.as_str()) { 0.75 * most } else { most } {
                misses.push(format!("{character} {} {side:?}: {gap:.3} m", entry.name));
            }
            count += 1;
            player.play_until(player.frame.time_ms + f64::from(form.phases.end));
        }
    }
    assert!(count > 50);
    misses
}

#[test]
fn every_contact_is_made_on_a_lively_body() {
    let misses = CAST.map(|character| misses(&mut player(1, false), character, 0.02)).concat();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn every_contact_is_made_on_strangers() {
    let misses = STRANGERS.map(|model| (model, misses(&mut player_with(model), "C", 0.04)));
    assert!(misses.iter().all(|(_, misses)| misses.is_empty()), "{misses:#?}");
}

#[test]
fn the_palms_meet_at_each_clap_and_part_between() {
    for character in CAST {
        let mut player = player(2, false);
        player.send(&at_once("clap", character, &play("clap", "", "")));
        player.step(0.0);
        let [left, right] =
            Side::BOTH.map(|side| BodyMesh::of_part(&player.frame.instances[0], |it, _| it == side.hand()));
        for (time_ms, meet) in [(770.0, true), (920.0, false), (1090.0, true), (1240.0, false), (1410.0, true)] {
            player.play_until(time_ms);
            let apart = left.distance(&right, &player.frame.instances[0]);
            assert!(if meet { apart < 0.006 } else { apart > 0.03 }, "{character} at {time_ms} ms: {apart} m");
        }
    }
}

#[test]
fn a_users_own_hands_stay_out_of_each_other_and_the_thighs() {
    let gesticon = r#"
        [gesture.merge]
        hand = "both"
        dur = 3000
        arm = [{ t = 700, at = "chest", contact = "palm", offset = [15, 0, 20], palm = "in", fingers = "forward" },
               { t = 1300, offset = [-2, 0, 20] }, { t = 2000 }]
        [gesture.stack]
        hand = "both"
        dur = 3000
        arm = [{ t = 900, at = "belly", contact = "palm", offset = [0, 0, 12], palm = "back", fingers = "in" }, { t = 2000 }]
        [gesture.dig]
        dur = 3000
        arm = [{ t = 900, at = "rest", offset = [-9, 0, 0] }, { t = 2000 }]
    "#;
    let folder = Folder::new();
    let path = folder.write("mine.toml", gesticon).path("mine.toml");
    for character in CAST {
        let (mut player, mut checker) = (player(1, true), Checker::default());
        let (src, own) = (character.to_lowercase(), format!(r#"<liveliness gesticon="{}"/>"#, path.display()));
        player.send(&format!(r#"<definitions><character id="C" src="builtin:{src}">{own}</character></definitions>"#));
        for name in ["merge", "stack", "dig"] {
            checker.doing = format!("{character} {name}");
            player.send(&at_once(name, "C", &format!(r#"<animate><gesture refId="{name}"/></animate>"#)));
            checker.run_out(&mut player);
        }
        checker.assert_within_limits();
    }
}

#[test]
fn fingers_stay_above_the_floor() {
    for character in CAST {
        let (mut player, mut checker) = (player(1, false), Checker::default());
        checker.walks = true;
        let gestures = ["low", "shrug", "armsOnDesk", "bow"].map(|name| play(name, "", ""));
        for action in ["<sit/>", "<stand/>", "<sit/>"].into_iter().chain(gestures.iter().map(String::as_str)) {
            checker.doing = format!("{character} {action}");
            player.send(&at_once("d", character, action));
            checker.run_out(&mut player);
        }
        let breaches: Vec<_> = checker.breaches().filter(|it| it.contains("floor") || it.contains("jumps")).collect();
        assert!(breaches.is_empty(), "{}", breaches.join("\n"));
    }
}

/// The desk's top is 0.74 m high and bowed; this is the part of it before the chair.
const TOP: [Vec3; 2] = [vec3(-0.6, 0.7, -1.24), vec3(0.6, 0.74, -0.72)];

fn by_a_desk(character: &str, position: &str) -> (Player, Checker) {
    let (mut player, mut checker) = (player(1, false), Checker::default());
    let src = character.to_lowercase();
    player.send(&format!(
        r#"<definitions><character id="C" src="builtin:{src}" position="{position}"/>
           <character id="Other" src="builtin:ben" position="0 0 1.4"/>
           <object id="desk" src="builtin:desk" position="0 0 -1"/>
           <object id="chair" src="builtin:chair" position="0 0 -1.5"/></definitions>"#
    ));
    checker.walks = true;
    checker.top = Some(TOP);
    (player, checker)
}

#[test]
fn hands_lie_on_a_desk_and_no_gesture_goes_through_it() {
    let gestures = Gesticon::bundled().entries().iter().filter(|it| matches!(it.usage, Usage::Gesture | Usage::Idle));
    let gestures: Vec<_> = gestures.filter(|entry| entry.kind() == "multiPoses").collect();
    for (index, character) in CAST.into_iter().enumerate() {
        let (mut player, mut checker) = by_a_desk(character, "1.2 0 -1.6");
        player.send(&at_once("sit", "C", r#"<sit target="chair"/>"#));
        checker.run_out(&mut player);
        for side in Side::BOTH {
            let lowest = (0..5).map(|finger| fingertip(&player.first(), side, finger).y).fold(f32::MAX, f32::min);
            assert!((0.735..0.76).contains(&lowest), "{character}: {lowest}");
            assert!(player.position(side.finger(2)[0]).z > TOP[0].z, "{character}");
        }
        for entry in gestures.iter().skip(index).step_by(3) {
            checker.doing = format!("{character} {}", entry.name);
            player.try_send(&at_once("one", "C", &animate(entry, "", ""))).unwrap();
            checker.run_out(&mut player);
        }
        let breaches: Vec<_> = checker.breaches().filter(|it| it.contains("desk") || it.contains("jumps")).collect();
        assert!(breaches.is_empty(), "{}", breaches.join("\n"));
    }
}

#[test]
fn an_outstretched_wrist_does_not_jump_while_the_body_turns() {
    let point = |target: &str| format!(r#"<animate><gesture refId="point" target="{target}"/></animate>"#);
    for character in CAST {
        for (position, first) in [("1 0 1", r#"<sit target="chair"/>"#), ("2 0 1", r#"<walk target="2 0 -3"/>"#)] {
            let (mut player, mut checker) = by_a_desk(character, position);
            player.send(&at_once("d", "C", &[first, &point("Other"), &point("-1 1.5 1")].concat()));
            checker.run_out(&mut player);
            let jumps: Vec<_> = checker.breaches().filter(|breach| breach.contains("jumps")).collect();
            assert!(jumps.is_empty(), "{character} {first}: {jumps:?}");
        }
    }
}
