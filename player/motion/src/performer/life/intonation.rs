//! How head, trunk and brows go with the voice: up with its pitch, and forward on what is loud and stressed.

use glam::{Vec2, Vec3, vec2, vec3};
use pml_tone::Tone;

use crate::curve::{Eased, Spring};

/// A step of this many semitones, and of this many decibels, from the speaker's usual counts as 1.
const STEP: Vec2 = vec2(3.0, 5.0);
/// The share of each syllable in what counts as usual, once there have been that many.
const LEARNING: f32 = 0.06;
/// A syllable's push lasts this long.
const ACCENT_MS: f32 = 150.0;
/// About the share of the time that accents take.
const ACCENTED: f32 = 0.4;

/// A syllable that is about to be heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heard {
    pub is_stressed: bool,
    pub tone: Option<Tone>,
}

#[derive(Debug)]
pub(super) struct Intonation {
    /// Semitones and decibels, and the number of syllables that they are the mean of.
    usual: (Vec2, f32),
    /// Of the last syllable: its pitch and loudness in steps, and how much it stands out.
    level: Vec2,
    accent: f32,
    since_syllable_ms: f32,
    pitch: Eased<f32>,
    nod: Spring<f32>,
    force: Eased<f32>,
}

impl Default for Intonation {
    fn default() -> Self {
        Intonation {
            usual: (Vec2::ZERO, 0.0),
            level: Vec2::ZERO,
            accent: 0.0,
            since_syllable_ms: 0.0,
            pitch: Eased::at(0.0),
            nod: Spring::at(0.0),
            force: Eased::at(0.0),
        }
    }
}

impl Intonation {
    pub fn advance(&mut self, heard: Option<Heard>, dt_ms: f32) {
        self.since_syllable_ms += dt_ms;
        if let Some(heard) = heard {
            self.level = heard.tone.map_or(self.level * 0.5, |tone| self.compare(tone));
            let stands_out = (1.0 + 0.45 * self.level.y + 0.35 * self.level.x).clamp(0.2, 2.0);
            self.accent = if heard.is_stressed { stands_out } else { 0.0 };
            self.since_syllable_ms = 0.0;
        }
        let level = if self.since_syllable_ms < 600.0 { self.level } else { Vec2::ZERO };
        let accent = if self.since_syllable_ms < ACCENT_MS { self.accent } else { 0.0 };
        self.pitch.follow(level.x, 300.0, dt_ms);
        // The head comes up between accents, so that it is level on the whole.
        let level_off = if self.since_syllable_ms < 600.0 { ACCENTED } else { 0.0 };
        let accent = accent - level_off;
        self.nod.follow(accent, 260.0, dt_ms);
        self.force.follow(0.6 * level.y + accent, 450.0, dt_ms);
    }

    fn compare(&mut self, tone: Tone) -> Vec2 {
        let (usual, count) = &mut self.usual;
        let own = vec2(12.0 * tone.hertz.log2(), tone.decibels);
        *count += 1.0;
        *usual = usual.lerp(own, LEARNING.max(1.0 / *count));
        ((own - *usual) / STEP).clamp(Vec2::splat(-1.5), Vec2::splat(1.5))
    }

    /// Degrees, for the torso and for the head.
    pub fn angles(&self) -> (Vec3, Vec3) {
        let force = self.force.value();
        (vec3(3.2 * force, 0.0, 0.0), vec3(4.5 * self.nod.value - 3.5 * self.pitch.value() - 1.8 * force, 0.0, 0.0))
    }

    /// How far the brows lift, from 0 to about 1.
    pub fn brows(&self) -> f32 {
        (0.5 * self.pitch.value() + 0.5 * self.nod.value).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bend of torso and head after a run of even syllables, and then two of this pitch and level.
    fn bends(hertz: f32, decibels: f32) -> (f32, f32) {
        let mut intonation = Intonation::default();
        for tone in [vec![Tone { hertz: 120.0, decibels: -20.0 }; 20], vec![Tone { hertz, decibels }; 2]].concat() {
            intonation.advance(Some(Heard { is_stressed: false, tone: Some(tone) }), 100.0);
            intonation.advance(None, 100.0);
        }
        let (torso, head) = intonation.angles();
        (torso.x, head.x)
    }

    #[test]
    fn the_head_rises_with_the_pitch_and_the_trunk_comes_forward_with_the_level() {
        let (torso, head) = bends(120.0, -20.0);
        assert!(bends(160.0, -20.0).1 < head - 3.0 && bends(95.0, -20.0).1 > head + 3.0);
        assert!(bends(120.0, -12.0).0 > torso + 0.8 && bends(120.0, -28.0).0 < torso - 0.8);
    }
}
