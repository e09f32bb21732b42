mod kokoro;
mod languages;
mod listening;
mod neural;
mod shaping;
mod toy;

use pml_schema::TextPart;
use pml_speech::{Error, SILENCE, Speaker, Speech, Synthesizer, Voice};
use pml_text::{Options, Reader, Reading};

const SENTENCE: &str = "We were away a year ago, and all is well now.";

/// Reads `[name]` as a mark and `{500}` as a break.
fn parts(text: &str) -> Reading {
    let part = |piece: &str| match piece.split_at_checked(1) {
        Some(("[", id)) => TextPart::Mark(id.into()),
        Some(("{", ms)) => TextPart::Break { dur: ms.parse().ok() },
        _ => TextPart::Words(piece.into()),
    };
    let parts: Vec<_> = text.replace('[', "\0[").replace('{', "\0{").split(['\0', ']', '}']).map(part).collect();
    pml_text::read(&parts, Options::default())
}

fn speak_as(text: &str, voice: &Voice) -> Speech {
    speak_with(&Synthesizer::new().unwrap(), text, voice)
}

/// Speaks, and checks what must hold of every speech.
fn speak_with(synthesizer: &Synthesizer, text: &str, voice: &Voice) -> Speech {
    let speech = synthesizer.speak(&parts(text), voice).unwrap();
    let mut time = 0;
    for phoneme in &speech.phonemes {
        assert!(phoneme.begin_ms == time && phoneme.duration_ms > 0, "{phoneme:?} in {text:?}");
        time += phoneme.duration_ms;
    }
    assert_eq!(time, speech.duration_ms);
    assert_eq!(speech.sound.len as u64, u64::from(time) * u64::from(speech.sound.rate) / 1000);
    assert!(speech.sound.to_vec().iter().all(|sample| sample.abs() <= 1.0));
    assert!(speech.words.windows(2).all(|pair| pair[0].end_ms <= pair[1].begin_ms));
    for word in &speech.words {
        assert_eq!(speech.text[word.span.clone()], word.text);
        assert!(word.begin_ms < word.end_ms);
    }
    assert!(speech.marks.iter().all(|mark| mark.time_ms <= time));
    speech
}

fn speak(text: &str) -> Speech {
    speak_as(text, &Voice::default())
}

fn sounds(speech: &Speech) -> String {
    speech.phonemes.iter().map(|phoneme| phoneme.name).filter(|&name| name != SILENCE).collect::<Vec<_>>().join(" ")
}

fn slice(speech: &Speech, begin_ms: u32, end_ms: u32) -> Vec<f32> {
    let at = |ms: u32| (ms * speech.sound.rate / 1000) as usize;
    speech.sound.samples(at(begin_ms)..at(end_ms))
}

fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

/// By autocorrelation over 50 ms.
fn pitch_at(speech: &Speech, time_ms: u32) -> f32 {
    let samples = slice(speech, time_ms - 25, time_ms + 25);
    let likeness = |lag: usize| samples.iter().zip(&samples[lag..]).map(|(a, b)| a * b).sum::<f32>();
    let lags = speech.sound.rate as usize / 330..speech.sound.rate as usize / 60;
    speech.sound.rate as f32 / lags.max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap() as f32
}

/// The pitch in the middle of each long vowel.
fn melody(speech: &Speech) -> Vec<f32> {
    let vowels = speech.phonemes.iter().filter(|p| p.name.starts_with(['a', 'e', 'i', 'o', 'u']) && p.duration_ms > 60);
    vowels.map(|vowel| pitch_at(speech, vowel.begin_ms + vowel.duration_ms / 2)).collect()
}

fn median_pitch(voice: &Voice) -> f32 {
    pitch_of(&speak_as(SENTENCE, voice))
}

fn pitch_of(speech: &Speech) -> f32 {
    let mut melody = melody(speech);
    melody.sort_by(f32::total_cmp);
    melody[melody.len() / 2]
}

