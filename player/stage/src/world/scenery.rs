//! What is behind everything, and what the bundled props do by themselves.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use pml_characters::props::Prop;
use pml_model::{Backdrop, Instance};

use super::Thing;

/// An object that reaches further than this, in metres, is a set of the user's.
const SET_SIZE: f32 = 4.0;
/// When someone stands further than this from the middle, in metres, the default studio grows to hold them.
const STUDIO_REACH: f32 = 5.0;

impl Thing {
    pub(super) fn is_studio(&self) -> bool {
        self.actor().is_some_and(|actor| Prop::of(&actor.figure.model) == Some(Prop::Studio))
    }
}

/// The studio defined last if there is one, and else the default studio unless the user has a set.
pub(super) fn backdrop(things: &[Thing]) -> Backdrop {
    let is_visible = |thing: &&Thing| thing.actor().is_some_and(|actor| actor.is_visible);
    let mut studios = things.iter().filter(|thing| thing.is_studio());
    if studios.clone().next().is_some() {
        let studio = studios.rfind(is_visible);
        return studio.map_or(Backdrop::Seamless, |studio| Backdrop::Studio(studio.placement.now.to_affine()));
    }
    let mut reach = STUDIO_REACH;
    for (thing, actor) in things.iter().filter(is_visible).filter_map(|thing| Some((thing, thing.actor()?))) {
        let ((low, high), placement) = (actor.figure.model.bounds, thing.placement.now);
        if !actor.is_character
            && ((high - low) * placement.scale.abs()).max_element() > SET_SIZE
            && Prop::of(&actor.figure.model).is_none()
        {
            return Backdrop::Seamless;
        }
        reach = reach.max(placement.translation.xz().length());
    }
    Backdrop::Studio(Affine3A::from_scale(Vec3::splat(reach / STUDIO_REACH)))
}

/// Lets the stand of a bundled screen reach the floor from any height.
pub(super) fn stand_on_floor(instance: &mut Instance) {
    if let (Some(Prop::Screen), [screen, .., foot]) = (Prop::of(&instance.model), &mut instance.world_from_node[..]) {
        let (up, least) = (screen.matrix3.y_axis, instance.model.bounds.1.y);
        // A screen that lies on its side or hangs upside down folds its stand away.
        let length = if up.y > 0.7 * up.length() { (screen.translation.y / up.y).max(least) } else { least };
        foot.translation = screen.translation - up * length;
    }
}
