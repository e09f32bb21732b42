//! How near the gestures from sound alone fall to the stressed vowels of human speech. `--nocapture` shows the figures.

use std::ops::Range;

use pml_encoder::Origin;
use pml_schema::Document;

use super::accents::{Stroke, strokes};
use crate::shared::chunks::{chunk, encoded, last};
use crate::shared::{ada, corpus, speak};
use crate::support::{Player, encoder};

const SPEAKERS: [&str; 4] = ["arctic-slt", "ls27", "ls3005", "ls3331"];
/// A stroke is meant to come this long before its vowel, and counts if it is off by no more than the second.
const LEAD_MS: f64 = 40.0;
const NEAR_MS: f64 = 80.0;
const CHUNK_MS: usize = 100;

struct Labels {
    text: String,
    speech: Vec<Range<u32>>,
    /// When each stressed vowel begins. It is the one that the embedded voice stresses in the same words.
    stresses: Vec<u32>,
}

fn is_vowel(phone: &str) -> bool {
    phone.to_lowercase().starts_with(['a', 'e', 'i', 'o', 'u'])
}

fn labels(speaker: &str) -> Labels {
    let table = std::fs::read_to_string(corpus(&format!("speech/dev/{speaker}.tsv"))).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let time = |row: &Vec<&str>| row[0].parse::<u32>().unwrap()..row[1].parse().unwrap();
    let words: Vec<_> = rows.chunk_by(|a, b| a[3] == b[3]).filter(|rows| !rows[0][3].is_empty()).collect();
    let text = words.iter().map(|rows| rows[0][3]).collect::<Vec<_>>().join(" ");
    let Some(Document::Actions(actions)) =
        pml_schema::read("in", ada("d", &speak(&text)).as_bytes()).remove(0).document
    else {
        panic!("{text}")
    };
    let plan = encoder().encode(&actions, &Origin::folder(".")).value.unwrap().plan;
    let said = plan.actions[0].kind.speech().unwrap();
    assert_eq!(said.words.len(), words.len());
    let (mut vowels, mut end_ms) = (Vec::new(), 0);
    for phoneme in &said.phonemes {
        vowels.extend(is_vowel(&phoneme.id).then_some((end_ms, phoneme.stressed)));
        end_ms += phoneme.dur_ms;
    }
    let mut stresses = Vec::new();
    for (rows, word) in words.iter().zip(&said.words) {
        let own = vowels.iter().filter(|(begin_ms, _)| (word.begin_ms..word.end_ms).contains(begin_ms));
        let heard = rows.iter().filter(|row| is_vowel(row[2]));
        stresses.extend(heard.zip(own).filter(|(_, (_, is_stressed))| *is_stressed).map(|(row, _)| time(row).start));
    }
    Labels { text, speech: rows.iter().filter(|row| row[2] != "SIL").map(time).collect(), stresses }
}

/// `wait_ms` lies between two chunks. Without it the sound is a file.
fn play(speaker: &str, wait_ms: Option<f64>, text: &str) -> Vec<Stroke> {
    let (mut player, origin) = (Player::still(), Origin::folder(corpus("speech/dev")));
    let Some(wait_ms) = wait_ms else {
        let speak = format!(r#"<speak gestures="auto"><audio src="{speaker}.opus"/></speak>"#);
        player.client.submit(pml_schema::read("in", ada("d", &speak).as_bytes()).remove(0), &origin);
        player.scheduler.run_until(0.0);
        return strokes(player, 0.0);
    };
    let sound = origin.find(&format!("{speaker}.opus"), |_| None).unwrap().read_sound().unwrap();
    let audio = r#"<audio format="float32" rate="48000"/>"#;
    player.send(&ada("d", &format!(r#"<speak id="s" open="true" gestures="auto"><text>{text}</text>{audio}</speak>"#)));
    for samples in sound.mono.chunks(48 * CHUNK_MS) {
        player.send(&chunk(&encoded(&samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>())));
        player.frame.time_ms += wait_ms;
        player.scheduler.run_until(player.frame.time_ms);
    }
    player.send(&last(""));
    strokes(player, 100.0)
}

#[test]
#[ignore = "needs the corpus"]
fn strokes_fall_on_stressed_vowels_far_more_often_than_by_chance() {
    let all = SPEAKERS.map(labels);
    let is_near =
        |labels: &Labels, time_ms: f64| labels.stresses.iter().any(|&ms| (f64::from(ms) - time_ms).abs() <= NEAR_MS);
    let share = |hits: &[bool]| 100 * hits.iter().filter(|&&is_hit| is_hit).count() / hits.len().max(1);
    let moments = |labels: &Labels| {
        Vec::from_iter(labels.speech.iter().cloned().flatten().step_by(10).map(|ms| is_near(labels, ms.into())))
    };
    let at_random = all.each_ref().map(moments).concat();
    let (chance, minutes) = (share(&at_random), at_random.len() as f64 / 6000.0);
    println!("by chance: {chance}% in {minutes:.1} minutes of speech");
    // A sender that keeps the pace leaves no time to prepare, so only its number of beats is checked.
    let well = 3 * chance / 2;
    for (name, wait_ms, has_text, least) in [
        ("file", None, false, well),
        ("ahead", Some(25.0), false, well),
        ("at pace", Some(100.0), false, 0),
        ("at pace with text", Some(100.0), true, 0),
    ] {
        let (mut hits, mut in_speech) = ([Vec::new(), Vec::new()], Vec::new());
        for (speaker, labels) in SPEAKERS.iter().zip(&all) {
            for stroke in play(speaker, wait_ms, if has_text { &labels.text } else { "" }) {
                let time_ms = stroke.stroke_ms + LEAD_MS;
                hits[usize::from(stroke.is_beat)].push(is_near(labels, time_ms));
                in_speech.push(labels.speech.iter().any(|span| span.contains(&(time_ms as u32))));
            }
        }
        let [(nods, nods_near), (beats, beats_near)] = hits.map(|hits| (hits.len() as f64 / minutes, share(&hits)));
        let in_speech = share(&in_speech);
        println!(
            "{name}: {beats:.0} beats a minute, {beats_near}% near; {nods:.0} nods, {nods_near}% near; {in_speech}% in speech"
        );
        assert!((20.0..60.0).contains(&beats) && beats_near >= least && nods_near >= least);
    }
}
