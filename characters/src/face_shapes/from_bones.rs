//! Blinks, brows and smiles for a face that is rigged with bones. Lengths are in the face's space.

use glam::{Quat, Vec3, vec3};
use pml_motion::FaceUnit::{self, *};
use pml_motion::curve::smoothstep;
use pml_motion::{Bone, Side};

use super::{Face, Move, swing};
use crate::humanoid::Name;

/// Words in the names of the bones of each part.
const LIDS: &[&str] = &["lid", "eyeblink", "orbicularis"];
const BROWS: &[&str] = &["brow"];
const CHEEKS: &[&str] = &["cheek"];
const CORNERS: &[&str] = &["lipcorner", "cornerlip", "mouthcorner", "cornermouth", "lipscorner"];
const AROUND_MOUTH: &[&str] = &["lip", "mouth", "cheek", "zygomatic", "nasolabial", "caninus"];

/// The left and the right shape, and how far each moves its skin outward, up and forward.
const OF_CORNERS: [([FaceUnit; 2], Vec3); 4] = [
    ([MouthSmileLeft, MouthSmileRight], vec3(0.11, 0.13, -0.06)),
    ([MouthFrownLeft, MouthFrownRight], vec3(0.01, -0.1, 0.0)),
    ([MouthStretchLeft, MouthStretchRight], vec3(0.1, -0.03, -0.04)),
    ([MouthPucker, MouthPucker], vec3(-0.13, 0.0, 0.1)),
];

/// Those that the face `lacks`, and has bones for.
pub fn shapes(face: &Face, lacks: impl Fn(FaceUnit) -> bool) -> Vec<(FaceUnit, Vec<Move>)> {
    let mut shapes: Vec<(FaceUnit, Vec<Move>)> = Vec::new();
    let mut add = |unit, moves: &mut dyn Iterator<Item = Move>| match shapes.iter_mut().find(|it| it.0 == unit) {
        Some((_, other_side)) => other_side.extend(moves),
        None if lacks(unit) => shapes.push((unit, moves.collect())),
        None => {}
    };
    let [brows, cheeks, lids, mouth] =
        [BROWS, CHEEKS, LIDS, AROUND_MOUTH].map(|words| face.skin_of(&face.bones(words)));
    for (index, side) in Side::BOTH.into_iter().enumerate() {
        let shifted = |skin, by: Vec3, share: fn(f32) -> f32| {
            face.on_side(skin, side).map(move |(vertex, weight)| {
                let point = face.points[vertex];
                (vertex, by * vec3(side.sign(), 1.0, 1.0) * weight * share(point.x.abs()), Quat::IDENTITY)
            })
        };
        let (inner, outer) = (|x| 1.0 - smoothstep(x / 0.9), |x| smoothstep(x / 0.7));
        add(BrowInnerUp, &mut shifted(&brows, Vec3::Y * 0.15, inner));
        add([BrowOuterUpLeft, BrowOuterUpRight][index], &mut shifted(&brows, Vec3::Y * 0.11, outer));
        add(
            [BrowDownLeft, BrowDownRight][index],
            &mut shifted(&brows, vec3(-0.03, -0.09, 0.0), |x| (1.2 - 0.7 * x).min(1.0)),
        );
        add([CheekSquintLeft, CheekSquintRight][index], &mut shifted(&cheeks, vec3(0.0, 0.04, 0.02), |_| 1.0));
        add([EyeBlinkLeft, EyeBlinkRight][index], &mut face.blink(&lids, side).into_iter());

        let is_on_side = |place: &Vec3| place.x * side.sign() > 0.0;
        let Some(corner) = face.bones(CORNERS).into_iter().map(|bone| face.middle_of(bone)).find(is_on_side) else {
            continue;
        };
        for (units, by) in OF_CORNERS {
            // A corner's own bone holds too little skin for a smile.
            let near = |(vertex, weight): (usize, f32)| {
                let point = face.points[vertex];
                let share = (2.0 * weight).min(1.0) * (1.0 - smoothstep(point.distance(corner) / 0.65));
                let by = by * vec3(side.sign() * (point.x / corner.x).min(1.0), 1.0, 1.0);
                (share > 0.0).then_some((
                    vertex,
                    by * share * smoothstep(point.x / corner.x * 0.7 + 0.3),
                    Quat::IDENTITY,
                ))
            };
            add(units[index], &mut face.on_side(&mouth, side).filter_map(near));
        }
    }
    shapes.iter_mut().for_each(|(_, moves)| moves.sort_by_key(|it| it.0));
    shapes
}

