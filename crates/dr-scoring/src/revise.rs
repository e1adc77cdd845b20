//! Works out what a revising task does to a file.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Failure, Identity, Removal, entry_name, name_key,
    text::{excerpt, filled},
};

/// All that [`revise`] needs to know of an entry that is already in the file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Existing {
    /// Its [name](entry_name). An entry without one cannot be revised.
    pub name: Option<String>,
    /// The task that added it. Older entries have none.
    pub task_id: Option<String>,
    /// What tells it from a namesake.
    #[serde(default, skip_serializing_if = "Identity::is_empty")]
    pub identity: Identity,
}

impl Existing {
    /// An entry with this name and task.
    pub fn new(name: Option<String>, task_id: Option<String>) -> Self {
        Self {
            name,
            task_id,
            identity: Identity::default(),
        }
    }

    /// Reads it from an entry.
    pub fn of(entry: &Value) -> Self {
        Self {
            name: entry_name(entry).map(str::to_owned),
            task_id: filled(entry.get("task_id")).map(str::to_owned),
            identity: Identity::of(entry),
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
    /// The places of the duplicates that it absorbs.
    #[serde(skip)]
    pub absorbed: Vec<usize>,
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

/// The existing entries that a revision names and has not yet dealt with, by the key of their name.
struct Namesakes {
    by_name: HashMap<String, Vec<(usize, Existing)>>,
    total: usize,
}

impl Namesakes {
    fn new<'a>(
        existing: impl IntoIterator<Item = Existing>,
        names: impl Iterator<Item = &'a str>,
    ) -> Self {
        let named: HashSet<_> = names.map(name_key).collect();
        let (mut by_name, mut total) = (HashMap::<_, Vec<_>>::new(), 0);
        for old in existing {
            let key = old.name.as_deref().map(name_key);
            if let Some(key) = key.filter(|key| named.contains(key)) {
                by_name.entry(key).or_default().push((total, old));
            }
            total += 1;
        }
        Self { by_name, total }
    }

    /// Takes the entries of one entity, or none if these words fit several entities.
    fn take(&mut self, name: &str, identity: &Identity) -> Option<Vec<(usize, Existing)>> {
        let Some(all) = self.by_name.get_mut(&name_key(name)) else {
            return Some(Vec::new());
        };
        let fits = |(_, old): &(usize, Existing)| !old.identity.differs_from(identity);
        let is_exact =
            |(_, old): &(usize, Existing)| !identity.is_empty() && old.identity == *identity;
        // One that says nothing of itself could be any of the entities, so it joins none of several.
        let is_shared = are_several(all.iter());
        let has_exact = is_shared && all.iter().any(is_exact);
        let is_meant = |old: &(usize, Existing)| if has_exact { is_exact(old) } else { fits(old) };
        let is_clear = !are_several(all.iter().filter(|old| is_meant(old)));
        is_clear.then(|| all.extract_if(.., |old| is_meant(old)).collect())
    }

    /// Takes all that is left of a name that only one entity had, as when its site is put right.
    fn take_sole(&mut self, name: &str) -> Vec<(usize, Existing)> {
        let all = self.by_name.get_mut(&name_key(name));
        all.filter(|all| !are_several(all.iter()))
            .map(std::mem::take)
            .unwrap_or_default()
    }
}

fn are_several<'a>(entries: impl Iterator<Item = &'a (usize, Existing)>) -> bool {
    let mut kinds: Vec<&Identity> = Vec::new();
    for (_, Existing { identity, .. }) in entries {
        if kinds.iter().any(|it| it.differs_from(identity)) {
            return true;
        } else if !kinds.contains(&identity) {
            kinds.push(identity);
        }
    }
    false
}

/// Plans the changes of an [`Accepted`](crate::Accepted) revision. [`stamp`](crate::stamp) the
/// entries first, since a replacement's `task_id` is overwritten here.
///
/// Names are compared by [`name_key`]. An entry takes the place of the first one of its name and
/// absorbs the rest, but spares those whose [`Identity`] differs. It gets the first `task_id` among
/// them, or none if they had none, so that the verdicts on its unchanged claims still match.
/// Of two new entries on one entity the last counts, and one both replaced and removed is
/// replaced, which is how a model tends to say "merge these".
///
/// # Errors
///
/// [`Failure::RemovesTooMany`] if the removals take over half of the entries. Absorbed duplicates
/// do not count toward that. [`Failure::AmbiguousName`] if a change fits several entities.
pub fn revise(
    existing: impl IntoIterator<Item = Existing>,
    entries: Vec<Value>,
    removals: &[Removal],
) -> Result<Revision, Failure> {
    match plan(existing, entries, removals) {
        (_, Some(failure)) => Err(failure),
        (revision, None) => Ok(revision),
    }
}

/// As [`revise`], for a revision that has passed before and must now be applied, whatever has
/// become of the file. An entry that fits several entities is appended, and such a removal does nothing.
pub fn revise_anyway(
    existing: impl IntoIterator<Item = Existing>,
    entries: Vec<Value>,
    removals: &[Removal],
) -> Revision {
    plan(existing, entries, removals).0
}

fn plan(
    existing: impl IntoIterator<Item = Existing>,
    entries: Vec<Value>,
    removals: &[Removal],
) -> (Revision, Option<Failure>) {
    let names = entries.iter().filter_map(entry_name);
    let mut namesakes = Namesakes::new(
        existing,
        names.chain(removals.iter().map(|it| it.name.as_str())),
    );
    let ambiguous = |name: &str| Failure::AmbiguousName {
        name: excerpt(name, 60),
    };
    let (mut revision, mut failure) = (Revision::default(), None);
    let mut settled = HashMap::<_, Vec<Identity>>::new();
    let mut is_first = |name: &str, identity: &Identity| {
        let others = settled.entry(name_key(name)).or_default();
        let is_first = others.iter().all(|it| it.differs_from(identity));
        others.extend(is_first.then(|| identity.clone()));
        is_first
    };

    // Backwards, so that the first entry met of each entity is the one that counts.
    let (mut matched, mut touched) = (Vec::new(), HashSet::new());
    for entry in entries.into_iter().rev() {
        let identity = Identity::of(&entry);
        let old = match entry_name(&entry) {
            Some(name) if !is_first(name, &identity) => continue,
            Some(name) => namesakes.take(name, &identity).unwrap_or_else(|| {
                failure = Some(ambiguous(name));
                Vec::new()
            }),
            None => Vec::new(),
        };
        touched.extend(entry_name(&entry).filter(|_| !old.is_empty()).map(name_key));
        matched.push((entry, old));
    }
    let mut replaced = BTreeMap::new();
    for (mut entry, mut old) in matched.into_iter().rev() {
        if let Some(name) =
            entry_name(&entry).filter(|name| old.is_empty() && !touched.contains(&name_key(name)))
        {
            old = namesakes.take_sole(name);
        }
        let Some(&(index, _)) = old.first() else {
            revision.appended.push(entry);
            continue;
        };
        if let Some(fields) = entry.as_object_mut() {
            match old.iter().find_map(|(_, it)| it.task_id.as_deref()) {
                Some(task_id) => fields.insert("task_id".into(), task_id.into()),
                None => fields.shift_remove("task_id"),
            };
        }
        let absorbed = old[1..].iter().map(|(index, _)| *index).collect();
        replaced.insert(
            index,
            Replacement {
                index,
                entry,
                absorbed,
            },
        );
    }
    revision.replaced = replaced.into_values().collect();

    for Removal { name, identity, .. } in removals
        .iter()
        .filter(|it| is_first(&it.name, &it.identity))
    {
        match namesakes.take(name, identity) {
            Some(old) if old.is_empty() => revision.unknown_removals.push(name.clone()),
            Some(old) => revision.removed.extend(old.iter().map(|(index, _)| index)),
            None => failure = Some(ambiguous(name)),
        }
    }
    let (removed, total) = (revision.removed.len(), namesakes.total);
    if removed > total / 2 {
        failure = Some(Failure::RemovesTooMany { removed, total });
    }
    let absorbed = revision.replaced.iter().flat_map(|it| &it.absorbed);
    revision.removed.extend(absorbed);
    revision.removed.sort_unstable();
    (revision, failure)
}
