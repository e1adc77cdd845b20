//! Whether what a conclusion rests on still holds.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::digest::{Digest, digest};
use crate::envelope::{BASED_ON, notes};
use crate::history::noted_fields;
use crate::text::filled;
use crate::{Claim, Grounding, Record, Verdict, correction, entry_name, name_key, superseded};

/// What has become of a value that a conclusion rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DoubtCause {
    /// A person has corrected it since.
    Corrected,
    /// Another has replaced it since.
    Superseded,
    /// The adversary has refuted it.
    Refuted,
    /// Its quote is not in its source, or that source is gone.
    Unsourced,
    /// Its entry is no longer there.
    Removed,
}

/// A reason to look at a conclusion again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The entry that it rests on, directly or through other conclusions.
    pub entity: String,
    /// The field, unless it is the whole entry.
    pub field: Option<String>,
    /// What has happened.
    pub cause: DoubtCause,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(field) = &self.field {
            write!(f, "{field} of ")?;
        }
        let cause = match self.cause {
            DoubtCause::Corrected => "has been corrected",
            DoubtCause::Superseded => "has been superseded",
            DoubtCause::Refuted => "is refuted",
            DoubtCause::Unsourced => "is not in its source",
            DoubtCause::Removed => "has been removed",
        };
        write!(f, "{} {cause}", self.entity)
    }
}

/// What has happened to each entry of a project, by name.
#[derive(Debug, Clone, Default)]
pub struct Bases {
    names: HashSet<Digest>,
    /// Of a million entries, few are in doubt or are conclusions. Only those are here.
    notable: HashMap<Digest, Basis>,
}

#[derive(Debug, Clone, Default)]
struct Basis {
    /// Each with its time, if it is an event and not a state.
    doubts: Vec<(Doubt, Option<String>)>,
    /// If it is a conclusion itself: each name that it rests on, and since when.
    rests_on: Vec<(String, String)>,
}

impl Bases {
    /// Notes an entry, with its claims and the verdicts that stand on them.
    pub fn add<'a>(
        &mut self,
        entry: &Value,
        claims: impl IntoIterator<Item = (&'a Claim, Option<&'a Record>)>,
    ) {
        let Some(name) = entry_name(entry) else {
            return;
        };
        let mut basis = Basis {
            doubts: Vec::new(),
            rests_on: rests_on(entry).collect(),
        };
        let mut note = |field: &str, cause, at| {
            let (entity, field) = (name.to_owned(), Some(field.to_owned()));
            basis.doubts.push((
                Doubt {
                    entity,
                    field,
                    cause,
                },
                at,
            ));
        };
        for field in noted_fields(entry) {
            match (correction(entry, field), superseded(entry, field).pop()) {
                (Some(correction), _) => note(field, DoubtCause::Corrected, Some(correction.at)),
                (None, Some(old)) => note(field, DoubtCause::Superseded, Some(old.until)),
                (None, None) => {}
            }
        }
        for (claim, record) in claims.into_iter().filter(|(claim, _)| !claim.is_corrected) {
            let is_unsourced = matches!(
                claim.grounding,
                Grounding::QuoteNotFound | Grounding::SourceMissing
            );
            match record.map(Record::verdict) {
                Some(Verdict::Refuted) => note(&claim.field_name, DoubtCause::Refuted, None),
                Some(Verdict::Confirmed) => {}
                _ if is_unsourced => note(&claim.field_name, DoubtCause::Unsourced, None),
                _ => {}
            }
        }
        let key = digest(&name_key(name));
        self.names.insert(key);
        if !basis.doubts.is_empty() || !basis.rests_on.is_empty() {
            let known = self.notable.entry(key).or_default();
            known.doubts.append(&mut basis.doubts);
            known.rests_on.append(&mut basis.rests_on);
        }
    }

    /// The reasons to doubt `entry`, once every entry has been added. Only a conclusion has any.
    /// A change counts if it came after the conclusion was drawn, or if that time is not known.
    pub fn doubts(&self, entry: &Value) -> Vec<Doubt> {
        let mut waiting: Vec<_> = rests_on(entry).collect();
        let (mut doubts, mut seen, mut next) = (Vec::new(), HashSet::new(), 0);
        while let Some((name, since)) = waiting.get(next).cloned() {
            next += 1;
            let key = digest(&name_key(&name));
            if !self.names.contains(&key) {
                doubts.push(Doubt {
                    entity: name,
                    field: None,
                    cause: DoubtCause::Removed,
                });
            } else if let Some(basis) = self.notable.get(&key)
                && seen.insert(key)
            {
                // Our times are in UTC and of one length, so they sort as text.
                let later = basis
                    .doubts
                    .iter()
                    .filter(|(_, at)| at.as_ref().is_none_or(|at| *at >= since));
                doubts.extend(later.map(|(doubt, _)| doubt.clone()));
                waiting.extend(basis.rests_on.iter().cloned());
            }
        }
        doubts
    }
}

fn rests_on(entry: &Value) -> impl Iterator<Item = (String, String)> {
    let since = notes(entry, BASED_ON)
        .and_then(|it| filled(it.get("at")))
        .unwrap_or_default();
    let names = entry.get(BASED_ON).map(|it| {
        it.as_array()
            .map_or(std::slice::from_ref(it), Vec::as_slice)
    });
    let names = names
        .into_iter()
        .flatten()
        .filter_map(|it| filled(Some(it)));
    names.map(move |name| (name.to_owned(), since.to_owned()))
}
