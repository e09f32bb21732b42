//! Bad input is refused with its cause. The stage is unchanged, and the player keeps running.

use pml_player::{Session, Settings};

use crate::support::daemon::Daemon;
use crate::support::{Folder, actions, ada, at_once, pause, speak};

/// Documents with the id `bad` whose sound parts would show, and what their refusals must name.
fn faulty() -> Vec<(String, &'static str)> {
    let define = |fault: &str| {
        let sound = r#"<character id="Ada" src="builtin:mei"/><character id="New" src="builtin:ben"/>"#;
        format!(r#"<definitions id="bad">{sound}{fault}</definitions>"#)
    };
    let act = |fault: &str| {
        let groups =
            format!(r#"<character refId="Ben"><pause/></character><character refId="Ada"><hide/>{fault}</character>"#);
        format!(r#"<actions id="bad" start="true" mode="replace">{groups}</actions>"#)
    };
    let cycle = r#"<pause id="x" alignTo="y" alignType="before"/><pause id="y" alignTo="x" alignType="before"/>"#;
    vec![
        (define(r#"<object id="o" src="missing.glb"/>"#), "missing.glb"),
        (define(r#"<object id="o" src="Cargo.toml"/>"#), "Cargo.toml"),
        (define(r#"<target id="t" position="1 nan 3"/>"#), "position"),
        (define(r#"<charakter id="c"/>"#), "character"),
        (act(r#"<animate><gesture refId="nood"/></animate>"#), "nod"),
        (act(r#"<pause dur="-5"/>"#), "dur"),
        (act(r#"<pause alignTo="nobody" alignType="after"/>"#), "nobody"),
        (act(cycle), "before"),
        (act("<speak><text>Hi.</speak>"), "text"),
        (at_once("bad", "Adda", &pause(9)), "Ada"),
    ]
}

#[test]
fn the_stage_is_as_if_it_had_never_been_sent() {
    let trace = |documents: &[(String, &str)]| {
        let mut session = Session::new(Settings::default()).unwrap();
        session.send(&ada("good", &speak("Nothing will stop me from saying this."))).unwrap();
        let mut trace = Vec::new();
        for frame in 0..60 {
            if let Some((document, cause)) = documents.get(frame) {
                let error = session.send(document).unwrap_err().to_string();
                assert!(error.contains(cause), "{document}: {error}");
            }
            session.step(50.0);
            session.write_trace(&mut trace).unwrap();
        }
        assert!(session.send(&actions("new", "", "New", &pause(9))).is_err());
        trace
    };
    assert!(trace(&faulty()) == trace(&[]));
}

#[test]
fn a_client_gets_only_failed_and_can_go_on() {
    let folder = Folder::new();
    let daemon = Daemon::start(folder.write("Cargo.toml", "no model"), "");
    for mut client in [daemon.connect(), daemon.websocket(None).unwrap()] {
        for (document, cause) in faulty() {
            let [refusal] = client.send(&document).expect(["failed bad"]);
            assert!(refusal.text.contains(cause), "{document}: {refusal:?}");
            client.ping();
        }
    }
}

#[test]
fn a_stream_resumes_at_the_next_document() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(r#"<actions id="cut"><character refId="Ada"><speak><text>Hel"#).send(&ada("a", &pause(9)));
    client.expect(["failed cut", "fetched a", "started a", "finished a"]);
    client.send("\0\u{1}just words > and & signs\n").send(&actions("b", "", "Ada", &pause(9)));
    client.expect(["failed auto::1", "fetched b"]);
    client.send(r#"<actions id="last"><charac"#).half_close().expect(["failed last", "stopped b"]);
}

#[test]
fn play_stops_at_the_first_failure_and_shows_its_line() {
    let folder = Folder::new();
    let bad = "<actions id=\"bad\" start=\"true\">\n <character refId=\"Ada\">\n  <pauze/>\n </character>\n</actions>";
    folder.write("good.xml", ada("a", &pause(9))).write("bad.xml", bad);
    let outcome = folder.run("play --headless good.xml bad.xml good.xml", "").fails(1, "bad.xml:3:4");
    assert_eq!(outcome.summaries(), ["fetched a", "started a", "finished a", "failed bad"]);
    assert!(["<pauze/>", "^", "`pause`"].iter().all(|part| outcome.stderr.contains(part)), "{}", outcome.stderr);
}

#[test]
fn files_that_cannot_be_used_are_named() {
    let folder = Folder::new();
    folder
        .write("empty.xml", "")
        .write("noise.xml", [0, 159, 146, 150, 255])
        .write("folder/a.xml", ada("a", &pause(9)))
        .write("without-xml/a.txt", "");
    for command in ["play --headless", "serve --headless --stdio", "encode", "check"] {
        for file in ["missing.xml", "empty.xml", "noise.xml", "without-xml"] {
            folder.run(&format!("{command} {file}"), "").fails(1, file);
        }
    }
    for option in ["--trace no/t.jsonl", "--record no/a.wav", "--shot 0=no/a.png"] {
        folder.run(&format!("play --headless folder/a.xml {option}"), "").fails(1, "cannot write no/");
    }
}

#[test]
fn a_run_that_fails_at_once_spares_the_files_of_an_earlier_one() {
    let folder = Folder::new();
    for file in ["a.wav", "a.mp4", "t.jsonl"] {
        folder.write(file, "earlier");
    }
    for record in ["a.wav", "a.mp4"] {
        folder
            .run(&format!("play - --headless --record {record} --trace t.jsonl"), "<actions><oops/></actions>")
            .fails(1, "oops");
        assert_eq!([folder.read(record), folder.read("t.jsonl")], [b"earlier", b"earlier"]);
    }
}

#[test]
fn bad_usage_has_status_2() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("dance", "dance"),
        ("play", "FILE"),
        ("say Hi --size 0x9", "WIDTHxHEIGHT"),
        ("say Hi --record a.avi", ".mp4"),
        ("say Hi --fps 0", "1 to 1000"),
        ("say Hi --character Bob", "Ada, Ben, Mei"),
        ("say Hi --headless --duration 10 --shot 20=a.png", "--duration"),
        ("serve --headless --listen 127.0.0.1:port", "HOST:PORT"),
    ] {
        folder.run(arguments, "").fails(2, cause);
    }
}

#[test]
fn without_a_display_the_error_says_what_to_do() {
    if cfg!(target_os = "linux") {
        Folder::new().run("say Hi", "").fails(1, "--headless");
    }
}
