//! Finding the entries that are about one thing.

use std::collections::{HashMap, HashSet};

use dr_scoring::{Marker, entry_name, name_key};

use crate::corpus::Entry;
use crate::site::Site;

/// Groups entries by site, else by name, in order of first appearance.
///
/// Namesakes on different sites stay apart, and an entry with no site then joins neither.
pub(crate) fn group<'a>(entries: &'a [Entry<'a>]) -> Vec<Vec<&'a Entry<'a>>> {
    let sites: Vec<_> = (entries.iter())
        .map(|entry| Site::of(entry.value).filter(|_| !entry.is_derived()))
        .collect();
    let names: Vec<_> = entries.iter().map(name).collect();

    let mut sets = Sets((0..entries.len()).collect());
    let (mut by_site, mut by_owner) = (HashMap::new(), HashMap::new());
    for (index, site) in sites.iter().enumerate() {
        let Some(site) = site else { continue };
        sets.join(index, *by_site.entry(site).or_insert(index));
        if let Some(name) = &names[index] {
            sets.join(
                index,
                *by_owner.entry((name, site.owner())).or_insert(index),
            );
        }
    }
    let mut bearers = HashMap::<_, HashSet<_>>::new();
    for ((name, _), index) in by_owner {
        bearers.entry(name).or_default().insert(sets.first(index));
    }
    let mut by_name = HashMap::new();
    for (index, name) in names.iter().enumerate() {
        let (Some(name), None) = (name, &sites[index]) else {
            continue;
        };
        let only = bearers.get(name).filter(|bearers| bearers.len() == 1);
        let bearer = only.and_then(|bearers| bearers.iter().next().copied());
        sets.join(
            index,
            bearer.unwrap_or_else(|| *by_name.entry(name).or_insert(index)),
        );
    }

    let mut groups = vec![Vec::new(); entries.len()];
    for (index, entry) in entries.iter().enumerate() {
        groups[sets.first(index)].push(entry);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// A conclusion named after a company is not that company, so its name holds in its file alone.
fn name<'a>(entry: &Entry<'a>) -> Option<(String, Option<&'a str>)> {
    let name = entry_name(entry.value)?;
    let is_known = Marker::of(&name.into()) != Some(Marker::NotFound);
    is_known.then(|| (name_key(name), entry.is_derived().then_some(entry.file)))
}

/// Disjoint sets of indices, each known by its lowest.
struct Sets(Vec<usize>);

impl Sets {
    fn first(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}
