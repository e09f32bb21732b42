//! Levels of detail: each mesh again with fewer triangles, over the same vertices.

use glam::{Vec3, vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::finish::{bounds, vertices_of};
use crate::{Alpha, Geometry, Material, Simplified, Surface};

/// The errors aimed at, as fractions of the model's size: 0.4 to 4 mm on an adult, and for shadows 4 and 15 mm.
const SEEN_ERRORS: [f32; 4] = [0.00022, 0.0005, 0.001, 0.0022];
const SHADOW_ERRORS: [f32; 2] = [0.002, 0.008];
/// The simplifier multiplies an attribute's error by the size of its triangles. This is a usual one, as such a fraction.
const EDGE: f32 = 0.01;
/// How far a joint is thought to move its vertices against its neighbour's, as such a fraction.
const BEND: f32 = 0.01;
const NORMAL_WEIGHT: f32 = 0.15;
const COLOUR_WEIGHT: f32 = 0.3;
/// A mesh with fewer triangles is always seen whole: it costs little, and is often lashes or buttons. So are eyes.
const FEW_TRIANGLES: usize = 500;

/// What must survive besides the shape: normal, motion, UV, and the vertex colour's green and alpha.
type Attributes = [f32; 10];

pub fn simplify(geometry: &mut Geometry, materials: &[Material], at_rest: &[Vec3]) {
    let Some(size) = bounds(at_rest.iter().copied()).map(|[low, high]| (high - low).max_element()) else { return };
    if !size.is_normal() {
        return;
    }
    let attributes = attributes(geometry, size);
    for index in 0..geometry.meshes.len() {
        let mesh = &geometry.meshes[index];
        let (vertices, is_opaque) = (vertices_of(geometry, mesh), materials[mesh.material].alpha == Alpha::Opaque);
        let base = vertices.start as u32;
        let mut indices: Vec<u32> = geometry.triangles(mesh).as_flattened().iter().map(|i| i - base).collect();
        let (at_rest, attributes) = (&at_rest[vertices.clone()], &attributes[vertices]);
        let Ok(points) = VertexDataAdapter::new(bytemuck::cast_slice(at_rest), 12, 0) else { continue };
        let is_seen_whole = indices.len() < 3 * FEW_TRIANGLES || materials[mesh.material].surface == Surface::Eye;
        let mut keep = |indices: &mut Vec<u32>, fewer: Vec<u32>, error: f32, is_for_shadows: bool| {
            if fewer.is_empty() || fewer.len() * 8 > indices.len() * 7 {
                return;
            }
            *indices = fewer;
            let start = geometry.indices.len() as u32;
            geometry.indices.extend(indices.iter().map(|index| base + index));
            let indices = start..geometry.indices.len() as u32;
            geometry.meshes[index].simplified.push(Simplified { indices, error, is_for_shadows });
        };

        // Regular triangles bend better at joints than the slivers that would fit the rest pose best.
        let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Regularize;
        let (weights, unlocked) = (weights(&indices, at_rest, attributes, size), vec![false; at_rest.len()]);
        // A solid mesh's border may meet another mesh, as a neck does.
        let borders = if is_opaque { SimplifyOptions::LockBorder } else { SimplifyOptions::None };
        for error in SEEN_ERRORS.map(|fraction| fraction * size).into_iter().filter(|_| !is_seen_whole) {
            let (values, stride) = (attributes.as_flattened(), size_of::<Attributes>());
            let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::RegularizeLight | borders;
            let fewer = meshopt::simplify_with_attributes_and_locks(
                &indices, &points, values, &weights, stride, &unlocked, 0, error, options, None,
            );
            keep(&mut indices, fewer, error, false);
        }
        if is_opaque {
            indices = meshopt::generate_shadow_indices(&indices, &points);
        }
        for error in SHADOW_ERRORS.map(|fraction| fraction * size) {
            let fewer = meshopt::simplify(&indices, &points, 0, error, options, None);
            keep(&mut indices, fewer, error, true);
        }
    }
}

/// A vertex's motion is where it goes when every joint and every morph pulls it some way of its own. Vertices that move
/// apart then differ, so that eyelids, lips and knuckles keep theirs.
fn attributes(geometry: &Geometry, size: f32) -> Vec<Attributes> {
    let mesh_size = bounds(geometry.vertices.iter().map(|vertex| vertex.position))
        .map(|[low, high]| (high - low).max_element())
        .filter(|size| size.is_normal())
        .unwrap_or(size);
    let pulls: Vec<_> = (0..geometry.joints.len()).map(|joint| scatter(joint) * BEND).collect();
    let mut motions: Vec<Vec3> = (geometry.vertices.iter())
        .map(|vertex| {
            vertex.joints.iter().zip(vertex.weights).map(|(&at, weight)| pulls[usize::from(at)] * weight).sum()
        })
        .collect();
    for (morph, deltas) in geometry.morphs.iter().enumerate() {
        let weight = (0.4 + 0.2 * scatter(morph).x).copysign(scatter(morph).y) / mesh_size;
        deltas.iter().for_each(|delta| motions[delta.vertex as usize] += delta.position * weight);
    }
    let of = |(vertex, motion): (&crate::Vertex, Vec3)| {
        let ([x, y, z], [u, v], [_, green, _, alpha]) = (vertex.normal.into(), vertex.uv[0].into(), vertex.colour);
        [x, y, z, motion.x, motion.y, motion.z, u, v, green, alpha]
    };
    geometry.vertices.iter().zip(motions).map(of).collect()
}

/// Far apart for neighbouring numbers, and from -1 to 1.
fn scatter(number: usize) -> Vec3 {
    (vec3(0.819_173, 0.671_044, 0.549_7) * (number + 1) as f32).fract() * 2.0 - 1.0
}

/// With these, a texture that slides or a vertex that lags counts like a surface that strays as far.
fn weights(indices: &[u32], at_rest: &[Vec3], attributes: &[Attributes], size: f32) -> Attributes {
    let (mut area, mut uv_area) = (0.0, 0.0);
    for corners in indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| at_rest[corner as usize]);
        area += (b - a).cross(c - a).length();
        let [a, b, c] = corners.map(|corner| glam::Vec2::from_slice(&attributes[corner as usize][6..]));
        uv_area += (b - a).perp_dot(c - a).abs();
    }
    let uv = Some((area / uv_area).sqrt() / (size * EDGE)).filter(|weight| weight.is_finite()).unwrap_or(0.0);
    let (normal, motion) = (NORMAL_WEIGHT, 0.5 / EDGE);
    [normal, normal, normal, motion, motion, motion, uv, uv, COLOUR_WEIGHT, COLOUR_WEIGHT]
}
