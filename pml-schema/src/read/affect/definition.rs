//! Reads `<AffectDefinition>`.

use std::collections::HashSet;

use super::values::{intensity, signed, traits};
use super::{each, skip_group, words};
use crate::affect::{Agency, Condition, Profile, Rule, Tag, Temperament, Trigger, Viewpoint};
use crate::read::fields::Fields;
use crate::read::values::{Invalid, id, keyword, switch, time};
use crate::{Keyword, limits};

pub(super) const RULES: [&str; 7] =
    ["SelfAct", "DirectAct", "IndirectAct", "SelfEmotion", "IndirectEmotion", "SelfMood", "IndirectMood"];
const PARTS: [&str; 4] = ["PersonalitySpecification", "MoodSpecification", "EmotionSpecification", "Appraisal"];

pub(super) fn read(f: &mut Fields) -> Vec<Profile> {
    let (mut profiles, mut names) = (Vec::new(), HashSet::new());
    each(f, &["CharacterAffect", "GroupAffect"], |name, f| {
        if name == "GroupAffect" {
            return skip_group(f);
        }
        let profile = profile(f);
        if !names.insert(profile.name.clone()) && !profile.name.is_empty() {
            f.context.error(f.at("name"), format!("this document already defines `{}`", profile.name));
        } else if names.len() == limits::FEELING_CHARACTERS + 1 {
            f.error(format!("more than the limit of {} characters with affect", limits::FEELING_CHARACTERS));
        }
        profiles.push(profile);
    });
    profiles
}

fn profile(f: &mut Fields) -> Profile {
    let mut it = Profile::new(f.name("name").text);
    f.flag("monitored");
    each(f, &PARTS, |part, f| match part {
        "PersonalitySpecification" => personality(f, &mut it.temperament),
        "MoodSpecification" => mood(f, &mut it.temperament),
        "EmotionSpecification" => emotion(f, &mut it.temperament),
        _ => {
            it.appraises_itself |= f.flag("internalAffectAppraisal");
            each(f, &[&["Basic"], &RULES[..]].concat(), |name, f| match name {
                "Basic" => tags(f, |tag, condition| it.basic[tag as usize] = condition),
                _ => it.rules.extend(rule(name, f)),
            });
        }
    });
    it
}

fn personality(f: &mut Fields, it: &mut Temperament) {
    it.traits = traits(f, it.traits);
    it.influence = f.optional("emotioninfluence", intensity).unwrap_or(it.influence);
    f.flag("derived");
}

fn mood(f: &mut Fields, it: &mut Temperament) {
    it.mood_return_ms = f.optional("decaytime", positive_time).unwrap_or(it.mood_return_ms);
    f.optional("decayperiod", positive_time);
    if f.flag("neurotismstability") {
        f.context.warn(f.at("neurotismstability"), "`neurotismstability` has no effect");
    }
}

fn emotion(f: &mut Fields, it: &mut Temperament) {
    it.decay_ms = f.optional("decaytime", positive_time).unwrap_or(it.decay_ms);
    it.decay_period_ms = f.optional("decayperiod", positive_time).unwrap_or(it.decay_period_ms);
    it.decay = f.optional("decayfunction", keyword).unwrap_or(it.decay);
    it.max_baseline = f.optional("baseline", intensity).unwrap_or(it.max_baseline);
    if !(450..=550).contains(&it.decay_period_ms) {
        let lasts_ms = u64::from(it.decay_ms / it.decay_period_ms) * 500;
        let message = format!("emotions decay every 500 ms, so with this period a full one lasts {lasts_ms} ms");
        f.context.warn(f.at("decayperiod"), message);
    }
}

fn positive_time(text: &str) -> Result<u32, Invalid> {
    Some(time(text)?).filter(|&ms| ms > 0).ok_or(Invalid { reason: "is under 1 ms".into(), choices: Vec::new() })
}

/// `name` is one of [`RULES`]. `None` only after an error.
pub(super) fn rule(name: &str, f: &mut Fields) -> Option<Rule> {
    let trigger = match name {
        "SelfEmotion" | "IndirectEmotion" => f.required("emotion", keyword).map(Trigger::Emotion),
        "SelfMood" | "IndirectMood" => f.required("mood", keyword).map(Trigger::Mood),
        _ => f.required("type", id).map(Trigger::Act),
    };
    let viewpoint = match name {
        "DirectAct" => Viewpoint::Addressee,
        _ if name.starts_with("Self") => Viewpoint::Performer,
        _ => Viewpoint::Listener,
    };
    let performer = if viewpoint == Viewpoint::Performer { None } else { f.required("performer", id) };
    let mut conditions = Vec::new();
    tags(f, |_, condition| conditions.push(condition));
    if conditions.len() > limits::RULE_TAGS {
        f.error(format!("more than the limit of {} tags in a rule", limits::RULE_TAGS));
    }
    Some(Rule { trigger: trigger?, viewpoint, performer: performer.filter(|name| name != "*"), conditions })
}

fn tags(f: &mut Fields, mut take: impl FnMut(Tag, Condition)) {
    each(f, &words::<Tag>(), |name, f| Tag::from_word(name).into_iter().for_each(|tag| take(tag, condition(tag, f))));
}

fn condition(tag: Tag, f: &mut Fields) -> Condition {
    let written_agency: Option<Agency> = f.optional("agency", keyword);
    let mut or = |name, usual| f.optional(name, signed).unwrap_or(usual);
    match Condition::usual(tag) {
        Condition::Event { desirability } => Condition::Event { desirability: or("desirability", desirability) },
        Condition::EventForOther { desirability, liking } => {
            Condition::EventForOther { desirability: or("desirability", desirability), liking: or("liking", liking) }
        }
        Condition::Prospect { desirability, likelihood } => Condition::Prospect {
            desirability: or("desirability", desirability),
            likelihood: or("likelihood", likelihood),
        },
        Condition::Action { praiseworthiness, agency } => Condition::Action {
            praiseworthiness: or("praiseworthiness", praiseworthiness),
            agency: written_agency.unwrap_or(agency),
        },
        Condition::Thing { appealingness } => Condition::Thing { appealingness: or("appealingness", appealingness) },
        Condition::Realization(usual) => {
            let truth = |text: &str| switch(text).map(|is_true| if is_true { 1.0 } else { -1.0 });
            Condition::Realization(
                f.optional("realization", |text| truth(text).or_else(|_| signed(text))).unwrap_or(usual),
            )
        }
    }
}
