//! Catching up with sources that have changed, gone or been added.

mod changes;
mod new_tasks;
mod plan;

use std::collections::HashSet;

use dr_roadmap::{PhaseId, PhaseStatus, TaskState};
use serde::Serialize;

pub use self::changes::ValueChange;
pub use self::new_tasks::NewTask;
pub use self::plan::RefreshPlan;
use crate::plan::{Saved, adjust};
use crate::quotes::unless_interrupted;
use crate::run::{RefreshScope, Session, begin, finish, index_data, review_pending, run_phase};
use crate::writer::Edit;
use crate::{Ending, Project, RunError, RunOptions, Runner, Summary};

/// What a refresh found, and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Refreshed {
    /// What had changed in the sources.
    pub plan: RefreshPlan,
    /// The values that new ones have superseded.
    pub changes: Vec<ValueChange>,
    /// How its run went.
    pub summary: Summary,
}

impl Runner {
    /// Carries out the [`RefreshPlan`] of `project`. It costs no call if no source has changed.
    ///
    /// Web pages are as fresh as the runner's sources make them. If it stops early, refreshing
    /// again resumes.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub async fn refresh(
        &self,
        project: &Project,
        options: &RunOptions,
    ) -> Result<Refreshed, RunError> {
        project.check_run(options).map_err(RunError::Refused)?;
        let mut session = begin(self, project, options).await?;
        let (began, mut plan) = (self.now(), RefreshPlan::default());
        let ending = refresh(&mut session, &mut plan).await;
        let project = session.project.clone();
        let summary = finish(session, ending).await?;
        let changes = changes::since(&project, &began, &plan.files).map_err(RunError::Stalled)?;
        Ok(Refreshed {
            plan,
            changes,
            summary,
        })
    }
}

async fn refresh(session: &mut Session, plan: &mut RefreshPlan) -> Result<Ending, RunError> {
    session.writer.flush()?;
    let planning = RefreshPlan::of(&session.project, &*session.runner.sources);
    *plan = match unless_interrupted(planning, &session.runner.interrupt).await {
        Ok(plan) => plan.map_err(RunError::Stalled)?,
        Err(halt) => return Ok(halt.into()),
    };
    let new = plan.new_tasks.iter().map(|task| &task.id);
    session.index.refresh = Some(RefreshScope {
        stale: plan.stale_by_task.clone(),
        tasks: new
            .chain(&plan.rerun_tasks)
            .map(ToString::to_string)
            .collect(),
        changed_sources: plan
            .changed_sources
            .iter()
            .chain(&plan.missing_sources)
            .cloned()
            .collect(),
    });
    let phases: Vec<_> = session
        .project
        .roadmap()
        .phases()
        .iter()
        .map(|it| (it.id.clone(), it.status))
        .collect();
    for (phase, status) in phases {
        if let Some(ending) = refresh_phase(session, plan, &phase, status).await? {
            return Ok(ending);
        }
    }
    // What no task has replaced is judged as it is.
    if let Some(scope) = &mut session.index.refresh {
        scope.stale.clear();
    }
    index_data(session, &plan.files.iter().cloned().collect::<HashSet<_>>())?;
    if let Some(ending) = review_pending(session).await? {
        return Ok(ending);
    }
    let done = plan.done_edit(session.runner.clock.now(), &session.failed);
    session.writer.record(done.into_iter().collect())?;
    Ok(Ending::Complete)
}

/// Gives an ending if the run must stop.
async fn refresh_phase(
    session: &mut Session,
    plan: &RefreshPlan,
    phase: &PhaseId,
    status: Option<PhaseStatus>,
) -> Result<Option<Ending>, RunError> {
    let new = plan
        .new_tasks
        .iter()
        .filter(|task| task.id.phase() == *phase);
    let lines: Vec<_> = new.map(|task| (task.id.clone(), task.line())).collect();
    let tasks: Vec<_> = plan
        .rerun_tasks
        .iter()
        .filter(|id| id.phase() == *phase)
        .cloned()
        .collect();
    if lines.is_empty() && tasks.is_empty() {
        return Ok(None);
    }
    let mut edits = vec![
        Edit::AddTasks { lines },
        Edit::SetTasks {
            tasks,
            state: TaskState::Open,
        },
    ];
    let has_begun = session.project.tasks_of(phase).any(|task| !task.is_open());
    if !has_begun && status != Some(PhaseStatus::Complete) {
        // Its turn will come.
        return Ok(session.writer.record(edits).map(|()| None)?);
    }
    if let Some(ending) = session.limit_reached() {
        return Ok(Some(ending));
    }
    edits.push(Edit::SetPhase {
        phase: phase.clone(),
        status: PhaseStatus::InProgress,
    });
    session.writer.record(edits)?;
    session.reload()?;
    let saved = Saved::read(&session.project).map_err(RunError::Stalled)?;
    adjust(&mut session.project, &saved);
    let can_overlap =
        session.options.mode.is_parallel() && saved.says_sequential(phase) != Some(true);
    run_phase(session, phase, can_overlap.then_some(session.options.jobs)).await
}
