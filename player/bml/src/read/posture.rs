//! `<posture>` and `<postureShift>`: poses, and a body action for the stance.

use pml_schema::Bound;
use pml_schema::xml::Element;

use super::behaviours::{action, animate, is_shift};
use super::fields::{Fields, Result, with_placed};
use crate::WarningKind::*;
use crate::block::{Behaviour, HELD};
use crate::lexemes::{self, ONE_ARMED, POSES};

/// A body action, and the pose that goes with it.
const STANCES: &[(&str, (&str, Option<&str>))] = &[
    ("STANDING", ("stand", None)),
    ("SITTING", ("sit", None)),
    ("LYING", ("lie", None)),
    ("CROUCHING", ("stand", Some("crouch"))),
];

/// The side that leads.
const PARTS: &[(&str, Option<&str>)] = &[
    ("ARMS", None),
    ("LEFT_ARM", Some("left")),
    ("RIGHT_ARM", Some("right")),
    ("LEGS", None),
    ("LEFT_LEG", Some("left")),
    ("RIGHT_LEG", Some("right")),
    ("HEAD", None),
    ("WHOLEBODY", None),
];

/// Carries the four points of a passing stance that has no pose. It moves nothing that a body action moves.
const PLAIN_POSE: &str = "standEvenly";

pub(super) fn actions(element: &Element, behaviour: &mut Behaviour, fields: &mut Fields) -> Result<Vec<Element>> {
    let named = |name: &str| Element::new("posture").with("refId", name);
    let (mut stance, mut poses) = (None, Vec::new());
    for child in element.all_elements() {
        if !child.foreign && child.is("stance") {
            fields.expect(child, &["type", "target"]);
            fields.required(child, "type")?;
            if stance.is_some() {
                return Err(fields.fault(ParsingFailure, child.at, "a posture has only one `<stance>`"));
            }
            let (body, pose) = fields.keyword(child, "type", STANCES)?.unwrap_or(STANCES[0].1);
            stance = Some((body, child.given("target")));
            poses.splice(..0, pose.map(named));
        } else if !child.foreign && child.is("pose") {
            fields.expect(child, &["part", "lexeme"]);
            let side = fields.keyword(child, "part", PARTS)?.flatten();
            let (pose, name) = fields.intent("posture", child, POSES)?;
            poses.push(side.and(lexemes::find(ONE_ARMED, &name)).map_or(pose, named).with_some("hand", side));
        } else {
            fields.pass_over(element, child);
        }
    }
    let id = &behaviour.id;
    let body = |id: &str| {
        let (name, target) = stance?;
        Some(target.into_iter().fold(action(name, id), |body, it| with_placed(body, "target", &it.value, it)))
    };
    let sync = |point: &str, to: &str, bound: Bound| {
        Element::new("sync").with("point", point).with("to", format!("{id}:{to}")).with("type", bound)
    };
    if poses.is_empty() && is_shift(element) {
        let mut actions = release("posture", id);
        actions.splice(..usize::from(stance.is_some()), body(id));
        return Ok(actions);
    }
    let mut poses = poses.into_iter();
    let mut actions = vec![animate(element, id, poses.next().unwrap_or_else(|| named(PLAIN_POSE)))];
    let (points, arrival) = if is_shift(element) { (behaviour.points, "end") } else { (HELD, "ready") };
    for (number, pose) in (2..).zip(poses) {
        let together = points.iter().map(|(_, point)| sync(point, point, Bound::At));
        actions.push(animate(element, &format!("{id}::pose{number}"), pose).with_children(together));
    }
    let between = |from, to| [sync("start", from, Bound::At), sync("end", to, Bound::NotAfter)];
    actions.extend(body(&format!("{id}::stance")).map(|body| body.with_children(between("start", arrival))));
    if stance.is_some() && !is_shift(element) {
        actions.push(action("return", &format!("{id}::return")).with_children(between("relax", "end")));
    }
    Ok(actions)
}

/// A shift back to nothing: a pause for the blend, and the `release` of that `kind` as it starts.
pub(super) fn release(kind: &str, id: &str) -> Vec<Element> {
    let release = Element::new("release").with("id", format!("{id}::release")).with("type", kind);
    vec![action("pause", id), release.with_children([Element::new("sync").with("to", format!("{id}:start"))])]
}
