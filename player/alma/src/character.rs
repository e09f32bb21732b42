//! The affect of one character.

use std::sync::Arc;

use pml_schema::affect::{CharacterAffect, Computation, Condition, Emotion, NO_ELICITOR, Pad, Profile, Temperament};

use crate::bias::Bias;
use crate::inference::Inference;
use crate::memory::{Cause, Instance, Memory};
use crate::{Fading, mood};

#[derive(Clone, Debug)]
pub struct Character {
    profile: Profile,
    computation: Arc<Computation>,
    mood: Pad,
    memory: Memory,
    inferences: u64,
}

/// The value that one emotion shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feeling {
    pub emotion: Emotion,
    pub intensity: f64,
    pub baseline: f64,
    pub point: Pad,
    /// How long it has been decaying.
    pub age_ms: u32,
    pub(super) cause: Cause,
}

impl Feeling {
    pub fn is_active(&self) -> bool {
        self.intensity > self.baseline
    }

    /// By how far it is above its baseline, and then by how new it is.
    fn outranks(&self, other: &Feeling) -> std::cmp::Ordering {
        let rise = |it: &Feeling| it.intensity - it.baseline;
        rise(self).total_cmp(&rise(other)).then(self.cause.inference.cmp(&other.cause.inference))
    }
}

impl Character {
    pub(super) fn new(profile: Profile, computation: Arc<Computation>) -> Character {
        let mood = mood::default_mood(profile.temperament.traits, &computation);
        let memory = Memory::new(&Bias::new(&profile.temperament, mood, &computation));
        Character { profile, computation, mood, memory, inferences: 0 }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn mood(&self) -> Pad {
        self.mood
    }

    pub fn default_mood(&self) -> Pad {
        mood::default_mood(self.profile.temperament.traits, &self.computation)
    }

    /// The centre of the active emotions, or without any the default mood.
    pub fn tendency(&self) -> Pad {
        self.centre().map_or_else(|| self.default_mood(), |(centre, _)| centre)
    }

    /// Every emotion, active or not, in the order of [`Emotion`].
    pub fn feelings(&self) -> impl Iterator<Item = Feeling> {
        self.memory.visible.iter().map(|it| Feeling {
            emotion: it.emotion,
            intensity: it.fading.intensity(),
            baseline: it.fading.baseline(),
            point: it.point.unwrap_or(self.computation.points[it.emotion as usize]),
            age_ms: it.fading.steps().saturating_mul(crate::TICK_MS),
            cause: it.cause,
        })
    }

    /// The active emotion that is furthest above its baseline; of equals, the newest.
    pub fn dominant(&self) -> Option<Feeling> {
        self.feelings().filter(Feeling::is_active).max_by(Feeling::outranks)
    }

    /// Its part of an `AffectOutput`.
    pub fn report(&self) -> CharacterAffect {
        let mut feelings: Vec<Feeling> = self.feelings().collect();
        feelings.sort_by(Feeling::outranks);
        CharacterAffect {
            name: self.profile.name.clone(),
            traits: Some(self.profile.temperament.traits),
            mood: Some(self.mood.into()),
            tendency: Some(self.tendency().into()),
            default_mood: Some(self.default_mood().into()),
            dominant: self.dominant().map(|it| (it.emotion, it.intensity)),
            emotions: feelings.iter().map(|it| (it.emotion, it.intensity)).collect(),
        }
    }

    /// Clamped to the cube.
    pub fn set_mood(&mut self, mood: Pad) {
        self.mood = mood.map(|axis| axis.clamp(-1.0, 1.0));
    }

    /// Its emotions go on. A mood that was at the default moves with it.
    pub fn set_temperament(&mut self, temperament: Temperament) {
        self.change(|it| it.profile.temperament = temperament);
    }

    /// Forgets every emotion and returns to the default mood.
    pub fn reset(&mut self) {
        self.mood = self.default_mood();
        self.memory = Memory::new(&Bias::new(&self.profile.temperament, self.mood, &self.computation));
    }

    pub(super) fn set_computation(&mut self, computation: Arc<Computation>) {
        self.change(|it| it.computation = computation);
    }

    fn change(&mut self, change: impl FnOnce(&mut Character)) {
        let was_at_default = self.mood == self.default_mood();
        change(self);
        match (was_at_default, self.memory.is_empty()) {
            (true, true) => self.reset(),
            (true, false) => self.mood = self.default_mood(),
            (false, _) => {}
        }
    }

    pub(super) fn infer(&mut self, conditions: &[Condition], intensity: f64, elicitor: &str, echoes: u8) {
        if intensity > 0.0 && !conditions.is_empty() {
            let cause = self.next_cause(echoes);
            let bias = Bias::new(&self.profile.temperament, self.mood, &self.computation);
            let inference = Inference { computation: &self.computation, bias: &bias, elicitor, cause };
            inference.run(conditions, intensity.min(1.0), &mut self.memory);
        }
    }

    /// Takes on an emotion that another model has appraised. Personality and mood colour it as they do any other.
    pub fn adopt(&mut self, emotion: Emotion, intensity: f64, elicitor: &str) {
        let cause = self.next_cause(0);
        let bias = Bias::new(&self.profile.temperament, self.mood, &self.computation);
        let inference = Inference { computation: &self.computation, bias: &bias, elicitor, cause };
        inference.adopt(emotion, intensity.clamp(0.0, 1.0), &mut self.memory);
    }

    /// An emotion that is not appraised, and so has neither bias nor baseline.
    pub(super) fn feel_physically(&mut self, point: Pad, intensity: f64) {
        if intensity > 0.0 {
            let instance = Instance::new(Emotion::Physical, Fading::new(intensity.min(1.0), 0.0), self.next_cause(0));
            let bias = Bias::new(&self.profile.temperament, self.mood, &self.computation);
            self.memory.add(NO_ELICITOR, vec![Instance { point: Some(point), ..instance }], &bias);
        }
    }

    /// One decay step, then one mood step.
    pub(super) fn tick(&mut self) {
        let temperament = &self.profile.temperament;
        self.memory.decay(temperament, &Bias::new(temperament, self.mood, &self.computation));
        self.mood = match self.centre() {
            Some((centre, weight)) => mood::swayed(self.mood, centre, weight),
            None => mood::returned(self.mood, self.default_mood(), temperament.mood_return_ms),
        };
    }

    fn centre(&self) -> Option<(Pad, f64)> {
        mood::centre(self.feelings().filter(Feeling::is_active).map(|it| (it.point, it.intensity)))
    }

    fn next_cause(&mut self, echoes: u8) -> Cause {
        self.inferences += 1;
        Cause { inference: self.inferences, echoes }
    }
}
