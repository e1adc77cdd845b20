//! The tools through which agents read the texts that their quotes are checked against.

mod fetch;
mod passages;
mod search;

use std::sync::Arc;

use dr_agent::Tool;
use serde_json::Value;

use crate::library::Library;

pub(crate) fn all(library: &Arc<Library>) -> Vec<Arc<dyn Tool>> {
    let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
    if let Some(search) = search::Search::new(library) {
        tools.push(Arc::new(search));
    }
    tools.push(Arc::new(fetch::Fetch(library.clone())));
    tools
}

/// A string argument. Models send `null` and `""` for one that they mean to leave out.
fn text<'a>(arguments: &'a Value, name: &str) -> Result<Option<&'a str>, String> {
    match &arguments[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        _ => Err(format!("`{name}` must be a string.")),
    }
}

fn required<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    text(arguments, name)?.ok_or_else(|| format!("`{name}` is required."))
}

/// A counting argument. Models also write 2 as `"2"` and `2.0`.
fn count(arguments: &Value, name: &str) -> Result<Option<usize>, String> {
    let written = match &arguments[name] {
        Value::Null => return Ok(None),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    match written.trim().trim_end_matches(".0").parse() {
        Ok(count @ 1..) => Ok(Some(count)),
        _ => Err(format!("`{name}` must be a whole number, from 1.")),
    }
}
