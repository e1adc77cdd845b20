//! What can go wrong.

use std::fmt::Display;

use thiserror::Error;

/// Why tasks do not form a graph.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum BuildError<Id: Display> {
    /// Two tasks have one id.
    #[error("the task id {id} is used twice")]
    #[non_exhaustive]
    RepeatedId {
        /// The id.
        id: Id,
        /// Where it first occurs in the caller's order, from 0.
        first: usize,
        /// Where it occurs again.
        second: usize,
    },
    /// An edge names no task.
    #[error("{task} depends on {unknown}, which is not a task")]
    #[non_exhaustive]
    UnknownId {
        /// The task that has the edge.
        task: Id,
        /// The id that it names.
        unknown: Id,
    },
    /// Each of these tasks needs the next, and the last needs the first. The earliest leads.
    #[error("dependency cycle: {}", show_cycle(.0))]
    Cycle(Vec<Id>),
}

fn show_cycle<Id: Display>(cycle: &[Id]) -> String {
    let closed = cycle.iter().chain(cycle.first());
    closed.map(Id::to_string).collect::<Vec<_>>().join(" -> ")
}

/// Why a task cannot be finished. The schedule is unchanged.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum FinishError<Id: Display> {
    /// No task has this id.
    #[error("{0} is not a task")]
    UnknownId(Id),
    /// The task has not started, or has already ended.
    #[error("{0} is not running")]
    NotRunning(Id),
}

/// Text that is not the name of a class or a recommendation.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[error("expected {expected}, found {found:?}")]
pub struct ParseError {
    pub(crate) expected: String,
    pub(crate) found: String,
}
