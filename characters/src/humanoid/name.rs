//! Boils a node's name down to a side and a stem: `mixamorig:LeftForeArm` and `DEF-forearm.L` are both a left `forearm`.

use pml_motion::Side;

#[derive(Debug, PartialEq)]
pub struct Name {
    pub side: Option<Side>,
    /// Lower case, without prefixes, side, digits or separators.
    pub stem: String,
    /// The digits, in order.
    pub digits: String,
    /// An end marker, a twist bone or an animator's control: never one of the humanoid's bones.
    pub helper: bool,
    twist: bool,
}

/// Words by which rigging tools mark their bones.
const NOISE: &[&str] = &[
    "adj",
    "armature",
    "b",
    "base",
    "bind",
    "bip",
    "bn",
    "bone",
    "c",
    "cc",
    "character",
    "def",
    "j",
    "jnt",
    "joint",
    "m",
    "mixamorig",
    "org",
    "rig",
    "skeleton",
    "valve",
    "biped",
    "stretch",
    "x",
];

const HELPERS: &[&str] = &[
    "assimp",
    "compensation",
    "ctrl",
    "end",
    "fk",
    "ik",
    "leaf",
    "mch",
    "nub",
    "pole",
    "roll",
    "sec",
    "share",
    "socket",
    "target",
    "tip",
    "top",
    "tweak",
    "twist",
];

impl Name {
    /// Also drops a prefix of the model's own, as in `Bob_Hips`, and in Rigify's full rig all but its deforming bones.
    pub(crate) fn parse_all(names: &[&str]) -> Vec<Name> {
        const MANY: usize = 10;
        let is_common = |prefix: &str| names.iter().filter(|name| name.starts_with(prefix)).nth(MANY).is_some();
        let before_hips = names.iter().filter_map(|name| {
            let lower = name.to_ascii_lowercase();
            name.get(..["hips", "pelvis"].iter().find_map(|word| lower.find(word)).filter(|&at| at > 0)?)
        });
        let prefix = before_hips.take(8).find(|prefix| Name::parse(prefix).side.is_none() && is_common(prefix));
        let is_rigify = is_common("DEF-") && (is_common("ORG-") || is_common("MCH-"));
        let parse = |name: &&str| {
            let parsed = Name::parse(name.strip_prefix(prefix.unwrap_or("")).unwrap_or(name));
            Name { helper: parsed.helper || is_rigify && !name.starts_with("DEF-"), ..parsed }
        };
        names.iter().map(parse).collect()
    }

    pub fn parse(name: &str) -> Self {
        let mut parsed = Self { side: None, stem: String::new(), digits: String::new(), helper: false, twist: false };
        for word in words(name.rsplit([':', '|']).next().unwrap_or(name)) {
            match word.as_str() {
                "l" | "left" => parsed.side = Some(Side::Left),
                "r" | "right" => parsed.side = Some(Side::Right),
                word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                    // Digits ahead of the stem belong to a prefix such as `Bip01`.
                    if !parsed.stem.is_empty() {
                        parsed.digits.push_str(word);
                    }
                }
                word if HELPERS.contains(&word) => (parsed.helper, parsed.twist) = (true, word == "twist"),
                word if NOISE.contains(&word) => {}
                word => {
                    let sided = [("left", Side::Left), ("right", Side::Right)]
                        .into_iter()
                        .find_map(|(prefix, side)| Some((word.strip_prefix(prefix)?, side)));
                    parsed.side = sided.map(|(_, side)| side).or(parsed.side);
                    parsed.stem.push_str(sided.map_or(word, |(rest, _)| rest));
                }
            }
        }
        parsed
    }

    pub(crate) fn is_twisting_neck(&self) -> bool {
        self.twist && self.stem == "neck"
    }

    pub fn is(&self, stems: &[&str]) -> bool {
        !self.helper && stems.contains(&self.stem.as_str())
    }
}

/// Splits at separators, at capitals and around digits, into lower-case words.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (i, &letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let before = if i == 0 { ' ' } else { letters[i - 1] };
        let lower_follows = letters.get(i + 1).is_some_and(|next| next.is_lowercase());
        let continues = before.is_alphanumeric()
            && before.is_numeric() == letter.is_numeric()
            && !(letter.is_uppercase() && (before.is_lowercase() || lower_follows));
        match words.last_mut() {
            Some(word) if continues => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rigging_tools_agree_on_side_and_stem() {
        let names = ["mixamorig:LeftForeArm", "mixamorig1LeftForeArm", "DEF-forearm.L", "Bip01 L Forearm", "LForeArm"];
        for name in names.into_iter().chain(["CC_Base_L_Forearm", "LEFT_FOREARM", "leftforearm", "lForearm_09"]) {
            let parsed = Name::parse(name);
            assert!(parsed.side == Some(Side::Left) && parsed.is(&["forearm"]), "{name}: {parsed:?}");
        }
        assert!(Name::parse("ik_hand_l").helper && Name::parse("HeadTop_End").helper);
    }
}