#[test]
fn a_greeting_has_its_phonemes_words_and_stress() {
    let speech = speak("  Hello,\n my name is “Ada”.");
    assert_eq!(speech.text, "Hello, my name is “Ada”.");
    assert_eq!(sounds(&speech), "hh ax l ow m ay n ey m ih z ey d ax");
    let words: Vec<_> = speech.words.iter().map(|word| word.text.as_str()).collect();
    assert_eq!(words, ["Hello", "my", "name", "is", "Ada"]);
    let is_stressed = |name| speech.phonemes.iter().find(|phoneme| phoneme.name == name).unwrap().stressed;
    assert!(is_stressed("ow") && !is_stressed("ax"));
}

#[test]
fn the_sound_is_where_the_phonemes_say() {
    for &speaker in Speaker::ALL {
        let speech = speak_as("A happy puppy. Stop the paper copy.", &Voice::new(speaker));
        let level = |begin: u32, length: u32| rms(&slice(&speech, begin + length / 4, begin + length / 2));
        for pair in speech.phonemes.windows(2).filter(|pair| pair[0].stressed && pair[1].name == "p") {
            let [vowel, closure] = [0, 1].map(|index| level(pair[index].begin_ms, pair[index].duration_ms));
            assert!(vowel > 3.0 * closure, "{speaker:?} {pair:?}: {vowel} against {closure}");
        }
    }
}

#[test]
fn marks_stay_on_their_words() {
    let speech = speak("[a]It costs $5[b], Dr. Who. [c]Really[d]{500}[e]yes[f]");
    let times: Vec<_> = speech.marks.iter().map(|mark| mark.time_ms).collect();
    let word = |text: &str| speech.words.iter().find(|word| word.text == text).unwrap();
    let (really, yes) = (word("Really"), word("yes"));
    assert_eq!(
        times,
        [word("It").begin_ms, word("$5").end_ms, really.begin_ms, really.end_ms, yes.begin_ms, yes.end_ms]
    );
    assert_eq!(yes.begin_ms - really.end_ms, 500);
    assert_eq!(rms(&slice(&speech, really.end_ms + 130, yes.begin_ms - 100)), 0.0);
    assert!(speech.words.iter().any(|next| next.begin_ms == word("Dr").end_ms), "a title ends no sentence");
}

#[test]
fn nothing_to_say_takes_no_time() {
    for text in ["", " \n ", "...", "🙂 — *** ?", "[a]"] {
        assert_eq!(speak(text).duration_ms, 0, "{text:?}");
    }
    assert_eq!(speak("{300}").duration_ms, 300);
}

#[test]
fn respellings_change_the_sound_and_keep_the_spelling() {
    let pronunciations = vec![("sql".into(), "sequel".into()), ("Los Gatos".into(), "the cats".into())];
    let speech = speak_as("SQL's home: los gatos.", &Voice { pronunciations, ..Voice::default() });
    assert_eq!(sounds(&speech), sounds(&speak("sequel's home: the cats.")));
    assert_eq!(speech.words[0].text, "SQL's");
    assert_eq!(sounds(&speak("Café")), sounds(&speak("Cafe")));
}

#[test]
fn the_speakers_differ_in_pitch() {
    let [ada, ben, mei] = [Speaker::Ada, Speaker::Ben, Speaker::Mei].map(|speaker| median_pitch(&Voice::new(speaker)));
    assert!((85.0..135.0).contains(&ben) && (160.0..215.0).contains(&ada) && mei > ada * 1.1, "{ada} {ben} {mei}");
    let [rosa, omar, lily, sam] =
        [Speaker::Rosa, Speaker::Omar, Speaker::Lily, Speaker::Sam].map(|it| median_pitch(&Voice::new(it)));
    assert!(ben < omar && omar < rosa && rosa < ada && mei < sam && sam < lily, "{rosa} {omar} {lily} {sam}");
}

#[test]
fn each_setting_has_its_effect() {
    let plain = speak(SENTENCE);
    let voice = Voice::default;
    let near = |value: f32, expected: f32| assert!((value / expected - 1.0).abs() < 0.08, "{value} for {expected}");
    near(median_pitch(&Voice { pitch: 1.25, ..voice() }) / median_pitch(&voice()), 1.25);
    near(plain.duration_ms as f32 / speak_as(SENTENCE, &Voice { rate: 0.5, ..voice() }).duration_ms as f32, 0.5);
    near(rms(&speak_as(SENTENCE, &Voice { volume: 0.5, ..voice() }).sound.to_vec()) / rms(&plain.sound.to_vec()), 0.5);
    let spread = |speech: &Speech| {
        let melody = melody(speech);
        melody.iter().copied().fold(0.0, f32::max) / melody.iter().copied().fold(f32::MAX, f32::min)
    };
    assert!(spread(&plain) > 1.2 && spread(&speak_as(SENTENCE, &Voice { range: 0.0, ..voice() })) < 1.05);
}

