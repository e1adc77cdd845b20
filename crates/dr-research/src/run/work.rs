//! What a task has produced, ready to be recorded.

use dr_scoring::{Grounding, NothingFound, Removal, all_claims, entry_name};
use dr_text::counted;
use serde_json::Value;

use crate::entry_texts::EntryTexts;

const NAMES_IN_SUMMARY: usize = 3;

#[derive(Debug)]
pub(crate) enum Work {
    Entries(Stamped),
    Prose(String),
}

/// JSON output that has passed, with its quotes looked up.
#[derive(Debug)]
pub(crate) struct Stamped {
    pub(super) entries: EntryTexts,
    pub(super) removals: Vec<Removal>,
    pub(super) nothing_found: Option<NothingFound>,
    pub(super) warnings: usize,
}

impl Work {
    pub(crate) fn into_entries(self) -> Vec<Value> {
        match self {
            Self::Entries(stamped) => stamped.entries.values().collect(),
            Self::Prose(_) => Vec::new(),
        }
    }

    /// One line for the changelog.
    pub(crate) fn summary(&self, provenance_fields: &[String]) -> String {
        let stamped = match self {
            Self::Prose(text) => return counted(text.split_whitespace().count(), "word", "words"),
            Self::Entries(stamped) => stamped,
        };
        if let Some(nothing) = &stamped.nothing_found {
            return format!("nothing found: {}", nothing.reason);
        }
        let entries = &stamped.entries;
        let mut summary = counted(entries.len(), "entry", "entries");
        let names: Vec<_> = entries
            .values()
            .filter_map(|entry| entry_name(&entry).map(str::to_owned))
            .take(NAMES_IN_SUMMARY)
            .collect();
        if !names.is_empty() {
            let more = if entries.len() > names.len() {
                ", …"
            } else {
                ""
            };
            summary += &format!(" ({}{more})", dr_text::truncate(&names.join(", "), 120));
        }
        if !stamped.removals.is_empty() {
            summary += &format!(
                ", {}",
                counted(stamped.removals.len(), "removal", "removals")
            );
        }
        let claims = entries
            .values()
            .flat_map(|entry| all_claims(&entry, provenance_fields));
        let (all, found) = claims.fold((0, 0), |(all, found), claim| {
            (
                all + 1,
                found + usize::from(claim.grounding == Grounding::Quoted),
            )
        });
        if all > 0 {
            summary += &format!(", {found} of {} found", counted(all, "quote", "quotes"));
        }
        if stamped.warnings > 0 {
            summary += &format!(", {}", counted(stamped.warnings, "warning", "warnings"));
        }
        summary
    }
}
