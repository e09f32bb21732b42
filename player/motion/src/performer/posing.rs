//! The order in which a humanoid's pose is made: trunk, life, gaze, legs, eyes, arms.

use glam::Vec3;

use super::blend_arm::ArmBlender;
use super::blend_trunk::Trunk;
use super::conveyance::Conveyance;
use super::envelope::Part;
use super::gaze::{Gaze, Manner, Sight, swung};
use super::glances::Glances;
use super::governor::{self, Shown};
use super::layer::Content;
use super::life::Life;
use super::lips::Voicing;
use super::tracks::Tracks;
use super::{Liveliness, clearance, legs, seed_of};
use crate::arm::UPPER;
use crate::{Body, Bone, BoneSet, Influence, Joints, Movement, Pose, Side};

const TRUNK_BONES: BoneSet = BoneSet::span(Bone::Hips, Bone::Head);

/// What one frame's pose is made from.
pub(super) struct Occasion<'a> {
    pub now_ms: f64,
    /// `None` in the first frame.
    pub dt_ms: Option<f32>,
    pub tracks: &'a Tracks,
    pub voicing: &'a Voicing,
    pub liveliness: &'a Liveliness,
    /// Whom the character looks at when told nothing, in character space.
    pub attention: Option<Vec3>,
}

#[derive(Debug)]
pub(super) struct Posing {
    pub pose: Pose,
    pub joints: Joints,
    pub life: Life,
    pub gaze: Gaze,
    pub conveyance: Conveyance,
    glances: Glances,
    arms: [ArmBlender; 2],
}

impl Posing {
    pub fn new(body: &Body, seed: u64, liveliness: &Liveliness) -> Posing {
        Posing {
            pose: Pose::T_POSE,
            joints: Joints::new(body, &Pose::T_POSE),
            life: Life::new(seed_of(seed, "life"), liveliness),
            gaze: Gaze::default(),
            conveyance: Conveyance::default(),
            glances: Glances::new(seed_of(seed, "glances")),
            arms: Side::BOTH.map(|side| ArmBlender::new(body, side)),
        }
    }

    pub fn step(&mut self, body: &Body, occasion: &Occasion) {
        let Occasion { now_ms, tracks, .. } = *occasion;
        let dt_ms = occasion.dt_ms.unwrap_or(0.0);
        let (last_pose, mut last_joints) = (self.pose, self.joints);
        self.conveyance.advance(dt_ms, &mut last_joints);
        let shown = occasion.dt_ms.map(|since_ms| Shown { pose: &last_pose, joints: &last_joints, since_ms });
        let hold_back = |bones, limit, pose: &mut Pose, joints: &mut Joints| {
            shown.is_some_and(|shown| shown.hold_back(body, bones, limit, pose, joints))
        };

        self.life.advance(dt_ms, occasion.liveliness, occasion.voicing);
        let (mut sight, watching_since) = self.sight(occasion, dt_ms);
        let mut trunk = Trunk::blend(body, self.life.stance(), tracks.begun(now_ms), watching_since, now_ms);
        // Someone whom a clip has turned away or over does not crane to keep the audience in view.
        let is_behind = |point: &mut Vec3| {
            (trunk.pose.rotations[Bone::Hips] * Vec3::Z).dot(point.with_y(0.0).normalize_or_zero()) < 0.3
        };
        sight.point.take_if(|point| trunk.planted < 1.0 && sight.manner == Manner::Casual && is_behind(point));
        self.life.move_trunk(&mut trunk.stance, &mut trunk.pose);
        let feet = self.conveyance.move_trunk(body, &mut trunk);
        let (pose, joints) = (&mut self.pose, &mut self.joints);
        *pose = trunk.pose;
        legs::take_stance(body, &trunk.stance, pose);
        legs::lower_to_reach(body, &feet, trunk.planted, pose);
        joints.update(body, pose, BoneSet::span(Bone::Hips, Bone::RightEye));
        self.gaze.turn_trunk(&sight, joints, pose, dt_ms);
        joints.update(body, pose, TRUNK_BONES);
        hold_back(TRUNK_BONES, governor::TRUNK, pose, joints);

        for side in Side::BOTH {
            legs::plant(body, side, &feet[side as usize], trunk.planted, pose, joints);
            hold_back(side.leg(), governor::LEG, pose, joints);
        }
        let floor = self.conveyance.carriage.map_or(0.0, |carriage| -carriage.translation.y);
        legs::keep_above_floor(body, floor, trunk.planted, pose, joints);
        self.gaze.turn_eyes(body, &sight, &trunk, pose, joints, dt_ms);

        let pulls = Side::BOTH.map(|side| {
            let layers = tracks.begun(now_ms).filter(|layer| self.conveyance.admits(side, layer));
            let (mut arm, from_clips) = self.arms[side as usize].blend(body, joints, layers, now_ms);
            let pull = (arm.rotations[0] * arm.rotations[UPPER] * Vec3::X * side.sign(), 1.0 - from_clips);
            self.life.move_arm(side, &mut arm);
            self.conveyance.move_arm(body, joints, side, &mut arm);
            arm.write(side, pose);
            joints.update(body, pose, side.arm_without_fingers());
            clearance::anchor(body, side, arm.anchor, pose, joints);
            joints.update(body, pose, side.fingers());
            self.conveyance.keep_above_lap(body, side, pose, joints);
            // Held back between the two, a hand slides round the body and never jumps through it.
            let is_outside = clearance::keep_outside(body, side, pose, joints);
            if hold_back(side.arm(), governor::ARM, pose, joints) || !is_outside {
                clearance::keep_outside(body, side, pose, joints);
                hold_back(side.arm(), governor::ARM_AT_MOST, pose, joints);
            }
            pull
        });
        self.life.follow_arms(pulls, dt_ms);
    }

