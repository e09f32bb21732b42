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
    let options = |voice: &str| Options { voice: Some(voice.into()), ..Options::default() };
    let sound = |voice, member| {
        let encoded = Session::with(options(voice), Path::new(".")).encode(&of(member, "<speak>Hello.</speak>"));
        speech(&encoded, 0).sound.samples.to_vec()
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
    assert!(first.sound.samples.to_vec().iter().zip(second.sound.samples.to_vec()).all(|(a, b)| (a - b).abs() < 1e-3));
}

/// A session beside `a.wav`, in which Mei says "My name ... is Bob Martin, you see" with a long pause; and its truth.
fn with_recording() -> (TempDir, Session, Encoded) {
    let (folder, mut options) = (TempDir::new().unwrap(), Options::default());
    options.audio_dir = Some(folder.path().into());
    let words = r#"<speak rate="slow"><break dur="400"/>My name <break dur="900"/> is Bob Martin, you see.</speak>"#;
    let truth = Session::with(options, folder.path()).encode(&of("Mei", words));
    std::fs::rename(folder.path().read_dir().unwrap().next().unwrap().unwrap().path(), folder.path().join("a.wav"))
        .unwrap();
    let session = Session::with(Options::default(), folder.path());
    (folder, session, truth)
}

#[test]
fn a_recording_gets_timings_from_whatever_is_given() {
    let (_folder, mut session, truth) = with_recording();
    let mut timed = |text: &str, timings: &str| {
        let encoded =
            session.encode(&of("Ada", &format!(r#"<speak>{text}<audio src="a.wav">{timings}</audio></speak>"#)));
        assert_eq!(speech(&encoded, 0).phonemes.iter().map(|it| it.dur_ms).sum::<u32>(), truth.plan.duration_ms());
        assert_eq!(session.encode(&encoded.document.to_xml()).document.to_xml(), encoded.document.to_xml());
        encoded
    };
    let times =
        |encoded: &Encoded| speech(encoded, 0).words.iter().map(|it| (it.begin_ms, it.end_ms)).collect::<Vec<_>>();
    let is_near = |encoded: &Encoded, within_ms: u32| {
        times(encoded).len() == 7
            && times(encoded).iter().zip(times(&truth)).all(|(a, b)| a.0.abs_diff(b.0) <= within_ms)
    };
    let (text, true_speech) = (r#"<text>My name <mark id="m"/>is Bob Martin, you see.</text>"#, speech(&truth, 0));

    let bare = timed("", "");
    assert!(
        speech(&bare, 0).phonemes[0].dur_ms.abs_diff(400) < 60 && phonemes(&bare).contains("b aa b"),
        "{}",
        phonemes(&bare)
    );

    let with_text = timed(text, "");
    assert!(phonemes(&with_text) == phonemes(&truth) && is_near(&with_text, 80), "{:?}", times(&with_text));
    assert_eq!(speech(&with_text, 0).marks[0].time_ms, times(&with_text)[2].0);

    let word = |it: &pml_messages::Word| {
        let (name, dur) = (&true_speech.text[it.span.clone()], it.end_ms - it.begin_ms);
        format!(r#"<word begin="{}" dur="{dur}">{name}</word>"#, it.begin_ms)
    };
    let words: String = true_speech.words.iter().map(word).collect();
    let words_alone = timed("", &words);
    assert_eq!((times(&words_alone), &*speech(&words_alone, 0).text), (times(&truth), "My name is Bob Martin you see"));
    assert!(is_near(&timed(text, &words.replace("Bob", "Robert")), 20));

    // From another engine, which has no "r" in "Martin" and writes capitals.
    let phoneme = |it: &pml_messages::Phoneme| {
        format!(r#"<phoneme refId="{}" dur="{}"/>"#, it.id.replace('r', "aa").to_uppercase(), it.dur_ms)
    };
    let given = timed(text, &true_speech.phonemes.iter().map(phoneme).collect::<String>());
    assert_eq!((phonemes(&given), times(&given)), (phonemes(&truth).replace('r', "aa"), times(&truth)));
}

#[test]
fn visemes_beside_a_recording_move_the_lips_as_far_as_they_go() {
    let (_folder, mut session, _) = with_recording();
    let visemes = r#"<viseme refId="A" begin="100" dur="150"/><viseme refId="F" begin="200" dur="300"/>"#;
    let encoded = session.encode(&of("Ada", &format!(r#"<speak><audio src="a.wav">{visemes}</audio></speak>"#)));
    let shown: Vec<_> = speech(&encoded, 0).phonemes.iter().map(|it| (&*it.id, it.dur_ms)).collect();
    assert_eq!(shown[..3], [("sil", 100), ("p", 100), ("uw", 300)]);
    assert!(shown.len() > 10, "the rest is heard in the sound: {shown:?}");
    assert_eq!(session.encode(&encoded.document.to_xml()).document.to_xml(), encoded.document.to_xml());
}

#[test]
fn timings_that_do_not_fit_their_recording_are_refused() {
    let (_folder, mut session, _) = with_recording();
    let word = |begin: u32, name: &str| format!(r#"<word begin="{begin}" dur="300">{name}</word>"#);
    for (timings, expected) in [
        (r#"<phoneme refId="m" dur="9000"/>"#.into(), "ms, but its phonemes add up to 9000 ms"),
        (r#"<phoneme refId="m" dur="3"/>"#.into(), "add up to 3 ms, and it goes on speaking"),
        (r#"<phoneme refId="q" dur="3000"/>"#.into(), "`q` is not an ARPAbet phoneme"),
        (r#"<viseme refId="22" begin="0" dur="90"/>"#.into(), "`22` is no viseme"),
        (r#"<viseme refId="X" begin="9000" dur="90"/>"#.into(), "its visemes end at 9090 ms"),
        (r#"<viseme refId="X" begin="0" dur="1"/><viseme refId="A" begin="1" dur="2"/>"#.into(), "visemes end at 3 ms"),
        (word(9000, "name"), "its words end at 9300 ms"),
        (word(3000, "My") + &word(400, "name"), "the word `name` begins at 400 ms, before `My`"),
        (word(400, "Good") + &word(3000, "night"), "none of the timed words"),
    ] {
        let speak = format!(r#"<speak><text>My name.</text><audio src="a.wav">{timings}</audio></speak>"#);
        assert_has(&session.error(&of("Ada", &speak)), expected);
    }
    for (src, expected) in [("b.wav", "there is no file `b.wav`"), ("tts:", "no `<text>`")] {
        assert_has(&session.error(&of("Ada", &format!(r#"<speak><audio src="{src}"/></speak>"#))), expected);
    }
}

#[test]
fn a_recording_takes_its_volume_and_refuses_the_other_levels() {
    let (_folder, mut session, _) = with_recording();
    let own = |levels: &str| of("Ada", &format!(r#"<speak {levels}><audio src="a.wav"/></speak>"#));
    let [plain, soft, silent] =
        [r#"rate="medium""#, r#"volume="soft""#, r#"volume="silent""#].map(|it| session.encode(&own(it)));
    let peak = |it: &Encoded| speech(it, 0).sound.samples.to_vec().into_iter().fold(0.0, f32::max);
    assert_eq!([peak(&soft) / peak(&plain), peak(&silent)], [0.5, 0.0]);
    assert_eq!(phonemes(&silent), phonemes(&plain));
    for level in ["pitch", "range", "rate"] {
        assert_has(&session.error(&own(&format!(r#"{level}="80%""#))), &format!("`{level}` shapes only synthesised"));
    }
}

#[test]
fn a_kept_speech_does_not_get_its_levels_twice() {
    let (folder, mut options) = (TempDir::new().unwrap(), Options::default());
    options.audio_dir = Some(folder.path().into());
    let first =
        Session::with(options, folder.path()).encode(&of("Ada", r#"<speak volume="soft" rate="slow">Hi.</speak>"#));
    let again = Session::new().encode(&first.document.to_xml());
    let peak = |it: &Encoded| speech(it, 0).sound.samples.to_vec().into_iter().fold(0.0, f32::max);
    assert!((peak(&again) / peak(&first) - 1.0).abs() < 0.01);
}

/// The sounds of a text, without its pauses.
fn sounds(text: &str) -> String {
    let encoded = encode(&format!("<speak><text>{text}</text></speak>"));
    speech(&encoded, 0).phonemes.iter().map(|it| &*it.id).filter(|&id| id != "sil").collect::<Vec<_>>().join(" ")
}

#[test]
fn ssml_changes_what_is_said_and_how() {
    for (ssml, plain) in [
        (r#"Code <say-as interpret-as="characters">bus</say-as>."#, "Code B U S."),
        (r#"The <say-as interpret-as="ordinal">3</say-as> one."#, "The third one."),
        (r#"<sub alias="sequel">SQL</sub>'s end."#, "sequel's end."),
        (r#"A <phoneme alphabet="ipa" ph="kˈæt">dog</phoneme>."#, "A cat."),
        ("&lt;think&gt;No.&lt;/think&gt;It isn&amp;#x27;t <think>so</think>here.", "It isn't here."),
    ] {
        assert_eq!(sounds(ssml), sounds(plain), "{ssml}");
    }
    let lengths = |text: &str| {
        let encoded = encode(&format!("<speak>{text}</speak>"));
        speech(&encoded, 0).words.iter().map(|it| (it.end_ms - it.begin_ms) as f32).collect::<Vec<_>>()
    };
    let (plain, slow) = (lengths("Go slowly home."), lengths(r#"Go <prosody rate="50%">slowly</prosody> home."#));
    assert!((slow[1] / plain[1] - 2.0).abs() < 0.1 && (slow[2] / plain[2] - 1.0).abs() < 0.1, "{plain:?} {slow:?}");
}

#[test]
fn a_pause_follows_each_heading_and_each_item() {
    let encoded = encode("<speak>## Plan\n1. Find a film\n2. Watch it\n3. Stop</speak>");
    let speech = speech(&encoded, 0);
    let pauses = speech.words.windows(2).filter(|pair| pair[1].begin_ms - pair[0].end_ms > 300);
    assert_eq!(pauses.map(|pair| &speech.text[pair[0].span.clone()]).collect::<Vec<_>>(), ["Plan", "film", "it"]);
}

#[test]
fn emphasis_draws_a_beat() {
    for (id, marked) in ["<emphasis>was</emphasis>", "**was**", "*was*"].into_iter().cycle().take(12).enumerate() {
        let text = format!("The old painting in room {id} {marked} cleaned again yesterday.");
        let encoded = encode(&format!(r#"<speak gestures="auto">{text}</speak>"#));
        let (speech, word) = (speech(&encoded, 0), &speech(&encoded, 0).words[6]);
        let beats = speech.accompaniment.iter().filter(|it| it.animation.name.starts_with("beat"));
        let mut strokes = beats.map(|it| it.begin_ms + it.animation.phases.stroke);
        assert!(strokes.any(|ms| (word.begin_ms - 60..word.end_ms).contains(&ms)), "{text}");
    }
}

#[test]
fn faces_answer_to_the_everyday_words() {
    let words = ["happy", "sad", "angry", "afraid", "surprised", "neutral"];
    for (word, name) in words.into_iter().zip(["Joy", "Distress", "Anger", "Fear", "surprise", "Neutral"]) {
        let encoded = encode(&format!(r#"<animate><face refId="{word}"/></animate><speak>[{word}] Oh.</speak>"#));
        assert_eq!(
            [&*crate::animation(&encoded, 0).name, &*speech(&encoded, 1).accompaniment[0].animation.name],
            [name; 2]
        );
    }
}

#[test]
fn cues_on_one_word_go_together_unless_both_need_the_arms() {
    let encoded = encode(r#"<speak gestures="auto">Well then, all of you, [happy] [wave] [nod] [clap] hello.</speak>"#);
    let speech = speech(&encoded, 0);
    let strokes = |name: &str| {
        let own = speech.accompaniment.iter().filter(|it| &*it.animation.name == name);
        own.map(|it| it.begin_ms + it.animation.phases.stroke).collect::<Vec<_>>()
    };
    let word_ms = speech.words[5].begin_ms;
    assert_eq!(["Joy", "wave", "nod"].map(strokes), [[word_ms]; 3]);
    assert!(strokes("clap")[0] > word_ms + 1000);
}
