//! A transcript without times, aligned with streamed sound.

use super::{Played, wait};
use crate::shared::chunks::{OPEN, chunk, encoded, last};
use crate::shared::{ada, command};
use crate::support::Player;

const AUDIO: &str = r#"<audio format="pcm16" rate="48000"/>"#;
const TEXT: &str = "My brother bought a map, but we never used it. Please keep the blue one.";
const WORDS: usize = 15;
/// 40 ms.
const CHUNK_BYTES: usize = 3840;

/// Faster than the character's own voice, and with pauses that the text does not show.
fn recording() -> (Played, Vec<String>) {
    let pause = r#"<break dur="600"/>"#;
    let text = format!("{pause}{}", TEXT.replace("bought", &format!("{pause}bought")));
    let spoken =
        Played::of(&ada("d", &format!(r#"<speak id="s" voice="builtin:ben" rate="120%"><text>{text}</text></speak>"#)));
    let samples = &spoken.sound[..48 * spoken.time_ms("s:end")];
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let chunks = bytes.chunks(CHUNK_BYTES).map(|it| chunk(&encoded(it))).collect();
    (spoken, chunks)
}

fn open(text: &str) -> String {
    ada("d", &format!(r#"<speak id="s" open="true">{text}{AUDIO}</speak>"#))
}

fn more_text(text: &str) -> String {
    chunk(&format!("<text>{text}</text>"))
}

/// By how much each word is reported later than it is heard, in milliseconds.
fn lateness(spoken: &Played, played: &Played) -> Vec<i64> {
    let point = |number| format!("s:word{number}");
    (1..=WORDS).map(point).map(|it| played.time_ms(&it) as i64 - 100 - spoken.time_ms(&it) as i64).collect()
}

#[test]
fn words_get_their_times_whether_the_text_comes_first_in_fragments_or_last() {
    let (spoken, chunks) = recording();
    let fragments = TEXT.as_bytes().chunks(3).map(|it| more_text(str::from_utf8(it).unwrap()));
    let mixed: String =
        chunks.iter().zip(fragments.chain(std::iter::repeat(String::new()))).map(|(a, b)| b + a).collect();
    for input in [
        open(&format!("<text>{TEXT}</text>")) + &chunks.concat(),
        open("") + &mixed,
        open("") + &chunks.concat() + &more_text(TEXT),
    ] {
        let played = Played::of(&(input + &last("")));
        let lateness = lateness(&spoken, &played);
        let beyond = |limit_ms| lateness.iter().filter(|ms| ms.abs() > limit_ms).count();
        assert!(beyond(100) == 0 && beyond(40) <= 2, "{lateness:?}");
        let shown: Vec<&str> = played.subtitles.iter().map(|it| it.2.as_str()).collect();
        assert_eq!(shown, ["My brother bought a map, but we never used it.", "Please keep the blue one."]);
    }
}

#[test]
fn an_interrupted_sender_that_keeps_the_pace_learns_what_was_heard() {
    let (spoken, chunks) = recording();
    // "never" is the eighth word.
    let count = (spoken.time_ms("s:word9") + 140) / 40;
    let paced: String = chunks[..count].iter().map(|it| it.clone() + &wait(40)).collect();
    let played = Played::of(&[open(""), more_text(TEXT), paced, command(r#"type="stop""#), last("")].concat());
    assert_eq!(played.reply("stopped d").text, "My brother bought a map, but we never");
    for point in (1..=8).map(|number| format!("s:word{number}")) {
        assert!(played.time_ms(&point).abs_diff(spoken.time_ms(&point) + 100) <= 100, "{point}");
    }
}

#[test]
fn marks_and_cues_fall_on_their_words() {
    let (spoken, chunks) = recording();
    let text = TEXT.replace("never", r#"[wave] <mark id="here"/>never"#);
    let played = Played::of(&[open(""), more_text(&text), chunks.concat(), last("")].concat());
    let word_ms = played.time_ms("s:word8");
    assert!(played.time_ms("s:here") == word_ms && word_ms.abs_diff(spoken.time_ms("s:word8") + 100) <= 60);
    let hand = |time_ms: usize| played.trace.at("Ada", time_ms as f64).position("rightHand").y;
    assert!(hand(word_ms) > hand(0) + 0.3 && hand(word_ms - 1200) < hand(0) + 0.05);
}

#[test]
fn the_text_closes_the_lips_on_each_p_b_and_m() {
    let (spoken, chunks) = recording();
    let played = Played::of(&[open(""), more_text(TEXT), chunks.concat(), last("")].concat());
    let closures = |played: &Played| {
        let closed: Vec<bool> = played.trace.of("Ada").map(|it| it.weight("visemes", "PP") > 0.5).collect();
        closed.chunk_by(|a, b| a == b).filter(|run| run[0]).count()
    };
    assert_eq!(closures(&played), closures(&spoken));
}

#[test]
fn words_that_are_never_heard_are_reported_at_the_end() {
    let (_, chunks) = recording();
    let played = Played::of(&[open(""), more_text(&format!("{TEXT} Good night.")), chunks.concat(), last("")].concat());
    assert_eq!(played.time_ms("s:word17"), played.time_ms("s:end"));
}

#[test]
fn a_transcript_far_ahead_of_its_sound_fails_the_document() {
    let sentence = more_text(&"Good night. ".repeat(100));
    let failure = Player::still().play(&[open(""), sentence.repeat(17), last("")].concat(), 50.0, None);
    assert!(failure.failure().unwrap().text.contains("over the limit of 20000 characters"));
}

#[test]
fn in_a_speech_without_sound_it_is_more_text_to_say() {
    let played = Played::of(&[ada("d", OPEN), chunk("One "), more_text("two."), last("")].concat());
    assert_eq!(played.subtitles[0].2, "One two.");
}
