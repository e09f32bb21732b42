//! Shots, and recordings with their sound.

use std::process::Command;

use crate::support::daemon::Daemon;
use crate::support::media::SCREEN;
use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, ada, define, difference, object, pause, phonemes, player, sound, speak};

const GREETING: &str = "Hello, my name is Ada.";

/// When the sound is first and last loud, in ms.
fn loud(samples: &[f32]) -> [f64; 2] {
    let is_loud = |sample: &f32| sample.abs() > 0.05;
    [samples.iter().position(is_loud), samples.iter().rposition(is_loud)].map(|index| index.unwrap() as f64 / 48.0)
}

fn ffmpeg(folder: &Folder, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    Outcome::of(command.current_dir(folder.path("")).args(["-v", "error"]).args(arguments.split(' ')), "").succeeds();
}

#[test]
fn a_video_has_its_sound_in_step_and_the_lips_close_on_each_m() {
    let folder = Folder::new();
    let say = |options: &str| {
        let arguments = ["say", GREETING, "--headless"].into_iter().chain(options.split(' '));
        folder.run_with(&arguments.collect::<Vec<_>>(), "").succeeds()
    };
    say("--record hello.mp4 --size 160x90 --background grey --quality low --trace t --shot 1000=shot.png");
    say("--record hello.wav");
    ffmpeg(&folder, "-i hello.mp4 decoded.wav");
    ffmpeg(&folder, "-i hello.mp4 -start_number 0 %d.png");

    let trace = Trace::parse(&folder.read("t"));
    let frames = trace.0.len();
    assert!(folder.path(&format!("{}.png", frames - 1)).exists() && !folder.path(&format!("{frames}.png")).exists());
    assert!(difference(&folder.picture("60.png"), &folder.picture("shot.png")) < 0.08);
    let [decoded, mixed] = ["decoded.wav", "hello.wav"].map(|name| loud(&sound(&folder.path(name))));
    assert!((decoded[0] - mixed[0]).abs() < 10.0 && (decoded[1] - mixed[1]).abs() < 20.0, "{decoded:?} {mixed:?}");

    let phonemes = phonemes(&folder.run("encode -", &ada("a", &speak(GREETING))).succeeds().stdout);
    let during = |name: &'static str| phonemes.iter().filter(move |it| it.0 == name).map(|it| it.1.clone());
    assert!(during("sil").next().unwrap().end <= mixed[0] && mixed[0] < during("l").next().unwrap().start);
    assert_eq!(during("m").count(), 2);
    for m in during("m") {
        let mut states = trace.of("Ada").filter(|state| m.contains(&state.time_ms));
        assert!(states.any(|it| it.weight("visemes", "PP") >= 0.9 && it.weight("morphs", "jawOpen") < 0.1), "at {m:?}");
    }
    for vowel in during("ay").chain(during("ow")) {
        assert!(trace.at("Ada", vowel.start.midpoint(vowel.end)).weight("visemes", "PP") < 0.5, "at {vowel:?}");
    }
}

