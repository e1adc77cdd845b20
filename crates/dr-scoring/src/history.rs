//! What a value has been: its earlier values, and a person's correction.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::envelope::{
    BASED_ON, CORRECTION, SUPERSEDED, envelopes, field_value, notes, notes_mut, other_sources,
    set_field_value,
};
use crate::text::{filled, plain};
use crate::{Marker, entry_name};

/// A value that another has replaced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Superseded {
    /// The value.
    pub value: Value,
    /// When it was replaced, in RFC 3339.
    pub until: String,
    /// The source that it cited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
    /// Its quote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_quote: Option<String>,
}

/// A value that a person has set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldCorrection {
    /// The value.
    pub value: Value,
    /// Why, in their words.
    pub reason: String,
    /// When, in RFC 3339.
    pub at: String,
    /// The source that they cited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
    /// The words that they quoted from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_quote: Option<String>,
}

impl FieldCorrection {
    /// A correction that cites nothing.
    pub fn new(value: Value, reason: impl Into<String>, at: impl Into<String>) -> Self {
        Self {
            value,
            reason: reason.into(),
            at: at.into(),
            source_url: None,
            source_quote: None,
        }
    }

    /// Sets `field` of `entry`. Its old value is kept as [`superseded`].
    pub fn apply(&self, entry: &mut Value, field: &str) {
        let history = history(entry, field, Some(&self.value), Some(&self.at));
        let entity = entry_name(entry).unwrap_or_default();
        let envelope = json!({
            "claim_text": format!("The {field} of {entity} is {}", plain(&self.value)),
            "source_url": self.source_url,
            "source_quote": self.source_quote,
            "extraction_method": CORRECTION,
            "confidence_score": 1.0,
            CORRECTION: self,
        });
        set_field_value(entry, field, self.value.clone());
        set_notes(entry, field, &envelope);
        set_history(entry, field, history);
    }
}

/// The correction of `field`, unless the value has since been edited to something else.
pub fn correction(entry: &Value, field: &str) -> Option<FieldCorrection> {
    let correction = FieldCorrection::deserialize(notes(entry, field)?.get(CORRECTION)?).ok()?;
    (field_value(entry, field) == Some(&correction.value)).then_some(correction)
}

/// The earlier values of `field`, oldest first.
pub fn superseded(entry: &Value, field: &str) -> Vec<Superseded> {
    let items = notes(entry, field).and_then(|it| it.get(SUPERSEDED)?.as_array());
    items
        .into_iter()
        .flatten()
        .filter_map(|it| Superseded::deserialize(it).ok())
        .collect()
}

/// Whether a field is about the entry, and says nothing of its entity. It has no history.
pub fn is_bookkeeping(field: &str) -> bool {
    [
        "name",
        "task_id",
        "provenance",
        "sources",
        "status",
        "last_updated",
        BASED_ON,
    ]
    .contains(&field)
}

/// Whether a person has corrected any field of `entry`.
pub fn is_corrected(entry: &Value) -> bool {
    noted_fields(entry).any(|field| correction(entry, field).is_some())
}

/// Gives `new` what must outlive `old`, the entry that it replaces: corrections stay in force, and
/// earlier values stay on record. With a time `now`, each value that `new` changes or drops joins them.
pub fn carry_over(new: &mut Value, old: &Value, now: Option<&str>) {
    let own = old
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str);
    let dotted = noted_fields(old).filter(|field| old.get(field).is_none());
    for field in own.chain(dotted) {
        if correction(old, field).is_some() {
            keep_field(new, old, field);
        } else if !is_bookkeeping(field) && correction(new, field).is_none() {
            let mut all = history(old, field, field_value(new, field), now);
            let more: Vec<_> = superseded(new, field)
                .into_iter()
                .filter(|it| !all.contains(it))
                .collect();
            all.extend(more);
            set_history(new, field, all);
        }
    }
}

/// Gives `new` each value of `old`, with its envelope, whose source `is_unchanged`.
pub fn keep_unchanged(new: &mut Value, old: &Value, is_unchanged: impl Fn(&str) -> bool) {
    for (field, envelope) in envelopes(old) {
        let others = other_sources(envelope).map(|(url, _)| url);
        let own = filled(envelope.get("source_url"));
        if own.is_some() && own.into_iter().chain(others).all(&is_unchanged) {
            keep_field(new, old, field);
        }
    }
}

pub(crate) fn noted_fields(entry: &Value) -> impl Iterator<Item = &str> {
    let provenance = entry.get("provenance").and_then(Value::as_object);
    provenance
        .into_iter()
        .flat_map(Map::keys)
        .map(String::as_str)
}

fn keep_field(new: &mut Value, old: &Value, field: &str) {
    if let (Some(value), Some(notes)) = (field_value(old, field), notes(old, field)) {
        set_field_value(new, field, value.clone());
        set_notes(new, field, notes);
    }
}

fn set_notes(entry: &mut Value, field: &str, to: &Value) {
    if let (Some(notes), Some(to)) = (notes_mut(entry, field), to.as_object()) {
        notes.clone_from(to);
    }
}

/// The earlier values of a field once it is `next`.
fn history(entry: &Value, field: &str, next: Option<&Value>, now: Option<&str>) -> Vec<Superseded> {
    let mut history = superseded(entry, field);
    let value = field_value(entry, field).filter(|it| Marker::states_something(it));
    if let (Some(value), Some(now)) = (value, now)
        && next.is_none_or(|next| plain(next) != plain(value))
    {
        let cited = |key| filled(notes(entry, field)?.get(key)).map(str::to_owned);
        history.push(Superseded {
            value: value.clone(),
            until: now.to_owned(),
            source_url: cited("source_url"),
            source_quote: cited("source_quote"),
        });
    }
    history
}

fn set_history(entry: &mut Value, field: &str, history: Vec<Superseded>) {
    if !history.is_empty() {
        notes_mut(entry, field).map(|it| it.insert(SUPERSEDED.into(), json!(history)));
    }
}
