//! A character's sensors, which facts feed.

use std::collections::VecDeque;

use pml_schema::affect::{Input, Signal, Tag};

use crate::competition::Repertoire;
use crate::emotivector::{Emotivector, Percept, Policy};

/// Every character has this one, and would like it to be 1.
const PROGRESS: &str = "task.progress";
/// An emotivector should sample at about three times the pace of play. A fact is a move, so each value is sampled
/// this often, however long the user thinks.
const SAMPLES_A_MOVE: usize = 3;
const REMEMBERED: usize = 8;

/// A sensation that has been shown.
#[derive(Clone, Debug)]
pub struct SensorEvent {
    pub time_ms: f64,
    pub sensor: String,
    pub percept: Percept,
}

impl SensorEvent {
    pub(super) fn appraisal(&self, character: &str) -> Input {
        let tag = if self.percept.sensation.is_pleasant() { Tag::GoodEvent } else { Tag::BadEvent };
        let (intensity, elicitor) = (self.percept.intensity().min(1.0), self.sensor.clone());
        Input { intensity, elicitor, ..Input::new(character, Signal::Tag(tag)) }
    }
}

pub(super) struct Senses {
    sensors: Vec<(String, Emotivector)>,
    policy: Policy,
    /// Since the last [`Senses::attend`].
    fresh: Vec<SensorEvent>,
    /// Newest first.
    pub latest: VecDeque<SensorEvent>,
}

impl Senses {
    pub fn new(declared: &[(String, Option<f64>)], repertoire: &Repertoire) -> Senses {
        let progress = declared.iter().all(|(id, _)| id != PROGRESS).then(|| (PROGRESS.into(), Some(1.0)));
        let sensor = |(id, target)| (id, Emotivector::new(target, repertoire.settings.predictor));
        let sensors = declared.iter().cloned().chain(progress).map(sensor).collect();
        Senses { sensors, policy: repertoire.settings.policy, fresh: Vec::new(), latest: VecDeque::new() }
    }

    /// An empty value makes the sensor forget, as for a new round of a game.
    pub fn hear(&mut self, name: &str, value: &str, now_ms: f64) -> Result<(), String> {
        let Some((id, emotivector)) = self.sensors.iter_mut().find(|(id, _)| id == name) else { return Ok(()) };
        if value.is_empty() {
            emotivector.forget();
            return Ok(());
        }
        let number =
            crate::competition::number(value).ok_or_else(|| format!("the fact `{id}` is a number from 0 to 1"))?;
        if emotivector.last() != Some(number.clamp(0.0, 1.0)) {
            let [percept, ..] = [(); SAMPLES_A_MOVE].map(|()| emotivector.feed(number));
            self.fresh.extend(percept.map(|percept| SensorEvent { time_ms: now_ms, sensor: id.clone(), percept }));
        }
        Ok(())
    }

    /// The sensations to show, in the order in which they came.
    pub fn attend(&mut self) -> Vec<SensorEvent> {
        let fresh = std::mem::take(&mut self.fresh);
        let attended = self.policy.attend(&fresh.iter().map(|event| event.percept).collect::<Vec<_>>());
        // An expected reward is never relevant, so that policy would lose it.
        let passes = |index: &usize| self.policy == Policy::Relevant || attended.contains(index);
        let shown = fresh.into_iter().enumerate().filter(|(index, event)| passes(index) && event.percept.is_shown());
        let shown: Vec<SensorEvent> = shown.map(|(_, event)| event).collect();
        shown.iter().for_each(|event| self.latest.push_front(event.clone()));
        self.latest.truncate(REMEMBERED);
        shown
    }
}