#[test]
fn a_closed_question_ends_higher_than_a_statement() {
    let texts = ["You are ready now?", "You are ready now.", "Who is ready now?"];
    let [closed, statement, open] = texts.map(speak).map(|it| pitch_at(&it, it.words[3].end_ms - 50));
    assert!(closed > 1.2 * statement && closed > 1.2 * open, "{closed} {statement} {open}");
}

#[test]
fn odd_input_is_spoken_or_refused() {
    let wild = Voice { pitch: f32::NAN, range: -3.0, rate: f32::INFINITY, volume: 1e9, ..Voice::default() };
    for text in ["a-".repeat(300), "9".repeat(200), "你好。 ½ $ $. 1/0 -.- 'n' a'' 1e999 0:0 %% x\u{7}y".into()] {
        assert!(speak_as(&text, &wild).duration_ms > 0);
    }
    let endless = Synthesizer::new().unwrap().speak(&parts("a{4294967295}"), &wild);
    assert_eq!(endless.err(), Some(Error::TooLong));
}

#[test]
fn rewritten_words_keep_their_spelling_and_their_marks() {
    let speech = speak("**Pay** [a]€2.5 [b]million by [c]2024-03-01, 🙂 [d]OK?");
    assert_eq!(
        sounds(&speech),
        sounds(&speak("Pay two point five million euros by March first, twenty twenty four, okay?"))
    );
    let begins = ["€2.5", "million", "2024-03-01", "OK"]
        .map(|text| speech.words.iter().find(|it| it.text == text).unwrap().begin_ms);
    assert_eq!(speech.marks.iter().map(|mark| mark.time_ms).collect::<Vec<_>>(), begins);
    assert_eq!(sounds(&speak("an AI")), "ax n ey ay");
}

#[test]
fn no_mixture_of_signs_and_numbers_upsets_the_reading() {
    let bits = "0 1 12 2024 99999999999999999999 . , : / - $ € % ½ ² ' \" ( ) [ ] ]( * _ # @ ° a A m s x am May St No US http:// é ß 好 \u{301} 🙂 — … ٣";
    let bits: Vec<&str> = bits.split(' ').chain([" "; 8]).collect();
    let (mut rng, synthesizer) = (fastrand::Rng::with_seed(6), Synthesizer::new().unwrap());
    for _ in 0..5000 {
        let text: String = (0..rng.usize(1..9)).map(|_| bits[rng.usize(..bits.len())]).collect();
        let speech = synthesizer.speak(&text.as_str().into(), &Voice::default()).unwrap();
        assert!(speech.words.iter().all(|word| speech.text[word.span.clone()] == word.text), "{text:?}");
    }
}

#[test]
fn a_growing_text_is_spoken_a_sentence_at_a_time_as_it_would_be_whole() {
    let text = "Dr. Lee paid $3.50 at 9 a.m. today. Was it pens, etc. Then he left! His PIN: 4821.";
    let (mut reader, synthesizer) = (Reader::new(Options::default()), Synthesizer::new().unwrap());
    reader.push(&TextPart::Words(text.into()));
    reader.finish();
    let sentences: Vec<_> = std::iter::from_fn(|| reader.take()).collect();
    assert_eq!(sentences.len(), 5);
    let (mut now_ms, mut begins) = (0, Vec::new());
    for speech in sentences.iter().map(|it| synthesizer.speak(it, &Voice::default()).unwrap()) {
        begins.extend(speech.words.iter().map(|word| now_ms + word.begin_ms));
        now_ms += speech.duration_ms + speech.pause_ms;
    }
    assert_eq!(now_ms, speak(text).duration_ms + speak(text).pause_ms);
    assert_eq!(begins, speak(text).words.iter().map(|word| word.begin_ms).collect::<Vec<_>>());
}
