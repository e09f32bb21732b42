//! What moves because the body has moved: nodes that are tied to others, and hair and cloth that swing.

mod constraint;
mod springs;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub use self::constraint::{Constraint, Tie};
use self::springs::Springs;
use crate::{Armature, Locals, Transform};

/// Nodes are indices into the skeleton. A humanoid bone neither swings nor is tied.
#[derive(Clone, Debug, Default)]
pub struct Secondary {
    /// Each after those that it depends on.
    pub constraints: Vec<Constraint>,
    pub springs: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
}

/// A node that turns to follow a weight at its tail, as VRM defines it.
#[derive(Clone, Debug, PartialEq)]
pub struct SpringJoint {
    pub node: usize,
    /// In the node's space.
    pub tail: Vec3,
    /// The pull back toward the animated pose.
    pub stiffness: f32,
    /// In world space, and in the units of `stiffness`.
    pub gravity: Vec3,
    /// The share of its speed that the weight loses in a sixtieth of a second.
    pub drag: f32,
    /// Of the weight, in the node's space.
    pub radius: f32,
    /// A node whose movements carry the weight along and do not swing it.
    pub centre: Option<usize>,
    /// Indices into [`Secondary::colliders`].
    pub colliders: Arc<[usize]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    pub node: usize,
    /// In the node's space.
    pub solid: Solid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solid {
    /// A sphere, if its ends are the same. A hollow one keeps weights in.
    Capsule { ends: [Vec3; 2], radius: f32, hollow: bool },
    /// All that lies behind a plane.
    Plane { point: Vec3, normal: Vec3 },
}

/// One character's secondary motion.
#[derive(Debug)]
pub(crate) struct Sway {
    /// To be filled with the animated pose before each step.
    pub world_from_node: Vec<Affine3A>,
    springs: Springs,
}

impl Sway {
    /// `None` for a model that has nothing of the kind.
    pub fn new(armature: &Armature) -> Option<Box<Sway>> {
        let Secondary { constraints, springs, .. } = &armature.secondary;
        let has_any = !(constraints.is_empty() && springs.is_empty());
        has_any.then(|| Box::new(Sway { world_from_node: Vec::new(), springs: Springs::new(armature) }))
    }

    /// Turns the tied and the swinging nodes in `locals`.
    pub fn step(&mut self, armature: &Armature, now_ms: f64, world_from_character: Affine3A, locals: &mut Locals) {
        // What is scaled to nothing has no directions.
        if !world_from_character.matrix3.determinant().is_normal() || !world_from_character.is_finite() {
            return;
        }
        for constraint in &armature.secondary.constraints {
            constraint.apply(armature, locals, &mut self.world_from_node);
        }
        self.springs.advance(&armature.secondary, now_ms, world_from_character, &self.world_from_node, locals);
    }
}

fn is_bone(armature: &Armature, node: usize) -> bool {
    armature.rig.as_ref().is_some_and(|rig| rig.bone(node).is_some())
}

fn decompose(matrix: &Affine3A) -> Transform {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    Transform { translation, rotation: rotation.normalize(), scale }
}

#[cfg(test)]
mod tests;
