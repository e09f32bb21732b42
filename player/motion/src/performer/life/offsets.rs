//! Small changes to a whole pose, in the channels that are fitted to motion capture.

use std::ops::{Add, Mul, Sub};

use glam::{Vec3, Vec4, Vec4Swizzles, vec4};

use crate::Side;

/// Body centimetres and degrees. The trunk's angles are as in [`crate::trunk::rotation`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Offsets(pub [Vec4; 8]);

/// One arm's part of the [`Offsets`], in degrees.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArmOffsets {
    /// The collarbone's lift and forward roll, and the upper arm's swing forward and outward.
    pub shoulder: Vec4,
    /// The elbow's bend, the palm's turn to the back, the wrist's bend toward the palm, and the fingers' curl.
    pub forearm: Vec4,
}

impl Offsets {
    /// The hips' shift to the left and forward; pelvis, torso and head; then the left and the right arm.
    pub const fn from_channels(c: [f32; 27]) -> Offsets {
        Offsets([
            vec4(c[0], 0.0, c[1], 0.0),
            vec4(c[2], c[3], c[4], 0.0),
            vec4(c[5], c[6], c[7], 0.0),
            vec4(c[8], c[9], c[10], 0.0),
            vec4(c[11], c[12], c[13], c[14]),
            vec4(c[15], c[16], c[17], c[18]),
            vec4(c[19], c[20], c[21], c[22]),
            vec4(c[23], c[24], c[25], c[26]),
        ])
    }

    pub fn map(self, change: impl FnMut(Vec4) -> Vec4) -> Offsets {
        Offsets(self.0.map(change))
    }

    /// The same with left and right swapped.
    pub fn mirrored(self) -> Offsets {
        let [shift, pelvis, torso, head, left_shoulder, left_forearm, right_shoulder, right_forearm] = self.0;
        let [pelvis, torso, head] = [pelvis, torso, head].map(|angles| angles * vec4(1.0, -1.0, -1.0, 0.0));
        let shift = shift.with_x(-shift.x);
        Offsets([shift, pelvis, torso, head, right_shoulder, right_forearm, left_shoulder, left_forearm])
    }

    /// Channel by channel.
    pub fn times(self, factors: Offsets) -> Offsets {
        Offsets(std::array::from_fn(|index| self.0[index] * factors.0[index]))
    }

    pub fn shift(&self) -> Vec3 {
        self.0[0].xyz()
    }

    pub fn pelvis(&self) -> Vec3 {
        self.0[1].xyz()
    }

    pub fn torso(&self) -> Vec3 {
        self.0[2].xyz()
    }

    pub fn head(&self) -> Vec3 {
        self.0[3].xyz()
    }

    pub fn arm(&self, side: Side) -> ArmOffsets {
        let first = side.pick(4, 6);
        ArmOffsets { shoulder: self.0[first], forearm: self.0[first + 1] }
    }
}

impl Add for Offsets {
    type Output = Offsets;

    fn add(self, other: Offsets) -> Offsets {
        Offsets(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Sub for Offsets {
    type Output = Offsets;

    fn sub(self, other: Offsets) -> Offsets {
        self + other * -1.0
    }
}

impl Mul<f32> for Offsets {
    type Output = Offsets;

    fn mul(self, factor: f32) -> Offsets {
        self.map(|part| part * factor)
    }
}
