//! Carries a clip's pelvis over to a body of other proportions, so that what touched the floor still does.

use std::sync::Arc;

use glam::Vec3;

use crate::curve::smoothstep;
use crate::{Armature, Body, Bone, Joints, Pose, Side};

/// The leg of the adult whose metres are given here.
const LEG: f32 = 0.85;
/// A body this near to the floor is on it, and from the second height up it is in the air. Captured feet are never exact.
const CONTACT: [f32; 2] = [0.015, 0.07];

#[derive(Debug)]
pub(super) struct Footing {
    pub player: Arc<Armature>,
    /// Whether the clip moves the legs. If not, they stay planted and bend to suit.
    pub moves_legs: bool,
    /// Whether it moves the hips from their place. If not, it cannot jump, and a crouch must lower them.
    pub moves_hips: bool,
}

impl Footing {
    /// `pose` comes with the hips of `source`, and leaves with the player's.
    pub fn fit(&self, source: &Body, pose: &mut Pose) {
        let Some(body) = self.player.rig.as_ref().map(|rig| &rig.body) else { return };
        let scale = body.leg_length() / source.leg_length();
        let (theirs, ours) = (Joints::new(source, pose), Joints::new(body, pose));
        // Rigs disagree on where the hips are, but not on where the legs begin.
        let travel = |body: &Body, joints: &Joints| {
            let [left, right] =
                Side::BOTH.map(|side| joints.positions[side.upper_leg()] - body.joints[side.upper_leg()]);
            left.midpoint(right)
        };
        let mut shift = travel(source, &theirs) * scale - travel(body, &ours);
        if self.moves_legs {
            let height = if self.moves_hips { theirs.clearance(source) } else { 0.0 };
            let airborne = smoothstep((height * LEG / source.leg_length() - CONTACT[0]) / (CONTACT[1] - CONTACT[0]));
            shift.y = height * airborne * scale - ours.clearance(body);
        }
        pose.hips_offset += shift;
    }
}

impl Joints {
    /// The height of the body's lowest part, in metres: a sole, a knee, a hand, the back or the head.
    pub fn clearance(&self, body: &Body) -> f32 {
        let unit = body.leg_length() / LEG;
        let round = |bone: Bone, radius: f32| self.positions[bone].y - radius * unit;
        let head = self.carry(body, Bone::Head, body.shape.head_centre).y - body.shape.head_radii.min_element();
        let limbs = Side::BOTH.into_iter().flat_map(|side| {
            let sole = |point: Vec3| self.carry(body, side.foot(), point.with_y(0.0)).y;
            let (heel, ball) = (body.joints[side.foot()] - Vec3::Z * 0.04 * unit, body.joints[side.toes()]);
            [
                sole(heel),
                sole(ball),
                round(side.lower_leg(), 0.05),
                round(side.lower_arm(), 0.04),
                round(side.hand(), 0.03),
            ]
        });
        limbs.chain([round(Bone::Hips, 0.09), round(Bone::UpperChest, 0.09)]).fold(head, f32::min)
    }
}
