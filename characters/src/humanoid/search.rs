//! Finds the humanoid's bones in an unknown rig. Names find the hands, feet and head, on which tools agree; the
//! hierarchy gives what lies between, on which they do not.

use super::name::{Name, Side};

/// The nodes of a model, parents first.
pub struct Tree {
    pub names: Vec<Name>,
    pub parents: Vec<Option<usize>>,
    /// Whether a skin uses the node; all are, in a model without skins.
    pub deforms: Vec<bool>,
}

/// VRM 1.0 bone names, each with its node.
pub type Found = Vec<(String, usize)>;

const FINGERS: [(&str, &[&str]); 5] = [
    ("Thumb", &["thumb"]),
    ("Index", &["index", "pointer"]),
    ("Middle", &["mid"]),
    ("Ring", &["ring"]),
    ("Little", &["pinky", "pinkie", "little", "small"]),
];

impl Tree {
    /// The error names what is missing.
    pub fn find_bones(&self) -> Result<Found, &'static str> {
        let sides = [Side::Left, Side::Right];
        let [Some(left_hand), Some(right_hand)] = sides.map(|side| self.limb_end(side, &["hand", "wrist"], "arm"))
        else {
            return Err("hands");
        };
        let [Some(left_foot), Some(right_foot)] = sides.map(|side| self.limb_end(side, &["foot", "ankle"], "leg"))
        else {
            return Err("feet");
        };
        let chest = self.common_ancestor(left_hand, right_hand).ok_or("chest")?;
        let pelvis = self.common_ancestor(left_foot, right_foot).ok_or("hips")?;
        let hips = self.common_ancestor(chest, pelvis).ok_or("hips")?;

        let mut found = vec![("hips".to_owned(), hips)];
        let mut add = |name: &str, node: Option<usize>| found.extend(node.map(|node| (name.to_owned(), node)));
        let head = self.head(chest).ok_or("head")?;
        // Where the arms hang from the neck, as in 3ds Max's biped, the trunk ends one bone lower.
        let mut trunk = self.path(hips, head);
        trunk.retain(|&node| node != head && !self.names[node].is(&["pelvis"]));
        let neck = trunk.iter().position(|&node| node > chest || self.names[node].stem.contains("neck"));
        add("head", Some(head));
        add("neck", neck.map(|at| trunk[at]));
        let spine = &trunk[..neck.unwrap_or(trunk.len())];
        add("spine", Some(*spine.first().ok_or("spine")?));
        add("chest", (spine.len() > 1).then(|| spine[spine.len() / 2]));
        add("upperChest", (spine.len() > 2).then(|| spine[spine.len() - 1]));
        add("jaw", self.below(head).find(|&node| self.names[node].is(&["jaw", "jawroot", "lowerjaw"])));

