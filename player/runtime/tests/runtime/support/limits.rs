//! The limits of natural motion, checked frame by frame at 60 frames a second.

use std::collections::BTreeMap;

use glam::{Quat, Vec3, vec3};
use pml_motion::{Bone, PerBone, Side};
use pml_stage::CharacterState;

use super::body_mesh::{BodyMesh, is_hand};
use super::{FRAME_MS, Player};

/// How far a fingertip may press into clothes or skin, in metres.
const TOLERANCE: f32 = 0.008;

/// For so many frames a hand may brush through a thigh or the other hand, since it goes round them at a limited speed.
const BRUSH_FRAMES: u32 = 6;

/// Checks the first character on stage.
#[derive(Default)]
pub struct Checker {
    /// Said with each breach.
    pub doing: String,
    /// Whether the feet may leave their places.
    pub walks: bool,
    /// How much further one hand may press into the other, in metres.
    pub glove: f32,
    /// The lowest and the highest corner of a desk's top.
    pub top: Option<[Vec3; 2]>,
    last: Option<PerBone<(Vec3, Quat)>>,
    /// Heel and ball of each foot, where it was planted.
    planted: Option<[[Vec3; 2]; 2]>,
    /// Head and torso, the thighs, the left hand and the right hand.
    meshes: Option<[BodyMesh; 4]>,
    /// For how many frames each hand has been in a thigh or the other hand.
    brushing: [u32; 2],
    /// The worst of each kind, for each thing done.
    breaches: BTreeMap<(String, String), (f32, f64)>,
}

/// The tip of a finger, as far beyond its last joint as that is from the one before. Finger 0 is the thumb.
pub fn fingertip(state: &CharacterState, side: Side, finger: usize) -> Vec3 {
    let [_, (middle, middle_turn), (last, last_turn)] = side.finger(finger).map(|bone| state.bone(bone).unwrap());
    last + last_turn * middle_turn.inverse() * (last - middle) * 0.9
}

impl Checker {
    /// Plays on for `ms`.
    pub fn run(&mut self, player: &mut Player, ms: f64) {
        for _ in 0..(ms / FRAME_MS).ceil() as u32 {
            player.step(FRAME_MS);
            self.check(player);
        }
    }

    /// Plays until the documents have ended, and the body has settled.
    pub fn run_out(&mut self, player: &mut Player) {
        while player.is_playing() {
            self.run(player, FRAME_MS);
        }
        self.run(player, 700.0);
    }

    pub fn breaches(&self) -> impl Iterator<Item = String> {
        assert!(self.last.is_some(), "nothing was checked");
        self.breaches.iter().map(|((doing, what), (by, at_ms))| format!("{doing}: {what} {by:.3} at {at_ms:.0} ms"))
    }

    #[track_caller]
    pub fn assert_within_limits(&self) {
        let lines: Vec<_> = self.breaches().collect();
        assert!(lines.is_empty(), "{} breaches:\n{}", lines.len(), lines.join("\n"));
    }

    fn check(&mut self, player: &Player) {
        let (frame, state) = (&player.frame, player.first());
        let instance = frame.instances.iter().find(|instance| *instance.id == *state.id()).unwrap();
        let [trunk, thighs, hands @ ..] = &*self.meshes.get_or_insert_with(|| {
            let thighs =
                BodyMesh::of_part(instance, |bone, _| matches!(bone, Bone::LeftUpperLeg | Bone::RightUpperLeg));
            let [left, right] = Side::BOTH.map(|side| BodyMesh::of_part(instance, |bone, _| is_hand(side, bone)));
            [BodyMesh::of(instance), thighs, left, right]
        });
        let now = PerBone(Bone::ALL.map(|bone| state.bone(bone).unwrap_or_default()));
        let mut limit = |value: f32, most: f32, what: &dyn Fn() -> String| {
            if value > most || value.is_nan() {
                let worst = self.breaches.entry((self.doing.clone(), what())).or_insert((value, frame.time_ms));
                *worst = if value > worst.0 { (value, frame.time_ms) } else { *worst };
            }
        };

        let last = self.last.replace(now).unwrap_or(now);
        for bone in
            Bone::ALL.into_iter().filter(|bone| !bone.is_finger() && ![Bone::LeftEye, Bone::RightEye].contains(bone))
        {
            limit(now[bone].1.angle_between(last[bone].1).to_degrees(), 20.0, &|| {
                format!("{} jumps, degrees", bone.name())
            });
        }
        let rest = &instance.model.armature.rig.as_ref().unwrap().body.joints;
        let soles = Side::BOTH.map(|side| {
            let ((ankle, turn), height) = (now[side.foot()], rest[side.foot()].y);
            [ankle + turn * vec3(0.0, -height, -0.4 * height), now[side.toes()].0]
        });
        for side in Side::BOTH {
            let wrist = now[side.hand()].0;
            limit(wrist.distance(last[side.hand()].0), 0.08, &|| format!("{side:?} wrist jumps, m"));
            let along =
                |upper: Bone, lower: Bone, end: Bone| now[upper].1.inverse() * (now[end].0 - now[lower].0).normalize();
            limit(-along(side.upper_arm(), side.lower_arm(), side.hand()).z, 0.03, &|| {
                format!("{side:?} elbow bends backward")
            });
            limit(along(side.upper_leg(), side.lower_leg(), side.foot()).z, 0.03, &|| {
                format!("{side:?} knee bends backward")
            });
            let tips = (0..5).map(|finger| (side.finger(finger)[2], fingertip(&state, side, finger)));
            let (has_lasted, mut brushes) = (self.brushing[side as usize] >= BRUSH_FRAMES, false);
            for (bone, point) in tips.chain([(side.hand(), wrist)]) {
                let other = &hands[side.opposite() as usize];
                let [trunk, thighs, other] = [trunk, thighs, other].map(|it| it.depth(instance, point, TOLERANCE));
                let other = other - self.glove;
                brushes |= thighs.max(other) > TOLERANCE;
                let [thighs, other] = if has_lasted { [thighs, other] } else { [0.0; 2] };
                let top = self.top.map_or(0.0, |[low, high]| (point - low).min(high - point).min_element());
                let depths =
                    [(trunk, "body"), (thighs, "thigh"), (other, "other hand"), (-point.y, "floor"), (top, "desk")];
                for (depth, what) in depths {
                    limit(depth, TOLERANCE, &|| format!("{} is in the {what}, m", bone.name()));
                }
            }
            self.brushing[side as usize] = if brushes { self.brushing[side as usize] + 1 } else { 0 };
            let ([heel, ball], [first_heel, first_ball]) =
                (soles[side as usize], self.planted.get_or_insert(soles)[side as usize]);
            limit((first_heel.y - heel.y).max(first_ball.y - ball.y), 0.01, &|| format!("{side:?} foot sinks, m"));
            // A foot that is off the floor is stepping, and is planted anew where it comes down.
            if heel.y - first_heel.y > 0.02
                && ball.y - first_ball.y > 0.02
                && let Some(planted) = &mut self.planted
            {
                planted[side as usize] = [heel.with_y(first_heel.y), ball.with_y(first_ball.y)];
            } else if !self.walks {
                let slide = |now: Vec3, first: Vec3| now.with_y(first.y).distance(first);
                limit(slide(heel, first_heel).min(slide(ball, first_ball)), 0.005, &|| {
                    format!("{side:?} foot slides, m")
                });
            }
        }
    }
}
