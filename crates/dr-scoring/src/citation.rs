//! What counts as citing a source.

use serde_json::Value;

use crate::Failure;

/// Whether the text holds an `http://` or `https://` URL with a host, or a `file:sources/NAME`.
pub fn cites_source(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let follows = |prefix: &str, fits: fn(char) -> bool| {
        text.split(prefix)
            .skip(1)
            .any(|rest| rest.starts_with(fits))
    };
    let host = |c: char| c.is_alphanumeric() || c == '[';
    let file = |c: char| !c.is_whitespace() && !"/<>)`\"'".contains(c);
    follows("https://", host) || follows("http://", host) || follows("file:sources/", file)
}

/// Checks the output of a task that writes Markdown.
///
/// # Errors
///
/// It is blank, or cites no source.
pub fn check_markdown(text: &str) -> Result<(), Failure> {
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        Err(Failure::EmptyMarkdown)
    } else if cites_source(text) {
        Ok(())
    } else {
        Err(Failure::UncitedMarkdown)
    }
}

/// The items of an object's `sources` array that cite something: strings, or objects with a `url`.
pub(crate) fn sources(object: &Value) -> impl Iterator<Item = &str> {
    listed_sources(object).filter(|text| cites_source(text))
}

pub(crate) fn listed_sources(object: &Value) -> impl Iterator<Item = &str> {
    let items = object
        .get("sources")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    items
        .filter_map(|item| item.get("url").unwrap_or(item).as_str())
        .filter(|text| !text.trim().is_empty())
}
