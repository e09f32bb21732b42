//! The desks and tables that each character's hands must stay above.

use glam::Vec3;
use pml_motion::{Top, Transform};

use super::Thing;

/// In metres. A narrower surface is a rail or a small thing that lies about.
const LEAST_BREADTH: f32 = 0.2;
/// In the character's own metres: how far a hand gets from the middle of the trunk, and how high that is.
const REACH: f32 = 1.2;
const TRUNK_HEIGHT: f32 = 1.1;

/// Those of all visible objects in this frame, in world space.
#[derive(Default)]
pub(super) struct Tops(Vec<Top>);

impl Tops {
    pub fn update(&mut self, things: &[Thing]) {
        self.0.clear();
        for thing in things.iter().filter(|thing| !thing.is_held) {
            let Some(actor) = thing.actor().filter(|actor| actor.is_visible && !actor.is_character) else { continue };
            let (model, world_from_model) = (&actor.figure.model, thing.placement.now.to_affine());
            let tops = model.geometry.tops.iter().map(|top| top.transformed(&world_from_model));
            self.0.extend(tops.filter(|top| top.normal().y > 0.95 && top.breadth() >= LEAST_BREADTH));
        }
    }

    /// The nearest ones within reach of a character, in its own space.
    pub fn near(&self, placement: &Transform) -> [Option<Top>; 4] {
        if self.0.is_empty() {
            return [None; 4];
        }
        let world_from_own = placement.to_affine();
        let trunk = world_from_own.transform_point3(Vec3::Y * TRUNK_HEIGHT);
        let mut nearest = [(REACH * placement.scale.max_element(), None); 4];
        for top in &self.0 {
            let (above, beyond) = top.locate(trunk);
            // What is over the head does not count.
            let distance = Vec3::new(beyond, above, 3.0 * above.min(0.0)).length();
            if distance < nearest[3].0 {
                nearest[3] = (distance, Some(top));
                nearest.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        // A scale of zero has no inverse.
        nearest.map(|(_, top)| Some(top?.transformed(&world_from_own.inverse())).filter(|it| it.centre.is_finite()))
    }
}
