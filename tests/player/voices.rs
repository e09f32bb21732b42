//! Choosing, listing and installing voices. Downloads come from a server of the test's own.

#[path = "../../player/speech/tests/speech/toy.rs"]
mod toy;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};

use crate::support::*;

const ADA: &str = "en_US-ljspeech-medium";

/// Serves the toy under every name, with a redirection as the real hub does. Some speakers' names ask for a fault.
struct Hub {
    address: String,
    requests: Receiver<String>,
}

impl Hub {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, (log, requests)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut socket in listener.incoming().map(Result::unwrap) {
                let lines: Vec<_> =
                    BufReader::new(&socket).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
                let target = lines[0].split(' ').nth(1).unwrap();
                // A proxy is sent the whole address.
                let path = target.strip_prefix("http://").map_or(target, |rest| &rest[rest.find('/').unwrap()..]);
                let is_faulty = |speaker| path.ends_with(&format!("-{speaker}-low.onnx"));
                let language = if path.contains("de_DE") { "de" } else { "en" };
                let (status, mut body) = match () {
                    () if path.contains("-nobody-") => ("404 Not Found".into(), Vec::new()),
                    () if !path.starts_with("/cdn") => (format!("302 Found\r\nLocation: /cdn{path}"), Vec::new()),
                    () if path.contains("Kokoro") => ("200 OK".into(), toy::kokoro(path)),
                    () if path.ends_with(".json") => ("200 OK".into(), toy::settings(language).into_bytes()),
                    () if is_faulty("portal") => ("200 OK".into(), b"<html>Please sign in</html>".to_vec()),
                    () => ("200 OK".into(), toy::model()),
                };
                let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
                body.truncate(if is_faulty("cut") || is_faulty("stalled") { 30_000 } else { usize::MAX });
                log.send(path.to_owned()).ok();
                socket.write_all(&[head.as_bytes(), &body].concat()).ok();
                stalled.extend((is_faulty("stalled") && !body.is_empty()).then_some(socket));
            }
        });
        Self { address, requests }
    }

    /// The player of a user whose home is `folder`.
    fn player(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = player();
        command.current_dir(folder.path("")).args(arguments.split(' '));
        command.env_remove("PML_VOICES").env_remove("XDG_CACHE_HOME").env("HOME", folder.path(""));
        command.env("LOCALAPPDATA", folder.path("")).env("HF_ENDPOINT", &self.address);
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command
    }

    fn run(&self, folder: &Folder, arguments: &str) -> Outcome {
        Outcome::of(&mut self.player(folder, arguments), "")
    }
}

fn files(folder: &Folder, name: &str) -> Vec<String> {
    let names = folder.path(name).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name != ".lock").collect()
}

#[test]
fn the_cast_speaks_with_the_embedded_voice_and_one_hint_until_its_own_is_installed() {
    let (hub, folder) = (Hub::start(), Folder::new());
    folder.write("two.xml", ada("a", &speak("Hello.")) + &ada("b", &speak("Again.")));
    let record = |options: &str| {
        let outcome = hub.run(&folder, &format!("play two.xml --headless --fps 5 --record a.wav {options}")).succeeds();
        (outcome.stderr.matches("voices install").count(), folder.read("a.wav"))
    };
    let (hints, embedded) = record("--strict");
    assert_eq!(hints, 1);
    assert!(hub.run(&folder, "voices").succeeds().stdout.contains("ada      embedded"));
    assert!(hub.requests.try_recv().is_err(), "nothing is fetched unasked");

    let outcome = hub.run(&folder, "voices install Ada").succeeds();
    assert!(outcome.stdout.contains(&format!("installed {ADA}")) && outcome.stderr.contains("100% of"), "{outcome:?}");
    let first = format!("/rhasspy/piper-voices/resolve/main/en/en_US/ljspeech/medium/{ADA}.onnx.json");
    assert_eq!(hub.requests.iter().take(4).collect::<Vec<_>>()[0], first);
    assert!(hub.run(&folder, &format!("voices install {ADA}")).succeeds().stdout.contains("already"));
    assert!(hub.requests.try_recv().is_err());
    let listed: serde_json::Value = serde_json::from_str(&hub.run(&folder, "voices --json").succeeds().stdout).unwrap();
    assert!(listed[0]["engine"] == "piper" && listed[1]["engine"] == "embedded" && listed[9]["name"] == ADA);

    let (hints, neural) = record("--seed 1");
    assert!(hints == 0 && neural != embedded && neural == record("--seed 1").1 && neural != record("--seed 2").1);
    assert!(sound(&folder.path("a.wav")).iter().any(|sample| *sample > 0.05));
    assert!(record("--voice builtin") == (0, embedded.clone()));
    hub.run(&folder, "voices remove ada").succeeds();
    assert!(record("--strict") == (1, embedded));
}

