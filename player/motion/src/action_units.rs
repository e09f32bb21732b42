//! Faces by the action units of the Facial Action Coding System (Ekman and Friesen, 1978), as ARKit's shapes.

use crate::{Expression, FaceControl, FaceUnit};

/// Each unit at its maximum. A name without `Left` or `Right` means both sides.
const UNITS: &[(u8, &[(&str, f32)])] = &[
    (1, &[("browInnerUp", 1.0)]),
    (2, &[("browOuterUp", 1.0)]),
    (4, &[("browDown", 1.0)]),
    (5, &[("eyeWide", 1.0)]),
    (6, &[("cheekSquint", 1.0)]),
    (7, &[("eyeSquint", 1.0)]),
    (9, &[("noseSneer", 1.0)]),
    (10, &[("mouthUpperUp", 1.0)]),
    (12, &[("mouthSmile", 1.0)]),
    (14, &[("mouthDimple", 1.0)]),
    (15, &[("mouthFrown", 1.0)]),
    (16, &[("mouthLowerDown", 1.0)]),
    (17, &[("mouthShrugLower", 1.0)]),
    (18, &[("mouthPucker", 1.0)]),
    (19, &[("tongueOut", 1.0), ("jawOpen", 0.3)]),
    (20, &[("mouthStretch", 1.0)]),
    (22, &[("mouthFunnel", 1.0)]),
    (23, &[("mouthRollLower", 0.4), ("mouthRollUpper", 0.4), ("mouthPucker", 0.25)]),
    (24, &[("mouthPress", 1.0)]),
    (25, &[("mouthLowerDown", 0.35), ("mouthUpperUp", 0.25)]),
    (26, &[("jawOpen", 0.35)]),
    (27, &[("jawOpen", 1.0)]),
    (28, &[("mouthRollLower", 1.0), ("mouthRollUpper", 1.0)]),
    (29, &[("jawForward", 1.0)]),
    (30, &[("jaw", 1.0)]),
    (34, &[("cheekPuff", 1.0)]),
    (43, &[("eyeBlink", 1.0)]),
    (46, &[("eyeBlink", 1.0), ("cheekSquint", 0.5)]),
];
/// The jaw goes sideways and an eye winks on one side only, which is the left unless the code says otherwise.
const ONE_SIDED: [u8; 2] = [30, 46];

impl Expression {
    /// Reads a code such as `AU12`, `AU6+AU12` or `AU1C+R2E`: a side may stand before a number, and an intensity from
    /// A to E after it.
    pub fn from_action_units(code: &str) -> Option<Expression> {
        let mut whole = Expression::default();
        for term in code.to_ascii_uppercase().strip_prefix("AU")?.split('+').map(str::trim) {
            let term = term.strip_prefix("AU").unwrap_or(term).trim_start_matches([' ', '_']);
            let side = [('L', "Left"), ('R', "Right")].into_iter().find(|(letter, _)| term.starts_with(*letter));
            let term = &term[usize::from(side.is_some())..];
            let grade = "ABCDE".chars().position(|letter| term.ends_with(letter));
            let number: u8 = term[..term.len() - usize::from(grade.is_some())].parse().ok()?;
            let side = side.map(|(_, name)| name).or(ONE_SIDED.contains(&number).then_some("Left"));

            let mut unit = Expression::default();
            for &(name, weight) in UNITS.iter().find(|(own, _)| *own == number)?.1 {
                let is_meant = |shape: &FaceUnit| match (shape.name().strip_prefix(name), side) {
                    (Some(suffix), Some(side)) => suffix == side,
                    (suffix, _) => matches!(suffix, Some("" | "Left" | "Right")),
                };
                let shapes = FaceUnit::ALL.into_iter().filter(is_meant);
                unit.weights.extend(shapes.map(|shape| (FaceControl::Unit(shape), weight)));
            }
            // Such as the left side of what has no sides.
            if unit.weights.is_empty() {
                return None;
            }
            whole.add(&unit, grade.map_or(1.0, |grade| (grade + 1) as f32 / 5.0));
        }
        Some(whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FaceUnit::*;

    fn shapes(code: &str) -> Option<Vec<(FaceControl, f32)>> {
        Expression::from_action_units(code).map(|it| it.weights)
    }

    #[test]
    fn codes_have_sums_sides_and_intensities() {
        let of = |units: &[(FaceUnit, f32)]| {
            Some(units.iter().map(|&(it, weight)| (FaceControl::Unit(it), weight)).collect())
        };
        assert_eq!(shapes("au12"), of(&[(MouthSmileLeft, 1.0), (MouthSmileRight, 1.0)]));
        assert_eq!(shapes("AU01C + AUR2"), of(&[(BrowInnerUp, 0.6), (BrowOuterUpRight, 1.0)]));
        assert_eq!(shapes("AU30"), of(&[(JawLeft, 1.0)]));
        assert_eq!(shapes("AU 6+12"), shapes("AU6+AU12"));
        assert!(UNITS.iter().all(|(number, _)| shapes(&format!("AU{number}")).is_some()));
    }

    #[test]
    fn anything_else_is_no_code() {
        for code in ["", "12", "AU", "AU3", "AU12+", "AU12F", "AUL1", "AUE", "AULE", "audience", "AU1200", "AUé"] {
            assert_eq!(shapes(code), None, "{code}");
        }
    }
}
