//! Speech whose sound is late, and speech whose sender leaves.

use pml_messages::EventKind;
use pml_runtime::{Client, Reply};

use crate::shared::at_once;
use crate::support::{Player, chunk, replies, submit, time_of};

const WORDS: &str = r#"My mother bakes brown bread <mark id="m"/>every morning."#;
const AROUND: &str = r#"<animate alignTo="s" alignType="equals"><face refId="Joy"/></animate>
    <animate alignTo="s" alignType="metBy"><gesture refId="wave"/></animate>"#;
/// Without life of its own, nothing runs before the first document.
const RUN: u64 = 1;

/// The same speech whole and open.
fn documents() -> [String; 2] {
    let whole = at_once("a", "Ada", &format!(r#"<speak id="s"><text>{WORDS}</text></speak>{AROUND}"#));
    let open = at_once("a", "Ada", &format!(r#"<speak id="s" open="true"><text>{WORDS}</text></speak>{AROUND}"#));
    [whole, open + &chunk("a", "", true)]
}

/// What is seen: the visemes, what plays, and the subtitles.
fn look(player: &Player) -> (Vec<i32>, Vec<String>, usize) {
    let ada = player.character("Ada");
    let visemes = ada.visemes().map(|(_, weight)| (weight * 20.0).round() as i32).filter(|weight| *weight > 0);
    (visemes.collect(), ada.playing().map(Into::into).collect(), player.frame.subtitles.len())
}

#[test]
fn a_delay_pauses_a_speech_and_all_that_is_tied_to_it() {
    for document in documents() {
        let (mut prompt, mut late) = (Player::still(), Player::still());
        for player in [&mut prompt, &mut late] {
            player.send(&document);
            player.play_until(400.0);
        }
        late.scheduler.delay(RUN, 600);
        late.play_until(900.0);
        assert_eq!(look(&late), (Vec::new(), vec!["Joy".into()], 1), "the mouth rests");
        late.scheduler.delay(RUN, 400);
        let mut has_waved = false;
        for time_ms in (700..6000).step_by(100).map(f64::from) {
            prompt.play_until(time_ms);
            late.play_until(time_ms + 1000.0);
            assert_eq!(look(&late), look(&prompt), "at {time_ms} ms");
            has_waved |= look(&late).1.contains(&"wave".into());
        }
        let (prompt, late) = (replies(&prompt.client), replies(&late.client));
        assert!(has_waved);
        assert_eq!(time_of(&late, "warning a: the speech pauses"), 400.0);
        assert_eq!(time_of(&late, "started"), 0.0);
        for point in ["mark m", "finished"] {
            assert_eq!(time_of(&late, point), time_of(&prompt, point) + 1000.0);
        }
    }
}

#[test]
fn a_delay_at_the_start_gives_the_true_start_and_no_warning() {
    let mut player = Player::still();
    submit(&mut player.client, &documents()[0]);
    player.scheduler.step(100.0, usize::MAX);
    player.scheduler.delay(RUN, 250);
    player.frame.time_ms = 100.0;
    player.play_until(300.0);
    assert_eq!(replies(&player.client), [("fetched a".into(), 100.0)]);
    player.play_until(400.0);
    assert_eq!(replies(&player.client), [("started a".into(), 350.0)]);
}

#[test]
fn a_stop_in_a_pause_reports_the_words_before_it_and_the_next_speech_waits_for_the_rest() {
    for document in documents() {
        let stop = |delay_ms: u32, after_ms: f64| {
            let mut player = Player::still();
            player.send(&document);
            player.play_until(700.0);
            player.scheduler.delay(RUN, delay_ms);
            player.play_until(700.0 + after_ms);
            player.send(r#"<message><command type="stop"/></message>"#);
            replies(&player.client).pop().unwrap().0
        };
        assert!(stop(1, 0.0).starts_with("stopped a: My mother") && !stop(1, 0.0).contains("bread"));
        assert_eq!([stop(2000, 100.0), stop(2000, 1900.0)], [stop(1, 0.0), stop(1, 0.0)]);

        let start_of_next = |delay_ms: u32| {
            let mut player = Player::still();
            player.send(&(document.clone() + &at_once("b", "Ada", "<speak><text>Yes.</text></speak>")));
            player.play_until(700.0);
            player.scheduler.delay(RUN, delay_ms);
            player.play_until(9000.0);
            time_of(&replies(&player.client), "started b")
        };
        assert_eq!(start_of_next(2000), start_of_next(1000) + 1000.0);
    }
}

#[test]
fn a_delay_moves_the_walk_that_follows_the_speech() {
    let walk =
        r#"<speak id="s"><text>Follow me, please.</text></speak><walk target="2 0 0" alignTo="s" alignType="metBy"/>"#;
    let place = |delay_ms: u32| {
        let mut player = Player::still();
        player.send(&at_once("a", "Ada", walk));
        player.play_until(300.0);
        player.scheduler.delay(RUN, delay_ms);
        player.play_until(3000.0 + f64::from(delay_ms));
        player.character("Ada").bones().next().unwrap().1.x
    };
    assert!((0.2..1.8).contains(&place(20)) && (place(1500) - place(20)).abs() < 0.01, "{}", place(20));
}

#[test]
fn a_piece_that_is_voiced_too_late_is_a_warning_and_one_that_is_sent_late_is_not() {
    for (sent_ms, is_warned) in [(100.0, true), (5000.0, false)] {
        let mut player = Player::still();
        player.send(&(at_once("a", "Ada", r#"<speak id="s" open="true"/>"#) + &chunk("a", "One moment. ", false)));
        player.play_until(sent_ms);
        player.scheduler.go_live();
        submit(&mut player.client, &chunk("a", "Here it is.", true));
        player.scheduler.step(sent_ms, 1);
        // The worker's result is not taken before the first sentence is long over.
        player.frame.time_ms = 5000.0;
        while player.is_playing() {
            player.play_until(player.frame.time_ms + 1.0);
            std::thread::yield_now();
        }
        let replies = replies(&player.client);
        assert_eq!(replies.iter().any(|(text, _)| text.contains("the speech pauses")), is_warned, "{replies:?}");
        assert!(time_of(&replies, "finished") > 5500.0);
    }
}

#[test]
fn the_speech_of_a_client_that_leaves_ends_with_what_it_has() {
    let sound = r#"<speak id="s" open="true"><audio format="pcm16" rate="8000"/></speak>"#;
    for (speak, content, least_ms) in
        [(r#"<speak id="s" open="true"/>"#, "I was about to".into(), 500.0), (sound, "AAAA".repeat(3200), 600.0)]
    {
        let mut player = Player::still();
        let mut other = Client::connect(player.scheduler.hub());
        submit(&mut other, &(at_once("a", "Ada", speak) + &chunk("a", &content, false)));
        let heard = other.replies.clone();
        drop(other);
        player.send(&at_once("b", "Ada", "<speak><text>Yes.</text></speak>"));
        player.play_until(4000.0);
        assert!((least_ms..2000.0).contains(&time_of(&replies(&player.client), "started b")));
        assert!(heard.try_iter().any(|it| matches!(it, Reply::Event(it) if it.kind == EventKind::Finished)));
    }
}
