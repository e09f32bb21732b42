//! `say`, `play`, `encode` and `check`, and the trace.

use crate::support::trace::Trace;
use crate::support::{Folder, actions, ada, command, pause, repository, schedule, speak};

#[test]
fn play_sends_each_document_when_the_last_has_ended() {
    let folder = Folder::new();
    folder.write("one.xml", ada("a", &pause(100)) + &actions("b", "", "Ben", &pause(200)));
    let outcome = folder.run("play one.xml - --headless --fps 7", &command(r#"type="start" refId="b""#)).succeeds();
    let replies: Vec<_> = outcome.replies().iter().map(|it| format!("{} {}", it.summary, it.time_ms)).collect();
    assert_eq!(
        replies,
        ["fetched a 0", "started a 0", "finished a 100", "fetched b 100", "started b 100", "finished b 300"]
    );
    assert_eq!(outcome.stderr, "");
}

#[test]
fn duration_cuts_a_run_short_or_draws_it_out() {
    let folder = Folder::new();
    for (pause_ms, last) in [(5000, "stopped a"), (100, "finished a")] {
        let outcome =
            folder.run("play - --headless --duration 1s --fps 50 --trace t", &ada("a", &pause(pause_ms))).succeeds();
        assert_eq!(outcome.summaries().last().unwrap(), last);
        let times: Vec<_> = Trace::parse(&folder.read("t")).of("Ada").map(|state| state.time_ms).collect();
        assert_eq!(times, (0..50).map(|frame| f64::from(frame * 20)).collect::<Vec<_>>());
    }
}

#[test]
fn strict_makes_a_warning_a_failure() {
    let folder = Folder::new();
    let voice =
        r#"<definitions id="d"><character id="C" src="builtin:ben"><voice refId="nobody"/></character></definitions>"#;
    assert_eq!(folder.run("play - --headless", voice).succeeds().summaries(), ["warning d", "fetched d"]);
    assert_eq!(folder.run("play - --headless --strict", voice).fails(1, "nobody").summaries(), ["failed d"]);

    let unstarted = actions("a", "", "Ada", &pause(9));
    assert!(folder.run("play - --headless", &unstarted).succeeds().stderr.contains("never started"));
    folder.run("play - --headless --strict", &unstarted).fails(1, "never started");
}

#[test]
fn the_trace_has_every_field() {
    let folder = Folder::new();
    let body = r#"<animate dur="1000"><gesture refId="nod"/></animate><complexion refId="redCheeks" intensity="0.4"/>
        <animate><face refId="joy"/></animate><speak><text>Mama may make more money.</text></speak>"#;
    folder.run("play - --headless --trace t", &ada("a", body)).succeeds();
    let trace = Trace::parse(&folder.read("t"));
    let state = trace.at("Ada", 500.0);
    assert!(state.position("leftFoot").y < 0.2 && state.position("head").y > 1.3);
    assert!(state.position("leftIndexDistal").x > 0.0 && state.rotation("hips").is_normalized());
    assert!(state.gaze().0.y > state.position("head").y && state.gaze().1.z > 0.9);
    assert!(state.is_playing("nod") && state.fields["tracks"]["head"] == 7);
    assert!(trace.at("Ada", 1000.0).weight("morphs", "mouthSmileLeft") > 0.1);
    assert!((trace.at("Ada", 2000.0).weight("complexion", "redCheeks") - 0.4).abs() < 0.01);
    assert!(trace.of("Ada").any(|state| state.weight("visemes", "PP") > 0.9));
}

#[test]
fn a_seed_repeats_a_run_and_still_leaves_nothing_moving() {
    let folder = Folder::new();
    let run = |options: &str| {
        let arguments =
            format!("say Yes, really. --headless --trace t --record a.wav --shot 500=a.png --size 96x54 {options}");
        assert_eq!(folder.run(&arguments, "").succeeds().stdout, "");
        ["t", "a.wav", "a.png"].map(|name| folder.read(name))
    };
    let first = run("--seed 1");
    assert!(first == run("--seed 1") && first[0] != run("--seed 2")[0]);

    folder.run("play - --headless --still --trace t", &ada("a", &pause(8000))).succeeds();
    let trace = Trace::parse(&folder.read("t"));
    assert!(trace.of("Ada").all(|state| state.position("head").distance(trace.at("Ada", 0.0).position("head")) < 1e-4));
    assert!(trace.of("Ada").all(|state| state.weight("morphs", "eyeBlinkLeft") < 0.3));
}

#[test]
fn say_takes_any_text_and_any_member_of_the_cast() {
    let folder = Folder::new();
    folder
        .run("say - --character mei --headless --trace t", "\u{feff}Tom & Jerry <3 \"café\"\r\n\u{7}]]> 🙂")
        .succeeds();
    assert!(Trace::parse(&folder.read("t")).of("Mei").any(|state| state.weight("visemes", "FF") > 0.5));
}

#[test]
fn encode_prints_the_schedule_and_encoding_again_changes_nothing() {
    let folder = Folder::new();
    let body =
        pause(500) + r#"<animate id="n" dur="900" alignTo="p" alignType="after"><gesture refId="nod"/></animate>"#;
    assert_eq!(schedule(&folder.run("encode -", &ada("a", &body)).succeeds().stdout), ["p 0+500", "n 501+900"]);
    for options in ["", "--audio-dir voices"] {
        let once = folder.run(&format!("encode - {options}"), &ada("a", &(speak("Hello.") + &body))).succeeds().stdout;
        assert!(once.contains(if options.is_empty() { "tts:" } else { ".wav" }), "{once}");
        assert_eq!(folder.run(&format!("encode - {options}"), &once).succeeds().stdout, once);
        assert_eq!(folder.run("play - --headless", &once).succeeds().summaries().last().unwrap(), "finished a");
    }
}

#[test]
fn check_reports_every_fault_of_every_file_whatever_its_name() {
    let folder = Folder::new();
    folder.write("good.glb", ada("a", &pause(9))).write("model.xml", b"glTF\x02\0\0\0cut short");
    folder.write(
        "bad",
        ada("b", r#"<paws/><animate><gesture refId="nood"/></animate>"#) + &ada("c", r#"<pause dur="soon"/>"#),
    );
    let gesticon = "[gesture.look]\nprocedure = \"gaze\"\nmeaning = \"Looks\"\n";
    let outcome = folder.run("check good.glb bad model.xml -", gesticon).fails(1, "nood");
    assert_eq!(outcome.stdout, "good.glb: ok\nbad: 3 errors, 0 warnings\nmodel.xml: 1 error, 0 warnings\n-: ok\n");
    folder.run("check -", &gesticon.replace("gaze", "gase")).fails(1, "standard input:2");
}

#[test]
fn every_example_is_free_of_warnings() {
    let examples = std::fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path());
    let documents: Vec<_> = examples.filter(|path| path.extension().is_some_and(|it| it == "xml")).collect();
    assert!(!documents.is_empty());
    for path in documents {
        Folder::new()
            .run_with(&["play", "--headless", "--strict", "--fps", "10", path.to_str().unwrap()], "")
            .succeeds();
    }
}

#[test]
fn everyone_in_the_demo_speaks() {
    let folder = Folder::new();
    folder.run("--headless --fps 10 --trace t", "").succeeds();
    let trace = Trace::parse(&folder.read("t"));
    for member in ["Ada", "Ben", "Mei", "Rosa", "Omar", "Lily", "Sam"] {
        assert!(trace.of(member).any(|state| state.weight("visemes", "aa") > 0.3), "{member} speaks");
    }
}

#[test]
fn the_demo_needs_no_file_and_no_ffmpeg_and_its_feelings_show() {
    let folder = Folder::new();
    let mut command = crate::support::player();
    command.current_dir(folder.path("")).env("PATH", "").args(["--headless", "--fps", "4", "--trace", "t"]);
    let outcome = crate::support::Outcome::of(&mut command, "").succeeds();
    assert!(outcome.stderr.contains("stills") && outcome.stderr.contains("ffmpeg"), "{}", outcome.stderr);
    let trace = Trace::parse(&folder.read("t"));
    for (member, complexion) in [("Sam", "redCheeks"), ("Lily", "redHead")] {
        assert!(trace.of(member).any(|state| state.weight("complexion", complexion) > 0.4), "{member}");
    }
}

#[test]
fn say_plays_a_recording_with_or_without_its_text() {
    let folder = Folder::new();
    folder.run("say - --headless --fps 2 --record a#1.wav", "My mother made me a map.").succeeds();
    folder.run("say --audio a#1.wav --character ben --headless --trace t", "").succeeds();
    assert!(Trace::parse(&folder.read("t")).of("Ben").any(|state| state.weight("visemes", "PP") > 0.5));
    folder.run("say - --audio a#1.wav --headless --fps 2 --record a.srt", "My mother made me a map.").succeeds();
    assert_eq!(String::from_utf8(folder.read("a.srt")).unwrap().lines().nth(2), Some("My mother made me a map."));
    folder.run("say --audio none.opus --headless", "").fails(1, "cannot read none.opus");
    folder.run("say Hi --audio-delay 3s", "").fails(2, "limit of 2000 ms");
}

#[test]
fn say_reads_markdown_and_ssml() {
    let folder = Folder::new();
    let text = "# Plan\r\n\r\n![Title](a.png)\r\n- Sun\r\n- <speak><sub alias='water'>H2O</sub></speak>\r\n";
    folder.run("say - --headless --fps 2 --record a.srt", text).succeeds();
    let written = String::from_utf8(folder.read("a.srt")).unwrap();
    assert_eq!(written.lines().skip(2).step_by(4).collect::<Vec<_>>(), ["Plan", "Sun", "H2O"]);
}

#[test]
fn every_cue_of_the_prompt_is_performed() {
    let folder = Folder::new();
    folder.write("mine.toml", "[gesture.hail]\nprocedure = \"point\"\nmeaning = \"Calls a cab\"\n");
    assert!(folder.run("gesticon --prompt --file mine.toml", "").succeeds().stdout.contains("[hail] (Calls a cab)"));
    let prompt = folder.run("gesticon --prompt", "").succeeds().stdout;
    let names = prompt.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let cues: Vec<_> = names.filter(|name| !name.contains("NAME")).map(|name| format!("[{name}]")).collect();
    assert!(cues.len() > 30 && prompt.trim().lines().count() == 1, "{prompt}");
    folder.run("say - --headless --fps 2 --record a.srt", &(cues.concat() + "Done.")).succeeds();
    assert_eq!(String::from_utf8(folder.read("a.srt")).unwrap().lines().nth(2), Some("Done."));
}

#[test]
fn a_character_that_no_font_has_is_one_warning_that_says_what_to_install() {
    // Unicode has reserved these for Chinese characters, and has yet to assign them.
    let speech = ada("a", &speak("Hello \u{3fff0}\u{3fff1} there."));
    let outcome = Folder::new().run("play - --headless --size 160x90 --shot 300=a.png", &speech).succeeds();
    assert_eq!(outcome.stderr.matches("apt install fonts-noto-cjk").count(), 1, "{}", outcome.stderr);
}
