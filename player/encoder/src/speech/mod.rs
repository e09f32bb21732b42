//! A `<speak>` to sound with timed phonemes, words and marks.

mod accompany;
mod matching;
mod recorded;
mod voice;
mod warp;
mod wav;

pub(crate) use accompany::accompany;
use pml_assets::{File, Src};
use pml_model::{Mark, Phoneme, Samples, Sound, Speech, Word};
use pml_schema::{Name, Span, Speak, SpeechAudio, TextPart};
use pml_speech::{Part, SILENCE, Voice};
pub(crate) use recorded::{amplify, stop_early};
pub(crate) use voice::Voices;
use warp::Warp;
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
    /// Why the embedded voice has stood in for a neural one.
    pub warning: Option<Fault>,
    /// The silence to leave before a speech that goes on with the same text.
    pub pause_ms: u32,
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
    /// For a speech that is not open. `find` resolves the `src` of a recording.
    pub fn speak(&self, it: &Speak, own: &Voice, at: Span, find: impl Fn(&Name) -> Result<File>) -> Result<Voiced> {
        let parts: Option<Vec<Part>> = it.text.as_ref().map(|text| text.iter().map(part).collect());
        let recording = it.audio.as_ref().and_then(|audio| Some((audio, audio.src.as_ref()?)));
        if let Some((audio, src)) = recording.filter(|(_, src)| Src::parse(src) != Src::Synthesis) {
            // What `--audio-dir` has kept was synthesised with its levels.
            let is_kept = audio.dur.is_some() && wav::is_saved(src);
            let volume =
                if is_kept { 1.0 } else { self.own_volume(own, &it.prosody).map_err(|it| Fault::new(at, it))? };
            let samples = find(src)?.read_sound().map_err(|cause| Fault::new(src.at, cause))?;
            let timed_words = || audio.words.iter().map(|word| Part::Text(format!("{} ", word.name))).collect();
            let guide = self.guide(&parts.unwrap_or_else(timed_words), own, &it.prosody);
            return recorded::voice(samples, volume, audio, src, &guide.map_err(|cause| Fault::new(at, cause))?);
        }
        let parts = parts.ok_or_else(|| Fault::new(at, "there is no `<text>` to synthesise"))?;
        let (spoken, failure) = self.synthesise(&parts, own, &it.prosody).map_err(|cause| Fault::new(at, cause))?;
        let source = spoken.sound.clone();
        let sound =
            Sound { rate: source.rate, samples: Samples::deferred(source.len, move |range| source.samples(range)) };
        let unchanged = Warp::new([], (spoken.duration_ms, spoken.duration_ms));
        Ok(Voiced {
            warning: failure.map(|cause| Fault::new(at, format_args!("{cause}, so the embedded voice speaks instead"))),
            pause_ms: spoken.pause_ms,
            ..Voiced::new(speech(&spoken, sound, &unchanged), SYNTHESIS.into(), true)
        })
    }
}

fn part(part: &TextPart) -> Part {
    match part {
        TextPart::Words(words) => Part::Text(words.clone()),
        TextPart::Mark(id) => Part::Mark(id.text.clone()),
        TextPart::Break { dur } => Part::Break(dur.unwrap_or(BREAK_MS)),
    }
}

/// The timings of `spoken` laid on `sound`.
fn speech(spoken: &pml_speech::Speech, sound: Sound, warp: &Warp) -> Speech {
    let phoneme = |it: &pml_speech::Phoneme| Phoneme {
        id: it.name.into(),
        dur_ms: warp.begin(it.begin_ms + it.duration_ms) - warp.begin(it.begin_ms),
        stressed: it.stressed,
    };
    let word = |it: &pml_speech::Word| Word {
        span: it.span.clone(),
        begin_ms: warp.begin(it.begin_ms),
        end_ms: warp.end(it.end_ms),
    };
    Speech {
        text: spoken.text.clone(),
        sound,
        phonemes: spoken.phonemes.iter().map(phoneme).collect(),
        words: spoken.words.iter().map(word).collect(),
        marks: spoken
            .marks
            .iter()
            .map(|it| Mark { id: it.id.as_str().into(), time_ms: warp.begin(it.time_ms) })
            .collect(),
        accompaniment: Vec::new(),
        appraisals: Vec::new(),
    }
}

impl Voiced {
    fn new(speech: Speech, src: Name, is_synthesised: bool) -> Voiced {
        let dur = speech.phonemes.iter().map(|it| it.dur_ms).sum();
        let phonemes = speech.phonemes.iter().map(|it| pml_schema::Phoneme { ref_id: (*it.id).into(), dur: it.dur_ms });
        let audio =
            SpeechAudio { src: Some(src), dur: Some(dur), phonemes: phonemes.collect(), ..SpeechAudio::default() };
        Voiced { speech, audio, dur, is_synthesised, warning: None, pause_ms: 0 }
    }
}

/// Ends a speech after `dur_ms`, with a short fade.
pub(crate) fn cut(speech: &mut Speech, dur_ms: u32) {
    const FADE_MS: u64 = 20;
    let count = |ms: u64| (ms * u64::from(speech.sound.rate) / 1000) as usize;
    let kept = count(dur_ms.into()).min(speech.sound.samples.len());
    let (whole, fade) = (speech.sound.samples.clone(), count(FADE_MS) as f32);
    speech.sound.samples = Samples::deferred(kept, move |range| {
        let faded = |(sample, index): (f32, usize)| sample * ((kept - index) as f32 / fade).min(1.0);
        whole.read(range.clone()).into_iter().zip(range).map(faded).collect()
    });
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
