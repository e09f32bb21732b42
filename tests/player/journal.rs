//! `serve --journal`, its replay, and the log as JSON.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::daemon::{Client, Daemon, PATIENCE};
use crate::support::{Folder, actions, ada, at_once, command, pause, sound, speak};

fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    let text = String::from_utf8(folder.read(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn replies(journal: &[Value], client: Option<u64>) -> Vec<&str> {
    let is_meant = |line: &&Value| line["kind"] == "reply" && client.is_none_or(|client| line["client"] == client);
    journal.iter().filter(is_meant).map(|line| line["text"].as_str().unwrap()).collect()
}

/// Adds to `heard` up to the line that holds `words`.
fn hear_until(client: &mut Client, words: &str, heard: &mut Vec<String>) {
    while !heard.last().is_some_and(|line| line.contains(words)) {
        heard.push(client.line().unwrap_or_else(|| panic!("no `{words}` in {heard:#?}")));
    }
}

/// A short session on standard input, whose journal is `j`.
fn short_session(folder: &Folder, pml: &str) -> String {
    folder.run("serve --headless --stdio --fps 10 --seed 3 --journal j", pml).succeeds().stdout
}

#[test]
fn a_session_of_several_clients_comes_back_with_the_same_replies_trace_and_sound() {
    let folder = Folder::new();
    let scene = r#"<definitions><character id="Mei" position="-1 0 0"/><character id="Ada"/></definitions>"#;
    folder.write("start.xml", format!("{scene}\n{}", actions("wave", r#"keep="true""#, "Mei", &speak("Hi."))));
    let daemon = Daemon::start(&folder, "start.xml --journal j --trace live --seed 41 --fps 30 --token ses&me");
    let (mut one, mut other, mut heard) = (daemon.connect(), daemon.websocket(None).unwrap(), [vec![], vec![]]);
    one.send(&command(r#"type="hello" token="ses&amp;me" subscribe="actions words affect minds""#));
    one.send(r#"<AffectInput><Character name="Ada"/><Event type="GoodEvent"/></AffectInput>"#);
    one.send(&ada("open", r#"<speak id="s" open="true" gestures="auto"/>"#));
    one.send(
        r#"<message><chunk refId="open" action="s">Très bien. I was </chunk><fact refId="f" value="1"/></message>"#,
    );
    hear_until(&mut one, "word1", &mut heard[0]);

    other.send(&command(r#"type="hello" token="ses&amp;me""#)).send("<actions id='cut'><oops").send("stray");
    other.send(r#"<definitions id="d"><character id="Ben" position="1.5 0 0"/></definitions><message/><pause/>"#);
    other.send(&at_once("walk", "Ben", r#"<walk target="1.5 0 0.6"/>"#));
    other.send(r#"<bml id="b"><head id="h" lexeme="NOD"/><gesture id="g" lexeme="UNHEARD_OF"/></bml>"#);
    other.send(&command(r#"type="start" refId="wave""#));
    hear_until(&mut other, r#""finished" refId="wave""#, &mut heard[1]);
    one.send(r#"<message><chunk refId="open" action="s" last="true">saying something.</chunk></message>"#);
    hear_until(&mut one, "word5", &mut heard[0]);
    let long = format!(r#"<speak gestures="auto"><text>{}</text></speak>"#, "Enough of that for now. ".repeat(30));
    other.send(&actions("long", r#"start="true" mode="replace""#, "Ada", &long));
    other.send(&ada("soon", &pause(300)));
    hear_until(&mut other, r#""finished" refId="soon""#, &mut heard[1]);
    one.send(&command(r#"type="reset""#)).send(&ada("last", &pause(60_000))).send(&ada("end", &pause(200)));
    hear_until(&mut one, r#""finished" refId="end""#, &mut heard[0]);
    daemon.terminate();

    let journal = lines(&folder, "j");
    assert_eq!((&journal[0]["seed"], &journal[0]["version"]), (&41.into(), &env!("CARGO_PKG_VERSION").into()));
    for ((number, client), heard) in (1..).zip([&mut one, &mut other]).zip(&mut heard) {
        heard.extend(std::iter::from_fn(|| client.line()));
        assert_eq!(replies(&journal, Some(number)), *heard);
    }
    assert!(!String::from_utf8_lossy(&folder.read("j")).contains("ses&"), "the token is kept out");

    // It needs neither the start-up file nor the same working directory.
    let elsewhere = Folder::new();
    elsewhere.write("in/j", folder.read("j"));
    let replay = elsewhere.run("play in/j --headless --strict --trace again --record a.wav", "").succeeds();
    assert_eq!(replay.stdout.lines().collect::<Vec<_>>(), replies(&journal, None));
    assert!(elsewhere.read("again") == folder.read("live") && folder.read("live").len() > 50_000);
    for name in ["b", "c"] {
        let steady = elsewhere.run(&format!("play in/j --headless --strict --fps 7 --record {name}.wav"), "");
        assert_eq!(steady.succeeds().stdout, replay.stdout);
    }
    assert!(elsewhere.read("b.wav") == elsewhere.read("c.wav"));
    assert!(sound(&elsewhere.path("a.wav")).iter().any(|sample| sample.abs() > 0.05));
}

#[test]
fn a_journal_survives_a_kill_and_the_restart_after_it() {
    let folder = Folder::new();
    let daemon = Daemon::start(&folder, "--journal kiosk.jsonl --fps 5");
    daemon.connect().send(&ada("a", &pause(200_000))).expect(["fetched a", "started a"]);
    let since = Instant::now();
    while !String::from_utf8_lossy(&folder.read("kiosk.jsonl")).contains("started") {
        assert!(since.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(10));
    }
    drop(daemon);
    folder.write("kiosk.jsonl", [&folder.read("kiosk.jsonl")[..], b"{\"time\":9,\"text\":\"Tr\xc3"].concat());
    assert!(Daemon::start(&folder, "--journal kiosk.jsonl").terminate().contains("is now kiosk.1.jsonl"));

    let replay = folder.run("play kiosk.1.jsonl --headless --still --fps 1", "").fails(2, "--still cannot change");
    assert!(replay.stdout.is_empty());
    let replay = folder.run("play kiosk.1.jsonl --headless --fps 1", "").succeeds();
    assert_eq!(replay.summaries(), ["fetched a", "started a", "finished a"]);
    assert!(replay.stderr.contains("breaks off") && !replay.stderr.contains("differs"), "{}", replay.stderr);
    let checked = folder.run("check kiosk.jsonl kiosk.1.jsonl", "").succeeds();
    assert_eq!(checked.stdout, "kiosk.jsonl: ok\nkiosk.1.jsonl: 0 errors, 1 warning\n");
}

#[test]
fn a_replay_finds_files_beside_the_journal_and_says_when_it_differs() {
    let folder = Folder::new();
    folder
        .write("media/a.png", "")
        .png("media/a.png", [4, 4], |_, _| [255; 4])
        .png("elsewhere.png", [4, 4], |_, _| [255; 4]);
    let screen = r#"<object id="Screen" src="builtin:screen"/>"#;
    let define =
        |id, src| format!(r#"<definitions id="{id}">{screen}<image id="i" src="{src}" refId="Screen"/></definitions>"#);
    let pml = define("d", "a.png") + &define("outside", "../elsewhere.png");
    let live = folder.run("serve --headless --stdio --root media --journal j", &pml).succeeds();
    assert_eq!(live.summaries(), ["fetched d", "failed outside"]);

    let moved = Folder::new();
    moved.write("study/j", folder.read("j")).write("study/media/a.png", folder.read("media/a.png"));
    assert_eq!(moved.run("play study/j --headless --strict", "").succeeds().stdout, live.stdout);
    std::fs::remove_file(moved.path("study/media/a.png")).unwrap();
    moved.run("play study/j --headless --strict", "").fails(1, "the replay differs");
    assert!(moved.run("play study/j --headless", "").succeeds().stderr.contains("and now gets"));
}

#[cfg(unix)]
#[test]
fn a_root_that_was_named_through_a_link_replays_by_that_name() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(crate::support::repository("examples/quiz"), folder.path("link")).unwrap();
    let image = format!(r#"<image id="i" src="{}" refId="Screen"/>"#, folder.path("link/kick.jpg").display());
    let pml = format!(r#"<definitions id="d"><object id="Screen" src="builtin:screen"/>{image}</definitions>"#);
    let live = folder.run("serve --headless --stdio --root link --journal j", &pml).succeeds();
    assert_eq!(live.summaries(), ["fetched d"]);
    assert_eq!(folder.run("play j --headless --strict", "").succeeds().stdout, live.stdout);

    // As an older player wrote it.
    folder.write("old", String::from_utf8(folder.read("j")).unwrap().replace("root_aliases", "unknown"));
    folder.run("play old --headless --strict", "").fails(1, "the replay differs");
}

#[test]
fn a_journal_is_read_as_people_save_it_and_its_faults_are_named() {
    let folder = Folder::new();
    let live = short_session(&folder, &ada("é", &pause(50)));
    let text = String::from_utf8(folder.read("j")).unwrap();
    let utf16 = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_eq!(folder.write("saved", utf16).run("play saved --headless --strict", "").succeeds().stdout, live);
    assert_eq!(folder.run("play - --headless --strict --seed 3", &text).succeeds().stdout, live);
    for (from, to, cause) in [
        (r#"journal":1"#, r#"journal":2"#, "has format 2, and this player reads 1"),
        ("[1280,720]", "[0,720]", "`size`"),
        (r#""kind":"start""#, r#""kind":"begin""#, "unknown variant `begin`"),
        (r#""time":0.0,"kind":"start""#, r#""time":1e300,"kind":"start""#, "`time` must be"),
    ] {
        folder.write("edited", text.replace(from, to));
        for command in ["check edited", "play edited --headless"] {
            folder.run(command, "").fails(1, cause).fails(1, "--> edited:");
        }
    }
    folder.run("play j j --headless", "").fails(2, "played alone");
    folder.run("play j --headless --seed 4", "").fails(2, "--seed cannot change");
    folder
        .write("scene.xml", "<definitions/>")
        .run("serve --headless --stdio --journal scene.xml", "")
        .fails(1, "no journal");
    assert_eq!(folder.read("scene.xml"), b"<definitions/>");
}

#[cfg(target_os = "linux")]
#[test]
fn what_the_user_does_in_the_window_is_replayed() {
    let (xvfb, folder) = (crate::window::Xvfb::start(), Folder::new());
    let mut serve = xvfb.player("serve --size 320x180 --fps 10 --background green --journal j --trace live");
    let daemon = Daemon::of(serve.current_dir(folder.path("")));
    xvfb.xdotool("search --name pml-player windowfocus");
    let mut client = daemon.connect();
    client.send(r#"<definitions id="d"><character id="Ada"/><slider id="s" min="0" max="10" step="5"/></definitions>"#);
    client.expect(["fetched d"]);
    let is_track = |pixel: &image::Rgba<u8>| pixel.0 == [60, 72, 100, 255];
    let screen = xvfb.wait_for(|screen| screen.pixels().filter(|pixel| is_track(pixel)).count() > 30);
    let (x, y, _) = screen.enumerate_pixels().filter(|(.., pixel)| is_track(pixel)).max_by_key(|(x, ..)| *x).unwrap();
    xvfb.xdotool(&format!("mousemove 20 20 mousedown 1 mousemove 60 30 mouseup 1 mousemove {} {y} click 1", x - 2));
    client.expect(["fact s=10"]);
    let [.., finished] = client.send(&ada("a", &pause(500))).expect(["fetched a", "started a", "finished a"]);
    daemon.terminate();

    let shot = |journal: &str| {
        let arguments = format!("play {journal} --headless --quality low --fps 2 --shot {}=shot.png", finished.time_ms);
        folder.run(&arguments, "").succeeds();
        folder.picture("shot.png")
    };
    let text = String::from_utf8(folder.read("j")).unwrap();
    let without_values: String =
        text.split_inclusive('\n').filter(|line| !line.contains(r#""kind":"value""#)).collect();
    folder.write("untouched", without_values);
    assert!(shot("j") != shot("untouched"), "the slider has moved");
    let replay = folder.run("play j --headless --strict --trace again", "").succeeds();
    assert_eq!(replay.summaries(), ["fetched d", "fact s=10", "fetched a", "started a", "finished a"]);
    assert!(text.contains(r#""viewer":["#) && folder.read("again") == folder.read("live"));

    let short = short_session(&folder, &ada("a", &speak("Hi.")));
    let mut in_window = xvfb.player("play j --size 160x90");
    let outcome = crate::support::Outcome::of(in_window.current_dir(folder.path("")), "").succeeds();
    assert!(outcome.stdout == short && !outcome.stderr.contains("differs"), "{outcome:?}");
}

#[test]
fn the_log_can_be_json() {
    let folder = Folder::new();
    let log = |arguments: &str, input: &str| -> Vec<Value> {
        let stderr = folder.run(arguments, input).stderr;
        stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let [fault] = &log("check - --log json", &format!("\n{}", ada("a", r#"<pause dur="soon"/>"#)))[..] else {
        panic!()
    };
    assert!(fault["level"] == "error" && fault["file"] == "standard input" && fault["line"] == 2, "{fault}");
    assert!(fault["message"].as_str().unwrap().contains("soon") && fault["time"].as_f64().unwrap() > 1e9);
    for (arguments, level, words) in [
        ("play missing.xml", "error", "cannot read missing.xml"),
        ("play - --headless", "warning", "`a` was never started"),
        ("serve --headless --listen 0 --duration 0", "info", "listening on 127.0.0.1:"),
    ] {
        let entries = log(&format!("{arguments} --log JSON"), &actions("a", "", "Ada", &pause(9)));
        assert!(
            entries[0]["level"] == level && entries[0]["message"].as_str().unwrap().starts_with(words),
            "{entries:?}"
        );
    }
}
