//! What an output may replace, and where else it may go.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::support::daemon::Daemon;
use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, ada, define, pause, player, sound, speak};

const QUICK: &str = "--headless --size 64x36 --fps 10 --quality low";
const AN_INPUT: &str = "it is also an input";
const AFFECT: &str = r#"<AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput>"#;

/// Every regular file with its bytes.
fn contents(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder.path("")).unwrap().map(Result::unwrap).filter(|it| it.path().is_file());
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, status: i32, cause: &str) {
    let before = contents(folder);
    folder.run(arguments, "").fails(status, cause);
    assert!(contents(folder) == before, "{arguments} changed the folder");
}

fn with_pause() -> Folder {
    let folder = Folder::new();
    folder.write("a.xml", ada("a", &pause(200)));
    folder
}

fn fifo(folder: &Folder, name: &str) {
    Outcome::of(Command::new("mkfifo").arg(folder.path(name)), "").succeeds();
}

#[test]
fn no_output_replaces_an_input_under_any_of_its_names() {
    let folder = with_pause();
    fs::hard_link(folder.path("a.xml"), folder.path("hard")).unwrap();
    symlink("a.xml", folder.path("soft")).unwrap();
    for name in ["a.xml", "./a.xml", "hard", "soft"] {
        assert_refused(&folder, &format!("play a.xml {QUICK} --trace {name}"), 1, AN_INPUT);
    }
    assert_refused(&folder, "serve a.xml --headless --stdio --journal hard", 1, AN_INPUT);
    folder.run("serve --headless --stdio --journal j", "").succeeds();
    assert_refused(&folder, "play j --headless --trace j", 1, AN_INPUT);

    let mut redirected = player();
    redirected.current_dir(folder.path("")).args("play - --headless --trace a.xml".split(' '));
    let output = redirected.stdin(File::open(folder.path("a.xml")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains(AN_INPUT));
}

#[test]
fn no_output_replaces_a_file_that_a_later_document_names() {
    let folder = with_pause();
    folder.ffmpeg("-f lavfi -i sine=d=0.2 line.wav").png("skin.png", [2, 2], |_, _| [9; 4]).panel("panel.gltf", "m");
    let mut gltf: serde_json::Value = serde_json::from_slice(&folder.read("panel.gltf")).unwrap();
    gltf["images"] = serde_json::json!([{"uri": "skin.png"}]);
    folder.write("panel.gltf", gltf.to_string());
    folder.write("here.xml", define(r#"<repository id="here"><path src="."/></repository>"#));
    for (document, output) in [
        (ada("b", r#"<speak><audio src="line.wav"/></speak>"#), "--record line.wav"),
        (define(r#"<audio id="l" src="rep://here/line.wav"/>"#), "--record line.wav"),
        (define(r#"<object id="p" src="panel.gltf"/>"#), "--shot 0=skin.png"),
    ] {
        folder.write("b.xml", document);
        assert_refused(&folder, &format!("play here.xml a.xml b.xml {QUICK} {output}"), 1, AN_INPUT);
    }
}

#[test]
fn a_file_that_a_client_names_in_mid_run_is_kept_and_so_is_the_recording() {
    let folder = Folder::new();
    let line = folder.ffmpeg("-f lavfi -i sine=d=0.2 line.wav").read("line.wav");
    let document = ada("b", r#"<speak><audio src="line.wav"/></speak>"#);
    let outcome = folder.run("serve --headless --stdio --record line.wav", &document).fails(1, AN_INPUT);
    assert_eq!(outcome.fails(1, "line.partial.wav").summaries().last().unwrap(), "finished b");
    assert!(folder.read("line.wav") == line);
    assert!(sound(&folder.path("line.partial.wav")).iter().any(|sample| sample.abs() > 0.05));
}

#[test]
fn no_output_of_any_command_replaces_a_file_of_another_kind() {
    let folder = with_pause();
    folder.write("a.aml", AFFECT).ffmpeg("-f lavfi -i sine=d=0.1 -f ipod song.mp4");
    assert_refused(&folder, &format!("play a.xml {QUICK} --record song.mp4"), 1, "is no MP4");
    let bench = "bench --characters 1 --frames 1 --size 64x36";
    for (command, name) in [
        ("play a.xml --headless --trace ", "b.xml"),
        ("play a.xml --headless --record ", "b.mp4"),
        ("play a.xml --headless --record ", "b.wav"),
        ("say Hi --headless --record ", "b.srt"),
        ("say Hi --headless --record ", "b.vtt"),
        ("play a.xml --headless --shot 0=", "b.png"),
        ("serve --headless --stdio --journal ", "b.xml"),
        ("affect a.aml --plot ", "b.png"),
        ("gesticon --sheet nod --out ", "b.jpg"),
        (&format!("{bench} --plot "), "b.png"),
        (&format!("{bench} --picture "), "b.png"),
        (&format!("{bench} --trace "), "b.xml"),
    ] {
        folder.write(name, "a week's work");
        assert_refused(&folder, &format!("{command}{name}"), 1, &format!("{name}: it exists, and is no"));
    }
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = with_pause();
    symlink("new.wav", folder.path("link")).unwrap();
    for outputs in ["--record new.wav --trace link", "--shot 0=a.png --shot 9=./a.png", "--journal t --trace t"] {
        assert_refused(&folder, &format!("serve --headless --stdio {outputs}"), 2, "the same file");
    }
}

#[test]
fn earlier_files_survive_a_run_that_fails_and_yield_to_one_that_succeeds() {
    let folder = with_pause();
    folder.write("slip.xml", ada("b", "<oops/>")).write("hi.xml", ada("a", &speak("Hi.")));
    for recording in ["old.mp4", "old.wav"] {
        let outputs = format!("--record {recording} --record old.srt --record old.vtt --shot 0=old.png --trace old");
        folder.run(&format!("play hi.xml {QUICK} {outputs}"), "").succeeds();
        assert_refused(&folder, &format!("play a.xml {outputs}"), 1, "no display");
        assert_refused(&folder, &format!("play a.xml {QUICK} --record {recording} --trace no/t"), 1, "no/t");

        let before = contents(&folder);
        let kept = recording.replace('.', ".partial.");
        folder.run(&format!("play a.xml slip.xml {QUICK} {outputs}"), "").fails(1, "oops").fails(1, &kept);
        let after = contents(&folder);
        assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));

        let outcome = folder.run(&format!("play a.xml {QUICK} --background red {outputs}"), "").succeeds();
        assert!(outcome.stderr.contains(&format!("{kept} is from an earlier run")), "{}", outcome.stderr);
        let changed: Vec<_> = contents(&folder).into_iter().filter(|it| after.get(&it.0) != Some(&it.1)).collect();
        let mut expected = ["old", recording, "old.png", "old.srt", "old.vtt"];
        expected.sort();
        assert_eq!(changed.iter().map(|it| &it.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_file_that_appears_during_the_run_is_not_replaced() {
    let folder = Folder::new();
    let mut daemon = Daemon::start(&folder, "--trace t --fps 5");
    folder.write("t", "notes");
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill {}", daemon.child.id())), "").succeeds();
    assert_eq!(daemon.child.wait().unwrap().code(), Some(1));
    assert_eq!(folder.read("t"), b"notes");
}

#[test]
fn an_output_is_written_through_a_symlink_and_keeps_its_permissions() {
    let folder = with_pause();
    folder.write("takes/real.mp4", "");
    fs::set_permissions(folder.path("takes/real.mp4"), Permissions::from_mode(0o640)).unwrap();
    symlink("takes/real.mp4", folder.path("a.mp4")).unwrap();
    symlink("takes/new", folder.path("t")).unwrap();
    folder.run(&format!("play a.xml {QUICK} --record a.mp4 --trace t"), "").succeeds();
    let real = folder.path("takes/real.mp4").metadata().unwrap();
    assert!(folder.path("a.mp4").is_symlink() && real.len() > 0 && real.permissions().mode() & 0o777 == 0o640);
    assert_eq!(Trace::parse(&folder.read("takes/new")).0.len(), 3);
}

#[test]
fn a_trace_goes_to_devices_and_pipes() {
    let folder = with_pause();
    let play = "play a.xml --headless --fps 10 --trace";
    let counts = |text: &str| ['{', '<'].map(|first| text.lines().filter(|line| line.starts_with(first)).count());
    folder.run(&format!("{play} /dev/null"), "").succeeds();
    assert_eq!(counts(&folder.run(&format!("{play} /dev/stdout"), "").succeeds().stdout), [3, 3]);

    let mut redirected = player();
    redirected.current_dir(folder.path("")).args(play.split(' ')).arg("/dev/stdout");
    assert!(redirected.stdout(File::create(folder.path("out")).unwrap()).status().unwrap().success());
    assert_eq!(counts(&fs::read_to_string(folder.path("out")).unwrap()), [3, 3]);

    fifo(&folder, "pipe");
    let reader = Command::new("cat").arg(folder.path("pipe")).stdout(Stdio::piped()).spawn().unwrap();
    folder.run(&format!("{play} pipe"), "").succeeds();
    assert_eq!(Trace::parse(&reader.wait_with_output().unwrap().stdout).0.len(), 3);
}

#[test]
fn a_recording_to_a_pipe_is_refused_and_a_pipe_that_nobody_reads_outlasts_no_signal() {
    let folder = with_pause();
    for name in ["pipe.mp4", "pipe.wav"] {
        fifo(&folder, name);
        assert_refused(&folder, &format!("play a.xml {QUICK} --record {name}"), 1, "it is a pipe");
    }
    let mut command = player();
    command.current_dir(folder.path("")).args("play a.xml --headless --duration 999s --trace pipe.wav".split(' '));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let _stalled = File::open(folder.path("pipe.wav")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill {}", child.id())), "").succeeds();
    assert!(child.wait().unwrap().code().is_some());
}

#[test]
fn encode_replaces_no_speech_that_has_been_edited() {
    let folder = Folder::new();
    let encode = || folder.run("encode - --audio-dir .", &ada("a", &speak("Hi."))).succeeds().stdout;
    assert_eq!(encode(), encode());
    let (name, speech) = contents(&folder).pop_first().unwrap();
    folder.write(&name, "edited");
    assert!(!encode().contains(&name));
    let mut files = contents(&folder);
    assert_eq!(files.remove(&name).unwrap(), b"edited");
    assert!(files.into_values().eq([speech]));
}

#[test]
fn a_shot_that_the_run_does_not_reach_is_reported() {
    let folder = Folder::new();
    let mut command = player();
    command.current_dir(folder.path("")).args("serve --shot 999s=a.png".split(' ')).args(QUICK.split(' '));
    assert!(Daemon::of(&mut command).terminate().contains("ended before the shot at 999000 ms"));
}
