//! Texture coordinates for the complexions of a face whose own are of no use: one that has no texture, takes its
//! colours from a palette, or shares its texels with the rest of the body.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2};
use pml_motion::Bone;

use super::face;
use crate::Model;

/// How far the unwrapping reaches above and below the eyes, in distances between them.
const REACH: f32 = 3.5;
/// The v of whatever is not head or neck. From a little above it, a complexion is blank.
pub(crate) const BODY_V: f32 = 0.985;

impl Model {
    /// Gives such a face the second set of coordinates: round the head, with the seam at the back.
    pub(crate) fn unwrap_face(&mut self) {
        let materials = unwrapped(self);
        let (Some(rig), false) = (&self.armature.rig, materials.is_empty()) else { return };
        let places = face::in_character_space(self, rig);
        let (eyes, apart) = face::eyes(self, rig, &places);
        let top = if rig.node(Bone::Neck).is_some() { Bone::Neck } else { Bone::Head };
        let (on_head, on_neck) = (face::carried_by(self, rig, Bone::Head), face::carried_by(self, rig, top));
        let axis = rig.body.shape.head_centre;
        let triangles = materials.iter().flat_map(|&material| self.geometry.triangles_of(material));
        let corners = Vec::from_iter(triangles.flatten().map(|&corner| corner as usize));
        let vertices = &mut Arc::make_mut(&mut self.geometry).vertices;
        for vertex in corners {
            let (round, down) = (places[vertex] - axis, (eyes.y - places[vertex].y) / apart);
            let v = if on_head[vertex] || on_neck[vertex] {
                (0.5 + 0.5 * down / REACH).clamp(0.02, BODY_V)
            } else {
                BODY_V
            };
            vertices[vertex].uv[1] = vec2(0.5 + 0.49 * round.x.atan2(round.z) / std::f32::consts::PI, v);
        }
    }
}

/// The face's materials, if it needs unwrapping.
pub(crate) fn unwrapped(model: &Model) -> Vec<usize> {
    face::materials(model).into_iter().take_while(|&material| needs_unwrapping(model, material)).collect()
}

fn needs_unwrapping(model: &Model, material: usize) -> bool {
    /// A face in fewer cells of such a grid is too coarse to paint on.
    const GRID: f32 = 128.0;
    const FEWEST_CELLS: usize = 24;
    let (own, Some(rig)) = (&model.materials[material], &model.armature.rig) else { return false };
    let maps = [own.metallic_roughness_texture, own.normal_texture, own.occlusion_texture, own.emissive_texture];
    if maps.iter().chain([&own.crease_texture]).flatten().any(|map| map.uv == 1) {
        return false;
    }
    if own.base_colour_texture.is_none() {
        return true;
    }
    let (places, on_head) = (face::in_character_space(model, rig), face::carried_by(model, rig, Bone::Head));
    let (mut of_face, mut of_body, mut area) = (HashSet::new(), HashSet::new(), 0.0);
    for corners in model.geometry.triangles_of(material) {
        let [a, b, c] = corners.map(|corner| model.geometry.vertices[corner as usize].uv[0] * GRID);
        let cell = ((a + b + c) / 3.0).rem_euclid(Vec2::splat(GRID)).as_ivec2();
        let place: Vec3 = places[corners[0] as usize];
        if on_head[corners[0] as usize] && place.z > rig.body.shape.head_centre.z {
            area += (b - a).perp_dot(c - a).abs() / 2.0;
            of_face.insert(cell);
        } else if place.y < rig.body.joints[Bone::Chest].y {
            of_body.insert(cell);
        }
    }
    area < FEWEST_CELLS as f32 || 8 * of_face.intersection(&of_body).count() > of_face.len()
}
