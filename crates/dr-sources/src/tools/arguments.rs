//! Reading a tool's arguments, as models write them.

use serde_json::Value;

/// A string argument. Models send `null` and `""` for one that they mean to leave out.
pub(super) fn text<'a>(arguments: &'a Value, name: &str) -> Result<Option<&'a str>, String> {
    match &arguments[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        _ => Err(format!("`{name}` must be a string.")),
    }
}

pub(super) fn required<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    text(arguments, name)?.ok_or_else(|| format!("`{name}` is required."))
}

/// A counting argument. Models also write 2 as `"2"` and `2.0`.
pub(super) fn count(arguments: &Value, name: &str) -> Result<Option<usize>, String> {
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
