//! Images, videos and sounds.

use std::ops::Range;

use crate::support::media::{SCREEN, colour_at};
use crate::support::{Folder, Outcome, at_once, command, define, object, player, sound, speak};

const SMALL: &str = "--size 160x90 --quality low";

/// Plays `pml`, and gives the colour in the middle of the picture at each time.
fn seen<const N: usize>(folder: &Folder, pml: &str, times_ms: [u32; N]) -> [&'static str; N] {
    let shots = times_ms.map(|ms| format!("--shot {ms}={ms}.png")).join(" ");
    folder.run(&format!("play - --headless --strict --record heard.wav {SMALL} {shots}"), pml).succeeds();
    times_ms.map(|ms| colour_at(&folder.picture(&format!("{ms}.png")), 0.5, 0.5))
}

/// The root mean square of the left and the right channel of `heard.wav`.
fn heard(folder: &Folder, ms: Range<usize>) -> [f32; 2] {
    let samples: Vec<i16> =
        hound::WavReader::open(folder.path("heard.wav")).unwrap().into_samples().flatten().collect();
    let part = &samples[ms.start * 96..ms.end * 96];
    let power = |side: usize| part[side..].iter().step_by(2).map(|&it| (f32::from(it) / 32768.0).powi(2)).sum::<f32>();
    [0, 1].map(|side| (power(side) * 2.0 / part.len() as f32).sqrt())
}

fn is_silent(folder: &Folder, ms: Range<usize>) -> bool {
    heard(folder, ms) == [0.0; 2]
}

