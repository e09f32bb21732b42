//! Makes a humanoid's pose. [`Posing::step`] lists the stages.

use glam::{Quat, Vec3};

use super::blend_arm::ArmBlender;
use super::blend_trunk::Trunk;
use super::clearance::Clearance;
use super::emotion_body::EmotionBody;
use super::envelope::Part;
use super::gaze::{Gaze, Manner, Sight, swung};
use super::glances::Glances;
use super::journey_track::JourneyTrack;
use super::layer::Playback;
use super::life::{Engagement, Life};
use super::lips::Voicing;
use super::speed_limit::{self, LastPose};
use super::tracks::Tracks;
use super::{Liveliness, legs, seed_of};
use crate::foot::Foot;
use crate::{Animation, Body, Bone, BoneSet, Influence, Joints, Movement, Pose, Side, Style};

const TRUNK_BONES: BoneSet = BoneSet::span(Bone::Hips, Bone::Head);
/// Where a clip moves the legs, the audience is given up once the cosine of its angle from the hips falls below this.
const IN_VIEW: f32 = 0.3;
/// People look at what they point to until this long after the stroke, and then back to see that it was understood.
const LOOK_AFTER_POINT_MS: f64 = 250.0;

/// What one frame's pose is made from.
pub(super) struct PoseInput<'a> {
    pub now_ms: f64,
    /// `None` in the first frame.
    pub dt_ms: Option<f32>,
    pub tracks: &'a Tracks,
    pub voicing: &'a Voicing,
    pub liveliness: &'a Liveliness,
    /// Whom the character looks at when told nothing, in character space.
    pub attention: Option<Vec3>,
    pub is_listening: bool,
}

#[derive(Debug)]
pub(super) struct Posing {
    pub pose: Pose,
    pub joints: Joints,
    pub life: Life,
    pub gaze: Gaze,
    pub journey: JourneyTrack,
    pub clearance: Clearance,
    pub emotion: EmotionBody,
    glances: Glances,
    /// As of the last frame. One whose head is busy with a gesture does not glance away.
    is_head_led: bool,
    arms: [ArmBlender; 2],
}

impl Posing {
    pub fn new(body: &Body, style: Style, seed: u64, liveliness: &Liveliness) -> Posing {
        Posing {
            pose: Pose::T_POSE,
            joints: Joints::new(body, &Pose::T_POSE),
            life: Life::new(seed_of(seed, "life"), liveliness, style),
            gaze: Gaze::default(),
            clearance: Clearance::default(),
            emotion: EmotionBody::default(),
            journey: JourneyTrack::new(body, seed),
            glances: Glances::new(seed_of(seed, "glances")),
            is_head_led: false,
            arms: Side::BOTH.map(|side| ArmBlender::new(body, side)),
        }
    }

    pub fn step(&mut self, body: &Body, input: &PoseInput) {
        let dt_ms = input.dt_ms.unwrap_or(0.0);
        let mut last = LastPose { pose: self.pose, joints: self.joints, since_ms: input.dt_ms };
        self.journey.advance(dt_ms, &mut last.joints);
        self.journey.add_manner(body, &self.clearance.tops, input);

        let (trunk, sight, feet) = self.blend_tracks(body, input, dt_ms);
        self.pose_trunk(body, &trunk, &sight, &feet, &last, dt_ms);
        self.pose_legs(body, &feet, trunk.planted, &last);
        self.gaze.turn_eyes(body, &sight, &trunk, &mut self.pose, &mut self.joints, dt_ms);
        for side in Side::BOTH {
            self.pose_arm(body, side, input);
        }
        self.clearance.fit(body, self.journey.carriage.as_ref(), &last, &mut self.pose, &mut self.joints);
    }

    /// What the tracks, idle motion and a journey together ask of the trunk, the eyes and the feet.
    fn blend_tracks(&mut self, body: &Body, input: &PoseInput, dt_ms: f32) -> (Trunk, Sight, [Foot; 2]) {
        let PoseInput { now_ms, tracks, .. } = *input;
        let (mut sight, watching_since) = self.sight(input, dt_ms);
        let mut trunk = Trunk::blend(body, tracks.begun(now_ms), watching_since, now_ms);
        self.is_head_led = trunk.is_head_led;
        let ahead = trunk.pose.rotations[Bone::Hips] * Vec3::Z;
        if trunk.planted < 1.0 && sight.manner == Manner::Casual {
            sight.point.take_if(|point| ahead.dot(point.with_y(0.0).normalize_or_zero()) < IN_VIEW);
        }
        self.emotion.move_trunk(&mut trunk);
        let head = trunk.head_angles();
        let mut feet = self.journey.move_trunk(body, &mut trunk);
        let (carriage, standing) = (self.journey.carriage.as_ref(), self.journey.standing());
        let engagement = Engagement { carriage, standing, head, is_watching: sight.manner != Manner::Casual };
        self.life.advance(input, &trunk, engagement);
        self.life.place_feet(body, &mut feet, engagement, dt_ms);
        let feet = Side::BOTH.map(|side| {
            let foot = feet[side as usize];
            let rolled = foot.rolled(body, side, trunk.stance.feet[side as usize]);
            Foot { toes: foot.toes + rolled.toes, ..rolled }
        });
        (trunk, sight, feet)
    }

