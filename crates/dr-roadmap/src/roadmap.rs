//! `ROADMAP.md`: the phases and how far each has come.

mod edit;
mod error;
mod field_name;
mod fields;
mod listing;
mod marks;
mod scan;
mod status;
mod vocabulary;

use std::collections::HashMap;

use serde::Serialize;

pub use self::edit::set_phase_status;
pub use self::error::RoadmapError;
use self::listing::{Layout, Listing};
pub use self::status::PhaseStatus;
use crate::{
    PhaseId, paths, references,
    text::{blank, dedup, is_any, words},
};

/// Phases may name each other's outputs, so their number bounds the work.
const MAX_PHASES: usize = 1_000;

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
