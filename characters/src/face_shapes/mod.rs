//! Morphs for what a face lacks, made at load from the bones of its lids, brows and lips, or from its teeth.

mod from_bones;
mod jaw;

use glam::{Affine3A, Quat, Vec3};
use pml_motion::{Armature, Bone, FaceControl, FaceUnit, Rig, Viseme};

use crate::load::limits;
use crate::{Geometry, Material, MorphDelta};

/// What the names of such morphs begin with.
pub const GENERATED: &str = "generated.";

/// A face at rest. Its space has its origin between the eyes and their distance as its unit, with X to the figure's
/// left, Y up and Z forward.
struct Face<'a> {
    geometry: &'a Geometry,
    armature: &'a Armature,
    rig: &'a Rig,
    face_from_node: Vec<Affine3A>,
    /// For each vertex.
    points: Vec<Vec3>,
}

/// What a shape does to one vertex, in the face's space: how it moves, and how its normal turns.
type Move = (usize, Vec3, Quat);

/// Adds them to the geometry, and gives their names.
pub fn generate(armature: &Armature, geometry: &mut Geometry, materials: &[Material], at_rest: &[Vec3]) -> Vec<String> {
    let Some(face) = Face::new(armature, geometry, at_rest) else { return Vec::new() };
    let lacks = |unit| !armature.has(FaceControl::Unit(unit));
    let mut shapes = from_bones::shapes(&face, lacks);
    if lacks(FaceUnit::JawOpen) && !armature.has(FaceControl::Viseme(Viseme::Aa)) && !armature.moves_jaw() {
        shapes.extend(jaw::opening(&face, materials).map(|moves| (FaceUnit::JawOpen, moves)));
    }
    shapes.retain(|(_, moves)| !moves.is_empty());
    if limits::MORPHS.check((geometry.morphs.len() + shapes.len()) as u64).is_err() {
        return Vec::new();
    }
    let morphs = Vec::from_iter(shapes.iter().map(|(_, moves)| moves.iter().filter_map(|it| face.delta(it)).collect()));
    geometry.morphs.extend(morphs);
    shapes.iter().map(|(unit, _)| format!("{GENERATED}{}", unit.name())).collect()
}

impl<'a> Face<'a> {
    fn new(armature: &'a Armature, geometry: &'a Geometry, at_rest: &[Vec3]) -> Option<Face<'a>> {
        let rig = armature.rig.as_ref().filter(|_| !at_rest.is_empty())?;
        let [left, right] = [Bone::LeftEye, Bone::RightEye].map(|eye| rig.body.joints[eye]);
        let apart = Some(left.distance(right)).filter(|apart| *apart > 1e-4)?;
        let model_from_node = armature.skeleton.rest_matrices();
        // The T-pose may stand higher than the pose at rest.
        let head =
            rig.character_from_model().transform_point3(model_from_node[rig.node(Bone::Head)?].translation.into());
        let lift = if rig.body.bottom > 0.0 { Vec3::ZERO } else { rig.body.joints[Bone::Head] - head };
        let face_from_model = Affine3A::from_scale(Vec3::splat(1.0 / apart))
            * Affine3A::from_translation(lift - left.midpoint(right))
            * rig.character_from_model();
        let face_from_node = model_from_node.into_iter().map(|it| face_from_model * it).collect();
        let points = at_rest.iter().map(|&point| face_from_model.transform_point3(point)).collect();
        Some(Face { geometry, armature, rig, face_from_node, points })
    }

    fn delta(&self, &(index, shift, turn): &Move) -> Option<MorphDelta> {
        let vertex = &self.geometry.vertices[index];
        let joint = &self.geometry.joints[usize::from(vertex.joints[0])];
        let face_from_mesh = (self.face_from_node[joint.node] * joint.node_from_mesh).matrix3;
        let mesh_from_face = face_from_mesh.inverse();
        let normal = (mesh_from_face * (turn * (face_from_mesh * vertex.normal))).normalize_or(vertex.normal);
        let delta =
            MorphDelta { vertex: index as u32, position: mesh_from_face * shift, normal: normal - vertex.normal };
        delta.position.is_finite().then_some(delta)
    }
}

/// A turn about the line along X through `pivot`. A positive angle takes what is in front of it down.
fn swing(vertex: usize, point: Vec3, pivot: Vec3, radians: f32) -> Move {
    let turn = Quat::from_rotation_x(radians);
    (vertex, turn * (point - pivot) + pivot - point, turn)
}
