//! Fitting a speech to a length, and colouring its sound.

use pml_budget::Budget;
use pml_speech::{Levels, fitted};

use super::neural::{named, with_toy};
use super::*;

#[test]
fn a_speech_is_fitted_to_the_millisecond_and_its_breaks_stay() {
    let (folder, _) = with_toy("toy", "en");
    kokoro::write_toy(folder.path());
    let synthesizer = Synthesizer::with_voices(vec![folder.path().into()]).unwrap();
    let text = "We were away a year ago. {400}All is well now.[end]";
    for voice in [Voice::default(), named("toy"), named("kokoro")] {
        let fit = |dur| fitted(&voice, dur, |voice| Ok(speak_with(&synthesizer, text, voice)));
        for dur in [2000, 3333, 7000] {
            let speech = fit(dur).unwrap();
            assert_eq!(speech.phonemes.iter().map(|it| it.duration_ms).sum::<u32>(), dur);
            assert_eq!(speech.sound.len, (dur * speech.sound.rate / 1000) as usize);
            assert!((60..180).contains(&(dur - speech.marks[0].time_ms)), "the words fill it");
            assert_eq!(speech.words[6].begin_ms - speech.words[5].end_ms, 400);
        }
        for dur in [0, 500, 60_000] {
            assert!(matches!(fit(dur), Err(Error::DoesNotFit { .. })), "{dur}");
        }
    }
    assert_eq!(fitted(&Voice::default(), 700, |_| Ok(speak("..."))).unwrap().duration_ms, 700);
}

#[test]
fn a_colour_changes_the_sound_from_its_time_on() {
    let plain = speak_as(&format!("{SENTENCE} {SENTENCE}"), &Voice::new(Speaker::Ben));
    let (middle, end) = (plain.words[10].end_ms + 230, plain.duration_ms);
    let changes = [(0, Levels::default()), (middle, Levels { pitch: 1.2, volume: 0.5, ..Levels::default() })];
    let coloured = Speech { sound: plain.sound.coloured(&changes, &Budget::default()).unwrap(), ..plain.clone() };
    assert!(slice(&coloured, 0, middle) == slice(&plain, 0, middle));
    assert!((rms(&slice(&coloured, middle, end)) / rms(&slice(&plain, middle, end)) - 0.5).abs() < 0.08);
    let mut factors: Vec<f32> = melody(&coloured).iter().zip(melody(&plain)).map(|(new, old)| new / old).collect();
    let mut second = factors.split_off(factors.len() / 2);
    second.sort_by(f32::total_cmp);
    assert!((second[second.len() / 2] - 1.2).abs() < 0.03, "{second:?}");
}

#[test]
fn a_hum_has_the_voices_pitch_and_a_hush_has_none() {
    let (_folder, synthesizer) = with_toy("toy", "en");
    for (voice, hz) in [(named("toy"), 172.0), (Voice::new(Speaker::Ben), 104.0)] {
        let speech = speak_with(&synthesizer, "Well hmm, shh now.", &voice);
        let [hum, hush] = [1, 2].map(|index| speech.words[index].end_ms - 180);
        assert!((pitch_at(&speech, hum) / hz - 1.0).abs() < 0.08);
        // Crossings of zero a second.
        let [low, high] = [hum, hush].map(|ms| slice(&speech, ms, ms + 100)).map(|sound| {
            assert!((0.03..0.15).contains(&rms(&sound)), "{}", rms(&sound));
            10 * sound.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count()
        });
        assert!(low < 800 && high > 4000, "{low} {high}");
    }
}
