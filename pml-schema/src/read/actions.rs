//! Reads `<actions>`.

use std::collections::HashSet;

use super::definitions::{amounts, placement, weighted_pose};
use super::fields::{Context, Fields, once};
use super::speech::speak;
use super::values::{self, intensity, keyword, share, time, whole};
use crate::xml::Element;
use crate::*;

const ACTIONS: [&str; 30] = [
    "speak",
    "animate",
    "complexion",
    "release",
    "affect",
    "liveliness",
    "startIdleList",
    "stopIdleList",
    "pause",
    "show",
    "hide",
    "transform",
    "walk",
    "turn",
    "pickUp",
    "drop",
    "sit",
    "lie",
    "stand",
    "return",
    "push",
    "sweep",
    "stagger",
    "fall",
    "startVideo",
    "startAudio",
    "stopVideo",
    "stopAudio",
    "setCamera",
    "setValue",
];

pub(super) fn read(context: &Context, root: &Element, id: String) -> Actions {
    context.element(root, |f| {
        f.optional_name("id");
        let mut it = Actions {
            id,
            start: f.flag("start"),
            mode: f.optional("mode", keyword).unwrap_or_default(),
            on_error: f.optional("onError", keyword).unwrap_or_default(),
            keep: f.flag("keep"),
            source: context.source.clone(),
            ..Actions::default()
        };
        let children = f.raw_children();
        let all = || root.elements().filter(|group| !group.is("schedule")).flat_map(Element::elements);
        if let Some(excess) = all().nth(limits::ACTIONS) {
            context.error(excess.at, format!("more than the limit of {} actions in a document", limits::ACTIONS));
            return it;
        }
        let written = all().filter_map(|action| action.attribute("id")).map(|id| id.value.to_lowercase()).collect();
        let mut ids = Ids { written, used: HashSet::new(), generated: 0, left_out: Vec::new() };
        let dropping = it.on_error == OnError::Drop;
        for child in children {
            let recognise = || context.recognise(root, child, &["character", "object", "schedule"]);
            let name = context.attempt(dropping.then_some("it is dropped"), recognise).flatten();
            match name.map(GroupKind::from_word) {
                Some(Some(kind)) => it.groups.extend(group(context, child, kind, dropping, &mut ids)),
                Some(None) => context.element(child, |f| once(&mut it.schedule, schedule(f), f)),
                None => {}
            }
        }
        Actions { left_out: ids.left_out, ..it }
    })
}

struct Ids {
    /// In lower case: a generated id must not catch a reference that differs from its own target in case.
    written: HashSet<String>,
    used: HashSet<String>,
    generated: usize,
    left_out: Vec<String>,
}

impl Ids {
    fn generate(&mut self) -> String {
        loop {
            self.generated += 1;
            let id = format!("_{}", self.generated);
            if !self.written.contains(&id) {
                return id;
            }
        }
    }
}

fn group(context: &Context, element: &Element, kind: GroupKind, dropping: bool, ids: &mut Ids) -> Option<Group> {
    let mut children = Vec::new();
    let mut ref_id = Name::default();
    context.attempt(dropping.then_some("it is dropped"), || {
        context.element(element, |f| {
            ref_id = f.name("refId");
            children.extend(f.raw_children());
        });
    });
    let mut actions = Vec::new();
    for child in children {
        let read = || {
            let name = context.recognise(element, child, &ACTIONS)?;
            Some(context.element(child, |f| action(name, f, kind, ids)))
        };
        match context.attempt(dropping.then_some("the action is dropped"), read) {
            Some(action) => actions.extend(action),
            None => ids.left_out.extend(child.attribute("id").map(|id| id.value.clone())),
        }
    }
    if ref_id.is_empty() {
        ids.left_out.extend(actions.drain(..).map(|action| action.id.text));
    }
    (!ref_id.is_empty()).then_some(Group { kind, ref_id, actions })
}