    fn pose_trunk(&mut self, body: &Body, trunk: &Trunk, sight: &Sight, feet: &[Foot; 2], last: &LastPose, dt_ms: f32) {
        let Posing { pose, joints, .. } = self;
        *pose = trunk.pose;
        legs::take_stance(body, &trunk.stance, pose);

        joints.update(body, pose, BoneSet::span(Bone::Hips, Bone::RightEye));
        let hips = trunk.planted * self.journey.standing();
        self.gaze.turn_trunk(sight, joints, hips, pose, dt_ms);
        self.life.move_trunk(body, trunk, hips, pose);
        legs::lower_to_reach(body, feet, trunk.planted, self.life.knee_slack() * hips * trunk.own_stance, pose);
        joints.update(body, pose, TRUNK_BONES);
        // With no body in view to explain its sway, a head would seem to drift.
        if body.is_lone_head() {
            pose.hips_offset += (body.joints[Bone::Neck] - joints.positions[Bone::Neck]).with_y(0.0);
            joints.update(body, pose, TRUNK_BONES);
        }
        last.hold_back(body, TRUNK_BONES, speed_limit::TRUNK, pose, joints);
    }

    /// `planted` is 1, or less where a clip moves the legs.
    fn pose_legs(&mut self, body: &Body, feet: &[Foot; 2], planted: f32, last: &LastPose) {
        let Posing { pose, joints, .. } = self;
        for side in Side::BOTH {
            let foot = feet[side as usize];
            let turned = Quat::from_rotation_y(self.journey.standing() * legs::knee_turn(body, side, &foot, joints));
            legs::plant(body, side, &Foot { knee: turned * foot.knee, ..foot }, planted, pose, joints);
            last.hold_back(body, side.leg(), speed_limit::LEG, pose, joints);
        }
        let floor = self.journey.carriage.map_or(0.0, |carriage| -carriage.translation.y);
        legs::keep_above_floor(body, floor, planted, pose, joints);
    }

    fn pose_arm(&mut self, body: &Body, side: Side, input: &PoseInput) {
        let PoseInput { now_ms, tracks, .. } = *input;
        let Posing { pose, joints, .. } = self;
        let layers = tracks.begun(now_ms).filter(|layer| self.journey.admits(side, layer));
        let mut blended = self.arms[side as usize].blend(body, joints, layers, now_ms);
        self.emotion.move_arm(side, &self.journey, &mut blended.arm);
        self.life.move_arm(body, side, joints, &mut blended, input.dt_ms.unwrap_or(0.0));
        let mut arm = blended.arm;
        self.journey.move_arm(body, joints, side, &mut arm);
        arm.write(side, pose);
        self.clearance.take_arm(body, side, arm.anchor, blended.from_clips, pose, joints);
        self.journey.keep_above_lap(body, side, pose, joints);
    }

    /// What to look at and, if a document asked for it, since when.
    fn sight(&mut self, input: &PoseInput, dt_ms: f32) -> (Sight, Option<f64>) {
        let PoseInput { now_ms, tracks, liveliness, .. } = *input;
        let asked =
            tracks.begun(now_ms).rfind(|layer| matches!(layer.playback, Playback::Look) && layer.keeps(Part::Eyes));
        let speaking = input.voicing.speaking > 0.0;
        let shown = tracks.begun(now_ms).rfind(|layer| {
            let until_ms =
                layer.request.start_ms + f64::from(layer.request.animation.phases.stroke_end) + LOOK_AFTER_POINT_MS;
            matches!(layer.playback, Playback::Aim(_))
                && layer.is_playing(now_ms)
                && now_ms < until_ms
                && liveliness.gaze > 0.0
        });
        let fixed = asked.or(shown);
        let aside = self.glances.advance(
            dt_ms * liveliness.tempo,
            liveliness.gaze,
            speaking,
            fixed.is_some() || input.is_listening || self.is_head_led,
        );
        // One who walks looks about less widely.
        let aside = aside * self.journey.carriage.map_or(1.0, |carriage| 1.0 - 0.65 * carriage.pace);
        let sight = match fixed {
            Some(layer) => {
                let animation = &layer.request.animation;
                let point = layer.target.map(|point| swung(point, self.joints.between_eyes(), animation.aside));
                Sight { point, aside, manner: manner(animation), leisure: leisure(animation) }
            }
            None => {
                let point = self.journey.look().or(input.attention);
                Sight { point, aside, manner: Manner::Casual, leisure: 1.0 }
            }
        };
        (sight, asked.map(|layer| layer.request.start_ms))
    }
}

fn manner(gaze: &Animation) -> Manner {
    match gaze.influence {
        Some(Influence::Eyes) => Manner::Eyes,
        Some(Influence::Head) => Manner::Head(0.0),
        Some(Influence::Shoulders) => Manner::Head(0.35),
        Some(Influence::Waist | Influence::Body) => Manner::Head(0.75),
        _ if matches!(gaze.movement, Movement::Turn) => Manner::Facing,
        Some(Influence::Natural) | None => Manner::Exact(gaze.intensity),
    }
}

/// How many times slower than usual the gaze turns.
fn leisure(gaze: &Animation) -> f32 {
    let slowness = |usual: crate::Phases| gaze.phases.ready as f32 / usual.ready as f32;
    match (gaze.influence, &gaze.movement) {
        (Some(influence), _) => slowness(influence.phases()).clamp(0.6, 10.0),
        // A glance of its own accord is as quick as what drew it was striking.
        (None, Movement::Gaze) if gaze.automatic => slowness(Movement::Gaze.phases()).clamp(0.7, 2.0),
        (None, _) => 1.0,
    }
}
