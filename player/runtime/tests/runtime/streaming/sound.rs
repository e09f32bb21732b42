//! Samples in chunks.

use super::{Played, wait};
use crate::shared::chunks::{OPEN, OPEN_SOUND, RATE, chunk, encoded, last, peak, roughness, tone};
use crate::shared::{ada, command, speak};
use crate::support::Player;

fn word(text: &str, begin_ms: u32) -> String {
    format!(r#"<word begin="{begin_ms}" dur="300">{text}</word>"#)
}

#[test]
fn sound_cut_anywhere_plays_without_a_seam() {
    let bytes = tone(12_000);
    // In the middle of samples, in the middle of base64's groups, and into more pieces than the mixer gets at once.
    let by_bytes: String = bytes.chunks(1901).map(|it| chunk(&encoded(it))).collect();
    let by_letters: String =
        encoded(&bytes).as_bytes().chunks(7001).map(|it| chunk(str::from_utf8(it).unwrap())).collect();
    for chunks in [by_bytes, by_letters] {
        let played = Played::of(&(ada("d", OPEN_SOUND) + &chunks + &last("")));
        assert_eq!((played.time_ms("s:start"), played.time_ms("s:end")), (100, 12_100));
        let body = &played.sound[110 * 48..12_090 * 48];
        assert!(body.chunks(480).all(|part| peak(part) > 0.2) && roughness(body) < 1e-3, "{}", roughness(body));
    }
}

#[test]
fn a_sender_that_keeps_the_pace_may_be_late_and_a_stop_fades_across_pieces() {
    let (bytes, mut input) = (tone(2000), ada("d", OPEN_SOUND));
    for (index, part) in bytes.chunks(2 * RATE / 25).enumerate() {
        input += &(chunk(&encoded(part)) + &wait(if index % 2 == 0 { 75 } else { 5 }));
    }
    let played = Played::of(&[input, wait(5), command(r#"type="stop""#), wait(300), last("")].concat());
    assert!(roughness(&played.sound[110 * 48..2100 * 48]) < 2e-3);
    assert!(played.peak(1990, 2005) > 0.2 && played.peak(2070, 2300) == 0.0);
}

#[test]
fn timings_follow_the_sound_across_a_dry_spell() {
    let visemes = r#"<viseme refId="PP" begin="200" dur="200"/><viseme refId="aa" begin="1200" dur="400"/>"#;
    let first =
        [encoded(&tone(1000)), word("One,", 100), word("two", 600), word("three.", 1200), visemes.into()].concat();
    let second = encoded(&tone(2000)) + &word("Four", 2200);
    let input = [
        ada("d", OPEN_SOUND),
        chunk(&first),
        wait(3000),
        chunk(&second),
        wait(1000),
        command(r#"type="stop""#),
        last(""),
    ];
    let played = Played::of(&input.concat());
    assert_eq!(["s:word1", "s:word2", "s:word3"].map(|it| played.time_ms(it)), [200, 700, 3300]);
    let weight = |time_ms, name| played.trace.at("Ada", time_ms).weight("visemes", name);
    assert!(weight(380.0, "PP") > 0.9 && weight(3440.0, "aa") > 0.5 && played.mouth(800, 3000) == 0.0);
    assert_eq!(played.reply("stopped d").text, "One, two three.");
    assert!(played.subtitles.contains(&(100, 1100, "One, two".into())), "{:?}", played.subtitles);
    assert!(played.lines.concat().contains(r#"spokenMs="1900""#));
}

#[test]
fn bare_speech_moves_the_lips_as_its_text_would() {
    let spoken = Played::of(&ada("d", &speak("See the moon, see the sea. Father saw us all.")));
    let bytes: Vec<u8> = spoken.sound.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()).collect();
    let chunks: String = bytes.chunks(9600).map(|it| chunk(&encoded(it))).collect();
    let played = Played::of(&(ada("d", &OPEN_SOUND.replace("22050", "48000")) + &chunks + &last("")));
    let strongest = |played: &Played, time_ms: f64| {
        let visemes = played.trace.at("Ada", time_ms).fields["visemes"].as_object().unwrap().clone();
        visemes.into_iter().max_by(|a, b| a.1.as_f64().unwrap().total_cmp(&b.1.as_f64().unwrap())).map(|(name, _)| name)
    };
    let times = (0..spoken.time_ms("s:end")).step_by(20).map(|time_ms| time_ms as f64);
    let same =
        times.clone().filter(|&time_ms| strongest(&spoken, time_ms) == strongest(&played, time_ms + 100.0)).count();
    assert!(2 * same > times.clone().count(), "{same} of {}", times.count());
}

#[test]
fn what_does_not_fit_fails_the_document_and_says_why() {
    let sound = encoded(&tone(500));
    for (speak, content, cause) in [
        (OPEN_SOUND, "not base64!".into(), "not valid base64"),
        (OPEN_SOUND, encoded(b"RIFF....WAVEfmt "), "WAV header"),
        (OPEN_SOUND, encoded(b"ID3\x04\0\0\0\0\0\0"), "MP3 header"),
        (OPEN_SOUND, sound.clone() + r#"<viseme refId="aa" begin="0.25" dur="0.2"/>"#, "times are in milliseconds"),
        (OPEN_SOUND, sound.clone() + r#"<word begin="0.1" dur="0.4">Hi</word>"#, "times are in milliseconds"),
        (&OPEN_SOUND.replace("open=", r#"pitch="low" open="#), sound.clone(), "`pitch` shapes only synthesised"),
        (
            OPEN_SOUND,
            sound.clone() + &word("late", 900),
            "lasts 500 ms at 22050 samples a second, but its words end at 1200 ms",
        ),
        (OPEN_SOUND, sound.clone() + &word("b", 200) + &word("a", 0), "the word `a` begins at 0 ms"),
        (OPEN_SOUND, sound.clone() + r#"<viseme refId="zz" begin="0" dur="9"/>"#, "`zz` is no viseme"),
        (OPEN, word("a", 0), "no `<audio format>`"),
        (
            r#"<speak id="s" open="true"><audio format="pcm16"/></speak>"#,
            sound.clone(),
            "needs a `format` and a `rate`",
        ),
        (r#"<speak id="s"><text>Hi</text><audio format="pcm16" rate="8000"/></speak>"#, sound, "open=\"true\""),
    ] {
        let last = Player::still().play(&(ada("d", speak) + &last(&content)), 60.0, None).replies.pop().unwrap();
        assert!(last.summary == "failed d" && last.text.contains(cause), "{cause}: {last:?}");
    }
}

#[test]
fn compressed_sound_plays_at_its_own_rate_with_azures_visemes() {
    let seeds: [(&str, usize, &[u8]); 3] = [
        ("mp3", 50, include_bytes!("../../../../../fuzz/seeds/tone.mp3")),
        ("opus", 100, include_bytes!("../../../../../fuzz/seeds/tone.opus")),
        ("opus", 100, include_bytes!("../../../../../fuzz/seeds/tone.webm")),
    ];
    for (format, dur_ms, file) in seeds {
        let speak = format!(r#"<speak id="s" open="true"><audio format="{format}"/></speak>"#);
        let letters = encoded(&file.repeat(500 / dur_ms));
        let chunks: String = letters.as_bytes().chunks(3).map(|it| chunk(str::from_utf8(it).unwrap())).collect();
        let visemes = chunk(r#"<viseme refId="21" begin="100" dur="200"/>"#);
        let played = Played::of(&[ada("d", &speak), visemes, chunks, last("")].concat());
        assert_eq!(played.time_ms("s:end") - played.time_ms("s:start"), 500, "{format}");
        assert!(peak(&played.sound) > 0.05 && played.trace.at("Ada", 300.0).weight("visemes", "PP") > 0.9);
    }
}

#[test]
fn each_chunk_of_bare_opus_is_a_packet_with_or_without_padding() {
    // 20 ms of silence, as WebRTC sends it, and the same with a byte more.
    let chunks = [chunk("+P/+"), chunk("+P/+AA"), chunk("+P/+AA==")].concat().repeat(10);
    let speak = r#"<speak id="s" open="true"><audio format="opus"/></speak>"#;
    let played = Played::of(&[ada("d", speak), chunks, last("")].concat());
    assert_eq!(played.time_ms("s:end") - played.time_ms("s:start"), 594, "600 ms less the encoder's delay");
}

#[test]
fn a_silent_volume_leaves_the_lips_moving() {
    let content = last(&(encoded(&tone(500)) + r#"<viseme refId="aa" begin="0" dur="500"/>"#));
    let played = Played::of(&(ada("d", &OPEN_SOUND.replace("open=", r#"volume="silent" open="#)) + &content));
    assert!(peak(&played.sound) == 0.0 && played.mouth(200, 500) > 0.3);
}
