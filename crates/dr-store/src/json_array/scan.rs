//! Finding the items of a JSON array without building them.

use std::fmt;
use std::ops::Range;

use dr_text::parse_json;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::Text;

/// Where each item is in `text`. Blank text is an array with no items.
pub fn spans(text: &str) -> serde_json::Result<Vec<Range<usize>>> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let items: Vec<&RawValue> = parse_json(text)?;
    Ok(items.into_iter().map(|item| span_in(text, item)).collect())
}

/// `part` must be borrowed from `text`.
pub(super) fn span_in(text: &str, part: &RawValue) -> Range<usize> {
    let start = part.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + part.get().len()
}

/// Whether a file's `bytes` are something that [`spans`] can read.
pub fn is_array(bytes: &[u8]) -> bool {
    let check = |text: &str| text.trim().is_empty() || parse_json::<Vec<IgnoredAny>>(text).is_ok();
    match str::from_utf8(bytes) {
        Ok(text) => check(text.strip_prefix('\u{FEFF}').unwrap_or(text)),
        Err(_) => Text::decode(bytes.to_vec()).is_ok_and(|text| check(&text)),
    }
}

/// Fails where building a value would, as on `1e999` or half a surrogate pair. Skipping does not.
pub fn check_values(text: &str) -> serde_json::Result<()> {
    match text.trim() {
        "" => Ok(()),
        _ => parse_json::<Unkept>(text).map(drop),
    }
}

/// Any value, read in full and then forgotten.
struct Unkept;

impl<'de> Deserialize<'de> for Unkept {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for Unkept {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        while members.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anything_but_an_array_is_refused() {
        for text in ["{}", "[1,", "[1] x", "null"] {
            assert!(spans(text).is_err() && !is_array(text.as_bytes()), "{text}");
        }
        assert!(is_array(b"\xef\xbb\xbf[1]") && is_array(b"\xff\xfe[\0]\0") && is_array(b" "));
    }

    #[test]
    fn what_cannot_be_a_value_is_found_with_its_line() {
        assert!(check_values(r#"[{"a": [null, true, -1, 1, 0.5, "\u00e9"]}]"#).is_ok());
        for item in ["1e999", r#""\ud800""#, r#"{"\ud800": 1}"#] {
            let error = check_values(&format!("[1,\n{item}]")).unwrap_err();
            assert_eq!(error.line(), 2, "{item}");
        }
    }
}
