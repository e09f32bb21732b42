//! What the characters' minds can know of the timeline.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use pml_messages::{ClientId, Id, Plan};

use super::Timeline;
use crate::{CharacterStatus, Notice, Sighting};

/// A document that has started and not ended.
pub struct Playing<'a> {
    pub run: u64,
    pub start_ms: f64,
    pub plan: &'a Arc<Plan>,
    /// Whether it has open speech, so that the plan's times are only a guess.
    pub is_open: bool,
    turns: &'a [(Id, Range<f64>)],
}

impl Playing<'_> {
    pub fn speakers(&self, now_ms: f64) -> impl Iterator<Item = &Id> {
        self.turns.iter().filter(move |(_, turn)| turn.contains(&(now_ms - self.start_ms))).map(|(speaker, _)| speaker)
    }
}

impl Timeline {
    /// The minds' own documents are not among them.
    pub fn playing(&self) -> impl Iterator<Item = Playing<'_>> {
        self.runs.iter().filter(|run| run.client != ClientId::MINDS).filter_map(|it| {
            let (run, is_open) = (it.number, it.open.is_some());
            Some(Playing { run, start_ms: it.start_ms?, plan: &it.plan, is_open, turns: &it.turns })
        })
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
