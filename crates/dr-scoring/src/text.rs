//! Small helpers for strings that came from a model.

use std::borrow::Cow;
use std::fmt::Display;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// The trimmed string, if there is one and it is not blank.
pub(crate) fn filled(value: Option<&Value>) -> Option<&str> {
    value?
        .as_str()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

/// Null, or a string of nothing but white space.
pub(crate) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A value as a person would type it: a string without its quotation marks.
pub(crate) fn plain(value: &Value) -> Cow<'_, str> {
    value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::from)
}

/// The numbers, amounts, dates and versions anywhere in `value` that `quote` does not hold.
pub(crate) fn missing_figures(value: &Value, quote: &str) -> Vec<String> {
    let within = |item| missing_figures(item, quote);
    match value {
        Value::Null | Value::Bool(_) => Vec::new(),
        Value::Array(items) => items.iter().flat_map(within).collect(),
        Value::Object(fields) => fields.values().flat_map(within).collect(),
        _ => {
            let text = plain(value);
            dr_text::missing_figures(&text, quote)
                .into_iter()
                .map(str::to_owned)
                .collect()
        }
    }
}

/// The text in composed form, with each run of white space as one space.
pub(crate) fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len() + 1);
    for word in text.split_whitespace() {
        squeezed.push_str(word);
        squeezed.push(' ');
    }
    squeezed.pop();
    if squeezed.is_ascii() {
        squeezed
    } else {
        squeezed.nfc().collect()
    }
}

/// At most `limit` characters and an ellipsis, on one line, for use in a message.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    let mut chars = text.chars().map(|c| {
        if c.is_control() || c.is_whitespace() {
            ' '
        } else {
            c
        }
    });
    let mut short: String = chars.by_ref().take(limit).collect();
    short.extend(chars.next().map(|_| '…'));
    short
}

/// The first few items, and how many more there are.
pub(crate) fn first_few(items: &[impl Display]) -> String {
    const SHOWN: usize = 5;
    let mut parts: Vec<_> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    if items.len() > SHOWN {
        parts.push(format!("and {} more", items.len() - SHOWN));
    }
    parts.join("; ")
}
