//! Where a ray meets a posed model.

use glam::{Affine3A, Vec3};

use crate::Model;

impl Model {
    /// How many lengths of `direction` from `origin` the ray first meets a face that is drawn from that side.
    /// Morphs and holes in textures are not looked at.
    pub fn hit(&self, world_from_node: &[Affine3A], origin: Vec3, direction: Vec3) -> Option<f32> {
        let positions = self.geometry.positions(world_from_node);
        let is_mirrored = world_from_node.first().is_some_and(|root| root.matrix3.determinant() < 0.0);
        let hits = self.geometry.meshes.iter().flat_map(|mesh| {
            let (positions, has_back) = (&positions, is_mirrored || self.materials[mesh.material].double_sided);
            let corners = self.geometry.triangles(mesh).iter().map(move |it| it.map(|at| positions[at as usize]));
            corners.filter_map(move |corners| hit_triangle(corners, has_back, origin, direction))
        });
        hits.min_by(f32::total_cmp)
    }
}

/// Möller and Trumbore's test.
fn hit_triangle([a, b, c]: [Vec3; 3], has_back: bool, origin: Vec3, direction: Vec3) -> Option<f32> {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let (across, along) = (direction.cross(ac), from_a.cross(ab));
    let facing = ab.dot(across);
    let (u, v, distance) = (from_a.dot(across) / facing, direction.dot(along) / facing, ac.dot(along) / facing);
    ((facing > 0.0 || has_back) && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}