#[test]
fn kokoro_is_installed_with_all_its_voices_and_removed_again() {
    let (hub, folder) = (Hub::start(), Folder::new());
    folder.write("a.xml", ada("a", &speak("Hello.")));
    hub.run(&folder, "encode a.xml --voice kokoro --voices own").fails(1, "voices install kokoro");
    assert!(hub.run(&folder, "voices install kokoro --voices own").succeeds().stdout.contains("installed kokoro"));
    let first = "/onnx-community/Kokoro-82M-v1.0-ONNX/resolve/main/voices/af_alloy.bin";
    assert_eq!(hub.requests.try_iter().next().unwrap(), first);
    let listed = hub.run(&folder, "voices --voices own").succeeds().stdout;
    assert_eq!(listed.lines().filter(|line| line.split_whitespace().nth(1) == Some("kokoro")).count(), 54);
    hub.run(&folder, "encode a.xml --voice bf_emma --voices own --strict").succeeds();
    assert!(hub.run(&folder, "voices install af_sky --voices own").succeeds().stdout.contains("already"));
    hub.run(&folder, "voices remove kokoro --voices own").succeeds();
    assert_eq!(files(&folder, "own"), [""; 0]);
}

#[test]
#[ignore = "needs espeak-ng"]
fn another_language_is_spoken_by_espeak_with_one_hint() {
    let (hub, folder) = (Hub::start(), Folder::new());
    let german = r#"<speak lang="de"><text>Guten Tag.</text></speak>"#;
    folder.write("two.xml", ada("a", german) + &ada("b", german));
    for command in ["encode two.xml", "say Guten Tag --lang de --headless --fps 5"] {
        let outcome = hub.run(&folder, &format!("{command} --strict")).succeeds();
        let hints: Vec<_> = outcome.stderr.lines().filter(|line| line.contains("hint")).collect();
        assert!(hints.len() == 1 && hints[0].contains("voices install de_DE-thorsten-medium"), "{outcome:?}");
    }
}

