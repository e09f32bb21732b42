//! BML's words for movements, as gesticon entries and ARKit shapes. Any other lexeme is taken for an entry's name.

use crate::block::is_same_word;

/// Shapes and their weights at an amount of 1. A name that ends in `*` stands for a left and a right shape.
pub(crate) type Shapes = &'static [(&'static str, f32)];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
    Both,
}

pub(crate) fn find<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(own, _)| is_same_word(own, word)).map(|(_, value)| *value)
}

pub(crate) const GESTURES: &[(&str, &str)] = &[("BEAT", "beat"), ("DEICTIC", "point"), ("POINTING", "point")];

/// Some realizers name a movement of the head by its axis.
pub(crate) const HEADS: &[(&str, &str)] =
    &[("NOD", "nod"), ("SHAKE", "shake"), ("TILT", "tilt"), ("X", "nod"), ("Y", "shake"), ("Z", "tilt")];

/// Entries whose stroke goes to and fro, and the percentage of it that is the first swing. That is what repeats.
pub(crate) const SWINGS: &[(&str, u32)] = &[("nod", 35), ("shake", 34)];

pub(crate) const POSES: &[(&str, &str)] = &[
    ("ARMS_AKIMBO", "handsOnHips"),
    ("ARMS_CROSSED", "armsFolded"),
    ("ARMS_NEUTRAL", "armsDown"),
    ("ARMS_OPEN", "armsOpen"),
    ("LEGS_CROSSED", "legsCrossed"),
    ("LEGS_NEUTRAL", "standEvenly"),
    ("LEGS_OPEN", "legsApart"),
    ("LEANING_FORWARD", "leanForward"),
    ("LEANING_BACKWARD", "leanBack"),
];

/// Postures of both arms, and those that stand in for them on one.
pub(crate) const ONE_ARMED: &[(&str, &str)] = &[("handsOnHips", "handOnHip")];

/// Common words for the gesticon's faces.
pub(crate) const EMOTIONS: &[(&str, &str)] = &[
    ("HAPPY", "Joy"),
    ("HAPPINESS", "Joy"),
    ("SAD", "Distress"),
    ("SADNESS", "Distress"),
    ("ANGRY", "Anger"),
    ("AFRAID", "Fear"),
    ("SURPRISED", "surprise"),
    ("DISGUSTED", "disgust"),
];

const BROW_UP: Shapes = &[("browOuterUp*", 1.0), ("browInnerUp", 0.8)];
const ONE_BROW_UP: Shapes = &[("browOuterUp*", 1.0), ("browInnerUp", 0.15)];
const BROW_DOWN: Shapes = &[("browDown*", 1.0)];
const CORNER_UP: Shapes = &[("mouthSmile*", 0.85)];
const CORNER_DOWN: Shapes = &[("mouthFrown*", 1.6)];
const LIPS_PARTED: Shapes = &[("mouthUpperUp*", 0.3), ("mouthLowerDown*", 0.5), ("jawOpen", 0.14)];
const LIDS_SHUT: Shapes = &[("eyeBlink*", 1.0)];

pub(crate) const FACES: &[(&str, (Shapes, Side))] = &[
    ("OBLIQUE_BROWS", (&[("browInnerUp", 1.3), ("browDown*", 0.3)], Side::Both)),
    ("RAISE_BROWS", (BROW_UP, Side::Both)),
    ("RAISE_LEFT_BROW", (ONE_BROW_UP, Side::Left)),
    ("RAISE_RIGHT_BROW", (ONE_BROW_UP, Side::Right)),
    ("LOWER_BROWS", (BROW_DOWN, Side::Both)),
    ("LOWER_LEFT_BROW", (BROW_DOWN, Side::Left)),
    ("LOWER_RIGHT_BROW", (BROW_DOWN, Side::Right)),
    ("RAISE_MOUTH_CORNERS", (CORNER_UP, Side::Both)),
    ("RAISE_LEFT_MOUTH_CORNER", (CORNER_UP, Side::Left)),
    ("RAISE_RIGHT_MOUTH_CORNER", (CORNER_UP, Side::Right)),
    ("LOWER_MOUTH_CORNERS", (CORNER_DOWN, Side::Both)),
    ("LOWER_LEFT_MOUTH_CORNER", (CORNER_DOWN, Side::Left)),
    ("LOWER_RIGHT_MOUTH_CORNER", (CORNER_DOWN, Side::Right)),
    ("OPEN_MOUTH", (&[("jawOpen", 0.7)], Side::Both)),
    ("OPEN_LIPS", (LIPS_PARTED, Side::Both)),
    ("WIDEN_EYES", (&[("eyeWide*", 1.0)], Side::Both)),
    ("CLOSE_EYES", (LIDS_SHUT, Side::Both)),
    ("FROWN", (BROW_DOWN, Side::Both)),
];

