//! Reads `<AffectOutput>`, for clients of the player and for `check`.

use super::values::{emotion_or_undefined, intensity, pad, traits};
use super::{each, skip_group};
use crate::affect::{CharacterAffect, Emotion, MoodReport, Output, Strength};
use crate::read::fields::Fields;
use crate::read::values::{clock, keyword};

const PARTS: [&str; 6] = ["Personality", "Mood", "MoodTendency", "DefaultMood", "DominantEmotion", "Emotions"];

pub(super) fn read(f: &mut Fields) -> Output {
    let mut it = Output { time_ms: f.optional("time", clock), characters: Vec::new() };
    each(f, &["CharacterAffect", "GroupAffect"], |name, f| match name {
        "GroupAffect" => skip_group(f),
        _ => it.characters.push(character(f)),
    });
    it
}

fn character(f: &mut Fields) -> CharacterAffect {
    let mut it = CharacterAffect { name: f.name("name").text, ..CharacterAffect::default() };
    each(f, &PARTS, |part, f| match part {
        "Personality" => {
            f.flag("derived");
            f.optional("emotioninfluence", intensity);
            it.traits = Some(traits(f, [0.0; 5]));
        }
        "Mood" => it.mood = mood(f),
        "MoodTendency" => it.tendency = mood(f),
        "DefaultMood" => it.default_mood = mood(f),
        "DominantEmotion" => it.dominant = emotion(f),
        _ => each(f, &["Emotion"], |_, f| it.emotions.extend(emotion(f))),
    });
    it
}

fn mood(f: &mut Fields) -> Option<MoodReport> {
    let (word, strength) = (f.required("moodword", keyword), f.optional("intensity", keyword));
    let pad = Some(pad(f, [0.0; 3])).filter(|_| f.has("pleasure"));
    Some(MoodReport { word: word?, strength: strength.or(pad.map(Strength::of)).unwrap_or(Strength::Neutral), pad })
}

fn emotion(f: &mut Fields) -> Option<(Emotion, f64)> {
    f.required("name", emotion_or_undefined).flatten().zip(f.required("value", intensity))
}
