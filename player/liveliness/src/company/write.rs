//! The PML that the minds write.

use glam::{Quat, Vec3};
use pml_schema::{
    Action, ActionKind, Align, Animate, BodyAction, Group, GroupKind, Hand, Intent, IntentKind, Manner, MediaAction,
    Relation,
};

use crate::competition::{self, Behaviour, Orientation, Play, State, Turn};
use crate::script::Verb;

/// Beneath every gesture that a document asks for, and above its postures.
pub(super) const IDLE_TRACK: u8 = 2;
/// PML's name for the active camera.
pub(super) const VIEWER: &str = "camera";

/// A gesticon entry of any kind, on the idle track.
pub(super) fn gesture(name: &str, manner: Manner) -> Animate {
    let intent = Intent { kind: IntentKind::Gesture, ref_id: Some(name.into()), function: None, manner };
    Animate { intent: Some(intent), track: Some(IDLE_TRACK), ..Animate::default() }
}

pub(super) fn animate(animate: Animate) -> ActionKind {
    ActionKind::Animate(Box::new(animate))
}

/// `procedure` is `gaze` or `turn`, and `speed` the pace of the head.
pub(super) fn look(procedure: &str, target: &str, length_ms: f64, speed: f32) -> ActionKind {
    let manner = Manner { target: Some(target.into()), ..Manner::default() };
    let dur = Some((length_ms * f64::from(speed)) as u32);
    animate(Animate { dur, speed: Some(speed), ..gesture(procedure, manner) })
}

pub(super) fn errand(kind: BodyAction, target: Option<&str>) -> ActionKind {
    ActionKind::Body { kind, target: target.map(Into::into) }
}

/// What to turn to so as to face that way, from anywhere near `position`.
pub(super) fn far_ahead(position: Vec3, facing: Quat) -> Vec3 {
    position + facing * Vec3::Z * 6.0
}

pub(super) fn point(point: Vec3) -> String {
    format!("{:.3} {:.3} {:.3}", point.x, point.y, point.z)
}

/// With `in_turn` each follows the one before, and otherwise all start together.
pub(super) fn group(character: &str, kinds: Vec<ActionKind>, in_turn: bool) -> Group {
    let action = |(index, kind): (usize, ActionKind)| {
        let after = (in_turn && index > 0).then(|| Align { to: format!("a{index}").into(), relation: Relation::MetBy });
        Action { aligns: Vec::from_iter(after), ..Action::new(format!("a{}", index + 1), kind) }
    };
    Group {
        kind: GroupKind::Character,
        ref_id: character.into(),
        actions: kinds.into_iter().enumerate().map(action).collect(),
    }
}

/// One gesticon entry or clip, as the minds play it.
pub fn lone_gesture(character: &str, name: &pml_schema::Name) -> Group {
    let mut it = gesture(name, Manner::default());
    it.intent.iter_mut().for_each(|intent| intent.ref_id = Some(name.clone()));
    let mut group = group(character, vec![animate(it)], false);
    group.actions[0].at = name.at;
    group
}

/// A script's command. Sounds and cuts belong to no character.
pub fn command(character: &str, verb: Verb, name: &pml_schema::Name) -> Group {
    let body = |kind| ActionKind::Body { kind, target: Some(name.clone()) };
    let kind = match verb {
        Verb::PlaySound => ActionKind::Media { kind: MediaAction::StartAudio, ref_id: name.clone() },
        Verb::SetCamera => ActionKind::SetCamera { ref_id: name.clone(), dur: None },
        Verb::GoTo => body(BodyAction::Walk),
        Verb::TurnTo | Verb::TurnToCamera => body(BodyAction::Turn),
        Verb::PickUp => body(BodyAction::PickUp),
        Verb::Drop => body(BodyAction::Drop),
    };
    match verb.is_errand() {
        true => group(character, vec![kind], false),
        false => Group { kind: GroupKind::Object, ..group(VIEWER, vec![kind], false) },
    }
}

/// `walk_to` gives the actions that lead to a place.
pub(super) fn turn(character: &str, it: &Behaviour, turn: &Turn, walk_to: impl Fn(&str) -> Vec<ActionKind>) -> Group {
    let hand = it.hand.map(|hand| match hand {
        competition::Hand::Both => Hand::Both,
        competition::Hand::Left => Hand::Left,
        competition::Hand::Either if turn.is_left_handed => Hand::Left,
        competition::Hand::Right | competition::Hand::Either => Hand::Right,
    });
    let clip = |reverse: bool| {
        let manner = Manner { intensity: Some(turn.intensity as f32), hand, ..Manner::default() };
        let (speed, repeat) = (Some(turn.speed as f32), (turn.loops > 1).then_some(turn.loops));
        let dur = turn.held_ms.map(|ms| (ms * turn.speed) as u32);
        it.gesture.as_ref().map(|name| animate(Animate { dur, speed, repeat, reverse, ..gesture(name, manner) }))
    };
    let way = |from: &State, to: &State| {
        let (kind, seat) = match to.orientation {
            Orientation::Standing => (BodyAction::Stand, None),
            Orientation::Sitting => (BodyAction::Sit, it.seat.as_deref()),
            Orientation::Lying => (BodyAction::Lie, it.seat.as_deref()),
        };
        let mut kinds = if from.position == to.position { Vec::new() } else { walk_to(&to.position) };
        kinds.extend((from.orientation != to.orientation).then(|| errand(kind, seat)));
        kinds
    };
    let furthest = it.furthest(&turn.start);
    let mut kinds = way(&turn.start, &furthest);
    kinds.extend(clip(it.play == Play::Reverse));
    if it.play == Play::OutAndBack {
        kinds.extend(clip(true).into_iter().chain(way(&furthest, &turn.start)));
    }
    let mut group = group(character, kinds, true);
    let gaze = turn.target.as_ref().map(|target| look("gaze", target, turn.length_ms, 0.65));
    group.actions.extend(gaze.map(|gaze| Action::new("look", gaze)));
    group
}
