//! Reads `<speak>`.

use super::fields::{Fields, once};
use super::values::{keyword, language, level, one_of, time, whole};
use crate::pml::{HEIGHTS, RATES, VOLUMES};
use crate::xml::{Element, Node};
use crate::{Phoneme, Prosody, Speak, SpeechAudio, TextPart, Timed, limits};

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
    for &(name, child) in children {
        match name {
            "text" => f.context.element(child, |f| {
                f.children(&["mark", "break"]);
                once(&mut it.text, text(f), f);
            }),
            "audio" => f.context.element(child, |f| once(&mut it.audio, audio(f), f)),
            "appraisal" => it.appraisals.extend(f.context.element(child, super::affect::appraisal)),
            _ => {}
        }
    }
    // The words may stand directly in the `speak`.
    let has_marks = children.iter().any(|(name, _)| ["mark", "break"].contains(name));
    if (has_marks || !f.element.text().trim().is_empty()) && it.text.replace(text(f)).is_some() {
        f.error("`<speak>` has words, marks or breaks outside its `<text>`");
    }
    let has_sound = it.audio.as_ref().and_then(|audio| audio.src.as_ref()).is_some();
    if it.text.is_none() && !has_sound && !it.open && f.element.elements().count() == children.len() {
        f.error("`<speak>` needs a `<text>` or an `<audio src>`");
    }
    it
}

fn text(f: &mut Fields) -> Vec<TextPart> {
    let length = f.text().trim().chars().count();
    if length > limits::SPEECH_CHARACTERS {
        f.error(format!("the speech has {length} characters, over the limit of {}", limits::SPEECH_CHARACTERS));
        return Vec::new();
    }
    let mut parts = Vec::new();
    let mut marks = std::collections::HashSet::new();
    for node in &f.element.children {
        match node {
            Node::Text(words, _) => push_words(&mut parts, words),
            Node::Element(child) if child.foreign => {}
            Node::Element(child) if child.is("break") => {
                parts.push(f.context.element(child, |f| TextPart::Break { dur: f.optional("dur", time) }));
            }
            Node::Element(child) if child.is("mark") => {
                let id = f.context.element(child, |f| f.name("id"));
                if ["start", "end"].contains(&id.to_ascii_lowercase().as_str()) {
                    f.context.error(id.at, format!("every action has a point `{id}`, so a mark needs another id"));
                } else if !id.is_empty() && !marks.insert(id.text.clone()) {
                    f.context.error(id.at, format!("this speech already has a mark `{id}`"));
                }
                parts.push(TextPart::Mark(id));
            }
            Node::Element(_) => {}
        }
    }
    if let Some(TextPart::Words(last)) = parts.last_mut() {
        last.truncate(last.trim_end().len());
    }
    parts.retain(|part| !matches!(part, TextPart::Words(words) if words.is_empty()));
    parts
}

/// Appends text with each run of white space as one space, and none at the very start.
fn push_words(parts: &mut Vec<TextPart>, more: &str) {
    if !matches!(parts.last(), Some(TextPart::Words(_))) {
        parts.push(TextPart::Words(String::new()));
    }
    let is_first = parts.len() == 1;
    let Some(TextPart::Words(words)) = parts.last_mut() else { return };
    for c in more.chars() {
        if !c.is_whitespace() {
            words.push(c);
        } else if !(words.ends_with(' ') || is_first && words.is_empty()) {
            words.push(' ');
        }
    }
}

fn audio(f: &mut Fields) -> SpeechAudio {
    let mut it = SpeechAudio {
        src: f.optional_src("src"),
        dur: f.optional("dur", time),
        format: f.optional("format", keyword),
        rate: f.optional("rate", whole(8_000..=192_000)),
        ..SpeechAudio::default()
    };
    for (name, child) in f.children(&["phoneme", "word"]) {
        f.context.element(child, |f| {
            let dur = f.required("dur", time).unwrap_or(0);
            if name == "word" {
                let begin = f.required("begin", time).unwrap_or(0);
                it.words.push(Timed { name: f.text().trim().to_owned(), begin, dur });
            } else {
                it.phonemes.push(Phoneme { ref_id: f.name("refId"), dur });
            }
        });
    }
    it
}
