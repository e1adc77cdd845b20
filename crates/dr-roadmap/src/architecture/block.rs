//! Decides whether a fenced block is the schema of an entry.

use serde_json::{Map, Value};

use super::informal;

/// The block as JSON, if it starts like JSON. Comments and trailing commas are forgiven.
pub(super) fn parse(source: &str) -> Option<serde_json::Result<Value>> {
    let strict = strict(source);
    strict
        .trim_start()
        .starts_with(['{', '['])
        .then(|| serde_json::from_str(&strict))
}

/// Drops comments, trailing commas and `...`, and keeps the line numbers.
fn strict(source: &str) -> String {
    let mut json = String::with_capacity(source.len());
    let mut comma = None;
    let mut rest = source;
    while let Some(c) = rest.chars().next() {
        let length = match c {
            '"' => string_length(rest),
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            '.' if rest.starts_with("...") => 3,
            _ => c.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        if c.is_whitespace() || (matches!(c, '/' | '.') && length > 1) {
            json.push(' ');
            json.extend(token.matches('\n'));
            continue;
        }
        if let Some(at) = comma.filter(|_| matches!(c, '}' | ']' | ',')) {
            json.replace_range(at..=at, " ");
        }
        comma = (c == ',').then_some(json.len());
        json.push_str(token);
    }
    json
}

fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let close = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    close.map_or(text.len(), |at| at + 2)
}

/// Whether a block that is not JSON was meant to be an entry's schema.
pub(super) fn looks_like_schema(source: &str) -> bool {
    let is_envelope = source.contains("claim_text") && !source.contains("\"sources\"");
    !is_envelope
        && [
            "$schema",
            "\"properties\"",
            "(required",
            "\"string",
            "“string",
        ]
        .iter()
        .any(|sign| source.contains(sign))
}

/// The JSON Schema of one entry. Under a heading that is about something else (`aside`), the
/// block must have an entry's `sources`.
pub(super) fn entry_schema(value: &Value, aside: bool) -> Option<Value> {
    let schema = match value {
        Value::Object(object) if is_json_schema(object) => one_entry(object)?,
        _ => informal::entry(value)?,
    };
    let fields = schema.get("properties");
    let has_sources = fields.is_some_and(|fields| fields.get("sources").is_some());
    (has_sources || !(aside || fields.is_some_and(is_envelope))).then_some(schema)
}

/// Whether these are the fields of a provenance envelope or a verdict, or only wrap some.
pub(super) fn is_envelope(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.first().is_some_and(is_envelope),
        Value::Object(fields) => {
            let has = |key| fields.contains_key(key);
            let own = has("claim_text")
                || has("adversary_verdict")
                || has("nothing_found")
                || (has("source_url") && has("confidence_score"));
            let inner = fields.get("properties").or_else(|| fields.get("items"));
            !has("name")
                && (own || inner.map_or_else(|| fields.values().any(is_envelope), is_envelope))
        }
        _ => false,
    }
}

fn is_json_schema(object: &Map<String, Value>) -> bool {
    let is_schema = |value: &Value| value.is_object() || value.is_boolean();
    let kind = object.get("type").and_then(Value::as_str);
    object.contains_key("$schema")
        || object.contains_key("$ref")
        || ["oneOf", "anyOf", "allOf"]
            .iter()
            .any(|key| object.get(*key).is_some_and(Value::is_array))
        || object
            .get("properties")
            .and_then(Value::as_object)
            .is_some_and(|fields| fields.values().all(is_schema))
        || (kind == Some("object") && object.get("required").is_some_and(Value::is_array))
        || (kind == Some("array") && object.get("items").is_some_and(Value::is_object))
}

/// The schema of an array's items, or of the entry itself, with its fields at the top.
fn one_entry(root: &Map<String, Value>) -> Option<Value> {
    let is_array = root.get("type").is_some_and(|kind| kind == "array")
        || (root.contains_key("items") && !root.contains_key("properties"));
    let mut entry = if is_array {
        root.get("items")?.as_object()?
    } else {
        root
    };
    if let Some(target) = entry
        .get("$ref")
        .and_then(Value::as_str)
        .filter(|_| !entry.contains_key("properties"))
        && let Some((group, name)) = target
            .strip_prefix("#/")
            .and_then(|path| path.split_once('/'))
        && let Some(Value::Object(target)) = root.get(group).and_then(|group| group.get(name))
    {
        entry = target;
    }
    let mut entry = entry.clone();
    for key in ["$schema", "$defs", "definitions"] {
        if let Some(value) = root.get(key) {
            entry.entry(key).or_insert_with(|| value.clone());
        }
    }
    let is_object = entry
        .get("type")
        .and_then(Value::as_str)
        .is_none_or(|kind| kind == "object");
    is_object.then_some(Value::Object(entry))
}
