//! The values that stand for what a researcher could not establish.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::is_blank;

/// An honest gap. It counts as populated, and fits any field of any schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Marker {
    /// `NOT_FOUND`, alone or followed by a note.
    NotFound,
    /// `UNVERIFIED: x`
    Unverified,
    /// `CONFLICTING: a vs b`
    Conflicting,
}

impl Marker {
    /// The marker that a value is. A list that holds only `NOT_FOUND` is `NOT_FOUND` too.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::in_text(text),
            Value::Array(items) if !items.is_empty() => items
                .iter()
                .all(|item| item.as_str().and_then(Self::in_text) == Some(Self::NotFound))
                .then_some(Self::NotFound),
            _ => None,
        }
    }

    /// Whether a value is neither blank, an empty list nor `NOT_FOUND`.
    pub(crate) fn states_something(value: &Value) -> bool {
        !is_blank(value)
            && !value.as_array().is_some_and(Vec::is_empty)
            && Self::of(value) != Some(Self::NotFound)
    }

    fn in_text(text: &str) -> Option<Self> {
        let text = text.trim_start();
        match text.strip_prefix("NOT_FOUND") {
            Some(note) if !note.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {
                Some(Self::NotFound)
            }
            _ if text.starts_with("UNVERIFIED:") => Some(Self::Unverified),
            _ if text.starts_with("CONFLICTING:") => Some(Self::Conflicting),
            _ => None,
        }
    }
}
