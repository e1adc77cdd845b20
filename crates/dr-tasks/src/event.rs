use dr_agent::{AgentEvent, Spend};
use serde::{Deserialize, Serialize};

use crate::{Attempt, Saved, Step, Task, TaskReport};

/// Something that happened during a run. `task` is a task's [number](crate::Task::number).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// A run that died had left work in the tree. It is saved, and the tree is restored.
    Recovered(Saved),
    /// The run began. These tasks are its plan, in order.
    #[non_exhaustive]
    RunStarted { run: String, tasks: Vec<Task> },
    /// A task began.
    #[non_exhaustive]
    TaskStarted { task: usize, name: String },
    /// A task entered a step. The final run of the tests has no task.
    #[non_exhaustive]
    Step { task: Option<usize>, step: Step },
    /// A task goes on from the work that an earlier run's generator had finished.
    #[non_exhaustive]
    Resumed { task: usize },
    /// An attempt fell short, and the generator goes again.
    #[non_exhaustive]
    Retrying { task: usize, attempt: Attempt },
    /// A task ended, or will never start because of one that did.
    TaskEnded(TaskReport),
    /// The gate was checked after a task.
    #[non_exhaustive]
    Gate { task: usize, composite: f64 },
    /// A rate limit began a wait, during which no call starts.
    #[non_exhaustive]
    RateLimited { message: String, wait_seconds: f64 },
    /// A call used tokens or money.
    Spent(Spend),
    /// Something deserves a look, and changes no result.
    #[non_exhaustive]
    Warning { message: String },
}

impl Event {
    pub(crate) fn of_agent(event: &AgentEvent) -> Option<Self> {
        match event.clone() {
            AgentEvent::RateLimited { message, wait, .. } => Some(Self::RateLimited {
                message,
                wait_seconds: wait.as_secs_f64(),
            }),
            AgentEvent::Spent(spend) => Some(Self::Spent(spend)),
            AgentEvent::Warning(message) => Some(Self::Warning { message }),
            _ => None,
        }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Warning { message }
    }
}
