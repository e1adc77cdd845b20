//! What to do now.

use dr_research::{Project, Task, layout};
use dr_roadmap::{Phase, PhaseId, TaskId, TaskState};
use dr_store::Lock;
use serde::Serialize;

use crate::data::ProjectData;

/// The step that moves a project on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
#[non_exhaustive]
pub enum NextStep {
    /// Wait for the run that holds the project.
    #[non_exhaustive]
    Wait {
        /// Its process.
        pid: u32,
        /// What it is, and since when.
        holder: String,
    },
    /// Repair a task's output or a sidecar that cannot be read.
    #[non_exhaustive]
    Repair {
        /// The file.
        file: String,
    },
    /// Write tasks for the current phase, which has none.
    #[non_exhaustive]
    AddTasks {
        /// The phase.
        phase: PhaseId,
    },
    /// Run the current phase.
    #[non_exhaustive]
    RunTask {
        /// Its first open task that depends on no other open one.
        task: TaskId,
        /// What that task asks for.
        text: String,
    },
    /// Run once more, to close a phase that has no open task.
    #[non_exhaustive]
    ClosePhase {
        /// The phase.
        phase: PhaseId,
    },
    /// Every phase is complete, but a source has changed, or no task has read a document.
    Refresh,
    /// Every phase is complete, but verdicts have lapsed, and their claims are pending.
    JudgeClaims,
    /// Every phase is complete, but some tasks failed.
    RetryFailed,
    /// Every phase is complete.
    Report,
}

impl NextStep {
    pub(super) fn of(
        project: &Project,
        current: Option<&Phase>,
        all_data: &ProjectData,
        is_outdated: bool,
        has_lapses: bool,
    ) -> Self {
        if let Some(holder) = Lock::holder(&project.root().path().join(layout::LOCK)) {
            return Self::Wait {
                pid: holder.pid,
                holder: holder.description,
            };
        }
        if let Some(unreadable) = all_data.unreadable.iter().find(|it| !it.is_stray) {
            return Self::Repair {
                file: unreadable.file.clone(),
            };
        }
        let Some(Phase { id, .. }) = current else {
            let has_failures = project
                .tasks()
                .iter()
                .any(|it| it.state == TaskState::Failed);
            return if has_failures {
                Self::RetryFailed
            } else if is_outdated {
                Self::Refresh
            } else if has_lapses {
                Self::JudgeClaims
            } else {
                Self::Report
            };
        };
        let is_open = |task: &&Task| task.state == TaskState::Open;
        let waits = |task: &&Task| {
            task.depends_on
                .iter()
                .filter_map(|id| project.task(id))
                .any(|it| is_open(&it))
        };
        match project.tasks_of(id).filter(is_open).min_by_key(waits) {
            Some(task) => Self::RunTask {
                task: task.id.clone(),
                text: task.text.clone(),
            },
            None if project.tasks_of(id).next().is_none() => Self::AddTasks { phase: id.clone() },
            None => Self::ClosePhase { phase: id.clone() },
        }
    }
}
