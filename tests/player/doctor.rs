//! `doctor`, on this machine and on ones that lack things or have broken ones.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Outcome, player};

/// With no sound device, and time enough for a busy machine.
fn doctor(folder: &Folder, arguments: &str) -> Command {
    let mut command = player();
    folder.write("asound.conf", "");
    command.current_dir(folder.path("")).env("ALSA_CONFIG_PATH", folder.path("asound.conf"));
    command.arg("doctor").args(arguments.split_whitespace());
    if !arguments.contains("--timeout") {
        command.args(["--timeout", "120s"]);
    }
    command
}

/// The check of that name, as `state: found; remedy`.
fn finding(outcome: &Outcome, name: &str) -> String {
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).expect(name);
    let [state, found, remedy] = ["state", "found", "remedy"].map(|field| check[field].as_str().unwrap_or_default());
    format!("{state}: {found}; {remedy}")
}

#[track_caller]
fn expect(outcome: &Outcome, expected: &[(&str, &str, &str)]) {
    for (name, state, words) in expected {
        let finding = finding(outcome, name);
        assert!(finding.starts_with(state) && finding.contains(words), "{name}: {finding}");
    }
}

/// Puts a shell script in the place of a program. It can still use the real ones.
fn stand_in(folder: &Folder, name: &str, script: &str) {
    folder.write(name, format!("#!/bin/sh\nPATH='{}'\n{script}\n", std::env::var("PATH").unwrap()));
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn it_names_what_it_finds() {
    let folder = Folder::new();
    let mut command = doctor(&folder, "--json --voices voices");
    folder.write("asound.conf", "pcm.default { type null }");
    for speaker in pml_speech::Speaker::ALL {
        let config = r#"{"audio": {"sample_rate": 22050}, "espeak": {"voice": "en-us"}, "phoneme_id_map": {"_": [0], "^": [1], "$": [2]}}"#;
        let model = format!("voices/{}.onnx", speaker.model());
        folder.write(&model, "").write(&format!("{model}.json"), config);
    }
    let outcome = Outcome::of(command.env("DISPLAY", ":none"), "");
    let expected = [
        ("graphics", "ok", ", "),
        ("display", "ok", "X11, at :none"),
        ("sound", "ok", "48000 Hz"),
        ("ffmpeg", "ok", "version "),
        ("mp4", "ok", "H.264, by lib"),
        ("webm", "ok", "VP9, by libvpx-vp9"),
        ("mov", "ok", "ProRes, by prores"),
        ("pdftoppm", "ok", "version "),
        ("voices", "ok", "4 in voices, with all of the cast's"),
    ];
    expect(&outcome, &expected);
    // The tests have DejaVu, which has these scripts.
    let fonts = finding(&outcome, "fonts");
    assert_eq!(fonts.contains("Hebrew"), fonts.starts_with("ok"), "{fonts}");
    outcome.succeeds();
}

#[test]
fn what_the_player_can_do_without_fails_only_with_strict() {
    let folder = Folder::new();
    let bare = |arguments| Outcome::of(doctor(&folder, arguments).env("PATH", folder.path("")), "");
    let outcome = bare("--json --voices none").succeeds();
    let expected = [
        ("display", "missing", "--headless"),
        ("sound", "missing", "connect one"),
        ("ffmpeg", "missing", "video cannot be played"),
        ("mp4", "missing", "needs ffmpeg"),
        ("pdftoppm", "missing", "PDF"),
        ("voices", "missing", "pml-player voices install --voices \"none\""),
        ("espeak-ng", "missing", " espeak-ng"),
    ];
    expect(&outcome, &expected);

    let table = bare("--strict").fails(1, "ffmpeg, mp4, webm, mov, pdftoppm, voices, espeak-ng").stdout;
    let mut rows = table.lines().skip_while(|line| !line.starts_with("missing  ffmpeg "));
    assert!(rows.nth(1).is_some_and(|row| row.contains("to mend: ") && row.contains(" ffmpeg")), "{table}");
}

#[test]
fn what_is_needed_or_broken_is_a_fault() {
    let folder = Folder::new();
    stand_in(
        &folder,
        "ffmpeg",
        r#"case "$*" in *libvpx*) echo 'Unknown encoder' >&2; exit 1;; esac; exec ffmpeg "$@""#,
    );
    stand_in(&folder, "espeak-ng", r#"[ "$1" = --version ] && echo 1.51 && exit; echo 'no phontab' >&2; exit 1"#);
    folder.write("pdftoppm", "no program").write("voices/mine.onnx", "");
    let mut command = doctor(&folder, "--json --voices voices");
    // Linux has no Metal.
    command.env("PATH", folder.path("")).env("WGPU_BACKEND", "metal");
    let outcome = Outcome::of(&mut command, "").fails(1, "these need mending: graphics, pdftoppm, voices, espeak-ng");
    let expected = [
        ("graphics", "fault", "no adapter"),
        ("mp4", "ok", "H.264"),
        ("webm", "missing", "Unknown encoder; put an ffmpeg with libvpx-vp9"),
        ("pdftoppm", "fault", "does not start"),
        ("voices", "fault", "voices remove mine"),
        ("espeak-ng", "fault", "no phontab"),
    ];
    expect(&outcome, &expected);
}

#[test]
fn a_program_that_never_answers_is_ended() {
    let folder = Folder::new();
    stand_in(&folder, "pdftoppm", "echo $$ > pid; exec sleep 600");
    let outcome = Outcome::of(doctor(&folder, "--json --timeout 3s").env("PATH", folder.path("")), "");
    expect(&outcome.fails(1, "pdftoppm"), &[("pdftoppm", "fault", "no answer in time")]);
    let pid = String::from_utf8(folder.read("pid")).unwrap();
    assert!(!std::path::Path::new("/proc").join(pid.trim()).exists());
}
