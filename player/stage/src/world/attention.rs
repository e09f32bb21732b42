//! Whom a character looks at when nobody has told it.

use glam::{Vec3, Vec3Swizzles};

use super::Thing;

/// In degrees from straight ahead: where the viewer is still faced, where another character is, and where the viewer
/// is not worth turning the head for.
const FACING_VIEWER: f32 = 40.0;
const FACING_OTHER: f32 = 25.0;
const BEHIND: f32 = 100.0;
/// In metres.
const TALKING_RANGE: f32 = 2.5;

/// The viewer, unless `own` has turned from the viewer to another character. `None` is straight ahead.
pub(super) fn without_speaker(things: &[Thing], own: &Thing, viewer: Vec3) -> Option<Vec3> {
    let spot = own.placement.facing();
    let aside = |point: Vec3| spot.bearing(point.xz()).abs().to_degrees();
    if aside(viewer) < FACING_VIEWER {
        return Some(viewer);
    }
    let others =
        things.iter().filter(|it| it.id != own.id && it.actor().is_some_and(|it| it.is_character && it.is_visible));
    let faced = others.map(Thing::spot).filter(|eyes| aside(*eyes) < FACING_OTHER);
    let away = |eyes: &Vec3| eyes.xz().distance(spot.position);
    let nearest = faced.filter(|eyes| away(eyes) < TALKING_RANGE).min_by(|a, b| away(a).total_cmp(&away(b)));
    nearest.or((aside(viewer) < BEHIND).then_some(viewer))
}