fn clip(src: &str) -> String {
    define(&format!(r#"{SCREEN}<video id="clip" src="{src}" refId="Screen"/>"#))
}

#[test]
fn flash_and_beep_are_recorded_together() {
    let folder = Folder::new();
    let flash = "-f lavfi -i color=black:64x36:25:2,drawbox=c=white:t=fill:enable='between(t,0.99,1.19)'";
    // The sound of one starts late, and the last counts time from 1.4 s.
    let beep = |delay: f32| {
        format!("-itsoffset {delay} -f lavfi -i aevalsrc='sin(6283*t)*between(t+{delay},1,1.2)':d=1.5:s=48000")
    };
    for (name, delay) in [("a.mp4", 0.0), ("late.mkv", 0.3), ("a.webm", 0.0), ("late.ts", 0.3)] {
        folder.ffmpeg(&format!("{flash} {} -pix_fmt yuv420p {name}", beep(delay)));
        let pml = clip(name) + &object("a", "Screen", r#"<startVideo refId="clip" begin="130"/>"#);
        folder.run("play - --headless --size 64x36 --quality low --record out.mp4", &pml).succeeds();
        folder.ffmpeg("-i out.mp4 out.wav -vf scale=1:1 -pix_fmt gray -f rawvideo out.grey");
        let flash_ms = folder.read("out.grey").iter().position(|&grey| grey > 128).unwrap() as f64 * 1000.0 / 60.0;
        let beep_ms = sound(&folder.path("out.wav")).iter().position(|it| it.abs() > 0.3).unwrap() as f64 / 48.0;
        println!("{name}: flash at {flash_ms:.1} ms, beep at {beep_ms:.1} ms");
        assert!((flash_ms - beep_ms).abs() < 40.0 && (flash_ms - 1130.0).abs() < 40.0, "{name}: {flash_ms} {beep_ms}");
    }
}

#[test]
fn a_video_shows_each_frame_at_its_time_and_keeps_the_last() {
    let folder = Folder::new();
    folder.colours("-y;x.mp4", 2.0);
    let pml = clip("-y;x.mp4") + &object("a", "Screen", r#"<startVideo refId="clip" begin="500"/>"#);
    // The gap before the fifth is long enough to be sought.
    let colours = seen(&folder, &pml, [450, 500, 2483, 2500, 8483, 8500, 12_000]);
    assert_eq!(colours, ["other", "red", "red", "lime", "yellow", "white", "white"]);
    assert!(is_silent(&folder, 0..490) && heard(&folder, 600..10_400)[0] > 0.05 && is_silent(&folder, 10_600..12_000));
    assert_eq!(
        crate::support::schedule(&folder.run("encode -", &pml).succeeds().stdout)[0].split(' ').nth(1),
        Some("500+10000")
    );
}

#[test]
fn a_stop_freezes_and_silences_a_video_and_hiding_it_shows_the_image_behind() {
    let folder = Folder::new();
    folder.colours("a.mp4", 0.4).png("logo.png", [16, 9], |_, _| [255, 0, 255, 255]);
    let body = r#"<show refId="logo" begin="100"/><startVideo refId="clip" begin="200"/><stopVideo refId="clip" begin="800"/>
        <hide refId="clip" begin="1500"/><show refId="clip" begin="1700"/><startVideo refId="clip" begin="1900"/>
        <show refId="logo" begin="2500"/><hide refId="logo" begin="2700"/>"#;
    let pml =
        clip("a.mp4") + &define(r#"<image id="logo" src="logo.png" refId="Screen"/>"#) + &object("a", "Screen", body);
    let colours = seen(&folder, &pml, [50, 150, 300, 1400, 1600, 1800, 2400, 2600, 2800]);
    assert_eq!(colours, ["other", "magenta", "red", "lime", "magenta", "red", "lime", "magenta", "other"]);
    assert!(heard(&folder, 700..800)[0] > 0.05 && is_silent(&folder, 870..1890));
    assert!(heard(&folder, 2400..2500)[0] > 0.05 && is_silent(&folder, 2570..3800));
}

#[test]
fn a_video_plays_on_the_wall_clock_and_undefining_it_stops_its_document() {
    let folder = Folder::new();
    folder
        .colours("a.mp4", 2.0)
        .write("a.xml", clip("a.mp4") + &object("a", "Screen", r#"<startVideo refId="clip"/>"#));
    folder
        .run(
            &format!("serve a.xml --listen 127.0.0.1:0 --headless --duration 14s {SMALL} --fps 10 --shot 13s=end.png"),
            "",
        )
        .succeeds();
    assert_eq!(colour_at(&folder.picture("end.png"), 0.5, 0.5), "white");

    let rest = define(r#"<undefine refId="clip"/>"#) + &command(r#"type="ping""#);
    let input = String::from_utf8(folder.read("a.xml")).unwrap() + &rest;
    assert!(folder.run("serve --stdio --headless", &input).succeeds().summaries().contains(&"stopped a".into()));
}

#[test]
fn an_image_is_whole_upright_and_undistorted_on_a_users_model() {
    let folder = Folder::new();
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    folder.panel("tv.gltf", "TV Screen").png("a.png", [64, 64], |x, y| quarters[(x / 32 + y / 32 * 2) as usize]);
    let scene = r#"<image id="a" src="a.png" refId="TV"/><object id="TV" src="tv.gltf"/>
        <camera id="c" position="0 0.5 5" lookAt="0 0.5 0" fov="11.42"/>"#;
    let body = r#"<show refId="a"/><transform scale="0.5 1 1" begin="100"/><pause dur="200"/>"#;
    let pml = define(scene) + &object("a", "TV", body);
    folder
        .run("play - --headless --size 200x100 --background white --shot 0=a0.png --shot 150=a1.png", &pml)
        .succeeds();
    let row = |name: &str, y: f32| [0.22, 0.28, 0.72, 0.78].map(|x| colour_at(&folder.picture(name), x, y));
    assert_eq!(row("a0.png", 0.1), ["black", "red", "lime", "black"]);
    assert_eq!(row("a0.png", 0.9), ["black", "blue", "black", "black"]);
    assert_eq!(row("a1.png", 0.1), ["white", "red", "lime", "white"]);
}

#[test]
fn every_sound_format_plays_in_stereo_for_its_length() {
    let folder = Folder::new();
    for name in ["a.wav", "a.mp3", "a.ogg", "a.flac"] {
        folder.ffmpeg(&format!("-f lavfi -i aevalsrc=0.5*sin(2764*t)|0:d=1:s=44100 {name}"));
        let pml = define(&format!(r#"<audio id="tone" src="{name}"/>"#))
            + &object("a", "tone", r#"<startAudio refId="tone"/>"#);
        let outcome = folder.run("play - --headless --record heard.wav --duration 1200", &pml).succeeds();
        let ([left, right], end_ms) = (heard(&folder, 50..950), outcome.replies().last().unwrap().time_ms);
        assert!(
            (left - 0.354).abs() < 0.025 && right < 0.01 && end_ms.abs_diff(1000) < 30,
            "{name}: {left} {right} {end_ms}"
        );
    }
}

#[test]
fn sounds_and_voices_come_from_where_their_sources_are() {
    let folder = Folder::new();
    folder.ffmpeg("-f lavfi -i aevalsrc=0.9*sin(2764*t):d=4 a.wav");
    let scene = r#"<camera id="c" position="0 1.5 3" lookAt="0 1.5 0"/><target id="Bee" position="-2 1.5 0"/>
        <audio id="buzz" src="a.wav" refId="Bee"/><character id="Ben" position="1.5 0 0"/>"#;
    let body = r#"<startAudio refId="buzz"/><transform position="2 1.5 0" begin="1000"/>
        <transform position="0 1.5 0" begin="2000"/><transform position="0 1.5 -17" begin="3000"/>"#;
    let pml = define(scene) + &object("a", "Bee", body) + &at_once("b", "Ben", &speak("Over here."));
    folder.run("play - --headless --record heard.wav", &pml).succeeds();
    let [left, right, ahead, far, ben] = [0, 1000, 2000, 3000, 3900].map(|ms| heard(&folder, ms + 200..ms + 800));
    assert!(
        left[0] > 2.0 * left[1] && (left[0] - right[1]).abs() < 0.01 && (left[1] - right[0]).abs() < 0.01,
        "{left:?} {right:?}"
    );
    assert!([left[0], ahead[0], ahead[1]].iter().all(|level| (level - 0.636).abs() < 0.01), "{left:?} {ahead:?}");
    assert!((far[0] / ahead[0] - 0.25).abs() < 0.01, "{far:?}");
    assert!(ben[1] > 1.5 * ben[0] && ben[0] > 0.0, "{ben:?}");
}

#[test]
fn bad_media_fail_their_document_with_the_name_and_the_cause() {
    let folder = Folder::new();
    folder
        .colours("a.mp4", 1.0)
        .ffmpeg("-i a.mp4 -c copy -movflags +faststart fast.mp4 -c copy a.mkv a.avi a.ogv a.wmv a.gif");
    folder.ffmpeg("-i a.mp4 -vn a.wav -vn a.mp3 -vn a.ogg -vn a.flac -vn a.m4a -frames:v 1 a.png -frames:v 1 a.jpg");
    for name in [
        "a.mp4", "fast.mp4", "a.mkv", "a.avi", "a.ogv", "a.wmv", "a.gif", "a.wav", "a.mp3", "a.ogg", "a.flac", "a.m4a",
        "a.png", "a.jpg",
    ] {
        let bytes = folder.read(name);
        folder.write(&format!("cut-{name}"), &bytes[..bytes.len() * 9 / 10]);
    }
    folder.write("words.mp4", "These are words.").write("empty.mp4", "");
    let cut = "cut short";
    let videos = [
        ("cut-a.mp4", cut),
        ("cut-fast.mp4", cut),
        ("cut-a.mkv", cut),
        ("cut-a.avi", cut),
        ("cut-a.ogv", cut),
        ("cut-a.wmv", cut),
        ("cut-a.gif", cut),
        ("a.m4a", "no pictures"),
    ];
    let others =
        [("gone.mp4", "there is no file"), ("words.mp4", "no MP4"), ("empty.mp4", "empty"), ("a.png", "no MP4")];
    let sounds = [
        ("cut-a.wav", cut),
        ("cut-a.mp3", cut),
        ("cut-a.ogg", cut),
        ("cut-a.flac", cut),
        ("cut-a.m4a", cut),
        ("words.mp4", "not a WAV"),
    ];
    let images = [("cut-a.png", "cannot load"), ("cut-a.jpg", "cannot load"), ("a.wav", "not a readable image")];
    let mut wrong = Vec::new();
    for (element, cases) in [("video", &videos[..]), ("video", &others), ("audio", &sounds), ("image", &images)] {
        for (name, cause) in cases {
            let pml = define(&format!(r#"{SCREEN}<{element} id="m" src="{name}" refId="Screen"/>"#));
            let reply = folder.run("play - --headless", &pml).replies().remove(0);
            if !(reply.summary.starts_with("failed") && reply.text.contains(name) && reply.text.contains(cause)) {
                wrong.push(format!("{name}: {reply:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn media_in_the_wrong_place_are_refused() {
    let folder = Folder::new();
    folder.png("a.png", [2, 2], |_, _| [9; 4]);
    let image = |host: &str| {
        define(&format!(r#"{SCREEN}<object id="Desk" src="builtin:desk"/><image id="a" src="a.png" {host}/>"#))
    };
    let on_screen = image(r#"refId="Screen""#);
    for (pml, cause) in [
        (image(""), "needs a `refId`"),
        (image(r#"refId="Desk""#), "`Desk`, which has no canvas"),
        (image(r#"refId="front""#), "which is a camera"),
        (image(r#"refId="Scren""#), "did you mean `Screen`"),
        (on_screen.clone() + &object("b", "Desk", r#"<startVideo refId="a"/>"#), "`a` is an image, not a video"),
        (
            on_screen + &define(r#"<undefine refId="Screen"/>"#) + &object("b", "a", "<show/>"),
            "not defined as an object",
        ),
    ] {
        folder.run("check -", &pml).fails(1, cause);
    }
}

#[test]
fn a_playlist_cannot_bring_in_a_video_from_outside_the_roots() {
    let folder = Folder::new();
    folder.colours("secret.ts", 0.2);
    let secret = folder.path("secret.ts").display().to_string();
    folder.write(
        "root/hls.mp4",
        format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{secret}\n#EXT-X-ENDLIST\n"),
    );
    folder
        .write("root/hls.m3u8", folder.read("root/hls.mp4"))
        .write("root/list.mp4", "ffconcat version 1.0\nfile link.ts\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, folder.path("root/link.ts")).unwrap();
    for (src, cause) in
        [("hls.mp4", "no MP4"), ("hls.m3u8", "no MP4"), ("list.mp4", "no MP4"), ("../secret.ts", "outside")]
    {
        let reply = folder.run("serve --stdio --headless --root root", &clip(src)).replies().remove(0);
        assert!(reply.summary.starts_with("failed") && reply.text.contains(cause), "{src}: {reply:?}");
    }
}

#[test]
fn a_video_that_has_changed_since_its_definition_is_not_played() {
    let folder = Folder::new();
    folder.colours("a.mp4", 0.2).colours("b.mp4", 0.4);
    let mut session = pml_player::Session::new(Default::default()).unwrap();
    session.send(&clip(&folder.path("a.mp4").display().to_string())).unwrap();
    std::fs::rename(folder.path("b.mp4"), folder.path("a.mp4")).unwrap();
    session.send(&object("a", "Screen", r#"<startVideo refId="clip"/>"#)).unwrap();
    session.step(100.0);
    assert!(session.picture().unwrap_err().to_string().contains("changed since it was defined"));
}

#[test]
fn without_ffmpeg_only_the_document_with_a_video_fails() {
    let folder = Folder::new();
    folder.colours("a.mp4", 0.2);
    let pml = clip("a.mp4") + &at_once("b", "Ada", r#"<pause dur="10"/>"#);
    let mut command = player();
    command.current_dir(folder.path("")).env("PATH", "").args(["serve", "--stdio", "--headless"]);
    let replies = Outcome::of(&mut command, &pml).succeeds().replies();
    assert!(replies[0].text.contains("`a.mp4` needs ffmpeg") && replies[0].text.contains("install"), "{replies:?}");
    assert_eq!(replies.last().unwrap().summary, "finished b");
}

#[test]
#[ignore = "needs the corpus"]
fn figure_14_has_its_schedule_and_shows_its_video() {
    let figure = format!("{}/pml/fig14.xml", std::env::var("PML_CORPUS").unwrap());
    let folder = Folder::new();
    let encoded = folder.run_with(&["encode", &figure], "").succeeds().stdout;
    assert_eq!(crate::support::schedule(&encoded), ["a1 0+8000", "a2 5000+3000", "a3 3000+2000"]);
    let options = format!("--headless --strict --record heard.wav {SMALL} --shot 1s=a.png --shot 5s=b.png");
    folder.run_with(&["play", &figure].into_iter().chain(options.split(' ')).collect::<Vec<_>>(), "").succeeds();
    let changed = crate::support::difference(&folder.picture("a.png"), &folder.picture("b.png"));
    assert!(changed > 0.005, "{changed}");
    assert!(is_silent(&folder, 0..2990) && heard(&folder, 3000..5000)[0] > 0.05 && is_silent(&folder, 5010..8000));
}