        for (side, hand, foot) in [(Side::Left, left_hand, left_foot), (Side::Right, right_hand, right_foot)] {
            let prefix = if side == Side::Left { "left" } else { "right" };
            let mut add = |name: &str, node| add(&format!("{prefix}{name}"), node);
            let arm = self.path(chest, hand);
            let upper = ["upperarm", "uparm", "arm", "armupper", "shldr", "shldrbend"];
            let lower = ["forearm", "lowerarm", "loarm", "armlower", "elbow", "forearmbend"];
            let (upper, lower) = self.limb(&arm, &upper, &lower).ok_or("arms")?;
            add("Shoulder", (upper > 0).then(|| arm[0]));
            add("UpperArm", Some(arm[upper]));
            add("LowerArm", Some(arm[lower]));
            add("Hand", Some(hand));

            let leg = self.path(pelvis, foot);
            let upper = ["thigh", "upleg", "upperleg", "legupper", "thighbend"];
            let (upper, lower) = self.limb(&leg, &upper, &["calf", "shin", "knee", "lowerleg"]).ok_or("legs")?;
            add("UpperLeg", Some(leg[upper]));
            add("LowerLeg", Some(leg[lower]));
            add("Foot", Some(foot));
            add("Toes", self.below(foot).find(|&node| self.names[node].is(&["toe", "toes", "ball", "leg"])));

            let is_eye = |name: &Name| name.side == Some(side) && name.is(&["eye", "faceeye", "eyeball"]);
            add("Eye", self.below(head).find(|&node| self.deforms[node] && is_eye(&self.names[node])));
            for (index, (finger, _)) in FINGERS.iter().enumerate() {
                let parts = if index == 0 {
                    ["Metacarpal", "Proximal", "Distal"]
                } else {
                    ["Proximal", "Intermediate", "Distal"]
                };
                for (part, node) in parts.iter().zip(self.finger(hand, index)) {
                    add(&format!("{finger}{part}"), Some(node));
                }
            }
        }
        Ok(found)
    }

    /// A hand or foot by its name, or else the third of a limb whose joints are only numbered.
    fn limb_end(&self, side: Side, stems: &[&str], limb: &str) -> Option<usize> {
        let named = |stems: &[&str]| -> Vec<usize> {
            let nodes = 0..self.names.len();
            nodes.filter(|&node| self.names[node].side == Some(side) && self.names[node].is(stems)).collect()
        };
        let ends = named(stems);
        let end = ends.iter().find(|&&node| self.deforms[node]).or(ends.first());
        end.copied().or_else(|| {
            let joints = named(&[limb]);
            // A fourth joint is the collarbone in an arm, and the toes in a leg.
            joints.get(if limb == "arm" && joints.len() > 3 { 3 } else { 2 }).copied()
        })
    }

    /// The places in `path`, which ends at a hand or foot, of the limb's upper and lower bone.
    fn limb(&self, path: &[usize], upper: &[&str], lower: &[&str]) -> Option<(usize, usize)> {
        let (_, bones) = path.split_last()?;
        let is = |at: &usize, stems| self.names[bones[*at]].is(stems);
        let lower = (0..bones.len()).find(|at| is(at, lower)).or(bones.len().checked_sub(1))?;
        let numbered = self.names[bones[lower]].is(upper);
        let upper = (0..lower).find(|at| !numbered && is(at, upper)).or(lower.checked_sub(1))?;
        Some((upper, lower))
    }

    /// By name, or else the last of a numbered neck or spine.
    fn head(&self, chest: usize) -> Option<usize> {
        let central = |stems: &'static [&str]| {
            self.below(chest).filter(move |&node| self.names[node].side.is_none() && self.names[node].is(stems))
        };
        central(&["head"]).next().or_else(|| central(&["neck", "spine"]).last())
    }

    /// The joints of one finger, from the knuckle outward.
    fn finger(&self, hand: usize, finger: usize) -> Vec<usize> {
        let belongs = |name: &Name| {
            let in_palm = finger > 0 && (name.stem.contains("carpal") || name.stem.contains("palm"));
            let numbered = name.stem == "finger" && name.digits.starts_with(char::from(b'0' + finger as u8));
            !name.helper && !in_palm && (numbered || FINGERS[finger].1.iter().any(|word| name.stem.contains(word)))
        };
        let mut joints: Vec<usize> = Vec::new();
        for node in self.below(hand).filter(|&node| belongs(&self.names[node])) {
            if joints.last().is_none_or(|&last| self.ancestors(node).any(|above| above == last)) {
                joints.push(node);
            }
        }
        joints
    }

    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[node], |&node| self.parents[node])
    }

    /// The descendants of `top`, parents first.
    fn below(&self, top: usize) -> impl Iterator<Item = usize> {
        let mut inside = vec![false; self.parents.len()];
        inside[top] = true;
        (top + 1..self.parents.len()).filter(move |&node| {
            inside[node] = self.parents[node].is_some_and(|parent| inside[parent]);
            inside[node]
        })
    }

    fn common_ancestor(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (self.parents[a.max(b)]?, a.min(b));
        }
        Some(a)
    }

    /// The nodes after `top` down to `bottom`, without helpers.
    fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        let upward = std::iter::once(bottom).chain(self.ancestors(bottom)).take_while(|&node| node != top);
        let mut path: Vec<_> = upward.filter(|&node| !self.names[node].helper).collect();
        path.reverse();
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each chain is `parent>child>...`; `#` stands for both of `sides`.
    fn check(sides: [&str; 2], chains: &[&str], expected: &[(&str, &str)]) {
        let (mut names, mut parents) = (Vec::<String>::new(), Vec::new());
        for chain in chains.iter().flat_map(|chain| sides.map(|side| chain.replace('#', side))) {
            let mut parent = None;
            for name in chain.split('>') {
                parent = names.iter().position(|known| known == name).or_else(|| {
                    names.push(name.into());
                    parents.push(parent);
                    Some(names.len() - 1)
                });
            }
        }
        let deforms = vec![true; names.len()];
        let tree = Tree { names: names.iter().map(|name| Name::parse(name)).collect(), parents, deforms };
        let found = tree.find_bones().unwrap();
        for (bone, node) in expected {
            let actual = found.iter().find(|(name, _)| name == bone).map(|&(_, node)| names[node].as_str());
            assert_eq!(actual, Some(*node), "{bone}");
        }
    }

    #[test]
    fn unreal_with_controls_and_metacarpals() {
        let chains = [
            "root>ik_hand_#",
            "root>pelvis>spine_01>spine_02>spine_03>spine_04>spine_05>neck_01>neck_02>head",
            "spine_05>clavicle_#>upperarm_#>lowerarm_#>hand_#>index_metacarpal_#>index_01_#>index_02_#",
            "pelvis>thigh_#>calf_#>foot_#>ball_#",
        ];
        let expected = [
            ("hips", "pelvis"),
            ("chest", "spine_03"),
            ("upperChest", "spine_05"),
            ("neck", "neck_01"),
            ("leftHand", "hand_l"),
            ("rightIndexProximal", "index_01_r"),
            ("leftToes", "ball_l"),
        ];
        check(["l", "r"], &chains, &expected);
    }

    #[test]
    fn rigify_with_split_limbs_and_a_numbered_head() {
        let chains = [
            "DEF-spine>DEF-spine.001>DEF-spine.002>DEF-spine.003>DEF-spine.004>DEF-spine.005>DEF-spine.006",
            "DEF-spine.003>DEF-shoulder.#>DEF-upper_arm.#>DEF-upper_arm.#.001>DEF-forearm.#>DEF-forearm.#.001>DEF-hand.#",
            "DEF-spine>DEF-thigh.#>DEF-thigh.#.001>DEF-shin.#>DEF-shin.#.001>DEF-foot.#",
        ];
        let expected = [
            ("head", "DEF-spine.006"),
            ("neck", "DEF-spine.004"),
            ("leftUpperArm", "DEF-upper_arm.L"),
            ("leftLowerArm", "DEF-forearm.L"),
            ("rightLowerLeg", "DEF-shin.R"),
        ];
        check(["L", "R"], &chains, &expected);
    }

    #[test]
    fn biped_with_arms_on_the_neck_and_numbered_fingers() {
        let chains = [
            "Bip01>Bip01 Pelvis>Bip01 Spine>Bip01 Spine1>Bip01 Neck>Bip01 Head",
            "Bip01 Neck>Bip01 # Clavicle>Bip01 # UpperArm>Bip01 # Forearm>Bip01 # Hand>Bip01 # Finger1>Bip01 # Finger11",
            "Bip01 Pelvis>Bip01 # Thigh>Bip01 # Calf>Bip01 # Foot",
        ];
        let expected =
            [("neck", "Bip01 Neck"), ("chest", "Bip01 Spine1"), ("leftIndexIntermediate", "Bip01 L Finger11")];
        check(["L", "R"], &chains, &expected);
    }

    #[test]
    fn joints_named_after_the_joint_and_not_the_bone() {
        let chains = ["Hips>Spine>Neck>Head", "Spine>#_collar>#_shoulder>#_elbow>#_wrist", "Hips>#_hip>#_knee>#_ankle"];
        let expected =
            [("leftShoulder", "left_collar"), ("leftUpperArm", "left_shoulder"), ("rightUpperLeg", "right_hip")];
        check(["left", "right"], &chains, &expected);
    }
}
