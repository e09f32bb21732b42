//! Walking, turning, sitting, lying, handling things, and giving and taking blows.
//!
//! A [`Journey`] is planned whole and is then a pure function of time, so that its length and its end are known before
//! it begins. Its methods speak world metres; inside, lengths are the character's own, and heights are above its floor.

mod blows;
mod carriage;
mod footfalls;
mod gait;
mod handling;
mod journey;
mod keys;
mod repose;
mod spot;
mod stumble;

pub use blows::FOLLOW_THROUGH_MS;
pub use carriage::Carriage;
pub(crate) use carriage::Touch;
pub use handling::Grasp;
pub use journey::{Journey, Repose, Situation};
pub use repose::Seat;
pub use spot::Spot;

use crate::{Body, Bone};

/// Hip to ankle on the adult that the figures in this module are written for, in metres.
const REFERENCE_LEG: f32 = 0.82;

impl Body {
    /// The length of this body's legs over an adult's.
    pub fn stature(&self) -> f32 {
        self.leg_length() / REFERENCE_LEG
    }

    /// In metres, at a share of the way from the hip to the knee.
    pub(crate) fn thigh_radius(&self, along: f32) -> f32 {
        let top = self.shape.slice(self.joints[Bone::LeftUpperLeg].y - 0.15 * self.leg_length());
        ((top.front - top.back) / 2.0).clamp(0.07 * self.stature(), 0.11 * self.stature()) * (1.0 - 0.36 * along)
    }
}
