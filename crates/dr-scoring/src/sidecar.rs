//! The verdicts on one data file, indexed by claim.

use std::collections::HashMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Claim, Record, name_key, text::squeeze};

/// The records of one sidecar. They stand as they are: none is repaired or judged again.
///
/// It deserialises from any JSON array and serialises as the same array, plus what was pushed.
/// Items that are not records are kept, and match no claim.
#[derive(Debug, Clone, Default)]
pub struct Sidecar {
    items: Vec<Result<Record, Value>>,
    by_fingerprint: HashMap<String, usize>,
    /// The records that have no fingerprint.
    by_text: HashMap<TextKey, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct TextKey {
    task: TaskKey,
    entity: Option<String>,
    field: String,
    text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum TaskKey {
    /// What the record says.
    Is(Option<String>),
    /// Every record is filed under this too, for the claims that have no task.
    Any,
}

impl Sidecar {
    /// An empty sidecar.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the items of a sidecar's array.
    pub fn from_values(items: impl IntoIterator<Item = Value>) -> Self {
        let mut sidecar = Self::new();
        for item in items {
            match Record::read(item) {
                Ok(record) => sidecar.push(record),
                Err(other) => sidecar.items.push(Err(other)),
            }
        }
        sidecar
    }

    /// Adds a record. It supersedes any earlier one on the same claim.
    pub fn push(&mut self, record: Record) {
        let index = self.items.len();
        if let Some(fingerprint) = record.fingerprint() {
            self.by_fingerprint.insert(fingerprint.to_owned(), index);
        } else {
            for task in [
                TaskKey::Is(record.task_id().map(str::to_owned)),
                TaskKey::Any,
            ] {
                let key = TextKey {
                    task,
                    entity: record.entity().map(name_key),
                    field: record.field_name().to_owned(),
                    text: squeeze(record.claim_text()),
                };
                self.by_text.insert(key, index);
            }
        }
        self.items.push(Ok(record));
    }

    /// The latest record on a claim, in constant time. With none, the claim is pending.
    ///
    /// Our own records match by [fingerprint](Claim::fingerprint). Others match by field and text,
    /// and by task and entity where both sides have them, unless the claim was
    /// [revised](crate::mark_revised).
    pub fn record_for(&self, claim: &Claim) -> Option<&Record> {
        let ours = self.by_fingerprint.get(&claim.fingerprint()).copied();
        self.items
            .get(ours.max(self.latest_by_text(claim))?)?
            .as_ref()
            .ok()
    }

    fn latest_by_text(&self, claim: &Claim) -> Option<usize> {
        if claim.revised || self.by_text.is_empty() {
            return None;
        }
        let tasks = match &claim.task_id {
            Some(task) => vec![TaskKey::Is(Some(task.clone())), TaskKey::Is(None)],
            None => vec![TaskKey::Any],
        };
        let mut key = TextKey {
            task: TaskKey::Any,
            entity: None,
            field: claim.field_name.clone(),
            text: squeeze(&claim.claim_text),
        };
        let mut latest = None;
        for task in tasks {
            key.task = task;
            for entity in [Some(name_key(&claim.entity)), None] {
                key.entity = entity;
                latest = latest.max(self.by_text.get(&key).copied());
            }
        }
        latest
    }

    /// The records, oldest first, including those on claims that have since changed.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.items.iter().flatten()
    }

    /// The items that are not records.
    pub fn unreadable(&self) -> impl Iterator<Item = &Value> {
        self.items.iter().filter_map(|item| item.as_ref().err())
    }
}

impl Extend<Record> for Sidecar {
    fn extend<I: IntoIterator<Item = Record>>(&mut self, records: I) {
        records.into_iter().for_each(|record| self.push(record));
    }
}

impl FromIterator<Record> for Sidecar {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut sidecar = Self::new();
        sidecar.extend(records);
        sidecar
    }
}

impl Serialize for Sidecar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Item<'a> {
            Record(&'a Record),
            Other(&'a Value),
        }
        serializer.collect_seq(
            self.items
                .iter()
                .map(|item| item.as_ref().map_or_else(Item::Other, Item::Record)),
        )
    }
}

impl<'de> Deserialize<'de> for Sidecar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_values)
    }
}
