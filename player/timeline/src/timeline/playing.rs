//! What the characters' minds can know of the timeline.

use std::sync::Arc;

use glam::Vec3;
use pml_messages::{Action, ActionKind, ClientId, Id, Plan};

use super::Timeline;
use super::activity::Activity;
use super::run::Run;
use crate::{CharacterStatus, Notice, Order, Sighting};

/// A document that has started and not ended.
pub struct Playing<'a> {
    pub run: u64,
    pub start_ms: f64,
    pub plan: &'a Arc<Plan>,
    /// Whether it has open speech, so that the plan's times are only a guess.
    pub is_open: bool,
    own: &'a Run,
}

impl<'a> Playing<'a> {
    /// The actions whose begin is known, timed from `start_ms`. Open speeches are not among them.
    pub fn timed_actions(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.own.timed_actions()
    }

    /// Those who are heard. An open speech counts while it has words.
    pub fn speakers(&self, now_ms: f64) -> impl Iterator<Item = &'a Id> + use<'a> {
        let played_ms = now_ms - self.start_ms;
        let is_heard = move |it: &&Action| (f64::from(it.begin_ms)..f64::from(it.end_ms())).contains(&played_ms);
        let whole = self.timed_actions().filter(|it| matches!(it.kind, ActionKind::Speak(_))).filter(is_heard);
        whole.map(|action| &action.actor).chain(self.open_speaker(now_ms, Activity::Speaking))
    }

    /// The one whose open speech waits for words.
    pub fn thinker(&self, now_ms: f64) -> Option<&'a Id> {
        self.open_speaker(now_ms, Activity::Waiting)
    }

    /// The one whose streamed sound has long been silent, and who is free until it holds speech again.
    pub fn rester(&self, now_ms: f64) -> Option<&'a Id> {
        self.open_speaker(now_ms, Activity::Resting)
    }

    fn open_speaker(&self, now_ms: f64, wanted: Activity) -> Option<&'a Id> {
        let (speaker, activity) = self.own.open.as_ref()?.current_speech(now_ms)?;
        (activity == wanted).then_some(speaker)
    }
}

impl Timeline {
    /// The minds' own documents are not among them.
    pub fn playing(&self) -> impl Iterator<Item = Playing<'_>> {
        self.runs.iter().filter(|run| run.client != ClientId::MINDS).filter_map(|it| {
            let (run, is_open) = (it.number, it.open.is_some());
            Some(Playing { run, start_ms: it.start_ms?, plan: &it.plan, is_open, own: it })
        })
    }

    /// Tells the stage whether a character attends to the user.
    pub fn attend(&mut self, id: Id, is_attending: bool) {
        self.direct(Order::Attend { id, is_attending });
    }

    pub fn character(&self, id: &str) -> Option<&CharacterStatus> {
        self.characters.statuses.get(id)
    }

    /// The next one, with its time.
    pub fn pop_notice(&mut self) -> Option<(f64, Notice)> {
        self.characters.notices.pop_front()
    }

    /// All that can be seen now, in order of definition, and where the viewer is.
    pub fn survey(&self) -> (Vec<Sighting>, Vec3) {
        self.blocking.survey(self.now_ms)
    }
}
