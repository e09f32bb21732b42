//! The values of AffectML's attributes, in double precision.

use std::ops::RangeInclusive;

use crate::affect::{AXES, Emotion, Pad, TRAITS, Traits};
use crate::read::fields::Fields;
use crate::read::values::{Invalid, finite, keyword};

/// The name of no emotion.
const UNDEFINED: &str = "Undefined";

const INTENSITY_WORDS: [(&str, f64); 11] = [
    ("null", 0.0),
    ("little", 0.16),
    ("mild", 0.33),
    ("medium", 0.5),
    ("strong", 0.66),
    ("immense", 0.83),
    ("full", 1.0),
    ("neutral", 0.0),
    ("slightly", 0.33),
    ("moderate", 0.66),
    ("fully", 1.0),
];

/// A number that may be written as a percentage.
pub(super) fn within(text: &str, range: RangeInclusive<f64>) -> Result<f64, Invalid> {
    let number = text.strip_suffix('%').map_or_else(|| finite(text), |percent| Ok(finite(percent)? / 100.0))?;
    let outside =
        || Invalid { reason: format!("is outside {} to {}", range.start(), range.end()), choices: Vec::new() };
    range.contains(&number).then_some(number).ok_or_else(outside)
}

pub(super) fn signed(text: &str) -> Result<f64, Invalid> {
    within(text, -1.0..=1.0)
}

/// A number or one of ALMA's words for one.
pub(super) fn intensity(text: &str) -> Result<f64, Invalid> {
    match INTENSITY_WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
        Some(&(_, value)) => Ok(value),
        None if text.starts_with(char::is_alphabetic) => Err(Invalid {
            reason: "is neither a number from 0 to 1 nor a word for one".into(),
            choices: INTENSITY_WORDS.map(|(word, _)| word).into(),
        }),
        None => within(text, 0.0..=1.0),
    }
}

pub(super) fn emotion_or_undefined(text: &str) -> Result<Option<Emotion>, Invalid> {
    if text.eq_ignore_ascii_case(UNDEFINED) { Ok(None) } else { keyword(text).map(Some) }
}

/// The three axes; one that is left out is as in `usual`.
pub(super) fn pad(f: &mut Fields, usual: Pad) -> Pad {
    std::array::from_fn(|index| f.optional(AXES[index], signed).unwrap_or(usual[index]))
}

/// The five traits; one that is left out is as in `usual`.
pub(super) fn traits(f: &mut Fields, mut usual: Traits) -> Traits {
    usual[4] = f.optional("neuroticism", signed).unwrap_or(usual[4]);
    std::array::from_fn(|index| f.optional(TRAITS[index], signed).unwrap_or(usual[index]))
}

/// Names with commas or semicolons between them.
pub(super) fn names(f: &mut Fields, attribute: &'static str) -> Vec<String> {
    let list = f.string(attribute).unwrap_or_default();
    list.split([',', ';']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
