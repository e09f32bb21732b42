//! The tracks' outcome for pelvis, legs, torso, head and eyes.

use glam::{Vec2, Vec3, Vec4Swizzles, vec3};

use super::envelope::Part;
use super::gaze::angles;
use super::layer::{Layer, Playback};
use crate::curve::smoothstep;
use crate::form::Stance;
use crate::pose::blend_rotation;
use crate::trunk::{self, Chain};
use crate::{Body, Bone, BoneSet, Pose, Role, Side};

#[derive(Clone, Copy, Debug)]
pub(super) struct Trunk {
    pub pose: Pose,
    /// To the character's left; `feet` is the left, then the right.
    pub stance: Stance,
    /// How far the left and the right foot are from where they stand, in body centimetres.
    pub steps: [Vec3; 2],
    /// How far each has left its habitual place for that, from 0 to 1.
    pub closed: [f32; 2],
    /// From 1 down to 0 where a clip moves the legs.
    pub planted: f32,
    /// The same for the torso and for the head.
    pub unclipped: Vec2,
    /// From 1 down to 0 where a posture or a clip says how to stand, and where anything at all moves the legs.
    pub own_stance: f32,
    pub unclaimed: f32,
    /// How far a gesture has an arm.
    pub gesturing: f32,
    /// Whether a gesture that was asked for has the head.
    pub is_head_led: bool,
    /// Degrees down and to the left, relative to the head, and how far the eyes obey that.
    pub eyes: Vec2,
    pub eyes_weight: f32,
}

