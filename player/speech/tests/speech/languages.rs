//! Which voice speaks a language, and what it cannot say.

use pml_speech::Model;
use tempfile::TempDir;

use super::neural::{check_closures, named, with_toy};
use super::*;

fn speaking(language: &str, voice: Voice) -> Voice {
    Voice { language: Some(language.into()), ..voice }
}

#[test]
fn a_language_gets_the_most_fitting_voice() {
    let folder = TempDir::new().unwrap();
    kokoro::write_toy(folder.path());
    for name in
        ["en_US-ljspeech-medium", "en_GB-cori-high", "de_DE-a-low", "de_DE-b-medium", "de_AT-c-low", "es_ES-d-low"]
    {
        std::fs::write(folder.path().join(format!("{name}.onnx")), toy::model()).unwrap();
        std::fs::write(folder.path().join(format!("{name}.onnx.json")), toy::settings(&name[..2])).unwrap();
    }
    let synthesizer = Synthesizer::with_voices(vec![folder.path().into()]).unwrap();
    for (own, language, chosen) in [
        ("ada", "de", "de_DE-b-medium"),
        ("ada", "DE-at", "de_AT-c-low"),
        ("ada", "en", "en_US-ljspeech-medium"),
        ("ada", "en-GB", "en_GB-cori-high"),
        ("ada", "en-AU", "en_US-ljspeech-medium"),
        ("ada", "es", "es_ES-d-low"),
        ("ada", "it", "if_sara"),
        ("ben", "it", "im_nicola"),
        ("ada", "fi", "espeak:fi"),
        ("am_adam", "es", "em_alex"),
        ("am_adam", "en-GB", "am_adam"),
        ("de_DE-a-low", "de-AT", "de_DE-a-low"),
        ("de_DE-a-low", "en", "en_US-ljspeech-medium"),
        ("espeak", "de", "espeak:de"),
    ] {
        let voice = speaking(language, Voice::default().named(own));
        assert_eq!(synthesizer.model(&voice), Model::Named(chosen.into()), "{own} in {language}");
    }
    assert_eq!(synthesizer.model(&speaking("en-GB", Voice::default().named("builtin"))), Model::Embedded);
}

#[test]
fn text_that_a_voice_cannot_say_is_a_warning_that_says_what_to_install() {
    for (text, advice) in [
        (
            "今日は良い天気です。",
            r#"lang="ja" and install espeak-ng, or better also `pml-player voices install kokoro`"#,
        ),
        ("مرحبا بك", "voices install ar_JO-kareem-medium"),
        ("She said привет to me.", r#"cannot say "привет": if its language is `ru`"#),
        ("Die Wurst wurde kurz durch die Burg getragen.", r#"lang="de""#),
        ("ສະບາຍດີ", "give it its `lang`"),
    ] {
        let warnings = speak(text).warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(advice), "{text}: {warnings:?}");
    }
    for text in ["Zoë's café in Łódź costs 5 µg or α.", "Run kubectl and nginx with Zhang Xiaoping.", "Nguyễn, yo!"]
    {
        assert_eq!(speak(text).warnings, [""; 0], "{text}");
    }
}

#[test]
fn a_language_that_nothing_speaks_is_a_warning_and_the_own_voice_goes_on() {
    let speech = speak_as("Hello.", &speaking("qqq", Voice::default()));
    assert!(speech.warnings[0].contains("needs espeak-ng to read `qqq`"), "{:?}", speech.warnings);
    assert_eq!(speech.phonemes, speak("Hello.").phonemes);
}

#[test]
#[ignore = "needs espeak-ng"]
fn piper_gets_the_right_phonemes_where_espeak_has_faults() {
    let say = |language, text: &str| sounds(&speak_with(&with_toy("toy", language).1, text, &named("toy")));
    assert!(
        say("de", "Die Wurst wurde kurz durch die Burg getragen.").contains("k uh ah t s d uh ah y d iy b uh ah k")
    );
    assert!(say("de", "Am 2. Mai.").contains("v aa ih t ax"), "an ordinal");
    assert_eq!(say("de", &"7".repeat(200)).matches("z iy b").count(), 200);
    assert_eq!(say("cmn", "你好。"), "n iy k aa uw");
    assert_eq!(say("ml", "നമസ്കാരം."), "n ah m ax s g aa d ax m");
}

#[test]
#[ignore = "needs espeak-ng"]
fn espeak_speaks_a_language_without_a_voice_with_lips_in_time_and_a_hint() {
    let german = speaking("de", Voice::new(Speaker::Ben));
    let speech = speak_as("Die Suppe, eine Puppe und die Mappe, Oper, Lupe.", &german);
    check_closures(&speech);
    assert!(speech.warnings.is_empty() && speech.hints[0].contains("voices install de_DE-thorsten-medium"));
    assert_eq!(speech.words.len(), 9);

    let say = |voice| speak_as("Wo war Anna am Abend, als alle da waren?", &voice);
    let (plain, high) = (say(german.clone()), say(Voice { pitch: 1.25, ..german.clone() }));
    assert!(high.phonemes == plain.phonemes && (pitch_of(&high) / pitch_of(&plain) - 1.25).abs() < 0.1);
    for rate in [0.25, 0.7, 1.5] {
        let ratio = plain.duration_ms as f32 / say(Voice { rate, ..german.clone() }).duration_ms as f32;
        assert!((ratio / rate - 1.0).abs() < 0.2, "{ratio} for {rate}");
    }
    assert!(pitch_of(&say(speaking("de", Voice::new(Speaker::Ada)))) > 1.4 * pitch_of(&plain));
}

#[test]
#[ignore = "needs espeak-ng"]
fn letters_that_espeak_would_only_name_are_left_out_with_a_warning() {
    let japanese = speaking("ja", Voice::default());
    let speech = speak_as("天気です", &japanese);
    assert!(sounds(&speech) == sounds(&speak_as("です", &japanese)) && speech.warnings[0].contains("kana"));
}
