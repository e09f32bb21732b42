//! Writes AffectML, and PML's `<appraisal>`.

use crate::Keyword;
use crate::affect::*;
use crate::xml::Element;

pub(super) fn root(it: &AffectMl) -> Element {
    let root = match &it.body {
        Body::Computation(it) => computation(it),
        Body::Definition(profiles) => Element::new("AffectDefinition").with_children(profiles.iter().map(profile)),
        Body::Input(it) => input(it),
        Body::Script(items) => Element::new("AffectScript").with_children(items.iter().map(item)),
        Body::Output(it) => return output(it),
    };
    root.with("xmlns", NAMESPACE).with_id(&it.id)
}

fn computation(it: &Computation) -> Element {
    let acts = it.unused_acts.iter().map(|name| Element::new("ActSpecification").with("name", name).with("use", false));
    let emotions = Emotion::APPRAISED.iter().map(|emotion| {
        Element::new("EmotionSpecification").with("name", emotion).with("use", !it.unused_emotions.contains(emotion))
    });
    let points = Emotion::APPRAISED.iter().map(|&emotion| {
        numbers(Element::new("EmotionRelation").with("name", emotion), AXES, it.points[emotion as usize])
    });
    let traits =
        MOOD_RELATIONS.iter().zip(it.traits_from_mood).map(|(name, row)| numbers(Element::new(*name), AXES, row));
    let axes = PERSONALITY_RELATIONS
        .iter()
        .zip(it.mood_from_traits)
        .map(|(name, row)| numbers(Element::new(*name), TRAITS, row));
    Element::new("AffectComputation").with_children([
        Element::new("AvailableActs").with_children(acts),
        Element::new("AvailableEmotions").with_children(emotions),
        Element::new("MoodRelations").with_children(traits.chain(points)),
        Element::new("PersonalityRelations").with_children(axes),
    ])
}

fn profile(it: &Profile) -> Element {
    let own = &it.temperament;
    let basic = Element::new("Basic").with_children(Tag::ALL.iter().zip(it.basic).map(|(&name, it)| tag(name, it)));
    Element::new("CharacterAffect").with("name", &it.name).with_children([
        numbers(Element::new("PersonalitySpecification"), TRAITS, own.traits).with("emotioninfluence", own.influence),
        Element::new("MoodSpecification")
            .with("decaytime", own.mood_return_ms)
            .with("decayperiod", 500)
            .with("neurotismstability", false),
        Element::new("EmotionSpecification")
            .with("decaytime", own.decay_ms)
            .with("decayperiod", own.decay_period_ms)
            .with("decayfunction", own.decay)
            .with("baseline", own.max_baseline),
        Element::new("Appraisal")
            .with_flag("internalAffectAppraisal", it.appraises_itself)
            .with_children([basic].into_iter().chain(it.rules.iter().map(rule))),
    ])
}

fn rule(it: &Rule) -> Element {
    let (subject, attribute, value) = match &it.trigger {
        Trigger::Act(act) => ("Act", "type", act.as_str()),
        Trigger::Emotion(emotion) => ("Emotion", "emotion", emotion.as_str()),
        Trigger::Mood(mood) => ("Mood", "mood", mood.as_str()),
    };
    let viewpoint = match it.viewpoint {
        Viewpoint::Performer => "Self",
        Viewpoint::Addressee => "Direct",
        Viewpoint::Listener => "Indirect",
    };
    let performer = (it.viewpoint != Viewpoint::Performer).then(|| it.performer.as_deref().unwrap_or("*"));
    let tags = it.conditions.iter().filter_map(|&condition| Some(tag(tag_of(condition)?, condition)));
    Element::new(format!("{viewpoint}{subject}"))
        .with(attribute, value)
        .with_some("performer", performer)
        .with_children(tags)
}

