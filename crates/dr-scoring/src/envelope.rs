//! Provenance envelopes: where an entry says what each value rests on.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    DEFAULT_CONFIDENCE,
    citation::sources,
    score::{number, unit},
    text::filled,
};

/// Set on an envelope whose claim a revision changed.
pub(crate) const REVISED: &str = "revised";
/// Which quote was looked up, and in which version of its source.
pub(crate) const LOOKED_UP: &str = "looked_up";
pub(crate) const CORRECTION: &str = "correction";
pub(crate) const SUPERSEDED: &str = "superseded";
/// A conclusion's list of names. Under `provenance` it holds when the conclusion was drawn.
pub(crate) const BASED_ON: &str = "based_on";

/// A further quote for a claim, such as the other side of a `CONFLICTING` value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Citation {
    /// The source.
    pub source_url: String,
    /// Its own words.
    pub source_quote: String,
}

/// Those of an envelope. One that names no source is of the envelope's own.
pub(crate) fn other_sources(envelope: &Value) -> impl Iterator<Item = (&str, &str)> {
    let items = envelope.get("other_sources").and_then(Value::as_array);
    items.into_iter().flatten().filter_map(|item| {
        let url = filled(item.get("source_url")).or(filled(envelope.get("source_url")));
        Some((url.unwrap_or_default(), filled(item.get("source_quote"))?))
    })
}

/// What `provenance` holds for a field, whether that is an envelope or not.
pub(crate) fn notes<'a>(entry: &'a Value, field: &str) -> Option<&'a Value> {
    entry.get("provenance")?.get(field)
}

/// As [`notes`], made if it is not there.
pub(crate) fn notes_mut<'a>(
    entry: &'a mut Value,
    field: &str,
) -> Option<&'a mut Map<String, Value>> {
    ["provenance", field]
        .into_iter()
        .try_fold(entry.as_object_mut()?, |object, key| {
            let inner = object.entry(key).or_insert(Value::Null);
            if !inner.is_object() {
                // Whatever a model wrote there instead is kept.
                *inner = if inner.is_null() {
                    json!({})
                } else {
                    json!({"note": inner.take()})
                };
            }
            inner.as_object_mut()
        })
}

/// Tells an envelope from a `{"sourced": true}` flag.
pub(crate) fn is_envelope(value: &Value) -> bool {
    ["claim_text", "source_url", "source_quote"]
        .into_iter()
        .any(|key| filled(value.get(key)).is_some())
}

pub(crate) fn envelope<'a>(entry: &'a Value, field: &str) -> Option<&'a Value> {
    notes(entry, field).filter(|value| is_envelope(value))
}

pub(crate) fn envelopes(entry: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let provenance = entry.get("provenance").and_then(Value::as_object);
    provenance
        .into_iter()
        .flatten()
        .filter(|(_, value)| is_envelope(value))
}

/// The value of a field, which may be a dotted path.
pub fn field_value<'a>(entry: &'a Value, field: &str) -> Option<&'a Value> {
    entry.get(field).or_else(|| {
        field
            .split('.')
            .try_fold(entry, |value, key| value.get(key))
    })
}

/// Sets what [`field_value`] gives.
pub(crate) fn set_field_value(entry: &mut Value, field: &str, value: Value) {
    let is_path = entry.get(field).is_none();
    let nested = field
        .rsplit_once('.')
        .filter(|_| is_path)
        .and_then(|(parents, key)| {
            let parent = parents
                .split('.')
                .try_fold(&mut *entry, |it, key| it.get_mut(key))?;
            Some((parent.as_object_mut()?, key))
        });
    if let Some((parent, key)) = nested {
        parent.insert(key.into(), value);
    } else if let Some(fields) = entry.as_object_mut() {
        fields.insert(field.into(), value);
    }
}

pub(crate) fn confidence(envelope: &Value) -> f64 {
    number(envelope.get("confidence_score")).map_or(DEFAULT_CONFIDENCE, unit)
}

/// The `source_url` of each envelope, without repeats: all that [`stamp`](crate::stamp) can ask about.
pub fn cited_urls(entry: &Value) -> Vec<&str> {
    let mut seen = HashSet::new();
    envelopes(entry)
        .flat_map(|(_, envelope)| {
            let others = other_sources(envelope).map(|(url, _)| url);
            filled(envelope.get("source_url")).into_iter().chain(others)
        })
        .filter(|url| !url.is_empty() && seen.insert(*url))
        .collect()
}

/// Every address that an entry cites, in `sources` or in an envelope.
pub fn entry_urls(entry: &Value) -> impl Iterator<Item = &str> {
    sources(entry).chain(cited_urls(entry))
}
