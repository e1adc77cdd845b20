//! What the formats have in common.

use serde_json::Value;

/// Server-sent events, each named after its `type`.
pub(super) fn named_events(events: &[Value]) -> String {
    let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", text(&event["type"]));
    events.iter().map(frame).collect()
}

/// A string, or the texts of a list of blocks.
pub(super) fn text(content: &Value) -> String {
    let mut all = content.as_str().unwrap_or_default().to_owned();
    for block in list(content) {
        append(&mut all, block["text"].as_str().unwrap_or_default());
    }
    all
}

pub(super) fn append(all: &mut String, more: &str) {
    if !all.is_empty() && !more.is_empty() {
        all.push('\n');
    }
    all.push_str(more);
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `object` with some fields replaced.
pub(super) fn with(object: &Value, fields: Value) -> Value {
    let mut object = object.clone();
    if let (Some(object), Value::Object(fields)) = (object.as_object_mut(), fields) {
        object.extend(fields);
    }
    object
}
