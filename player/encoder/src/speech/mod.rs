//! A `<speak>` to sound with timed phonemes, words and marks.

mod accompany;
mod emotion;
mod matching;
mod recorded;
mod syllables;
mod visemes;
mod voice;
mod warp;
mod wav;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use accompany::{accompany, accompany_sound};
pub use emotion::Feeling;
pub(crate) use emotion::{Changes, Feelings, Neutral};
use pml_assets::Src;
use pml_budget::{Budget, OverBudget};
use pml_messages::{Boundary, Mark, Phoneme, Samples, Sound, Speech, Word};
use pml_schema::{Name, Span, Speak, SpeechAudio, TextPart};
use pml_speech::{SILENCE, Voice, listen};
use pml_text::{Options, Reading};
pub(crate) use recorded::{amplify, stop_early};
pub(crate) use syllables::SyllableFinder;
pub(crate) use visemes::VisemeTrack;
pub(crate) use voice::Voices;
use voice::fault;
use warp::Warp;
pub(crate) use wav::save;

use crate::catalog::ANIMATION_BYTES;
use crate::report::{At, Fault, Result};
use crate::store::Channels;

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
    /// Present if it is synthesised.
    pub neutral: Option<Neutral>,
    /// What is not said as it was asked for.
    pub warning: Option<Fault>,
    /// The silence to leave before a speech that goes on with the same text.
    pub pause_ms: u32,
    /// Of a recording that is to have automatic gestures, and has no words.
    pub syllables: Vec<pml_gesticon::Syllable>,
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
    /// `reading` is that of its text. `load` gives the recording that a `src` names.
    pub fn speak(
        &self,
        it: &Speak,
        reading: Option<&Reading>,
        own: &Voice,
        at: Span,
        load: impl Fn(&Name) -> Result<Arc<Channels>>,
    ) -> Result<Voiced> {
        let recording = it.audio.as_ref().and_then(|audio| Some((audio, audio.src.as_ref()?)));
        if let Some((audio, src)) = recording.filter(|(_, src)| Src::parse(src) != Src::Synthesis) {
            // What `--audio-dir` has kept was synthesised with its levels.
            let is_kept = audio.dur.is_some() && wav::is_saved(src);
            if !is_kept && (it.dur.is_some() || it.voice.is_some()) {
                return Err(Fault::new(
                    at,
                    "`dur` and `voice` are for a synthesised speech, and this one has its own sound",
                ));
            }
            let volume =
                if is_kept { 1.0 } else { self.own_volume(own, &it.prosody).map_err(|it| Fault::new(at, it))? };
            let recording = load(src)?;
            let timed_words: Vec<_> =
                audio.words.iter().map(|word| TextPart::Words(format!("{} ", word.name))).collect();
            let reading =
                reading.map_or_else(|| Cow::Owned(pml_text::read(&timed_words, Options::default())), Cow::Borrowed);
            let guide = self.guide(&reading, own, it).map_err(|cause| fault(at, cause))?;
            let sound = recording.at_volume(volume, &self.budget).at(src.at)?.sound(0);
            // Matching given phonemes or words takes a band of 400 lengths for each of the guide's.
            let bytes = listen::working_bytes(sound.duration_ms() as u32, &guide) + 1600 * guide.phonemes.len();
            let _listening = self.budget.reserve(bytes, format_args!("finding the phonemes of `{src}`")).at(at)?;
            let mut voiced = recorded::voice(&recording.channels[0], sound, audio, src, &guide)?;
            punctuate(&mut voiced.speech.words, &reading);
            if it.auto_gestures && voiced.speech.words.is_empty() {
                let samples = &recording.channels[0];
                voiced.syllables = SyllableFinder::find(&samples.mono, samples.rate, &voiced.speech.phonemes);
            }
            return Ok(voiced);
        }
        let reading = reading.ok_or_else(|| Fault::new(at, "there is no `<text>` to synthesise"))?;
        let (spoken, warning) = self.synthesise(reading, own, it, at).map_err(|cause| fault(at, cause))?;
        let sound = deferred(spoken.sound.clone(), &self.budget).at(at)?;
        let unchanged = Warp::new([], (spoken.duration_ms, spoken.duration_ms));
        let mut speech = speech(&spoken, sound, &unchanged);
        punctuate(&mut speech.words, reading);
        Ok(Voiced {
            warning,
            pause_ms: spoken.pause_ms,
            ..Voiced::new(speech, SYNTHESIS.into(), Some(Neutral::new(spoken.sound)))
        })
    }
}

