//! The way over the floor of a clip that does not stay in its place. It is taken out of the pose and given to the
//! stage, so that the character remains where the clip leaves it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Body, Bone, Pose, Spot};

const KNOT_MS: f32 = 100.0;
const MOST_KNOTS: usize = 6000;
/// Knots to either side that each is averaged with. The sway of the hips stays in the pose.
const SMOOTHING: usize = 4;
/// A clip travels if it ends so many legs' lengths from its start, or gets so far at any time.
const ENDS_AWAY: f32 = 0.4;
const STRAYS: f32 = 1.2;
/// It turns if the hips ever turn by this many radians.
const TURNS: f32 = 1.2;

#[derive(Debug)]
pub(super) struct Trail {
    /// At even times, from the origin.
    knots: Vec<Spot>,
    duration_ms: f32,
    /// The player's, at rest.
    hips: Vec3,
}

impl Trail {
    /// `None` for a clip that stays in its place.
    pub fn find(body: &Body, duration_ms: f32, mut pose_at: impl FnMut(f32) -> Option<Pose>) -> Option<Trail> {
        let last = ((duration_ms / KNOT_MS).ceil() as usize).clamp(1, MOST_KNOTS);
        let mut spots: Vec<Spot> = Vec::with_capacity(last + 1);
        for knot in 0..=last {
            let pose = pose_at(duration_ms * knot as f32 / last as f32)?;
            // The line through the hips keeps its heading in a bow or a somersault.
            let (left, before) =
                ((pose.rotations[Bone::Hips] * Vec3::X).xz(), spots.last().copied().unwrap_or_default());
            let turn = if left.length() > 0.5 { before.turn_to((-left.y).atan2(left.x)) } else { 0.0 };
            spots.push(Spot { position: pose.hips_offset.xz(), yaw: before.yaw + turn });
        }
        let first = spots[0];
        let away = |spot: &Spot| spot.position.distance(first.position) / body.leg_length();
        let turns = spots.iter().any(|spot| (spot.yaw - first.yaw).abs() > TURNS);
        let travels = turns || away(&spots[last]) > ENDS_AWAY || spots.iter().any(|spot| away(spot) > STRAYS);
        let knot = |index: usize| {
            let reach = SMOOTHING.min(index).min(last - index);
            let near = spots[index - reach..=index + reach].iter().map(|spot| spot.position.extend(spot.yaw));
            let mean = near.sum::<Vec3>() / (2 * reach + 1) as f32;
            Spot { position: mean.xy() - first.position, yaw: if turns { mean.z - first.yaw } else { 0.0 } }
        };
        let is_sane = spots.iter().all(|spot| spot.position.length() < 1e5 && spot.yaw.is_finite());
        (travels && is_sane).then(|| Trail {
            knots: (0..=last).map(knot).collect(),
            duration_ms,
            hips: body.joints[Bone::Hips],
        })
    }

    fn at(&self, time_ms: f32) -> Spot {
        let last = self.knots.len() - 1;
        let place = (time_ms / self.duration_ms).clamp(0.0, 1.0) * last as f32;
        let index = (place as usize).min(last - 1);
        self.knots[index].lerp(self.knots[index + 1], place - index as f32)
    }

    /// Leaves the pose as seen from the trail.
    pub(crate) fn take_from(&self, time_ms: f32, pose: &mut Pose) {
        let (spot, hips) = (self.at(time_ms), self.hips);
        pose.hips_offset = spot.to_own(hips + pose.hips_offset) - hips;
        pose.rotations[Bone::Hips] = spot.rotation().inverse() * pose.rotations[Bone::Hips];
    }

    /// The move that is made by `laps` plays of a stretch of the clip, and then of its start up to `time_ms`.
    pub fn covered(&self, [from_ms, to_ms]: [f32; 2], mut laps: u32, time_ms: f32) -> Spot {
        let start = self.at(from_ms);
        let from_start =
            |spot: Spot| Spot { position: start.to_own(floor(spot.position)).xz(), yaw: spot.yaw - start.yaw };
        let then = |a: Spot, b: Spot| Spot { position: a.to_world(floor(b.position)).xz(), yaw: a.yaw + b.yaw };
        let (mut all, mut lap) = (Spot::default(), from_start(self.at(to_ms)));
        while laps > 0 {
            all = if laps % 2 == 1 { then(all, lap) } else { all };
            (lap, laps) = (then(lap, lap), laps / 2);
        }
        then(all, from_start(self.at(time_ms)))
    }
}

fn floor(position: Vec2) -> Vec3 {
    Vec3::new(position.x, 0.0, position.y)
}