fn action(element: &'static str, f: &mut Fields, group: GroupKind, ids: &mut Ids) -> Action {
    let id = f.optional_name("id").unwrap_or_else(|| Name { text: ids.generate(), at: f.element.at });
    if !ids.used.insert(id.text.clone()) {
        f.context.error(id.at, format!("another action in this document has the id `{id}`"));
    }
    let in_speak = [&super::speech::CHILDREN[..], &super::ssml::ELEMENTS].concat();
    let children = f.children(match element {
        "speak" => &in_speak,
        "animate" => &[
            "align",
            "sync",
            "gesture",
            "face",
            "posture",
            "multiPoses",
            "singlePose",
            "implicitPose",
            "createSinglePose",
        ],
        _ => &["align", "sync"],
    });
    let mut it = Action {
        aligns: Vec::from_iter(own_alignment(f)),
        begin: f.optional("begin", time),
        pliant: f.flag("pliant"),
        at: f.element.at,
        ..Action::new(id, kind(element, f, &children))
    };
    for name in ["begin", "dur"] {
        if let Some(written) = f.element.attribute(name)
            && let Some(reason) = values::missing_unit(written.value.trim())
        {
            f.context.warn(written.value_at, format!("`{name}` {reason}"));
        }
    }
    for (name, child) in children {
        match name {
            "align" => it.aligns.extend(f.context.element(child, |f| {
                let to = f.name("to");
                f.required("type", keyword).map(|relation| Align { to, relation })
            })),
            "sync" => it.syncs.push(f.context.element(child, sync)),
            _ => {}
        }
    }
    if let Some(wanted) = it.kind.only_for().filter(|wanted| *wanted != group) {
        f.error(format!("`<{element}>` belongs in `<{wanted}>`, not in `<{group}>`"));
    }
    it
}

fn sync(f: &mut Fields) -> SyncPoint {
    let document_start = Name { text: String::new(), at: f.at("offset") };
    SyncPoint {
        point: f.optional_name("point").unwrap_or_else(|| "start".into()),
        to: if f.has("offset") { f.optional_name("to").unwrap_or(document_start) } else { f.name("to") },
        offset: f.optional("offset", values::offset).unwrap_or(0),
        bound: f.optional("type", keyword).unwrap_or_default(),
    }
}

fn own_alignment(f: &mut Fields) -> Option<Align> {
    let is_null = |text: &str| text.eq_ignore_ascii_case("null");
    let to = f.optional_name("alignTo").filter(|to| !is_null(to));
    let relation = f.optional("alignType", |text| if is_null(text) { Ok(None) } else { keyword(text).map(Some) });
    let is_misspelt = relation.is_none() && f.has("alignType");
    let (given, absent) = match (to, relation.flatten()) {
        (Some(to), Some(relation)) => return Some(Align { to, relation }),
        (Some(_), None) if !is_misspelt => ("alignTo", "alignType"),
        (None, Some(_)) => ("alignType", "alignTo"),
        _ => return None,
    };
    f.context.warn(f.at(given), format!("`{given}` has no effect without an `{absent}`"));
    None
}

