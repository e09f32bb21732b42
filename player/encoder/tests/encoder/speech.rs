//! Synthesised and recorded speech.

use tempfile::TempDir;

use crate::*;

fn phonemes(encoded: &Encoded) -> String {
    speech(encoded, 0).phonemes.iter().map(|it| &*it.id).filter(|id| *id != "sil").collect::<Vec<_>>().join(" ")
}

#[test]
fn a_speech_gains_phonemes_that_fill_it() {
    let encoded = encode("<speak>My name.</speak>");
    let (it, dur) = (speech(&encoded, 0), encoded.plan.duration_ms());
    assert_eq!(phonemes(&encoded), "m ay n ey m");
    assert_eq!(it.phonemes.iter().map(|it| it.dur_ms).sum::<u32>(), dur);
    assert_has(&encoded.document.to_xml(), &format!(r#"<audio src="tts:" dur="{dur}">"#));
    assert_eq!(encode("<speak><text/></speak>").plan.duration_ms(), 0);
}

#[test]
fn a_pronunciation_changes_the_sound_and_not_the_subtitle() {
    let mut session = Session::new();
    session.define(r#"<character id="Ada"><pronounce word="Mei" as="may"/></character>"#);
    let encoded = session.encode(&of("Ada", "<speak>MEI!</speak>"));
    assert_eq!((&*phonemes(&encoded), &*speech(&encoded, 0).text), ("m ey", "MEI!"));
}

#[test]
fn a_speech_overrides_the_levels_of_its_voice() {
    let dur = |session: &mut Session, attributes: &str| {
        session.encode(&of("Ada", &format!("<speak {attributes}>Good morning to you.</speak>"))).plan.duration_ms()
    };
    let mut session = Session::new();
    let usual = dur(&mut session, "");
    session.define(r#"<character id="Ada"><voice refId="femaleVoice1" rate="x-slow"/></character>"#);
    assert_has(&session.warnings[0], "there is no voice `femaleVoice1`, so `ada` speaks instead");
    assert!(dur(&mut session, "") > usual * 13 / 10 && dur(&mut session, r#"rate="+50%""#) < usual * 8 / 10);
    assert_eq!(dur(&mut session, r#"rate="default""#), usual);
}

#[test]
fn one_voice_can_be_given_to_everyone() {
    let options = |voice: &str| {
        let mut options = Options::default();
        options.voice = Some(voice.into());
        options
    };
    let sound = |voice, member| {
        let encoded = Session::with(options(voice), Path::new(".")).encode(&of(member, "<speak>Hello.</speak>"));
        speech(&encoded, 0).sound.samples.clone()
    };
    assert!(sound("ben", "Ada") == sound("builtin", "Ben") && sound("ben", "Ada") != sound("builtin", "Ada"));
    assert_has(&Encoder::new(options("benn")).err().unwrap().to_string(), "did you mean `ben`?");
}

#[test]
fn automatic_gestures_come_only_when_asked_for() {
    let count = |attributes: &str| {
        let encoded =
            encode(&format!("<speak {attributes}>Hello! This is a very important day for all of us.</speak>"));
        speech(&encoded, 0).accompaniment.len()
    };
    assert!(count("") == 0 && count(r#"gestures="auto""#) > 1);
}

#[test]
fn saved_speech_plays_from_its_file_with_the_same_timings() {
    let (folder, mut options) = (TempDir::new().unwrap(), Options::default());
    options.audio_dir = Some(folder.path().into());
    let mut session = Session::with(options, folder.path());
    let words = r#"<speak id="../s">Well, <mark id="m"/>hello.<break dur="300"/> Again.</speak>"#;
    session.error(&of("Ada", &format!(r#"{words}<complexion refId="green"/>"#)));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "a failed document writes nothing");
    let first = session.encode(&of("Ada", words));
    let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().file_name();
    assert_has(&first.document.to_xml(), file.to_str().unwrap());
    let second = Session::new().encode(&first.document.to_xml());
    let (first, second) = (speech(&first, 0), speech(&second, 0));
    assert_eq!((&first.phonemes, &first.words, &first.marks), (&second.phonemes, &second.words, &second.marks));
    assert!(first.sound.samples.iter().zip(&*second.sound.samples).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn a_recording_gets_timings_from_whatever_is_given() {
    let folder = TempDir::new().unwrap();
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut writer = hound::WavWriter::create(folder.path().join("a.wav"), spec).unwrap();
    // Two seconds, of which 400 to 1600 ms sound.
    let sample = |index: i16| if (3200..12_800).contains(&index) { index % 40 * 400 - 8000 } else { 0 };
    (0..16_000).for_each(|index| writer.write_sample(sample(index)).unwrap());
    writer.finalize().unwrap();
    let mut session = Session::with(Options::default(), folder.path());
    let mut timed = |content: &str| {
        let encoded = session.encode(&of("Ada", &format!("<speak>{content}</speak>")));
        assert_eq!(encoded.plan.duration_ms(), 2000);
        encoded
    };
    let lengths = |encoded: &Encoded| speech(encoded, 0).phonemes.iter().map(|it| it.dur_ms).collect::<Vec<_>>();

    let bare = timed(r#"<audio src="a.wav"/>"#);
    assert_eq!((&*phonemes(&bare), lengths(&bare)), ("aa", vec![400, 1200, 400]));
    let with_text = timed(r#"<text>My name.</text><audio src="a.wav"/>"#);
    let words = &speech(&with_text, 0).words;
    assert_eq!((&*phonemes(&with_text), words[0].begin_ms, words[1].end_ms), ("m ay n ey m", 400, 1600));
    let given = timed(r#"<audio src="a.wav"><phoneme refId="M" dur="500"/><phoneme refId="AA1" dur="900"/></audio>"#);
    assert_eq!((&*phonemes(&given), lengths(&given)), ("m aa", vec![500, 900, 600]));

    for (audio, expected) in [
        (
            r#"<audio src="a.wav"><phoneme refId="m" dur="3000"/></audio>"#,
            "lasts 2000 ms, but its phonemes add up to 3000",
        ),
        (r#"<audio src="a.wav"><phoneme refId="q" dur="30"/></audio>"#, "`q` is not an ARPAbet phoneme"),
        (r#"<audio src="b.wav"/>"#, "there is no file `b.wav`"),
        (r#"<audio src="tts:"/>"#, "no `<text>`"),
    ] {
        assert_has(&session.error(&of("Ada", &format!("<speak>{audio}</speak>"))), expected);
    }
}
