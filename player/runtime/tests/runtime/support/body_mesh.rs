//! How deep a point is in a part of a character, and how far two parts are apart, measured on the mesh as it is drawn.

use std::collections::BTreeSet;

use glam::{Vec3, vec3};
use pml_messages::Instance;
use pml_motion::{Bone, Side};

pub struct BodyMesh {
    triangles: Vec<[u32; 3]>,
    /// For each carrying node, the planes of the convex hull of what it carries. They rule most points out cheaply.
    hulls: Vec<(usize, Vec<(Vec3, f32)>)>,
}

/// Evenly spread over the sphere.
fn directions(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let (y, turn) = (1.0 - (2 * index + 1) as f32 / count as f32, index as f32 * 2.399_963);
        vec3(turn.cos(), 0.0, turn.sin()) * (1.0 - y * y).sqrt() + Vec3::Y * y
    })
}

/// The distance along the ray, and whether the triangle is met from behind.
fn hit(origin: Vec3, direction: Vec3, [a, b, c]: [Vec3; 3]) -> Option<(f32, bool)> {
    let normal = (b - a).cross(c - a);
    let distance = (a - origin).dot(normal) / direction.dot(normal);
    let point = origin + direction * distance;
    let is_within =
        [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    (distance > 0.0 && is_within).then_some((distance, direction.dot(normal) > 0.0))
}

fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let over = [normal, -normal].into_iter().filter_map(|way| hit(point, way, [a, b, c])).map(|(distance, _)| distance);
    let beside = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    });
    over.chain(beside).fold(f32::MAX, f32::min)
}

pub fn is_hand(side: Side, bone: Bone) -> bool {
    bone == side.hand() || side.fingers().contains(bone)
}

impl BodyMesh {
    /// Head and torso. Of the head, only the skin counts: a hand may go into hair.
    pub fn of(instance: &Instance) -> BodyMesh {
        let face = instance.model.find_material("face");
        BodyMesh::of_part(instance, |bone, material| {
            bone <= if Some(material) == face { Bone::Head } else { Bone::Neck }
        })
    }

    /// The triangles that `is_part` accepts by their bone and their material.
    pub fn of_part(instance: &Instance, is_part: impl Fn(Bone, usize) -> bool) -> BodyMesh {
        let (model, geometry) = (&instance.model, &instance.model.geometry);
        let rig = model.armature.rig.as_ref().unwrap();
        let joint = |vertex: u32| &geometry.joints[usize::from(geometry.vertices[vertex as usize].joints[0])];
        let mut triangles = Vec::new();
        for mesh in &geometry.meshes {
            let is_own = |&vertex: &u32| rig.owner(joint(vertex).node).is_some_and(|bone| is_part(bone, mesh.material));
            triangles.extend(geometry.triangles(mesh).iter().filter(|corners| corners.iter().all(is_own)));
        }
        let hull = |node: usize| {
            let carried = triangles.as_flattened().iter().filter(|&&vertex| joint(vertex).node == node);
            let place = |&vertex: &u32| {
                joint(vertex).node_from_mesh.transform_point3(geometry.vertices[vertex as usize].position)
            };
            let points: Vec<Vec3> = carried.map(place).collect();
            let plane = |normal: Vec3| (normal, points.iter().map(|point| point.dot(normal)).fold(f32::MIN, f32::max));
            (node, directions(200).map(plane).collect())
        };
        let nodes: BTreeSet<usize> = triangles.as_flattened().iter().map(|&vertex| joint(vertex).node).collect();
        let hulls = nodes.into_iter().map(hull).collect();
        BodyMesh { triangles, hulls }
    }

    fn posed(&self, instance: &Instance) -> Vec<[Vec3; 3]> {
        let geometry = &instance.model.geometry;
        let mut world_from_mesh = Vec::new();
        geometry.place_joints(&instance.world_from_node, &mut world_from_mesh);
        let skin = |vertex: u32| -> Vec3 {
            let vertex = &geometry.vertices[vertex as usize];
            let carried = |(&joint, weight): (&u16, f32)| {
                world_from_mesh[usize::from(joint)].transform_point3(vertex.position) * weight
            };
            vertex.joints.iter().zip(vertex.weights).map(carried).sum()
        };
        self.triangles.iter().map(|corners| corners.map(skin)).collect()
    }

    /// The least distance in metres from its vertices to the surface of `other`, up to 5 cm.
    pub fn distance(&self, other: &BodyMesh, instance: &Instance) -> f32 {
        let points: Vec<Vec3> = self.posed(instance).iter().map(|corners| corners[0]).collect();
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(*it), high.max(*it)));
        let mut least = 0.05_f32;
        for [a, b, c] in other.posed(instance) {
            let (from, to) = (a.min(b).min(c) - least, a.max(b).max(c) + least);
            if from.cmple(high).all() && to.cmpge(low).all() {
                let near = points.iter().filter(|point| point.cmpge(from).all() && point.cmple(to).all());
                least = near.map(|&point| distance(point, [a, b, c])).fold(least, f32::min);
            }
        }
        least
    }

    /// In metres. It is zero outside, and may be zero for a depth under `least`.
    pub fn depth(&self, instance: &Instance, point: Vec3, least: f32) -> f32 {
        let is_in_hull = |(node, planes): &(usize, Vec<(Vec3, f32)>)| {
            let world_from_node = instance.world_from_node[*node];
            let (point, least) =
                (world_from_node.inverse().transform_point3(point), least / world_from_node.x_axis.length());
            planes.iter().all(|(normal, reach)| reach - point.dot(*normal) > least)
        };
        if !self.hulls.iter().any(is_in_hull) {
            return 0.0;
        }
        let posed = self.posed(instance);
        let first_hit = |direction| {
            posed.iter().filter_map(|&corners| hit(point, direction, corners)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        // From inside, nearly every ray meets the back of a surface first. The rest leave by the sleeves and the legs.
        let exits: Vec<f32> = directions(20)
            .filter_map(first_hit)
            .filter(|(_, is_back)| *is_back)
            .map(|(distance, _)| distance)
            .collect();
        if exits.len() > 10 { exits.into_iter().fold(f32::MAX, f32::min) } else { 0.0 }
    }
}
