//! Text in chunks, and the schedule around an open speech.

use super::{Played, assert_same_sound, wait};
use crate::shared::chunks::{NOD, OPEN, TEXT, chunk, last};
use crate::shared::{actions, ada, command, speak};
use crate::support::Player;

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
    assert_eq!([3000, end_ms - 40, end_ms + 40].map(|ms| at(ms).is_playing("smile")), [true, true, false]);
    let blush = |time_ms| at(time_ms).weight("complexion", "redCheeks");
    assert!(blush(3000) > 0.9 && blush(end_ms + 40) == 0.0);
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
    assert!(matches!(played.subtitles[..], [(_, 1200, _)]), "{:?}", played.subtitles);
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
    let failed = Player::still().play(&input, 1.0, None).replies.pop().unwrap();
    assert!(failed.text.contains("`s` has had no chunk for 30 s"), "{failed:?}");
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
