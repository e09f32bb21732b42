//! Walking, turning, sitting, lying, handling things, and giving and taking blows.
//!
//! A [`Journey`] is planned whole and is then a pure function of time, so that its length and its end are known before
//! it begins. Its methods speak world metres; inside, lengths are the character's own, and heights are above its floor.

mod blows;
mod carriage;
mod chair;
mod footfalls;
mod gait;
mod handling;
mod journey;
mod keys;
mod repose;
mod spot;
mod stride;
mod stumble;

pub use blows::FOLLOW_THROUGH_MS;
pub use carriage::Carriage;
pub(crate) use carriage::{Lap, Touch};
pub use chair::Seat;
pub use handling::Grasp;
pub use journey::{Journey, Repose, Situation};
pub use spot::Spot;

use crate::{Body, Bone};

/// Hip to ankle on the adult that the figures in this module are written for, in metres.
const REFERENCE_LEG: f32 = 0.82;

impl Body {
    /// The length of this body's legs over an adult's.
    pub fn stature(&self) -> f32 {
        self.leg_length() / REFERENCE_LEG
    }

    /// From 0 for shoulders as narrow against the hips as most women's, to 1 for shoulders as broad as most men's.
    pub(crate) fn breadth(&self) -> f32 {
        let width = |left: Bone, right: Bone| (self.joints[left].x - self.joints[right].x).abs().max(1e-3);
        let ratio = width(Bone::LeftUpperArm, Bone::RightUpperArm) / width(Bone::LeftUpperLeg, Bone::RightUpperLeg);
        ((ratio - 1.35) / 0.25).clamp(0.0, 1.0)
    }

    /// In metres, at a share of the way from the hip to the knee.
    pub(crate) fn thigh_radius(&self, along: f32) -> f32 {
        let top = self.shape.slice(self.joints[Bone::LeftUpperLeg].y - 0.15 * self.leg_length());
        ((top.front - top.back) / 2.0).clamp(0.07 * self.stature(), 0.11 * self.stature()) * (1.0 - 0.36 * along)
    }
}
