//! How deep a point is in a character's head or torso, measured on the mesh as it is drawn.

use glam::{Vec3, vec3};
use pml_messages::Instance;
use pml_motion::Bone;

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

impl BodyMesh {
    pub fn of(instance: &Instance) -> BodyMesh {
        let (model, geometry) = (&instance.model, &instance.model.geometry);
        let rig = model.armature.rig.as_ref().unwrap();
        let joint = |vertex: u32| &geometry.joints[usize::from(geometry.vertices[vertex as usize].joints[0])];
        let mut triangles = Vec::new();
        for mesh in &geometry.meshes {
            // Of the head, only the skin counts: a hand may go into hair.
            let last = if Some(mesh.material) == model.find_material("face") { Bone::Head } else { Bone::Neck };
            let is_trunk = |&vertex: &u32| rig.bone(joint(vertex).node).is_some_and(|bone| bone <= last);
            triangles.extend(geometry.triangles(mesh).iter().filter(|corners| corners.iter().all(is_trunk)));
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
        let hulls = Bone::ALL
            .into_iter()
            .filter(|&bone| bone <= Bone::Head)
            .filter_map(|bone| rig.node(bone))
            .map(hull)
            .collect();
        BodyMesh { triangles, hulls }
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
        let geometry = &instance.model.geometry;
        let skin = |vertex: u32| -> Vec3 {
            let vertex = &geometry.vertices[vertex as usize];
            let carried = |(&joint, weight): (&u16, f32)| {
                let joint = &geometry.joints[usize::from(joint)];
                instance.world_from_node[joint.node]
                    .transform_point3(joint.node_from_mesh.transform_point3(vertex.position))
                    * weight
            };
            vertex.joints.iter().zip(vertex.weights).map(carried).sum()
        };
        let posed: Vec<[Vec3; 3]> = self.triangles.iter().map(|corners| corners.map(skin)).collect();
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
