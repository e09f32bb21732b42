//! Morphs that are made of others, with the rules of VRM's expressions.

/// A morph that moves no vertex itself, but drives others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compound {
    pub morph: usize,
    /// Other morphs, with their weights.
    pub parts: Vec<(usize, f32)>,
    /// It is wholly on above a half, and otherwise off.
    pub is_binary: bool,
    /// Whether it is a vowel (0), a blink (1) or a look (2), which others may override.
    pub kind: Option<usize>,
    /// What it does to each of those kinds.
    pub overrides: [Override; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Override {
    #[default]
    None,
    /// Lessens them by its own weight.
    Blend,
    /// Stops them while it shows at all.
    Block,
}

/// Settles the compounds' own weights, and adds their parts'.
pub(super) fn expand(compounds: &[Compound], weights: &mut [f32]) {
    let mut overridden = [0.0_f32; 3];
    for compound in compounds {
        let weight = &mut weights[compound.morph];
        *weight = if compound.is_binary { f32::from(*weight > 0.5) } else { weight.clamp(0.0, 1.0) };
        for (kind, manner) in compound.overrides.iter().enumerate().filter(|&(kind, _)| compound.kind != Some(kind)) {
            overridden[kind] += match manner {
                Override::None => 0.0,
                Override::Blend => *weight,
                Override::Block => f32::from(*weight > super::UNSEEN),
            };
        }
    }
    for compound in compounds {
        let by = compound.kind.map_or(0.0, |kind| overridden[kind].min(1.0));
        let weight = weights[compound.morph] * if compound.is_binary { f32::from(by <= 0.0) } else { 1.0 - by };
        weights[compound.morph] = weight;
        compound.parts.iter().for_each(|&(part, share)| weights[part] += weight * share);
    }
}
