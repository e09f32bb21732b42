//! Reads a keyword in any letter case, and with stray spaces around it.

use serde::de::value::Error;
use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

/// `T` is an enum without fields.
#[derive(Clone, Copy, Default)]
pub(super) struct Loose<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(Written(String::deserialize(deserializer)?.trim())).map(Loose).map_err(de::Error::custom)
    }
}

/// A deserializer, since only that is told an enum's spellings.
struct Written<'a>(&'a str);

impl<'de> Deserializer<'de> for Written<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.0)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, words: &[&str], visitor: V) -> Result<V::Value, Error> {
        let known = words.iter().copied().find(|word| word.eq_ignore_ascii_case(self.0));
        visitor.visit_enum(known.unwrap_or(self.0).into_deserializer())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}
