//! From the normalised face, which is ARKit's shapes and the Oculus visemes, to whatever one model has.

mod compound;
mod dialect;
mod stand_in;

pub use compound::{Compound, Override};

use self::dialect::{DIALECTS, Lookup, Terms};
use crate::{EyeReach, FaceControl, FaceUnit, Viseme};

/// Where the visemes and the model's other morphs begin, in a list with a weight for every control.
pub(crate) const VISEMES: usize = FaceUnit::COUNT;
pub(crate) const MORPHS: usize = VISEMES + Viseme::COUNT;

/// A weight too small to see, which would still cost a pass over the morph's vertices.
const UNSEEN: f32 = 1e-3;
/// How far a jaw's bone turns for all of `jawOpen`.
const JAW_DEGREES: f32 = 22.0;

const JAW_OPEN: FaceControl = FaceControl::Unit(FaceUnit::JawOpen);
const AA: FaceControl = FaceControl::Viseme(Viseme::Aa);

pub(crate) fn slot(control: FaceControl) -> usize {
    match control {
        FaceControl::Unit(unit) => unit as usize,
        FaceControl::Viseme(viseme) => VISEMES + viseme as usize,
        FaceControl::Morph(index) => MORPHS + index,
    }
}

/// What is known of a face besides its morphs' names. Morphs are given by index, and must exist.
#[derive(Clone, Debug, Default)]
pub struct FaceHints {
    pub compounds: Vec<Compound>,
    /// Morphs that show a control whatever they are called, each with its gain.
    pub assigned: Vec<(FaceControl, usize, f32)>,
    /// For eyes that turn by morphs, if the file says how far.
    pub look_ranges: Option<EyeReach>,
}

/// A morph that follows a sum of controls.
#[derive(Clone, Debug)]
struct Drive {
    morph: usize,
    terms: Terms,
    bias: f32,
    /// The share of it that goes during speech.
    yields: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FaceMap {
    pub hints: FaceHints,
    /// The controls that some morph is meant for, each with such a morph.
    pub shown: Vec<(FaceControl, usize)>,
    drives: Vec<Drive>,
    /// Empty if the jaw's bone stays as it is.
    jaw: Terms,
    /// The compounds for the left lid, the right, and both. The last takes what the first two have in common.
    lids: Option<[usize; 3]>,
}

impl FaceMap {
    /// Also gives the control that each morph is by itself.
    pub fn new(names: &[String], hints: FaceHints, has_jaw: bool) -> (FaceMap, Vec<FaceControl>) {
        let mut map = FaceMap { hints, ..FaceMap::default() };
        let lookup = Lookup::new(names, |morph| map.compound(morph).is_some());
        let controls = map.recognise(names.len(), &lookup);
        // Character Creator's shapes move the lips alone, and leave the teeth and the chin to the bone.
        let moves_lips_only = ["vexplosive", "explosive", "bmp", "vbmp"].iter().any(|key| !lookup.find(key).is_empty());
        if has_jaw && (moves_lips_only || !map.has(JAW_OPEN) && !map.has(AA)) {
            let visemes = Viseme::ALL.map(|viseme| (FaceControl::Viseme(viseme), stand_in::opening(viseme)));
            map.jaw = visemes.into_iter().chain([(JAW_OPEN, 1.0)]).collect();
        }
        map.add_stand_ins(&controls);
        let compound = |key| lookup.find(key).into_iter().find(|&morph| map.compound(morph).is_some());
        if let [Some(left), Some(right), Some(both)] = ["blinkleft", "blinkright", "blink"].map(compound) {
            map.lids = Some([left, right, both]);
        }
        (map, controls)
    }

    pub fn has(&self, control: FaceControl) -> bool {
        self.shown.iter().any(|(own, _)| *own == control)
    }

    pub fn moves_jaw(&self) -> bool {
        !self.jaw.is_empty()
    }

    fn compound(&self, morph: usize) -> Option<&Compound> {
        self.hints.compounds.iter().find(|compound| compound.morph == morph)
    }

