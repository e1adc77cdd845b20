//! How much of what was asked the entries hold.

use std::collections::HashMap;

use serde::Serialize;

use crate::data::{EntryAt, Survey};
use crate::entry::Entry;
use crate::field;

/// How much the entries hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completeness {
    /// All entries.
    pub entries: usize,
    /// The things that they are about.
    pub entities: usize,
    /// Entries whose `status` is `COMPLETE`.
    pub complete: usize,
    /// Those that are `INCOMPLETE`.
    pub incomplete: usize,
    /// Those that are `INACCESSIBLE`.
    pub inaccessible: usize,
    /// The fields that each entity has or its schema asks for, apart from names and bookkeeping.
    pub fields: usize,
    /// Those that are neither empty nor `NOT_FOUND`.
    pub filled: usize,
    /// Those that were looked for, and that no source states.
    pub not_stated: usize,
    /// Those that no entry speaks of, or only one whose source could not be had.
    pub never_looked_for: usize,
}

/// What an entry says of a field. Among the entries of one entity, the first in this order counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Answer {
    Filled,
    NotStated,
    NeverLookedFor,
}

/// Counts entries as they pass, and fields once it is known which entries are one entity.
#[derive(Default)]
pub(super) struct Counter {
    counts: Completeness,
    /// Each distinct list of answers, and its number. A million entries share a handful.
    patterns: HashMap<Vec<(String, Answer)>, usize>,
    /// The pattern of each entry, in order.
    entries: Vec<(EntryAt, usize)>,
}

impl Counter {
    pub(super) fn add(&mut self, at: EntryAt, entry: &Entry<'_>) {
        self.counts.entries += 1;
        match entry.text("status") {
            Some("COMPLETE") => self.counts.complete += 1,
            Some("INCOMPLETE") => self.counts.incomplete += 1,
            Some("INACCESSIBLE") => self.counts.inaccessible += 1,
            _ => {}
        }
        let fields = field::fields(entry);
        let omitted = field::omitted(entry, &fields).into_iter();
        let answers = fields
            .into_iter()
            .map(|(name, value)| match field::is_gap(value) {
                true => (name.into_owned(), Answer::NotStated),
                false => (name.into_owned(), Answer::Filled),
            });
        let pattern = answers.chain(omitted.map(|name| (name, Answer::NeverLookedFor)));
        let next = self.patterns.len();
        let number = *self.patterns.entry(pattern.collect()).or_insert(next);
        self.entries.push((at, number));
    }

    pub(super) fn finish(self, survey: &Survey) -> Completeness {
        let mut patterns: Vec<_> = self.patterns.iter().collect();
        patterns.sort_by_key(|(_, number)| *number);
        let pattern_of = |at: &EntryAt| {
            let index = self.entries.binary_search_by_key(at, |it| it.0).ok()?;
            Some(patterns[self.entries[index].1].0)
        };
        let mut counts = self.counts;
        for entries in survey.entities() {
            let mut answers: Vec<_> = entries.iter().filter_map(pattern_of).flatten().collect();
            answers.sort_unstable();
            answers.dedup_by(|next, kept| next.0 == kept.0);
            counts.entities += 1;
            counts.fields += answers.len();
            for (_, answer) in answers {
                *match answer {
                    Answer::Filled => &mut counts.filled,
                    Answer::NotStated => &mut counts.not_stated,
                    Answer::NeverLookedFor => &mut counts.never_looked_for,
                } += 1;
            }
        }
        counts
    }
}