fn kind(element: &str, f: &mut Fields, children: &[(&'static str, &Element)]) -> ActionKind {
    if let Some(kind) = BodyAction::from_word(element) {
        let target = match kind {
            BodyAction::Return | BodyAction::Stagger | BodyAction::Fall => None,
            BodyAction::Drop | BodyAction::Sit | BodyAction::Lie | BodyAction::Stand => f.optional_name("target"),
            _ => Some(f.name("target")),
        };
        return ActionKind::Body { kind, target };
    }
    if let Some(kind) = MediaAction::from_word(element) {
        return ActionKind::Media { kind, ref_id: f.name("refId") };
    }
    match element {
        "speak" => ActionKind::Speak(Box::new(speak(f, children))),
        "animate" => ActionKind::Animate(Box::new(animate(f, children))),
        "complexion" => ActionKind::Complexion {
            ref_id: f.name("refId"),
            intensity: f.optional("intensity", intensity),
            dur: f.optional("dur", time),
        },
        "release" => {
            let kind = |text: &str| if text.eq_ignore_ascii_case("all") { Ok(None) } else { keyword(text).map(Some) };
            ActionKind::Release { kind: f.optional("type", kind).flatten() }
        }
        "affect" => ActionKind::Affect {
            emotion: f.optional_name("emotion"),
            intensity: f.optional("intensity", intensity),
            mood: f.optional_name("mood"),
        },
        "liveliness" => ActionKind::Liveliness(amounts(f)),
        "startIdleList" => ActionKind::StartIdleList { ref_id: f.name("refId") },
        "stopIdleList" => ActionKind::StopIdleList { ref_id: f.optional_name("refId") },
        "show" => ActionKind::Show { ref_id: f.optional_name("refId") },
        "hide" => ActionKind::Hide { ref_id: f.optional_name("refId") },
        "transform" => ActionKind::Transform { to: placement(f), dur: f.optional("dur", time) },
        "setCamera" => ActionKind::SetCamera { ref_id: f.name("refId"), dur: f.optional("dur", time) },
        "setValue" => ActionKind::SetValue { ref_id: f.name("refId"), value: f.required_string("value") },
        "pause" => ActionKind::Pause { dur: f.optional("dur", time) },
        _ => unreachable!("`<{element}>` is listed as an action, and has no reader"),
    }
}

fn animate(f: &mut Fields, children: &[(&'static str, &Element)]) -> Animate {
    let mut it = Animate {
        dur: f.optional("dur", time),
        speed: f.optional("speed", share(0.01..=100.0)),
        track: f.optional("track", whole(1..=8)).map(|track| track as u8),
        percent: f.optional("percent", values::percent),
        reverse: f.flag("reverse"),
        repeat: f.optional("repeat", whole(1..=1000)),
        hold: f.flag("hold"),
        shift: f.flag("shift"),
        evenly: f.flag("evenly"),
        onset: f.optional("onset", time),
        offset: f.optional("offset", time),
        ..Animate::default()
    };
    for &(name, child) in children {
        if let Some(kind) = IntentKind::from_word(name) {
            f.context.element(child, |f| {
                let function = f.optional_name("function");
                let ref_id = if f.has("function") { f.optional_name("refId") } else { Some(f.name("refId")) };
                once(&mut it.intent, Intent { kind, ref_id, function, manner: manner(f) }, f);
            });
        } else if let Some(kind) = PoseKind::from_word(name) {
            f.context.element(child, |f| {
                let is_implicit = kind == PoseKind::Implicit;
                let implicit = if is_implicit { f.optional("type", keyword) } else { None };
                let ref_id =
                    if is_implicit && f.has("type") { f.optional_name("refId") } else { Some(f.name("refId")) };
                once(&mut it.pose, Pose { kind, ref_id, implicit, manner: manner(f) }, f);
            });
        } else if name == "createSinglePose" {
            f.context.element(child, |f| {
                let sum = FaceSum { id: f.optional_name("id"), parts: f.each("singlePose", weighted_pose) };
                once(&mut it.sum, sum, f);
            });
        }
    }
    // An unknown child has its own error, and is most likely the one that was meant.
    if it.intent.is_none() && it.pose.is_none() && it.sum.is_none() && f.element.elements().count() == children.len() {
        f.error("`<animate>` needs a gesture, face, posture, multiPoses, singlePose, implicitPose or createSinglePose");
    }
    it
}

fn manner(f: &mut Fields) -> Manner {
    Manner {
        intensity: f.optional("intensity", intensity),
        hand: f.optional("hand", keyword),
        target: f.optional_name("target"),
        influence: f.optional("influence", keyword),
        yaw: f.optional("yaw", values::number(-180.0..=180.0)),
        pitch: f.optional("pitch", values::number(-90.0..=90.0)),
    }
}

fn schedule(f: &mut Fields) -> Schedule {
    let slot = |f: &mut Fields| Slot {
        action: f.name("refId"),
        begin: f.required("begin", time).unwrap_or(0),
        dur: f.required("dur", time).unwrap_or(0),
    };
    Schedule { slots: f.each("par", |f| f.each("action", slot)).concat(), at: f.element.at }
}