    fn recognise(&mut self, count: usize, lookup: &Lookup) -> Vec<FaceControl> {
        let mut controls: Vec<_> = (0..count).map(FaceControl::Morph).collect();
        let mut is_taken = vec![false; count];
        for &(control, morph, gain) in &self.hints.assigned {
            self.drives.push(Drive { morph, terms: vec![(control, gain)], bias: 0.0, yields: 0.0 });
            self.shown.push((control, morph));
            is_taken[morph] = true;
        }
        for (rank, dialect) in DIALECTS.iter().enumerate().filter(|_| count > 0) {
            let known = self.shown.len();
            for meaning in dialect {
                let mut terms = meaning.shows.clone();
                terms.retain(|(control, _)| self.shown[..known].iter().all(|(own, _)| own != control));
                for morph in meaning.keys.iter().filter(|_| !terms.is_empty()).flat_map(|key| lookup.find(key)) {
                    if std::mem::replace(&mut is_taken[morph], true) {
                        continue;
                    }
                    self.shown.extend(terms.iter().map(|&(control, _)| (control, morph)));
                    if rank == 0 {
                        controls[morph] = terms[0].0;
                        continue;
                    }
                    // Speech owns the lips, so an emotion that would hold them back gives way.
                    let yields = match self.compound(morph).map(|it| it.overrides[0]) {
                        Some(Override::Block) => 1.0,
                        Some(Override::Blend) => 0.6,
                        _ => 0.0,
                    };
                    let terms = [&terms[..], &meaning.swayed_by].concat();
                    self.drives.push(Drive { morph, terms, bias: meaning.bias, yields });
                }
            }
        }
        controls
    }

    /// What shows `control`, which the model lacks.
    fn stand_in(&self, control: FaceControl) -> Terms {
        let (unit, viseme) = (FaceControl::Unit, FaceControl::Viseme);
        let can_round = self.has(unit(FaceUnit::MouthFunnel)) || self.has(unit(FaceUnit::MouthPucker));
        match control {
            FaceControl::Viseme(lacking) if self.has(AA) && !(self.has(JAW_OPEN) && can_round) => {
                let or_open = |&(vowel, share): &(Viseme, f32)| match self.has(viseme(vowel)) {
                    true => (viseme(vowel), share),
                    false => (AA, share * stand_in::opening(vowel) / stand_in::opening(Viseme::Aa)),
                };
                stand_in::of_vowels(lacking).iter().map(or_open).collect()
            }
            FaceControl::Viseme(lacking) => {
                stand_in::of_units(lacking).iter().map(|&(own, share)| (unit(own), share)).collect()
            }
            JAW_OPEN if !self.moves_jaw() => vec![(AA, 1.0)],
            FaceControl::Unit(FaceUnit::MouthFunnel) => vec![(viseme(Viseme::O), 0.7)],
            FaceControl::Unit(FaceUnit::MouthPucker) => vec![(viseme(Viseme::U), 0.6)],
            _ => Vec::new(),
        }
    }

    /// Has each morph follow the lacking controls that it stands in for.
    fn add_stand_ins(&mut self, controls: &[FaceControl]) {
        let all = FaceUnit::ALL.map(FaceControl::Unit).into_iter().chain(Viseme::ALL.map(FaceControl::Viseme));
        let lacking: Vec<_> = all.filter(|&it| !self.has(it)).map(|it| (it, self.stand_in(it))).collect();
        let served_by = |&(own, gain): &(FaceControl, f32)| {
            lacking.iter().flat_map(move |(control, parts)| {
                parts.iter().filter(move |(part, _)| *part == own).map(move |(_, share)| (*control, share * gain))
            })
        };
        // A whole emotion, which has a bias, is no part of any sound.
        for drive in self.drives.iter_mut().filter(|drive| drive.bias == 0.0) {
            let more: Terms = drive.terms.iter().flat_map(served_by).collect();
            drive.terms.extend(more);
        }
        for (morph, &control) in controls.iter().enumerate() {
            let terms: Terms = served_by(&(control, 1.0)).collect();
            if !terms.is_empty() {
                self.drives.push(Drive { morph, terms, bias: 0.0, yields: 0.0 });
            }
        }
    }

    /// Completes `weights`, in which each morph has that of its own control. `face` has a weight in every slot.
    pub fn resolve(&self, face: &[f32], speaking: f32, weights: &mut [f32]) {
        for drive in &self.drives {
            weights[drive.morph] +=
                (sum(&drive.terms, face) + drive.bias).clamp(0.0, 1.0) * (1.0 - drive.yields * speaking);
        }
        if let Some([left, right, both]) = self.lids {
            let common = weights[left].min(weights[right]);
            [(left, -common), (right, -common), (both, common)].into_iter().for_each(|(lid, by)| weights[lid] += by);
        }
        compound::expand(&self.hints.compounds, weights);
        weights.iter_mut().for_each(|weight| *weight = if *weight > UNSEEN { weight.min(1.0) } else { 0.0 });
    }

    /// In radians.
    pub(crate) fn jaw_drop(&self, face: &[f32]) -> Option<f32> {
        self.moves_jaw().then(|| (JAW_DEGREES * sum(&self.jaw, face).min(1.0)).to_radians())
    }
}

fn sum(terms: &Terms, face: &[f32]) -> f32 {
    terms.iter().map(|&(control, gain)| face[slot(control)].clamp(0.0, 1.0) * gain).sum()
}
