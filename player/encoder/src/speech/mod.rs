//! A `<speak>` to sound with timed phonemes, words and marks.

mod accompany;
mod recorded;
mod voice;
mod wav;

use std::sync::Arc;

pub(crate) use accompany::accompany;
use pml_assets::{File, Src};
use pml_model::{Mark, Phoneme, Sound, Speech, Word};
use pml_schema::{Name, Span, Speak, SpeechAudio, TextPart};
use pml_speech::{Part, SILENCE, Voice};
pub(crate) use voice::Voices;
pub(crate) use wav::save;

use crate::report::{Fault, Result};

/// A `<break>` without a `dur`, in milliseconds.
const BREAK_MS: u32 = 500;
/// The `src` that means: synthesise the text.
const SYNTHESIS: &str = "tts:";

const PHONEMES: [&str; 49] = [
    "aa", "ae", "ah", "ao", "aw", "ax", "axr", "ay", "b", "ch", "d", "dh", "dx", "eh", "el", "em", "en", "er", "ey",
    "f", "g", "hh", "hv", "ih", "ix", "iy", "jh", "k", "l", "m", "n", "ng", "nx", "ow", "oy", "p", "r", "s", "sh", "t",
    "th", "uh", "uw", "v", "w", "y", "z", "zh", SILENCE,
];

/// A speech, and the `<audio>` that describes it in the enriched document.
pub(crate) struct Voiced {
    pub speech: Speech,
    pub audio: SpeechAudio,
    pub dur: u32,
    pub is_synthesised: bool,
}

/// The canonical spelling of an ARPAbet phoneme, which may be in capitals and carry a stress digit.
pub(crate) fn phoneme_id(name: &Name) -> Result<&'static str> {
    let plain = name.trim_end_matches(['0', '1', '2']);
    let is = |other: &&str| other.eq_ignore_ascii_case(plain);
    let silence = ["pau", "sp", "_"].iter().any(is).then_some(SILENCE);
    PHONEMES.into_iter().find(is).or(silence).ok_or_else(|| {
        let fault = Fault::new(name.at, format_args!("`{name}` is not an ARPAbet phoneme"));
        fault.with_help(format_args!("expected one of: {}", PHONEMES.join(" ")))
    })
}

impl Voices {
    /// `find` resolves the `src` of a recording.
    pub fn speak(&self, it: &Speak, own: &Voice, at: Span, find: impl Fn(&Name) -> Result<File>) -> Result<Voiced> {
        if it.open {
            return Err(Fault::unsupported(at, "`<speak open>`"));
        }
        if it.audio.as_ref().is_some_and(|audio| audio.format.is_some()) {
            return Err(Fault::unsupported(at, "`<audio format>`"));
        }
        let synthesise = |text: &Vec<TextPart>| {
            let parts: Vec<Part> = text.iter().map(part).collect();
            self.synthesizer.speak(&parts, &self.adjusted(own, &it.prosody)).map_err(|cause| Fault::new(at, cause))
        };
        let synthesised = it.text.as_ref().map(synthesise).transpose()?;
        let recording = it.audio.as_ref().and_then(|audio| Some((audio, audio.src.as_ref()?)));
        match (recording.filter(|(_, src)| Src::parse(src) != Src::Synthesis), synthesised) {
            (Some((audio, src)), guide) => {
                let samples = find(src)?.read_sound().map_err(|cause| Fault::new(src.at, cause))?;
                recorded::voice(samples, audio, src, guide)
            }
            (None, Some(mut spoken)) => {
                let sound = Sound { rate: spoken.sample_rate, samples: std::mem::take(&mut spoken.samples).into() };
                Ok(Voiced::new(speech(&spoken, sound, |ms| ms), SYNTHESIS.into(), true))
            }
            (None, None) => Err(Fault::new(at, "there is no `<text>` to synthesise")),
        }
    }
}

fn part(part: &TextPart) -> Part {
    match part {
        TextPart::Words(words) => Part::Text(words.clone()),
        TextPart::Mark(id) => Part::Mark(id.text.clone()),
        TextPart::Break { dur } => Part::Break(dur.unwrap_or(BREAK_MS)),
    }
}

/// The timings of `spoken` laid on `sound`. `warp` gives the time in the sound of a time in `spoken`, and never falls.
fn speech(spoken: &pml_speech::Speech, sound: Sound, warp: impl Fn(u32) -> u32) -> Speech {
    let phoneme = |it: &pml_speech::Phoneme| Phoneme {
        id: it.name.into(),
        dur_ms: warp(it.begin_ms + it.duration_ms) - warp(it.begin_ms),
        stressed: it.stressed,
    };
    let word =
        |it: &pml_speech::Word| Word { span: it.span.clone(), begin_ms: warp(it.begin_ms), end_ms: warp(it.end_ms) };
    Speech {
        text: spoken.text.clone(),
        sound,
        phonemes: spoken.phonemes.iter().map(phoneme).collect(),
        words: spoken.words.iter().map(word).collect(),
        marks: spoken.marks.iter().map(|it| Mark { id: it.id.as_str().into(), time_ms: warp(it.time_ms) }).collect(),
        accompaniment: Vec::new(),
    }
}

impl Voiced {
    fn new(speech: Speech, src: Name, is_synthesised: bool) -> Voiced {
        let dur = speech.phonemes.iter().map(|it| it.dur_ms).sum();
        let phonemes = speech.phonemes.iter().map(|it| pml_schema::Phoneme { ref_id: (*it.id).into(), dur: it.dur_ms });
        let audio =
            SpeechAudio { src: Some(src), dur: Some(dur), phonemes: phonemes.collect(), ..SpeechAudio::default() };
        Voiced { speech, audio, dur, is_synthesised }
    }
}

/// Ends a speech after `dur_ms`, with a short fade.
pub(crate) fn cut(speech: &mut Speech, dur_ms: u32) {
    const FADE_MS: u64 = 20;
    let count = |ms: u64| (ms * u64::from(speech.sound.rate) / 1000) as usize;
    let kept = count(dur_ms.into()).min(speech.sound.samples.len());
    let gain = |index: usize| ((kept - index) as f32 / count(FADE_MS) as f32).min(1.0);
    let samples = speech.sound.samples[..kept].iter().enumerate().map(|(index, sample)| sample * gain(index));
    speech.sound.samples = Arc::from_iter(samples);
    let mut left = dur_ms;
    speech.phonemes.retain_mut(|phoneme| {
        phoneme.dur_ms = phoneme.dur_ms.min(left);
        left -= phoneme.dur_ms;
        phoneme.dur_ms > 0
    });
    speech.words.retain(|word| word.begin_ms < dur_ms);
    speech.words.iter_mut().for_each(|word| word.end_ms = word.end_ms.min(dur_ms));
    speech.marks.iter_mut().for_each(|mark| mark.time_ms = mark.time_ms.min(dur_ms));
    speech.accompaniment.retain(|it| it.begin_ms < dur_ms);
}
