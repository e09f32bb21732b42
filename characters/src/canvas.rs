//! The part of a model on which images and videos show.

use glam::{Vec2, Vec3};

use crate::Model;

/// Parts of the name of a material that is a canvas, the surest first.
const NAMES: [&str; 3] = ["canvas", "screen", "display"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    /// Index into [`Model::materials`].
    pub material: usize,
    /// The lowest and highest UV of its triangles, which a picture fills.
    pub uv_bounds: [Vec2; 2],
    /// Its width and its height, as vectors in the space of the joint's mesh.
    pub sides: [Vec3; 2],
    /// Index into [`Geometry::joints`](crate::Geometry::joints).
    pub joint: usize,
}

impl Model {
    /// The material whose name holds `canvas`, `screen` or `display`, or else the only one. It must have UVs.
    pub fn canvas(&self) -> Option<Canvas> {
        let used = || self.geometry.meshes.iter().map(|mesh| mesh.material);
        let named = |word| used().find(|&material| self.materials[material].name.to_lowercase().contains(word));
        let only = || used().next().filter(|&first| used().all(|material| material == first));
        let material = NAMES.into_iter().find_map(named).or_else(only)?;

        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let (mut along_u, mut along_v, mut area, mut joint) = (Vec3::ZERO, Vec3::ZERO, 0.0, 0);
        for triangle in self.geometry.triangles_of(material) {
            let corners = triangle.map(|corner| &self.geometry.vertices[corner as usize]);
            let ([a, b, c], [p, q, r]) = (corners.map(|it| it.uv[0]), corners.map(|it| it.position));
            (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
            // How far a unit of u and of v goes, weighted by the triangle's area in UV. A front and a back must not cancel.
            along_u += ((q - p) * (c - a).y - (r - p) * (b - a).y).abs();
            along_v += ((r - p) * (b - a).x - (q - p) * (c - a).x).abs();
            area += (b - a).perp_dot(c - a).abs();
            joint = usize::from(corners[0].joints[0]);
        }
        let sides = [along_u * (high - low).x / area, along_v * (high - low).y / area];
        let has_size = sides.iter().all(|side| side.length().is_normal());
        has_size.then_some(Canvas { material, uv_bounds: [low, high], sides, joint })
    }

    /// The middle of the canvas and its sides across and down, in model space. A curved one counts as flat.
    pub fn canvas_plane(&self) -> Option<[Vec3; 3]> {
        let (Canvas { material, uv_bounds: [low, high], .. }, places) = (self.canvas()?, self.rest_positions());
        let uvs = |triangle: &[u32; 3]| triangle.map(|corner| self.geometry.vertices[corner as usize].uv[0]);
        let area = |[a, b, c]: [Vec2; 3]| (b - a).perp_dot(c - a);
        let largest =
            self.geometry.triangles_of(material).max_by(|a, b| area(uvs(a)).abs().total_cmp(&area(uvs(b)).abs()))?;
        let ([a, b, c], [p, q, r]) = (uvs(largest), largest.map(|corner| places[corner as usize]));
        let along_u = ((q - p) * (c - a).y - (r - p) * (b - a).y) / area([a, b, c]);
        let along_v = ((r - p) * (b - a).x - (q - p) * (c - a).x) / area([a, b, c]);
        let (to_middle, size) = (low.midpoint(high) - a, high - low);
        Some([p + along_u * to_middle.x + along_v * to_middle.y, along_u * size.x, along_v * size.y])
    }
}
