//! Puts the face together: expressions by track, then speech on jaw and lips, then the lids.

use glam::{Quat, Vec2};

use super::envelope::Part;
use super::feeling::Feeling;
use super::layer::{Layer, Playback};
use super::lips::Voicing;
use crate::FaceUnit::*;
use crate::face_map::{MORPHS, VISEMES, slot};
use crate::{Armature, Bone, Expression, EyeReach, FaceControl, FaceUnit, Joints, Role, Viseme};

/// That of the animations which show an emotion.
pub(super) const EMOTION_TRACK: u8 = 4;

/// A weight for every control: ARKit's shapes, the visemes, then the model's other morphs.
#[derive(Debug)]
pub(super) struct Face {
    pub feeling: Feeling,
    weights: Vec<f32>,
    rest: Vec<f32>,
    /// One layer's face, and which controls it drives.
    wanted: Vec<Option<f32>>,
    /// How far speech has the mouth, from 0 to 1.
    speaking: f32,
    has_eye_bones: bool,
    look_ranges: EyeReach,
    resting_smile: f32,
}

impl Face {
    pub fn new(armature: &Armature) -> Face {
        let mut rest = vec![0.0; MORPHS + armature.controls.len()];
        for (&control, &weight) in armature.controls.iter().zip(&armature.rest_morph_weights) {
            rest[slot(control)] = weight;
        }
        Face {
            feeling: Feeling::default(),
            weights: rest.clone(),
            wanted: vec![None; rest.len()],
            rest,
            speaking: 0.0,
            resting_smile: armature.style.resting_smile,
            look_ranges: armature.face.hints.look_ranges.unwrap_or(EyeReach::MORPHS),
            has_eye_bones: armature.rig.as_ref().is_some_and(|rig| rig.turns_eyes()),
        }
    }