    /// What to look at and, if a document asked for it, since when.
    fn sight(&mut self, occasion: &Occasion, dt_ms: f32) -> (Sight, Option<f64>) {
        let Occasion { now_ms, tracks, liveliness, .. } = *occasion;
        let asked =
            tracks.begun(now_ms).rfind(|layer| matches!(layer.content, Content::Look) && layer.keeps(Part::Eyes));
        let speaking = occasion.voicing.speaking > 0.0;
        // People look at what they point to until the arm is there, and then back to see that it was understood.
        let shown = tracks.begun(now_ms).rfind(|layer| {
            let until_ms = layer.order.start_ms + f64::from(layer.order.animation.phases.stroke_end) + 250.0;
            matches!(layer.content, Content::Aim(_))
                && layer.is_playing(now_ms)
                && now_ms < until_ms
                && liveliness.gaze > 0.0
        });
        let fixed = asked.or(shown);
        let aside = self.glances.advance(dt_ms * liveliness.tempo, liveliness.gaze, speaking, fixed.is_some());
        let sight = match fixed {
            Some(layer) => {
                let animation = &layer.order.animation;
                let manner = match (animation.influence, &animation.movement) {
                    (Some(Influence::Eyes), _) => Manner::Eyes,
                    (Some(Influence::Head), _) => Manner::Head(0.0),
                    (Some(Influence::Shoulders), _) => Manner::Head(0.35),
                    (Some(Influence::Waist | Influence::Body), _) => Manner::Head(0.75),
                    (_, Movement::Turn) => Manner::Facing,
                    _ => Manner::Exact(animation.intensity),
                };
                // A glance of its own accord is as quick as what drew it was striking.
                let is_glance = animation.automatic && matches!(animation.movement, Movement::Gaze);
                let slowness = |usual: crate::Phases| animation.phases.ready as f32 / usual.ready as f32;
                let leisure = match animation.influence {
                    Some(influence) => slowness(influence.phases()).clamp(0.6, 10.0),
                    None if is_glance => slowness(Movement::Gaze.phases()).clamp(0.7, 2.0),
                    None => 1.0,
                };
                let point = layer.target.map(|point| swung(point, self.joints.between_eyes(), animation.aside));
                Sight { point, aside, manner, leisure }
            }
            None => Sight {
                point: self.conveyance.look().or(occasion.attention),
                aside,
                manner: Manner::Casual,
                leisure: 1.0,
            },
        };
        (sight, asked.map(|layer| layer.order.start_ms))
    }
}
