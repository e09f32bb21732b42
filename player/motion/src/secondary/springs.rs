//! Swings spring joints. Authors tune them at 60 frames a second, so they are stepped at that rate on the stage's
//! clock, whatever the frames do: the body is interpolated for each step, and the steps for each frame.

use glam::{Affine3A, Quat, Vec3};

use super::{Secondary, Solid, SpringJoint, decompose, is_bone};
use crate::{Armature, Locals, Transform};

const STEP_MS: f64 = 1000.0 / 60.0;
/// Of a longer gap between frames, only the end is worked out.
const MOST_STEPS: i64 = 30;
/// Before the first frame, so that hair hangs already when it appears.
const SETTLING_STEPS: usize = 60;
/// A character that moves faster than this has been put somewhere else, and its hair goes with it.
const JUMP_METRES_A_SECOND: f32 = 8.0;
const JUMP_RADIANS_A_SECOND: f32 = 15.0;

#[derive(Debug)]
pub(super) struct Springs {
    anchors: Vec<Anchor>,
    /// Parents first.
    links: Vec<ChainNode>,
    /// As of the last step, for anchors and links.
    world_from_node: Vec<Affine3A>,
    /// For each anchor's node, its move in the last step.
    moves: Vec<Affine3A>,
    /// The colliders, in world space.
    solids: Vec<Solid>,
    /// The time and place of the last frame.
    last: Option<(f64, Affine3A)>,
}

/// A node that does not swing, but carries a joint, a collider or a centre.
#[derive(Debug)]
struct Anchor {
    node: usize,
    /// In world space, in the last frame and in this one.
    places: [Transform; 2],
}

/// A node that swings, or hangs from one that does.
#[derive(Debug)]
struct ChainNode {
    node: usize,
    parent: usize,
    weight: Option<Weight>,
}

#[derive(Debug)]
struct Weight {
    /// Index into [`Secondary::springs`].
    joint: usize,
    /// In world space, after the last step but one and after the last.
    places: [Vec3; 2],
    /// The node's turn from its animated pose, at those two times.
    turns: [Quat; 2],
}

impl Springs {
    pub fn new(armature: &Armature) -> Springs {
        let (nodes, secondary) = (&armature.skeleton.nodes, &armature.secondary);
        let mut joint_of = vec![None; nodes.len()];
        let mut is_anchor = vec![false; nodes.len()];
        for (index, joint) in secondary.springs.iter().enumerate().rev() {
            joint_of[joint.node] = Some(index);
            if let Some(centre) = joint.centre {
                is_anchor[centre] = true;
            }
        }
        secondary.colliders.iter().for_each(|collider| is_anchor[collider.node] = true);
        let mut swings = vec![false; nodes.len()];
        let mut links = Vec::new();
        for (node, joint) in joint_of.into_iter().enumerate().filter(|&(node, _)| !is_bone(armature, node)) {
            let Some(parent) = nodes[node].parent.filter(|&parent| joint.is_some() || swings[parent]) else { continue };
            (swings[node], is_anchor[parent]) = (true, true);
            let weight = joint.map(|joint| Weight { joint, places: [Vec3::NAN; 2], turns: [Quat::IDENTITY; 2] });
            links.push(ChainNode { node, parent, weight });
        }
        let anchors = (0..nodes.len()).filter(|&node| is_anchor[node] && !swings[node]);
        Springs {
            anchors: anchors.map(|node| Anchor { node, places: [Transform::IDENTITY; 2] }).collect(),
            links,
            world_from_node: vec![Affine3A::IDENTITY; nodes.len()],
            moves: vec![Affine3A::IDENTITY; nodes.len()],
            solids: secondary.colliders.iter().map(|collider| collider.solid).collect(),
            last: None,
        }
    }

    /// `animated` is where each node would be without springs.
    pub fn advance(
        &mut self,
        secondary: &Secondary,
        now_ms: f64,
        world_from_character: Affine3A,
        animated: &[Affine3A],
        locals: &mut Locals,
    ) {
        let scale = world_from_character.matrix3.y_axis.length();
        let last = self.last.replace((now_ms, world_from_character));
        let last = last.filter(|&(last_ms, _)| last_ms <= now_ms);
        if let Some((last_ms, before)) = last.filter(|it| it.1 != world_from_character) {
            let (from, to) = (decompose(&before), decompose(&world_from_character));
            let seconds = ((now_ms - last_ms) as f32 / 1000.0).clamp(0.004, 0.1);
            if from.translation.distance(to.translation) > JUMP_METRES_A_SECOND * seconds * scale
                || from.rotation.angle_between(to.rotation) > JUMP_RADIANS_A_SECOND * seconds
                || from.scale.distance(to.scale) > 0.2 * scale
            {
                self.carry(world_from_character * before.inverse());
            }
        }
        for anchor in &mut self.anchors {
            anchor.places = [anchor.places[1], decompose(&animated[anchor.node])];
        }
        // The margin keeps a frame that is meant to fall on a step from falling just before it.
        let step_at = |time_ms: f64| (time_ms / STEP_MS + 1e-3).floor() as i64;
        let due = step_at(now_ms);
        if let Some((last_ms, _)) = last {
            let from_ms = last_ms.max((due - MOST_STEPS) as f64 * STEP_MS);
            for step in step_at(from_ms) + 1..=due {
                let share = (step as f64 * STEP_MS - from_ms) / (now_ms - from_ms);
                self.step(secondary, locals, share.min(1.0) as f32, scale);
            }
        } else {
            self.world_from_node.copy_from_slice(animated);
            self.weights().for_each(|weight| weight.places = [Vec3::NAN; 2]);
            (0..SETTLING_STEPS).for_each(|_| self.step(secondary, locals, 1.0, scale));
        }
        let between = (now_ms / STEP_MS - due as f64).clamp(0.0, 1.0) as f32;
        for ChainNode { node, weight, .. } in &self.links {
            if let Some(Weight { turns: [before, after], .. }) = weight {
                locals.set_rotation(*node, locals.get(*node).rotation * before.lerp(*after, between));
            }
        }
    }