/// The action units of Ekman and Friesen's Facial Action Coding System that ARKit's shapes can show.
pub(crate) fn action_unit(number: u32) -> Option<Shapes> {
    Some(match number {
        1 => &[("browInnerUp", 1.0)],
        2 => &[("browOuterUp*", 1.0)],
        4 => BROW_DOWN,
        5 => &[("eyeWide*", 1.0)],
        6 => &[("cheekSquint*", 1.0)],
        7 => &[("eyeSquint*", 1.0)],
        8 => &[("mouthClose", 0.3), ("jawOpen", 0.3)],
        9 => &[("noseSneer*", 1.0)],
        10 => &[("mouthUpperUp*", 1.0)],
        11 => &[("mouthUpperUp*", 0.4), ("noseSneer*", 0.3)],
        12 => &[("mouthSmile*", 1.0)],
        13 => &[("mouthSmile*", 0.5), ("cheekSquint*", 0.5)],
        14 => &[("mouthDimple*", 1.0)],
        15 => &[("mouthFrown*", 1.0)],
        16 => &[("mouthLowerDown*", 1.0)],
        17 => &[("mouthShrugLower", 1.0)],
        18 => &[("mouthPucker", 1.0)],
        19 => &[("tongueOut", 1.0), ("jawOpen", 0.2)],
        20 => &[("mouthStretch*", 1.0)],
        22 => &[("mouthFunnel", 1.0)],
        23 => &[("mouthPress*", 0.5), ("mouthRollLower", 0.3), ("mouthRollUpper", 0.3)],
        24 => &[("mouthPress*", 1.0)],
        25 => LIPS_PARTED,
        26 => &[("jawOpen", 0.5)],
        27 => &[("jawOpen", 1.0)],
        28 => &[("mouthRollLower", 1.0), ("mouthRollUpper", 1.0)],
        29 => &[("jawForward", 1.0)],
        30 => &[("jaw*", 1.0)],
        31 => &[("mouthPress*", 0.4), ("jawForward", 0.15)],
        32 => &[("mouthRollLower", 0.9), ("mouthUpperUp*", 0.3)],
        33 => &[("cheekPuff", 0.6), ("mouthFunnel", 0.3)],
        34 => &[("cheekPuff", 1.0)],
        38 => &[("noseSneer*", 0.3)],
        41 => &[("eyeBlink*", 0.35)],
        42 => &[("eyeBlink*", 0.7)],
        43 | 45 => LIDS_SHUT,
        44 => &[("eyeSquint*", 1.0), ("cheekSquint*", 0.5), ("browDown*", 0.3)],
        46 => &[("eyeBlink*", 1.0), ("cheekSquint*", 0.6)],
        _ => return None,
    })
}

/// The units that mean nothing on both sides at once: the jaw pushed aside, and the wink.
pub(crate) const ONE_SIDED_UNITS: [u32; 2] = [30, 46];

/// The shapes by their whole names. One that has no sides shows whatever the side.
pub(crate) fn on_side(shapes: Shapes, side: Side) -> impl Iterator<Item = (String, f32)> {
    shapes.iter().flat_map(move |&(name, weight)| {
        let suffixes: &[&str] = match side {
            _ if !name.ends_with('*') => &[""],
            Side::Left => &["Left"],
            Side::Right => &["Right"],
            Side::Both => &["Left", "Right"],
        };
        suffixes.iter().map(move |suffix| (format!("{}{suffix}", name.trim_end_matches('*')), weight))
    })
}
