//! Piper voices: a toy one, and with `--ignored` Ada's and Ben's, from the folder that `PML_VOICES` names.

use pml_budget::Budget;
use pml_speech::Model;
use tempfile::TempDir;

use super::*;

pub fn with_toy(name: &str, language: &str) -> (TempDir, Synthesizer) {
    let folder = TempDir::new().unwrap();
    let deep = folder.path().join("en/toy");
    std::fs::create_dir_all(&deep).unwrap();
    std::fs::write(deep.join(format!("{name}.onnx")), toy::model()).unwrap();
    std::fs::write(deep.join(format!("{name}.onnx.json")), toy::settings(language)).unwrap();
    let synthesizer = Synthesizer::with_voices(vec![folder.path().into()]).unwrap();
    (folder, synthesizer)
}

pub fn named(name: &str) -> Voice {
    Voice { model: Model::Named(name.into()), ..Voice::default() }
}

pub fn with_real_voices() -> Synthesizer {
    let folder = std::env::var_os("PML_VOICES").expect("PML_VOICES names a folder with the voices");
    Synthesizer::with_voices(vec![folder.into()]).unwrap()
}

#[test]
fn a_speaker_has_its_neural_voice_only_where_that_is_installed() {
    let (_folder, synthesizer) = with_toy(Speaker::Ada.model(), "en");
    let rate = |voice: Voice| speak_with(&synthesizer, "Hello.", &voice).sound.rate;
    assert_eq!(rate(Voice::new(Speaker::Ada)), 22_050);
    assert_eq!(rate(Voice::new(Speaker::Ben)), 16_000);
    assert_eq!(rate(Voice { model: Model::Embedded, ..Voice::new(Speaker::Ada) }), 18_000);
    assert_eq!(synthesizer.load(&named("other")), Err(Error::NotInstalled("other".into())));
}

#[test]
fn a_child_speaks_higher_and_an_old_woman_lower_and_slower_than_the_voice_that_they_are_made_from() {
    let (_folder, synthesizer) = with_toy(Speaker::Ada.model(), "en");
    let say = |voice: Voice| speak_with(&synthesizer, SENTENCE, &voice);
    let ada = say(Voice::new(Speaker::Ada));
    for (speaker, pitch, length) in [(Speaker::Sam, 1.14, 0.98), (Speaker::Rosa, 0.9, 1.11)] {
        let aged = say(Voice::new(speaker));
        let ratios = [pitch_of(&aged) / pitch_of(&ada), aged.duration_ms as f32 / ada.duration_ms as f32];
        assert!((ratios[0] - pitch).abs() < 0.04 && (ratios[1] - length).abs() < 0.06, "{speaker:?}: {ratios:?}");
        assert_eq!(
            say(Voice { speaker, ..named(speaker.model()) }).sound.rate,
            ada.sound.rate,
            "by name it is as it is"
        );
    }
}

#[test]
fn the_seed_alone_decides_the_sound() {
    let say = |text: &str, seed| speak_with(&with_toy("toy", "en").1, text, &Voice { seed, ..named("TOY") });
    let (first, again, other) = (say(SENTENCE, 1), say(SENTENCE, 1), say(SENTENCE, 2));
    assert!(first.phonemes == again.phonemes && first.sound.to_vec() == again.sound.to_vec());
    assert!(first.phonemes != other.phonemes);
    let later = say(&format!("Before. {SENTENCE}"), 1);
    let lengths = |words: &[pml_speech::Word]| words.iter().map(|it| it.end_ms - it.begin_ms).collect::<Vec<_>>();
    assert_eq!(lengths(&later.words[1..]), lengths(&first.words));
}

pub fn check_levels(synthesizer: &Synthesizer, voice: &Voice) {
    let say = |voice: Voice| speak_with(synthesizer, SENTENCE, &voice);
    let (plain, voice) = (say(voice.clone()), || voice.clone());
    let near = |value: f32, expected: f32| assert!((value / expected - 1.0).abs() < 0.08, "{value} for {expected}");
    for pitch in [0.8, 1.2] {
        let shifted = say(Voice { pitch, ..voice() });
        near(pitch_of(&shifted) / pitch_of(&plain), pitch);
        assert_eq!(shifted.phonemes, plain.phonemes);
    }
    for rate in [0.65, 1.6] {
        near(plain.duration_ms as f32 / say(Voice { rate, ..voice() }).duration_ms as f32, rate);
    }
    near(rms(&say(Voice { volume: 0.5, ..voice() }).sound.to_vec()) / rms(&plain.sound.to_vec()), 0.5);
    assert!((0.06..0.14).contains(&rms(&plain.sound.to_vec())));
}

