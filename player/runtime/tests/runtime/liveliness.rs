//! What characters do when left alone, and that it never spoils what they are told to do.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use pml_messages::EventKind;
use pml_motion::Bone;

use crate::shared::speak;
use crate::support::limits::Checker;
use crate::support::{FRAME_MS, Player};

fn stage(seed: u64, still: bool, definitions: &str) -> Player {
    let mut player = Player::seeded(seed, still);
    let hello = r#"<message><command type="hello" subscribe="minds"/></message>"#;
    player.send(&format!("{hello}<definitions>{definitions}</definitions>"));
    player
}

fn act(player: &mut Player, mode: &str, actions: &str) {
    let group = format!(r#"<character refId="Ada">{actions}</character>"#);
    player.send(&format!(r#"<actions start="true" mode="{mode}">{group}</actions>"#));
}

fn tell(player: &mut Player, name: &str, value: &str) {
    player.send(&format!(r#"<message><fact refId="{name}" value="{value}"/></message>"#));
}

/// The facts so far, by name, each with its time.
fn facts(player: &mut Player) -> BTreeMap<String, Vec<(f64, String)>> {
    let mut facts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for event in player.events() {
        match event.kind {
            EventKind::Fact { name, value } => facts.entry(name).or_default().push((event.time_ms, value)),
            EventKind::Warning(text) | EventKind::Failed(text) => panic!("{text}"),
            _ => {}
        }
    }
    facts
}

fn values(facts: &[(f64, String)]) -> Vec<&str> {
    facts.iter().map(|(_, value)| value.as_str()).collect()
}

/// Plays on at ten frames a second, and returns all that the first character has played.
fn wait(player: &mut Player, ms: f64) -> BTreeSet<String> {
    let mut played = BTreeSet::new();
    for _ in 0..(ms / 100.0) as u32 {
        player.step(100.0);
        played.extend(player.first().playing().map(String::from));
    }
    played
}

fn bone(player: &Player, bone: Bone) -> (Vec3, glam::Quat) {
    player.first().bone(bone).unwrap()
}

/// Degrees between the way that the hips face and the way to `point`.
fn turned_from(player: &Player, point: Vec3) -> f32 {
    let (hips, turn) = bone(player, Bone::Hips);
    (turn * Vec3::Z).with_y(0.0).angle_between((point - hips).with_y(0.0)).to_degrees()
}

const ADA: &str = r#"<character id="Ada"/>"#;

#[test]
fn ten_idle_minutes_are_varied_calm_and_within_the_limits_of_motion() {
    let (mut player, mut checker, mut busy_frames) = (stage(1, false, ADA), Checker::default(), 0);
    for _ in 0..36_000 {
        checker.run(&mut player, FRAME_MS - 0.001);
        let playing: Vec<_> = player.first().playing().collect();
        checker.doing = playing.join(" ");
        busy_frames += usize::from(!playing.is_empty());
    }
    checker.assert_within_limits();
    let played = facts(&mut player).remove("Ada.behaviour").unwrap();
    let names = values(&played);
    assert!(played[0].0 <= 10_000.0 && BTreeSet::from_iter(&names).len() >= 15, "{played:?}");
    let later = &names[names.len() / 3..];
    assert!((1..=later.len() / 2).all(|period| later[period..] != later[..later.len() - period]), "{names:?}");
    assert!((10_000..22_000).contains(&busy_frames), "{busy_frames} of 36000 frames");
    let rests = played.windows(2).filter(|it| ["restHandsLow", "holdWrist", "handsBehind"].contains(&&*it[0].1));
    assert!(rests.map(|it| it[1].0 - it[0].0).reduce(f64::min) > Some(10_000.0), "{played:?}");
}

#[test]
fn two_characters_never_move_in_step_and_a_seed_repeats_a_run() {
    let run = |seed| {
        let mut player =
            stage(seed, false, r#"<character id="A" src="builtin:ada"/><character id="B" src="builtin:ada"/>"#);
        (0..600).for_each(|_| player.step(1000.0));
        facts(&mut player)
    };
    let first = run(0);
    for (time_ms, name) in &first["A.behaviour"] {
        let least_gap_ms = |other: &String| if other == name { 1400.0 } else { 900.0 };
        assert!(first["B.behaviour"].iter().all(|(ms, other)| (ms - time_ms).abs() >= least_gap_ms(other)), "{name}");
    }
    assert!(first["B.behaviour"].len() > 20 && first == run(0) && first != run(1));
}

#[test]
fn a_document_takes_over_at_once_and_without_a_jump() {
    let (mut player, mut checker) = (stage(2, false, ADA), Checker::default());
    for mode in ["merge", "append", "replace"].repeat(3) {
        while player.stage.characters().all(|it| it.playing().next().is_none()) {
            checker.run(&mut player, 200.0);
        }
        checker.run(&mut player, 1200.0);
        act(&mut player, mode, &speak("There you are. I have been waiting for you, and for nobody else."));
        assert!(player.events().any(|event| event.kind == EventKind::Started), "{mode}");
        while player.is_playing() {
            checker.run(&mut player, 1.0);
            assert_eq!(player.first().playing().next(), None);
        }
    }
    checker.assert_within_limits();
}

#[test]
fn what_a_document_holds_is_left_alone_until_it_is_released() {
    let mut player = stage(0, false, ADA);
    let holds = r#"<animate hold="true"><posture refId="armsFolded"/></animate>
        <animate hold="true"><gesture refId="gaze" target="1 1 2"/></animate>"#;
    act(&mut player, "merge", holds);
    assert_eq!(wait(&mut player, 180_000.0), ["armsFolded".into(), "gaze".into()].into());
    act(&mut player, "merge", "<release/>");
    assert!(wait(&mut player, 60_000.0).len() >= 4);
    act(&mut player, "merge", r#"<liveliness idle="off"/>"#);
    wait(&mut player, 12_000.0);
    assert_eq!(wait(&mut player, 120_000.0), [].into());
}

#[test]
fn one_that_may_roam_walks_and_sits_and_faces_the_viewer_when_it_speaks() {
    let mut player = stage(3, false, r#"<character id="Ada"><liveliness roam="on"/></character>"#);
    let (mut across, mut lowest) = ([0.0_f32; 2], 1.0_f32);
    for _ in 0..1200 {
        player.step(1000.0);
        let hips = bone(&player, Bone::Hips).0;
        across = [across[0].min(hips.x), across[1].max(hips.x)];
        lowest = lowest.min(hips.y);
    }
    assert!(across[0] < -1.0 && across[1] > 1.0 && lowest < 0.4, "{across:?} {lowest}");
    let is_walking_off =
        |player: &Player| bone(player, Bone::Hips).0.y > 0.7 && (bone(player, Bone::Hips).1 * Vec3::Z).z < 0.2;
    assert!((0..20_000).any(|_| {
        player.step(100.0);
        is_walking_off(&player)
    }));
    act(&mut player, "merge", r#"<speak><text>Oh, there you are. I did not hear you come in.</text></speak>"#);
    wait(&mut player, 3500.0);
    assert!(turned_from(&player, player.frame.view.position) < 25.0);
}

#[test]
fn a_character_glances_at_what_moves_and_faces_what_is_selected() {
    let mut player = stage(0, false, &format!(r#"{ADA}<object id="Pen" src="builtin:quill" position="1.5 1 -2"/>"#));
    wait(&mut player, 500.0);
    let flight = r#"<object refId="Pen"><transform position="1.5 1 1.5" dur="1500"/></object>"#;
    player.send(&format!(r#"<actions start="true">{flight}</actions>"#));
    wait(&mut player, 1900.0);
    let (pen, (eyes, gaze)) = (Vec3::new(1.5, 1.15, 1.5), player.first().gaze().unwrap());
    assert!(gaze.angle_between(pen - eyes).to_degrees() < 4.0, "{gaze}");
    tell(&mut player, "selection", "Pen");
    wait(&mut player, 3000.0);
    assert!(turned_from(&player, pen) < 15.0);
    wait(&mut player, 5000.0);
    assert!(turned_from(&player, Vec3::Z * 5.0) < 15.0);
}

#[test]
fn facts_move_the_states_and_the_sensors_and_the_allowance_runs_out() {
    let mut player = stage(0, false, ADA);
    for value in ["0.5", "0.375", "0.5", "0.625", "0.75"] {
        tell(&mut player, "task.progress", value);
        let played = wait(&mut player, 3000.0);
        assert_eq!(played.contains("shake"), value == "0.375", "{played:?}");
    }
    tell(&mut player, "user", "speaking");
    tell(&mut player, "user", "silent");
    tell(&mut player, "task.idleAllowance", "20000");
    act(&mut player, "merge", r#"<pause dur="1000"/>"#);
    wait(&mut player, 35_000.0);
    let facts = facts(&mut player);
    assert_eq!(values(&facts["Ada.sensation.task.progress"]), ["unexpectedP", "weakerP", "expectedR", "strongerR"]);
    assert_eq!(values(&facts["Ada.emotion"])[0], "Distress");
    assert_eq!(values(&facts["Ada.state"]), ["CF", "CA", "CF", "NCA"]);
    assert!(matches!(facts["task.idleExpired"][..], [(35_700.0..36_300.0, _)]), "{facts:?}");

    tell(&mut player, "task.progress", "most");
    assert!(player.events().any(|it| matches!(it.kind, EventKind::Warning(text) if text.contains("from 0 to 1"))));
}
