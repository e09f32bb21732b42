//! From the head and the limbs to every bone that a model has.

use glam::Vec3;
use pml_motion::{Bone, Side};

use super::Found;
use super::tree::{Limbs, Tree, cheapest};

const HIPS: &[&str] = &["hips", "hip", "pelvis"];

struct Head {
    node: usize,
    place: Vec3,
    upward: Vec3,
    forward: Vec3,
}

impl Tree {
    /// The error names what is missing.
    pub fn complete(&self, limbs: &Limbs) -> Result<Found, &'static str> {
        let mut found = self.trunk(limbs).ok_or("spine")?;
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            found.extend(self.arm_bones(side, limbs.arms[index], limbs.arms[1 - index][0]));
            found.extend(self.leg_bones(side, limbs.legs[index], limbs.forward(self)));
        }
        found.extend(self.face_bones(limbs.head, self.place(limbs.head), limbs.upward(self), limbs.forward(self)));
        Ok(found)
    }

    /// `apart` is a node that the trunk carries and this shoulder does not.
    pub fn arm_bones(&self, side: Side, [upper, lower, hand]: [usize; 3], apart: usize) -> Found {
        let mut found = vec![(side.upper_arm(), upper), (side.lower_arm(), lower)];
        found.extend(self.hand_bones(side, lower, hand));
        found.extend(self.shoulder(side, upper, apart).map(|node| (side.shoulder(), node)));
        found
    }

    pub fn hand_bones(&self, side: Side, forearm: usize, hand: usize) -> Found {
        let fingers = self.fingers(side, forearm, hand).into_iter().enumerate();
        let fingers = fingers.flat_map(|(finger, joints)| side.finger(finger).into_iter().zip(joints));
        [(side.hand(), hand)].into_iter().chain(fingers).collect()
    }

    pub fn leg_bones(&self, side: Side, leg: [usize; 3], forward: Vec3) -> Found {
        let toes = self.toes(leg, forward).map(|node| (side.toes(), node));
        [side.upper_leg(), side.lower_leg(), side.foot()].into_iter().zip(leg).chain(toes).collect()
    }

    /// The eyes and the jaw. `place` is that of the head's joint, and `upward` reaches from the feet to there.
    pub fn face_bones(&self, node: usize, place: Vec3, upward: Vec3, forward: Vec3) -> Found {
        let head = Head { node, place, upward, forward };
        let jaw =
            self.named(None, &["jaw", "jawroot", "lowerjaw", "jawlower"]).filter(|&jaw| self.is_in_head(&head, jaw));
        let eyes = self.eyes(&head).into_iter().flat_map(|eyes| Side::BOTH.map(Side::eye).into_iter().zip(eyes));
        eyes.chain(jaw.map(|jaw| (Bone::Jaw, jaw))).collect()
    }

    /// The hips, the head, and of any number of bones between them the four that the humanoid has.
    fn trunk(&self, limbs: &Limbs) -> Option<Found> {
        let (thighs, up) = (limbs.legs.map(|leg| leg[0]), limbs.upward(self));
        let height = |node: usize| self.place(node).dot(up);
        // Character Creator calls its neck a twist bone.
        let is_bone = |&node: &usize| !self.name(node).helper || self.name(node).is_twisting_neck();
        let mut chain: Vec<usize> = self.ancestors(limbs.head).filter(is_bone).collect();
        chain.reverse();
        if chain.iter().filter(|&&node| height(node) > height(thighs[0])).count() < 2 {
            let stems = [HIPS, &["spine", "chest", "upperchest", "neck"]].concat();
            let mut named: Vec<usize> = self.all_named(None, &stems).filter(|&node| node != limbs.head).collect();
            named.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
            chain = if named.len() > 1 { named } else { chain };
        }
        let off = |&node: &usize| self.place(node).distance(self.between(thighs)) / up.length();
        let named = cheapest(chain.iter().copied().filter(|&node| self.name(node).is(HIPS)), off);
        let fork = chain.iter().copied().rfind(|&node| thighs.iter().all(|&thigh| self.is_under(thigh, node)));
        let hips = named.or(fork.filter(|fork| off(fork) < 0.2)).or_else(|| cheapest(chain.iter().copied(), off))?;
        let above = chain.into_iter().skip_while(|&node| node != hips).skip(1);
        let chain: Vec<usize> = above.filter(|&node| !self.name(node).is(HIPS)).collect();

        let arms = limbs.arms.map(|arm| arm[0]);
        let chest = chain.iter().rposition(|&node| arms.iter().all(|&arm| self.is_under(arm, node)));
        // Where the arms hang from the neck, as in 3ds Max's biped, only its name tells.
        let is_neck = |at: usize| {
            self.name(chain[at]).stem.contains("neck")
                || chest.map_or(height(chain[at]) > self.between(arms).dot(up), |chest| at > chest)
        };
        let neck = (1..chain.len()).find(|&at| is_neck(at));
        let spine = &chain[..neck.unwrap_or(chain.len())];
        let mut found = vec![(Bone::Hips, hips), (Bone::Spine, *spine.first()?), (Bone::Head, limbs.head)];
        found.extend(neck.map(|at| (Bone::Neck, chain[at])));
        found.extend((spine.len() > 1).then(|| (Bone::Chest, spine[spine.len() / 2])));
        found.extend((spine.len() > 2).then(|| (Bone::UpperChest, spine[spine.len() - 1])));
        Some(found)
    }

    /// The first bone that carries this arm and not the other.
    fn shoulder(&self, side: Side, arm: usize, other_arm: usize) -> Option<usize> {
        let own = self.ancestors(arm).take_while(|&node| !self.is_under(other_arm, node));
        let named = || self.named(Some(side), &["shoulder", "clavicle", "collar"]).filter(|&node| node != arm);
        own.filter(|&node| !self.name(node).helper).last().or_else(named)
    }

    fn toes(&self, [hip, _, foot]: [usize; 3], forward: Vec3) -> Option<usize> {
        let named = self.below(foot).find(|&node| self.name(node).is(&["toe", "toes", "ball"]));
        let is_ahead = |&node: &usize| {
            let ahead = (self.place(node) - self.place(foot)).dot(forward) / self.distance(hip, foot);
            ahead > 0.03 && self.nodes[node].moves_skin && !self.name(node).helper
        };
        named.or_else(|| self.below(foot).find(is_ahead))
    }

    /// A mesh that is called `Jaw` or `LeftEye` often has its origin elsewhere, and cannot turn about that.
    fn is_in_head(&self, head: &Head, node: usize) -> bool {
        let (size, own) = (head.upward.length(), &self.nodes[node]);
        let is_at_skin =
            own.bounds.is_none_or(|[low, high]| own.place.distance(own.place.clamp(low, high)) < 0.1 * size);
        own.is_joint && is_at_skin && (1e-3..0.5).contains(&(own.place.distance(head.place) / size))
    }

    fn eyes(&self, head: &Head) -> Option<[usize; 2]> {
        let left = head.upward.cross(head.forward).normalize_or_zero();
        let named =
            |side| self.all_named(Some(side), &["eye", "faceeye", "eyeball"]).find(|&it| self.is_in_head(head, it));
        // An eyeball is about as deep as it is wide and high, and lies around its bone.
        let is_ball = |&node: &usize| {
            self.nodes[node].bounds.is_some_and(|[low, high]| {
                let (size, place) = (high - low, self.place(node));
                size.min_element() > 0.6 * size.max_element()
                    && place.distance(low.midpoint(high)) < 0.25 * size.max_element()
                    && (place - head.place).dot(head.forward) > size.max_element()
            })
        };
        let balls = || <[usize; 2]>::try_from(Vec::from_iter(self.below(head.node).filter(is_ball))).ok();
        let [a, b] = named(Side::Left).zip(named(Side::Right)).map(Into::into).or_else(balls)?;
        Some(if (self.place(a) - self.place(b)).dot(left) < 0.0 { [b, a] } else { [a, b] })
    }
}
