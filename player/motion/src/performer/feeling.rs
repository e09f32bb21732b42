//! The face that a character makes unasked, for what it feels.

use std::sync::Arc;

use crate::curve::Spring;
use crate::{Expression, FaceControl};

/// A feeling comes over the face faster than it leaves. The fall outlasts the time between two updates, which hides them.
const RISE_MS: f32 = 450.0;
const FALL_MS: f32 = 1100.0;
const UNSEEN: f32 = 0.002;

/// A sum of faces, each on its way to the intensity last given for it.
#[derive(Debug, Default)]
pub(super) struct Feeling(Vec<Felt>);

#[derive(Debug)]
struct Felt {
    name: Arc<str>,
    expression: Arc<Expression>,
    goal: f32,
    intensity: Spring<f32>,
}

impl Feeling {
    /// Those that are not among `faces` fade.
    pub fn set(&mut self, faces: impl IntoIterator<Item = (Arc<str>, Arc<Expression>, f32)>) {
        self.0.iter_mut().for_each(|felt| felt.goal = 0.0);
        for (name, expression, goal) in faces {
            match self.0.iter_mut().find(|felt| felt.name == name) {
                Some(felt) => felt.goal += goal,
                None => self.0.push(Felt { name, expression, goal, intensity: Spring::at(0.0) }),
            }
        }
    }

    pub fn advance(&mut self, dt_ms: f32) {
        // A face that gives way to another does so as fast as the other comes, or both would show at once.
        let is_rising = self.0.iter().any(|felt| felt.goal > felt.intensity.value + 0.05);
        for felt in &mut self.0 {
            felt.intensity.follow(felt.goal, if is_rising { RISE_MS } else { FALL_MS }, dt_ms);
        }
        self.0.retain(|felt| felt.goal > 0.0 || felt.intensity.value > UNSEEN);
    }

    /// How much of the face it has taken, from 0 to 1.
    pub fn presence(&self) -> f32 {
        (3.0 * self.0.iter().map(|felt| felt.intensity.value).sum::<f32>()).clamp(0.0, 1.0)
    }

    pub fn weights(&self) -> impl Iterator<Item = (FaceControl, f32)> {
        self.0.iter().flat_map(|felt| {
            felt.expression.weights.iter().map(|&(control, weight)| (control, weight * felt.intensity.value.max(0.0)))
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0.iter().filter(|felt| felt.goal > 0.0).map(|felt| &felt.name)
    }
}
