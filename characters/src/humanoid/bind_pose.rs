//! Some exporters leave the nodes in a frame of an animation. The skin still knows the pose in which it was bound.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use pml_motion::Skeleton;

use super::tree::{Limbs, Tree};
use crate::Geometry;

/// The skeleton in its bind pose, if it is a humanoid that stands much straighter so.
pub(crate) fn straighter_bind_pose(skeleton: &Skeleton, geometry: &Geometry) -> Option<Skeleton> {
    let bound = bind_pose(skeleton, geometry)?;
    let tree = |skeleton: &Skeleton| Tree::new(skeleton, geometry, &geometry.positions(&skeleton.rest_matrices()));
    let bound_tree = tree(&bound);
    let limbs = super::limbs(&bound_tree).ok()?;
    (crookedness(&tree(skeleton), &limbs) > crookedness(&bound_tree, &limbs) + 0.04).then_some(bound)
}

/// `None` if it is the rest pose.
fn bind_pose(skeleton: &Skeleton, geometry: &Geometry) -> Option<Skeleton> {
    // Each skin has a space of its own, and its joints end where a node comes again.
    let mut skins: Vec<HashMap<usize, Affine3A>> = vec![HashMap::new()];
    for joint in geometry.joints.iter().filter(|joint| joint.node_from_mesh != Affine3A::IDENTITY) {
        if skins.last()?.contains_key(&joint.node) {
            skins.push(HashMap::new());
        }
        skins.last_mut()?.insert(joint.node, joint.node_from_mesh);
    }
    let skin = skins.into_iter().max_by_key(HashMap::len)?;
    let (mut bound, mut differs) = (skeleton.clone(), false);
    for (index, node) in bound.nodes.iter_mut().enumerate() {
        let Some((own, parent)) = skin.get(&index).zip(node.parent.and_then(|parent| skin.get(&parent))) else {
            continue;
        };
        let parent_from_node = *parent * own.inverse();
        if parent_from_node.is_finite() && parent_from_node.matrix3.determinant() > 1e-12 {
            let rotation = parent_from_node.to_scale_rotation_translation().1.normalize();
            differs |= rotation.angle_between(node.rest.rotation) > 0.1;
            node.rest.rotation = rotation;
        }
    }
    differs.then_some(bound)
}

/// How much the two sides differ and the knees bend, in heights of the body.
fn crookedness(tree: &Tree, limbs: &Limbs) -> f32 {
    let left = (tree.place(limbs.legs[0][0]) - tree.place(limbs.legs[1][0])).normalize_or(Vec3::X);
    let middle = tree.between(limbs.legs.map(|leg| leg[0]));
    let unlike =
        |[a, b]: [[usize; 3]; 2]| (tree.place(a[2]) - middle).reflect(left).distance(tree.place(b[2]) - middle);
    let bent =
        |[hip, knee, foot]: [usize; 3]| tree.distance(hip, knee) + tree.distance(knee, foot) - tree.distance(hip, foot);
    (unlike(limbs.arms) + unlike(limbs.legs) + 2.0 * bent(limbs.legs[0])) / limbs.upward(tree).length()
}
