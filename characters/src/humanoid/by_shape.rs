//! Finds the head and the limbs of a skeleton whose names say nothing: two like branches that go down, two more that
//! go out from the other end of the trunk, and a head above those.

use glam::Vec3;

use super::tree::{Limbs, Tree, cheapest};

/// Bounds on the search, which any body is well within.
const LONGEST_CHAIN: usize = 16;
const BRANCHES: usize = 24;
const PAIRS: usize = 96;

/// Two branches of about one length, each as its longest chain of joints.
struct Pair {
    fork: usize,
    chains: [Vec<usize>; 2],
    length: f32,
}

impl Pair {
    fn roots(&self) -> [usize; 2] {
        self.chains.each_ref().map(|chain| chain[0])
    }

    fn tips(&self) -> [usize; 2] {
        self.chains.each_ref().map(|chain| chain[chain.len() - 1])
    }
}

impl Tree {
    pub(crate) fn limbs_by_shape(&self) -> Option<Limbs> {
        let pairs = self.pairs();
        let bodies = pairs.iter().flat_map(|legs| pairs.iter().filter_map(move |arms| self.fit(legs, arms)));
        let mut bodies: Vec<_> = bodies.collect();
        bodies.sort_by(|a, b| b.0.total_cmp(&a.0));
        let limbs = bodies.into_iter().take(8).find_map(|(_, legs, arms, up)| self.joints_of(legs, arms, up))?;
        // Feet point ahead. Without any, the model is taken to face +Z, as glTF asks.
        let forward = limbs.forward(self);
        let ahead = self.feet_point(limbs.legs, forward) + 0.01 * forward.z;
        Some(if ahead < 0.0 { limbs.with_sides_swapped() } else { limbs })
    }

    /// The longest first.
    fn pairs(&self) -> Vec<Pair> {
        let (mut reach, mut next) = (vec![0.0; self.nodes.len()], vec![None; self.nodes.len()]);
        for node in (0..self.nodes.len()).rev() {
            let through = |child: usize| self.distance(node, child) + reach[child];
            next[node] = cheapest(self.nodes[node].children.iter().copied(), |&child| -through(child));
            reach[node] = next[node].map_or(0.0, through);
        }
        let mut pairs = Vec::new();
        for (fork, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.children.len() > 1) {
            let chain =
                |&top: &usize| Vec::from_iter(std::iter::successors(Some(top), |&at| next[at]).take(LONGEST_CHAIN));
            let mut chains: Vec<_> = node.children.iter().map(chain).filter(|chain| chain.len() >= 3).collect();
            chains.sort_by(|a, b| reach[b[0]].total_cmp(&reach[a[0]]));
            chains.truncate(BRANCHES);
            for (index, long) in chains.iter().enumerate() {
                for short in chains[index + 1..].iter().filter(|short| reach[short[0]] > 0.85 * reach[long[0]]) {
                    pairs.push(Pair { fork, chains: [long.clone(), short.clone()], length: reach[short[0]] });
                }
            }
        }
        pairs.sort_by(|a, b| b.length.total_cmp(&a.length));
        pairs.truncate(PAIRS);
        pairs
    }

