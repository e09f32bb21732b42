//! Text as language models write it, whole and in chunks: what is said, shown and done, and when.

use super::{Played, wait};
use crate::shared::chunks::{OPEN, OPEN_SOUND, chunk, encoded, last, tone};
use crate::shared::{ada, command, define, pause, speak};
use crate::support::Player;

const DIRECTIONS: &str = "*smiles* Great question! [happy] This is a **Roman amphora** 😊. (laughs) It held:\n\n\
    - olive oil\n- wine\n\n*nods slowly* See room 4.";
const CHINESE: &str = "你好，我是小明。今天天气很好！你想去公园散步吗？";

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// It plays on for a moment, so that the last cue shows.
fn whole(text: &str) -> Played {
    Played::of(&(ada("d", &speak(&escaped(text))) + &wait(500)))
}

impl Played {
    fn words(&self) -> Vec<(u64, &str)> {
        let words = self.replies.iter().filter(|it| it.summary.starts_with("progress d s:word"));
        words.map(|it| (it.time_ms, it.text.as_str())).collect()
    }

    fn said(&self) -> String {
        self.words().into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" ")
    }

    fn word_ms(&self, word: &str) -> f64 {
        self.words().into_iter().find(|it| it.1 == word).unwrap().0 as f64
    }

    fn shown(&self) -> Vec<&str> {
        self.subtitles.iter().map(|(.., text)| text.as_str()).collect()
    }

    /// Each animation, with the time of the first frame that has it.
    fn animations(&self) -> Vec<(String, f64)> {
        let mut seen: Vec<(String, f64)> = Vec::new();
        for state in self.trace.of("Ada") {
            for name in state.fields["playing"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
                if seen.iter().all(|(own, _)| own != name) {
                    seen.push((name.into(), state.time_ms));
                }
            }
        }
        seen
    }

    fn start_ms(&self, animation: &str) -> f64 {
        self.animations().into_iter().find(|(name, _)| name == animation).unwrap().1
    }
}

#[test]
fn directions_are_performed_on_their_words_and_neither_said_nor_shown() {
    let played = whole(DIRECTIONS);
    assert_eq!(played.said(), "Great question This is a Roman amphora It held olive oil wine See room 4");
    assert_eq!(
        played.shown(),
        ["Great question! This is a Roman amphora.", "It held:", "olive oil", "wine", "See room 4."]
    );
    for (name, word) in
        [("smile", "question"), ("Joy", "This"), ("smile", "amphora"), ("laugh", "It"), ("nodSlow", "See")]
    {
        assert!(played.trace.at("Ada", played.word_ms(word)).is_playing(name), "{name} on {word}");
    }
    assert!(played.start_ms("nodSlow") > played.word_ms("oil"));
}

