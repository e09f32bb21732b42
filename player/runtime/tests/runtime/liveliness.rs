//! What characters do when left alone, and that it never spoils what they are told to do.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use pml_model::EventKind;
use pml_motion::Bone;

use crate::shared::speak;
use crate::support::limits::Checker;
use crate::support::{FRAME_MS, Player};

fn stage(seed: u64, still: bool, definitions: &str) -> Player {
    let mut session = Player::seeded(seed, still);
    let hello = r#"<message><command type="hello" subscribe="minds"/></message>"#;
    session.send(&format!("{hello}<definitions>{definitions}</definitions>"));
    session
}

fn act(session: &mut Player, mode: &str, actions: &str) {
    let group = format!(r#"<character refId="Ada">{actions}</character>"#);
    session.send(&format!(r#"<actions start="true" mode="{mode}">{group}</actions>"#));
}

fn tell(session: &mut Player, name: &str, value: &str) {
    session.send(&format!(r#"<message><fact refId="{name}" value="{value}"/></message>"#));
}

/// The facts so far, by name, each with its time.
fn facts(session: &mut Player) -> BTreeMap<String, Vec<(f64, String)>> {
    let mut facts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for event in session.events() {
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
fn wait(session: &mut Player, ms: f64) -> BTreeSet<String> {
    let mut played = BTreeSet::new();
    for _ in 0..(ms / 100.0) as u32 {
        session.step(100.0);
        played.extend(session.first().playing().map(String::from));
    }
    played
}

fn bone(session: &Player, bone: Bone) -> (Vec3, glam::Quat) {
    session.first().bone(bone).unwrap()
}

/// Degrees between the way that the hips face and the way to `point`.
fn turned_from(session: &Player, point: Vec3) -> f32 {
    let (hips, turn) = bone(session, Bone::Hips);
    (turn * Vec3::Z).with_y(0.0).angle_between((point - hips).with_y(0.0)).to_degrees()
}

const ADA: &str = r#"<character id="Ada"/>"#;

#[test]
fn ten_idle_minutes_are_varied_calm_and_within_the_limits_of_motion() {
    let (mut session, mut watch, mut busy_frames) = (stage(1, false, ADA), Checker::default(), 0);
    for _ in 0..36_000 {
        watch.run(&mut session, FRAME_MS - 0.001);
        let playing: Vec<_> = session.first().playing().collect();
        watch.doing = playing.join(" ");
        busy_frames += usize::from(!playing.is_empty());
    }
    watch.assert_within_limits();
    let played = facts(&mut session).remove("Ada.behaviour").unwrap();
    let names = values(&played);
    assert!(played[0].0 <= 10_000.0 && BTreeSet::from_iter(&names).len() >= 15, "{played:?}");
    let later = &names[names.len() / 3..];
    assert!((1..=later.len() / 2).all(|period| later[period..] != later[..later.len() - period]), "{names:?}");
    assert!((7_000..16_000).contains(&busy_frames), "{busy_frames} of 36000 frames");
}

#[test]
fn two_characters_never_move_in_step_and_a_seed_repeats_a_run() {
    let run = |seed| {
        let mut session =
            stage(seed, false, r#"<character id="A" src="builtin:ada"/><character id="B" src="builtin:ada"/>"#);
        (0..600).for_each(|_| session.step(1000.0));
        facts(&mut session)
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
    let (mut session, mut watch) = (stage(2, false, ADA), Checker::default());
    for mode in ["merge", "append", "replace"].repeat(3) {
        while session.stage.characters().all(|it| it.playing().next().is_none()) {
            watch.run(&mut session, 200.0);
        }
        watch.run(&mut session, 1200.0);
        act(&mut session, mode, &speak("There you are. I have been waiting for you, and for nobody else."));
        assert!(session.events().any(|event| event.kind == EventKind::Started), "{mode}");
        while session.is_playing() {
            watch.run(&mut session, 1.0);
            assert_eq!(session.first().playing().next(), None);
        }
    }
    watch.assert_within_limits();
}

#[test]
fn what_a_document_holds_is_left_alone_until_it_is_released() {
    let mut session = stage(0, false, ADA);
    let holds = r#"<animate hold="true"><posture refId="armsFolded"/></animate>
        <animate hold="true"><gesture refId="gaze" target="1 1 2"/></animate>"#;
    act(&mut session, "merge", holds);
    assert_eq!(wait(&mut session, 180_000.0), ["armsFolded".into(), "gaze".into()].into());
    act(&mut session, "merge", "<release/>");
    assert!(wait(&mut session, 60_000.0).len() >= 4);
    act(&mut session, "merge", r#"<liveliness idle="off"/>"#);
    wait(&mut session, 12_000.0);
    assert_eq!(wait(&mut session, 120_000.0), [].into());
}

#[test]
fn one_that_may_roam_walks_and_sits_and_faces_the_viewer_when_it_speaks() {
    let mut session = stage(3, false, r#"<character id="Ada"><liveliness roam="on"/></character>"#);
    let (mut across, mut lowest) = ([0.0_f32; 2], 1.0_f32);
    for _ in 0..1200 {
        session.step(1000.0);
        let hips = bone(&session, Bone::Hips).0;
        across = [across[0].min(hips.x), across[1].max(hips.x)];
        lowest = lowest.min(hips.y);
    }
    assert!(across[0] < -1.0 && across[1] > 1.0 && lowest < 0.4, "{across:?} {lowest}");
    let is_walking_off =
        |session: &Player| bone(session, Bone::Hips).0.y > 0.7 && (bone(session, Bone::Hips).1 * Vec3::Z).z < 0.2;
    assert!((0..20_000).any(|_| {
        session.step(100.0);
        is_walking_off(&session)
    }));
    act(&mut session, "merge", r#"<speak><text>Oh, there you are. I did not hear you come in.</text></speak>"#);
    wait(&mut session, 3500.0);
    assert!(turned_from(&session, session.frame.view.position) < 25.0);
}

#[test]
fn a_character_glances_at_what_moves_and_faces_what_is_selected() {
    let mut session = stage(0, false, &format!(r#"{ADA}<object id="Pen" src="builtin:quill" position="1.5 1 -2"/>"#));
    wait(&mut session, 500.0);
    let flight = r#"<object refId="Pen"><transform position="1.5 1 1.5" dur="1500"/></object>"#;
    session.send(&format!(r#"<actions start="true">{flight}</actions>"#));
    wait(&mut session, 1900.0);
    let (pen, (eyes, gaze)) = (Vec3::new(1.5, 1.15, 1.5), session.first().gaze().unwrap());
    assert!(gaze.angle_between(pen - eyes).to_degrees() < 4.0, "{gaze}");
    tell(&mut session, "selection", "Pen");
    wait(&mut session, 3000.0);
    assert!(turned_from(&session, pen) < 15.0);
    wait(&mut session, 5000.0);
    assert!(turned_from(&session, Vec3::Z * 5.0) < 15.0);
}

#[test]
fn facts_move_the_states_and_the_sensors_and_the_allowance_runs_out() {
    let mut session = stage(0, false, ADA);
    for value in ["0.5", "0.375", "0.5", "0.625", "0.75"] {
        tell(&mut session, "task.progress", value);
        let played = wait(&mut session, 3000.0);
        assert_eq!(played.contains("shake"), value == "0.375", "{played:?}");
    }
    tell(&mut session, "user", "speaking");
    tell(&mut session, "user", "silent");
    tell(&mut session, "task.idleAllowance", "20000");
    act(&mut session, "merge", r#"<pause dur="1000"/>"#);
    wait(&mut session, 35_000.0);
    let facts = facts(&mut session);
    assert_eq!(values(&facts["Ada.sensation.task.progress"]), ["unexpectedP", "weakerP", "expectedR", "strongerR"]);
    assert_eq!(values(&facts["Ada.emotion"])[0], "Distress");
    assert_eq!(values(&facts["Ada.state"]), ["CF", "CA", "CF", "NCA"]);
    assert!(matches!(facts["task.idleExpired"][..], [(35_700.0..36_300.0, _)]), "{facts:?}");

    tell(&mut session, "task.progress", "most");
    assert!(session.events().any(|it| matches!(it.kind, EventKind::Warning(text) if text.contains("from 0 to 1"))));
}
