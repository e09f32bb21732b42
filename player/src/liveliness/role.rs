//! What documents and its affect have made of one character, as far as its mind must respect it.

use std::collections::HashMap;

use pml_liveliness::competition::{Orientation, Parts};
use pml_liveliness::{Body, Engagement};
use pml_model::{Action, ActionKind, Display, Figure, Id, Plan, Released};
use pml_motion::{Animation, Movement, Repose};
use pml_stage::{Bearing, Playing};

/// What outlasts its action. Each replaces the last of its kind.
#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Gaze,
    Face,
    Posture,
    Gesture,
    Affect,
    IdleList,
}

pub(super) struct Role {
    /// How many of the dialogue's documents have begun for it.
    pub turns: u64,
    /// `<liveliness>`.
    idle: f32,
    gaze: f32,
    tempo: f32,
    roam: f32,
    is_still: bool,
    /// Each with its run.
    holds: Vec<(Hold, u64, Parts)>,
    /// Actions to come, with their times and runs; the next one last.
    agenda: Vec<(f64, u64, ActionKind)>,
    /// Of its mood.
    speed: f32,
    emotion: Parts,
    stance: Parts,
}

impl Role {
    pub fn new(figure: &Figure, is_still: bool) -> Role {
        let amounts = if is_still { figure.liveliness.stilled() } else { figure.liveliness };
        Role {
            turns: 0,
            idle: amounts.idle,
            gaze: amounts.gaze,
            tempo: amounts.tempo,
            roam: figure.habits.roam,
            is_still,
            holds: Vec::new(),
            agenda: Vec::new(),
            speed: 1.0,
            emotion: Parts::NONE,
            stance: Parts::NONE,
        }
    }

    pub fn expect(&mut self, run: u64, action: &Action, start_ms: f64) {
        let lasts = match &action.kind {
            ActionKind::Animate(animation, _) => animation.hold,
            ActionKind::Release(_) | ActionKind::Liveliness { .. } | ActionKind::Affect { .. } => true,
            kind => matches!(kind, ActionKind::StartIdleList(_) | ActionKind::StopIdleList(_)),
        };
        if lasts {
            let time_ms = start_ms + f64::from(action.begin_ms);
            self.agenda.insert(self.agenda.partition_point(|it| it.0 > time_ms), (time_ms, run, action.kind.clone()));
        }
    }

