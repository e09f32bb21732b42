//! The kinds of behaviour, and the PML of those that are one action each.

use std::f64::consts::FRAC_1_SQRT_2;

use pml_schema::xml::Element;

use super::fields::{Fields, Result, with_placed};
use super::{face, posture, speech};
use crate::CORE_EXTENSIONS;
use crate::WarningKind::*;
use crate::block::{Behaviour, ENDS, FACIAL, Fault, GESTURAL, HELD, Points, is_same_word};
use crate::lexemes::{self, GESTURES, HEADS, SWINGS};

pub(super) struct Kind {
    name: &'static str,
    pub points: Points,
    /// Apart from `id` and the sync points.
    attributes: &'static [&'static str],
    /// Whether `actions` reads its children.
    has_content: bool,
    actions: fn(&Element, &mut Behaviour, &mut Fields) -> Result<Vec<Element>>,
}

const GAZE: &[&str] = &["target", "influence", "offsetAngle", "offsetDirection"];

const KINDS: [Kind; 15] = [
    Kind { name: "speech", points: ENDS, attributes: &[], has_content: true, actions: speech::actions },
    Kind {
        name: "gesture",
        points: GESTURAL,
        attributes: &["lexeme", "mode", "amount", "target"],
        has_content: false,
        actions: gesture,
    },
    Kind { name: "pointing", points: GESTURAL, attributes: &["target", "mode"], has_content: false, actions: pointing },
    Kind {
        name: "head",
        points: GESTURAL,
        attributes: &["lexeme", "repetition", "amount"],
        has_content: false,
        actions: head,
    },
    Kind { name: "headDirectionShift", points: ENDS, attributes: &["target"], has_content: false, actions: gaze },
    Kind { name: "gaze", points: HELD, attributes: GAZE, has_content: false, actions: gaze },
    Kind { name: "gazeShift", points: ENDS, attributes: GAZE, has_content: false, actions: gaze },
    Kind {
        name: "faceLexeme",
        points: FACIAL,
        attributes: &["lexeme", "amount", "overshoot"],
        has_content: false,
        actions: face::single,
    },
    Kind {
        name: "faceFacs",
        points: FACIAL,
        attributes: &["au", "side", "amount", "overshoot"],
        has_content: false,
        actions: face::single,
    },
    Kind {
        name: "face",
        points: FACIAL,
        attributes: &["amount", "overshoot"],
        has_content: true,
        actions: face::group,
    },
    Kind { name: "faceShift", points: ENDS, attributes: &["amount"], has_content: true, actions: face::group },
    Kind { name: "posture", points: HELD, attributes: &[], has_content: true, actions: posture::actions },
    Kind { name: "postureShift", points: ENDS, attributes: &[], has_content: true, actions: posture::actions },
    Kind {
        name: "locomotion",
        points: ENDS,
        attributes: &["target", "manner"],
        has_content: false,
        actions: locomotion,
    },
    Kind { name: "wait", points: ENDS, attributes: &["duration", "maxWait"], has_content: false, actions: wait },
];

const HANDS: &[(&str, &str)] = &[("LEFT_HAND", "left"), ("RIGHT_HAND", "right"), ("BOTH_HANDS", "both")];

const INFLUENCES: &[(&str, &str)] = &[
    ("EYES", "eyes"),
    ("HEAD", "head"),
    ("NECK", "head"),
    ("SHOULDER", "shoulders"),
    ("WAIST", "waist"),
    ("WHOLE", "body"),
];

