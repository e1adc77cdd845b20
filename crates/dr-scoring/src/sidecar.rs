//! The verdicts on one data file, indexed by claim.

mod index;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use self::index::SidecarIndex;
use crate::{Claim, Record};

/// The records of one sidecar. They stand as they are: none is repaired or judged again.
///
/// It deserialises from any JSON array and serialises as the same array, plus what was pushed.
/// Items that are not records are kept, and match no claim.
#[derive(Debug, Clone, Default)]
pub struct Sidecar {
    items: Vec<Result<Record, Value>>,
    index: SidecarIndex,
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

    /// Adds a record. It supersedes any earlier one on the same claim, as in [`SidecarIndex::insert`].
    pub fn push(&mut self, record: Record) {
        self.index.insert(self.items.len(), &record);
        self.items.push(Ok(record));
    }

    /// The latest record on a claim, matched as in [`SidecarIndex::position`]. With none, the
    /// claim is pending.
    pub fn record_for(&self, claim: &Claim) -> Option<&Record> {
        self.items.get(self.index.position(claim)?)?.as_ref().ok()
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
