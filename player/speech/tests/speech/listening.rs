//! Finding phonemes in a recording. The recordings here are Mei's, whom the network has not been trained on.

use pml_speech::listen::{Anchor, Stream, align, recognise};

use super::*;

/// With hiss about 30 dB below it.
fn recording(text: &str, rate: f32) -> (Speech, Vec<f32>) {
    let speech = speak_as(text, &Voice { rate, ..Voice::new(Speaker::Mei) });
    let mut rng = fastrand::Rng::with_seed(1);
    let samples = speech.sound.to_vec().iter().map(|sample| sample + 0.01 * (rng.f32() - 0.5)).collect();
    (speech, samples)
}

fn sounding(speech: &Speech) -> impl Iterator<Item = &pml_speech::Phoneme> {
    speech.phonemes.iter().filter(|it| it.name != SILENCE)
}

#[test]
fn sounds_of_one_loudness_are_told_apart() {
    let (truth, samples) = recording("See the hot pot. Two new shoes. She sees a calm moon. Keep these, Father.", 0.9);
    let heard = recognise(&samples, truth.sound.rate);
    assert_eq!(heard.iter().map(|it| it.duration_ms).sum::<u32>(), truth.duration_ms);
    for (said, alike) in [
        ("s", "s z sh f th"),
        ("iy", "iy y ih ey"),
        ("aa", "aa ah ao ay aw ae"),
        ("uw", "uw w uh ow"),
        (SILENCE, SILENCE),
    ] {
        let is_alike = |it: &&pml_speech::Phoneme| {
            let found = heard.iter().rfind(|heard| heard.begin_ms <= it.begin_ms + it.duration_ms / 2).unwrap();
            alike.split(' ').any(|name| name == found.name)
        };
        let all: Vec<_> = truth.phonemes.iter().filter(|it| it.name == said).collect();
        assert!(2 * all.iter().copied().filter(is_alike).count() > all.len(), "{said}: {heard:?}");
    }
}

#[test]
fn the_first_syllable_of_a_stream_is_recognised_before_more_has_come() {
    for (text, said, alike) in [("See you.", "iy", "iy y ih ey"), ("Far away.", "aa", "aa ao ay aw ae")] {
        let (truth, samples) = recording(text, 1.0);
        let vowel = truth.phonemes.iter().find(|it| it.name == said).unwrap();
        let come = (vowel.begin_ms + vowel.duration_ms) * truth.sound.rate / 1000;
        let end_ms = vowel.begin_ms + vowel.duration_ms;
        let heard = Stream::new(truth.sound.rate).hear(&samples[..come as usize], end_ms, false).phonemes;
        let found = heard.iter().rfind(|it| it.begin_ms <= vowel.begin_ms + vowel.duration_ms / 2).unwrap();
        assert!(alike.split(' ').any(|name| name == found.name), "{said}: {heard:?}");
    }
}

#[test]
fn silence_and_hiss_are_not_speech() {
    let hiss: Vec<f32> = (0..16_000).map(|index| (index * 7919 % 101) as f32 * 1e-5).collect();
    for samples in [&[][..], &[0.0; 10], &[f32::NAN; 800], &hiss] {
        assert!(recognise(samples, 16_000).iter().all(|it| it.name == SILENCE));
    }
}

#[test]
fn loud_noise_and_tunes_are_not_speech() {
    let mut rng = fastrand::Rng::with_seed(2);
    let noise: Vec<f32> = (0..48_000).map(|_| 0.4 * (rng.f32() - 0.5)).collect();
    let note = |semitones: u8| {
        let step = std::f32::consts::TAU * 196.0 * (f32::from(semitones) / 12.0).exp2() / 16_000.0;
        let partials = move |at: f32| (1..8).map(|n| (n as f32 * step * at).sin() / n as f32).sum::<f32>();
        (0..4000).map(move |at| 0.2 * partials(at as f32) * (-at as f32 / 3000.0).exp())
    };
    let tune: Vec<f32> = [0, 4, 7, 12, 9, 5, 2, 7, 4, 0, 11, 12].into_iter().flat_map(note).collect();
    for samples in [noise, tune] {
        for heard in [recognise(&samples, 16_000), Stream::new(16_000).hear(&samples, 3000, true).phonemes] {
            let moving_ms: u32 = heard.iter().filter(|it| it.name != SILENCE).map(|it| it.duration_ms).sum();
            assert!(moving_ms <= 60, "{heard:?}");
        }
    }
}

#[test]
fn a_text_is_found_in_its_recording_despite_pauses_and_another_pace() {
    // Long enough for the search to move its band along.
    let (truth, samples) = recording(&"{700}My brother{900} bought a map, but we{300} never used it. ".repeat(16), 1.3);
    let guide = speak_as(&"My brother bought a map, but we never used it. ".repeat(16), &Voice::new(Speaker::Ben));
    let spans = align(&guide, &samples, truth.sound.rate, &[]);
    assert_eq!(spans.len(), sounding(&truth).count());
    let mut errors: Vec<_> = sounding(&truth).zip(&spans).map(|(it, span)| it.begin_ms.abs_diff(span.start)).collect();
    errors.sort_unstable();
    assert!(errors[errors.len() / 2] <= 15 && errors[errors.len() * 9 / 10] <= 80, "{errors:?}");
}

#[test]
fn anchors_hold_and_any_sound_takes_any_text() {
    let (truth, samples) = recording("One more time.", 1.0);
    let spans = align(&truth, &samples, truth.sound.rate, &[Anchor { word: 1, time_ms: 503..707 }]);
    assert_eq!((spans[3].start, spans[5].end), (503, 707));
    for length in [0, 19, 1000] {
        let spans = align(&truth, &samples[..length], truth.sound.rate, &[]);
        assert!(spans.len() == 9 && spans.iter().all(|span| span.end as usize <= length / 19));
    }
}