#[test]
fn with_cues_off_they_are_words() {
    let played = Played::of(&ada("d", r#"<speak id="s" cues="off">[wave] Hi *smiles* (laughs)</speak>"#));
    assert_eq!((played.said().as_str(), played.shown()), ("wave Hi smiles laughs", vec!["[wave] Hi smiles (laughs)"]));
    assert_eq!(played.animations(), []);
}

#[test]
fn random_cuts_give_the_words_cues_marks_and_subtitles_of_the_whole() {
    let mut rng = fastrand::Rng::with_seed(0);
    for text in [
        DIRECTIONS,
        CHINESE,
        "<think>A greeting. Yes.</think>[joy] Hello! It isn&#x27;t here. <break time=\"1s\"/> Ask <mark name=\"m\"/>Dr. Lee. [wave]",
        "## Plan\n1. Find a [film](https://example.org/a.b)\n2. Pay $3.50, e.g. Monday.[1] 😢\n\n| A | B |\n|---|---|\n| 1 | 2 |",
        "Das gilt seit dem 2. Jahrhundert z. B. Kindern. Ich bin 30. Du bist älter.",
    ] {
        let whole = whole(text);
        for _ in 0..3 {
            let (mut input, mut rest) = (ada("d", OPEN), text);
            while !rest.is_empty() {
                let part;
                (part, rest) = rest.split_at(rest.ceil_char_boundary(rng.usize(1..12)));
                input += &chunk(&escaped(part));
            }
            let streamed = Played::of(&(input + &last("") + &wait(500)));
            let log = |played: &Played| Vec::from_iter(played.log().into_iter().filter(|it| !it.contains("warning")));
            assert_eq!(log(&streamed), log(&whole), "{text}");
            assert_eq!(streamed.subtitles, whole.subtitles, "{text}");
            assert_eq!(streamed.animations(), whole.animations(), "{text}");
        }
    }
}

#[test]
fn a_cue_after_a_dry_spell_is_as_well_timed_as_in_a_whole_text() {
    let (first, second) = ("That is all for today. ", "[wave] Goodbye now.");
    let lead_ms = |played: &Played| played.word_ms("Goodbye") - played.start_ms("wave");
    let expected_ms = lead_ms(&whole(&format!("{first}{second}")));
    for dry_ms in [100, 1500, 4000] {
        let streamed = Played::of(&[ada("d", OPEN), chunk(first), wait(dry_ms), last(second)].concat());
        assert!(expected_ms > 300.0 && (lead_ms(&streamed) - expected_ms).abs() <= 20.0, "{dry_ms}");
    }
}

#[test]
fn a_cue_points_and_shows_a_picture_on_its_word() {
    let picture = format!("{}/../../examples/quiz/goal.jpg", env!("CARGO_MANIFEST_DIR"));
    let stage = define(&format!(
        r#"<object id="Screen" src="builtin:screen" position="1.2 0 0"/><image id="slide2" src="{picture}" refId="Screen"/>"#
    ));
    let text = "First some words, and [show slide2] now [point Screen] look here.";
    for speech in [ada("d", &speak(text)), ada("d", OPEN) + &last(text)] {
        let played = Played::of(&(stage.clone() + &speech));
        assert!(played.trace.at("Ada", played.word_ms("look")).is_playing("point"));
        let mut player = Player::still();
        player.send(&(stage.clone() + &speech));
        let is_shown = [-30.0, 30.0].map(|offset_ms| {
            player.play_until(played.word_ms("now") + offset_ms);
            player.frame.instances.iter().any(|it| it.picture.is_some())
        });
        assert_eq!(is_shown, [false, true]);
    }
}

#[test]
fn a_cue_that_cannot_be_done_is_a_warning_and_the_speech_goes_on() {
    for speech in [ada("d", &speak("[show slide9] Look here.")), ada("d", OPEN) + &last("[show slide9] Look here.")] {
        let played = Played::of(&speech);
        assert!(
            played.reply("warning d").text.contains("the cue `[show slide9]` is left out: `slide9` is not defined")
        );
        assert_eq!(played.said(), "Look here");
    }
}

#[test]
fn chunks_hold_marks_and_ssml() {
    let parts =
        [r#"Wait <mark name="m"/>now"#, r#". <break time="1s"/>It is <sub alias="sequel">SQL</sub>.<mark id="n"/>"#];
    let streamed = Played::of(&[ada("d", OPEN), chunk(parts[0]), last(parts[1])].concat());
    assert_eq!(streamed.log(), Played::of(&ada("d", &speak(&parts.concat()))).log());
    assert_eq!(streamed.time_ms("s:m") as f64, streamed.word_ms("now"));

    let half = encoded(&tone(300)[..13_230]);
    let sound = Played::of(&(ada("d", OPEN_SOUND) + &last(&format!(r#"{half}<mark id="m"/>{half}"#))));
    assert_eq!(sound.time_ms("s:m") - sound.time_ms("s:start"), 300);
}

#[test]
fn a_chunk_that_ends_in_an_abbreviation_ends_no_sentence() {
    let streamed = Played::of(&[ada("d", OPEN), chunk("Please ask Dr."), wait(40), last(" Lee today.")].concat());
    let length_ms = |played: &Played| played.time_ms("s:end") - played.time_ms("s:start");
    assert_eq!(length_ms(&streamed), length_ms(&whole("Please ask Dr. Lee today.")));
}

#[test]
fn chinese_is_said_and_shown_a_sentence_at_a_time() {
    assert_eq!(whole(CHINESE).shown(), ["你好，我是小明。", "今天天气很好！", "你想去公园散步吗？"]);
    let parts = [ada("d", OPEN), chunk("你好，今天天气很好。"), wait(200), chunk("我们"), wait(3000), last("去吧！")];
    assert_eq!(Played::of(&parts.concat()).time_ms("s:start"), 0);
}

#[test]
fn subtitles_do_not_end_at_an_abbreviation_or_an_ordinal() {
    let sentences = ["Das gilt schon lange für alle, z. B. Kinder.", "Es steht hier seit dem 2. Jahrhundert.", "Gut."];
    assert_eq!(whole(&sentences.join(" ")).shown(), sentences);
}

#[test]
fn a_subscriber_is_told_the_words_of_a_finished_speech_without_its_cues() {
    let text = "[nod] It is **good**. (laughs) Is it not?";
    let documents = [ada("whole", &speak(text)), ada("d", OPEN), last(text), ada("mute", &pause(10))].concat();
    let told = |hello: &str| {
        let played = Player::still().play(&(command(hello) + &documents), 10.0, None);
        let ends = played.lines.iter().filter(|line| line.contains(r#"type="finished""#));
        Vec::from_iter(ends.map(|line| line.contains(r#" spoken="It is good. Is it not?""#)))
    };
    assert_eq!(told(r#"type="hello" subscribe="spoken""#), [true, true, false]);
    assert_eq!(told(r#"type="hello""#), [false; 3]);
}