#[test]
fn sound_lies_on_its_scheduled_sample_at_any_frame_rate() {
    let folder = Folder::new();
    let record = |begin_ms: u32, fps: &str| {
        let body = format!(r#"<speak begin="{begin_ms}"><text>Bye.</text></speak>"#);
        folder.run(&format!("play - --headless --record a.wav --duration 2s --fps {fps}"), &ada("a", &body)).succeeds();
        sound(&folder.path("a.wav"))
    };
    let (early, late) = (record(0, "60"), record(337, "7"));
    assert_eq!([early.len(), late.len()], [96_000; 2]);
    assert!(loud(&early)[1] > 100.0 && early.iter().zip(&late[337 * 48..]).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn shots_show_subtitles_and_the_background() {
    let folder = Folder::new();
    for switch in ["on", "off"] {
        let options = format!("--subtitles {switch} --shot 300={switch}.png --shot 3s={switch}-later.png");
        let arguments = format!("play - --headless --size 320x180 --background #00b140 {options}");
        folder.run(&arguments, &ada("a", &speak("Hello there."))).succeeds();
    }
    let [on, off] = ["on.png", "off.png"].map(|name| folder.picture(name));
    assert_eq!((on.dimensions(), on.get_pixel(2, 2).0), ((320, 180), [0x00, 0xb1, 0x40, 0xff]));
    assert!(on.get_pixel(160, 110) != on.get_pixel(2, 2), "Ada is in the middle");
    assert!(difference(&on, &off) > 0.005 && on.as_raw()[..320 * 120 * 4] == off.as_raw()[..320 * 120 * 4]);
    assert!(folder.read("on-later.png") == folder.read("off-later.png"), "the subtitle has gone");
}

#[test]
fn a_video_may_have_an_odd_size_and_an_odd_name() {
    let folder = Folder::new();
    folder.run("play - --headless --size 65x37 --fps 10 --record=-a:b.MP4", &ada("a", &pause(300))).succeeds();
    ffmpeg(&folder, "-i file:-a:b.MP4 -frames:v 1 first.png");
    assert_eq!(folder.picture("first.png").dimensions(), (66, 38));
}

#[test]
fn without_ffmpeg_a_video_is_refused_and_sound_is_not() {
    let folder = Folder::new();
    let record = |name| {
        Outcome::of(
            player().current_dir(folder.path("")).env("PATH", "").args(["say", "Hi", "--headless", "--record", name]),
            "",
        )
    };
    record("a.mp4").fails(1, "needs ffmpeg");
    record("a.wav").succeeds();
}

/// What ffprobe says of each stream of a file.
fn probe(folder: &Folder, name: &str, entries: &str) -> String {
    let arguments = format!("-v error -of csv=p=0 -show_entries stream={entries} {name}");
    Outcome::of(Command::new("ffprobe").current_dir(folder.path("")).args(arguments.split(' ')), "").succeeds().stdout
}

#[test]
fn a_finished_video_is_a_plain_mp4_whose_tracks_begin_and_end_together() {
    let folder = Folder::new();
    for (fps, frames) in [(10, 5), (60, 30)] {
        let options = format!("--size 64x36 --quality low --fps {fps} --duration 500 --record a.mp4");
        folder.run(&format!("play - --headless {options}"), &ada("a", &pause(9))).succeeds();
        let streams = probe(&folder, "a.mp4", "codec_name,start_time,duration,nb_frames");
        assert_eq!(streams, format!("h264,0.000000,0.500000,{frames}\naac,0.000000,0.500000,25\n"));
        let at = |name: &[u8]| folder.read("a.mp4").windows(4).position(|it| it == name);
        assert!(at(b"moov").unwrap() < at(b"mdat").unwrap() && at(b"moof").is_none());
    }
}

#[cfg(unix)]
#[test]
fn without_libx264_another_h264_encoder_is_taken() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let record = |working: &str, name: &str| {
        // It knows its one H.264 encoder by the name `working`.
        let script = format!(
            r#"#!/bin/sh
for word; do shift; case $word in {working}) word=libx264;; lib*264|h264_*) word=absent;; esac; set -- "$@" "$word"; done
PATH='{}' exec ffmpeg "$@""#,
            std::env::var("PATH").unwrap()
        );
        folder.write("bin/ffmpeg", script);
        std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        let mut command = player();
        command.current_dir(folder.path("")).env("PATH", folder.path("bin"));
        Outcome::of(command.args("say Hi --headless --size 64x36 --fps 5 --record".split(' ')).arg(name), "")
    };
    record("h264_nvenc", "a.mp4").succeeds();
    assert_eq!(probe(&folder, "a.mp4", "codec_name"), "h264\naac\n");
    record("none", "b.mp4").fails(1, "no H.264 encoder");
    assert!(!folder.path("b.mp4").exists() && !folder.path("b.partial.mp4").exists());
}

#[test]
fn a_live_video_that_cannot_keep_up_lowers_its_quality_and_then_warns() {
    let folder = Folder::new();
    let mut command = player();
    command.current_dir(folder.path("")).env("PML_LOG", "pml_=info").env("LP_NUM_THREADS", "1");
    let mut daemon =
        Daemon::of(command.args("serve --headless --size 2560x1440 --fps 30 --duration 60s --record a.mp4".split(' ')));
    daemon.connect().send(&ada("a", &pause(9)));
    let log = daemon.log_until("of its 30 pictures a second");
    assert!(log.contains("% resolution"), "{log}");
    daemon.terminate();
    let streams = probe(&folder, "a.mp4", "avg_frame_rate,duration");
    let seconds: Vec<f64> = streams.lines().map(|line| line.split_once(',').unwrap().1.parse().unwrap()).collect();
    assert!(streams.starts_with("30/1,") && (seconds[0] - seconds[1]).abs() < 0.04, "{streams}");
}

