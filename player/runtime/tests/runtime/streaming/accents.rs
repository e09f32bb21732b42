//! Gestures from sound alone.

use std::f32::consts::TAU;

use pml_messages::ActionKind;
use pml_motion::{Animation, Role};
use pml_timeline::Order;

use crate::shared::ada;
use crate::shared::chunks::{chunk, encoded, last};
use crate::support::Player;

const RATE: usize = 8000;
const SYLLABLE_MS: usize = 250;
/// `A` is louder, higher and longer than `a`.
const SENTENCE: &str = "aaaAaaaaAaaAaa    ";
const SENTENCES: usize = 8;

fn syllables() -> impl Iterator<Item = (usize, char)> {
    (0..).step_by(SYLLABLE_MS).zip(SENTENCE.chars().cycle().take(SENTENCES * SENTENCE.len()))
}

fn hum(syllable: char) -> Vec<u8> {
    let (level, hertz, dur_ms) = match syllable {
        'A' => (16_000.0, 150.0, 180),
        'a' => (5000.0, 120.0, 70),
        _ => (0.0, 0.0, 0),
    };
    let sample = |index: usize| level * (TAU * hertz * index as f32 / RATE as f32).sin();
    let samples = (0..SYLLABLE_MS * RATE / 1000).map(|it| if it < dur_ms * RATE / 1000 { sample(it) } else { 0.0 });
    samples.flat_map(|sample| (sample as i16).to_le_bytes()).collect()
}

/// A gesture, with the positions in the sound at which it begins and has its stroke.
#[derive(Debug)]
pub struct Stroke {
    pub is_beat: bool,
    begin_ms: f64,
    pub stroke_ms: f64,
}

/// `viseme` stands for what is heard in each syllable, so that this does not depend on the recogniser.
fn streamed(levels: &str, viseme: &str, wait_ms: f64) -> Vec<Stroke> {
    let mut player = Player::still();
    let audio = format!(r#"<audio format="pcm16" rate="{RATE}"/>"#);
    player.send(&ada("d", &format!(r#"<speak id="s" open="true" gestures="auto" {levels}>{audio}</speak>"#)));
    for (begin_ms, syllable) in syllables() {
        let name = if syllable == ' ' { "sil" } else { viseme };
        let timing = format!(r#"<viseme refId="{name}" begin="{begin_ms}" dur="{SYLLABLE_MS}"/>"#);
        player.send(&chunk(&(encoded(&hum(syllable)) + &timing)));
        player.frame.time_ms += wait_ms;
        player.scheduler.run_until(player.frame.time_ms);
    }
    player.send(&last(""));
    strokes(player, 100.0)
}

/// Of all that is played. The sound begins at `sound_ms`.
pub fn strokes(mut player: Player, sound_ms: f64) -> Vec<Stroke> {
    player.scheduler.run_until(200_000.0);
    let mut strokes = Vec::new();
    for direction in player.scheduler.drain_directions() {
        let Order::Perform { plan, .. } = direction.order else { continue };
        for action in &plan.actions {
            let parts = match &action.kind {
                ActionKind::Animate(animation, _) => vec![(0, animation)],
                ActionKind::Speak(speech) => {
                    speech.accompaniment.iter().map(|it| (it.begin_ms, &it.animation)).collect()
                }
                _ => continue,
            };
            // A glance is timed to no accent, and a speaker of the usual expressiveness leaves some beats out.
            let is_stroke = |it: &Animation| {
                it.role != Role::Posture
                    && !it.name.starts_with("glance")
                    && it.threshold.is_some_and(|least| least < 1.0)
            };
            for (offset_ms, it) in parts.into_iter().filter(|(_, it)| is_stroke(it)) {
                let begin_ms = direction.time_ms + f64::from(action.begin_ms + offset_ms) - sound_ms;
                strokes.push(Stroke {
                    is_beat: it.is_loose,
                    begin_ms,
                    stroke_ms: begin_ms + f64::from(it.phases.stroke),
                });
            }
        }
    }
    strokes
}

/// How long after the last accent before it.
fn after_accent_ms(time_ms: f64) -> f64 {
    let accents = syllables().filter(|&(_, syllable)| syllable == 'A').map(|(begin_ms, _)| time_ms - begin_ms as f64);
    accents.filter(|&ms| ms >= 0.0).last().unwrap_or(f64::INFINITY)
}

#[track_caller]
fn assert_on_accents(strokes: &[Stroke]) {
    let beats = strokes.iter().filter(|it| it.is_beat).count();
    assert!(beats >= SENTENCES && strokes.len() - beats >= SENTENCES / 2, "{strokes:?}");
    assert!(strokes.iter().all(|it| after_accent_ms(it.stroke_ms + 70.0) < 70.0), "{strokes:?}");
}

#[test]
fn the_strokes_of_a_recording_fall_on_its_accents() {
    let folder = tempfile::tempdir().unwrap();
    let samples: Vec<u8> = syllables().flat_map(|(_, syllable)| hum(syllable)).collect();
    let header = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1F\0\0\x80\x3E\0\0\x02\0\x10\0data\0\0\0\0";
    std::fs::write(folder.path().join("a.wav"), [&header[..], &samples].concat()).unwrap();
    let recorded = |attributes: &str, phoneme: &str| {
        let audio = format!(r#"<phoneme refId="{phoneme}" dur="{}"/>"#, syllables().count() * SYLLABLE_MS);
        let speak = format!(r#"<speak {attributes}><audio src="a.wav">{audio}</audio></speak>"#);
        let mut player = Player::still();
        let reading = pml_schema::Reader::default().read_text("test", &ada("d", &speak)).remove(0);
        assert_eq!(player.client.submit(reading, &pml_encoder::Origin::folder(&folder)), []);
        player.scheduler.run_until(0.0);
        strokes(player, 0.0)
    };
    assert_on_accents(&recorded(r#"gestures="auto" volume="silent""#, "aa"));
    assert!(recorded("", "aa").is_empty() && recorded(r#"gestures="auto""#, "sil").is_empty());
}

#[test]
fn so_do_those_of_a_stream_that_is_ahead_of_its_sound() {
    assert_on_accents(&streamed(r#"volume="silent""#, "aa", 0.0));
    assert_on_accents(&streamed("", "aa", 60.0));
}

#[test]
fn a_stream_that_keeps_the_pace_has_beats_that_set_off_on_its_accents() {
    let strokes = streamed("", "aa", SYLLABLE_MS as f64);
    assert!(strokes.len() >= SENTENCES, "{strokes:?}");
    assert!(strokes.iter().all(|it| it.is_beat && after_accent_ms(it.begin_ms + 100.0) < 300.0), "{strokes:?}");
}

#[test]
fn what_is_no_speech_has_no_gestures() {
    assert!(streamed("", "sil", 0.0).is_empty());
}
