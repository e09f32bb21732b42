//! Open speech in `serve`, `encode` and `play`, and subtitle files.

use crate::support::chunks::{NOD, OPEN, TEXT, chunk, last};
use crate::support::daemon::Daemon;
use crate::support::{Folder, Reply, actions, ada, at_once, command, pause, speak};

#[test]
fn live_another_speech_waits_its_turn_and_stray_chunks_are_named() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    client.send(&ada("d", OPEN)).expect(["fetched d", "started d"]);
    client.send(&ada("next", &speak("Yes."))).expect(["fetched next"]);
    let [warning] = client.send(&chunk("Hi").replace(r#""s""#, r#""x""#)).expect(["warning d"]);
    assert!(warning.text.contains("only `s` takes any"));
    daemon.connect().send(&chunk("Not yours.").repeat(2)).expect(["warning d"]);

    let [late, finished, started, _] = client.send(&(last("Hi.") + &chunk("Late."))).expect([
        "warning d",
        "finished d",
        "started next",
        "finished next",
    ]);
    assert!(late.text.contains("has had its last chunk") && finished.time_ms == started.time_ms);
    client.send(&chunk("After the end.")).ping();

    let [.., failed] =
        client.send(&(ada("d", OPEN) + &chunk(&"a ".repeat(10_001)))).expect(["fetched d", "started d", "failed d"]);
    assert!(failed.text.contains("limit of 20000 characters"));
    let [failed] = client.send(&actions("d", r#"keep="true""#, "Ada", OPEN)).expect(["failed d"]);
    assert!(failed.text.contains("`keep`"));
}

#[test]
fn live_replace_cuts_in_unless_it_is_refused() {
    let daemon = Daemon::start(&Folder::new(), "");
    let mut client = daemon.connect();
    let replacing = |id| actions(id, r#"start="true" mode="replace""#, "Ada", &speak("No."));
    client.send(&(ada("d", OPEN) + &chunk(TEXT))).expect(["fetched d", "started d"]);
    client.send(&replacing("d")).expect(["failed d"]);
    client.send(&replacing("next"));
    let mut either_way = [(); 2].map(|()| client.next().unwrap().summary);
    either_way.sort();
    assert_eq!(either_way, ["fetched next", "stopped d"]);
    client.expect(["started next", "finished next"]);
}

#[test]
fn encoding_an_open_speech_twice_changes_nothing() {
    let folder = Folder::new();
    let once = folder.run("encode -", &ada("d", &format!("{OPEN}{NOD}"))).succeeds().stdout;
    assert!(once.contains(r#"open="true""#) && !once.contains("<schedule"));
    assert_eq!(folder.run("encode -", &once).succeeds().stdout, once);
    folder.run("check -", &(once + &last("Hello."))).succeeds();
}

#[test]
fn in_play_a_speech_that_waits_for_chunks_holds_up_no_document() {
    let (folder, open) = (Folder::new(), ada("a", r#"<speak id="s" open="true"/>"#));
    let faulty = r#"<message><chunk refId="a" action="s" last="true">Look <b/>here.</chunk></message>"#;
    let outcome = folder.run("play - --headless", &(open.clone() + faulty)).fails(1, "`<b>`");
    assert!(!outcome.stderr.contains("no chunk"));

    let begun = r#"<message><chunk refId="a" action="s">This long sentence is going to be interrupted soon. </chunk></message>"#;
    let replace = actions("b", r#"start="true" mode="replace""#, "Ada", &speak("Hi."));
    let pml = open + begun + &ada("wait", &pause(1200)) + &replace;
    let replies = folder.run("play - --headless", &pml).succeeds().replies();
    assert_eq!(replies.iter().find(|reply| reply.summary == "stopped a").unwrap().time_ms, 1200);
}

#[test]
fn subtitle_files_have_the_exact_times_of_the_words() {
    let folder = Folder::new();
    let first = "This is the **first** sentence, with a [link](https://example.org/a). Is 1 &lt; 2 true in the second?";
    let input =
        command(r#"type="hello" subscribe="words""#) + &ada("d", &speak(first)) + &at_once("e", "Ben", &speak("Yes."));
    let replies = folder
        .run("play - --headless --fps 2 --subtitles off --record a.srt --record a.vtt", &input)
        .succeeds()
        .replies();
    let stamp = |is_it: &dyn Fn(&Reply) -> bool| {
        let time_ms = replies.iter().find(|reply| is_it(reply)).unwrap().time_ms;
        format!("00:00:{:02},{:03}", time_ms / 1000, time_ms % 1000)
    };
    let second = stamp(&|reply| reply.text == "Is");
    let [third, end] = ["finished d", "finished e"].map(|summary| stamp(&|reply| reply.summary == summary));
    let expected = format!(
        "1\n00:00:00,000 --> {second}\nAda: This is the first\nsentence, with a link.\n\n\
         2\n{second} --> {third}\nAda: Is 1 < 2 true in the second?\n\n3\n{third} --> {end}\nBen: Yes.\n\n"
    );
    assert_eq!(String::from_utf8(folder.read("a.srt")).unwrap(), expected);
    let vtt = String::from_utf8(folder.read("a.vtt")).unwrap();
    let cue = format!("{second} --> {third}\n<v Ada>Is 1 &lt; 2 true in the second?\n").replace(',', ".");
    assert!(vtt.starts_with("WEBVTT\n\n") && vtt.contains(&cue), "{vtt}");
    folder.run("say Hi --headless --record a.wav --record b.wav", "").fails(2, "one .mp4, .webm, .mov or .wav");
}
