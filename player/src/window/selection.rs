//! Which character or object a click lands on.

use glam::{Vec2, Vec3};
use pml_messages::{Frame, Id};

/// The nearest thing that `frame` shows at `pixel`, in a picture of `size`.
pub(super) fn pick(frame: &Frame, pixel: Vec2, size: Vec2) -> Option<Id> {
    let view = frame.view;
    let forward = (view.look_at - view.position).normalize_or(Vec3::NEG_Z);
    let right = forward.with_y(0.0).normalize_or(Vec3::NEG_Z).cross(Vec3::Y);
    let offset = (2.0 * pixel - size) / size.y * (view.fov / 2.0).tan();
    let direction = forward + right * offset.x - right.cross(forward) * offset.y;
    let hits = frame
        .instances
        .iter()
        .filter_map(|it| Some((it.model.hit(&it.world_from_node, view.position, direction)?, it)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, instance)| instance.id.clone())
}
