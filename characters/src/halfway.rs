//! Joints that turn half as far as a limb does, so that shoulders, elbows, wrists, hips and knees keep their volume.
//!
//! A vertex that is shared equally between two joints moves along the chord of their turn: at 120 degrees it has lost half
//! its distance from the pivot. With a joint in the middle of the arc it loses an eighth.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec3};
use pml_motion::{Bone, Rig, Side, curve::smoothstep};

use crate::{Geometry, Joint, Vertex};

/// Bounds the work of a frame, in a model with very many skins.
const MOST_JOINTS: usize = 512;
/// The cosine of half a turn, below which the arc gives way to the chord: at 180 degrees an arc has two middles.
const NEARLY_OPPOSITE: f32 = 0.15;
/// An armpit is hollow, and an arc round the joint would blow it up. So a shoulder turns about a point this share of
/// the upper arm's length lower, and goes only this share of the way from the chord to the arc.
const ARMPIT: f32 = 0.25;
const SHOULDER_ROUNDNESS: f32 = 0.85;

#[derive(Clone, Copy, Debug)]
pub struct Halfway {
    /// The joint nearer to the trunk, as an index into [`Geometry::joints`].
    pub from: u16,
    /// In mesh space.
    pub pivot: Vec3,
    /// From 0 for the chord to 1 for the arc.
    pub roundness: f32,
}

impl Halfway {
    /// Of two `world_from_mesh`, the one between them.
    pub(crate) fn between(&self, from: Affine3A, to: Affine3A) -> Affine3A {
        let chord = Affine3A {
            matrix3: (from.matrix3 + to.matrix3) * 0.5,
            translation: from.translation.midpoint(to.translation),
        };
        let change = from.inverse() * to;
        let determinant = change.matrix3.determinant();
        if !determinant.is_normal() || determinant < 0.0 {
            return chord;
        }
        let (scale, turn, _) = change.to_scale_rotation_translation();
        let half = Quat::IDENTITY.lerp(turn.normalize(), 0.5);
        let arc = from.matrix3
            * Affine3A::from_scale_rotation_translation(scale.midpoint(Vec3::ONE), half, Vec3::ZERO).matrix3;
        let share = self.roundness * smoothstep(turn.w.abs() / NEARLY_OPPOSITE);
        let matrix3 = arc * share + chord.matrix3 * (1.0 - share);
        Affine3A {
            matrix3,
            translation: chord.transform_point3a(self.pivot.into()) - matrix3.mul_vec3a(self.pivot.into()),
        }
    }
}

fn bends_far(bone: Bone) -> bool {
    Side::BOTH
        .iter()
        .any(|it| [it.upper_arm(), it.lower_arm(), it.hand(), it.upper_leg(), it.lower_leg()].contains(&bone))
}

/// Gives the weight that a vertex shares across such a bend to a halfway joint. No vertex gains an influence.
pub(crate) fn add_joints(geometry: &mut Geometry, model_from_node: &[Affine3A], rig: &Rig) {
    let bones: Vec<_> = geometry.joints.iter().map(|joint| rig.owner(joint.node)).collect();
    let bone = |joint: u16| bones.get(usize::from(joint)).copied().flatten();
    let place = |bone: Bone| Some(Vec3::from(model_from_node[rig.node(bone)?].translation));
    let down = rig.character_from_model().inverse().transform_vector3(Vec3::NEG_Y).normalize();
    // Where in the model `to` bends against `from`, and how roundly.
    let hinge = |from: u16, to: u16| {
        let (above, below) = (bone(from)?, bone(to).filter(|&it| bends_far(it))?);
        std::iter::successors(below.parent(), |it| it.parent()).find(|&it| it == above)?;
        let joint = place(below)?;
        Some(match Side::BOTH.iter().find(|it| it.upper_arm() == below) {
            Some(side) => {
                let arm = place(side.lower_arm())? - joint;
                // A shoulder that is bound in a T-pose is drawn to look right when it has lost volume, and would bulge.
                (arm.normalize_or_zero().dot(down) > 0.3)
                    .then(|| (joint + down * (ARMPIT * arm.length()), SHOULDER_ROUNDNESS))?
            }
            None => (joint, 1.0),
        })
    };

    let Geometry { vertices, joints, .. } = geometry;
    let (mut added, most) = (HashMap::new(), (joints.len() + MOST_JOINTS).min(u16::MAX.into()));
    for vertex in vertices.iter_mut().filter(|vertex| vertex.weights[1] > 0.0) {
        for (a, b) in [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1), (0, 3), (3, 0), (1, 3), (3, 1), (2, 3), (3, 2)] {
            let (from, to, shared) = (vertex.joints[a], vertex.joints[b], vertex.weights[a].min(vertex.weights[b]));
            let Some((pivot, roundness)) = (shared > 0.0).then(|| hinge(from, to)).flatten() else { continue };
            let halfway = *added.entry((from, to)).or_insert_with(|| {
                let own = joints[usize::from(to)];
                let mesh_from_model = (model_from_node[own.node] * own.node_from_mesh).inverse();
                let pivot = mesh_from_model.transform_point3(pivot);
                (pivot.is_finite() && joints.len() < most).then(|| {
                    joints.push(Joint { halfway: Some(Halfway { from, pivot, roundness }), ..own });
                    (joints.len() - 1) as u16
                })
            });
            if let Some(halfway) = halfway {
                let (lighter, heavier) = if vertex.weights[a] < vertex.weights[b] { (a, b) } else { (b, a) };
                vertex.weights[heavier] -= shared;
                (vertex.joints[lighter], vertex.weights[lighter]) = (halfway, 2.0 * shared);
            }
        }
        put_heaviest_first(vertex);
    }
}

fn put_heaviest_first(vertex: &mut Vertex) {
    let mut influences: [_; 4] = std::array::from_fn(|slot| (vertex.joints[slot], vertex.weights[slot]));
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    (vertex.joints, vertex.weights) = (influences.map(|it| it.0), influences.map(|it| it.1));
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    const ELBOW: Halfway = Halfway { from: 0, pivot: vec3(0.4, 1.2, 0.0), roundness: 1.0 };

    fn bent(degrees: f32) -> Affine3A {
        Affine3A::from_translation(ELBOW.pivot)
            * Affine3A::from_rotation_z(degrees.to_radians())
            * Affine3A::from_translation(-ELBOW.pivot)
    }

    #[test]
    fn it_turns_half_as_far_about_the_pivot_wherever_the_body_is() {
        let body = Affine3A::from_scale_rotation_translation(vec3(-2.0, 2.0, 2.0), Quat::from_rotation_y(2.0), Vec3::X);
        for degrees in [0.0, 40.0, -150.0] {
            assert!(
                ELBOW.between(body, body * bent(degrees)).abs_diff_eq(body * bent(degrees / 2.0), 1e-4),
                "{degrees}"
            );
        }
    }

    #[test]
    fn it_does_not_jump_past_half_a_turn_nor_fail_on_a_joint_without_size() {
        let [before, after] = [179.5, 180.5].map(|degrees| ELBOW.between(Affine3A::IDENTITY, bent(degrees)));
        assert!(before.abs_diff_eq(after, 0.05));
        assert!(
            ELBOW.between(Affine3A::ZERO, bent(90.0)).is_finite()
                && ELBOW.between(bent(90.0), Affine3A::ZERO).is_finite()
        );
    }
}