    /// Starts from the resting face, with its hint of a smile and of lifted brows.
    pub(crate) fn express<'a>(
        &mut self,
        (smile, brows): (f32, f32),
        layers: impl Iterator<Item = &'a Layer> + Clone,
        now_ms: f64,
    ) {
        self.weights.copy_from_slice(&self.rest);
        let is_asked_for =
            |layer: &&Layer| layer.request.animation.role == Role::Face && !layer.request.animation.automatic;
        let hidden: f32 = layers.clone().filter(is_asked_for).map(|layer| layer.weight(Part::Face, now_ms)).sum();
        let felt = (1.0 - hidden).max(0.0);
        let unfelt = 1.0 - self.feeling.presence();
        for (control, weight) in self.feeling.weights() {
            if let Some(own) = self.weights.get_mut(slot(control)) {
                *own = (*own + weight * felt).clamp(0.0, 1.0);
            }
        }
        let mut smile = (smile + self.resting_smile * felt) * (1.0 - felt * self.feeling.presence());
        for unit in [BrowInnerUp, BrowOuterUpLeft, BrowOuterUpRight] {
            self.weights[unit as usize] += brows;
        }
        for layer in layers {
            // The faces of the mood's stance and of idle habits give way to an emotion, whose own animations do not.
            let share = match (layer.request.animation.automatic, layer.request.animation.track()) {
                (true, ..EMOTION_TRACK) => felt * unfelt,
                (true, EMOTION_TRACK) => felt,
                _ => 1.0,
            };
            let weight = layer.weight(Part::Face, now_ms) * share;
            if weight <= 0.0 {
                continue;
            }
            let intensity = layer.request.animation.intensity;
            self.wanted.fill(None);
            match &layer.playback {
                Playback::Face(expression) => {
                    if is_whole_face(expression) {
                        self.wanted[..MORPHS].fill(Some(0.0));
                        smile *= 1.0 - weight * intensity.min(1.0);
                    }
                    self.want(expression.weights.iter().copied(), intensity);
                }
                Playback::Gesture(gesture) => {
                    // A gesture's face comes on top of the one beneath, and takes nothing away.
                    for (expression, share) in gesture.faces(layer.moment(now_ms)) {
                        self.want(expression.weights.iter().copied(), share * intensity.min(1.3));
                    }
                    for (wanted, beneath) in self.wanted.iter_mut().zip(&self.weights) {
                        *wanted = wanted.map(|wanted| beneath + (1.0 - beneath) * wanted);
                    }
                }
                Playback::Clip(play) => {
                    let morphs = play.clip.morphs.iter();
                    self.want(
                        morphs.filter_map(|&(own, control, share)| {
                            Some((control, play.sample.morph_weights.get(own)? * share))
                        }),
                        1.0,
                    );
                }
                Playback::Look | Playback::Aim(_) => {}
            }
            for (own, wanted) in self.weights.iter_mut().zip(&self.wanted) {
                *own += wanted.map_or(0.0, |wanted| (wanted.clamp(0.0, 1.0) - *own) * weight);
            }
        }
        let gloom: f32 = [MouthFrownLeft, MouthFrownRight, BrowDownLeft, BrowDownRight]
            .map(|unit| self.weights[unit as usize])
            .iter()
            .sum();
        for (unit, share) in [(MouthSmileLeft, 1.0), (MouthSmileRight, 0.85)] {
            let own = &mut self.weights[unit as usize];
            *own += (1.0 - *own) * share * smile * (1.0 - gloom).max(0.0);
        }
    }

    fn want(&mut self, weights: impl Iterator<Item = (FaceControl, f32)>, scale: f32) {
        for (control, weight) in weights {
            if let Some(wanted) = self.wanted.get_mut(slot(control)) {
                *wanted = Some(wanted.unwrap_or(0.0) + weight * scale);
            }
        }
    }

    pub fn speak(&mut self, voicing: &Voicing) {
        self.speaking = voicing.speaking;
        let closed = voicing.visemes[Viseme::Pp as usize] + voicing.visemes[Viseme::Ff as usize];
        let rounded = voicing.visemes[Viseme::O as usize] + voicing.visemes[Viseme::U as usize];
        for unit in FaceUnit::ALL.into_iter().filter(|unit| unit.is_mouth()) {
            // The corners keep most of a feeling through speech, but not while the lips close or round.
            self.weights[unit as usize] *= match unit {
                MouthSmileLeft | MouthSmileRight | MouthFrownLeft | MouthFrownRight | MouthDimpleLeft
                | MouthDimpleRight => (1.0 - 0.25 * voicing.speaking) * (1.0 - 0.45 * (closed + rounded)),
                MouthUpperUpLeft | MouthUpperUpRight | MouthStretchLeft | MouthStretchRight => {
                    (1.0 - 0.5 * voicing.speaking) * (1.0 - closed)
                }
                _ => 1.0 - voicing.speaking,
            };
        }
        let mut visemes = voicing.visemes;
        for (viseme, expression, share) in &voicing.own {
            visemes[*viseme as usize] -= share;
            for &(control, weight) in &expression.weights {
                if let Some(own) = self.weights.get_mut(slot(control)) {
                    *own += weight * share;
                }
            }
        }
        for (viseme, spoken) in Viseme::ALL.into_iter().zip(visemes) {
            let stands_in = voicing
                .own
                .iter()
                .any(|(_, own, _)| own.weights.iter().any(|(control, _)| *control == FaceControl::Viseme(viseme)));
            let beneath =
                self.weights[VISEMES + viseme as usize] * if stands_in { 1.0 } else { 1.0 - voicing.speaking };
            self.weights[VISEMES + viseme as usize] = beneath + spoken.max(0.0);
        }
    }

    /// `eyes` is degrees down and to the left. Eyes without bones turn by morphs, which bring the lids along.
    pub(crate) fn move_lids(&mut self, eyes: Vec2, blink: f32) {
        let EyeReach { down, up, outward, .. } = self.look_ranges;
        let [down, up, left, right] =
            [down.show(eyes.x), up.show(-eyes.x), outward.show(eyes.y), outward.show(-eyes.y)];
        let mut lowered = 0.0;
        if self.has_eye_bones {
            lowered = 0.48 * down;
            [EyeWideLeft, EyeWideRight].into_iter().for_each(|unit| self.weights[unit as usize] += 0.5 * up);
        } else {
            let looks = [
                EyeLookDownLeft,
                EyeLookDownRight,
                EyeLookUpLeft,
                EyeLookUpRight,
                EyeLookOutLeft,
                EyeLookInRight,
                EyeLookInLeft,
                EyeLookOutRight,
            ];
            for (index, unit) in looks.into_iter().enumerate() {
                self.weights[unit as usize] += [down, up, left, right][index / 2];
            }
        }
        for (lid, wide, squint) in
            [(EyeBlinkLeft, EyeWideLeft, EyeSquintLeft), (EyeBlinkRight, EyeWideRight, EyeSquintRight)]
        {
            let open = (1.0 - self.weights[lid as usize].clamp(0.0, 1.0)) * (1.0 - lowered) * (1.0 - blink);
            self.weights[lid as usize] = 1.0 - open;
            self.weights[wide as usize] *= open;
            self.weights[squint as usize] *= 0.3 + 0.7 * open;
        }
    }

    /// The weight of each of the model's morphs.
    pub fn write(&self, armature: &Armature, morph_weights: &mut Vec<f32>) {
        morph_weights.clear();
        morph_weights.extend(armature.controls.iter().map(|&control| self.weights[slot(control)]));
        armature.face.resolve(&self.weights, self.speaking, morph_weights);
    }

    /// Drops the jaw's bone, on a model whose morphs do not open the mouth.
    pub(crate) fn move_jaw(&self, armature: &Armature, joints: &mut Joints) {
        if let Some(radians) = armature.face.jaw_drop(&self.weights) {
            joints.rotations[Bone::Jaw] *= Quat::from_rotation_x(radians);
        }
    }

    /// The visemes on show, from speech and from poses.
    pub fn visemes(&self, voicing: &Voicing) -> [f32; Viseme::COUNT] {
        std::array::from_fn(|index| self.weights[VISEMES + index].max(voicing.visemes[index]).min(1.0))
    }
}

/// A face that spans the mouth and the rest, or the neutral one, replaces all beneath it. Smaller ones combine.
fn is_whole_face(expression: &Expression) -> bool {
    let moves = |mouth: bool| {
        expression
            .weights
            .iter()
            .any(|(control, _)| matches!(control, FaceControl::Unit(unit) if unit.is_mouth() == mouth))
    };
    expression.weights.is_empty() || (moves(true) && moves(false))
}