    /// Idle lists and `<affect>` outlast a stop.
    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.advance(now_ms);
        self.agenda.retain(|(_, own, _)| *own != run);
        self.holds.retain(|(hold, own, _)| *own != run || matches!(hold, Hold::IdleList | Hold::Affect));
    }

    pub fn show(&mut self, display: &Display) {
        let own = |action: &Action| if let ActionKind::Animate(it, _) = &action.kind { parts(it) } else { Parts::NONE };
        self.emotion = display.emotion.iter().map(own).fold(Parts::NONE, std::ops::BitOr::bitor);
        self.speed = display.vigour.speed;
        if let Some(plan) = &display.stance {
            let begins = plan.actions.iter().any(|action| matches!(action.kind, ActionKind::StartIdleList(_)));
            self.stance = if begins { Parts::ARMS | Parts::TRUNK } else { Parts::NONE };
        }
    }

    pub fn advance(&mut self, now_ms: f64) {
        while let Some((_, run, kind)) = self.agenda.pop_if(|(time_ms, ..)| *time_ms <= now_ms) {
            let (ended, begun): (&[Hold], _) = match kind {
                ActionKind::Animate(animation, _) => match animation.role {
                    pml_motion::Role::Gaze => (&[Hold::Gaze], Some(Parts::HEAD)),
                    pml_motion::Role::Face => (&[Hold::Face], Some(Parts::FACE)),
                    pml_motion::Role::Posture => (&[Hold::Posture], Some(Parts::ARMS | Parts::TRUNK)),
                    _ => (&[Hold::Gesture], Some(parts(&animation) | Parts::TRUNK)),
                },
                ActionKind::Affect { .. } => (&[Hold::Affect], Some(Parts::ALL)),
                ActionKind::StartIdleList(_) => (&[Hold::IdleList], Some(Parts::ALL)),
                ActionKind::StopIdleList(_) => (&[Hold::IdleList], None),
                ActionKind::Release(Released::Gaze) => (&[Hold::Gaze], None),
                ActionKind::Release(Released::Face) => (&[Hold::Face], None),
                ActionKind::Release(Released::Posture) => (&[Hold::Posture], None),
                ActionKind::Release(Released::Affect) => (&[Hold::Affect], None),
                ActionKind::Release(_) => (&[Hold::Gaze, Hold::Face, Hold::Posture, Hold::Gesture, Hold::Affect], None),
                ActionKind::Liveliness { idle, gaze, tempo, roam, .. } => {
                    (self.idle, self.gaze) = (idle.unwrap_or(self.idle), gaze.unwrap_or(self.gaze));
                    (self.tempo, self.roam) = (tempo.unwrap_or(self.tempo), roam.unwrap_or(self.roam));
                    self.is_still &= self.idle <= 0.0 && self.gaze <= 0.0;
                    continue;
                }
                _ => continue,
            };
            self.holds.retain(|(hold, ..)| !ended.contains(hold));
            self.holds.extend(begun.map(|parts| (ended[0], run, parts)));
        }
    }

    pub fn body(&self, bearing: &Bearing, engagement: Option<Engagement>) -> Body {
        Body {
            position: bearing.ground.translation,
            facing: bearing.ground.rotation,
            orientation: match bearing.repose {
                Repose::Standing => Orientation::Standing,
                Repose::Sitting => Orientation::Sitting,
                Repose::Lying => Orientation::Lying,
            },
            is_moving: bearing.is_moving,
            held: self.holds.iter().fold(Parts::NONE, |all, (.., parts)| all | *parts),
            busy: self.emotion | self.stance | if bearing.is_holding { Parts::ARMS } else { Parts::NONE },
            turns: self.turns,
            engagement,
            // A mood that quickens gestures by a quarter makes them half as frequent again.
            vigour: self.idle * self.tempo * self.speed * self.speed,
            gaze: self.gaze,
            roam: self.roam,
            is_still: self.is_still,
        }
    }
}

/// The actions of `plan` that give their actors the turn. Mere settings do not.
pub(super) fn turns_of(plan: &Plan) -> impl Iterator<Item = &Action> {
    plan.actions.iter().filter(|action| {
        !matches!(
            action.kind,
            ActionKind::Liveliness { .. } | ActionKind::Release(_) | ActionKind::StopIdleList(_) | ActionKind::Show
        )
    })
}

/// For each character who has the turn.
pub(super) fn engagements<'a>(playing: &[Playing<'a>], now_ms: f64) -> HashMap<&'a Id, Engagement> {
    let mut engagements = HashMap::new();
    for run in playing {
        for action in turns_of(run.plan) {
            let it =
                engagements.entry(&action.actor).or_insert(Engagement { free_ms: f64::INFINITY, has_errands: false });
            it.has_errands |= matches!(action.kind, ActionKind::Body(..) | ActionKind::Transform { .. });
            if run.is_open || now_ms < run.start_ms + f64::from(action.end_ms()) {
                let begin_ms = if run.is_open { now_ms } else { run.start_ms + f64::from(action.begin_ms) };
                it.free_ms = it.free_ms.min(begin_ms - now_ms);
            }
        }
    }
    engagements
}

/// What an animation moves.
pub(super) fn parts(animation: &Animation) -> Parts {
    match &animation.movement {
        Movement::Form(form) => {
            let keyed = [
                (form.arm.len() + form.other_arm.len(), Parts::ARMS),
                (form.torso.len() + form.stance.len(), Parts::TRUNK),
                (form.head.len() + form.eyes.len(), Parts::HEAD),
                (form.face.len(), Parts::FACE),
            ];
            keyed.into_iter().filter(|(keys, _)| *keys > 0).fold(Parts::NONE, |all, (_, part)| all | part)
        }
        Movement::Face(_) => Parts::FACE,
        Movement::Gaze | Movement::Turn => Parts::HEAD,
        _ => Parts::ALL,
    }
}