/// The words of `reading` at the times that `guide` says them.
pub(crate) fn guide_words(guide: &pml_speech::Speech, reading: &Reading) -> Vec<Word> {
    let word = |it: &pml_speech::Word| Word {
        span: it.span.clone(),
        begin_ms: it.begin_ms,
        end_ms: it.end_ms,
        ..Word::default()
    };
    let mut words: Vec<Word> = guide.words.iter().map(word).collect();
    punctuate(&mut words, reading);
    words
}

/// Its samples are made when they are needed.
fn deferred(source: pml_speech::Sound, budget: &Budget) -> std::result::Result<Sound, OverBudget> {
    let held = budget.reserve(source.len * size_of::<f32>(), "the speech")?;
    let (rate, len) = (source.rate, source.len);
    let make = move |range| {
        let _for_as_long_as_the_samples = &held;
        source.samples(range)
    };
    Ok(Sound { rate, samples: Samples::deferred(len, make) })
}

/// Gives the words that make a sound what the reading knows of them, and of the silent ones between them.
fn punctuate(words: &mut [Word], reading: &Reading) {
    let (mut count, mut begun) = (0, Boundary::Word);
    for written in &reading.words {
        begun = begun.max(written.boundary);
        if let Some(word) = words.get_mut(count).filter(|word| word.span == written.span) {
            word.boundary = std::mem::take(&mut begun);
            word.is_emphasised = written.is_emphasised;
            count += 1;
        }
        if let Some(last) = words[..count].last_mut() {
            last.punctuation = written.punctuation.or(last.punctuation);
        }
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
        ..Word::default()
    };
    Speech {
        text: spoken.text.clone(),
        sound,
        phonemes: spoken.phonemes.iter().map(phoneme).collect(),
        revised: Vec::new(),
        words: spoken.words.iter().map(word).collect(),
        marks: spoken
            .marks
            .iter()
            .map(|it| Mark { id: it.id.as_str().into(), time_ms: warp.begin(it.time_ms) })
            .collect(),
        accompaniment: Vec::new(),
        effects: Vec::new(),
        appraisals: Vec::new(),
    }
}

impl Voiced {
    fn new(speech: Speech, src: Name, neutral: Option<Neutral>) -> Voiced {
        let dur = speech.phonemes.iter().map(|it| it.dur_ms).sum();
        let phonemes = speech.phonemes.iter().map(|it| pml_schema::Phoneme { ref_id: (*it.id).into(), dur: it.dur_ms });
        let audio =
            SpeechAudio { src: Some(src), dur: Some(dur), phonemes: phonemes.collect(), ..SpeechAudio::default() };
        Voiced { speech, audio, dur, neutral, warning: None, pause_ms: 0, syllables: Vec::new() }
    }
}

/// The memory that a speech takes besides its samples, with the copies in its enriched document and on stage.
pub(crate) fn timing_bytes(speech: &Speech) -> usize {
    let marks: usize = speech.marks.iter().map(|mark| 512 + 4 * mark.id.len()).sum();
    let actions = speech.accompaniment.len() + speech.effects.len();
    let parts =
        512 * (speech.phonemes.len() + speech.revised.len()) + 256 * speech.words.len() + ANIMATION_BYTES * actions;
    4 * speech.text.len() + parts + marks + (16 << 10) * speech.appraisals.len()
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
    speech.effects.retain(|it| it.begin_ms <= dur_ms);
}
