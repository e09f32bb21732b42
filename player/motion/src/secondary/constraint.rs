//! Nodes that turn with another, as sleeves and twist bones do.

use glam::{Affine3A, Quat, Vec3};

use super::{decompose, is_bone};
use crate::ik::twist_angle;
use crate::{Armature, Locals};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    pub node: usize,
    pub source: usize,
    pub tie: Tie,
    /// From 0 to 1.
    pub weight: f32,
}

/// Axes are unit vectors in the node's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    /// Turns from its rest as the source has turned from its own.
    Rotation,
    /// Takes only the part of that turn which is about this axis.
    Roll(Vec3),
    /// Points this axis at the source.
    Aim(Vec3),
}

impl Constraint {
    pub(super) fn apply(&self, armature: &Armature, locals: &mut Locals, world_from_node: &mut [Affine3A]) {
        let nodes = &armature.skeleton.nodes;
        let Some(parent) = nodes[self.node].parent.filter(|_| !is_bone(armature, self.node)) else { return };
        let (rest, source) = (nodes[self.node].rest.rotation, &nodes[self.source]);
        // A humanoid bone is placed directly, and has no local transform of its own.
        let source_now = || match source.parent {
            Some(above) => decompose(&(world_from_node[above].inverse() * world_from_node[self.source])).rotation,
            None => locals.get(self.source).rotation,
        };
        let wanted = match self.tie {
            Tie::Rotation => rest * source.rest.rotation.inverse() * source_now(),
            Tie::Roll(axis) => {
                let turn = rest.inverse() * source_now() * source.rest.rotation.inverse() * rest;
                rest * Quat::from_axis_angle(axis, twist_angle(turn, axis))
            }
            Tie::Aim(axis) => {
                let target =
                    world_from_node[parent].inverse().transform_point3a(world_from_node[self.source].translation);
                let toward = (Vec3::from(target) - locals.get(self.node).translation).try_normalize();
                toward.map_or(rest, |toward| Quat::from_rotation_arc((rest * axis).normalize(), toward) * rest)
            }
        };
        if !wanted.is_finite() {
            return;
        }
        locals.set_rotation(self.node, rest.slerp(wanted.normalize(), self.weight));

        // Its descendants follow it in the skeleton, up to the first node whose parent comes before it.
        let below = (self.node + 1..nodes.len())
            .map_while(|node| Some((node, nodes[node].parent.filter(|&it| it >= self.node)?)));
        for (node, parent) in [(self.node, parent)].into_iter().chain(below).filter(|it| !is_bone(armature, it.0)) {
            world_from_node[node] = world_from_node[parent] * locals.get(node).to_affine();
        }
    }
}
