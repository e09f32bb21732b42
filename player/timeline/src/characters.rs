//! What documents have made of each character: its holds, its idle list and its amounts of liveliness.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use pml_messages::{
    Action, ActionKind, ClientId, Delay, Element, ElementKind, Figure, Id, Liveliness, Plan, Released, Target,
};
use pml_motion::{Animation, Role};
use pml_schema::affect::{self, Emotion, Mood};

use crate::Agenda;

/// What the characters' minds must hear of.
#[derive(Clone, Debug)]
pub enum Notice {
    /// A character has come on stage, or has been defined anew.
    Entered(Id, Arc<Figure>),
    Left(Id),
    /// A reset has emptied the stage.
    Cleared,
    /// A document has started, with its whole plan.
    Started(ClientId, Arc<Plan>),
    /// A document that had started has ended.
    Ended(ClientId),
    /// A character's `mask`, `affect` or `idle_list` has been set.
    Changed {
        character: Id,
        is_mask: bool,
    },
    /// An open speech that was waiting has got words.
    Resumed,
    /// A character speaks again after a long silence in its streamed sound.
    TookTurn(Id),
    /// A speech has begun that means this to its speaker.
    Appraised(affect::Input),
}

/// What `<affect>` shows in place of a character's own state.
type Mask = (Option<(Emotion, f32)>, Option<Mood>);

pub struct CharacterStatus {
    /// The amounts of `<liveliness>`.
    pub liveliness: Liveliness,
    pub affect: f32,
    pub roam: f32,
    /// Whether `--still` holds for it. A document that turns its idling or its gaze up ends that.
    pub is_still: bool,
    pub mask: Option<Mask>,
    /// The one that a document has started.
    pub idle_list: Option<Id>,
    /// At most one of each kind, with its run and its target.
    holds: Vec<(u64, Animation, Option<Target>)>,
}

impl CharacterStatus {
    /// The animations that outlast their actions.
    pub fn holds(&self) -> impl Iterator<Item = &Animation> {
        self.holds.iter().map(|(_, animation, _)| animation)
    }

    /// Those of them that have a target.
    pub(crate) fn aims(&self) -> impl Iterator<Item = (&Animation, &Target)> {
        self.holds.iter().filter_map(|(_, animation, target)| Some((animation, target.as_ref()?)))
    }
}

/// A hold replaces the last of its kind. All gestures are of one kind.
fn kind_of_hold(animation: &Animation) -> Option<Released> {
    match animation.role {
        Role::Gaze => Some(Released::Gaze),
        Role::Face => Some(Released::Face),
        Role::Posture => Some(Released::Posture),
        Role::Gesture | Role::Idle => None,
    }
}

#[derive(Default)]
pub(crate) struct Characters {
    pub statuses: BTreeMap<Id, CharacterStatus>,
    /// Each with its time.
    pub notices: VecDeque<(f64, Notice)>,
    pub is_still: bool,
    /// The actions that will change a status or be appraised, with their runs.
    agenda: Agenda<(u64, Action)>,
}

impl Characters {
    pub fn define(&mut self, element: &Element, now_ms: f64) {
        let ElementKind::Character(figure) = &element.kind else { return self.undefine(&element.id, now_ms) };
        let status = CharacterStatus {
            liveliness: if self.is_still { figure.liveliness.stilled() } else { figure.liveliness },
            affect: figure.affect,
            roam: figure.habits.roam,
            is_still: self.is_still,
            mask: None,
            idle_list: None,
            holds: Vec::new(),
        };
        self.statuses.insert(element.id.clone(), status);
        self.notices.push_back((now_ms, Notice::Entered(element.id.clone(), figure.clone())));
    }

    pub fn undefine(&mut self, id: &Id, now_ms: f64) {
        if self.statuses.remove(id).is_some() {
            self.notices.push_back((now_ms, Notice::Left(id.clone())));
        }
    }

    pub fn clear(&mut self, now_ms: f64) {
        self.statuses.clear();
        self.agenda = Agenda::default();
        self.notices.push_back((now_ms, Notice::Cleared));
    }

    /// Takes the actions of a plan whose times count from `start_ms`. If that is past, its speeches are not appraised.
    pub fn expect(&mut self, run: u64, plan: &Plan, start_ms: f64, now_ms: f64) {
        for action in &plan.actions {
            let matters = match &action.kind {
                ActionKind::Speak(speech) => start_ms == now_ms && !speech.appraisals.is_empty(),
                kind => kind.sets_status(),
            };
            if matters {
                self.agenda.add(start_ms + f64::from(action.begin_ms), (run, action.clone()));
            }
        }
    }

    /// Idle lists, `<affect>` and shifts outlast a stop.
    pub fn stop(&mut self, run: u64, now_ms: f64) {
        self.advance(now_ms);
        self.agenda.remove(|(own, _)| *own == run);
        for status in self.statuses.values_mut() {
            status.holds.retain(|(own, animation, _)| *own != run || animation.is_shift);
        }
    }

    pub fn delay(&mut self, run: u64, delay: Delay) {
        self.agenda.delay(delay, |(own, _)| *own == run);
    }

    pub fn next_ms(&self) -> Option<f64> {
        self.agenda.next_ms()
    }

    pub fn advance(&mut self, now_ms: f64) {
        while let Some((time_ms, (run, action))) = self.agenda.pop(now_ms) {
            self.carry_out(run, action, time_ms);
        }
    }

    fn carry_out(&mut self, run: u64, Action { actor, kind, .. }: Action, time_ms: f64) {
        let Some(status) = self.statuses.get_mut(&actor) else { return };
        let mut notify = |notice| self.notices.push_back((time_ms, notice));
        let changed = |is_mask| Notice::Changed { character: actor.clone(), is_mask };
        match kind {
            ActionKind::Speak(speech) => {
                for appraisal in &speech.appraisals {
                    notify(Notice::Appraised(affect::Input { character: actor.to_string(), ..appraisal.clone() }));
                }
            }
            ActionKind::Animate(animation, target) => {
                status.holds.retain(|(_, held, _)| kind_of_hold(held) != kind_of_hold(&animation));
                status.holds.push((run, animation, target));
            }
            ActionKind::Release(released) => {
                status.holds.retain(|(_, held, _)| released != Released::All && kind_of_hold(held) != Some(released));
                if matches!(released, Released::Affect | Released::All) {
                    notify(changed(status.mask.take().is_some()));
                }
            }
            ActionKind::Affect { emotion, mood } => {
                status.mask = Some((emotion, mood));
                notify(changed(true));
            }
            ActionKind::Liveliness(change) => {
                status.liveliness = change.apply(status.liveliness);
                status.roam = change.roam.unwrap_or(status.roam);
                status.is_still &= status.liveliness.idle <= 0.0 && status.liveliness.gaze <= 0.0;
                if let Some(amount) = change.affect {
                    status.affect = amount;
                    notify(changed(false));
                }
            }
            ActionKind::StartIdleList(list) => {
                status.idle_list = Some(list.id.clone());
                notify(changed(false));
            }
            ActionKind::StopIdleList(list) => {
                status.idle_list.take_if(|running| list.is_none_or(|list| list == *running));
                notify(changed(false));
            }
            ActionKind::Complexion { .. }
            | ActionKind::Pause
            | ActionKind::Show
            | ActionKind::Hide
            | ActionKind::Transform { .. }
            | ActionKind::Body(..)
            | ActionKind::SetCamera(_)
            | ActionKind::Control(..)
            | ActionKind::Medium(..) => {}
        }
    }
}