    /// If they can be legs and arms: how well, and which way is up. Skirts, wings and plaits come in pairs too.
    fn fit<'a>(&self, legs: &'a Pair, arms: &'a Pair) -> Option<(f32, &'a Pair, &'a Pair, Vec3)> {
        let (hips, shoulders) = (self.between(legs.roots()), self.between(arms.roots()));
        let trunk = (shoulders - hips).try_normalize()?;
        let hangs = |chain: &Vec<usize>| {
            (self.place(chain[0]) - self.place(chain[chain.len() - 1])).normalize_or_zero().dot(trunk) > 0.7
        };
        let across = |[a, b]: [usize; 2]| (self.place(a) - self.place(b)).reject_from_normalized(trunk);
        let span = across(arms.tips());
        let is_inside = |pair: &Pair, other: &Pair| other.roots().iter().any(|&root| self.is_under(pair.fork, root));
        let is_body = legs.chains.iter().all(hangs)
            && hips.distance(shoulders) > 0.2 * legs.length
            && (0.3..2.5).contains(&(arms.length / legs.length))
            && span.normalize_or_zero().dot(across(legs.tips()).normalize_or_zero()).abs() > 0.7
            && !is_inside(legs, arms)
            && !is_inside(arms, legs);
        let has_fingers = arms.chains[0][2..].iter().any(|&node| self.nodes[node].children.len() > 2);
        let off_centre = (self.between(arms.tips()) - shoulders).reject_from_normalized(trunk).length();
        let arms_worth = (arms.length + span.length() / 2.0) * if has_fingers { 2.0 } else { 1.0 } - 2.0 * off_centre;
        let up = (shoulders - self.between(legs.tips())).try_normalize()?;
        let axis = Vec3::AXES[up.abs().max_position()];
        let up = if up.dot(axis).abs() > 0.97 { axis * up.dot(axis).signum() } else { up };
        is_body.then_some((3.0 * legs.length + arms_worth, legs, arms, up))
    }

    /// The sides match, but either may come first.
    fn joints_of(&self, legs: &Pair, arms: &Pair, up: Vec3) -> Option<Limbs> {
        let middle = self.between(arms.roots());
        let across = |[a, b]: [usize; 2]| self.place(a) - self.place(b);
        let sideways = across(arms.tips()).reject_from_normalized(up).try_normalize()?;
        let arm = |side: usize| self.arm_in(&arms.chains[side], |node| (self.place(node) - middle).dot(sideways).abs());
        let first = usize::from(across(legs.tips()).dot(sideways) < 0.0);
        let leg = |side: usize| self.leg_in(&legs.chains[side], up);
        let (found_arms, legs) = ([arm(0)?, arm(1)?], [leg(first)?, leg(1 - first)?]);

        let shoulders = self.between(found_arms.map(|arm| arm[0]));
        let half_width = self.distance(found_arms[0][0], found_arms[1][0]) / 2.0;
        let is_above = |&node: &usize| {
            let offset = self.place(node) - shoulders;
            self.nodes[node].is_joint && offset.dot(up) > 0.0 && offset.dot(sideways).abs() < 0.25 * half_width
        };
        let candidates: Vec<usize> =
            self.below(self.nodes[arms.fork].parent.unwrap_or(arms.fork)).filter(is_above).collect();
        let candidates =
            candidates.into_iter().filter(|&node| arms.roots().iter().all(|&arm| !self.is_under(node, arm)));
        Some(Limbs {
            head: self.head_among(candidates.filter(|&node| node != arms.fork).collect(), up, sideways)?,
            arms: found_arms,
            legs,
        })
    }

    /// The one with the most flesh. Without any, the one that forks, or the last before the crown's marker.
    fn head_among(&self, candidates: Vec<usize>, up: Vec3, sideways: Vec3) -> Option<usize> {
        if self.has_skin {
            let volume =
                |&node: &usize| self.nodes[node].bounds.map_or(0.0, |[low, high]| (high - low).element_product());
            let most = cheapest(candidates.iter().copied(), |node| -volume(node))?;
            // Automatic weights give the skull to the marker at the crown. Its parent is then too wide for a neck, or
            // else the marker is too high for a joint, or a stub that ends a much longer neck.
            let width =
                |node: usize| self.nodes[node].bounds.map_or(0.0, |[low, high]| (high - low).dot(sideways.abs()));
            let is_high = self.nodes[most].bounds.is_some_and(|[low, high]| {
                (self.place(most) - low.midpoint(high)).dot(up) > -0.08 * (high - low).dot(up.abs())
            });
            let mut above = self.ancestors(most);
            let (Some(parent), Some(neck)) = (above.next(), above.next().filter(|it| candidates.contains(it))) else {
                return Some(most);
            };
            let is_stub =
                self.nodes[most].children.is_empty() && self.distance(most, parent) < 0.6 * self.distance(parent, neck);
            return Some(if is_high || is_stub || width(parent) > 0.8 * width(most) { parent } else { most });
        }
        let forks = candidates.iter().find(|&&node| self.nodes[node].children.len() > 1);
        forks.or(candidates.iter().nth_back(usize::from(candidates.len() > 2))).copied()
    }

    /// The three joints of `chain` that cost least, given the lengths of the two bones between them.
    fn best_three(&self, chain: &[usize], cost: impl Fn([usize; 3], f32, f32) -> f32) -> Option<[usize; 3]> {
        let count = chain.len();
        let threes = (0..count)
            .flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c].map(|at| chain[at]))));
        cheapest(threes, |&[root, middle, end]| {
            let (upper, lower) = (self.distance(root, middle), self.distance(middle, end));
            let is_marker = !self.nodes[end].moves_skin;
            1.5 * (upper / lower).ln().abs() + cost([root, middle, end], upper, lower) + 0.5 * f32::from(is_marker)
        })
    }

    fn leg_in(&self, chain: &[usize], up: Vec3) -> Option<[usize; 3]> {
        let height = |node: usize| self.place(node).dot(up);
        let (top, bottom) = (height(chain[0]), chain.iter().map(|&node| height(node)).fold(f32::MAX, f32::min));
        self.best_three(chain, |[hip, knee, ankle], upper, lower| {
            let share = |node| (height(node) - bottom) / (top - bottom);
            // A bone from the middle of the pelvis slants out, and one to the toes slants forward.
            let slant = |from, to, length: f32| ((height(from) - height(to)) / length).clamp(-1.0, 1.0).acos();
            3.0 * (1.0 - share(hip))
                + 3.0 * (share(ankle) - 0.08).abs()
                + 2.0 * (slant(hip, knee, upper) + slant(knee, ankle, lower))
        })
    }

    /// `outward` is a node's distance from the body's middle plane.
    fn arm_in(&self, chain: &[usize], outward: impl Fn(usize) -> f32) -> Option<[usize; 3]> {
        let has_fingers = |node: usize| {
            self.nodes[node].children.iter().filter(|&&child| !self.nodes[child].children.is_empty()).count() > 1
        };
        let wrist = chain[2..].iter().copied().rfind(|&node| has_fingers(node));
        self.best_three(chain, |[shoulder, _, hand], upper, lower| {
            let beyond = self.distance(hand, chain[chain.len() - 1]) / (upper + lower);
            3.0 * (outward(shoulder) / (upper + lower) - 0.33).abs() + 2.0 * (beyond - 0.4).max(0.0)
                - f32::from(Some(hand) == wrist)
        })
    }
}
