//! Walks that are planned on their worker's thread while the clock runs.

use pml_runtime::Client;

use crate::shared::at_once;
use crate::support::{Player, replies, submit, time_of};

const STAGE: &str = include_str!("../data/walled-in-stage.xml");

fn walk(id: &str, character: &str, target: &str) -> String {
    at_once(id, character, &format!(r#"<walk target="{target}"/>"#))
}

/// The stage is set, and the minds have had their say.
fn live() -> Player {
    let mut player = Player::still();
    player.send(STAGE);
    player.scheduler.go_live();
    replies(&player.client);
    player
}

/// Lets the workers answer with the clock standing still, until `client` has had a reply that starts with `words`.
fn await_reply(player: &mut Player, heard: &mut Vec<(String, f64)>, words: &str, step_ms: f64) {
    while !heard.iter().any(|(text, _)| text.starts_with(words)) {
        if step_ms == 0.0 {
            player.await_input();
        } else {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        player.play_until(player.frame.time_ms + step_ms);
        heard.extend(replies(&player.client));
    }
}

#[test]
fn a_walk_that_is_planned_late_starts_late_and_lasts_as_long() {
    let mut prompt = Player::still();
    prompt.send(STAGE);
    prompt.send(&walk("w", "Ben", "2 0 5"));
    prompt.play_until(30_000.0);
    let length_ms = time_of(&replies(&prompt.client), "finished w");

    let (mut player, mut heard) = (live(), Vec::new());
    submit(&mut player.client, &(walk("w", "Ben", "2 0 5") + &at_once("next", "Ada", r#"<pause dur="10"/>"#)));
    player.scheduler.step(0.0, 2);
    player.frame.time_ms = 700.0;
    await_reply(&mut player, &mut heard, "started w", 0.0);
    assert!(player.character("Ben").bones().next().unwrap().1.x < -2.95, "he has not set out");
    player.play_until(30_000.0);
    heard.extend(replies(&player.client));
    assert_eq!([time_of(&heard, "started w"), time_of(&heard, "started next")], [700.0; 2], "in the order sent");
    assert_eq!(time_of(&heard, "finished w"), 700.0 + length_ms);
}

#[test]
fn another_client_speaks_while_a_walk_is_planned() {
    let mut player = live();
    let mut other = Client::connect(player.scheduler.hub());
    submit(&mut player.client, &walk("w", "Ben", "20 0 20"));
    submit(&mut other, &at_once("s", "Ada", "<speak><text>Hello.</text></speak>"));
    // No worker's result is among these inputs.
    player.scheduler.step(0.0, 3);
    player.scheduler.deliver(0.0);
    assert_eq!(replies(&other), [("fetched s".into(), 0.0), ("started s".into(), 0.0)]);
    assert_eq!(replies(&player.client), [("fetched w".into(), 0.0)]);
    await_reply(&mut player, &mut Vec::new(), "failed w", 0.0);
}

#[test]
fn a_walker_who_is_called_away_late_does_not_jump() {
    let (mut player, mut heard) = (live(), Vec::new());
    player.send(&walk("first", "Ben", "-3 0 9"));
    await_reply(&mut player, &mut heard, "started first", 0.0);
    player.play_until(2000.0);
    submit(&mut player.client, &walk("second", "Ben", "-6 0 0"));
    player.scheduler.step(2000.0, usize::MAX);
    let place = |player: &Player| player.character("Ben").bones().next().unwrap().1;
    // The first result is taken only after half a second, by when he has walked on.
    for time_ms in (2020..=2500).step_by(20) {
        player.stage.step(time_ms.into(), 1.0, &mut player.frame);
    }
    let mut last = place(&player);
    while !heard.iter().any(|(text, _)| text == "finished second") {
        player.play_until(player.frame.time_ms + 20.0);
        heard.extend(replies(&player.client));
        assert!(place(&player).distance(last) < 0.05, "at {} ms", player.frame.time_ms);
        last = place(&player);
        std::thread::yield_now();
    }
    assert!(time_of(&heard, "started second") > 2500.0 && (last.x + 6.0).abs() < 0.1);
}

#[test]
fn clients_take_turns_at_planning() {
    let mut player = live();
    let mut other = Client::connect(player.scheduler.hub());
    let walks: String = (0..5).map(|number| walk(&format!("w{number}"), "Ben", "20 0 20")).collect();
    submit(&mut player.client, &walks);
    submit(&mut other, &walk("own", "Ada", "0 0 -3"));
    let mut heard = Vec::new();
    while !replies(&other).iter().any(|(text, _)| text == "started own") {
        player.await_input();
        player.scheduler.step(0.0, 1);
        player.scheduler.deliver(0.0);
        heard.extend(replies(&player.client));
    }
    assert_eq!(heard.iter().filter(|(text, _)| text.starts_with("failed")).count(), 1, "{heard:?}");
}

#[test]
fn a_walk_after_an_open_speech_is_planned_on_the_worker_too() {
    let (mut player, mut heard) = (live(), Vec::new());
    let body = r#"<speak id="s" open="true"/><walk target="-3 0 2" alignTo="s" alignType="metBy"/>"#;
    player.send(&(at_once("a", "Ben", body) + &crate::support::chunk("a", "This way.", true)));
    await_reply(&mut player, &mut heard, "finished a", 10.0);
    assert!((player.character("Ben").bones().next().unwrap().1.z - 2.0).abs() < 0.1, "{heard:?}");
}