    fn weights(&mut self) -> impl Iterator<Item = &mut Weight> {
        self.links.iter_mut().filter_map(|link| link.weight.as_mut())
    }

    /// Moves all that is remembered, as if it had always been there.
    fn carry(&mut self, after_from_before: Affine3A) {
        for weight in self.weights() {
            weight.places = weight.places.map(|place| after_from_before.transform_point3(place));
        }
        for anchor in &mut self.anchors {
            anchor.places[1] = decompose(&(after_from_before * anchor.places[1].to_affine()));
        }
        self.world_from_node.iter_mut().for_each(|place| *place = after_from_before * *place);
    }

    /// `share` is how far the body has come from the last frame to this one.
    fn step(&mut self, secondary: &Secondary, locals: &Locals, share: f32, scale: f32) {
        for &Anchor { node, places: [before, after] } in &self.anchors {
            let place = before.lerp(&after, share).to_affine();
            self.moves[node] = place * std::mem::replace(&mut self.world_from_node[node], place).inverse();
        }
        for (solid, collider) in self.solids.iter_mut().zip(&secondary.colliders) {
            *solid = collider.solid.transformed(&self.world_from_node[collider.node]);
        }
        for ChainNode { node, parent, weight } in &mut self.links {
            let mut world_from_node = self.world_from_node[*parent] * locals.get(*node).to_affine();
            if let Some(weight) = weight {
                let joint = &secondary.springs[weight.joint];
                if let Some(centre) = joint.centre {
                    weight.places = weight.places.map(|place| self.moves[centre].transform_point3(place));
                }
                weight.swing(joint, &world_from_node, &self.solids, scale);
                world_from_node *= Affine3A::from_quat(weight.turns[1]);
            }
            self.world_from_node[*node] = world_from_node;
        }
    }
}

impl Weight {
    /// One step of Verlet's method. `world_from_node` is the node as animated, on its swung parent.
    fn swing(&mut self, joint: &SpringJoint, world_from_node: &Affine3A, solids: &[Solid], scale: f32) {
        let (pivot, at_rest) = (Vec3::from(world_from_node.translation), world_from_node.transform_vector3(joint.tail));
        let length = at_rest.length();
        let tethered = |place: Vec3| pivot + (place - pivot).try_normalize().map_or(at_rest, |toward| toward * length);
        // A weight without a place, as at first, starts at rest.
        let [before, now] =
            if self.places.iter().all(|it| it.is_finite()) { self.places } else { [pivot + at_rest; 2] };
        let pull = (at_rest * (joint.stiffness / length) + joint.gravity) * scale;
        let mut next = tethered(now + (now - before) * (1.0 - joint.drag) + pull * (STEP_MS / 1000.0) as f32);
        let radius = joint.radius * world_from_node.matrix3.x_axis.length();
        for &collider in joint.colliders.iter() {
            next = solids[collider].push(next, radius).map_or(next, tethered);
        }
        let toward = world_from_node.matrix3.inverse().mul_vec3(next - pivot).try_normalize();
        let turn = toward.zip(joint.tail.try_normalize()).map(|(to, from)| Quat::from_rotation_arc(from, to));
        (self.places, self.turns) = ([now, next], [self.turns[1], turn.unwrap_or(Quat::IDENTITY)]);
    }
}

impl Solid {
    fn transformed(self, by: &Affine3A) -> Solid {
        match self {
            Solid::Capsule { ends, radius, hollow } => Solid::Capsule {
                ends: ends.map(|end| by.transform_point3(end)),
                radius: radius * by.matrix3.x_axis.length(),
                hollow,
            },
            Solid::Plane { point, normal } => Solid::Plane {
                point: by.transform_point3(point),
                normal: by.transform_vector3(normal).normalize_or_zero(),
            },
        }
    }

    /// Where a ball is pushed to, if it touches.
    fn push(&self, centre: Vec3, ball: f32) -> Option<Vec3> {
        match *self {
            Solid::Capsule { ends: [from, to], radius, hollow } => {
                let along = (centre - from).dot(to - from) / from.distance_squared(to).max(1e-12);
                let nearest = from.lerp(to, along.clamp(0.0, 1.0));
                let reach = if hollow { (radius - ball).max(0.0) } else { radius + ball };
                let touches = (centre.distance_squared(nearest) < reach * reach) != hollow;
                touches.then(|| nearest + (centre - nearest).normalize_or(Vec3::Y) * reach)
            }
            Solid::Plane { point, normal } => {
                let depth = ball - (centre - point).dot(normal);
                (depth > 0.0).then(|| centre + normal * depth)
            }
        }
    }
}
