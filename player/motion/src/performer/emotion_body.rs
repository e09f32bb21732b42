//! The posture that goes with a face: fear recoils, pride lifts. It is added to whatever else the body does.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec4Swizzles};

use super::blend_trunk::Trunk;
use super::envelope::Part;
use super::face::EMOTION_TRACK;
use super::feeling::Feeling;
use super::gesture::Gesture;
use super::journey_track::JourneyTrack;
use super::layer::{Layer, Playback};
use super::tracks::Tracks;
use crate::arm::Arm;
use crate::curve::{Spring, ease};
use crate::form::Landmark;
use crate::spline::Moment;
use crate::{Animation, Body, BoneSet, Form, Movement, Role, Side, trunk};

/// The body lets go of a feeling more slowly than the face.
const FALL_MS: f32 = 1400.0;
const LEAST_RISE_MS: f32 = 350.0;
/// The time that a hand takes to come up, or to go back.
const HAND_MS: f32 = 800.0;
/// A hand cannot be half way to the heart: it comes up above the first intensity, and goes back below the second.
const HAND_INTENSITIES: (f32, f32) = (0.5, 0.3);
const UNSEEN: f32 = 0.002;

#[derive(Debug, Default)]
pub(super) struct EmotionBody {
    shown: Vec<Shown>,
    /// For each arm, how far no gesture has it.
    free: [f32; 2],
}

#[derive(Debug)]
struct Shown {
    form: Arc<Form>,
    gesture: Box<Gesture>,
    /// Since the feeling began. The last keys are held.
    elapsed_ms: f32,
    goal: f32,
    intensity: Spring<f32>,
    hands_are_up: bool,
    /// From 0 to 1 at an even speed, as they come up.
    hands: f32,
}

impl EmotionBody {
    /// `idle` scales the posture of a face that a document asks for, so that a still character moves only its face.
    pub fn advance(&mut self, body: &Body, feeling: &Feeling, tracks: &Tracks, idle: f32, now_ms: f64, dt_ms: f32) {
        self.shown.iter_mut().for_each(|shown| shown.goal = 0.0);
        let mut hidden = 0.0;
        for layer in tracks.begun(now_ms) {
            let (Playback::Face(face), animation) = (&layer.playback, &layer.request.animation) else { continue };
            if !(layer.is_playing(now_ms) && layer.keeps(Part::Face)) {
                continue;
            }
            if animation.role == Role::Face && !animation.automatic {
                hidden = 1.0;
            }
            if let Some(form) = &face.body {
                self.want(body, form, animation.intensity * idle.min(1.0));
            }
        }
        for (form, intensity) in feeling.bodies() {
            self.want(body, form, intensity * (1.0 - hidden));
        }
        for shown in &mut self.shown {
            shown.advance(dt_ms);
        }
        self.shown.retain(|shown| shown.goal > 0.0 || shown.intensity.value > UNSEEN || shown.hands > 0.0);
        if !self.shown.is_empty() {
            // As with the face, the mood's stance and idle habits give way to an emotion.
            let wins = |it: &&Layer| !it.request.animation.automatic || it.request.animation.track() >= EMOTION_TRACK;
            let layers = tracks.begun(now_ms).filter(wins);
            self.free = Side::BOTH
                .map(|side| layers.clone().map(|layer| 1.0 - layer.weight(Part::arm(side), now_ms)).product());
        }
    }

    fn want(&mut self, body: &Body, form: &Arc<Form>, intensity: f32) {
        if intensity <= 0.0 {
            return;
        }
        if let Some(shown) = self.shown.iter_mut().find(|shown| Arc::ptr_eq(&shown.form, form)) {
            shown.goal = (shown.goal + intensity).min(1.0);
            return;
        }
        let animation = Animation::new("", Movement::Form(form.clone()), Role::Posture);
        self.shown.push(Shown {
            form: form.clone(),
            gesture: Box::new(Gesture::new(form, &animation, body, 0.0, Rng::with_seed(0))),
            elapsed_ms: 0.0,
            goal: intensity.min(1.0),
            intensity: Spring::at(0.0),
            hands_are_up: false,
            hands: 0.0,
        });
    }

    /// Several feelings at once share the body.
    fn scale(&self) -> f32 {
        1.0 / self.shown.iter().map(|shown| shown.intensity.value).sum::<f32>().max(1.0)
    }

    pub fn move_trunk(&self, trunk: &mut Trunk) {
        for shown in &self.shown {
            let (gesture, moment) = (&shown.gesture, Moment::at(shown.elapsed_ms));
            let weight = shown.intensity.value * self.scale();
            trunk::add(&mut trunk.pose, trunk::TORSO, gesture.torso.sample(moment).xyz() * weight);
            trunk::add(&mut trunk.pose, trunk::HEAD, gesture.head.sample(moment).xyz() * weight);
            let [shift, pelvis] =
                [&gesture.shift, &gesture.pelvis].map(|it| it.sample(moment) * weight * trunk.planted);
            trunk.stance.shift += shift.xyz();
            trunk.stance.pelvis += pelvis.xyz();
            trunk.stance.feet += Vec2::new(shift.w, pelvis.w);
        }
    }

    /// A hanging arm hangs as the feeling has it, and one that has nothing else to do may come up.
    pub fn move_arm(&self, side: Side, journey: &JourneyTrack, arm: &mut Arm) {
        for shown in &self.shown {
            let Some(curves) = &shown.gesture.arms[side as usize] else { continue };
            let is_other = side != shown.gesture.lead && !shown.form.other_arm.is_empty();
            let keys = if is_other { &shown.form.other_arm } else { &shown.form.arm };
            let weight = if keys.iter().all(|key| key.value.landmark == Landmark::Rest) {
                shown.intensity.value * self.scale() * arm.anchor.hang
            } else if journey.holds[side as usize].is_none() {
                ease(shown.hands) * journey.carriage.map_or(1.0, |it| 1.0 - it.touches[side as usize].weight)
            } else {
                0.0
            };
            let weight = weight * self.free[side as usize];
            if weight > UNSEEN {
                arm.mix(side, &curves.sample([Moment::at(shown.elapsed_ms); 4]), [weight; 4], BoneSet::ALL);
            }
        }
    }
}

impl Shown {
    fn advance(&mut self, dt_ms: f32) {
        self.elapsed_ms += dt_ms;
        let rise_ms = self.form.torso.first().map_or(FALL_MS, |key| (key.time_ms as f32).max(LEAST_RISE_MS));
        self.intensity.follow(self.goal, if self.goal > self.intensity.value { rise_ms } else { FALL_MS }, dt_ms);
        self.hands_are_up = self.goal > if self.hands_are_up { HAND_INTENSITIES.1 } else { HAND_INTENSITIES.0 };
        self.hands = (self.hands + if self.hands_are_up { dt_ms } else { -dt_ms } / HAND_MS).clamp(0.0, 1.0);
    }
}
