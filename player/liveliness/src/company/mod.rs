//! The three minds joined, for every character on stage: the scene and facts in, PML out.

mod attention;
mod business;
mod conversation;
mod crowd;
mod mind;
mod scene;
mod senses;
mod situation;
mod write;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crowd::Crowd;
pub use mind::Insight;
use mind::{Mind, Moment};
pub use scene::{Body, Engagement, Habits, Output, Performance, Scene, Thing};
pub use senses::SensorEvent;
use situation::Situation;
pub use write::{command as write_command, lone_gesture as write_gesture};

use crate::competition::Clip;
use crate::script::Library;

#[derive(Default)]
pub struct Company {
    minds: BTreeMap<String, Mind>,
    /// What holds for everyone, and so for whoever enters next.
    situation: Situation,
    expired_ms: Option<f64>,
    /// As of the last step.
    has_speakers: bool,
}

impl Company {
    /// Replaces any character of that name. `measure` gives the clip of a gesture, if the character has it.
    pub fn enter(&mut self, id: &str, habits: Habits, measure: impl Fn(&str) -> Option<Clip>, seed: u64, now_ms: f64) {
        let mut situation = self.situation.clone();
        situation.end_idling(now_ms);
        self.minds.insert(id.into(), Mind::new(id, habits, situation, &measure, seed, now_ms));
    }

    pub fn leave(&mut self, id: &str) {
        self.minds.remove(id);
    }

    /// Gives a character these scripts in place of its own, to be played even if it is still.
    pub fn recite(&mut self, id: &str, scripts: Arc<Library>, now_ms: f64) {
        self.minds.get_mut(id).into_iter().for_each(|mind| mind.recite(scripts.clone(), now_ms));
    }

    /// A fact for all characters or, named `CHARACTER.NAME`, for one. The next step acts on it.
    ///
    /// # Errors
    /// The value makes no sense for a fact of that name.
    pub fn hear(&mut self, name: &str, value: &str, now_ms: f64) -> Result<(), String> {
        let value = value.trim();
        if let Some((mind, name)) = name.split_once('.').and_then(|(id, name)| Some((self.minds.get_mut(id)?, name))) {
            return mind.hear(name, value, now_ms);
        }
        self.situation.hear(name, value, now_ms)?;
        self.minds.values_mut().map(|mind| mind.hear(name, value, now_ms)).fold(Ok(()), Result::and)
    }

    /// A document has made some character speak or move, which is taken for the answer to whatever the user has asked.
    pub fn note_answer(&mut self) {
        self.situation.note_answer();
        self.minds.values_mut().for_each(|mind| mind.situation.note_answer());
    }

    /// The document of a [`Performance`] has started and ends at `end_ms`; or, with `None`, it could not be played.
    pub fn note_start(&mut self, character: &str, document: &str, end_ms: Option<f64>, now_ms: f64) {
        self.minds.get_mut(character).into_iter().for_each(|mind| mind.note_start(document, end_ms, now_ms));
    }

    /// Call it at [`Company::next_due_ms`], and whenever anything has happened.
    pub fn step(&mut self, now_ms: f64, scene: &Scene) -> Vec<Output> {
        let mut outputs = Vec::new();
        // A question may have come after its answer's open speech began to wait.
        if !std::mem::replace(&mut self.has_speakers, !scene.speakers.is_empty()) && self.has_speakers {
            self.note_answer();
        }
        let is_talking = scene.things.iter().flat_map(|thing| &thing.body).any(|body| body.engagement.is_some());
        let crowd = Crowd::new(scene);
        let playing = |mind: &Mind| mind.behaviour.as_ref().map(|(name, time)| (name.clone(), time.start));
        let mut behaviours: Vec<_> = scene.things.iter().map(|it| self.minds.get(&it.id).and_then(playing)).collect();
        let speakers: HashSet<&String> = scene.speakers.iter().collect();
        let mut near = Vec::new();
        for (id, mind) in &mut self.minds {
            let own = crowd.find(id).map(|index| (index, &scene.things[index]));
            let Some((index, eyes, body)) = own.and_then(|(index, own)| Some((index, own.centre, own.body.as_ref()?)))
            else {
                mind.skip(now_ms);
                continue;
            };
            crowd.around(index, &mut near);
            behaviours[index] = None;
            mind.situation.peers.clear();
            mind.situation.peers.extend(near.iter().filter_map(|&other| behaviours[other].clone()));
            let is_speaking = speakers.contains(id);
            mind.step(&mut Moment {
                now_ms,
                scene,
                near: &near,
                body,
                eyes,
                is_speaking,
                is_waiting: scene.thinkers.contains(id),
                is_talking,
                outputs: &mut outputs,
            });
            behaviours[index] = playing(mind);
        }
        // Characters who share an allowance find that it has run out together.
        outputs.retain(|output| {
            !matches!(output, Output::IdleExpired { .. }) || self.expired_ms.replace(now_ms) != Some(now_ms)
        });
        outputs
    }

    /// Which may be never.
    pub fn next_due_ms(&self) -> f64 {
        self.minds.values().map(Mind::next_due_ms).fold(f64::INFINITY, f64::min)
    }

    /// What goes on in each mind, as of the last step.
    pub fn insights(&self, now_ms: f64, scene: &Scene) -> Vec<Insight> {
        let insight = |thing: &Thing| Some(self.minds.get(&thing.id)?.insight(now_ms, scene, thing.body.as_ref()?));
        scene.things.iter().filter_map(insight).collect()
    }
}
