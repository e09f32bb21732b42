//! Finds a hand's fingers: by their names, or else by how they fan out.

use glam::Vec3;
use pml_motion::Side;

use super::name::Name;
use super::tree::{Tree, cheapest};

/// From the thumb to the little finger, each with its joints from the hand outward.
type Fingers = [Vec<usize>; 5];

const NAMES: [&[&str]; 5] =
    [&["thumb"], &["index", "pointer"], &["mid"], &["ring"], &["pinky", "pinkie", "little", "small"]];

impl Tree {
    /// `forearm` holds `hand`, and some rigs hang fingers beside the hand.
    pub fn fingers(&self, side: Side, forearm: usize, hand: usize) -> Fingers {
        let mut nodes: Vec<usize> = self.below(hand).collect();
        let is_beside = |&node: &usize| self.name(node).side == Some(side) && !self.is_under(node, hand);
        nodes.extend(self.below(forearm).filter(is_beside));
        nodes.retain(|&node| !self.name(node).helper);
        let number =
            |name: &Name| name.digits.bytes().next().filter(|_| name.stem == "finger").map(|digit| digit - b'0');
        // 3ds Max counts from 0, and others from 1.
        let first = nodes.iter().filter_map(|&node| number(self.name(node))).min().unwrap_or(0).min(1);
        let named: Fingers = std::array::from_fn(|finger| {
            let belongs = |name: &Name| {
                let in_palm = finger > 0 && ["carpal", "palm", "inhand"].iter().any(|word| name.stem.contains(word));
                let is_named = NAMES[finger].iter().any(|word| name.stem.contains(word));
                !in_palm && (is_named || number(name) == Some(first + finger as u8))
            };
            let mut joints: Vec<usize> = Vec::new();
            for &node in nodes.iter().filter(|&&node| belongs(self.name(node))) {
                if joints.last().is_none_or(|&last| self.is_under(node, last)) {
                    joints.push(node);
                }
            }
            self.without_palm(hand, finger, joints)
        });
        let count = |fingers: &Fingers| fingers.iter().filter(|joints| !joints.is_empty()).count();
        if count(&named) > 1 {
            return named;
        }
        self.fingers_by_shape(hand).filter(|found| count(found) > count(&named)).unwrap_or(named)
    }

    /// A bone in the palm starts nearer to the wrist than it is long.
    fn without_palm(&self, hand: usize, finger: usize, mut joints: Vec<usize>) -> Vec<usize> {
        if finger > 0 && joints.len() > 3 && self.distance(hand, joints[0]) < self.distance(joints[0], joints[1]) {
            joints.remove(0);
        }
        joints
    }

    fn fingers_by_shape(&self, hand: usize) -> Option<Fingers> {
        let is_tip = |&node: &usize| self.nodes[node].is_joint && self.nodes[node].children.is_empty();
        let chain = |tip: usize| {
            let own = self.ancestors(tip).take_while(|&node| node != hand && self.nodes[node].children.len() == 1);
            let mut joints: Vec<usize> = std::iter::once(tip).chain(own).collect();
            joints.reverse();
            joints
        };
        let mut chains: Vec<Vec<usize>> =
            self.below(hand).filter(is_tip).map(chain).filter(|it| it.len() > 1).collect();
        if !(2..=5).contains(&chains.len()) {
            return None;
        }
        // The thumb points furthest from the way that the hand does, and is short.
        let reach = |joints: &[usize]| self.place(joints[joints.len() - 1]) - self.place(hand);
        let along = chains.iter().map(|joints| reach(joints)).sum::<Vec3>().try_normalize()?;
        let thumb = cheapest(0..chains.len(), |&at| {
            reach(&chains[at]).dot(along) - reach(&chains[at]).reject_from_normalized(along).length()
        })?;
        let thumb = chains.remove(thumb);
        let toward_thumb = reach(&thumb).reject_from_normalized(along);
        let mut chains: Vec<_> = chains.into_iter().map(|joints| self.without_palm(hand, 1, joints)).collect();
        chains.sort_by(|a, b| self.place(b[0]).dot(toward_thumb).total_cmp(&self.place(a[0]).dot(toward_thumb)));
        let mut all = std::iter::once(thumb).chain(chains);
        Some(std::array::from_fn(|_| all.next().unwrap_or_default()))
    }
}
