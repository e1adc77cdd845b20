//! Finding the entries that are about one thing.

use std::collections::HashMap;

use dr_scoring::{Marker, entry_name, name_key};

use crate::entry::Entry;
use crate::site::Site;

/// Last words that leave a name the same.
const LEGAL_FORMS: [&str; 21] = [
    "ab",
    "ag",
    "bv",
    "co",
    "company",
    "corp",
    "corporation",
    "gmbh",
    "group",
    "holdings",
    "inc",
    "incorporated",
    "labs",
    "limited",
    "llc",
    "llp",
    "ltd",
    "nv",
    "plc",
    "pty",
    "sa",
];

/// All that tells one entry's subject from another's.
pub(crate) struct Identity<'a> {
    /// With the [`core`] of its name, since the products of one maker share a site.
    site: Option<Box<(Site, String)>>,
    /// A conclusion named after a company is not that company, so its name holds in its file alone.
    name: Option<(Box<str>, Option<&'a str>)>,
}

impl<'a> Identity<'a> {
    /// `None` for an item that is no entry.
    pub(crate) fn of(entry: &Entry<'a>) -> Option<Self> {
        entry.value.as_object()?;
        let is_known = |name: &&str| Marker::of(&(*name).into()) != Some(Marker::NotFound);
        let name = entry_name(&entry.value).filter(is_known);
        let is_derived = entry.is_derived();
        let site = Site::of(&entry.value).filter(|_| !is_derived);
        let named = |site| {
            let core = core(name.unwrap_or_default(), &site);
            Box::new((site, core))
        };
        Some(Self {
            site: site.map(named),
            name: name.map(|name| (name_key(name).into(), is_derived.then_some(entry.file))),
        })
    }
}

/// `name` without what differs between ways to write it. It is empty for the owner of `site`, whom
/// "Acme Ltd", "Acme.io" and "Port of Acme" all name at `acme.io`.
fn core(name: &str, site: &Site) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !(c.is_alphanumeric() || "+#".contains(c)));
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.retain(|word| *word != "the");
    while words.len() > 1 && words.pop_if(|last| LEGAL_FORMS.contains(last)).is_some() {}

    let initials = words.iter().filter(|word| !["of", "and"].contains(word));
    let initials: String = initials.filter_map(|word| word.chars().next()).collect();
    let after_of = match &words[..] {
        [_, "of", rest @ ..] => rest,
        all => all,
    };
    let is_owner = site.is_called(&words.concat())
        || site.is_called(&after_of.concat())
        || (words.len() > 2 && site.is_called(&initials));
    match is_owner {
        true => String::new(),
        false => name_key(&words.join("-")),
    }
}

/// For each entry, the index of the first that has its site and much the same name, else its name.
///
/// Namesakes on different sites stay apart, and an entry with no site then joins neither.
pub(crate) fn number(entries: &[Identity<'_>]) -> impl Iterator<Item = usize> {
    let mut sets = Sets((0..entries.len()).collect());
    let (mut by_site, mut by_owner) = (HashMap::new(), HashMap::new());
    for (index, Identity { site, name }) in entries.iter().enumerate() {
        let Some(site) = site else { continue };
        sets.join(index, *by_site.entry(site).or_insert(index));
        if let Some(name) = name {
            sets.join(
                index,
                *by_owner.entry((name, site.0.owner())).or_insert(index),
            );
        }
    }
    drop(by_site);
    let mut sole_bearers = HashMap::new();
    for ((name, _), index) in by_owner {
        let bearer = sets.first(index);
        let known = sole_bearers.entry(name).or_insert(Some(bearer));
        known.take_if(|known| *known != bearer);
    }
    let mut by_name = HashMap::new();
    for (index, Identity { site, name }) in entries.iter().enumerate() {
        let (Some(name), None) = (name, site) else {
            continue;
        };
        let bearer = sole_bearers.get(name).copied().flatten();
        sets.join(
            index,
            bearer.unwrap_or_else(|| *by_name.entry(name).or_insert(index)),
        );
    }
    (0..entries.len()).map(move |index| sets.first(index))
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
