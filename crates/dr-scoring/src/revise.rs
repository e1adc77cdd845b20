//! Works out what a revising task does to a file.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, Removal, entry_name, name_key, text::filled};

/// All that [`revise`] needs to know of an entry that is already in the file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Existing {
    /// Its [name](entry_name). An entry without one cannot be revised.
    pub name: Option<String>,
    /// The task that added it. Older entries have none.
    pub task_id: Option<String>,
}

impl Existing {
    /// An entry with this name and task.
    pub fn new(name: Option<String>, task_id: Option<String>) -> Self {
        Self { name, task_id }
    }

    /// Reads both from an entry.
    pub fn of(entry: &Value) -> Self {
        Self {
            name: entry_name(entry).map(str::to_owned),
            task_id: filled(entry.get("task_id")).map(str::to_owned),
        }
    }
}

/// A new entry for an old place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replacement {
    /// The place, among the existing entries.
    pub index: usize,
    /// The new entry.
    pub entry: Value,
}

/// The edits to make. Indices refer to the file before any edit, ascend, and occur once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Revision {
    /// Entries to overwrite.
    pub replaced: Vec<Replacement>,
    /// Entries to delete: those removed by name, and the duplicates that a replacement absorbs.
    pub removed: Vec<usize>,
    /// Entries with a new name, to add at the end.
    pub appended: Vec<Value>,
    /// Names to remove that no entry has.
    pub unknown_removals: Vec<String>,
}

impl Revision {
    /// Whether the file stays as it is.
    pub fn is_empty(&self) -> bool {
        self.replaced.is_empty() && self.removed.is_empty() && self.appended.is_empty()
    }
}

/// The existing entries of one name, and the first task among them.
#[derive(Default)]
struct Namesakes {
    indices: Vec<usize>,
    task_id: Option<String>,
}

/// Plans the changes of an [`Accepted`](crate::Accepted) revision. [`stamp`](crate::stamp) the
/// entries first, since a replacement's `task_id` is overwritten here.
///
/// Names are compared by [`name_key`]. An entry takes the place of the first one of its name and
/// absorbs the rest. It gets the first `task_id` among them, or none if they had none, so that the
/// verdicts on its unchanged claims still match.
/// Of two new entries with one name the last counts, and a name both replaced and removed is
/// replaced, which is how a model tends to say "merge these".
///
/// # Errors
///
/// [`Failure::RemovesTooMany`] if the removals take over half of the entries. Absorbed duplicates
/// do not count toward that.
pub fn revise(
    existing: impl IntoIterator<Item = Existing>,
    entries: Vec<Value>,
    removals: &[Removal],
) -> Result<Revision, Failure> {
    let named = entries.iter().filter_map(entry_name);
    let named = named.chain(removals.iter().map(|removal| removal.name.as_str()));
    let named: HashSet<_> = named.map(name_key).collect();
    let (mut places, mut total) = (HashMap::<_, Namesakes>::new(), 0);
    for old in existing {
        let key = old.name.as_deref().map(name_key);
        if let Some(key) = key.filter(|key| named.contains(key)) {
            let namesakes = places.entry(key).or_default();
            namesakes.indices.push(total);
            namesakes.task_id = namesakes.task_id.take().or(old.task_id);
        }
        total += 1;
    }

    let mut revision = Revision::default();
    let mut replaced = BTreeMap::new();
    let mut settled = HashSet::new();
    let mut absorbed = Vec::new();
    // Backwards, so that the first entry met of each name is the one that counts.
    for mut entry in entries.into_iter().rev() {
        let key = entry_name(&entry).map(name_key);
        if key.as_ref().is_some_and(|key| !settled.insert(key.clone())) {
            continue;
        }
        let old = key.and_then(|key| places.get(&key));
        let Some(([first, rest @ ..], task_id)) =
            old.map(|old| (old.indices.as_slice(), old.task_id.as_deref()))
        else {
            revision.appended.push(entry);
            continue;
        };
        if let Some(fields) = entry.as_object_mut() {
            match task_id {
                Some(task_id) => fields.insert("task_id".into(), task_id.into()),
                None => fields.shift_remove("task_id"),
            };
        }
        replaced.insert(*first, entry);
        absorbed.extend(rest);
    }
    revision.appended.reverse();
    revision.replaced = replaced
        .into_iter()
        .map(|(index, entry)| Replacement { index, entry })
        .collect();

    for removal in removals {
        let key = name_key(&removal.name);
        let old = places.get(&key);
        if settled.insert(key) {
            match old {
                Some(old) => revision.removed.extend(&old.indices),
                None => revision.unknown_removals.push(removal.name.clone()),
            }
        }
    }
    if revision.removed.len() > total / 2 {
        return Err(Failure::RemovesTooMany {
            removed: revision.removed.len(),
            total,
        });
    }
    revision.removed.append(&mut absorbed);
    revision.removed.sort_unstable();
    Ok(revision)
}
