//! All that motion knows about a model: its nodes, its morphs and, for a humanoid, its rig.

use crate::{FaceControl, FaceUnit, Rig, Secondary, Skeleton, Viseme};

#[derive(Clone, Debug)]
pub struct Armature {
    pub skeleton: Skeleton,
    /// Model-wide: targets of one name on several meshes are one morph.
    pub morph_names: Vec<String>,
    /// The weight of each morph when nothing drives it.
    pub rest_morph_weights: Vec<f32>,
    /// `None` for a prop, or a creature that is no humanoid.
    pub rig: Option<Rig>,
    pub secondary: Secondary,
    /// In a VRM animation, the node that turns as the eyes do in the head.
    pub look_node: Option<usize>,
    /// What each morph is on a face.
    pub(crate) controls: Vec<FaceControl>,
}

impl Armature {
    /// `morphs` gives each morph's name and its weight at rest.
    pub fn new(skeleton: Skeleton, morphs: Vec<(String, f32)>, rig: Option<Rig>) -> Armature {
        let (morph_names, rest_morph_weights): (Vec<String>, Vec<f32>) = morphs.into_iter().unzip();
        let controls = morph_names
            .iter()
            .enumerate()
            .map(|(index, name)| recognise(name).unwrap_or(FaceControl::Morph(index)))
            .collect();
        Armature {
            skeleton,
            morph_names,
            rest_morph_weights,
            rig,
            secondary: Secondary::default(),
            look_node: None,
            controls,
        }
    }

    /// The control for the model's morph of this name, preferring the exact letter case.
    pub fn morph(&self, name: &str) -> Option<FaceControl> {
        let names = || self.morph_names.iter();
        let index =
            names().position(|own| own == name).or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)));
        index.map(|index| self.controls[index])
    }

    /// Whether the model has a morph for `control`.
    pub fn has(&self, control: FaceControl) -> bool {
        self.controls.contains(&control)
    }
}

/// Knows the spellings of common exporters: `viseme_aa`, `blendShape1.jawOpen`, `eyeBlink_L`.
fn recognise(name: &str) -> Option<FaceControl> {
    let name = name.rsplit('.').next()?.to_ascii_lowercase();
    if let Some(viseme) = name.strip_prefix("viseme_").or_else(|| name.strip_prefix("v_")) {
        let viseme = match viseme {
            "ih" => "I",
            "oh" => "O",
            "ou" => "U",
            other => other,
        };
        return Viseme::from_name(viseme).map(FaceControl::Viseme);
    }
    let name = match (name.strip_suffix("_l"), name.strip_suffix("_r")) {
        (Some(stem), _) => format!("{stem}left"),
        (_, Some(stem)) => format!("{stem}right"),
        _ => name,
    };
    FaceUnit::from_name(&name.replace('_', "")).map(FaceControl::Unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exporters_spellings_name_the_same_controls() {
        for name in ["eyeBlinkLeft", "EyeBlinkLeft", "eyeBlink_L", "blendShape1.eyeBlink_L", "Eye_Blink_L"] {
            assert_eq!(recognise(name), Some(FaceControl::Unit(FaceUnit::EyeBlinkLeft)), "{name}");
        }
        assert_eq!(recognise("viseme_PP"), Some(FaceControl::Viseme(Viseme::Pp)));
        assert_eq!(recognise("vrc.v_oh"), Some(FaceControl::Viseme(Viseme::O)));
        assert_eq!(recognise("Key 1"), None);
    }
}
