//! Describes the stage to the minds: what is where, and what documents and affect leave free of each character.

use std::collections::{BTreeMap, HashMap};

use pml_liveliness::competition::{Orientation, Parts};
use pml_liveliness::{Body, Engagement, Scene, Thing};
use pml_messages::{Action, ActionKind, Display, Id, UNKNOWN_MS};
use pml_motion::{Repose, Role};
use pml_timeline::{Bearing, CharacterStatus, Playing, Sighting, Timeline};

use crate::habits::parts;

/// An action that begins within this time leaves no room for a nod.
const SOON_MS: f64 = 1500.0;

/// What the dialogue and its own affect keep a character busy with.
pub(super) struct Engaged {
    /// How many of the dialogue's documents have begun for it.
    pub turns: u64,
    /// What its mood makes of the speed of its gestures.
    speed: f32,
    /// The parts that show its emotion, and those that keep its mood's stance.
    emotion: Parts,
    stance: Parts,
}

impl Default for Engaged {
    fn default() -> Self {
        Engaged { turns: 0, speed: 1.0, emotion: Parts::NONE, stance: Parts::NONE }
    }
}

impl Engaged {
    pub fn show(&mut self, display: &Display) {
        self.emotion = Parts::NONE;
        for action in &display.emotion {
            if let ActionKind::Animate(animation, _) = &action.kind {
                self.emotion = self.emotion | parts(animation);
            }
        }
        self.speed = display.vigour.speed;
        if let Some(plan) = &display.stance {
            let begins = plan.actions.iter().any(|action| matches!(action.kind, ActionKind::StartIdleList(_)));
            self.stance = if begins { Parts::ARMS | Parts::TRUNK } else { Parts::NONE };
        }
    }

    fn body(&self, status: &CharacterStatus, bearing: &Bearing, engagement: Option<Engagement>) -> Body {
        Body {
            position: bearing.ground.translation,
            facing: bearing.ground.rotation,
            orientation: match bearing.repose {
                Repose::Standing => Orientation::Standing,
                Repose::Sitting => Orientation::Sitting,
                Repose::Lying => Orientation::Lying,
            },
            is_moving: bearing.is_moving,
            held: held_parts(status),
            busy: self.emotion | self.stance | if bearing.is_holding { Parts::ARMS } else { Parts::NONE },
            turns: self.turns,
            engagement,
            // A mood that quickens gestures by a quarter makes them half as frequent again.
            vigour: status.liveliness.idle * status.liveliness.tempo * self.speed * self.speed,
            gaze: status.liveliness.gaze,
            roam: status.roam,
            is_still: status.is_still,
        }
    }
}

pub(super) fn describe(timeline: &Timeline, cast: &BTreeMap<Id, Engaged>) -> Scene {
    let (now_ms, playing) = (timeline.now_ms(), Vec::from_iter(timeline.playing()));
    let ((sightings, viewer), engagements) = (timeline.survey(), engagements(&playing, now_ms));
    let body = |it: &Sighting| {
        let engagement = engagements.get(&it.id).copied();
        Some(cast.get(&it.id)?.body(timeline.character(&it.id)?, it.bearing.as_ref()?, engagement))
    };
    let thing = |it: Sighting| Thing { id: it.id.to_string(), centre: it.centre, radius: it.radius, body: body(&it) };
    let speakers = playing.iter().flat_map(|run| run.speakers(now_ms)).map(Id::to_string).collect();
    let thinkers = playing.iter().filter_map(|run| run.thinker(now_ms)).map(Id::to_string).collect();
    Scene { things: sightings.into_iter().map(thing).collect(), speakers, thinkers, viewer }
}

/// What an action takes from one who listens or thinks.
pub(super) fn uses(kind: &ActionKind) -> Parts {
    match kind {
        ActionKind::Animate(animation, _) => match animation.role {
            Role::Gaze | Role::Face => Parts::NONE,
            Role::Posture => Parts::ARMS | Parts::TRUNK,
            Role::Gesture | Role::Idle => parts(animation) & (Parts::HEAD | Parts::ARMS | Parts::TRUNK),
        },
        ActionKind::Speak(_) | ActionKind::Body(..) => Parts::ALL,
        _ => Parts::NONE,
    }
}

fn held_parts(status: &CharacterStatus) -> Parts {
    if status.mask.is_some() || status.idle_list.is_some() {
        return Parts::ALL;
    }
    let held = status.holds().map(|animation| match animation.role {
        Role::Gaze => Parts::HEAD,
        Role::Face => Parts::FACE,
        Role::Posture => Parts::ARMS | Parts::TRUNK,
        _ => parts(animation) | Parts::TRUNK,
    });
    held.fold(Parts::NONE, std::ops::BitOr::bitor)
}

/// For each character who has the turn.
fn engagements<'a>(playing: &[Playing<'a>], now_ms: f64) -> HashMap<&'a Id, Engagement> {
    let mut engagements = HashMap::new();
    for run in playing {
        let is_to_end = |it: &Action| it.dur_ms != UNKNOWN_MS && now_ms < run.start_ms + f64::from(it.end_ms());
        let free = run.rester(now_ms).filter(|&id| !run.timed_actions().any(|it| it.actor == *id && is_to_end(it)));
        for action in run.plan.actions.iter().filter(|action| action.kind.takes_turn() && Some(&action.actor) != free) {
            let it = engagements
                .entry(&action.actor)
                .or_insert(Engagement { free_ms: f64::INFINITY, ..Engagement::default() });
            it.has_errands |= matches!(action.kind, ActionKind::Body(..) | ActionKind::Transform { .. });
            if run.is_open || now_ms < run.start_ms + f64::from(action.end_ms()) {
                let begin_ms = if run.is_open { now_ms } else { run.start_ms + f64::from(action.begin_ms) };
                it.free_ms = it.free_ms.min(begin_ms - now_ms);
            }
        }
        for action in run.timed_actions() {
            let time = f64::from(action.begin_ms) - SOON_MS..f64::from(action.end_ms());
            if let Some(it) = engagements.get_mut(&action.actor).filter(|_| time.contains(&(now_ms - run.start_ms))) {
                it.uses = it.uses | uses(&action.kind);
            }
        }
    }
    engagements
}
