//! The shapes that a task's JSON output may take.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Failure, Identity, Warning,
    citation::{cites_source, listed_sources},
    entry_name,
    text::filled,
};

/// What a task does to its file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Adds entries.
    #[default]
    Collect,
    /// Adds entries, which may be `{name, summary, status, based_on}` instead of the schema's.
    Derive,
    /// Replaces, adds and removes entries, derived ones included. See [`revise`](crate::revise).
    Revise,
}

/// An output that passed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accepted {
    /// The entries, as written.
    pub entries: Vec<Value>,
    /// What a revising task removes.
    pub removals: Vec<Removal>,
    /// Set if the task reported that there is nothing to add or change.
    pub nothing_found: Option<NothingFound>,
    /// Faults that did not fail it.
    pub warnings: Vec<Warning>,
}

/// `{"remove": name, "reason": ...}`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Removal {
    /// The name of the entries to remove.
    #[serde(rename = "remove")]
    pub name: String,
    /// Why, or empty if the task did not say.
    #[serde(default)]
    pub reason: String,
    /// Which one it means, where several entities have the name.
    #[serde(default, skip_serializing_if = "Identity::is_empty")]
    pub identity: Identity,
}

impl Removal {
    /// The removal of the entries called `name`.
    pub fn new(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            reason: reason.into(),
            identity: Identity::default(),
        }
    }
}

/// `{"nothing_found": reason, "sources": [...]}`
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NothingFound {
    /// Why there is nothing.
    #[serde(rename = "nothing_found")]
    pub reason: String,
    /// Where the task looked.
    pub sources: Vec<String>,
}

pub(crate) enum Shape {
    Items(Vec<Value>),
    Nothing(NothingFound),
}

impl Shape {
    pub(crate) fn of(mut output: Value, kind: Kind) -> Result<Self, Failure> {
        let items = match wrapped(&output)
            .and_then(|key| output.get_mut(key))
            .map(Value::take)
            .unwrap_or(output)
        {
            Value::Array(items) => items,
            single @ Value::Object(_) => vec![single],
            _ => return Err(Failure::NotEntries),
        };
        match items.as_slice() {
            [] => Err(Failure::Empty),
            [only] if only.get("nothing_found").is_some() && entry_name(only).is_none() => {
                // A task that works on the project's own files may have looked nowhere else.
                let is_place = |it: &&str| kind != Kind::Collect || cites_source(it);
                let sources: Vec<_> = listed_sources(only)
                    .filter(is_place)
                    .map(str::to_owned)
                    .collect();
                let reason = filled(only.get("nothing_found")).filter(|_| !sources.is_empty());
                let reason = reason.ok_or(Failure::UnsupportedNothingFound)?.to_owned();
                Ok(Self::Nothing(NothingFound { reason, sources }))
            }
            _ => Ok(Self::Items(items)),
        }
    }
}

/// The key of the one array of entries that `output` wraps. An entry may have a list of objects
/// of its own, so the object must not look like an entry itself.
fn wrapped(output: &Value) -> Option<String> {
    let has = |value: &Value, key: &str| value.get(key).is_some();
    let lists: Vec<_> = output
        .as_object()?
        .iter()
        .filter(|(key, _)| !matches!(key.as_str(), "sources" | "based_on"))
        .filter_map(|(key, value)| Some((key, value.as_array()?)))
        .filter(|(_, items)| items.iter().all(Value::is_object))
        .collect();
    let filled_lists: Vec<_> = lists
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .collect();
    let (key, items) = match (lists.as_slice(), filled_lists.as_slice()) {
        (_, [only]) => **only,
        ([only], []) if !has(output, "nothing_found") => *only,
        _ => return None,
    };
    let holds_entries = items.iter().any(|item| {
        has(item, "remove")
            || (has(item, "status") && (has(item, "sources") || has(item, "based_on")))
    });
    let is_entry = match (entry_name(output).is_some(), has(output, "status")) {
        (true, true) => true,
        (false, false) => has(output, "remove"),
        _ => !holds_entries,
    };
    (!is_entry).then(|| key.clone())
}

impl Removal {
    /// An entry that happens to have a `remove` field also has a status.
    pub(crate) fn of(item: &Value) -> Option<Self> {
        let name = filled(item.get("remove")).filter(|_| item.get("status").is_none())?;
        let reason = filled(item.get("reason")).unwrap_or_default();
        Some(Self {
            name: name.to_owned(),
            reason: reason.to_owned(),
            identity: Identity::of(item),
        })
    }
}
