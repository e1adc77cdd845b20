//! YAML values that may be written in several forms.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

pub(super) fn line_of<T>(value: &Spanned<T>) -> usize {
    usize::try_from(value.referenced.line()).unwrap_or(usize::MAX)
}

/// A value that may be written in several forms.
pub(super) trait Shape: Default {
    const EXPECTED: &str;

    fn scalar(_text: String) -> Option<Self> {
        None
    }

    /// A number with a fraction, whose digits as typed are lost.
    fn fraction() -> Option<Self> {
        None
    }

    fn list<'de, A: SeqAccess<'de>>(_list: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(
            de::Unexpected::Seq,
            &Self::EXPECTED,
        ))
    }

    fn map<'de, A: MapAccess<'de>>(_map: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(
            de::Unexpected::Map,
            &Self::EXPECTED,
        ))
    }
}

pub(super) struct Any<T>(pub(super) T);

impl<'de, T: Shape> Deserialize<'de> for Any<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Forms(PhantomData)).map(Any)
    }
}

struct Forms<T>(PhantomData<T>);

impl<'de, T: Shape> Visitor<'de> for Forms<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::scalar(text.to_owned()).ok_or_else(|| E::custom(format!("expected {}", T::EXPECTED)))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<T, E> {
        T::fraction().ok_or_else(|| E::custom("this reads as a number; put it in quotes"))
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        Ok(T::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::map(map)
    }
}

/// One text or several. `None` is a key with no value.
#[derive(Default)]
struct Texts(Option<Vec<String>>);

impl Shape for Texts {
    const EXPECTED: &str = "text, or a list of texts";

    fn scalar(text: String) -> Option<Self> {
        Some(Self(Some(vec![text])))
    }

    fn list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        let texts = std::iter::from_fn(|| list.next_element().transpose());
        Ok(Self(Some(texts.collect::<Result<_, _>>()?)))
    }
}

pub(super) fn texts<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Vec<String>>, A::Error> {
    let Any(Texts(texts)) = map.next_value()?;
    Ok(texts.map(|texts| texts.iter().map(|text| text.trim().to_owned()).collect()))
}

/// Several commands must all pass.
pub(super) fn command<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<String>, A::Error> {
    let mut commands = texts(map)?.unwrap_or_default();
    commands.retain(|command| !command.is_empty());
    if commands.len() > 1 {
        let ending = |command: &str| if command.contains('#') { "\n" } else { " " };
        let grouped = commands.iter().map(|c| format!("( {c}{})", ending(c)));
        return Ok(Some(grouped.collect::<Vec<_>>().join(" && ")));
    }
    Ok(commands.pop())
}
