//! Reads VRM's spring bones, their colliders, and its node constraints. An entry that names no node is left out.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec3, vec3};
use pml_motion::{Collider, Constraint, Secondary, Solid, SpringJoint, Tie};
use serde_json::Value;

use super::{
    limits,
    nodes::Nodes,
    values::{index, list, number, vector},
};
use crate::LoadError;

/// VRM 0.x gives the last joint of a chain a tail of this length, in metres.
const LAST_TAIL: f32 = 0.07;

struct Reader<'a> {
    nodes: &'a Nodes,
    secondary: Secondary,
    /// For each group of the file, its colliders.
    groups: Vec<Vec<usize>>,
    /// Of a joint and a collider.
    pairs: u64,
    has_gaps: bool,
}

pub fn read(gltf: &Value, nodes: &Nodes, warnings: &mut Vec<String>) -> Result<Secondary, LoadError> {
    let mut reader = Reader { nodes, secondary: Secondary::default(), groups: Vec::new(), pairs: 0, has_gaps: false };
    match gltf["extensions"].get("VRMC_springBone") {
        Some(springs) => reader.read_springs(springs)?,
        None => reader.read_bone_groups(&gltf["extensions"]["VRM"]["secondaryAnimation"])?,
    }
    reader.read_constraints(list(&gltf["nodes"]))?;
    if reader.has_gaps {
        warnings.push("spring bones, colliders or constraints that name a missing node are left out".into());
    }
    Ok(reader.secondary)
}

impl Reader<'_> {
    /// Exporters write -1, or nothing, for a node that was deleted.
    fn node(&mut self, value: &Value) -> Option<usize> {
        let node = self.nodes.ours_from_file.get(index(value)?).copied();
        self.has_gaps |= node.is_none();
        node
    }

    fn add_collider(&mut self, node: Option<usize>, solid: Option<Solid>) -> Option<usize> {
        self.secondary.colliders.push(Collider { node: node?, solid: solid? });
        Some(self.secondary.colliders.len() - 1)
    }

    fn colliders_of(&mut self, spring: &Value) -> Result<Arc<[usize]>, LoadError> {
        let mut colliders = Vec::new();
        for group in list(&spring["colliderGroups"]).iter().filter_map(|group| self.groups.get(index(group)?)) {
            self.pairs += group.len() as u64;
            limits::COLLISIONS.check(self.pairs)?;
            colliders.extend(group);
        }
        Ok(colliders.into())
    }

    fn add_joint(&mut self, joint: SpringJoint) -> Result<(), LoadError> {
        self.pairs += joint.colliders.len() as u64;
        if joint.tail.length() > 1e-6 {
            self.secondary.springs.push(joint);
        }
        limits::COLLISIONS.check(self.pairs)?;
        limits::SPRINGS.check(self.secondary.springs.len() as u64)
    }

    /// VRM 1.0: each spring lists its joints, and the last is only a tail.
    fn read_springs(&mut self, source: &Value) -> Result<(), LoadError> {
        let mut colliders = Vec::new();
        for collider in list(&source["colliders"]) {
            let extended = collider["extensions"]["VRMC_springBone_extended_collider"].get("shape");
            let node = self.node(&collider["node"]);
            colliders.push(self.add_collider(node, solid(extended.unwrap_or(&collider["shape"]))));
        }
        let members =
            |group: &Value| list(&group["colliders"]).iter().filter_map(|it| *colliders.get(index(it)?)?).collect();
        self.groups = list(&source["colliderGroups"]).iter().map(members).collect();
        for spring in list(&source["springs"]) {
            let (centre, colliders) = (self.node(&spring["center"]), self.colliders_of(spring)?);
            for pair in list(&spring["joints"]).windows(2) {
                let (Some(node), Some(next)) = (self.node(&pair[0]["node"]), self.node(&pair[1]["node"])) else {
                    continue;
                };
                let down = vector(&pair[0]["gravityDir"]).unwrap_or(Vec3::NEG_Y);
                let tail = self.seen_from(node, self.position(next));
                self.add_joint(SpringJoint { node, tail, centre, ..joint(&pair[0], "stiffness", down, &colliders) })?;
            }
        }
        Ok(())
    }

    /// VRM 0.x: each group lists roots, below which everything swings. Its vectors are Unity's, with Z mirrored.
    fn read_bone_groups(&mut self, source: &Value) -> Result<(), LoadError> {
        let unity = |it: &Value| Some(vec3(number(&it["x"])?, number(&it["y"])?, -number(&it["z"])?));
        for group in list(&source["colliderGroups"]) {
            let node = self.node(&group["node"]);
            let spheres = list(&group["colliders"]).iter().filter_map(|it| {
                let ends = [unity(&it["offset"]).unwrap_or_default(); 2];
                self.add_collider(
                    node,
                    Some(Solid::Capsule { ends, radius: amount(&it["radius"], 0.0), hollow: false }),
                )
            });
            let spheres = spheres.collect();
            self.groups.push(spheres);
        }
        let nodes = &self.nodes.skeleton.nodes;
        let mut is_taken = vec![false; nodes.len()];
        for group in list(&source["boneGroups"]) {
            // The model faces -Z, and is turned round on stage.
            let down = unity(&group["gravityDir"]).map_or(Vec3::NEG_Y, |it| it * vec3(-1.0, 1.0, -1.0));
            // The format spells it so.
            let settings = joint(group, "stiffiness", down, &self.colliders_of(group)?);
            let centre = self.node(&group["center"]);
            for root in list(&group["bones"]) {
                let Some(root) = self.node(root).filter(|&root| !is_taken[root]) else { continue };
                let below = (root + 1..nodes.len()).take_while(|&node| nodes[node].parent >= Some(root));
                for node in [root].into_iter().chain(below) {
                    if std::mem::replace(&mut is_taken[node], true) {
                        continue;
                    }
                    let (here, parent) = (self.position(node), self.position(nodes[node].parent.unwrap_or(node)));
                    let has_child = nodes.get(node + 1).is_some_and(|next| next.parent == Some(node));
                    let onward = here + (here - parent).normalize_or_zero() * LAST_TAIL;
                    let tail = self.seen_from(node, if has_child { self.position(node + 1) } else { onward });
                    self.add_joint(SpringJoint { node, tail, centre, ..settings.clone() })?;
                }
            }
        }
        Ok(())
    }

    fn position(&self, node: usize) -> Vec3 {
        self.nodes.model_from_node[node].translation.into()
    }

    fn seen_from(&self, node: usize, point: Vec3) -> Vec3 {
        self.nodes.model_from_node[node].inverse().transform_point3(point)
    }

    fn read_constraints(&mut self, sources: &[Value]) -> Result<(), LoadError> {
        let mut waiting = Vec::new();
        for (source, &node) in sources.iter().zip(&self.nodes.ours_from_file) {
            let Some((tie, it)) = tie(&source["extensions"]["VRMC_node_constraint"]["constraint"]) else { continue };
            let weight = amount(&it["weight"], 1.0).min(1.0);
            waiting.extend(self.node(&it["source"]).map(|source| Constraint { node, source, tie, weight }));
        }
        limits::CONSTRAINTS.check(waiting.len() as u64)?;
        waiting.sort_by_key(|it| it.node);

        // A constraint follows those that move its source or itself. In a cycle, the first in the skeleton goes first.
        let nodes = &self.nodes.skeleton.nodes;
        let line = |node: Option<usize>| std::iter::successors(node, |&node| nodes[node].parent);
        let place: HashMap<usize, usize> = waiting.iter().enumerate().map(|(place, it)| (it.node, place)).collect();
        let mut is_seen = vec![false; waiting.len()];
        let mut stack: Vec<(usize, bool)> = (0..waiting.len()).rev().map(|place| (place, false)).collect();
        while let Some((next, is_ready)) = stack.pop() {
            let it = waiting[next];
            if is_ready {
                self.secondary.constraints.push(it);
            } else if !std::mem::replace(&mut is_seen[next], true) {
                stack.push((next, true));
                let movers = line(Some(it.source)).chain(line(nodes[it.node].parent));
                stack.extend(movers.filter_map(|node| Some((*place.get(&node)?, false))));
            }
        }
        Ok(())
    }
}

