//! Display rules: how each emotion and mood is shown.

use super::{Emotion, Mood};
use crate::{Name, Source};

/// The spans of its names point into the `source` of their rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DisplayRules {
    pub emotions: Vec<EmotionRule>,
    pub moods: Vec<MoodRule>,
}

/// `pity > 0.3 -> face=Pity*1.5 AND complexion=tears AND animation=weep`
#[derive(Clone, Debug, PartialEq)]
pub struct EmotionRule {
    pub emotion: Emotion,
    /// It applies to intensities above this one.
    pub above: f64,
    /// Each with the factor on the emotion's intensity.
    pub faces: Vec<(Name, f64)>,
    pub complexions: Vec<(Name, f64)>,
    pub animations: Vec<Name>,
    pub source: Source,
}

/// `bored -> bored, boredPreparation, boredRetract AND speed=0.8`
#[derive(Clone, Debug, PartialEq)]
pub struct MoodRule {
    pub mood: Mood,
    pub idle_list: Option<Name>,
    pub preparation: Option<Name>,
    pub retraction: Option<Name>,
    pub vigour: Vigour,
    pub source: Source,
}

/// Factors on what a character does anyway.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vigour {
    /// Blinks a minute.
    pub blink: f32,
    /// Depth and rate of breathing.
    pub breathe: f32,
    /// Of gestures.
    pub speed: f32,
}

impl Default for Vigour {
    fn default() -> Self {
        Vigour { blink: 1.0, breathe: 1.0, speed: 1.0 }
    }
}

impl DisplayRules {
    /// Of the rules that apply, the one with the highest threshold.
    pub fn for_emotion(&self, emotion: Emotion, intensity: f64) -> Option<&EmotionRule> {
        let applying = self.emotions.iter().filter(|rule| rule.emotion == emotion && intensity > rule.above);
        applying.max_by(|a, b| a.above.total_cmp(&b.above))
    }

    pub fn for_mood(&self, mood: Mood) -> Option<&MoodRule> {
        self.moods.iter().find(|rule| rule.mood == mood)
    }

    /// These rules, and those of `fallback` for every emotion and mood that these say nothing of.
    pub fn or(mut self, fallback: &DisplayRules) -> DisplayRules {
        let emotions: Vec<Emotion> = self.emotions.iter().map(|rule| rule.emotion).collect();
        let moods: Vec<Mood> = self.moods.iter().map(|rule| rule.mood).collect();
        self.emotions.extend(fallback.emotions.iter().filter(|rule| !emotions.contains(&rule.emotion)).cloned());
        self.moods.extend(fallback.moods.iter().filter(|rule| !moods.contains(&rule.mood)).cloned());
        self
    }
}
