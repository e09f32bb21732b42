//! Objects that ride in a hand.

use glam::Vec3;
use pml_motion::curve::{ease, progress};
use pml_motion::{Side, Transform};
use pml_timeline::Hold;

use super::Thing;

/// An object settles into the hand, and out of it, over these times: its place, and its rotation.
const SLIP_MS: f64 = 160.0;
const TURN_MS: f64 = 640.0;

/// An object in a hand, in one frame.
pub(super) struct Held {
    /// Both are indices of things.
    pub object: usize,
    pub holder: usize,
    pub side: Side,
    /// Metres.
    pub width: f32,
}

impl Held {
    pub fn new(object: usize, holder: usize, hold: &Hold) -> Held {
        Held { object, holder, side: hold.side, width: hold.width }
    }
}

/// Where `object` is in the hand of `holder`, who must have been posed.
pub(super) fn in_hand(holder: &Thing, object: &Thing, now_ms: f64) -> Option<Transform> {
    let (hold, put) = object.course.as_ref()?.hold(now_ms)?;
    let (palm, turn) = holder.actor()?.performer.palm(hold.side)?;
    let mut anchor = holder.placement.now.to_affine().transform_point3(palm);
    let mut rotation = holder.placement.now.rotation * turn * hold.turn;
    let mut rest_on = |place: Transform, for_ms: f64| {
        let share = |length_ms: f64| 1.0 - ease(progress(for_ms, 0.0, length_ms));
        anchor = anchor.lerp(place.to_affine().transform_point3(hold.anchor), share(SLIP_MS));
        rotation = rotation.slerp(place.rotation, share(TURN_MS));
    };
    let taken = object.placement.ground;
    rest_on(taken, now_ms - hold.since_ms);
    if let Some((at_ms, place)) = put {
        rest_on(place, at_ms - now_ms);
    }
    let offset: Vec3 = rotation * (taken.scale * hold.anchor);
    Some(Transform { translation: anchor - offset, rotation, ..taken })
}
