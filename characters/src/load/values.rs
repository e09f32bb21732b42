//! Reads the untyped JSON of extensions. A value of the wrong type counts as absent, and numbers are always finite.

use glam::Vec3;
use serde_json::Value;

pub fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number.clamp(-1e9, 1e9) as f32)
}

pub fn floats<const N: usize>(value: &Value) -> Option<[f32; N]> {
    value.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The first three of a list.
pub fn vector(value: &Value) -> Option<Vec3> {
    Some(Vec3::new(number(&value[0])?, number(&value[1])?, number(&value[2])?))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}
