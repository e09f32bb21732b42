//! Objects that ride in a hand.

use glam::Vec3;
use pml_motion::Transform;
use pml_motion::curve::{ease, progress};

use super::Thing;

/// An object settles into the hand, and out of it, over these times: its place, and its rotation.
const SLIP_MS: f64 = 160.0;
const TURN_MS: f64 = 640.0;

/// The width of what the left and the right hand of `things[holder]` hold.
pub(super) fn holds(things: &[Thing], holder: usize, now_ms: f64) -> [Option<f32>; 2] {
    let mut widths = [None; 2];
    if things[holder].actor().is_some_and(|actor| actor.is_character) {
        let all = things.iter().filter_map(|thing| thing.course.as_ref()?.hold(now_ms));
        for (hold, _) in all.filter(|(hold, _)| hold.holder == things[holder].id) {
            widths[hold.side as usize] = Some(hold.width);
        }
    }
    widths
}

/// Where `object` is, if it is in a hand. Its holder must have been posed.
pub(super) fn in_hand(things: &[Thing], object: &Thing, now_ms: f64) -> Option<Transform> {
    let (hold, put) = object.course.as_ref()?.hold(now_ms)?;
    let holder = things.iter().find(|thing| thing.id == hold.holder)?;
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
    put.inspect(|&(at_ms, place)| rest_on(place, at_ms - now_ms));
    let offset: Vec3 = rotation * (taken.scale * hold.anchor);
    Some(Transform { translation: anchor - offset, rotation, ..taken })
}
