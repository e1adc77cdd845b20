//! Lenient reading of a response.

use serde_json::Value;

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn of_type<'a>(items: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(items).iter().filter(move |item| item["type"] == kind)
}

/// The `text` of each part of this type, joined.
pub(super) fn text_of(parts: &Value, kind: &str) -> String {
    let parts = of_type(parts, kind);
    parts.map(|part| text(&part["text"])).collect()
}
