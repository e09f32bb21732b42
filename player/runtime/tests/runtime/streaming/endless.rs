//! Sound without end.

use std::collections::BTreeSet;

use pml_audio::BufferOutput;
use pml_messages::{EventKind, Point};
use pml_motion::Viseme;

use crate::shared::chunks::{chunk, encoded, last};
use crate::shared::{ada, command};
use crate::support::Player;
use crate::support::heap::heap_bytes;

const OPEN: &str = r#"<speak id="s" open="true" gestures="auto"><audio format="pcm16" rate="8000"/></speak>"#;
const CHUNK_MS: u32 = 500;
/// The sender speaks for the first part of each turn, and then sends silence.
const TURN_MS: u32 = 10_000;
const SPEECH_MS: u32 = 3000;

/// In speech it is two syllables of a hum, with their words and visemes. A mark begins each turn.
fn chunk_at(position_ms: u32) -> String {
    if position_ms % TURN_MS >= SPEECH_MS {
        return chunk(&encoded(&[0; 16 * CHUNK_MS as usize]));
    }
    let sample = |index: u32| if index % 2000 < 1500 { (index % 50) as i16 * 400 - 10_000 } else { 0 };
    let bytes: Vec<u8> = (0..8 * CHUNK_MS).flat_map(|index| sample(index).to_le_bytes()).collect();
    let (mark, vowel_ms) =
        (if position_ms.is_multiple_of(TURN_MS) { r#"<mark id="m"/>"# } else { "" }, position_ms + 80);
    let word = if position_ms % TURN_MS + CHUNK_MS == SPEECH_MS { "more." } else { "many" };
    chunk(&format!(
        r#"{mark}{}<word begin="{position_ms}" dur="450">{word}</word>
        <viseme refId="PP" begin="{position_ms}" dur="80"/><viseme refId="aa" begin="{vowel_ms}" dur="400"/>"#,
        encoded(&bytes)
    ))
}

/// What comes of one turn. Times are milliseconds after its first chunk was sent.
#[derive(Debug, Default)]
struct Turn {
    mark_ms: f64,
    sound_ms: Option<f64>,
    closure_ms: Option<f64>,
    has_subtitle_at_end: bool,
    heap_bytes: isize,
    reserved_bytes: usize,
}

struct Sender {
    player: Player,
    mixer: BufferOutput,
    /// The stage's milliseconds in one of its own.
    pace: f64,
    position_ms: u32,
}

impl Sender {
    fn new(pace: f64) -> Sender {
        let mut player = Player::seeded(0, false);
        player.send(&(command(r#"type="hello" subscribe="words""#) + &ada("d", OPEN)));
        Sender { player, mixer: BufferOutput::new(), pace, position_ms: 0 }
    }

    /// Nothing is sent for `stall_ms`, and then all that has piled up.
    fn play_a_turn(&mut self, stall_ms: f64) -> Turn {
        let (start_ms, mut turn) = (f64::from(self.position_ms) * self.pace, Turn::default());
        let (end_ms, next_position_ms) = (start_ms + f64::from(TURN_MS) * self.pace, self.position_ms + TURN_MS);
        while self.player.frame.time_ms < end_ms - 1e-3 {
            let now_ms = self.player.frame.time_ms;
            let due_ms = |position_ms: u32| (f64::from(position_ms) * self.pace).max(start_ms + stall_ms);
            while self.position_ms < next_position_ms && due_ms(self.position_ms) <= now_ms + 1e-3 {
                self.player.send(&chunk_at(self.position_ms));
                self.position_ms += CHUNK_MS;
            }
            let step_ms = if turn.closure_ms.is_none() { 5.0 } else { 1000.0 };
            let next_ms = due_ms(self.position_ms).min(now_ms + step_ms);
            self.player.scheduler.run_until(next_ms);
            for direction in self.player.scheduler.drain_directions() {
                direction.cue(|cue| self.mixer.cue(cue));
                self.player.stage.direct(direction);
            }
            self.player.frame_at(next_ms);
            let onset = self.mixer.mix_until(next_ms).iter().position(|sample| sample.abs() > 0.05);
            turn.sound_ms = turn.sound_ms.or(onset.map(|index| now_ms + index as f64 / 96.0 - start_ms));
            if self.player.first().visemes().any(|(viseme, weight)| viseme == Viseme::Pp && weight > 0.5) {
                turn.closure_ms.get_or_insert(next_ms - start_ms);
            }
        }
        for event in self.player.events() {
            match event.kind {
                EventKind::Progress { point: Point::Mark(_), .. } => turn.mark_ms = event.time_ms - start_ms,
                EventKind::Failed(_) | EventKind::Warning(_) | EventKind::Finished => panic!("{event:?}"),
                _ => {}
            }
        }
        turn.has_subtitle_at_end = !self.player.frame.subtitles.is_empty();
        Turn { heap_bytes: heap_bytes(), reserved_bytes: self.player.scheduler.hub().budget().used(), ..turn }
    }
}

#[track_caller]
fn assert_is_in_step(turn: &Turn) {
    let (sound_ms, closure_ms) = (turn.sound_ms.unwrap(), turn.closure_ms.unwrap());
    assert!((sound_ms - turn.mark_ms).abs() < 1.0 && (25.0..45.0).contains(&(sound_ms - closure_ms)), "{turn:?}");
}

/// `PML_STREAM_MINUTES` makes it longer, and `--nocapture` shows its figures.
#[test]
fn a_stream_keeps_its_size_and_its_step_though_the_senders_clock_is_off() {
    let minutes = std::env::var("PML_STREAM_MINUTES").map_or(4, |text| text.parse().unwrap());
    // Left alone, either would be off by 20 ms a turn.
    for pace in [0.998, 1.002] {
        let (mut sender, mut turns) = (Sender::new(pace), Vec::with_capacity(6 * minutes));
        for _ in 0..6 * minutes {
            turns.push(sender.play_a_turn(0.0));
        }
        for turn in &turns[2..] {
            assert_is_in_step(turn);
            assert!((30.0..150.0).contains(&turn.mark_ms) && !turn.has_subtitle_at_end, "{pace}: {turn:?}");
        }
        let least = |turns: &[Turn], bytes: fn(&Turn) -> isize| turns.iter().map(bytes).min().unwrap();
        let [heap, reserved] = [|it: &Turn| it.heap_bytes, |it: &Turn| it.reserved_bytes as isize]
            .map(|bytes| [&turns[12..18], &turns[turns.len() - 6..]].map(|turns| least(turns, bytes)));
        let delays = || turns.iter().map(|turn| turn.mark_ms);
        let delays = delays().fold(f64::MAX, f64::min)..delays().fold(0.0, f64::max);
        println!("pace {pace}: delay {delays:.0?} ms, heap {heap:?}, reserved {reserved:?} bytes");
        // Only the text for `spoken` grows, up to its limit.
        let text_bytes = (400 * minutes as isize).min(45_000);
        assert!(heap[1] - heap[0] < 3000 + text_bytes && reserved[1] <= reserved[0], "{heap:?} {reserved:?}");

        sender.player.send(&command(r#"type="stop""#));
        let Some(EventKind::Stopped { spoken, spoken_ms }) = sender.player.events().last().map(|it| it.kind) else {
            panic!("it has not stopped")
        };
        assert!(sender.position_ms - spoken_ms < 150 && spoken.ends_with("more. many many many many many more."));
        assert!(spoken.len().abs_diff((31 * turns.len()).min(20_000)) < 300, "{}", spoken.len());
    }
}

#[test]
fn the_delay_that_a_stall_leaves_is_made_up_in_silence() {
    let mut sender = Sender::new(1.0);
    let turns = [0.0, 2000.0, 0.0, 0.0, 0.0, 0.0].map(|stall_ms| sender.play_a_turn(stall_ms));
    assert_eq!([turns[0].mark_ms, turns[1].mark_ms], [100.0, 2100.0]);
    assert!((80.0..=120.0).contains(&turns[5].mark_ms), "{turns:?}");
    assert_is_in_step(&turns[5]);
}

#[test]
fn what_lasts_as_long_as_a_stream_outlasts_a_day() {
    let mut player = Player::still();
    let around = r#"<animate alignTo="s" alignType="equals"><face refId="smile"/></animate>
        <animate id="n" alignTo="s" alignType="metBy"><gesture refId="nod"/></animate>"#;
    player.send(
        &(command(r#"type="hello" subscribe="actions""#) + &ada("d", &(OPEN.to_owned() + around)) + &chunk_at(0)),
    );
    // For 30 hours.
    for _ in 0..30 * 144 {
        player.step(25_000.0);
        player.send(&chunk(""));
    }
    assert!(player.first().playing().eq(["smile"]));
    player.send(&last(&encoded(&[0; 1600])));
    player.run(4000.0);
    let events: Vec<_> = player.events().collect();
    let is_nod =
        |kind: &EventKind| matches!(kind, EventKind::Progress { action, point: Point::Start } if &**action == "n");
    assert_eq!(events.iter().find(|it| is_nod(&it.kind)).map(|it| it.time_ms), Some(30.0 * 3_600_000.0 + 200.0));
    assert!(events.last().unwrap().kind == EventKind::Finished && player.first().playing().next().is_none());
    assert!(!events.iter().any(|it| matches!(it.kind, EventKind::Warning(_))), "{events:?}");
}

#[test]
fn in_silence_the_character_rests_and_listens() {
    let mut player = Player::seeded(0, false);
    player.send(&(command(r#"type="hello" subscribe="minds""#) + &ada("d", OPEN)));
    let mut position_ms = 0;
    let mut play = |player: &mut Player, dur_ms: u32, is_silent: bool| {
        let mut names = BTreeSet::new();
        for _ in 0..dur_ms / CHUNK_MS {
            player.send(&chunk_at(if is_silent { SPEECH_MS } else { position_ms }));
            position_ms += CHUNK_MS;
            player.step(CHUNK_MS.into());
            names.extend(player.first().playing().map(String::from));
        }
        let state = |kind| match kind {
            EventKind::Fact { name, value } if name == "Ada.state" => Some(value),
            _ => None,
        };
        (names, Vec::from_iter(player.events().filter_map(|it| state(it.kind))))
    };
    assert_eq!(play(&mut player, TURN_MS, false).1, ["CF", "CA", "CF"]);
    player.send(r#"<message><fact refId="user" value="speaking"/></message>"#);
    let (names, _) = play(&mut player, 2 * TURN_MS, true);
    assert!(!names.is_empty() && names.iter().all(|name| name.starts_with("nod") || name == "tilt"), "{names:?}");
    player.send(r#"<message><fact refId="user" value="silent"/></message>"#);
    assert_eq!(play(&mut player, SPEECH_MS, false).1, ["CA"]);
}
