//! A movement of the whole body as a few attitudes in time, all in the space of one spot.

use glam::{Vec3, vec3};

use super::{Carriage, Lap, Spot, Touch};
use crate::curve::hermite;
use crate::foot::Foot;
use crate::{Body, Bone, Side, trunk};

/// The highest lift of a foot that is still a small step, as a share of the way from the hips to the ankle.
const SMALL_STEP: f32 = 0.1;

/// Angles are degrees, as in [`trunk::rotation`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Attitude {
    pub hips: Vec3,
    /// Of character space as a whole.
    pub axis: Vec3,
    pub pelvis: Vec3,
    pub torso: Vec3,
    pub head: Vec3,
    pub legs: [Leg; 2],
    pub laps: [Lap; 2],
    /// How far idle hands lie on the belly.
    pub belly: f32,
    pub hands: [Palm; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    /// Before the heel is raised.
    pub ankle: Vec3,
    /// The toes' lift about the ankle, the foot's turn to the left, and the heel's lift about the ball.
    pub angles: Vec3,
    pub knee: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Palm {
    pub weight: f32,
    pub place: Vec3,
    pub facing: Vec3,
    pub fingers: Vec3,
}

impl Attitude {
    pub fn standing(body: &Body) -> Attitude {
        let leg = |side| {
            let foot = Foot::standing(body, side);
            Leg { ankle: foot.ankle, angles: Vec3::ZERO, knee: foot.knee }
        };
        Attitude {
            hips: body.joints[Bone::Hips],
            axis: Vec3::ZERO,
            pelvis: Vec3::ZERO,
            torso: Vec3::ZERO,
            head: Vec3::ZERO,
            legs: Side::BOTH.map(leg),
            laps: [Lap { along: 0.5, ..Lap::default() }; 2],
            belly: 0.0,
            hands: [Palm::default(); 2],
        }
    }

    /// With pelvis and torso bent forward, and the head raised against half of that.
    pub fn bent(self, pelvis: f32, torso: f32) -> Attitude {
        Attitude { pelvis: Vec3::X * pelvis, torso: Vec3::X * torso, head: Vec3::X * -0.5 * (pelvis + torso), ..self }
    }

    /// With idle hands on the thighs by `weight`, one a little short of `along` the way to the knee and one past it.
    pub fn on_lap(self, weight: f32, along: f32) -> Attitude {
        Attitude { laps: [-0.05, 0.03].map(|off| Lap { weight, along: along + off, ..Lap::default() }), ..self }
    }

    /// Degrees down and to the left that the eyes go with this bend and twist of the trunk.
    pub fn regard(&self) -> Vec3 {
        let chest = self.pelvis + self.torso;
        vec3(4.0 + 0.7 * chest.x, 2.3 * chest.y, 0.0)
    }

    fn mix(all: [&Attitude; 4], mix: impl Fn([Vec3; 4]) -> Vec3) -> Attitude {
        let of = |part: &dyn Fn(&Attitude) -> Vec3| mix(all.map(part));
        Attitude {
            hips: of(&|it| it.hips),
            axis: of(&|it| it.axis),
            pelvis: of(&|it| it.pelvis),
            torso: of(&|it| it.torso),
            head: of(&|it| it.head),
            legs: [0, 1].map(|side| Leg {
                ankle: of(&|it| it.legs[side].ankle),
                angles: of(&|it| it.legs[side].angles),
                knee: of(&|it| it.legs[side].knee),
            }),
            laps: [0, 1].map(|side| {
                let mixed = of(&|it| vec3(it.laps[side].weight, it.laps[side].along, 0.0));
                Lap { weight: mixed.x, along: mixed.y, ..Lap::default() }
            }),
            belly: of(&|it| Vec3::splat(it.belly)).x,
            hands: [0, 1].map(|side| Palm {
                weight: of(&|it| Vec3::splat(it.hands[side].weight)).x,
                place: of(&|it| it.hands[side].place),
                facing: of(&|it| it.hands[side].facing),
                fingers: of(&|it| it.hands[side].fingers),
            }),
        }
    }

    pub fn carriage(&self, body: &Body, spot: Spot) -> Carriage {
        let feet = Side::BOTH.map(|side| {
            let (Leg { ankle, angles, knee }, standing) = (self.legs[side as usize], Foot::standing(body, side));
            let rotation = trunk::rotation(vec3(-angles.x, angles.y, 0.0)) * standing.rotation;
            Foot { ankle, rotation, toes: 0.0, knee }.rolled(body, side, -angles.z)
        });
        let carriage = Carriage::new(body, spot, self.hips, self.axis, feet);
        let back = carriage.rotation.inverse();
        let touches = self.hands.map(|hand| Touch {
            weight: hand.weight,
            place: carriage.to_character(hand.place),
            palm: back * hand.facing,
            fingers: back * hand.fingers,
            ..Touch::default()
        });
        let Attitude { pelvis, torso, head, laps, belly, .. } = *self;
        Carriage { pelvis, torso, head, laps, belly, touches, ..carriage }
    }
}

/// At least two attitudes, each with its milliseconds from the first.
#[derive(Clone, Debug)]
pub(super) struct Keys {
    keys: Vec<(f32, Attitude)>,
    /// From the hips to an ankle where the movement was made to begin, in metres.
    leg_span: f32,
}

impl Keys {
    /// A hand without weight is taken to be where it is in the nearest key that places it.
    pub fn new(mut keys: Vec<(f32, Attitude)>) -> Keys {
        for side in 0..2 {
            let placed: Vec<_> =
                keys.iter().map(|(ms, it)| (*ms, it.hands[side])).filter(|it| it.1.weight > 0.0).collect();
            for (ms, key) in keys.iter_mut().filter(|(_, it)| it.hands[side].weight == 0.0) {
                let nearest = placed.iter().min_by(|a, b| (a.0 - *ms).abs().total_cmp(&(b.0 - *ms).abs()));
                key.hands[side] = Palm { weight: 0.0, ..nearest.map(|it| it.1).unwrap_or_default() };
            }
        }
        let leg_span = keys[0].1.legs[0].ankle.distance(keys[0].1.hips);
        Keys { keys, leg_span }
    }

    pub fn duration_ms(&self) -> f32 {
        self.keys[self.keys.len() - 1].0
    }

    /// The same movement backward, in `share` of the time.
    pub fn reversed(&self, share: f32) -> Keys {
        let keys = self.keys.iter().rev().map(|(ms, key)| ((self.duration_ms() - ms) * share, *key));
        Keys { keys: keys.collect(), ..*self }
    }

    pub fn first(&self) -> Attitude {
        self.keys[0].1
    }

    pub fn last(&self) -> Attitude {
        self.keys[self.keys.len() - 1].1
    }

    /// A cubic that never overshoots, so that a foot that is the same in two keys stays planted between them.
    pub fn at(&self, time_ms: f32) -> Attitude {
        let next = self.keys.partition_point(|key| key.0 <= time_ms).clamp(1, self.keys.len() - 1);
        let keys =
            [next.saturating_sub(2), next - 1, next, (next + 1).min(self.keys.len() - 1)].map(|at| &self.keys[at]);
        let spans = [0, 1, 2].map(|at| (keys[at + 1].0 - keys[at].0).max(1e-3));
        let done = ((time_ms - keys[1].0) / spans[1]).clamp(0.0, 1.0);
        let mut attitude = Attitude::mix(keys.map(|key| &key.1), |values| {
            let slopes = [0, 1, 2].map(|at| (values[at + 1] - values[at]) / spans[at]);
            let tangent = |a: Vec3, b: Vec3| Vec3::select((a * b).cmpgt(Vec3::ZERO), 2.0 * a * b / (a + b), Vec3::ZERO);
            let [from, to] = [0, 1].map(|at| tangent(slopes[at], slopes[at + 1]) * spans[1]);
            hermite(values[1], from, values[2], to, done)
        });
        // A small step leaves and meets the floor steeply, so that the sole never drags.
        for (side, leg) in attitude.legs.iter_mut().enumerate() {
            let [from, to] = [1, 2].map(|at| keys[at].1.legs[side].ankle.y);
            if (to - from).abs() < SMALL_STEP * self.leg_span {
                let from_top = if to > from { 1.0 - done } else { done };
                leg.ankle.y = from.max(to) - (to - from).abs() * from_top.powi(3);
            }
        }
        attitude
    }
}
