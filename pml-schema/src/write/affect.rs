//! Writes `<AffectOutput>`, and PML's `<appraisal>`.

use crate::Keyword;
use crate::affect::{CharacterAffect, Emotion, Input, MoodReport, NO_ELICITOR, Output, Signal, Trigger};
use crate::xml::Element;

const AXES: [&str; 3] = ["pleasure", "arousal", "dominance"];
const TRAITS: [&str; 5] = ["openness", "conscientiousness", "extraversion", "agreeableness", "neurotism"];

pub(super) fn output(it: &Output) -> Element {
    let root = Element::new("AffectOutput").with("xmlns", "xml.affect.de").with_some("time", it.time_ms);
    root.with_children(it.characters.iter().map(character))
}

fn character(it: &CharacterAffect) -> Element {
    // `Undefined` is never above its baseline, so it comes first.
    let emotions = [None].into_iter().chain(it.emotions.iter().copied().map(Some));
    let parts = [
        it.traits.map(|traits| numbers(Element::new("Personality"), TRAITS, traits)),
        Some(emotion("DominantEmotion", it.dominant)),
        it.mood.map(|it| mood("Mood", it)),
        it.tendency.map(|it| mood("MoodTendency", it)),
        it.default_mood.map(|it| mood("DefaultMood", it)),
        Some(Element::new("Emotions").with_children(emotions.map(|it| emotion("Emotion", it)))),
    ];
    Element::new("CharacterAffect").with("name", &it.name).with_children(parts.into_iter().flatten())
}

fn emotion(element: &str, it: Option<(Emotion, f64)>) -> Element {
    let (name, value) = it.map_or(("Undefined", 0.0), |(emotion, value)| (emotion.as_str(), value));
    Element::new(element).with("name", name).with("value", format_args!("{value:.2}"))
}

fn mood(element: &str, it: MoodReport) -> Element {
    let element = Element::new(element).with("moodword", it.word).with("intensity", it.strength);
    it.pad.into_iter().fold(element, |element, pad| numbers(element, AXES, pad))
}

fn numbers<const N: usize>(element: Element, names: [&str; N], values: [f64; N]) -> Element {
    names.into_iter().zip(values).fold(element, |element, (name, value)| element.with(name, value))
}

/// `None` for an input that PML has no way to say.
pub(super) fn appraisal(it: &Input) -> Option<Element> {
    let list = |names: &[String]| Some(names.join(",")).filter(|list| !list.is_empty());
    let element = match &it.signal {
        Signal::Tag(tag) => Element::new("appraisal").with("tag", tag),
        Signal::Social { trigger: Trigger::Act(act), addressees, listeners } => Element::new("appraisal")
            .with("act", act)
            .with_some("addressee", list(addressees))
            .with_some("listener", list(listeners)),
        _ => return None,
    };
    let elicitor = Some(&it.elicitor).filter(|elicitor| *elicitor != NO_ELICITOR);
    Some(element.with_some("intensity", Some(it.intensity).filter(|&it| it != 1.0)).with_some("elicitor", elicitor))
}