/// Vertices, each with its weight.
type Skin = Vec<(usize, f32)>;

impl Face<'_> {
    /// The nodes of the head that have one of these words in their names.
    fn bones(&self, words: &[&str]) -> Vec<usize> {
        let is_in_head =
            |node| self.rig.bone(node).is_none() && matches!(self.rig.owner(node), Some(Bone::Head | Bone::Jaw));
        let is_named = |node: usize| {
            let stem = Name::parse(&self.armature.skeleton.nodes[node].name).stem;
            words.iter().any(|word| stem.contains(word))
        };
        (0..self.face_from_node.len()).filter(|&node| is_in_head(node) && is_named(node)).take(256).collect()
    }

    /// A mesh that hangs from a node whole, as a pair of brows may, counts too.
    fn skin_of(&self, bones: &[usize]) -> Skin {
        let is_theirs = Vec::from_iter(self.geometry.joints.iter().map(|joint| bones.contains(&joint.node)));
        let weight = |vertex: &crate::Vertex| {
            vertex.joints.iter().zip(vertex.weights).filter(|it| is_theirs[usize::from(*it.0)]).map(|it| it.1).sum()
        };
        let vertices = self.geometry.vertices.iter().filter(|_| !bones.is_empty());
        vertices.map(weight).enumerate().filter(|&(_, weight): &(_, f32)| weight > 0.0).collect()
    }

    fn on_side(&self, skin: &[(usize, f32)], side: Side) -> impl Iterator<Item = (usize, f32)> {
        skin.iter().copied().filter(move |it| (self.points[it.0].x >= 0.0) == (side == Side::Left))
    }

    /// Of its skin: a bone itself may lie deep in the head.
    fn middle_of(&self, bone: usize) -> Vec3 {
        let skin = self.skin_of(&[bone]);
        let sum: Vec3 = skin.iter().map(|&(vertex, weight)| self.points[vertex] * weight * weight).sum();
        sum / skin.iter().map(|it| it.1 * it.1).sum::<f32>()
    }

    /// The upper lid turns about the eye until its edge meets the lower one's.
    fn blink(&self, lids: &Skin, side: Side) -> Vec<Move> {
        let pivot = Vec3::X * 0.5 * side.sign();
        let elevation = |point: Vec3| point.y.atan2(point.z);
        let own = self.bones(LIDS).into_iter().filter(|_| !lids.is_empty()).map(|bone| (bone, self.middle_of(bone)));
        let own = Vec::from_iter(own.filter(|(_, middle)| middle.x * side.sign() > 0.0));
        let heights = || own.iter().map(|(_, middle)| middle.y);
        let (top, bottom) = (heights().fold(f32::MIN, f32::max), heights().fold(f32::MAX, f32::min));
        let border = if top - bottom > 0.08 { top.midpoint(bottom) } else { f32::MIN };
        let [upper, lower] = [true, false].map(|is_upper| {
            self.skin_of(&Vec::from_iter(own.iter().filter(|it| (it.1.y > border) == is_upper).map(|it| it.0)))
        });
        let heaviest = |skin: &Skin| skin.iter().map(|it| it.1).fold(0.0, f32::max);
        let edge = |skin: &Skin, pick: fn(f32, f32) -> f32| {
            let least = 0.8 * heaviest(skin);
            let held = skin.iter().filter(|it| it.1 > least).map(|it| self.points[it.0]);
            held.filter(|point| (point.x - pivot.x).abs() < 0.08).map(elevation).reduce(pick)
        };
        let gap = edge(&upper, f32::min).unwrap_or(0.35) - edge(&lower, f32::max).unwrap_or(-0.4);
        let radians = (1.1 * gap).clamp(0.5, 1.1) / heaviest(&upper);
        upper.iter().map(|&(vertex, weight)| swing(vertex, self.points[vertex], pivot, radians * weight)).collect()
    }
}