impl Trunk {
    /// `watching_since` is when a gaze that was asked for began: only a later gesture takes the eyes from it.
    pub fn blend<'a>(
        body: &Body,
        layers: impl Iterator<Item = &'a Layer>,
        watching_since: Option<f64>,
        now_ms: f64,
    ) -> Trunk {
        let rest = Trunk {
            pose: Pose::T_POSE,
            stance: Stance::default(),
            steps: [Vec3::ZERO; 2],
            closed: [0.0; 2],
            planted: 1.0,
            unclipped: Vec2::ONE,
            own_stance: 1.0,
            unclaimed: 1.0,
            gesturing: 0.0,
            is_head_led: false,
            eyes: Vec2::ZERO,
            eyes_weight: 0.0,
        };
        // Postures replace one another. All else is an offset on the posture, so that a nod leaves a slump in place.
        let (mut trunk, mut posture) = (rest, rest);
        for layer in layers {
            if layer.request.animation.role == Role::Posture {
                posture.take(layer, body, &rest, now_ms);
                trunk.take(layer, body, &rest, now_ms);
                trunk.step(layer, now_ms);
            } else {
                trunk.take(layer, body, &posture, now_ms);
            }
            let animation = &layer.request.animation;
            if animation.role == Role::Gesture {
                let arms = Side::BOTH.map(|side| layer.weight(Part::arm(side), now_ms));
                trunk.gesturing = trunk.gesturing.max(arms[0]).max(arms[1]);
            }
            let is_meant = animation.role == Role::Gesture && !animation.automatic;
            trunk.is_head_led |= is_meant && layer.weight(Part::Head, now_ms) > 0.0;
            let weight = layer.weight(Part::Eyes, now_ms);
            if weight > 0.0 && watching_since.is_none_or(|since| is_meant && layer.request.start_ms > since) {
                let eyes = match &layer.playback {
                    Playback::Gesture(gesture) => gesture.eyes.sample(layer.moment(now_ms)).xy(),
                    Playback::Clip(play) => {
                        play.pose.as_ref().map_or(Vec2::ZERO, |pose| angles(pose.rotations[Bone::LeftEye] * Vec3::Z))
                    }
                    Playback::Face(_) | Playback::Look | Playback::Aim(_) => continue,
                };
                trunk.eyes_weight += (1.0 - trunk.eyes_weight) * weight;
                trunk.eyes = trunk.eyes.lerp(eyes, weight / trunk.eyes_weight);
            }
        }
        trunk
    }

    /// About the degrees that neck and head have together, as far as no clip moves them.
    pub fn head_angles(&self) -> Vec3 {
        let turn = self.pose.rotations[Bone::Neck] * self.pose.rotations[Bone::Head];
        turn.xyz() * vec3(1.0, 1.0, -1.0) * (2.0_f32.to_degrees() * turn.w.signum() * self.unclipped.y)
    }

    fn take(&mut self, layer: &Layer, body: &Body, base: &Trunk, now_ms: f64) {
        match &layer.playback {
            Playback::Gesture(_)
                if [Part::Torso, Part::Head, Part::Stance]
                    .iter()
                    .all(|&part| layer.envelopes[part as usize].is_none()) => {}
            Playback::Gesture(gesture) => {
                let moment = layer.moment(now_ms);
                for (part, chain, curve) in
                    [(Part::Torso, trunk::TORSO, &gesture.torso), (Part::Head, trunk::HEAD, &gesture.head)]
                {
                    let weight = layer.weight(part, now_ms);
                    if weight > 0.0 {
                        self.bend(chain, base, curve.sample(moment).xyz(), weight);
                    }
                }
                let weight = layer.weight(Part::Stance, now_ms);
                if weight > 0.0 {
                    let (shift, pelvis) = (gesture.shift.sample(moment), gesture.pelvis.sample(moment));
                    let stance = Stance {
                        shift: base.stance.shift + shift.xyz(),
                        pelvis: base.stance.pelvis + pelvis.xyz(),
                        feet: base.stance.feet + Vec2::new(shift.w, pelvis.w),
                    };
                    self.shift(stance, weight);
                    if layer.request.animation.role == Role::Posture {
                        self.own_stance *= 1.0 - weight;
                    }
                }
            }
            Playback::Aim(aim) => {
                let angles = layer.target.map_or(Vec3::ZERO, |target| aim.torso(body, target));
                self.bend(trunk::TORSO, base, angles, layer.weight(Part::Torso, now_ms));
            }
            Playback::Clip(play) => {
                let Some(pose) = &play.pose else { return };
                for part in [Part::Torso, Part::Head, Part::Stance, Part::Face] {
                    let weight = layer.weight(part, now_ms);
                    for bone in (play.clip.bones & part.bones()).iter() {
                        let own = &mut self.pose.rotations[bone];
                        *own = blend_rotation(bone, *own, pose.rotations[bone], weight);
                    }
                }
                let weight = layer.weight(Part::Stance, now_ms);
                self.pose.hips_offset = self.pose.hips_offset.lerp(pose.hips_offset, weight);
                self.shift(Stance::default(), weight);
                self.own_stance *= 1.0 - weight;
                self.unclipped *= 1.0 - Vec2::from([Part::Torso, Part::Head].map(|part| layer.weight(part, now_ms)));
                if !(play.clip.bones & BoneSet::LEGS).is_empty() {
                    self.planted *= 1.0 - weight;
                }
            }
            Playback::Face(_) | Playback::Look => {}
        }
    }

    /// A foot that a posture puts elsewhere is lifted before it moves, and has arrived before it is put down.
    fn step(&mut self, layer: &Layer, now_ms: f64) {
        const LIFT_CM: f32 = 7.0;
        const CLOSING_CM: f32 = 6.0;
        let Playback::Gesture(gesture) = &layer.playback else { return };
        let weight = layer.weight(Part::Stance, now_ms);
        let moved = smoothstep((weight - 0.08) / 0.84);
        for side in Side::BOTH {
            let (own, closed) = (&mut self.steps[side as usize], &mut self.closed[side as usize]);
            let step = gesture.form.step.filter(|_| side == gesture.lead);
            let goal = step.map_or(Vec3::ZERO, |step| vec3(step.x * side.sign(), 0.0, step.y));
            let closing = f32::from(step.is_some()) - *closed;
            let way = own.with_y(0.0).distance(goal) + CLOSING_CM * closing.abs();
            *own =
                own.lerp(goal, moved) + Vec3::Y * (way.min(LIFT_CM) * (4.0 * weight * (1.0 - weight)).max(0.0).sqrt());
            *closed += closing * moved;
        }
    }

    fn bend(&mut self, chain: &Chain, base: &Trunk, degrees: Vec3, weight: f32) {
        for &(bone, share) in chain.iter().filter(|_| weight > 0.0) {
            let wanted = base.pose.rotations[bone] * trunk::rotation(degrees * share);
            self.pose.rotations[bone] = blend_rotation(bone, self.pose.rotations[bone], wanted, weight);
        }
    }

    fn shift(&mut self, to: Stance, weight: f32) {
        self.unclaimed *= 1.0 - weight;
        let Stance { shift, pelvis, feet } = self.stance;
        self.stance = Stance {
            shift: shift.lerp(to.shift, weight),
            pelvis: pelvis.lerp(to.pelvis, weight),
            feet: feet.lerp(to.feet, weight),
        };
    }
}