#[test]
fn without_espeak_another_language_is_a_warning_that_names_it() {
    let (hub, folder) = (Hub::start(), Folder::new());
    folder.write("a.xml", ada("a", r#"<speak lang="de"><text>Guten Tag.</text></speak>"#));
    let outcome = Outcome::of(hub.player(&folder, "encode a.xml").env("PATH", ""), "").succeeds();
    assert!(outcome.stderr.contains("needs espeak-ng to read `de`, but that program is not installed"), "{outcome:?}");
}

#[test]
fn what_a_character_feels_colours_a_whole_a_long_and_an_open_speech() {
    let folder = Folder::new();
    let text = "We were away a year ago, and all is well now. ";
    let open = format!(r#"<message><chunk refId="a" action="s" last="true">{text}</chunk></message>"#);
    let event = r#"<AffectInput><Character name="Ada"/><Event type="BadEvent"/></AffectInput>"#;
    let sad = r#"<affect emotion="Distress"/>"#;
    for (before, within, speech, after) in [
        (event, "", speak(text), ""),
        (&*ada("b", sad), "", r#"<speak id="s" open="true"/>"#.into(), &*open),
        ("", sad, speak(&text.repeat(6)), ""),
    ] {
        let energies = |before: &str, within: &str| {
            folder.write("a.xml", format!("{before}{}{after}", ada("a", &format!("{speech}{within}"))));
            folder.run("play a.xml --headless --fps 2 --voice builtin --record a.wav", "").succeeds();
            let sound = sound(&folder.path("a.wav"));
            let (first, second) = sound.split_at(sound.len() / 3);
            [first, second].map(|part| part.iter().map(|it| it * it).sum::<f32>())
        };
        let (felt, plain) = (energies(before, within), energies("", ""));
        assert!(felt[0] < 0.85 * plain[0] && felt[1] < 0.85 * plain[1], "{speech}: {felt:?} {plain:?}");
    }
}

#[test]
fn a_download_that_fails_says_why_and_leaves_nothing() {
    let (hub, folder) = (Hub::start(), Folder::new());
    for (name, cause) in [
        ("en_US-nobody-low", "there is no voice `en_US-nobody-low` at"),
        ("en_US-cut-low", "cannot download"),
        ("en_US-portal-low", "is not a whole ONNX model"),
        ("../x_X-a-low", "is not the name of a Piper voice"),
        ("john", "such as en_US-john-medium"),
    ] {
        hub.run(&folder, &format!("voices install {name} --voices own")).fails(1, cause);
        assert_eq!(files(&folder, "own"), [""; 0]);
    }
}

#[test]
fn a_download_follows_the_proxy_variables_and_logs_its_progress_as_json() {
    let (hub, proxy, folder) = (Hub::start(), Hub::start(), Folder::new());
    let install = |name: &str, variables: &[(&str, &str)]| {
        let mut command = hub.player(&folder, &format!("voices install {name} --voices own --log json"));
        let outcome = Outcome::of(command.envs(variables.iter().copied()), "").succeeds();
        let entries = outcome.stderr.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        assert_eq!(entries.filter(|entry| entry["message"].as_str().unwrap().contains("100% of")).count(), 1);
        [&hub, &proxy].map(|server| server.requests.try_iter().filter(|path| path.is_ascii()).count())
    };
    assert_eq!(install("en_US-joão-low", &[("HTTP_PROXY", &proxy.address)]), [0, 4]);
    assert_eq!(install("en_US-b-low", &[("all_proxy", &proxy.address)]), [0, 4]);
    assert_eq!(install("en_US-c-low", &[("https_proxy", &proxy.address)]), [4, 0]);
    assert_eq!(install("en_US-d-low", &[("http_proxy", &proxy.address), ("no_proxy", "a.test, 127.0.0.1")]), [4, 0]);
}

#[test]
#[cfg(unix)]
fn an_interrupted_download_leaves_nothing() {
    let (hub, folder) = (Hub::start(), Folder::new());
    let mut child = hub.player(&folder, "voices install en_US-stalled-low --voices own").spawn().unwrap();
    hub.requests.iter().find(|path| path.starts_with("/cdn") && path.ends_with(".onnx")).unwrap();
    assert!(!hub.run(&folder, "voices --voices own").succeeds().stdout.contains("stalled"));
    assert!(Command::new("sh").arg("-c").arg(format!("kill {}", child.id())).status().unwrap().success());
    assert_eq!((child.wait().unwrap().code(), files(&folder, "own")), (Some(1), vec![]));
}

#[test]
fn a_voice_of_the_users_own_is_found_by_folder_or_by_file() {
    let folder = Folder::new();
    folder.write("own/mine.onnx", toy::model()).write("own/mine.onnx.json", toy::settings("en"));
    let encode = |options: &str, voice: &str| {
        let definitions =
            format!(r#"<definitions><character id="Ada"><voice refId="{voice}"/></character></definitions>"#);
        folder.run(&format!("encode - {options}"), &(definitions + &ada("a", &speak("Hello."))))
    };
    let by_name = encode("--voices own --strict", "mine").succeeds().stdout;
    assert_eq!(by_name, encode("--voice own/mine.onnx --strict", "ben").succeeds().stdout);
    assert_ne!(by_name, encode("--voices own --strict", "builtin:ben").succeeds().stdout);
    encode("--voices own --strict", "mien").fails(1, "did you mean `mine`?");
    encode("--strict", "de_DE-thorsten-medium").fails(1, "`pml-player voices install de_DE-thorsten-medium`");
    encode("--voice own/gone.onnx", "ada").fails(1, "there is no file `own/gone.onnx`");
}

#[test]
fn a_voice_that_cannot_speak_gives_way_to_the_embedded_one_unless_the_run_is_strict() {
    let folder = Folder::new();
    folder.write(&format!("own/{ADA}.onnx"), "half").write(&format!("own/{ADA}.onnx.json"), toy::settings("en"));
    let outcome = folder.run("say Hello --headless --voices own", "").succeeds();
    assert!(outcome.stderr.contains("so the embedded voice speaks instead"), "{}", outcome.stderr);
    folder.run("say Hello --headless --voices own --strict", "").fails(1, "is not a whole ONNX model");

    folder.write("de.onnx", toy::model()).write("de.onnx.json", toy::settings("de"));
    let mut command = player();
    command
        .current_dir(folder.path(""))
        .env("PATH", folder.path(""))
        .args("say Hallo --headless --voice de.onnx".split(' '));
    Outcome::of(&mut command, "").fails(1, "needs espeak-ng to read `de`, but that program is not installed");
}

#[test]
fn a_strict_run_fails_where_a_voice_of_the_cast_is_named_and_not_installed() {
    let folder = Folder::new();
    folder.write(&format!("own/{ADA}.onnx"), toy::model()).write(&format!("own/{ADA}.onnx.json"), toy::settings("en"));
    let encode = |options: &str, voice: &str| {
        let definitions = format!(r#"<definitions><character id="Ada">{voice}</character></definitions>"#);
        folder.run(&format!("encode - {options}"), &(definitions + &ada("a", &speak("Hello."))))
    };
    let named = r#"<voice refId="ada"/>"#;
    encode("--strict", named).fails(1, "the voice `ada` is not installed: run `pml-player voices install ada`");
    encode("--strict --voice ben --voices own", "").fails(1, "the voice `ben` is not installed");
    for (options, voice) in [
        ("", named),
        ("--voice ada", ""),
        ("--strict --voices own", named),
        ("--strict --voice builtin", named),
        ("--strict", r#"<voice pitch="low"/>"#),
        ("--strict", r#"<voice refId="builtin:ada"/>"#),
    ] {
        encode(options, voice).succeeds();
    }
}
