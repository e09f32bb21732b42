//! A head without any skin, as face trackers and scanners give it. Its morphs show where its face is, and it gets a
//! neck on which to turn.

use glam::{Affine3A, Vec3};
use pml_motion::curve::smoothstep;
use pml_motion::{Armature, Bone, FaceControl, FaceUnit, Node, Transform, Viseme};

use super::Anatomy;
use super::bust::Template;
use super::tree::Tree;
use crate::load::finish::bounds;
use crate::load::limits;
use crate::{Geometry, Joint};

/// Of an adult, in metres: between the pupils, and from the head's joint to the lids.
const EYES_APART: f32 = 0.063;
const EYES_FROM_JOINT: Vec3 = Vec3::new(0.0, 0.05, 0.09);

/// Binds the geometry to the bones that it gives. `armature` has no rig yet, and gains a node for the trunk.
pub fn rig(armature: &mut Armature, geometry: &mut Geometry, at_rest: &[Vec3]) -> Option<Anatomy> {
    let moved = |controls: &[FaceControl]| moved_by(controls, armature, geometry);
    let mouth = moved(&[FaceControl::Unit(FaceUnit::JawOpen), FaceControl::Viseme(Viseme::Aa)]);
    let lids = [FaceUnit::EyeBlinkLeft, FaceUnit::EyeBlinkRight].map(|lid| moved(&[FaceControl::Unit(lid)]));
    let [low, high] = bounds(mouth.iter().map(|&vertex| at_rest[vertex]))?;
    let middle =
        |vertices: &Vec<usize>| bounds(vertices.iter().map(|&it| at_rest[it])).map(|[low, high]| low.midpoint(high));
    let (eyes, across) = match lids.each_ref().map(middle) {
        [Some(left), Some(right)] if lids[0] != lids[1] => (left.midpoint(right), left - right),
        // One morph closes both, and each lid is nearly half as wide as they are apart.
        [Some(both), _] => {
            let [low, high] = bounds(lids[0].iter().map(|&it| at_rest[it]))?;
            (both, Vec3::X * (high.x - low.x) / 1.4)
        }
        _ => {
            let sounds = Viseme::ALL.into_iter().filter(|&viseme| armature.has(FaceControl::Viseme(viseme))).count();
            let apart = 0.75 * (high.x - low.x);
            (sounds >= 5).then(|| (low.midpoint(high).with_z(high.z) + Vec3::Y * 1.3 * apart, Vec3::X * apart))?
        }
    };
    let mut template = Template::new(eyes, across, Some(across.length() / EYES_APART).filter(|it| it.is_normal())?);
    template.head -= template.axes * EYES_FROM_JOINT * template.scale;
    // A whole figure, or a machine with a face, stays where its author has put it.
    let [least, most] = bounds(at_rest.iter().map(|&point| template.on_body(point)))?;
    let is_bust = least.cmpgt(Vec3::new(-0.45, 0.9, -0.4)).all() && most.cmplt(Vec3::new(0.45, 2.1, 0.4)).all();
    if !is_bust || low.midpoint(high).y >= eyes.y || limits::JOINTS.check(2 * geometry.joints.len() as u64).is_err() {
        return None;
    }

    let tree = Tree::new(&armature.skeleton, geometry, at_rest);
    let (head, trunk) = (geometry.node_of(mouth[0]), armature.skeleton.nodes.len());
    let mut anatomy = template.complete(&tree, head, vec![(Bone::Head, head), (Bone::Spine, trunk)]);
    anatomy.places.push((Bone::Head, template.head));
    let model_from_node = armature.skeleton.rest_matrices();
    let spine = template.head - Vec3::Y * 0.5 * template.scale;
    let rest = Transform { translation: spine, ..Transform::IDENTITY };
    armature.skeleton.nodes.push(Node { name: "trunk".into(), parent: None, rest });

    let has_own_bone = tree.subtrees(anatomy.bones.iter().map(|it| it.1).filter(|&node| node != trunk));
    let count = geometry.joints.len();
    for index in 0..count {
        let joint = &mut geometry.joints[index];
        let model_from_mesh = model_from_node[joint.node] * joint.node_from_mesh;
        if !has_own_bone[joint.node] {
            joint.node = head;
            joint.node_from_mesh = model_from_node[head].inverse() * model_from_mesh;
        }
        let node_from_mesh = Affine3A::from_translation(-spine) * model_from_mesh;
        geometry.joints.push(Joint { node: trunk, node_from_mesh, bounds: None, halfway: None });
    }
    // What lies below the chin stays with the trunk.
    let chin = low.y.min(eyes.y - 0.125 * template.scale);
    for (vertex, point) in geometry.vertices.iter_mut().zip(at_rest) {
        let still = smoothstep((chin - point.y) / (0.06 * template.scale));
        let [own, twin] = [vertex.joints[0], vertex.joints[0] + count as u16];
        vertex.joints = if still > 0.5 { [twin, own, own, own] } else { [own, twin, own, own] };
        vertex.weights = [still.max(1.0 - still), still.min(1.0 - still), 0.0, 0.0];
    }
    Some(anatomy)
}

/// The vertices that the first of these controls to have a morph moves clearly, the furthest first.
fn moved_by(controls: &[FaceControl], armature: &Armature, geometry: &Geometry) -> Vec<usize> {
    let morph = controls.iter().find_map(|&control| armature.find_morph(armature.morphs_for(control).next()?));
    let mut deltas = morph.map_or(Vec::new(), |morph| geometry.morphs[morph].clone());
    deltas.sort_by(|a, b| b.position.length_squared().total_cmp(&a.position.length_squared()));
    let clearly = deltas.first().map_or(0.0, |furthest| 0.4 * furthest.position.length());
    deltas.iter().take_while(|delta| delta.position.length() >= clearly).map(|delta| delta.vertex as usize).collect()
}
