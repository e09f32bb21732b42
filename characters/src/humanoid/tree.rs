//! A model's nodes as the searches see them: name, place, and the skin that each moves.

use glam::Vec3;
use pml_motion::Skeleton;

use super::name::Name;
use crate::Geometry;

/// Parents come first. Places are at rest, in model space.
pub struct Tree {
    pub nodes: Vec<Node>,
    pub has_skin: bool,
}

pub struct Node {
    pub name: Name,
    pub parent: Option<usize>,
    /// Those that are joints.
    pub children: Vec<usize>,
    pub place: Vec3,
    /// Whether it or a descendant is in a skin or has a mesh. All are, in a model without geometry.
    pub is_joint: bool,
    /// Whether it or a descendant has any weight, which the markers at the ends of limbs have not.
    pub moves_skin: bool,
    /// Whether it is no joint and hangs from none that has skin, as the node of a skinned mesh does not.
    pub is_apart: bool,
    /// The lowest and highest corner of the vertices that follow it most.
    pub bounds: Option<[Vec3; 2]>,
}

/// What either search must find. Each limb is its upper bone, its lower bone and its end; the left comes first.
#[derive(Clone, Copy)]
pub struct Limbs {
    pub head: usize,
    pub arms: [[usize; 3]; 2],
    pub legs: [[usize; 3]; 2],
}

impl Tree {
    pub fn new(skeleton: &Skeleton, geometry: &Geometry, at_rest: &[Vec3]) -> Tree {
        let has_skin = !at_rest.is_empty();
        let names = Name::parse_all(&Vec::from_iter(skeleton.nodes.iter().map(|node| node.name.as_str())));
        let described = skeleton.nodes.iter().zip(names).zip(skeleton.rest_matrices());
        let mut nodes = Vec::from_iter(described.map(|((node, name), model_from_node)| Node {
            name,
            parent: node.parent,
            children: Vec::new(),
            place: model_from_node.translation.into(),
            is_joint: !has_skin,
            moves_skin: !has_skin,
            is_apart: false,
            bounds: None,
        }));
        geometry.joints.iter().for_each(|joint| nodes[joint.node].is_joint = true);
        for (index, (vertex, &place)) in geometry.vertices.iter().zip(at_rest).enumerate() {
            for (joint, _) in vertex.joints.into_iter().zip(vertex.weights).filter(|&(_, weight)| weight > 0.0) {
                nodes[geometry.joints[usize::from(joint)].node].moves_skin = true;
            }
            let [low, high] = nodes[geometry.node_of(index)].bounds.get_or_insert([place; 2]);
            (*low, *high) = (low.min(place), high.max(place));
        }
        for node in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[node].parent.filter(|_| nodes[node].is_joint) {
                nodes[parent].is_joint = true;
                nodes[parent].moves_skin |= nodes[node].moves_skin;
                nodes[parent].children.push(node);
            }
        }
        for node in 0..nodes.len() {
            let hangs_from_skin = nodes[node]
                .parent
                .is_some_and(|it| nodes[it].bounds.is_some() || !nodes[it].is_apart && !nodes[it].is_joint);
            nodes[node].is_apart = !nodes[node].is_joint && !hangs_from_skin;
        }
        Tree { nodes, has_skin }
    }

    pub fn place(&self, node: usize) -> Vec3 {
        self.nodes[node].place
    }

    pub fn name(&self, node: usize) -> &Name {
        &self.nodes[node].name
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.place(a).distance(self.place(b))
    }

    pub fn between(&self, [a, b]: [usize; 2]) -> Vec3 {
        self.place(a).midpoint(self.place(b))
    }

    /// The nearest first.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent)
    }

    /// Whether `node` is `top` or descends from it.
    pub fn is_under(&self, node: usize, top: usize) -> bool {
        node == top || self.ancestors(node).take_while(|&above| above >= top).any(|above| above == top)
    }

    /// For each node, whether it is one of `tops` or descends from one.
    pub fn subtrees(&self, tops: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        tops.into_iter().for_each(|top| inside[top] = true);
        for (index, node) in self.nodes.iter().enumerate() {
            inside[index] |= node.parent.is_some_and(|parent| inside[parent]);
        }
        inside
    }

    /// The descendants of `top`, parents first.
    pub fn below(&self, top: usize) -> impl Iterator<Item = usize> {
        let inside = self.subtrees([top]);
        (top + 1..self.nodes.len()).filter(move |&node| inside[node])
    }

    /// How far the feet reach along the unit `direction`, less how far against it, in lengths of a leg.
    pub(crate) fn feet_point(&self, legs: [[usize; 3]; 2], direction: Vec3) -> f32 {
        let of_leg = |[hip, _, foot]: [usize; 3]| {
            let parts = self.below(foot).chain([foot]).map(|node| &self.nodes[node]).filter(|node| node.is_joint);
            let points = parts.flat_map(|node| node.bounds.unwrap_or([node.place; 2]));
            let reaches = points.map(|point| (point - self.place(foot)).dot(direction));
            let (back, ahead) = reaches.fold((0.0_f32, 0.0_f32), |(back, ahead), it| (back.min(it), ahead.max(it)));
            (ahead + back) / self.distance(hip, foot)
        };
        of_leg(legs[0]).midpoint(of_leg(legs[1]))
    }
}

impl Limbs {
    /// From between the feet to the head.
    pub(crate) fn upward(&self, tree: &Tree) -> Vec3 {
        tree.place(self.head) - tree.between(self.legs.map(|leg| leg[2]))
    }

    /// A unit vector.
    pub fn forward(&self, tree: &Tree) -> Vec3 {
        (tree.place(self.arms[0][0]) - tree.place(self.arms[1][0])).cross(self.upward(tree)).normalize_or_zero()
    }

    pub(crate) fn with_sides_swapped(self) -> Limbs {
        Limbs { arms: [self.arms[1], self.arms[0]], legs: [self.legs[1], self.legs[0]], ..self }
    }
}

/// The item with the least `cost`; the first of equals.
pub fn cheapest<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(&item), item)).filter(|(cost, _)| cost.is_finite());
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
