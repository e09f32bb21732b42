//! Numbers and directions that are checked as they are read.

use std::fmt;

use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor, value::SeqAccessDeserializer};

/// More than any angle, length or weight of a body.
const LARGEST: f64 = 360.0;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Number(pub f32);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(value: f64) -> Result<Number, String> {
        if value.abs() <= LARGEST {
            Ok(Number(value as f32))
        } else {
            Err(format!("{value} is not a number from -{LARGEST} to {LARGEST}"))
        }
    }
}

pub(super) type Pair = Vector<Vec2, 2>;
pub(super) type Triple = Vector<Vec3, 3>;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<Number>", bound = "V: From<[f32; N]>")]
pub(super) struct Vector<V, const N: usize>(pub V);

impl<V: From<[f32; N]>, const N: usize> TryFrom<Vec<Number>> for Vector<V, N> {
    type Error = String;

    fn try_from(numbers: Vec<Number>) -> Result<Self, String> {
        let count = numbers.len();
        let numbers: [Number; N] = numbers.try_into().map_err(|_| format!("expected {N} numbers, found {count}"))?;
        Ok(Vector(numbers.map(|number| number.0).into()))
    }
}

/// A vector, or words that add up to one. `None` is "natural": the direction is left to the arm.
#[derive(Clone, Copy)]
pub(super) struct Direction(pub Option<Vec3>);

const WORDS: [(&str, Vec3); 6] = [
    ("out", Vec3::X),
    ("in", Vec3::NEG_X),
    ("up", Vec3::Y),
    ("down", Vec3::NEG_Y),
    ("forward", Vec3::Z),
    ("back", Vec3::NEG_Z),
];

impl<'de> Deserialize<'de> for Direction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Direction, D::Error> {
        deserializer.deserialize_any(DirectionVisitor)
    }
}

struct DirectionVisitor;

impl<'de> Visitor<'de> for DirectionVisitor {
    type Value = Direction;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("three numbers, or words out of: out, in, up, down, forward, back, natural")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Direction, E> {
        if text.trim().eq_ignore_ascii_case("natural") {
            return Ok(Direction(None));
        }
        let vector =
            |word: &str| WORDS.iter().find(|(own, _)| own.eq_ignore_ascii_case(word)).map(|(_, vector)| *vector);
        let sum: Option<Vec3> = text.split_whitespace().map(vector).sum();
        pointing(sum.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, numbers: A) -> Result<Direction, A::Error> {
        pointing(Triple::deserialize(SeqAccessDeserializer::new(numbers))?.0)
    }
}

fn pointing<E: de::Error>(vector: Vec3) -> Result<Direction, E> {
    vector.try_normalize().map(|unit| Direction(Some(unit))).ok_or_else(|| E::custom("this direction points nowhere"))
}
