//! Busts, heads and other figures that lack limbs. Each gets the joints of an average body for what it lacks, so that it
//! moves as that part of a whole person would.

use glam::{Mat3, Vec3};
use pml_motion::{Body, Bone, Side};

use super::Anatomy;
use super::tree::{Tree, cheapest};
use crate::load::finish::bounds;

/// With its hair, in metres.
const HEAD_WIDTH: f32 = 0.175;

/// An average body, laid over a model so that their heads' joints meet.
pub struct Template {
    /// In model space.
    pub head: Vec3,
    /// The figure's left, up and forward.
    pub axes: Mat3,
    /// Units of the model in one of the average body's metres.
    pub scale: f32,
    body: Body,
}

impl Template {
    /// `across` is any line from the figure's right to its left. Up is Y, as glTF asks.
    pub fn new(head: Vec3, across: Vec3, scale: f32) -> Template {
        let is_along_z = across.z.abs() > across.x.abs();
        let left = if is_along_z { Vec3::Z * across.z.signum() } else { Vec3::X * across.x.signum() };
        Template { head, axes: Mat3::from_cols(left, Vec3::Y, left.cross(Vec3::Y)), scale, body: Body::average() }
    }

    fn place(&self, bone: Bone) -> Vec3 {
        self.head + self.axes * (self.body.joints[bone] - self.body.joints[Bone::Head]) * self.scale
    }

    /// Where a point of the model lies on the average body.
    pub fn on_body(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * (point - self.head) / self.scale + self.body.joints[Bone::Head]
    }

    /// Adds the jaw and the eyes, and places for the required bones that are lacking. A hand without an arm gets one too.
    pub fn complete(&self, tree: &Tree, head: usize, mut bones: super::Found) -> Anatomy {
        let upward = Vec3::Y * self.head.distance(self.place(Bone::LeftFoot));
        bones.extend(tree.face_bones(head, self.head, upward, self.axes.z_axis));
        let has = |bone| bones.iter().any(|it| it.0 == bone);
        let is_loose = |bone| Side::BOTH.into_iter().any(|side| bone == side.hand() && !has(side.lower_arm()));
        let lacking = Bone::ALL.into_iter().filter(|&bone| bone.is_required() && !has(bone) || is_loose(bone));
        Anatomy { places: lacking.map(|bone| (bone, self.place(bone))).collect(), bones }
    }
}

impl Tree {
    /// A skinned figure whose head is named as one. `skin` is its vertices at rest, each with its node.
    pub fn bust(&self, skin: &[(Vec3, usize)], has_face_morphs: bool) -> Option<Anatomy> {
        let head = self.named(None, &["head"]).filter(|&head| self.nodes[head].moves_skin)?;
        let (arms, legs) = (Side::BOTH.map(|side| self.arm(side)), Side::BOTH.map(|side| self.leg(side)));
        let hands = Side::BOTH.map(|side| self.named(Some(side), &["hand"]).filter(|&it| self.nodes[it].moves_skin));
        let eyes = Side::BOTH.map(|side| self.named(Some(side), &["eye", "eyeball"]));
        let across = [eyes, arms.map(|it| it.map(|it| it[0])), legs.map(|it| it.map(|it| it[0]))]
            .into_iter()
            .find_map(|[left, right]| Some(self.place(left?) - self.place(right?)));
        let mut template = Template::new(self.place(head), across.unwrap_or(Vec3::X), 1.0);

        let (in_head, in_limb) =
            (self.subtrees([head]), self.subtrees(arms.iter().chain(&legs).flatten().map(|it| it[0])));
        let in_hand = self.subtrees(hands.into_iter().flatten());
        let skull = skin.iter().filter(|(point, node)| in_head[*node] && point.y > template.head.y);
        let [low, high] = bounds(skull.map(|(point, _)| template.on_body(*point)))?;
        let length = |&[root, middle, end]: &[usize; 3]| self.distance(root, middle) + self.distance(middle, end);
        let by_arm = arms.iter().flatten().next().map(|arm| length(arm) / template.body.arm_length());
        let by_leg = legs.iter().flatten().next().map(|leg| length(leg) / template.body.leg_length());
        template.scale =
            Some(by_leg.or(by_arm).unwrap_or((high.x - low.x) / HEAD_WIDTH)).filter(|it| it.is_normal())?;

        // An animal reaches further, and so does a person whose limbs have merely gone unrecognised.
        let trunk = skin.iter().filter(|(_, node)| !in_head[*node] && !in_limb[*node] && !in_hand[*node]);
        let is_in_trunk = |point: Vec3| point.x.abs() < 0.42 && point.z.abs() < 0.35 && (0.5..1.8).contains(&point.y);
        let (inside, all) =
            trunk.fold((0, 0), |sum, it| (sum.0 + usize::from(is_in_trunk(template.on_body(it.0))), sum.1 + 1));
        let is_person = has_face_morphs || [eyes, hands].iter().flatten().any(Option::is_some) || by_leg.is_some();
        if 100 * inside < 97 * all || !is_person {
            return None;
        }

        let mut bones = self.trunk_under(head, &template);
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            match (arms[index], hands[index]) {
                (Some(arm), _) => bones.extend(self.arm_bones(side, arm, head)),
                (None, Some(hand)) => {
                    bones.extend(self.hand_bones(side, self.nodes[hand].parent.unwrap_or(hand), hand))
                }
                (None, None) => {}
            }
            bones.extend(legs[index].into_iter().flat_map(|leg| self.leg_bones(side, leg, template.axes.z_axis)));
        }
        Some(template.complete(self, head, bones))
    }

    /// A bust's "hips" may be in its chest, so its bones go by their heights and not by their names.
    fn trunk_under(&self, head: usize, template: &Template) -> super::Found {
        let mut chain: Vec<usize> = self.ancestors(head).filter(|&node| self.nodes[node].is_joint).collect();
        let neck = chain.iter().rposition(|&node| self.name(node).stem.contains("neck"));
        let mut bones = vec![(Bone::Head, head)];
        bones.extend(neck.and_then(|at| chain.drain(..=at).next_back()).map(|neck| (Bone::Neck, neck)));
        for bone in [Bone::UpperChest, Bone::Chest, Bone::Spine, Bone::Hips] {
            let off = |&at: &usize| self.place(chain[at]).distance(template.place(bone)) / template.scale;
            if let Some(at) = cheapest(0..chain.len(), off).filter(|at| off(at) < 0.07) {
                bones.extend(chain.drain(..=at).next_back().map(|node| (bone, node)));
            }
        }
        bones
    }
}
