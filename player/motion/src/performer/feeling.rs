//! The face that a character makes unasked, for what it feels.

use std::sync::Arc;

use crate::curve::Spring;
use crate::{Expression, FaceControl, Form};

/// A feeling comes over the face faster than it leaves. The fall outlasts the time between two updates, which hides them.
const RISE_MS: f32 = 450.0;
const FALL_MS: f32 = 1100.0;
const UNSEEN: f32 = 0.002;

/// A sum of faces, each on its way to the intensity last given for it.
#[derive(Debug, Default)]
pub(super) struct Feeling(Vec<ShownEmotion>);

#[derive(Debug)]
struct ShownEmotion {
    name: Arc<str>,
    expression: Arc<Expression>,
    goal: f32,
    intensity: Spring<f32>,
}

impl Feeling {
    /// Those that are not among `faces` fade.
    pub fn set(&mut self, faces: impl IntoIterator<Item = (Arc<str>, Arc<Expression>, f32)>) {
        self.0.iter_mut().for_each(|shown| shown.goal = 0.0);
        for (name, expression, goal) in faces {
            match self.0.iter_mut().find(|shown| shown.name == name) {
                Some(shown) => shown.goal += goal,
                None => self.0.push(ShownEmotion { name, expression, goal, intensity: Spring::at(0.0) }),
            }
        }
    }

    pub fn advance(&mut self, dt_ms: f32) {
        // A face that gives way to another does so as fast as the other comes, or both would show at once.
        let is_rising = self.0.iter().any(|shown| shown.goal > shown.intensity.value + 0.05);
        for shown in &mut self.0 {
            shown.intensity.follow(shown.goal, if is_rising { RISE_MS } else { FALL_MS }, dt_ms);
        }
        self.0.retain(|shown| shown.goal > 0.0 || shown.intensity.value > UNSEEN);
    }

    /// How much of the face it has taken, from 0 to 1.
    pub fn presence(&self) -> f32 {
        (3.0 * self.0.iter().map(|shown| shown.intensity.value).sum::<f32>()).clamp(0.0, 1.0)
    }

    pub fn weights(&self) -> impl Iterator<Item = (FaceControl, f32)> {
        self.0.iter().flat_map(|shown| {
            shown.expression.weights.iter().map(|&(control, weight)| (control, weight * shown.intensity.value.max(0.0)))
        })
    }

    /// The postures of those that have one, each with the intensity that it is on its way to.
    pub fn bodies(&self) -> impl Iterator<Item = (&Arc<Form>, f32)> {
        self.0.iter().filter_map(|shown| Some((shown.expression.body.as_ref()?, shown.goal)))
    }

    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0.iter().filter(|shown| shown.goal > 0.0).map(|shown| &shown.name)
    }
}
