//! Finds the head and the limbs by their names. Tools agree on hands, feet and head; where they differ on the rest,
//! the hierarchy tells. It need not be whole: a foot may hang from the root, as an animator's rig leaves it.

use pml_motion::Side;

use super::tree::{Limbs, Tree};

struct LimbNames {
    what: &'static str,
    /// Each list is tried in turn.
    ends: [&'static [&'static str]; 2],
    lower: &'static [&'static str],
    upper: &'static [&'static str],
}

const ARM: LimbNames = LimbNames {
    what: "hands",
    ends: [&["hand", "wrist"], &["fist", "palm"]],
    lower: &["forearm", "lowerarm", "loarm", "lowarm", "armlower", "elbow", "forearmbend"],
    upper: &["upperarm", "uparm", "arm", "armupper", "shldr", "shldrbend", "bicep"],
};

const LEG: LimbNames = LimbNames {
    what: "feet",
    ends: [&["ankle"], &["foot"]],
    lower: &["calf", "shin", "knee", "lowerleg", "lowleg", "leglower"],
    upper: &["thigh", "upleg", "upperleg", "legupper", "thighbend"],
};

impl Tree {
    /// The error names what is missing.
    pub(crate) fn limbs_by_name(&self) -> Result<Limbs, &'static str> {
        let pair = |names: LimbNames| match Side::BOTH.map(|side| self.limb(side, &names)) {
            [Some(left), Some(right)] => Ok([left, right]),
            _ => Err(names.what),
        };
        let (arms, legs) = (pair(ARM)?, pair(LEG)?);
        // Rigify numbers its spine all the way up.
        let numbered = || self.all_named(None, &["neck", "spine"]).filter(|&node| self.nodes[node].moves_skin).last();
        Ok(Limbs { head: self.named(None, &["head"]).or_else(numbered).ok_or("head")?, arms, legs })
    }

    pub(crate) fn all_named(&self, side: Option<Side>, stems: &[&str]) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| self.name(node).side == side && self.name(node).is(stems))
    }

    /// Of namesakes, the first that moves skin: a mesh or a control may be called as a bone is.
    pub fn named(&self, side: Option<Side>, stems: &[&str]) -> Option<usize> {
        let bones = self.all_named(side, stems).filter(|&node| !self.nodes[node].is_apart);
        bones.min_by_key(|&node| (!self.nodes[node].moves_skin, !self.nodes[node].is_joint))
    }

    /// Only one that has skin.
    pub fn arm(&self, side: Side) -> Option<[usize; 3]> {
        self.limb(side, &ARM).filter(|arm| self.nodes[arm[0]].moves_skin)
    }

    pub fn leg(&self, side: Side) -> Option<[usize; 3]> {
        self.limb(side, &LEG).filter(|leg| self.nodes[leg[0]].moves_skin)
    }

    fn limb(&self, side: Side, names: &LimbNames) -> Option<[usize; 3]> {
        let end = names.ends.iter().find_map(|stems| self.named(Some(side), stems))?;
        let lower = self.above(end, side, names.lower)?;
        Some([self.above(lower, side, names.upper)?, lower, end])
    }

    /// The bone that carries `node`: the first part of one with these names, or else its parent.
    fn above(&self, node: usize, side: Side, stems: &[&str]) -> Option<usize> {
        let sided =
            || self.ancestors(node).filter(|&above| !self.name(above).helper && self.name(above).side == Some(side));
        // Where two bones share a stem, as `Arm1` and `Arm2` do, the lower is not its own upper.
        let elsewhere = || self.named(Some(side), stems).filter(|&other| !self.is_under(other, node));
        sided().filter(|&above| self.name(above).is(stems)).last().or_else(elsewhere).or_else(|| sided().next())
    }
}
