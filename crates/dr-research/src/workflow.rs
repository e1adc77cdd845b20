//! What a runner can be asked to do, and the loop over phases.

use std::collections::HashSet;

use dr_planner::Recommendation;
use dr_roadmap::PhaseId;

use crate::improve;
use crate::plan::{self, Saved};
use crate::run::{Session, begin, finish, index_data, review_pending, run_phase};
use crate::{
    Ending, Event, Plan, Project, ProjectError, RunError, RunOptions, Runner, Summary, layout,
};

impl Runner {
    /// Works through the current phase of `project`, or through all that are left.
    ///
    /// The project is read again once it is locked, and before each phase.
    ///
    /// # Errors
    ///
    /// If the run cannot begin, or a file cannot be read or written. A failed task, a rate limit
    /// and an interrupt are not errors: see [`Summary::ending`].
    pub async fn run(&self, project: &Project, options: &RunOptions) -> Result<Summary, RunError> {
        project.check_run(options).map_err(RunError::Refused)?;
        let mut session = begin(self, project, options).await?;
        let ending = run_phases(&mut session).await;
        finish(session, ending).await
    }

    /// Tries to improve the researcher's instructions on tasks that have ended.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub async fn improve(
        &self,
        project: &Project,
        options: &RunOptions,
    ) -> Result<Summary, RunError> {
        improve::check(project).map_err(RunError::Refused)?;
        let mut session = begin(self, project, options).await?;
        let ending = improve::improve(&mut session, None).await;
        let ending = ending.map(|early| early.unwrap_or(Ending::Complete));
        finish(session, ending).await
    }

    /// Has the adversary judge the pending claims, and runs no task.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub async fn review_claims(
        &self,
        project: &Project,
        options: &RunOptions,
    ) -> Result<Summary, RunError> {
        project.adversary_schema().map_err(RunError::Refused)?;
        let mut session = begin(self, project, options).await?;
        let ending = async {
            index_data(&mut session, &HashSet::new())?;
            Ok(review_pending(&mut session)
                .await?
                .unwrap_or(Ending::Complete))
        };
        let ending = ending.await;
        finish(session, ending).await
    }
}

async fn run_phases(session: &mut Session) -> Result<Ending, RunError> {
    if let Some(ending) = improve_if_due(session).await? {
        return Ok(ending);
    }
    let phases = session
        .project
        .phases_to_run(&session.options)
        .map_err(RunError::Stalled)?;
    let phases: Vec<_> = phases.into_iter().map(|phase| phase.id.clone()).collect();
    if phases.is_empty() {
        return Ok(Ending::Complete);
    }
    if let Some(ending) = ensure_plan(session).await? {
        return Ok(ending);
    }
    let saved = Saved::read(&session.project).map_err(RunError::Stalled)?;
    for phase in &phases {
        if let Some(ending) = session.limit_reached() {
            return Ok(ending);
        }
        plan::adjust(&mut session.project, &saved);
        if session.options.retry_failed {
            session.project.reopen_failed(phase);
        }
        let is_parallel = session.options.mode.is_parallel();
        let can_overlap = is_parallel
            && !is_sequential_only(session, phase, &saved).map_err(RunError::Stalled)?;
        if is_parallel && !can_overlap && !session.options.accept_plan {
            return Ok(Ending::SequentialOnly);
        }
        let jobs = can_overlap.then_some(session.options.jobs);
        if let Some(ending) = run_phase(session, phase, jobs).await? {
            return Ok(ending);
        }
        if let Some(ending) = improve_if_due(session).await? {
            return Ok(ending);
        }
    }
    Ok(Ending::Complete)
}

/// Improves on the phase that this run, or one that was stopped, has just completed.
async fn improve_if_due(session: &mut Session) -> Result<Option<Ending>, RunError> {
    let due = session
        .project
        .text(layout::IMPROVEMENT_DUE)
        .map_err(RunError::Stalled)?;
    let due = due.and_then(|text| text.trim().parse::<PhaseId>().ok());
    // Its tasks may have been opened again since, and then it is due when they end.
    let due = due.filter(|phase| session.project.counts(phase).open == 0);
    let Some(phase) = due.filter(|_| session.options.mode.auto_improves()) else {
        return Ok(None);
    };
    improve::improve(session, Some(&phase)).await
}

/// Writes the parallel plan if one is due, and gives an ending if the run must not go on.
async fn ensure_plan(session: &mut Session) -> Result<Option<Ending>, RunError> {
    if !session.options.mode.is_parallel()
        || Saved::read(&session.project)
            .map_err(RunError::Stalled)?
            .is_fresh
    {
        return Ok(None);
    }
    let (tasks, mut advice) = (session.project.planned_tasks(), None);
    if let Some(planner) = session
        .runner
        .team
        .planner
        .clone()
        .filter(|_| tasks.len() > 1)
    {
        session.emit(Event::PlanningStarted);
        let context = session.context.clone();
        match session.attend(planner.advise(&tasks, &context)).await? {
            Ok(Ok(given)) => advice = Some(given),
            Ok(Err(why)) => session.warn(format!(
                "the planner gave no advice, so the rules' plan stands: {why}"
            )),
            Err(halt) => return Ok(Some(halt.into())),
        }
    }
    let plan =
        Plan::save(&session.project, advice, &*session.runner.disk).map_err(RunError::Stalled)?;
    session.emit(Event::PlanWritten(plan));
    Ok((!session.options.accept_plan).then_some(Ending::PlanWritten))
}

/// Goes by the file where it can, so that the last task of a resumed phase needs no review.
fn is_sequential_only(
    session: &Session,
    phase: &PhaseId,
    saved: &Saved,
) -> Result<bool, ProjectError> {
    let plan = session.project.graph(phase)?.plan();
    let by_rule = plan.tasks.len() > 1 && plan.recommendation == Recommendation::SequentialOnly;
    Ok(!plan.tasks.is_empty() && saved.says_sequential(phase).unwrap_or(by_rule))
}
