//! Shots, and recordings with their sound.

use std::process::Command;

use crate::support::trace::Trace;
use crate::support::{Folder, Outcome, ada, difference, pause, phonemes, player, sound, speak};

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
