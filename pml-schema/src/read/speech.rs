//! Reads `<speak>`.

use super::fields::{Fields, once};
use super::ssml;
use super::values::{Invalid, keyword, language, level, one_of, switch, time, whole};
use crate::pml::{HEIGHTS, RATES, VOLUMES};
use crate::xml::Element;
use crate::{Phoneme, Prosody, Speak, SpeechAudio, TextPart, Timed, limits};

/// The children of a `<speak>`, besides the markup of words that stand directly in it.
pub(super) const CHILDREN: [&str; 5] = ["align", "sync", "text", "audio", "appraisal"];

pub(super) fn prosody(f: &mut Fields) -> Prosody {
    Prosody {
        pitch: f.optional("pitch", level(HEIGHTS, 25.0..=400.0)),
        range: f.optional("range", level(HEIGHTS, 0.0..=400.0)),
        rate: f.optional("rate", level(RATES, 25.0..=400.0)),
        volume: f.optional("volume", level(VOLUMES, 0.0..=400.0)),
    }
}

pub(super) fn speak(f: &mut Fields, children: &[(&'static str, &Element)]) -> Speak {
    let auto_gestures = f.optional("gestures", one_of(&["auto", "none"])) == Some("auto");
    let mut it = Speak { auto_gestures, prosody: prosody(f), open: f.flag("open"), ..Speak::default() };
    it.lang = f.optional("lang", language);
    it.voice = f.optional_name("voice");
    it.dur = f.optional("dur", time);
    if it.dur.is_some() && it.open {
        f.error("an open speech cannot have a `dur`, since its words are yet to come");
    }
    it.is_verbatim = f.optional("cues", switch) == Some(false);
    for &(name, child) in children {
        match name {
            "text" => f.context.element(child, |f| once(&mut it.text, text(f, &[]), f)),
            "audio" => f.context.element(child, |f| once(&mut it.audio, audio(f), f)),
            "appraisal" => it.appraisals.extend(f.context.element(child, super::affect::appraisal)),
            _ => {}
        }
    }
    // The words may stand directly in the `speak`.
    let has_markup = children.iter().any(|(name, _)| !CHILDREN.contains(name));
    if (has_markup || !f.element.text().trim().is_empty()) && it.text.replace(text(f, &CHILDREN)).is_some() {
        f.error("`<speak>` has words, marks or breaks outside its `<text>`");
    }
    let has_sound = it.audio.as_ref().and_then(|audio| audio.src.as_ref()).is_some();
    if it.text.is_none() && !has_sound && !it.open && f.element.elements().count() == children.len() {
        f.error("`<speak>` needs a `<text>` or an `<audio src>`");
    }
    it
}

/// The child elements in `others` are no part of the text.
fn text(f: &mut Fields, others: &[&str]) -> Vec<TextPart> {
    let mut parts = ssml::content(f, others);
    if let Some(TextPart::Words(first)) = parts.first_mut() {
        *first = first.trim_start().to_owned();
    }
    if let Some(TextPart::Words(last)) = parts.last_mut() {
        last.truncate(last.trim_end().len());
    }
    parts.retain(|part| !matches!(part, TextPart::Words(words) if words.is_empty()));
    let length: usize = parts.iter().map(TextPart::characters).sum();
    if length > limits::SPEECH_CHARACTERS {
        f.error(format!("the speech has {length} characters, over the limit of {}", limits::SPEECH_CHARACTERS));
        return Vec::new();
    }
    parts
}

fn audio(f: &mut Fields) -> SpeechAudio {
    let mut it = SpeechAudio {
        src: f.optional_src("src"),
        dur: f.optional("dur", time),
        format: f.optional("format", keyword),
        rate: f.optional("rate", whole(8_000..=192_000)),
        ..SpeechAudio::default()
    };
    for (name, child) in f.children(&["phoneme", "word", "viseme"]) {
        f.context.element(child, |f| match name {
            "word" => it.words.push(timed(f, time)),
            "viseme" => it.visemes.push(timed(f, time)),
            _ => it.phonemes.push(Phoneme { dur: f.required("dur", time).unwrap_or(0), ref_id: f.name("refId") }),
        });
    }
    if !it.phonemes.is_empty() && !it.visemes.is_empty() {
        f.error("`<audio>` has either phonemes or visemes, since both move the lips");
    }
    it
}

/// A `<word>` or a `<viseme>`.
pub(super) fn timed(f: &mut Fields, begin: fn(&str) -> Result<u32, Invalid>) -> Timed {
    let name = if f.element.is("word") { f.text().trim().to_owned() } else { f.name("refId").text };
    Timed { name, begin: f.required("begin", begin).unwrap_or(0), dur: f.required("dur", time).unwrap_or(0) }
}
