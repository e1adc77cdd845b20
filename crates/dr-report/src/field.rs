//! An entry's findings, as flat fields.

use std::borrow::Cow;

use dr_scoring::{Marker, entry_name};
use serde_json::{Map, Value};

use crate::entry::Entry;

/// Fields that describe the entry, not its subject.
const BOOKKEEPING: [&str; 5] = ["provenance", "task_id", "sources", "status", "last_updated"];
/// What a schema may list, and no source is asked for.
const NOT_FINDINGS: [&str; 4] = ["name", "title", "id", "based_on"];

type Field<'a> = (Cow<'a, str>, &'a Value);

/// The fields with claims, then the others. A nested field gets a dotted name.
///
/// An entry whose source could not be had says nothing by its gaps, so those are left out.
pub(crate) fn fields<'a>(entry: &'a Entry<'_>) -> Vec<Field<'a>> {
    let claims = entry.claims.iter();
    let mut fields: Vec<Field<'a>> = claims
        .map(|it| (it.claim.field_name.as_str().into(), &it.claim.value))
        .collect();
    let claimed = fields.len();
    let name = entry_name(&entry.value);
    for (key, value) in entry.value.as_object().into_iter().flatten() {
        let is_name = matches!(key.as_str(), "name" | "title" | "id")
            && name.is_some_and(|name| value.as_str().map(str::trim) == Some(name));
        if !is_name && !BOOKKEEPING.contains(&key.as_str()) {
            flatten(key.into(), value, claimed, &mut fields);
        }
    }
    if entry.text("status") == Some("INACCESSIBLE") {
        let others = fields.split_off(claimed);
        fields.extend(others.into_iter().filter(|(_, value)| !is_gap(value)));
    }
    fields
}

/// What the schema closest to the entry asks for, and its `fields` do not speak of.
pub(crate) fn omitted(entry: &Entry<'_>, fields: &[Field<'_>]) -> Vec<String> {
    let shared = |properties: &&Map<String, Value>| {
        let keys = properties.keys();
        keys.filter(|key| entry.value.get(key).is_some()).count()
    };
    let schemas = entry.schemas.iter().rev().filter(|_| !entry.is_derived());
    let closest = schemas
        .filter_map(|it| it["properties"].as_object())
        .max_by_key(shared);
    let is_asked = |key: &str| !BOOKKEEPING.contains(&key) && !NOT_FINDINGS.contains(&key);
    let asked = closest
        .into_iter()
        .flatten()
        .filter(|(key, _)| is_asked(key));
    let mut pending: Vec<_> = asked.rev().map(|(key, it)| (Cow::from(key), it)).collect();
    let mut omitted = Vec::new();
    while let Some((path, schema)) = pending.pop() {
        let mut rests = fields
            .iter()
            .filter_map(|(name, _)| name.strip_prefix(&*path));
        match schema["properties"].as_object() {
            Some(parts) if rests.all(|rest| !rest.is_empty()) => {
                let parts = parts.iter().rev();
                pending.extend(parts.map(|(key, it)| (format!("{path}.{key}").into(), it)));
            }
            None if !rests.any(|rest| rest.is_empty() || rest.starts_with('.')) => {
                omitted.push(path.into_owned());
            }
            _ => {}
        }
    }
    omitted
}

fn flatten<'a>(path: Cow<'a, str>, value: &'a Value, claimed: usize, fields: &mut Vec<Field<'a>>) {
    match value {
        _ if fields[..claimed].iter().any(|(field, _)| *field == path) => {}
        Value::Object(parts) => {
            for (key, part) in parts {
                flatten(format!("{path}.{key}").into(), part, claimed, fields);
            }
        }
        _ => fields.push((path, value)),
    }
}

/// Whether the value says nothing.
pub(crate) fn is_gap(value: &Value) -> bool {
    let is_empty = match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        other => other.is_null(),
    };
    is_empty || Marker::of(value) == Some(Marker::NotFound)
}

/// The value as a person would write it.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_object) {
                "; "
            } else {
                ", "
            };
            items.iter().map(text).collect::<Vec<_>>().join(separator)
        }
        Value::Object(parts) => {
            let parts = parts
                .iter()
                .map(|(key, part)| format!("{key}: {}", text(part)));
            parts.collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// `funding_total` as `Funding total`.
pub(crate) fn heading(name: &str) -> String {
    let words = name.replace(['_', '.'], " ");
    let mut letters = words.trim().chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
