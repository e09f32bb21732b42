//! Opens a mouth that has teeth but neither a morph nor a bone to show them. Lengths are in the face's space.

use std::collections::HashMap;

use glam::{Vec3, vec3};
use pathfinding::directed::dijkstra::dijkstra_all;
use pathfinding::undirected::connected_components::connected_components;
use pml_motion::Bone;
use pml_motion::curve::smoothstep;

use super::{Face, Move, swing};
use crate::load::finish::{bounds, vertices_of};
use crate::{Material, Surface};

const OPEN_DEGREES: f32 = 14.0;
/// From between the front teeth to the jaw's hinge.
const HINGE: Vec3 = vec3(0.0, 0.55, -1.35);
/// Points are whole numbers of this, so that the two sides of a seam are one.
const GRAIN: f32 = 1e-4;

type Point = [i32; 3];

fn point(place: Vec3) -> Point {
    (place / GRAIN).round().as_ivec3().to_array()
}

pub fn opening(face: &Face, materials: &[Material]) -> Option<Vec<Move>> {
    let geometry = face.geometry;
    let mut is_teeth = vec![false; face.points.len()];
    for mesh in geometry.meshes.iter().filter(|mesh| materials[mesh.material].surface == Surface::Mouth) {
        is_teeth[vertices_of(geometry, mesh)].fill(true);
    }
    let teeth = || face.points.iter().zip(&is_teeth).filter(|it| *it.1).map(|it| *it.0);
    let front = bounds(teeth())?[1].z;
    let [low, high] = bounds(teeth().filter(|it| it.z > front - 0.15))?;
    let mouth = Some(vec3(0.0, low.y.midpoint(high.y), front)).filter(|it| (-2.0..-0.5).contains(&it.y))?;
    let is_near = |vertex: usize| {
        let is_of_head = matches!(face.rig.owner(geometry.node_of(vertex)), Some(Bone::Head | Bone::Neck));
        is_of_head && face.points[vertex].distance(mouth) < 2.0
    };

    let mut edges: HashMap<Point, Vec<(Point, u32)>> = HashMap::new();
    let triangles = geometry.meshes.iter().flat_map(|mesh| geometry.triangles(mesh));
    for corners in triangles.filter(|corners| corners.iter().all(|&corner| is_near(corner as usize))) {
        let [a, b, c] = corners.map(|corner| face.points[corner as usize]);
        for (from, to) in [(a, b), (b, c), (c, a), (b, a), (c, b), (a, c)] {
            edges.entry(point(from)).or_default().push((point(to), (from.distance(to) / GRAIN) as u32));
        }
    }
    // The lips touch, but along the skin each is far from the other's side of the face.
    let distances = |height: f32| {
        let goal = mouth + vec3(0.0, height, 0.15);
        let skin = (0..face.points.len()).filter(|&vertex| !is_teeth[vertex] && is_near(vertex));
        let start = point(skin.map(|it| face.points[it]).min_by(|a, b| a.distance(goal).total_cmp(&b.distance(goal)))?);
        let mut all = dijkstra_all(&start, |from| edges.get(from).cloned().unwrap_or_default());
        all.insert(start, (start, 0));
        Some(all)
    };
    let (from_chin, from_nose) = (distances(-0.4)?, distances(0.3)?);
    // A row of teeth moves whole or not at all.
    let mut lower_teeth: HashMap<Point, bool> = HashMap::new();
    let starts = Vec::from_iter(teeth().map(point));
    for part in connected_components(&starts, |from| edges.get(from).into_iter().flatten().map(|it| it.0)) {
        let height = part.iter().map(|it| f64::from(it[1])).sum::<f64>() / part.len() as f64;
        let is_one_row = part.len() < starts.len() / 2 || (height as f32 * GRAIN - mouth.y).abs() > 0.05;
        lower_teeth.extend(part.into_iter().filter(|_| is_one_row).map(|it| (it, (height as f32) * GRAIN < mouth.y)));
    }

    let share = |vertex: usize| {
        let (key, offset) = (point(face.points[vertex]), face.points[vertex] - mouth);
        if is_teeth[vertex] {
            return f32::from(lower_teeth.get(&key).copied().unwrap_or(offset.y < 0.0));
        }
        let below = match from_chin.get(&key).zip(from_nose.get(&key)) {
            Some((chin, nose)) => smoothstep(0.5 + (nose.1 as f32 - chin.1 as f32) * GRAIN / 0.65),
            // Such as a beard.
            None => smoothstep(-offset.y / 0.15) * smoothstep((1.1 - offset.x.abs()) / 0.3),
        };
        below
            * smoothstep((offset.z - HINGE.z) / 0.8)
            * smoothstep((offset.y + 1.4) / 0.6)
            * smoothstep((0.6 - offset.y) / 0.5)
    };
    let shares = (0..face.points.len()).filter(|&vertex| is_near(vertex)).map(|vertex| (vertex, share(vertex)));
    let opened = |(vertex, share): (usize, f32)| {
        swing(vertex, face.points[vertex], mouth + HINGE, share * OPEN_DEGREES.to_radians())
    };
    Some(shares.filter(|it| it.1 > 0.0).map(opened).collect())
}
