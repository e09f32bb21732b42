//! The small things that a gesture takes out and puts away again, such as a pair of glasses.

use glam::{Affine3A, Vec3, vec3};
use pml_characters::props::Prop;
use pml_messages::Instance;

use super::Thing;

/// Metres from the middle of the palm to the prop's near edge: off the palm, toward the thumb, along the fingers.
const GRIP: Vec3 = vec3(0.014, 0.015, 0.045);

/// Writes what `thing` has taken out to `instances[index]`, and says whether there is any such thing.
pub(super) fn draw(thing: &Thing, instances: &mut Vec<Instance>, index: usize) -> bool {
    let Some(actor) = thing.actor().filter(|actor| actor.is_visible) else { return false };
    let Some((name, side, presence)) = actor.pocketed else { return false };
    let Some((prop, (palm, turn))) = Prop::from_name(name).zip(actor.performer.palm(side)) else { return false };
    let (model, id) = (prop.model(), thing.id.clone());
    let (low, high) = model.bounds;
    let offset = vec3(-side.sign() * (GRIP.x + high.x), GRIP.y - low.y.midpoint(high.y), GRIP.z);
    let palm_from_prop = Affine3A::from_scale(Vec3::splat(presence)) * Affine3A::from_translation(offset);
    let world_from_prop =
        thing.placement.now.to_affine() * Affine3A::from_rotation_translation(turn, palm) * palm_from_prop;
    let mut world_from_node =
        instances.get_mut(index).map(|it| std::mem::take(&mut it.world_from_node)).unwrap_or_default();
    world_from_node.clear();
    world_from_node.push(world_from_prop);
    let instance = Instance { world_from_node, ..Instance::new(id, model, false) };
    match instances.get_mut(index) {
        Some(own) => *own = instance,
        None => instances.push(instance),
    }
    true
}
