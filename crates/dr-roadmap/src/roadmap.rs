//! `ROADMAP.md`: the phases and how far each has come.

mod edit;
mod fields;
mod listing;
mod marks;
mod scan;
mod vocabulary;

use std::collections::HashMap;

use serde::Serialize;
use thiserror::Error;

pub use self::edit::set_phase_status;
use self::listing::{Layout, Listing};
use crate::{
    PhaseId, paths, references,
    text::{blank, dedup, is_any, words},
};

/// Phases may name each other's outputs, so their number bounds the work.
const MAX_PHASES: usize = 1_000;

dr_words::words! {
    /// How far a phase has come.
    #[non_exhaustive]
    PhaseStatus {
        /// Also written `Not started`, `Planned`, `TODO`, ⏳ or `[ ]`.
        NotStarted = "NOT_STARTED",
        /// Also written `In progress`, `WIP` or 🚧.
        InProgress = "IN_PROGRESS",
        /// Also written `COMPLETED`, `DONE`, ✅ or `[x]`.
        Complete = "COMPLETE",
    }
}

/// One phase, however many times it is listed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// Its id.
    pub id: PhaseId,
    /// Its title, without the id or status. It may be empty.
    pub name: String,
    /// The line of its heading, else of its first listing, from 1.
    pub line: usize,
    /// `None` if it is unknown or contradictory. A phase that states none is not started.
    pub status: Option<PhaseStatus>,
    /// The files in its `Input` field, and the outputs of the earlier phases named there.
    pub inputs: Vec<String>,
    /// The files in its `Output` field.
    pub outputs: Vec<String>,
}

/// Why a roadmap cannot be read or edited.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum RoadmapError {
    /// No phase was found.
    #[error(
        "there are no phases; write each as a heading such as `## Phase 1: Name`, with `Status: NOT_STARTED` under it"
    )]
    NoPhases,
    /// There are over a thousand phases.
    #[error("line {line}: more than 1,000 phases; split the project")]
    #[non_exhaustive]
    TooManyPhases { line: usize },
    /// A code fence or HTML comment is left open over a phase or its status.
    #[error(
        "line {line}: this code fence or comment is never closed, and hides line {hidden}; close it"
    )]
    #[non_exhaustive]
    Unclosed { line: usize, hidden: usize },
    /// A phase's status is none that we know.
    #[error(
        "line {line}: phase {phase} has the unknown status `{found}`; use NOT_STARTED, IN_PROGRESS or COMPLETE"
    )]
    #[non_exhaustive]
    UnknownStatus {
        phase: PhaseId,
        line: usize,
        found: String,
    },
    /// A phase has two statuses.
    #[error(
        "phase {phase} is `{first}` on line {first_line} but `{second}` on line {second_line}; make them agree"
    )]
    #[non_exhaustive]
    Contradiction {
        phase: PhaseId,
        first: String,
        first_line: usize,
        second: String,
        second_line: usize,
    },
    /// The phase is written in a way that leaves no place for the status.
    #[error(
        "line {line}: cannot set phase {phase} to {status}; give it a heading with one `Status: {status}` line under it"
    )]
    #[non_exhaustive]
    NotEditable {
        phase: PhaseId,
        line: usize,
        status: PhaseStatus,
    },
    /// The phase to edit is not listed.
    #[error("there is no phase {phase}; add a heading such as `## Phase {phase}: Name`")]
    #[non_exhaustive]
    NoSuchPhase { phase: PhaseId },
}

/// The phases of a `ROADMAP.md`.
///
/// A phase is a heading, list item or table row that starts with `Phase` and an id. Its status
/// comes only from that line, its `Status` field or its status cell, so neither a legend nor the
/// ticks on its deliverables count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Roadmap {
    phases: Vec<Phase>,
    /// What is wrong with the first phase that has no status.
    #[serde(skip)]
    fault: Option<RoadmapError>,
}

