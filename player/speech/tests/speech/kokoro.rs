//! Kokoro: a toy one, and with `--ignored` the real one, from the folder that `PML_VOICES` names.

use std::path::Path;

use pml_speech::{Model, kokoro};
use tempfile::TempDir;

use super::neural::{check_closures, named, with_real_voices};
use super::*;

pub fn write_toy(folder: &Path) {
    let voices = kokoro::published().map(|name| format!("{}/{name}.bin", kokoro::VOICES));
    for file in voices.chain([kokoro::MODEL, kokoro::SYMBOLS].map(String::from)) {
        let path = folder.join("kokoro").join(&file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, toy::kokoro(&file)).unwrap();
    }
}

fn with_toy() -> (TempDir, Synthesizer) {
    let folder = TempDir::new().unwrap();
    write_toy(folder.path());
    let synthesizer = Synthesizer::with_voices(vec![folder.path().into()]).unwrap();
    (folder, synthesizer)
}

#[test]
fn its_voices_are_found_by_name_and_each_speaker_has_one() {
    let (_folder, synthesizer) = with_toy();
    assert_eq!(synthesizer.installed().iter().filter(|it| it.is_kokoro).count(), 54);
    assert_eq!(synthesizer.model(&Voice::new(Speaker::Ben).named("Kokoro")), Model::Named("am_michael".into()));
    assert_eq!(synthesizer.model(&Voice::default()), Model::Embedded, "it is nobody's default");
    let say = |name| sounds(&speak_with(&synthesizer, "Far better.", &named(name)));
    assert_eq!([say("af_sky"), say("kokoro:bm_george")], ["f aa r b eh t er", "f aa b eh t ax"]);
    assert_eq!(synthesizer.load(&named("af_nobody")), Err(Error::NotInstalled("af_nobody".into())));
    assert_eq!(Synthesizer::new().unwrap().load(&named("kokoro")), Err(Error::KokoroMissing));
}

#[test]
fn its_sound_lasts_as_long_as_its_phonemes_at_any_rate_and_for_any_text() {
    let (_folder, synthesizer) = with_toy();
    let say = |text: &str, rate| speak_with(&synthesizer, text, &Voice { rate, ..named("kokoro") });
    let (plain, slow) = (say(SENTENCE, 1.0), say(SENTENCE, 0.5));
    assert!((slow.duration_ms as f32 / plain.duration_ms as f32 - 2.0).abs() < 0.1);
    let last = slow.words.last().unwrap();
    assert!(rms(&slice(&slow, last.begin_ms, last.end_ms)) > 0.05);
    assert_eq!(say(&"7".repeat(200), 0.5).phonemes.iter().filter(|it| it.name == "v").count(), 200);
}

#[test]
fn a_damaged_file_is_named() {
    let (folder, synthesizer) = with_toy();
    for (file, contents, cause) in [
        (kokoro::SYMBOLS, b"{}".to_vec(), "is not Kokoro's tokenizer"),
        (kokoro::MODEL, b"<html>".to_vec(), "is not a whole ONNX model"),
        (kokoro::MODEL, toy::model(), "is not Kokoro 1.0"),
        ("voices/af_heart.bin", vec![0; 1000], "is not a whole voice"),
        ("voices/af_heart.bin", vec![255; 1024], "is not a whole voice"),
    ] {
        std::fs::write(folder.path().join("kokoro").join(file), contents).unwrap();
        let error = synthesizer.load(&named("kokoro")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        write_toy(folder.path());
    }
    assert_eq!(synthesizer.load(&named("kokoro")), Ok(()));
}

#[test]
#[ignore = "needs Kokoro"]
fn the_real_model_is_in_time_and_takes_pitch_and_range() {
    let synthesizer = with_real_voices();
    check_closures(&speak_with(&synthesizer, "A happy puppy, a paper copy.", &named("af_heart")));
    let say =
        |pitch, range| speak_with(&synthesizer, "We were away all year.", &Voice { pitch, range, ..named("af_heart") });
    let (flat, high) = (say(1.0, 0.0), say(1.25, 0.0));
    assert_eq!(flat.phonemes, high.phonemes);
    let end_ms = flat.words[4].end_ms;
    assert!(rms(&slice(&flat, end_ms - 100, end_ms)) > 0.003, "the last word ends with its sound");
    assert!((pitch_of(&high) / pitch_of(&flat) - 1.25).abs() < 0.05);
    let level = melody(&flat).into_iter().filter(|hz| (hz / pitch_of(&flat) - 1.0).abs() < 0.04);
    assert!(level.count() >= 4, "{:?}", melody(&flat));
}
