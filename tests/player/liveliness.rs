//! What characters do when left alone, and that it never spoils what they are told to do.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use pml_motion::Bone;
use pml_player::{EventKind, Session, Settings};

use crate::support::daemon::Daemon;
use crate::support::limits::{FRAME_MS, Watch};
use crate::support::trace::Trace;
use crate::support::{Folder, repository};

fn stage(seed: u64, still: bool, definitions: &str) -> Session {
    let mut settings = Settings::default();
    (settings.seed, settings.still) = (seed, still);
    let mut session = Session::new(settings).unwrap();
    let hello = r#"<message><command type="hello" subscribe="minds"/></message>"#;
    session.send(&format!("{hello}<definitions>{definitions}</definitions>")).unwrap();
    session
}

fn act(session: &mut Session, mode: &str, actions: &str) {
    let group = format!(r#"<character refId="Ada">{actions}</character>"#);
    session.send(&format!(r#"<actions start="true" mode="{mode}">{group}</actions>"#)).unwrap();
}

fn tell(session: &mut Session, name: &str, value: &str) {
    session.send(&format!(r#"<message><fact refId="{name}" value="{value}"/></message>"#)).unwrap();
}

/// The facts so far, by name, each with its time.
fn facts(session: &mut Session) -> BTreeMap<String, Vec<(f64, String)>> {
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
fn wait(session: &mut Session, ms: f64) -> BTreeSet<String> {
    let mut played = BTreeSet::new();
    for _ in 0..(ms / 100.0) as u32 {
        session.step(100.0);
        played.extend(session.characters().next().unwrap().playing().map(String::from));
    }
    played
}

fn bone(session: &Session, bone: Bone) -> (Vec3, glam::Quat) {
    session.characters().next().unwrap().bone(bone).unwrap()
}

/// Degrees between the way that the hips face and the way to `point`.
fn turned_from(session: &Session, point: Vec3) -> f32 {
    let (hips, turn) = bone(session, Bone::Hips);
    (turn * Vec3::Z).with_y(0.0).angle_between((point - hips).with_y(0.0)).to_degrees()
}

const ADA: &str = r#"<character id="Ada"/>"#;

#[test]
fn ten_idle_minutes_are_varied_calm_and_within_the_limits_of_motion() {
    let (mut session, mut watch, mut busy_frames) = (stage(1, false, ADA), Watch::default(), 0);
    for _ in 0..36_000 {
        watch.run(&mut session, FRAME_MS - 0.001);
        let playing: Vec<_> = session.characters().next().unwrap().playing().collect();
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
        (0..600).for_each(|_| _ = session.step(1000.0));
        facts(&mut session)
    };
    let first = run(0);
    for (time_ms, name) in &first["A.behaviour"] {
        assert!(
            !first["B.behaviour"]
                .iter()
                .any(|(own_ms, own)| (own_ms - time_ms).abs() < if own == name { 1400.0 } else { 900.0 }),
            "{name}"
        );
    }
    assert!(first["B.behaviour"].len() > 20 && first == run(0) && first != run(1));
}

#[test]
fn a_document_takes_over_at_once_and_without_a_jump() {
    let (mut session, mut watch) = (stage(2, false, ADA), Watch::default());
    for mode in ["merge", "append", "replace"].repeat(3) {
        while session.characters().flat_map(|it| it.playing().next()).next().is_none() {
            watch.run(&mut session, 200.0);
        }
        watch.run(&mut session, 1200.0);
        act(
            &mut session,
            mode,
            r#"<speak><text>There you are. I have been waiting for you, and for nobody else.</text></speak>"#,
        );
        assert!(session.events().any(|event| event.kind == EventKind::Started), "{mode}");
        while session.is_playing() {
            watch.run(&mut session, 1.0);
            assert_eq!(session.characters().next().unwrap().playing().next(), None);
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
fn with_still_nothing_moves() {
    let study = repository("examples/writer/study.xml");
    let folder = Folder::new();
    let facts = r#"<message><fact refId="selection" value="Quill"/><fact refId="user" value="speaking"/></message>"#;
    let arguments = "- --headless --still --duration 60000 --fps 2 --trace t.jsonl".split(' ');
    folder.run_with(&Vec::from_iter(["play", &study].into_iter().chain(arguments)), facts).succeeds();
    let trace = Trace::parse(&folder.read("t.jsonl"));
    assert!(
        trace.of("Writer").count() >= 120 && trace.of("Writer").all(|it| it.fields == trace.at("Writer", 0.0).fields)
    );
}

#[test]
fn one_that_may_roam_walks_and_sits_and_faces_the_viewer_when_it_speaks() {
    let mut session = stage(3, false, r#"<character id="Ada"><liveliness roam="on"/></character>"#);
    let (mut across, mut lowest) = ([0.0_f32; 2], 1.0_f32);
    for _ in 0..1200 {
        session.step(1000.0);
        let hips = bone(&session, Bone::Hips).0;
        (across, lowest) = ([across[0].min(hips.x), across[1].max(hips.x)], lowest.min(hips.y));
    }
    assert!(across[0] < -1.0 && across[1] > 1.0 && lowest < 0.4, "{across:?} {lowest}");
    let is_walking_off =
        |session: &Session| bone(session, Bone::Hips).0.y > 0.7 && (bone(session, Bone::Hips).1 * Vec3::Z).z < 0.2;
    assert!((0..20_000).any(|_| {
        session.step(100.0);
        is_walking_off(&session)
    }));
    act(&mut session, "merge", r#"<speak><text>Oh, there you are. I did not hear you come in.</text></speak>"#);
    wait(&mut session, 3500.0);
    assert!(turned_from(&session, session.frame().view.position) < 25.0);
}

#[test]
fn a_character_glances_at_what_moves_and_faces_what_is_selected() {
    let mut session = stage(0, false, &format!(r#"{ADA}<object id="Pen" src="builtin:quill" position="1.5 1 -2"/>"#));
    wait(&mut session, 500.0);
    let flight = r#"<object refId="Pen"><transform position="1.5 1 1.5" dur="1500"/></object>"#;
    session.send(&format!(r#"<actions start="true">{flight}</actions>"#)).unwrap();
    wait(&mut session, 1900.0);
    let (pen, (eyes, gaze)) = (Vec3::new(1.5, 1.15, 1.5), session.characters().next().unwrap().gaze().unwrap());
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

const TRACKS: &str = "NOD LASTS 3000 MSECS\nTILTHEADLEFT LASTS 1000 MSECS\nHOLDOBJECT LASTS 2000 MSECS\nPARALLEL BOTH\n\
    TRACK WITH PRIORITY 1\nANIMATION NOD AFTER 0 MSECS\nTRACK WITH PRIORITY 2\nANIMATION TILTHEADLEFT AFTER 0 MSECS\n\
    TRACK WITH PRIORITY 3\nANIMATION HOLDOBJECT AFTER 500 MSECS PLAYS 50 PERCENT\nEND PARALLEL\n";

#[test]
fn play_runs_a_script_file_and_the_higher_track_wins_each_bone() {
    let folder = Folder::new();
    let outcome =
        folder.write("both", TRACKS).run("play both --headless --still --strict --trace t.jsonl", "").succeeds();
    assert_eq!(outcome.summaries(), ["fetched both", "started both", "finished both"]);
    assert_eq!(outcome.replies()[2].time_ms, 3000);
    let trace = Trace::parse(&folder.read("t.jsonl"));
    let tracks = |ms| ["head", "leftHand"].map(|bone| trace.at("Ada", ms).fields["tracks"][bone].as_u64().unwrap());
    assert_eq!([400.0, 950.0, 1050.0, 1550.0].map(tracks), [[2, 1], [2, 3], [1, 3], [1, 1]]);
    assert!(trace.at("Ada", 2900.0).is_playing("nod"));
    let lean = |ms| (trace.at("Ada", ms).rotation("head") * Vec3::Y).x;
    assert!(lean(550.0) - lean(2000.0) > 0.15, "{} {}", lean(550.0), lean(2000.0));
}

#[test]
fn faults_in_scripts_and_repertoires_are_placed_and_change_nothing() {
    let folder = Folder::new();
    let define =
        |files: &str| format!(r#"<definitions><character id="Ada"><liveliness {files}/></character></definitions>"#);
    folder.write("bad.script", "NOD LASTS 900 MSECS\nSCRIPT 1\n  NDO\n").write("away.script", "SCRIPT 1\nGO TO Door\n");
    folder.write("bad.toml", "[behaviour.a]\nstratum = 'prop'\nrate = 0\ngesture = 'nod'");
    folder.write("odd.toml", "[behaviour.a]\nstratum = 'prop'\nrate = 1\ngesture = 'nood'");
    for command in ["check", "play --headless"] {
        folder.run(&format!("{command} bad.script"), "").fails(1, "bad.script:3:3");
        folder.run(&format!("{command} -"), &define(r#"scripts="bad.script""#)).fails(1, "did you mean `NOD`");
        folder.run(&format!("{command} -"), &define(r#"repertoire="odd.toml""#)).fails(1, "odd.toml:4:11");
        folder.run(&format!("{command} -"), &define(r#"scripts="gone.script""#)).fails(1, "gone.script");
    }
    folder.run("check bad.toml", "").fails(1, "bad.toml:3:8");
    folder.run("play --headless away.script", "").fails(0, "away.script:2:7");
    folder.run("play --headless --strict away.script", "").fails(1, "`Door` is not defined");
}

#[test]
fn the_writer_goes_about_his_study_and_no_step_is_skipped() {
    let folder = Folder::new();
    let files = ["writer/study.xml", "tutor/stage.xml", "puzzle/stage.xml", "writer/writer.script", "tutor/tutor.toml"];
    let files = files.map(|name| repository(&format!("examples/{name}")));
    folder.run_with(&["check", "--strict", &files[0], &files[1], &files[2], &files[3], &files[4]], "").succeeds();
    let hello = r#"<message><command type="hello" subscribe="minds"/></message>"#;
    let outcome = folder
        .run_with(&["play", "-", &files[0], "--headless", "--strict", "--duration", "400000", "--fps", "1"], hello);
    let stdout = outcome.succeeds().stdout;
    assert!((1..=4).all(|number| stdout.contains(&format!(r#"refId="Writer.script" value="{number}""#))), "{stdout}");
}

#[test]
fn live_the_minds_answer_from_their_own_thread() {
    let folder = Folder::new();
    let daemon = Daemon::start(folder.write("ada.xml", format!("<definitions>{ADA}</definitions>")), "ada.xml");
    let mut client = daemon.connect();
    client.send(r#"<message><command type="hello" subscribe="minds"/></message>"#).ping();
    client
        .send(r#"<message><fact refId="task.idleAllowance" value="300"/><fact refId="user" value="asked"/></message>"#);
    assert!(client.line().unwrap().contains(r#"refId="Ada.state" value="CF""#));
    assert!(client.line().unwrap().contains("task.idleExpired"));
}
