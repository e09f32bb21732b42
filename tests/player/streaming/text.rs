//! Text in chunks, and the schedule around an open speech.

use super::{OPEN, Played, assert_same_sound, chunk, last, wait};
use crate::support::daemon::Daemon;
use crate::support::{Folder, actions, ada, command, speak};

const TEXT: &str = "Dr. Moss paid $3.50 for it. Was that too much? Nobody in the whole town could say.";
const NOD: &str = r#"<animate id="n" alignTo="s" alignType="metBy"><gesture refId="nod"/></animate>"#;

#[test]
fn text_cut_anywhere_plays_as_it_would_whole() {
    let whole = Played::of(&ada("d", &(speak(TEXT) + NOD)));
    for size in [1, 7, TEXT.len()] {
        let chunks: String = TEXT.as_bytes().chunks(size).map(|it| chunk(str::from_utf8(it).unwrap())).collect();
        let streamed = Played::of(&(ada("d", &format!("{OPEN}{NOD}")) + &chunks + &last("")));
        assert_eq!(streamed.log(), whole.log());
        assert_eq!(streamed.subtitles, whole.subtitles);
        assert_same_sound(&streamed.sound, &whole.sound);
    }
}

#[test]
fn it_begins_with_the_first_chunk_and_the_mouth_rests_while_it_is_dry() {
    let smile = r#"<animate id="f" alignTo="s" alignType="equals"><face refId="smile"/></animate>"#;
    let blush = r#"<complexion id="c" refId="redCheeks" alignTo="s" alignType="equals"/>"#;
    let document = ada("d", &format!(r#"{OPEN}{NOD}{smile}{blush}<pause id="free" dur="100"/>"#));
    let played = Played::of(
        &[document, wait(500), chunk("Hello there. "), wait(3000), last("Good morning to you all."), wait(4000)]
            .concat(),
    );
    assert_eq!(["free:start", "s:start", "f:start", "c:start"].map(|it| played.time_ms(it)), [0, 500, 500, 500]);
    assert!(played.peak(0, 500) == 0.0 && played.peak(500, 1500) > 0.1 && played.mouth(500, 1500) > 0.4);
    assert!(played.peak(2200, 3500) == 0.0 && played.mouth(2200, 3500) == 0.0);
    assert!((3500..3700).contains(&played.time_ms("s:word3")) && played.mouth(3500, 3800) > 0.3);

    let end_ms = played.time_ms("s:end");
    assert_eq!(["f:end", "c:end", "n:start"].map(|it| played.time_ms(it)), [end_ms; 3]);
    let at = |time_ms: usize| played.trace.at("Ada", time_ms as f64);
    assert!(
        at(3000).is_playing("smile") && at(end_ms - 40).is_playing("smile") && !at(end_ms + 40).is_playing("smile")
    );
    assert!(
        at(3000).weight("complexion", "redCheeks") > 0.9 && at(end_ms + 40).weight("complexion", "redCheeks") == 0.0
    );
    assert!(!at(end_ms - 40).is_playing("nod") && at(end_ms + 40).is_playing("nod"));
    assert_eq!(played.reply("finished d").time_ms as usize, played.time_ms("n:end"));
}

#[test]
fn an_unfinished_sentence_is_said_when_the_sender_falls_quiet() {
    let played = Played::of(&[ada("d", OPEN), chunk("Let me think about"), wait(4000), last("")].concat());
    assert_eq!(played.time_ms("s:start"), 350);
    assert_eq!(played.reply("progress d s:word4").text, "about");
    assert!(played.time_ms("s:word4") < 2000 && played.time_ms("s:end") == 4000);
}

#[test]
fn a_walk_and_another_speech_wait_for_its_end() {
    let walk = r#"<walk id="w" target="there" alignTo="s" alignType="metBy"/><speak id="t">Here.</speak>"#;
    let target = r#"<definitions><target id="there" position="1.5 0 0"/></definitions>"#;
    let played = Played::of(
        &[target.into(), ada("d", &format!("{OPEN}{walk}")), chunk("Look. "), wait(2000), last("")].concat(),
    );
    assert_eq!(["s:end", "w:start", "t:start"].map(|it| played.time_ms(it)), [2000; 3]);
    let x = |time_ms: usize| played.trace.at("Ada", time_ms as f64).position("hips").x;
    assert!(x(2000).abs() < 0.1 && (x(played.time_ms("w:end")) - 1.5).abs() < 0.15);
}

#[test]
fn a_relation_that_the_real_length_rules_out_is_dropped_with_a_warning() {
    let during = r#"<pause id="p" dur="5000" alignTo="s" alignType="during"/>"#;
    let played = Played::of(&[ada("d", &format!("{OPEN}{during}")), chunk("Hi. "), wait(100), last("")].concat());
    assert!(played.reply("warning d").text.contains("`p` during `s` is dropped"));
    assert_eq!(played.reply("finished d").time_ms, 5001);
}

#[test]
fn streamed_text_gets_automatic_gestures_in_every_part() {
    let sentences =
        ["Hello and welcome to our little museum! ", "This enormous room holds all of the oldest paintings. "];
    let open = r#"<speak id="s" open="true" gestures="auto"/>"#;
    let played = Played::of(&[ada("d", open), chunk(sentences[0]), wait(7000), last(sentences[1])].concat());
    let gestures = |from_ms: f64, to_ms: f64| {
        let states = played.trace.of("Ada").filter(|it| (from_ms..to_ms).contains(&it.time_ms));
        states.filter(|it| !it.fields["playing"].as_array().unwrap().is_empty()).count()
    };
    assert!(gestures(0.0, 2500.0) > 30 && gestures(7000.0, 10_000.0) > 30);
    assert_eq!(gestures(6000.0, 6900.0), 0);
}

#[test]
fn a_stop_silences_it_and_later_chunks_are_dropped() {
    let stop = command(r#"type="stop" refId="d""#);
    let played =
        Played::of(&[ada("d", OPEN), chunk(TEXT), wait(1200), stop, chunk(" More. "), wait(1000), last("")].concat());
    let stopped = played.replies.last().unwrap();
    assert_eq!((&*stopped.summary, stopped.time_ms), ("stopped d", 1200));
    assert!(stopped.text.starts_with("Dr. Moss") && TEXT.starts_with(&stopped.text) && !stopped.text.contains("it."));
    assert!(played.peak(1000, 1200) > 0.05 && played.peak(1265, 2200) == 0.0);
    assert!(played.subtitles.contains("--> 00:00:01,200") && !played.subtitles.contains("\n2\n"));
}

#[test]
fn replace_cuts_in_and_its_lips_work_at_once() {
    let next = actions("next", r#"start="true" mode="replace""#, "Ada", &speak("Maybe not."));
    let played = Played::of(&[ada("d", OPEN), chunk(TEXT), wait(1200), next.clone(), last("")].concat());
    let alone = Played::of(&(wait(1200) + &next));
    assert!(played.reply("stopped d").text.starts_with("Dr. Moss"));
    assert_same_sound(&played.sound[1265 * 48..], &alone.sound[1265 * 48..]);
    let closure = |played: &Played| played.trace.at("Ada", 1300.0).weight("visemes", "PP");
    assert!(closure(&alone) > 0.9 && closure(&played) > 0.8, "{}", closure(&played));
}

#[test]
fn thirty_seconds_without_a_chunk_fail_it() {
    let input = [ada("d", OPEN), wait(20_000), chunk("Hello. ")].concat();
    let outcome = Folder::new().run("play - --headless --fps 1", &input).fails(1, "`s` has had no chunk for 30 s");
    let failed = outcome.replies().pop().unwrap();
    assert_eq!((&*failed.summary, failed.time_ms), ("failed d", 50_000));
}

#[test]
fn chunks_wait_for_a_start_command_and_nothing_to_say_ends_at_once() {
    let start = command(r#"type="start" refId="d""#);
    let played = Played::of(&[actions("d", "", "Ada", OPEN), last(TEXT), wait(300), start].concat());
    assert_eq!(played.log()[1..], Played::of(&(wait(300) + &ada("d", &speak(TEXT)))).log()[1..]);
    let log = Played::of(&(ada("d", OPEN) + &last(" "))).log();
    assert_eq!(log[2..], ["0 progress d s:start ", "0 progress d s:end ", "0 finished d "]);
}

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
    let replace = crate::support::actions("b", r#"start="true" mode="replace""#, "Ada", &crate::support::speak("Hi."));
    let pml = open + begun + &ada("wait", &crate::support::pause(1200)) + &replace;
    let replies = folder.run("play - --headless", &pml).succeeds().replies();
    assert_eq!(replies.iter().find(|reply| reply.summary == "stopped a").unwrap().time_ms, 1200);
}