fn amount(value: &Value, usual: f32) -> f32 {
    number(value).unwrap_or(usual).clamp(0.0, 1000.0)
}

/// With its settings, but no place yet.
fn joint(source: &Value, stiffness: &str, down: Vec3, colliders: &Arc<[usize]>) -> SpringJoint {
    SpringJoint {
        node: 0,
        tail: Vec3::ZERO,
        stiffness: amount(&source[stiffness], 1.0),
        gravity: down.normalize_or_zero() * amount(&source["gravityPower"], 0.0),
        drag: amount(&source["dragForce"], 0.5).min(1.0),
        radius: amount(&source["hitRadius"], 0.0),
        centre: None,
        colliders: colliders.clone(),
    }
}

fn solid(shape: &Value) -> Option<Solid> {
    let point = |it: &Value| vector(it).unwrap_or_default();
    if let Some(plane) = shape.get("plane") {
        return Some(Solid::Plane {
            point: point(&plane["offset"]),
            normal: vector(&plane["normal"]).unwrap_or(Vec3::Z),
        });
    }
    let (it, end) = shape.get("capsule").map(|it| (it, "tail")).or(shape.get("sphere").map(|it| (it, "offset")))?;
    let ends = [point(&it["offset"]), point(&it[end])];
    Some(Solid::Capsule { ends, radius: amount(&it["radius"], 0.0), hollow: it["inside"] == true })
}

/// With the object that holds its source and weight.
fn tie(constraint: &Value) -> Option<(Tie, &Value)> {
    let axis = |name: &Value| {
        let name = name.as_str()?;
        let axis = Vec3::AXES[['X', 'Y', 'Z'].iter().position(|&letter| name.ends_with(letter))?];
        Some(if name.starts_with("Negative") { -axis } else { axis })
    };
    match (constraint.get("roll"), constraint.get("aim")) {
        (Some(roll), _) => Some((Tie::Roll(axis(&roll["rollAxis"])?), roll)),
        (_, Some(aim)) => Some((Tie::Aim(axis(&aim["aimAxis"])?), aim)),
        _ => Some((Tie::Rotation, constraint.get("rotation")?)),
    }
}