impl Roadmap {
    /// Reads a roadmap. A bad status is an error only in [`current`](Self::current).
    ///
    /// # Errors
    ///
    /// There are no phases or too many, or a fence that was left open hides one.
    pub fn parse(text: &str) -> Result<Self, RoadmapError> {
        let listings = scan::listings(text)?;
        let mut roadmap = Self {
            phases: Vec::new(),
            fault: None,
        };
        for group in by_phase(&listings)? {
            let Some(main) = group.iter().min_by_key(|listing| !listing.is_heading()) else {
                continue;
            };
            let status = marks::status(&main.id, group.iter().flat_map(|listing| &listing.marks));
            let mut names = std::iter::once(main)
                .chain(&group)
                .map(|listing| &listing.name);
            let mut phase = Phase {
                id: main.id.clone(),
                name: names
                    .find(|name| !name.is_empty())
                    .cloned()
                    .unwrap_or_default(),
                line: main.line,
                status: status.as_ref().ok().copied(),
                inputs: roadmap.inputs(
                    &group
                        .iter()
                        .map(|listing| listing.input.as_str())
                        .collect::<String>(),
                ),
                outputs: group
                    .iter()
                    .flat_map(|listing| files(&listing.output))
                    .collect(),
            };
            dedup(&mut phase.outputs);
            roadmap.phases.push(phase);
            roadmap.fault = roadmap.fault.or(status.err());
        }
        if roadmap.phases.is_empty() {
            return Err(RoadmapError::NoPhases);
        }
        Ok(roadmap)
    }

    /// The files that an `Input` field means, given the phases before it.
    fn inputs(&self, field: &str) -> Vec<String> {
        let mut prose = field.to_owned();
        for mention in paths::mentions(field) {
            blank(&mut prose, mention.range);
        }
        let named = references::phases(&prose);
        let says = |list: &[&str]| named.is_empty() && words(&prose).any(|word| is_any(word, list));
        let earlier = says(&["previous", "prior", "earlier", "preceding"]);
        let all =
            (says(&["phases"]) && earlier) || (says(&["all"]) && (earlier || says(&["phases"])));
        let last = self.phases.last().filter(|_| earlier && says(&["phase"]));
        let meant = |phase: &&Phase| {
            all || last.is_some_and(|last| last.id == phase.id)
                || named.iter().any(|span| span.contains(&phase.id))
        };
        let mut inputs = files(field);
        inputs.extend(
            self.phases
                .iter()
                .filter(meant)
                .flat_map(|phase| phase.outputs.iter().cloned()),
        );
        dedup(&mut inputs);
        inputs
    }

    /// Every phase, in the order in which they are first listed.
    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// The phase with this id.
    pub fn get(&self, id: &PhaseId) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.id == *id)
    }

    /// The first phase that is not complete, or `None` if all are.
    ///
    /// # Errors
    ///
    /// That phase's status is unknown or contradictory.
    pub fn current(&self) -> Result<Option<&Phase>, RoadmapError> {
        let current = self
            .phases
            .iter()
            .find(|phase| phase.status != Some(PhaseStatus::Complete));
        match (current, &self.fault) {
            (Some(Phase { status: None, .. }), Some(fault)) => Err(fault.clone()),
            _ => Ok(current),
        }
    }
}

fn files(field: &str) -> Vec<String> {
    paths::mentions(field)
        .iter()
        .map(paths::Mention::path)
        .collect()
}

fn by_phase(listings: &[Listing]) -> Result<Vec<Vec<&Listing>>, RoadmapError> {
    let mut groups: Vec<Vec<&Listing>> = Vec::new();
    let mut positions = HashMap::new();
    for listing in listings {
        let position = *positions.entry(&listing.id).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(listing),
            None if position == MAX_PHASES => {
                return Err(RoadmapError::TooManyPhases { line: listing.line });
            }
            None => groups.push(vec![listing]),
        }
    }
    // A line such as "Phase 3 (in progress)" above the list does not put that phase first.
    groups.sort_by_cached_key(|group| {
        let is_aside = |listing: &&&Listing| {
            matches!(
                listing.layout,
                Layout::Item {
                    bulleted: false,
                    ..
                }
            )
        };
        group
            .iter()
            .min_by_key(is_aside)
            .map(|listing| listing.line)
    });
    Ok(groups)
}