#[test]
fn each_level_has_its_effect() {
    let (_folder, synthesizer) = with_toy("toy", "en-us");
    check_levels(&synthesizer, &named("toy"));
    let wild = Voice { pitch: 9.0, range: 9.0, rate: 9.0, ..named("toy") };
    assert!(speak_with(&synthesizer, "[a]I, a.[b] 好 🙂", &wild).duration_ms > 0);
    assert_eq!(speak_with(&synthesizer, "🙂 ...", &wild).duration_ms, 0);
}

#[test]
fn a_damaged_voice_is_refused_with_the_cause_and_works_once_mended() {
    let (folder, synthesizer) = with_toy("toy", "en");
    let (model, settings) = (toy::model(), toy::settings("en"));
    for (extension, contents, cause) in [
        ("onnx", &model[..model.len() / 2], "is not a whole ONNX model"),
        ("onnx", b"", "is not a whole ONNX model"),
        ("onnx", b"<html>Please sign in</html>", "is not a whole ONNX model"),
        ("onnx", b"\x08\x08\x3a\x00", "is not a Piper model"),
        ("onnx.json", b"{}", "missing field `audio`"),
        ("onnx.json", toy::settings("--stdout").as_bytes(), "not the name of a language"),
        ("onnx.json", toy::settings("../de").as_bytes(), "not the name of a language"),
        ("onnx.json", settings.replacen('{', r#"{"inference": {"noise_w": 1e30}, "#, 1).as_bytes(), "`noise_w`"),
        ("onnx.json", settings.replace("22050", "0").as_bytes(), "`sample_rate`"),
        ("onnx.json", settings.replace(r#""^""#, r#""^^""#).as_bytes(), "has no `^`"),
        ("onnx.json", settings.replacen('{', r#"{"phoneme_type": "text", "#, 1).as_bytes(), "only `espeak`"),
    ] {
        let path = folder.path().join(format!("en/toy/toy.{extension}"));
        let good = std::fs::read(&path).unwrap();
        std::fs::write(&path, contents).unwrap();
        let error = synthesizer.load(&named("toy")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        std::fs::write(&path, good).unwrap();
    }
    assert!(synthesizer.load(&named("toy#1")).unwrap_err().to_string().contains("no speaker `1`"));
    assert_eq!(synthesizer.load(&named("toy#0")).and(synthesizer.load(&named("toy"))), Ok(()));
}

#[test]
#[ignore = "needs espeak-ng"]
fn german_is_read_by_its_own_rules_and_keeps_its_marks() {
    let (_folder, synthesizer) = with_toy("toy", "de");
    let speech = speak_with(&synthesizer, "Schöne **Grüße**, [a]21 [b]Computer! 🙂 Tschüss.", &named("toy"));
    let words: Vec<_> = speech.words.iter().map(|word| word.text.as_str()).collect();
    assert_eq!(words, ["Schöne", "Grüße", "21", "Computer", "Tschüss"]);
    assert!(
        sounds(&speech).starts_with("sh ow n ax g d uw s ax aa ih n uh n t t s v aa n t s ih"),
        "{}",
        sounds(&speech)
    );
    assert_eq!(
        [speech.marks[0].time_ms, speech.marks[1].time_ms],
        [speech.words[2].begin_ms, speech.words[3].begin_ms]
    );
    assert!(matches!(with_toy("toy", "xx-none").1.load(&named("toy")), Err(Error::NoPhonemes { .. })));
}

#[test]
#[ignore = "needs Ada's and Ben's voices"]
fn real_voices_close_their_lips_where_the_sound_stops() {
    let synthesizer = with_real_voices();
    for speaker in [Speaker::Ada, Speaker::Ben, Speaker::Rosa, Speaker::Sam] {
        synthesizer.load(&named(speaker.model())).unwrap();
        check_closures(&speak_with(&synthesizer, "A happy puppy, a paper copy.", &Voice::new(speaker)));
    }
}

/// Most of the six p's are where the sound is quietest.
#[track_caller]
pub fn check_closures(speech: &Speech) {
    let offset_ms = |it: &pml_speech::Phoneme| {
        let middle = it.begin_ms + it.duration_ms / 2;
        let level = |ms: &u32| rms(&slice(speech, ms - 15, ms + 15));
        (middle.max(95) - 80..middle + 80).min_by(|a, b| level(a).total_cmp(&level(b))).unwrap().abs_diff(middle)
    };
    let mut offsets: Vec<_> = speech.phonemes.iter().filter(|it| it.name == "p").map(offset_ms).collect();
    offsets.sort_unstable();
    assert!(offsets.len() == 6 && offsets[3] <= 40, "{offsets:?}");
}

#[test]
#[ignore = "needs Ada's and Ben's voices"]
fn a_real_voice_takes_each_level() {
    let (synthesizer, voice) = (with_real_voices(), named(Speaker::Ben.model()));
    check_levels(&synthesizer, &voice);
    let [flat, usual, lively] =
        [0.0, 1.0, 1.5].map(|range| melody(&speak_with(&synthesizer, SENTENCE, &Voice { range, ..voice.clone() })));
    // Each vowel's distance from the monotone, in octaves.
    let octaves = |melody: &[f32]| melody.iter().zip(&flat).map(|(hz, flat)| (hz / flat).log2()).collect::<Vec<_>>();
    let moving = octaves(&usual).into_iter().zip(octaves(&lively)).filter(|(usual, _)| usual.abs() > 0.05);
    let mut factors: Vec<f32> = moving.map(|(usual, lively)| lively / usual).collect();
    factors.sort_by(f32::total_cmp);
    assert!(factors.len() > 3 && (factors[factors.len() / 2] - 1.5).abs() < 0.25, "{factors:?}");
}

#[test]
fn no_text_gives_a_voice_a_longer_input_than_prose_does() {
    let (folder, _) = with_toy("toy", "en");
    // Attention over the 500 digits at once would be charged 2 GB.
    let synthesizer = Synthesizer::within(vec![folder.path().into()], Budget::new(160 << 20)).unwrap();
    for voice in [named("toy"), Voice::default()] {
        let speech = speak_with(&synthesizer, &"7".repeat(500), &voice);
        assert_eq!(speech.phonemes.iter().filter(|it| it.name == "v").count(), 500, "every seven is said");
        assert_eq!((speech.words.len(), speech.words[0].text.len()), (1, 500));
        let stretches = speech.phonemes.split(|it| it.name == SILENCE);
        assert!(stretches.map(<[_]>::len).max().unwrap() <= 600);
    }
}

#[test]
fn a_model_is_loaded_once_however_it_is_named_and_gives_way_when_memory_is_short() {
    let ((folder, _), budget) = (with_toy("toy", "en"), Budget::new(50 << 20));
    let synthesizer = Synthesizer::within(vec![folder.path().into()], budget.clone()).unwrap();
    let used_after = |name| {
        speak_with(&synthesizer, SENTENCE, &named(name));
        budget.used()
    };
    let used = used_after("toy");
    assert!(used > toy::model().len());
    assert_eq!(["toy#0", "TOY#00", "toy#000", "toy#+0"].map(used_after), [used; 4]);

    let all = budget.reserve(budget.limit(), "").expect("the voice and its sentences make room");
    let refusal = synthesizer.load(&named("toy")).unwrap_err().to_string();
    assert!(refusal.contains("the voice `toy` needs") && refusal.contains("limit of 50 MiB"), "{refusal}");
    drop(all);
    synthesizer.keep(&named("toy")).unwrap();
    assert!(budget.reserve(budget.limit(), "").is_err());
}

#[test]
fn a_voice_whose_files_are_replaced_speaks_as_they_now_say() {
    let (folder, synthesizer) = with_toy("toy", "en");
    let rate = || speak_with(&synthesizer, "Hello.", &named("toy")).sound.rate;
    assert_eq!(rate(), 22_050);
    std::fs::write(folder.path().join("en/toy/toy.onnx.json"), toy::settings("en").replace("22050", "8000")).unwrap();
    assert_eq!(rate(), 8000);
}
