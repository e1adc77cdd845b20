//! Filling in the page and the writer's prompt.

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use crate::ReportError;

/// Fills in a template. One whose `name` ends in `.html` escapes what it is given.
pub(crate) fn fill(
    name: &str,
    source: &str,
    facts: &impl Serialize,
) -> Result<String, ReportError> {
    let mut templates = Environment::new();
    templates.add_filter("count", count);
    templates
        .render_named_str(name, source, Serde(facts))
        .map_err(ReportError::render)
}

/// 15000 as `15,000`.
pub(crate) fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}
