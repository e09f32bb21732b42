//! What is behind everything, and what the bundled props do by themselves.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use pml_characters::props::Prop;
use pml_messages::{Backdrop, Instance, Room};

use super::{Kind, Thing};

/// An object that reaches further than this, in metres, is a set of the user's.
pub(super) const SET_SIZE: f32 = 4.0;
/// When someone stands further than this from the middle, in metres, the default studio grows to hold them.
const STUDIO_REACH: f32 = 5.0;

/// The studio defined last if there is one, and else the default studio unless the user has a set.
pub(super) fn backdrop(things: &[Thing]) -> Backdrop {
    let mut studios = things.iter().filter_map(|thing| match thing.kind {
        Kind::Studio { is_visible, .. } => Some(is_visible.then_some(&thing.placement.now)),
        _ => None,
    });
    if let Some(last) = studios.next_back() {
        let shown = last.or_else(|| studios.flatten().next_back());
        return shown.map_or(Backdrop::Seamless, |placement| Backdrop::Room(Room::Studio, placement.to_affine()));
    }
    let mut reach = STUDIO_REACH;
    for (thing, actor) in things.iter().filter_map(|it| Some((it, it.actor().filter(|actor| actor.is_visible)?))) {
        let ((low, high), placement) = (actor.figure.model.bounds, thing.placement.now);
        if !actor.is_character
            && ((high - low) * placement.scale.abs()).max_element() > SET_SIZE
            && actor.prop.is_none()
        {
            return Backdrop::Seamless;
        }
        reach = reach.max(placement.translation.xz().length());
    }
    Backdrop::Room(Room::Studio, Affine3A::from_scale(Vec3::splat(reach / STUDIO_REACH)))
}

/// Lets the stand of a bundled screen reach the floor from any height.
pub(super) fn stand_on_floor(instance: &mut Instance) {
    if let [screen, .., foot] = &mut instance.world_from_node[..] {
        let (up, least) = (screen.matrix3.y_axis, instance.model.bounds.1.y);
        // A screen that lies on its side or hangs upside down folds its stand away.
        let length = if up.y > 0.7 * up.length() { (screen.translation.y / up.y).max(least) } else { least };
        foot.translation = screen.translation - up * length;
    }
}

/// Shrinks a bundled panel to the shape of its picture.
pub(super) fn fit_panel(instance: &mut Instance) {
    if let (Some(picture), [panel]) = (&instance.picture, &mut instance.world_from_node[..])
        && Prop::of(&instance.model) == Some(Prop::Panel)
    {
        let wider = picture.aspect / (16.0 / 9.0) * panel.matrix3.y_axis.length() / panel.matrix3.x_axis.length();
        *panel *= Affine3A::from_scale(Vec3::new(wider.min(1.0), 1.0 / wider.max(1.0), 1.0));
    }
}
