//! Signals, kills, a full disk, a display that goes, and a kiosk's window that is destroyed.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::daemon::{Daemon, PATIENCE};
use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, ada, pause, player, sound, speak};
use crate::window::Xvfb;

const FULL: &str = "No space left on device";
const SMALL: &str = "--size 64x36 --fps 10 --quality low";

fn signal(processes: &[u32], name: &str) {
    let ids: Vec<_> = processes.iter().map(u32::to_string).collect();
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", ids.join(" "))), "").succeeds();
}

/// The player, and the ffmpeg that it has started, if any.
fn family(child: &Child) -> Vec<u32> {
    let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", child.id())).unwrap();
    [child.id()].into_iter().chain(children.split_whitespace().map(|id| id.parse().unwrap())).collect()
}

/// Until the growing trace `t` has so many frames.
fn wait_for_frames(folder: &Folder, frames: usize) {
    let since = Instant::now();
    while std::fs::read_to_string(folder.path("t.partial")).unwrap_or_default().lines().count() < frames {
        assert!(since.elapsed() < PATIENCE, "the trace does not grow");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A long speech on virtual time, once `frames` of it have been recorded.
fn speaking(folder: &Folder, options: &str, frames: usize) -> Child {
    let text = "This sentence is long enough to be a subtitle that shows for a good many seconds. ".repeat(20);
    folder.write("long.xml", ada("a", &(speak(&text) + &pause(3_600_000))));
    let mut command = player();
    command.current_dir(folder.path("")).args("play long.xml --headless --trace t".split(' '));
    let heed_hangup = || {
        // SAFETY: no handler is installed. The tests may run under `nohup`, which the player would honour.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { std::os::unix::process::CommandExt::pre_exec(&mut command, heed_hangup) };
    let child = command.args(SMALL.split(' ')).args(options.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    wait_for_frames(folder, frames);
    child
}

/// The end of the last subtitle in a SubRip file of under an hour.
fn subtitled_ms(folder: &Folder, name: &str) -> f64 {
    let text = String::from_utf8(folder.read(name)).unwrap();
    let time = &text.rsplit_once("--> 00:").unwrap().1[..9];
    time[..2].parse::<f64>().unwrap() * 60_000.0 + time[3..].replace(',', "").parse::<f64>().unwrap()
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
    wait_for_frames(&folder, 2);
    daemon.terminate();
    let [stopped] = client.expect(["stopped a"]);
    let [pictures_ms, sound_ms] = lengths_ms(&folder, "a.mp4");
    assert!(pictures_ms >= 1000.0 && (pictures_ms - sound_ms).abs() < 150.0, "{pictures_ms} {sound_ms}");
    assert!(sound(&folder.path("sound.wav")).iter().any(|sample| sample.abs() > 0.05) && stopped.text == "Good day.");
    assert!(Trace::parse(&folder.read("t")).0.len() > 1);
}

#[test]
fn a_signal_that_reaches_ffmpeg_too_leaves_a_complete_recording() {
    for name in ["INT", "TERM", "HUP"] {
        let folder = Folder::new();
        let child = speaking(&folder, "--record a.mp4", 5);
        assert_eq!(family(&child).len(), 2);
        signal(&family(&child), name);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(r#"type="stopped""#));
        assert!(!folder.path("a.partial.mp4").exists());
        let ([pictures_ms, sound_ms], frames) = (lengths_ms(&folder, "a.mp4"), Trace::parse(&folder.read("t")).0.len());
        assert!(
            pictures_ms == 100.0 * frames as f64 && (pictures_ms - sound_ms).abs() < 50.0,
            "{pictures_ms} {sound_ms}"
        );
    }
}

#[test]
fn a_kill_leaves_files_that_play_and_the_next_run_spares_them() {
    for kind in ["mp4", "wav"] {
        let (folder, left) = (Folder::new(), format!("a.partial.{kind}"));
        let mut child = speaking(&folder, &format!("--record a.{kind} --record a.srt"), 85);
        // As in a power cut, ffmpeg gets no chance to write what it holds. It is given the time to catch up, which
        // on virtual time is not that of the stage.
        let family = family(&child);
        signal(&family[..1], "STOP");
        std::thread::sleep(Duration::from_secs(1));
        signal(&family.into_iter().rev().collect::<Vec<_>>(), "KILL");
        child.wait().unwrap();

        let played_ms = 100.0 * folder.read("t.partial").iter().filter(|&&byte| byte == b'\n').count() as f64;
        let lengths_ms = match kind {
            "mp4" => lengths_ms(&folder, &left),
            _ => [sound(&folder.path(&left)).len() as f64 / 48.0; 2],
        };
        for length_ms in lengths_ms.into_iter().chain([subtitled_ms(&folder, "a.partial.srt")]) {
            assert!((played_ms - 2000.0..=played_ms + 100.0).contains(&length_ms), "{length_ms} of {played_ms}");
        }
        let before = folder.read(&left);
        let next = folder.run(&format!("say Hi --headless {SMALL} --record a.{kind}"), "").succeeds();
        assert!(next.stderr.contains(&left) && folder.read(&left) == before, "{}", next.stderr);
    }
}

#[test]
fn a_second_signal_ends_the_player_at_once_and_leaves_a_recording_that_plays() {
    let folder = Folder::new();
    let mut child = speaking(&folder, "--record a.mp4", 40);
    // With ffmpeg held, the first signal cannot end the run.
    let family = family(&child);
    signal(&family[1..], "STOP");
    while child.try_wait().unwrap().is_none() {
        signal(&family[..1], "INT");
        std::thread::sleep(Duration::from_millis(300));
    }
    // The system may have continued it already, and it may have ended.
    Command::new("sh").arg("-c").arg(format!("kill -CONT {}", family[1])).output().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    while std::fs::read(format!("/proc/{}/cmdline", family[1])).is_ok_and(|line| !line.is_empty()) {
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(lengths_ms(&folder, "a.partial.mp4").iter().all(|&length_ms| length_ms > 3500.0));
}

#[test]
fn the_loss_of_the_display_completes_the_files_and_tells_the_clients() {
    let (xvfb, folder) = (Xvfb::start(), Folder::new());
    let mut serve = xvfb.player(&format!("serve {SMALL} --record a.mp4 --record a.srt --trace t"));
    let mut daemon = Daemon::of(serve.current_dir(folder.path("")));
    let mut client = daemon.connect();
    client.send(&ada("a", &(speak("Good day.") + &pause(3_600_000)))).expect(["fetched a", "started a"]);
    while !String::from_utf8_lossy(&folder.read("a.partial.srt")).contains("Good day.") {
        std::thread::sleep(Duration::from_millis(50));
    }
    drop(xvfb);
    client.expect(["stopped a"]);
    assert!(!daemon.log_until("error: lost the display").contains("panicked"));
    assert_eq!(daemon.child.wait().unwrap().code(), Some(1));
    let ([pictures_ms, sound_ms], subtitled_ms) = (lengths_ms(&folder, "a.mp4"), subtitled_ms(&folder, "a.srt"));
    assert!(pictures_ms + 100.0 >= subtitled_ms && (pictures_ms - sound_ms).abs() < 150.0, "{pictures_ms} {sound_ms}");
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
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && log.contains(FULL), "{arguments}: {log}");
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
