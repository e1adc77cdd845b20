//! Why a roadmap cannot be read or edited.

use thiserror::Error;

use crate::{PhaseId, PhaseStatus};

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
