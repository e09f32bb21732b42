//! What is worked out once at load, so that every frame is cheaper or looks better.

use std::{ops::Range, sync::Arc};

use glam::Vec3;
use pml_motion::Rig;

use crate::{Alpha, Geometry, Image, Material, Mesh, Surface};

pub fn bounds(points: impl Iterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Each mesh has a run of vertices to itself.
pub fn vertices_of(geometry: &Geometry, mesh: &Mesh) -> Range<usize> {
    let corners = || geometry.triangles(mesh).as_flattened().iter().map(|&index| index as usize);
    corners().min().unwrap_or(0)..corners().max().map_or(0, |last| last + 1)
}

/// Exporters often mark everything as masked or blended, which costs an alpha test or a second pass.
pub(crate) fn drop_needless_alpha(materials: &mut [Material], images: &[Arc<Image>], geometry: &Geometry) {
    let mut fades = vec![false; materials.len()];
    for mesh in &geometry.meshes {
        fades[mesh.material] |= geometry.vertices[vertices_of(geometry, mesh)].iter().any(|v| v.colour[3] < 1.0);
    }
    for (material, fades) in materials.iter_mut().zip(fades) {
        let opaque_texture = material.base_colour_texture.is_none_or(|texture| images[texture.image].is_opaque());
        let hidden = matches!(material.alpha, Alpha::Mask(cutoff) if cutoff > 1.0);
        if opaque_texture && !fades && !hidden && material.base_colour.w >= 1.0 {
            material.alpha = Alpha::Opaque;
        }
    }
}

pub(crate) fn find_tops(geometry: &mut Geometry, at_rest: &[Vec3]) {
    let [low, high] = bounds(at_rest.iter().copied()).unwrap_or_default();
    let triangles = geometry.meshes.iter().flat_map(|mesh| geometry.triangles(mesh));
    let corners = triangles.map(|corners| corners.map(|corner| at_rest[corner as usize]));
    geometry.tops = pml_motion::Top::find(corners, low.distance(high));
}

pub(crate) fn find_centres_and_bounds(geometry: &mut Geometry, at_rest: &[Vec3]) {
    for index in 0..geometry.meshes.len() {
        let vertices = vertices_of(geometry, &geometry.meshes[index]);
        let [low, high] = bounds(at_rest[vertices.clone()].iter().copied()).unwrap_or_default();
        let distance = |vertex: &usize| at_rest[*vertex].distance_squared(low.midpoint(high));
        geometry.meshes[index].centre = vertices.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0) as u32;
    }
    // A joint's bounds leave room for the morphs, one at a time.
    let Geometry { vertices, morphs, joints, .. } = geometry;
    let morphed = morphs.iter().flatten().map(|delta| (&vertices[delta.vertex as usize], delta.position));
    for (vertex, offset) in vertices.iter().map(|vertex| (vertex, Vec3::ZERO)).chain(morphed) {
        let joint = &mut joints[usize::from(vertex.joints[0])];
        joint.bounds = bounds(joint.bounds.into_iter().flatten().chain([vertex.position + offset]));
    }
}

/// Darkens teeth and tongue with depth into the mouth, unless the file has vertex colours of its own there.
pub(crate) fn shade_mouths(geometry: &mut Geometry, materials: &[Material], at_rest: &[Vec3], rig: &Rig) {
    /// Light falls to 1/e this far behind the front teeth, in metres.
    const REACH: f32 = 0.018;
    let mouths = geometry.meshes.iter().filter(|mesh| materials[mesh.material].surface == Surface::Mouth);
    let vertices: Vec<usize> = mouths.flat_map(|mesh| vertices_of(geometry, mesh)).collect();
    if vertices.iter().any(|&vertex| geometry.vertices[vertex].colour[..3] != [1.0; 3]) {
        return;
    }
    let forward = |vertex: usize| rig.character_from_model().transform_point3(at_rest[vertex]).z;
    let front = vertices.iter().map(|&vertex| forward(vertex)).fold(f32::MIN, f32::max);
    for vertex in vertices {
        let light = ((forward(vertex) - front) / REACH).exp().max(0.08);
        geometry.vertices[vertex].colour[..3].fill(light);
    }
}
