//! What shows a viseme on a model that has no shape for it.

use crate::FaceUnit::{self, *};
use crate::Viseme;

/// A viseme made of ARKit's shapes.
pub(super) fn of_units(viseme: Viseme) -> &'static [(FaceUnit, f32)] {
    match viseme {
        Viseme::Sil => &[],
        Viseme::Pp => &[(MouthPressLeft, 0.45), (MouthPressRight, 0.45), (MouthRollLower, 0.25), (MouthRollUpper, 0.2)],
        Viseme::Ff => &[(JawOpen, 0.06), (MouthRollLower, 0.6), (MouthUpperUpLeft, 0.25), (MouthUpperUpRight, 0.25)],
        Viseme::Th => &[(JawOpen, 0.18), (TongueOut, 0.3), (MouthUpperUpLeft, 0.15), (MouthUpperUpRight, 0.15)],
        Viseme::Dd | Viseme::Nn => &[(JawOpen, 0.14), (MouthLowerDownLeft, 0.2), (MouthLowerDownRight, 0.2)],
        Viseme::Kk => &[(JawOpen, 0.22), (MouthLowerDownLeft, 0.15), (MouthLowerDownRight, 0.15)],
        Viseme::Ch => &[(JawOpen, 0.06), (MouthFunnel, 0.55), (MouthUpperUpLeft, 0.2), (MouthUpperUpRight, 0.2)],
        Viseme::Ss => &[
            (MouthStretchLeft, 0.25),
            (MouthStretchRight, 0.25),
            (MouthLowerDownLeft, 0.35),
            (MouthLowerDownRight, 0.35),
        ],
        Viseme::Rr => &[(JawOpen, 0.1), (MouthFunnel, 0.3), (MouthPucker, 0.25)],
        Viseme::Aa => &[(JawOpen, 0.55), (MouthLowerDownLeft, 0.15), (MouthLowerDownRight, 0.15)],
        Viseme::E => &[
            (JawOpen, 0.3),
            (MouthStretchLeft, 0.25),
            (MouthStretchRight, 0.25),
            (MouthLowerDownLeft, 0.25),
            (MouthLowerDownRight, 0.25),
        ],
        Viseme::I => &[
            (JawOpen, 0.14),
            (MouthSmileLeft, 0.2),
            (MouthSmileRight, 0.2),
            (MouthLowerDownLeft, 0.3),
            (MouthLowerDownRight, 0.3),
        ],
        Viseme::O => &[(JawOpen, 0.32), (MouthFunnel, 0.5), (MouthPucker, 0.3)],
        Viseme::U => &[(JawOpen, 0.1), (MouthFunnel, 0.3), (MouthPucker, 0.8)],
    }
}

/// A viseme made of the five vowels, as VRM has them. The lips are closed where none is given.
pub(super) fn of_vowels(viseme: Viseme) -> &'static [(Viseme, f32)] {
    use Viseme::*;
    match viseme {
        Sil | Pp => &[],
        Ff => &[(I, 0.2)],
        Th => &[(E, 0.3), (I, 0.2)],
        Dd | Nn => &[(I, 0.3), (Aa, 0.12)],
        Kk => &[(E, 0.25), (Aa, 0.15)],
        Ch => &[(U, 0.45), (I, 0.35)],
        Ss => &[(I, 0.5)],
        Rr => &[(U, 0.45), (E, 0.15)],
        Aa => &[(Aa, 1.0)],
        E => &[(E, 1.0)],
        I => &[(I, 1.0)],
        O => &[(O, 1.0)],
        U => &[(U, 1.0)],
    }
}

/// How far the jaw drops, as a weight of `jawOpen`.
pub(super) fn opening(viseme: Viseme) -> f32 {
    of_units(viseme).iter().find(|(unit, _)| *unit == JawOpen).map_or(0.0, |&(_, share)| share)
}
