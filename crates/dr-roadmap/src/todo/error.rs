//! Why a task list cannot be read.

use thiserror::Error;

use crate::TaskId;

/// Why a task list cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum TodoError {
    /// Two tasks have one id.
    #[error("lines {first} and {second} both have the id {id}; give one of them another")]
    #[non_exhaustive]
    RepeatedId {
        id: TaskId,
        first: usize,
        second: usize,
    },
    /// There are checkboxes, but none has an id.
    #[error(
        "line {line}: no checkbox has a P-style id; write each task as `- [ ] P1.01 | what to do`"
    )]
    #[non_exhaustive]
    NoIds { line: usize },
    /// There is no checkbox.
    #[error("there are no tasks; write each as `- [ ] P1.01 | what to do`")]
    NoTasks,
    /// There are over [`MAX_TASKS`](crate::MAX_TASKS) tasks.
    #[error("line {line}: more than 100,000 tasks; split the project")]
    #[non_exhaustive]
    TooManyTasks { line: usize },
    /// The `depends_on` ranges spell out to over a million ids.
    #[error("line {line}: more than 1,000,000 dependencies in all; use shorter ranges")]
    #[non_exhaustive]
    TooManyDependencies { line: usize },
    /// A code fence or HTML comment is left open over a task.
    #[error(
        "line {line}: this code fence or comment is never closed, and hides the task on line {hidden}; close it"
    )]
    #[non_exhaustive]
    Unclosed { line: usize, hidden: usize },
    /// A task's box holds something else than a space, `x` or `!`.
    #[error(
        "line {line}: `[{mark}]` is not a known box; use `[ ]` for open, `[x]` for done or `[!]` for failed"
    )]
    #[non_exhaustive]
    UnknownMark { line: usize, mark: String },
    /// A `kind:` part names no kind.
    #[error("line {line}: `{kind}` is not a kind of task; use collect, revise or derive")]
    #[non_exhaustive]
    UnknownKind { line: usize, kind: String },
    /// A `depends_on:` part holds something else than ids.
    #[error(
        "line {line}: cannot read `{found}` in depends_on; list task ids, as in `depends_on: P1.01, P1.02`"
    )]
    #[non_exhaustive]
    BadDependency { line: usize, found: String },
}
