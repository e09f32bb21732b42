//! A model's own node hierarchy.

use glam::{Affine3A, Quat, Vec3};

/// A node's place relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Transform = Transform { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub fn lerp(&self, to: &Transform, amount: f32) -> Transform {
        Transform {
            translation: self.translation.lerp(to.translation, amount),
            rotation: self.rotation.slerp(to.rotation, amount),
            scale: self.scale.lerp(to.scale, amount),
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Transform::IDENTITY
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    /// An index below this node's own.
    pub parent: Option<usize>,
    pub rest: Transform,
}

/// Every node of a model, joints or not, with parents before their children.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub nodes: Vec<Node>,
}

impl Skeleton {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.name == name)
    }

    pub fn rest_locals(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Multiplies `locals` down the hierarchy, starting from `world_from_model`.
    pub fn to_world(&self, world_from_model: Affine3A, locals: &[Transform], world_from_node: &mut Vec<Affine3A>) {
        world_from_node.clear();
        for (node, local) in self.nodes.iter().zip(locals) {
            let parent = node.parent.map_or(world_from_model, |parent| world_from_node[parent]);
            world_from_node.push(parent * local.to_affine());
        }
    }

    /// `model_from_node` for each node at rest.
    pub fn rest_matrices(&self) -> Vec<Affine3A> {
        let mut model_from_node = Vec::new();
        self.to_world(Affine3A::IDENTITY, &self.rest_locals(), &mut model_from_node);
        model_from_node
    }
}