/// The tag whose usual values have the same signs.
fn tag_of(condition: Condition) -> Option<Tag> {
    let signs = |it| {
        let (values, agency) = variables(it);
        (values.into_iter().map(|(name, value)| (name, value >= 0.0)).collect::<Vec<_>>(), agency)
    };
    Tag::ALL.iter().copied().find(|&tag| signs(Condition::usual(tag)) == signs(condition))
}

fn tag(name: Tag, condition: Condition) -> Element {
    let element = Element::new(name.as_str());
    match condition {
        Condition::Realization(truth) if truth.abs() == 1.0 => element.with("realization", truth > 0.0),
        Condition::EventForOther { .. } => with_variables(element, condition).with("agency", Agency::Other),
        _ => with_variables(element, condition),
    }
}

fn with_variables(element: Element, condition: Condition) -> Element {
    let (values, agency) = variables(condition);
    values.into_iter().fold(element, |element, (name, value)| element.with(name, value)).with_some("agency", agency)
}

fn variables(condition: Condition) -> (Vec<(&'static str, f64)>, Option<Agency>) {
    let values = match condition {
        Condition::Event { desirability } => vec![("desirability", desirability)],
        Condition::EventForOther { desirability, liking } => vec![("desirability", desirability), ("liking", liking)],
        Condition::Prospect { desirability, likelihood } => {
            vec![("desirability", desirability), ("likelihood", likelihood)]
        }
        Condition::Realization(truth) => vec![("realization", truth)],
        Condition::Action { praiseworthiness, agency } => {
            return (vec![("praiseworthiness", praiseworthiness)], Some(agency));
        }
        Condition::Thing { appealingness } => vec![("appealingness", appealingness)],
    };
    (values, None)
}

fn input(it: &Input) -> Element {
    let signal = match &it.signal {
        Signal::Tag(tag) => {
            let name = match Condition::usual(*tag) {
                Condition::Action { .. } => "Action",
                Condition::Thing { .. } => "Object",
                _ => "Event",
            };
            Element::new(name).with("type", tag)
        }
        Signal::Social { trigger, addressees, listeners } => {
            let element = match trigger {
                Trigger::Act(act) => Element::new("Act").with("type", act),
                Trigger::Emotion(emotion) => Element::new("EmotionDisplay").with("type", emotion),
                Trigger::Mood(mood) => Element::new("MoodDisplay").with("type", mood),
            };
            with_others(element, addressees, listeners)
        }
        Signal::Conditions(conditions) => conditions.iter().copied().fold(Element::new("BasicEEC"), with_variables),
        Signal::Physical(point) => numbers(Element::new("PAD"), AXES, *point),
    };
    let character = Element::new("Character").with("name", &it.character);
    Element::new("AffectInput").with_children([character, with_weight(signal, it)])
}

fn with_others(element: Element, addressees: &[String], listeners: &[String]) -> Element {
    let list = |names: &[String]| Some(names.join(",")).filter(|list| !list.is_empty());
    element.with_some("addressee", list(addressees)).with_some("listener", list(listeners))
}

fn with_weight(element: Element, it: &Input) -> Element {
    element.with("intensity", it.intensity).with_some("elicitor", Some(&it.elicitor).filter(|it| *it != NO_ELICITOR))
}

fn item(it: &Item) -> Element {
    let rules = (!it.rules.is_empty()).then(|| Element::new("Appraisal").with_children(it.rules.iter().map(rule)));
    let reset = it.reset.as_ref().map(|name| Element::new("ResetCharacter").with("name", name));
    Element::new("Item").with("time", it.time_ms).with_children(it.input.iter().map(input).chain(rules).chain(reset))
}

pub(super) fn output(it: &Output) -> Element {
    let root = Element::new("AffectOutput").with("xmlns", NAMESPACE).with_some("time", it.time_ms);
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
    let element = match &it.signal {
        Signal::Tag(tag) => Element::new("appraisal").with("tag", tag),
        Signal::Social { trigger: Trigger::Act(act), addressees, listeners } => {
            with_others(Element::new("appraisal").with("act", act), addressees, listeners)
        }
        _ => return None,
    };
    Some(with_weight(element, it))
}
