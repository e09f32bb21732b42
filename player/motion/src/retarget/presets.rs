//! The expressions that VRM names, for a face that does not have them.

use crate::FaceControl::{self, Unit};
use crate::FaceUnit::*;
use crate::Viseme;

/// Empty for any other name.
pub(super) fn stand_in(name: &str) -> &'static [(FaceControl, f32)] {
    macro_rules! units {
        ($($($unit:ident)+ = $weight:literal),+) => { &[$($((Unit($unit), $weight)),+),+] };
    }
    match name {
        "happy" => {
            units!(MouthSmileLeft MouthSmileRight = 0.9, CheekSquintLeft CheekSquintRight = 0.6, EyeSquintLeft EyeSquintRight = 0.4)
        }
        "relaxed" => units!(MouthSmileLeft MouthSmileRight = 0.45, EyeBlinkLeft EyeBlinkRight = 0.2),
        "angry" => {
            units!(BrowDownLeft BrowDownRight = 0.95, NoseSneerLeft NoseSneerRight = 0.35, MouthPressLeft MouthPressRight = 0.5)
        }
        "sad" => units!(BrowInnerUp = 0.85, MouthFrownLeft MouthFrownRight = 0.7, MouthShrugLower = 0.3),
        "surprised" => {
            units!(BrowInnerUp BrowOuterUpLeft BrowOuterUpRight = 0.8, EyeWideLeft EyeWideRight = 0.7, JawOpen = 0.3)
        }
        "blink" => units!(EyeBlinkLeft EyeBlinkRight = 1.0),
        "blinkLeft" => units!(EyeBlinkLeft = 1.0),
        "blinkRight" => units!(EyeBlinkRight = 1.0),
        "aa" => &[(FaceControl::Viseme(Viseme::Aa), 1.0)],
        "ih" => &[(FaceControl::Viseme(Viseme::I), 1.0)],
        "ou" => &[(FaceControl::Viseme(Viseme::U), 1.0)],
        "ee" => &[(FaceControl::Viseme(Viseme::E), 1.0)],
        "oh" => &[(FaceControl::Viseme(Viseme::O), 1.0)],
        _ => &[],
    }
}
