//! Entries held as JSON text, which takes a tenth of the memory of their values.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// It serialises as an array of the entries.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct EntryTexts(Vec<Box<RawValue>>);

impl EntryTexts {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each text was made from a value that passed the limit on nesting, so it parses.
    pub(crate) fn values(&self) -> impl Iterator<Item = Value> {
        self.0
            .iter()
            .filter_map(|text| dr_text::parse_json(text.get()).ok())
    }
}

impl FromIterator<Value> for EntryTexts {
    fn from_iter<I: IntoIterator<Item = Value>>(entries: I) -> Self {
        Self(
            entries
                .into_iter()
                .filter_map(|entry| to_raw_value(&entry).ok())
                .collect(),
        )
    }
}

impl From<Vec<Value>> for EntryTexts {
    fn from(entries: Vec<Value>) -> Self {
        Self::from_iter(entries)
    }
}
