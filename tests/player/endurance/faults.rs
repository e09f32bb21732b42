//! Signals, a full disk, and a kiosk's window that is destroyed.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::daemon::{Daemon, PATIENCE};
use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, ada, pause, player, sound, speak};
use crate::window::Xvfb;

const FULL: &str = "No space left on device";
const SMALL: &str = "--size 64x36 --fps 10 --quality low";

fn signal(child: &Child, name: &str) {
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id())), "").succeeds();
}

/// The lengths of a video's pictures and of its sound in ms, once all of it has been decoded.
fn lengths_ms(folder: &Folder, name: &str) -> [f64; 2] {
    folder.ffmpeg(&format!("-xerror -i {name} -f rawvideo -pix_fmt gray pictures -ac 2 sound.wav"));
    [100.0 * (folder.read("pictures").len() / (64 * 36)) as f64, sound(&folder.path("sound.wav")).len() as f64 / 48.0]
}

#[test]
fn sigterm_leaves_a_daemons_recording_playable() {
    let folder = Folder::new();
    let daemon = Daemon::start(&folder, &format!("{SMALL} --record a.mp4 --trace t"));
    let mut client = daemon.connect();
    client.send(&ada("a", &(speak("Good day.") + r#"<pause dur="1000s"/>"#))).send(&ada("b", &pause(1000)));
    client.expect(["fetched a", "started a", "fetched b", "started b", "finished b"]);
    // The frame loop may be behind, and a recording holds only what has reached it.
    while !String::from_utf8_lossy(&folder.read("t")).contains("Ada") {
        std::thread::sleep(Duration::from_millis(50));
    }
    daemon.terminate();
    let [stopped] = client.expect(["stopped a"]);
    let [pictures_ms, sound_ms] = lengths_ms(&folder, "a.mp4");
    assert!(pictures_ms >= 1000.0 && (pictures_ms - sound_ms).abs() < 150.0, "{pictures_ms} {sound_ms}");
    assert!(sound(&folder.path("sound.wav")).iter().any(|sample| sample.abs() > 0.05) && stopped.text == "Good day.");
    assert!(Trace::parse(&folder.read("t")).0.len() > 1);
}

#[test]
fn sigint_leaves_a_recording_on_virtual_time_playable() {
    let folder = Folder::new();
    folder.write("long.xml", ada("a", &pause(3_600_000)));
    let mut command = player();
    command.current_dir(folder.path("")).args("play long.xml --headless --record a.mp4 --trace t".split(' '));
    let child = command.args(SMALL.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    let since = Instant::now();
    while !folder.path("t").metadata().is_ok_and(|trace| trace.len() > 30_000) && since.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(20));
    }
    signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(r#"type="stopped""#));
    let ([pictures_ms, sound_ms], frames) = (lengths_ms(&folder, "a.mp4"), Trace::parse(&folder.read("t")).0.len());
    assert!(pictures_ms == 100.0 * frames as f64 && (pictures_ms - sound_ms).abs() < 50.0, "{pictures_ms} {sound_ms}");
}

#[test]
fn a_full_disk_is_reported_for_every_file_and_spoils_no_other() {
    let folder = Folder::new();
    folder.write("hi.xml", ada("a", &speak("Hi.")));
    let run = |arguments: &str, name: &str| {
        std::os::unix::fs::symlink("/dev/full", folder.path(name)).ok();
        let mut command = player();
        command.current_dir(folder.path("")).env("TMPDIR", folder.path("")).args(arguments.split(' ')).arg(name);
        Outcome::of(&mut command, "").fails(1, FULL).fails(1, name)
    };
    let play = format!("play hi.xml --headless {SMALL}");
    for name in ["full.wav", "full.vtt"] {
        run(&format!("{play} --record"), name);
    }
    assert!(run(&format!("{play} --record"), "full.mp4").stderr.contains("are kept in"));
    run(&format!("{play} --record a.mp4 --record"), "full.srt");
    assert!(lengths_ms(&folder, "a.mp4")[0] > 300.0);
    run(&format!("{play} --trace"), "full.jsonl");
    run("serve --headless --stdio --journal", "full.jsonl");
    run("bench --no-render --characters 1 --frames 2 --fps 5 --trace", "full.jsonl");
    std::os::unix::fs::symlink("/dev/full", folder.path("full.png")).unwrap();
    folder.run(&format!("{play} --shot 0=full.png"), "").fails(1, FULL).fails(1, "full.png");
}

#[test]
fn a_full_standard_output_is_reported_by_every_command() {
    let folder = Folder::new();
    folder.write("a.xml", ada("a", &pause(9)));
    folder.write("a.aml", r#"<AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput>"#);
    let commands = [
        "play a.xml --headless",
        "serve --headless --stdio",
        "encode a.xml",
        "check a.xml",
        "affect a.aml",
        "gesticon",
        "voices",
    ];
    for arguments in commands {
        let mut command = player();
        command.current_dir(folder.path("")).args(arguments.split(' '));
        command.stdin(std::fs::File::open(folder.path("a.xml")).unwrap());
        let output = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        let remarks = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && remarks.contains(FULL), "{arguments}: {remarks}");
    }
}

#[test]
fn a_journal_that_runs_out_of_room_ends_no_conversation() {
    let folder = Folder::new();
    let limited = r#"trap "" XFSZ; ulimit -f 4; exec "$0" serve --headless --stdio --fps 5 --voices none --journal j"#;
    let input: String = (0..50).map(|number| ada(&format!("d{number}"), &pause(9))).collect();
    let mut command = Command::new("sh");
    command.current_dir(folder.path("")).args(["-c", limited]).arg(player().get_program());
    let outcome = Outcome::of(&mut command, &input).fails(1, "playing on without the journal");
    assert_eq!(outcome.summaries().iter().filter(|it| it.starts_with("finished")).count(), 50);
    assert!(folder.run("play j --headless --fps 5", "").succeeds().stderr.contains("breaks off"));
}

#[test]
fn a_kiosk_whose_window_is_destroyed_opens_another() {
    let xvfb = Xvfb::start();
    let daemon = Daemon::of(&mut xvfb.player("serve --kiosk --fps 5 --background green --quality low"));
    let mut client = daemon.connect();
    client.send(&ada("a", &pause(3_600_000))).expect(["fetched a", "started a"]);
    let shows_ada = |it: &image::RgbaImage| {
        it.get_pixel(2, 2).0 == [0, 255, 0, 255] && it.get_pixel(320, 220) != it.get_pixel(2, 2)
    };
    xvfb.wait_for(shows_ada);
    xvfb.xdotool("search --name pml-player windowclose");
    client.ping();
    xvfb.wait_for(shows_ada);
    assert!(daemon.terminate().contains("the window was destroyed"));
    client.expect(["stopped a"]);
}
