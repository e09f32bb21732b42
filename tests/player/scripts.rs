//! Behaviour scripts, repertoires and the minds, from the command line and live.

use glam::Vec3;

use crate::support::daemon::Daemon;
use crate::support::trace::Trace;
use crate::support::{Folder, repository};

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
    let daemon =
        Daemon::start(folder.write("ada.xml", r#"<definitions><character id="Ada"/></definitions>"#), "ada.xml");
    let mut client = daemon.connect();
    client.send(r#"<message><command type="hello" subscribe="minds"/></message>"#).ping();
    client
        .send(r#"<message><fact refId="task.idleAllowance" value="300"/><fact refId="user" value="asked"/></message>"#);
    assert!(client.line().unwrap().contains(r#"refId="Ada.state" value="CF""#));
    assert!(client.line().unwrap().contains("task.idleExpired"));
}
