//! Reads `<AffectInput>`, `<AffectScript>`, and PML's `<appraisal>`.

use super::definition::{RULES, rule};
use super::values::{intensity, names, pad, signed};
use super::{each, skip};
use crate::affect::{Agency, Condition, Input, Item, NO_ELICITOR, Signal, Trigger};
use crate::read::fields::Fields;
use crate::read::values::{id, keyword, switch, time};

const SIGNALS: [&str; 8] = ["Event", "Action", "Object", "Act", "EmotionDisplay", "MoodDisplay", "BasicEEC", "PAD"];

pub(super) fn input(f: &mut Fields) -> Input {
    let (mut character, mut input, mut signals) = (None, None, 0);
    let has_strangers = f.element.elements().any(|it| !it.is("Character") && !SIGNALS.iter().any(|name| it.is(name)));
    each(f, &[&["Character"], &SIGNALS[..]].concat(), |name, f| {
        if name == "Character" {
            if character.replace(f.name("name").text).is_some() {
                f.error("an `<AffectInput>` is for one `<Character>`");
            }
            return;
        }
        signals += 1;
        if signals == 2 {
            f.error("an `<AffectInput>` holds one signal; give this one an `<AffectInput>` of its own");
        }
        input = signal(name, f);
    });
    if character.is_none() && !has_strangers {
        f.error("`<AffectInput>` needs a `<Character name>`");
    }
    if signals == 0 && !has_strangers {
        f.error(format!("`<AffectInput>` needs one of: {}", SIGNALS.join(", ")));
    }
    let input = input.unwrap_or_else(|| Input::new("", Signal::Conditions(Vec::new())));
    Input { character: character.unwrap_or_default(), ..input }
}

/// The input without its character. `None` only after an error.
fn signal(name: &str, f: &mut Fields) -> Option<Input> {
    let signal = match name {
        "Act" => social(f.required("type", id).map(Trigger::Act), f),
        "EmotionDisplay" => social(f.required("type", keyword).map(Trigger::Emotion), f),
        "MoodDisplay" => social(f.required("type", keyword).map(Trigger::Mood), f),
        "BasicEEC" => Some(Signal::Conditions(conditions(f))),
        "PAD" => {
            f.string("description");
            if !f.has("intensity") {
                f.context.warn(f.element.at, "a `<PAD>` without `intensity` has the intensity 0, and so no effect");
            }
            Some(Signal::Physical(pad(f, [0.0; 3])))
        }
        _ => f.required("type", keyword).map(Signal::Tag),
    };
    weighed(signal, if name == "PAD" { 0.0 } else { 1.0 }, f)
}

fn weighed(signal: Option<Signal>, usual_intensity: f64, f: &mut Fields) -> Option<Input> {
    let intensity = f.optional("intensity", intensity).unwrap_or(usual_intensity);
    let elicitor = f.string("elicitor").filter(|text| !text.is_empty()).unwrap_or_else(|| NO_ELICITOR.into());
    if elicitor.len() > crate::limits::ELICITOR_BYTES {
        f.context.error(
            f.at("elicitor"),
            format!("the elicitor is over the limit of {} bytes", crate::limits::ELICITOR_BYTES),
        );
    }
    Some(Input { character: String::new(), signal: signal?, intensity, elicitor })
}

fn social(trigger: Option<Trigger>, f: &mut Fields) -> Option<Signal> {
    let (addressees, listeners) = (names(f, "addressee"), names(f, "listener"));
    Some(Signal::Social { trigger: trigger?, addressees, listeners })
}

/// A variable of 0 is absent, and the first pattern that fits wins.
fn conditions(f: &mut Fields) -> Vec<Condition> {
    let truth =
        |text: &str| signed(text).or_else(|fault| switch(text).map(|it| if it { 1.0 } else { -1.0 }).or(Err(fault)));
    let realization = f.optional("realization", truth).unwrap_or(0.0);
    let agency = f.optional("agency", keyword).unwrap_or(Agency::Own);
    let [desirability, praiseworthiness, appealingness, likelihood, liking] =
        ["desirability", "praiseworthiness", "appealingness", "likelihood", "liking"]
            .map(|name| f.optional(name, signed).unwrap_or(0.0));
    let action = (praiseworthiness != 0.0).then_some(Condition::Action { praiseworthiness, agency });
    let thing = (appealingness != 0.0).then_some(Condition::Thing { appealingness });
    match () {
        () if realization != 0.0 => vec![Condition::Realization(realization)],
        () if desirability == 0.0 => action.into_iter().chain(thing).collect(),
        () if likelihood != 0.0 => vec![Condition::Prospect { desirability, likelihood }],
        () if liking != 0.0 => vec![Condition::EventForOther { desirability, liking }],
        () => [Condition::Event { desirability }].into_iter().chain(action).collect(),
    }
}

pub(super) fn script(f: &mut Fields) -> Vec<Item> {
    let mut items = Vec::new();
    each(f, &["Context", "Item"], |name, f| if name == "Item" { items.push(item(f)) } else { skip(f) });
    items.sort_by_key(|item| item.time_ms);
    items
}

fn item(f: &mut Fields) -> Item {
    let mut it = Item { time_ms: f.required("time", time).unwrap_or(0), input: None, rules: Vec::new(), reset: None };
    each(f, &["AffectInput", "Appraisal", "ResetCharacter", "Context"], |name, f| {
        let is_second = match name {
            "AffectInput" => it.input.replace(input(f)).is_some(),
            "ResetCharacter" => it.reset.replace(f.name("name").text).is_some(),
            "Appraisal" => return each(f, &RULES, |name, f| it.rules.extend(rule(name, f))),
            _ => return skip(f),
        };
        if is_second {
            f.error(format!("an `<Item>` holds one `<{name}>`; give this one an `<Item>` of its own"));
        }
    });
    it
}

/// An `<appraisal>` in a `<speak>`. Its character, the speaker, is left empty. `None` only after an error.
pub(in crate::read) fn appraisal(f: &mut Fields) -> Option<Input> {
    if f.has("tag") == f.has("act") {
        f.error("`<appraisal>` needs either a `tag` or an `act`");
    } else if f.has("tag") && (f.has("addressee") || f.has("listener")) {
        f.error("a `tag` is the speaker's own appraisal; only an `act` has an `addressee` or a `listener`");
    }
    let tag = f.optional("tag", keyword).map(Signal::Tag);
    let act = social(f.optional("act", id).map(Trigger::Act), f);
    weighed(tag.or(act), 1.0, f)
}