#[test]
fn markup_in_a_speech_is_text_in_its_subtitles() {
    let folder = Folder::new();
    let text = r"Write <i>a</i> --> {\an8} or &lt; at AT&T.";
    // The first `&amp;` is XML's, and the second Markdown's.
    let speech = speak(&text.replace('&', "&amp;amp;").replace('<', "&lt;"));
    folder.run("play - --headless --fps 2 --record a.srt", &ada("a", &speech)).succeeds();
    let written = String::from_utf8(folder.read("a.srt")).unwrap();
    assert!(!["<i>", "</i>", r"{\", "&lt;"].iter().any(|it| written.contains(it)), "{written}");
    assert!(written.matches("-->").count() == 1 && written.contains("AT&T"), "{written}");
    folder.ffmpeg("-i a.srt -c:s text -f srt plain.txt");
    let shown = String::from_utf8(folder.read("plain.txt")).unwrap().replace('\u{2060}', "");
    assert!(shown.split_whitespace().collect::<Vec<_>>().join(" ").ends_with(text), "{shown}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_character_shows_whichever_adapter_comes_first() {
    let folder = Folder::new();
    let shot = |settings: &str| {
        let mut command = player();
        command.current_dir(folder.path("")).envs(settings.split(' ').filter_map(|it| it.split_once('=')));
        let arguments = "play - --headless --still --size 160x90 --background green --shot 0=a.png";
        let outcome = Outcome::of(command.args(arguments.split(' ')), &ada("a", &pause(9))).succeeds();
        (folder.picture("a.png"), outcome.stderr)
    };
    let (usual, _) = shot("");
    let (on_gl, _) = shot("VK_ICD_FILENAMES=/nonexistent");
    assert!(usual.get_pixel(80, 55) != usual.get_pixel(2, 2) && difference(&usual, &on_gl) < 0.03);
    // Under another name, Mesa's software OpenGL ranks as a virtual machine's adapter does.
    let old = "force_gl_renderer=SVGA3D MESA_GL_VERSION_OVERRIDE=3.3 MESA_GLES_VERSION_OVERRIDE=3.0 \
               MESA_EXTENSION_OVERRIDE=-GL_ARB_compute_shader PML_LOG=pml_render=info";
    let (past_gl, log) = shot(old);
    assert!(past_gl == usual && log.contains("SVGA3D cannot be used"), "{log}");
}

#[test]
fn a_shot_keeps_its_quality_beside_a_live_video() {
    let folder = Folder::new();
    folder.write("ada.xml", define(r#"<character id="Ada"/>"#));
    let options = "ada.xml --headless --still --size 96x54 --fps 5";
    folder.run(&format!("play {options} --shot 0=virtual.png"), "").succeeds();
    folder.run(&format!("serve {options} --stdio --shot 0=live.png --record a.mp4"), "").succeeds();
    assert!(folder.picture("live.png") == folder.picture("virtual.png"));
}

#[test]
fn a_video_that_stands_still_for_want_of_a_decoder_is_reported() {
    let folder = Folder::new();
    folder.colours("v.mp4", 1.0);
    let each = |text: &str| (0..17).map(|number| text.replace('#', &number.to_string())).collect::<String>();
    let screens = define(&each(r#"<object id="s#" src="builtin:screen"/><video id="v#" src="v.mp4" refId="s#"/>"#));
    let pml = screens + &object("a", "camera", &each(r#"<startVideo refId="v#"/>"#));
    let arguments = "play - --headless --size 64x36 --quality low --duration 300 --shot 200=a.png";
    folder.run(arguments, &pml).fails(1, "limit of 16 that move at once");
}

#[test]
fn a_live_recording_holds_what_has_sounded_since_its_last_frame() {
    let folder = Folder::new();
    let daemon = Daemon::start(&folder, "--fps 1 --record a.wav");
    daemon.connect().send(&ada("a", &speak("Hi"))).expect(["fetched a", "started a", "finished a"]);
    daemon.terminate();
    let [first_ms, last_ms] = loud(&sound(&folder.path("a.wav")));
    assert!(last_ms - first_ms > 100.0);
}

#[test]
fn under_strict_a_video_that_cannot_be_decoded_fails_a_live_run() {
    let folder = Folder::new();
    folder
        .colours("v.mp4", 1.0)
        .write("a.xml", define(&format!(r#"{SCREEN}<video id="v" src="v.mp4" refId="Screen"/>"#)));
    let mut daemon = Daemon::start(&folder, "a.xml --strict --size 64x36 --fps 10 --duration 60s --shot 60s=a.png");
    folder.write("v.mp4", "changed");
    daemon.connect().send(&object("a", "Screen", r#"<startVideo refId="v"/>"#));
    daemon.log_until("error: cannot play the video `v.mp4`");
    assert_eq!(daemon.child.wait().unwrap().code(), Some(1));
}