/// To the character's own left, and up.
const DIRECTIONS: &[(&str, [f64; 2])] = &[
    ("RIGHT", [-1.0, 0.0]),
    ("LEFT", [1.0, 0.0]),
    ("UP", [0.0, 1.0]),
    ("DOWN", [0.0, -1.0]),
    ("UPRIGHT", [-FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
    ("UPLEFT", [FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
    ("DOWNLEFT", [FRAC_1_SQRT_2, -FRAC_1_SQRT_2]),
    ("DOWNRIGHT", [-FRAC_1_SQRT_2, -FRAC_1_SQRT_2]),
];

pub(super) fn kind(element: &Element) -> Option<&'static Kind> {
    // The prefix of `faceFacs` often goes undeclared.
    KINDS.iter().find(|kind| element.is(kind.name) && (!element.foreign || kind.name == "faceFacs"))
}

pub(super) fn unsupported(element: &Element, fields: &Fields) -> Fault {
    if element.foreign {
        let message = format!("`<{}>` is an extension that this player does not have", element.name);
        return fields.fault(CustomBehaviourNotSupported, element.at, message);
    }
    let Fault { kind, diagnostic } =
        fields.fault(BehaviorTypeNotSupported, element.at, format!("`<{}>` is no behaviour of BML 1.0", element.name));
    Fault { kind, diagnostic: diagnostic.suggesting(&element.name, KINDS.iter().map(|kind| kind.name)) }
}

/// Gives `behaviour` its actions and its echo.
pub(super) fn read(kind: &Kind, element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<()> {
    let points = kind.points.iter().map(|(name, _)| *name);
    fields.expect(element, &Vec::from_iter(points.chain(["id"]).chain(kind.attributes.iter().copied())));
    element.all_elements().filter(|_| !kind.has_content).for_each(|child| fields.pass_over(element, child));
    let echo = Element::new(kind.name).with_some("xmlns", (kind.name == "faceFacs").then_some(CORE_EXTENSIONS));
    let written = |name: &str| element.attribute(name).map(|it| &it.value);
    behaviour.echo = kind.attributes.iter().fold(echo, |echo, name| echo.with_some(name, written(name)));
    behaviour.actions = (kind.actions)(element, behaviour, fields)?;
    Ok(())
}

/// BML's timing is a demand, so every action gives way to it as far as it can.
pub(super) fn action(name: &str, id: &str) -> Element {
    Element::new(name).with("id", id).with("pliant", true)
}

/// An `animate`, which for a shift ends on arriving and then lasts.
pub(super) fn animate(element: &Element, id: &str, content: Element) -> Element {
    action("animate", id).with_flag("shift", is_shift(element)).with_children([content])
}

pub(super) fn is_shift(element: &Element) -> bool {
    element.name.to_ascii_lowercase().ends_with("shift")
}

/// BML's usual amount is 0.5, and PML's usual intensity 1.
fn intensity(element: &Element, fields: &Fields) -> Result<Option<f64>> {
    Ok(fields.amount(element)?.map(|amount| 2.0 * amount))
}

fn aimed(content: Element, element: &Element, fields: &Fields) -> Result<Element> {
    let target = fields.required(element, "target")?;
    Ok(with_placed(content, "target", &target.value, target))
}

fn gesture(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let gesture = fields.intent("gesture", element, GESTURES)?.0;
    let gesture = if element.given("target").is_some() { aimed(gesture, element, fields)? } else { gesture };
    let gesture = gesture.with_some("hand", fields.keyword(element, "mode", HANDS)?);
    Ok(vec![animate(element, &behaviour.id, gesture.with_some("intensity", intensity(element, fields)?))])
}

fn pointing(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let point =
        Element::new("gesture").with("refId", "point").with_some("hand", fields.keyword(element, "mode", HANDS)?);
    Ok(vec![animate(element, &behaviour.id, aimed(point, element, fields)?)])
}

fn head(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let (gesture, name) = fields.intent("gesture", element, HEADS)?;
    let repeat = fields.number(element, "repetition", 0.0..=1000.0)?.map(f64::round).filter(|count| *count > 1.0);
    let swing = lexemes::find(SWINGS, &name);
    let animate = animate(element, &behaviour.id, gesture.with_some("intensity", intensity(element, fields)?));
    // A nod that is given more time is slower, where a tilt is held.
    let animate = animate.with_flag("evenly", swing.is_some() || repeat.is_some());
    Ok(vec![animate.with_some("repeat", repeat).with_some("percent", repeat.and(swing))])
}

fn gaze(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let usual = if element.is("headDirectionShift") { "head" } else { "natural" };
    let influence = fields.keyword(element, "influence", INFLUENCES)?.unwrap_or(usual);
    let angle = fields.number(element, "offsetAngle", -180.0..=180.0)?.unwrap_or(0.0);
    let [left, up] = fields.keyword(element, "offsetDirection", DIRECTIONS)?.unwrap_or(DIRECTIONS[0].1);
    let degrees = |degrees: f64| Some((degrees * 100.0).round() / 100.0).filter(|degrees| *degrees != 0.0);
    let gaze = Element::new("gesture")
        .with("refId", "gaze")
        .with("influence", influence)
        .with_some("yaw", degrees(left * angle))
        .with_some("pitch", degrees((up * angle).clamp(-90.0, 90.0)));
    Ok(vec![animate(element, &behaviour.id, aimed(gaze, element, fields)?)])
}

fn locomotion(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    if let Some(manner) = element.given("manner").filter(|it| !is_same_word(&it.value, "WALK")) {
        fields.warn(
            manner.value_at,
            format!("`{}` is not a manner that this player has", manner.value),
            "the character walks",
        );
    }
    Ok(vec![aimed(action("walk", &behaviour.id), element, fields)?])
}

fn wait(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let written = ["duration", "max-wait", "maxWait"].into_iter().find(|name| element.given(name).is_some());
    let seconds = fields.number(element, written.unwrap_or("duration"), 0.0..=86_400.0)?;
    Ok(vec![action("pause", &behaviour.id).with_some("dur", seconds.map(|seconds| (seconds * 1000.0).round()))])
}
