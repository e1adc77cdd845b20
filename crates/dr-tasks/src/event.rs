use std::fmt;

use dr_agent::Spend;
use serde::Serialize;

use crate::{Attempt, Saved, Task, TaskReport};

/// Something that happened during a run. `task` is a task's [number](crate::Task::number).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// A run that died had left work in the tree. It is saved, and the tree is restored.
    Recovered(Saved),
    /// The run began. These tasks are its plan, in order.
    RunStarted { run: String, tasks: Vec<Task> },
    /// A task began.
    TaskStarted { task: usize, name: String },
    /// A task entered a step. The final run of the tests has no task.
    Step { task: Option<usize>, step: Step },
    /// An attempt fell short, and the generator goes again.
    Retrying { task: usize, attempt: Attempt },
    /// A task ended, or will never start because of one that did.
    TaskEnded(TaskReport),
    /// The gate was checked after a task.
    Gate { task: usize, composite: f64 },
    /// No call starts for so many seconds.
    RateLimited { message: String, seconds: f64 },
    /// A call used tokens or money.
    Spent(Spend),
    /// Something deserves a look, and changes no result.
    Warning { message: String },
}

impl Event {
    pub(crate) fn warning(message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Warning { message }
    }
}

/// A part of a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// The setup command prepares a worktree.
    Setup,
    /// An agent writes the checklist.
    Contract,
    /// An agent does the work.
    Generator,
    /// The test command runs.
    Tests,
    /// An agent grades the work.
    Evaluator,
    /// Git commits, and the user's hooks run.
    Commit,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Setup => "setup",
            Self::Contract => "contract",
            Self::Generator => "generator",
            Self::Tests => "tests",
            Self::Evaluator => "evaluator",
            Self::Commit => "commit",
        })
    }
}
