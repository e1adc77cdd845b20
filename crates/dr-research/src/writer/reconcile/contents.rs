//! What a version of a data file holds, without its values.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use dr_roadmap::TaskId;
use dr_scoring::entry_name;
use dr_store::{Text, json_array};
use serde_json::Value;

#[derive(PartialEq)]
struct Entry {
    task: Option<TaskId>,
    name: Option<String>,
    hash: u64,
}

/// Two are equal if their entries are, however the files are laid out.
#[derive(Default, PartialEq)]
pub(super) struct Contents(Vec<Entry>);

impl Contents {
    /// `None` if `bytes` are not a JSON array.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let mut entries = Vec::new();
        each_entry(bytes, |value| {
            let mut hasher = DefaultHasher::new();
            value.hash(&mut hasher);
            entries.push(Entry {
                task: task_of(&value),
                name: entry_name(&value).map(str::to_owned),
                hash: hasher.finish(),
            });
        })?;
        Some(Self(entries))
    }

    /// The entries in `bytes` that one of `tasks` added.
    pub(super) fn entries_of(bytes: &[u8], tasks: &BTreeSet<TaskId>) -> Vec<Value> {
        let mut entries = Vec::new();
        each_entry(bytes, |value| {
            let is_wanted = task_of(&value).is_some_and(|task| tasks.contains(&task));
            entries.extend(is_wanted.then_some(value));
        });
        entries
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tasks that have an entry here.
    pub(super) fn tasks(&self) -> BTreeSet<TaskId> {
        self.0
            .iter()
            .filter_map(|entry| entry.task.clone())
            .collect()
    }

    pub(super) fn shares_a_name_with(&self, other: &Self) -> bool {
        let names: HashSet<_> = self.0.iter().map(|entry| &entry.name).collect();
        other.0.iter().any(|entry| names.contains(&entry.name))
    }
}

fn each_entry(bytes: &[u8], mut visit: impl FnMut(Value)) -> Option<()> {
    let text = Text::decode(bytes.to_vec()).ok()?;
    for span in json_array::spans(&text).ok()? {
        visit(dr_text::parse_json(&text[span]).ok()?);
    }
    Some(())
}

fn task_of(entry: &Value) -> Option<TaskId> {
    entry["task_id"].as_str()?.parse().ok()
}
