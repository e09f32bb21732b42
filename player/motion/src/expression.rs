//! Faces as weights of ARKit's 52 shapes and the 15 Oculus visemes.

macro_rules! named {
    ($(#[$doc:meta])* $kind:ident, $count:literal: $($item:ident $name:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $kind { $($item,)* }

        impl $kind {
            pub const COUNT: usize = $count;
            pub const ALL: [$kind; $count] = [$($kind::$item,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// In any letter case.
            pub fn from_name(name: &str) -> Option<$kind> {
                Self::ALL.into_iter().find(|item| item.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

named! {
    /// One of ARKit's blend shapes. Those of jaw and mouth come last.
    FaceUnit, 52:
    BrowDownLeft "browDownLeft",
    BrowDownRight "browDownRight",
    BrowInnerUp "browInnerUp",
    BrowOuterUpLeft "browOuterUpLeft",
    BrowOuterUpRight "browOuterUpRight",
    CheekPuff "cheekPuff",
    CheekSquintLeft "cheekSquintLeft",
    CheekSquintRight "cheekSquintRight",
    EyeBlinkLeft "eyeBlinkLeft",
    EyeBlinkRight "eyeBlinkRight",
    EyeLookDownLeft "eyeLookDownLeft",
    EyeLookDownRight "eyeLookDownRight",
    EyeLookInLeft "eyeLookInLeft",
    EyeLookInRight "eyeLookInRight",
    EyeLookOutLeft "eyeLookOutLeft",
    EyeLookOutRight "eyeLookOutRight",
    EyeLookUpLeft "eyeLookUpLeft",
    EyeLookUpRight "eyeLookUpRight",
    EyeSquintLeft "eyeSquintLeft",
    EyeSquintRight "eyeSquintRight",
    EyeWideLeft "eyeWideLeft",
    EyeWideRight "eyeWideRight",
    NoseSneerLeft "noseSneerLeft",
    NoseSneerRight "noseSneerRight",
    JawForward "jawForward",
    JawLeft "jawLeft",
    JawOpen "jawOpen",
    JawRight "jawRight",
    MouthClose "mouthClose",
    MouthDimpleLeft "mouthDimpleLeft",
    MouthDimpleRight "mouthDimpleRight",
    MouthFrownLeft "mouthFrownLeft",
    MouthFrownRight "mouthFrownRight",
    MouthFunnel "mouthFunnel",
    MouthLeft "mouthLeft",
    MouthLowerDownLeft "mouthLowerDownLeft",
    MouthLowerDownRight "mouthLowerDownRight",
    MouthPressLeft "mouthPressLeft",
    MouthPressRight "mouthPressRight",
    MouthPucker "mouthPucker",
    MouthRight "mouthRight",
    MouthRollLower "mouthRollLower",
    MouthRollUpper "mouthRollUpper",
    MouthShrugLower "mouthShrugLower",
    MouthShrugUpper "mouthShrugUpper",
    MouthSmileLeft "mouthSmileLeft",
    MouthSmileRight "mouthSmileRight",
    MouthStretchLeft "mouthStretchLeft",
    MouthStretchRight "mouthStretchRight",
    MouthUpperUpLeft "mouthUpperUpLeft",
    MouthUpperUpRight "mouthUpperUpRight",
    TongueOut "tongueOut",
}

named! {
    /// A mouth shape of speech.
    Viseme, 15:
    Sil "sil", Pp "PP", Ff "FF", Th "TH", Dd "DD", Kk "kk", Ch "CH", Ss "SS",
    Nn "nn", Rr "RR", Aa "aa", E "E", I "I", O "O", U "U",
}

impl FaceUnit {
    /// Whether speech competes for it.
    pub(crate) fn is_mouth(self) -> bool {
        self >= FaceUnit::JawForward
    }
}

impl Viseme {
    /// From a name such as `viseme_aa`, in any letter case.
    pub fn from_prefixed_name(name: &str) -> Option<Viseme> {
        let (prefix, name) = name.split_once('_')?;
        if prefix.eq_ignore_ascii_case("viseme") { Viseme::from_name(name) } else { None }
    }

    /// The shape for a lower-case ARPAbet phoneme; a stress digit is ignored. Anything unknown is silence.
    pub fn for_phoneme(phoneme: &str) -> Viseme {
        match phoneme.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "p" | "b" | "m" | "em" => Viseme::Pp,
            "f" | "v" => Viseme::Ff,
            "th" | "dh" => Viseme::Th,
            "t" | "d" | "dx" => Viseme::Dd,
            "k" | "g" | "ng" | "hh" | "hv" => Viseme::Kk,
            "ch" | "jh" | "sh" | "zh" => Viseme::Ch,
            "s" | "z" => Viseme::Ss,
            "n" | "l" | "el" | "en" | "nx" => Viseme::Nn,
            "r" | "er" | "axr" => Viseme::Rr,
            "aa" | "ae" | "ah" | "ay" | "aw" => Viseme::Aa,
            "eh" | "ey" | "ax" => Viseme::E,
            "ih" | "iy" | "ix" | "y" => Viseme::I,
            "ao" | "ow" | "oy" => Viseme::O,
            "uw" | "uh" | "w" => Viseme::U,
            _ => Viseme::Sil,
        }
    }
}

/// Something on a face that takes a weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaceControl {
    Unit(FaceUnit),
    Viseme(Viseme),
    /// Any other morph of one model, by its model-wide index.
    Morph(usize),
}

impl FaceControl {
    /// One of ARKit's shapes or a viseme, which may have `viseme_` before it, in any letter case.
    pub fn from_name(name: &str) -> Option<FaceControl> {
        let viseme = || Viseme::from_prefixed_name(name).or_else(|| Viseme::from_name(name));
        FaceUnit::from_name(name).map(FaceControl::Unit).or_else(|| viseme().map(FaceControl::Viseme))
    }
}

/// A face as a weighted sum. The default is the neutral face. Weights may be negative.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    pub weights: Vec<(FaceControl, f32)>,
    /// The posture that goes with it. Its keys play as the face comes on, and the last ones are held.
    pub body: Option<std::sync::Arc<crate::Form>>,
}

impl Expression {
    pub fn of(control: FaceControl) -> Expression {
        Expression { weights: vec![(control, 1.0)], body: None }
    }

    /// Adds the weights of `other`, scaled by `intensity`.
    pub fn add(&mut self, other: &Expression, intensity: f32) {
        for &(control, weight) in &other.weights {
            match self.weights.iter_mut().find(|(own, _)| *own == control) {
                Some((_, own)) => *own += weight * intensity,
                None => self.weights.push((control, weight * intensity)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_viseme_is_found_in_any_letter_case_with_or_without_its_prefix() {
        for name in ["PP", "pp", "viseme_PP", "Viseme_PP", "VISEME_pp"] {
            assert_eq!(FaceControl::from_name(name), Some(FaceControl::Viseme(Viseme::Pp)), "{name}");
        }
        assert_eq!(FaceControl::from_name("mouth_PP"), None);
    }
}
