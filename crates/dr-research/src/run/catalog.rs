//! What a run remembers of the data files, so that it need not read them for each task.

use std::collections::{HashMap, HashSet};

use dr_scoring::{Claim, Existing, Verdict, name_key};
use serde_json::Value;

use crate::{DataFile, Refuted};

/// A prompt must not grow with the file. The researcher can read the rest for itself.
const MOST_NAMES: usize = 40;
const MOST_REFUTED: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct Catalog(HashMap<String, Listing>);

#[derive(Debug, Default)]
struct Listing {
    entries: Vec<Existing>,
    refuted: Vec<Refuted>,
}

impl Catalog {
    /// Takes in `data` afresh, and gives its claims that have no verdict.
    pub(crate) fn index(&mut self, data: &DataFile, provenance_fields: &[String]) -> Vec<Claim> {
        self.0.remove(&data.path);
        self.add(&data.path, &data.entries);
        let mut pending = Vec::new();
        for claim in data.claims(provenance_fields) {
            match data.sidecar.record_for(&claim) {
                Some(record) => self.judged(&data.path, &claim, record.verdict()),
                None => pending.push(claim),
            }
        }
        pending
    }

    pub(crate) fn add(&mut self, file: &str, entries: &[Value]) {
        let listing = self.0.entry(file.to_owned()).or_default();
        listing.entries.extend(entries.iter().map(Existing::of));
    }

    pub(crate) fn judged(&mut self, file: &str, claim: &Claim, verdict: Verdict) {
        if let Some(listing) = self.0.get_mut(file).filter(|_| verdict == Verdict::Refuted) {
            listing.refuted.push(Refuted {
                file: file.to_owned(),
                entity: claim.entity.clone(),
                field_name: claim.field_name.clone(),
                claim_text: claim.claim_text.clone(),
            });
        }
    }

    pub(crate) fn entries(&self, file: &str) -> &[Existing] {
        self.0.get(file).map_or(&[], |listing| &listing.entries)
    }

    pub(crate) fn latest_names(&self, file: &str) -> Vec<String> {
        let latest = latest(self.entries(file), MOST_NAMES).iter();
        latest.filter_map(|entry| entry.name.clone()).collect()
    }

    pub(crate) fn refuted<'a>(&self, files: impl Iterator<Item = &'a String>) -> Vec<Refuted> {
        let listings = files.filter_map(|file| self.0.get(file));
        listings
            .flat_map(|listing| latest(&listing.refuted, MOST_REFUTED))
            .cloned()
            .collect()
    }

    pub(crate) fn name_keys(&self) -> HashSet<String> {
        let entries = self.0.values().flat_map(|listing| &listing.entries);
        entries
            .filter_map(|entry| entry.name.as_deref())
            .map(name_key)
            .collect()
    }
}

fn latest<T>(items: &[T], most: usize) -> &[T] {
    &items[items.len().saturating_sub(most)..]
}
