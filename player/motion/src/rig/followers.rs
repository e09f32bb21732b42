//! Nodes that must move with a bone in a way that their parents do not give them: twist bones, and the parts that a
//! rigging tool held on by constraints, which no export keeps.

use glam::{Affine3A, Quat, Vec3};

use crate::pose::canonical;
use crate::{Bone, Joints, PerBone, Side, Skeleton};

#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub bone: Bone,
    /// A bone, and the share of its twist against its parent that is added.
    twist: Option<(Bone, f32)>,
}

impl Tie {
    pub fn to(bone: Bone) -> Tie {
        Tie { bone, twist: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Follower {
    pub tie: Tie,
    pub bone_from_node: Affine3A,
}

impl Follower {
    /// Gives `character_from_node`.
    pub fn place(&self, joints: &Joints) -> Affine3A {
        let mut rotation = joints.rotations[self.tie.bone];
        if let Some((bone, share)) = self.tie.twist {
            let parent = joints.rotations[bone.parent().unwrap_or(bone)];
            let turn = canonical(bone, parent.inverse() * joints.rotations[bone]);
            rotation *= Quat::from_rotation_x(share * 2.0 * turn.x.atan2(turn.w));
        }
        Affine3A::from_rotation_translation(rotation, joints.positions[self.tie.bone]) * self.bone_from_node
    }
}

/// For each node, what it follows. All places are at rest in character space; `skin` has each point's node.
pub(super) fn find(
    skeleton: &Skeleton,
    bone_of_node: &[Option<Bone>],
    joints: &PerBone<Option<Vec3>>,
    character_from_node: &[Affine3A],
    skin: impl Iterator<Item = (Vec3, usize)>,
) -> Vec<Option<Tie>> {
    let count = skeleton.nodes.len();
    let mut sums = vec![(Vec3::ZERO, 0.0); count];
    for (point, node) in skin.filter(|&(_, node)| node < count) {
        sums[node] = (sums[node].0 + point, sums[node].1 + 1.0);
    }
    // The nearest bones above and below each node.
    let (mut above, mut below) = (bone_of_node.to_vec(), bone_of_node.to_vec());
    let links = || skeleton.nodes.iter().enumerate().filter_map(|(node, it)| Some((node, it.parent?)));
    links().for_each(|(node, parent)| above[node] = above[node].or(above[parent]));
    links().rev().for_each(|(node, parent)| below[parent] = below[parent].or(below[node]));

    let tie = |node: usize| {
        let (origin, (sum, points)) = (Vec3::from(character_from_node[node].translation), sums[node]);
        let middle = if points > 0.0 { sum / points } else { origin };
        let name = skeleton.nodes[node].name.to_lowercase();
        let is_named = name.contains("twist") || name.contains("roll");
        let twisting = Side::BOTH.into_iter().find_map(|side| {
            let is_split_forearm = above[node] == Some(side.lower_arm()) && below[node] == Some(side.hand());
            (is_named || is_split_forearm).then(|| twist(joints, side, origin, middle))?
        });
        let is_loose = above[node].is_none() && (below[node].is_none() || points > 0.0);
        twisting.or_else(|| is_loose.then(|| nearest_bone(joints, middle))?.map(Tie::to))
    };
    (0..count).map(|node| bone_of_node[node].is_none().then(|| tie(node))?).collect()
}

/// How far along the line from `from` to `to` a point is, and how far off it, both in lengths of the line.
fn beside(point: Vec3, from: Vec3, to: Vec3) -> (f32, f32) {
    let along = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
    (along, point.distance(from.lerp(to, along)) / from.distance(to).max(1e-6))
}

/// Skin near the wrist turns with the hand, and skin near the shoulder stays behind the arm.
fn twist(joints: &PerBone<Option<Vec3>>, side: Side, origin: Vec3, middle: Vec3) -> Option<Tie> {
    let (shoulder, elbow, wrist) = (joints[side.upper_arm()]?, joints[side.lower_arm()]?, joints[side.hand()]?);
    let (upper, lower) = (beside(middle, shoulder, elbow), beside(middle, elbow, wrist));
    if beside(origin, shoulder, elbow).1.min(beside(origin, elbow, wrist).1) > 0.15 {
        return None;
    }
    Some(if upper.1 + 1e-3 < lower.1 {
        Tie { bone: side.upper_arm(), twist: Some((side.upper_arm(), -0.85 * (1.0 - upper.0 / 0.8).max(0.0))) }
    } else {
        Tie { bone: side.lower_arm(), twist: Some((side.hand(), lower.0)) }
    })
}

/// `None` for what lies on the floor, or well away from the body.
fn nearest_bone(joints: &PerBone<Option<Vec3>>, point: Vec3) -> Option<Bone> {
    let (head, ankle) = (joints[Bone::Head]?, joints[Bone::LeftFoot]?);
    let is_main = |bone: &Bone| !bone.is_finger() && bone.parent() != Some(Bone::Head);
    let distances = Bone::ALL.into_iter().filter(is_main).filter_map(|bone| {
        let from = joints[bone]?;
        let mut chain =
            std::iter::successors(Some(bone), |&it| Bone::ALL.into_iter().find(|child| child.parent() == Some(it)));
        let next = chain.by_ref().skip(1).find_map(|child| joints[child]).unwrap_or(from);
        let to = if bone == Bone::Head { from + Vec3::Y * 0.12 * head.y } else { next };
        Some((bone, point.distance(from.lerp(to, beside(point, from, to).0))))
    });
    let (bone, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
    (distance < 0.2 * head.y && point.y > ankle.y).then_some(bone)
}
