//! The loop over phases, and what it runs on.

mod assignment;
mod catalog;
mod docket;
mod driver;
mod exchange;
mod grounding;
mod hearing;
mod inbox;
mod indexing;
mod machine;
mod phase;
mod reviews;
mod session;
mod tasks;

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, EventSink, Interrupt, Sources, SystemClock};
use dr_planner::Recommendation;
use dr_roadmap::PhaseId;
use dr_store::{Disk, OsDisk};

pub(crate) use self::assignment::Work;
pub(crate) use self::exchange::Unfinished;
pub(crate) use self::phase::review_pending;
pub(crate) use self::session::Session;
use crate::plan::{self, Saved};
use crate::{
    Ending, Event, Plan, Project, ProjectError, RunError, RunOptions, Summary, Team, layout,
};

/// Runs projects with one team. Cheap to clone.
#[derive(Clone)]
pub struct Runner {
    pub(crate) team: Team,
    pub(crate) sources: Arc<dyn Sources>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) events: Arc<dyn EventSink<Event>>,
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) interrupt: Interrupt,
}

impl Runner {
    /// A runner that checks quotes against `sources`, on the real clock and disk, telling no one.
    pub fn new(team: Team, sources: Arc<dyn Sources>) -> Self {
        Self {
            team,
            sources,
            clock: Arc::new(SystemClock::new()),
            events: Arc::new(|_: &Event| {}),
            disk: Arc::new(OsDisk),
            interrupt: Interrupt::new(),
        }
    }

    /// Takes timestamps and the time limit from `clock`.
    #[must_use]
    pub fn with_clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }

    /// Tells `events` what happens.
    #[must_use]
    pub fn with_events(self, events: Arc<dyn EventSink<Event>>) -> Self {
        Self { events, ..self }
    }

    /// Writes through `disk`.
    #[must_use]
    pub fn with_disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    /// Cancels its calls and ends the run in good order once `interrupt` is raised.
    #[must_use]
    pub fn with_interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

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
        let mut session = Session::open(self, project, options)?;
        let ending = session.run_phases().await;
        session.close(ending)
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
        crate::improve::check(project).map_err(RunError::Refused)?;
        let mut session = Session::open(self, project, options)?;
        let ending = session.improve(None).await;
        session.close(ending.map(|early| early.unwrap_or(Ending::Complete)))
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
        let mut session = Session::open(self, project, options)?;
        let ending = async {
            session.index_data(&HashSet::new())?;
            Ok(review_pending(&mut session)
                .await?
                .unwrap_or(Ending::Complete))
        };
        let ending = ending.await;
        session.close(ending)
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").finish_non_exhaustive()
    }
}

/// Only a role can have panicked, and its author should hear of it.
pub(crate) fn pass_on_panic(error: tokio::task::JoinError) -> ! {
    std::panic::resume_unwind(error.try_into_panic().unwrap_or(Box::new(())))
}

impl Session {
    async fn run_phases(&mut self) -> Result<Ending, RunError> {
        if let Some(ending) = self.improve_if_due().await? {
            return Ok(ending);
        }
        let phases = self
            .project
            .phases_to_run(&self.options)
            .map_err(RunError::Stalled)?;
        let phases: Vec<_> = phases.into_iter().map(|phase| phase.id.clone()).collect();
        if phases.is_empty() {
            return Ok(Ending::Complete);
        }
        if let Some(ending) = self.ensure_plan().await? {
            return Ok(ending);
        }
        let saved = Saved::read(&self.project).map_err(RunError::Stalled)?;
        for phase in &phases {
            if let Some(ending) = self.limit_reached() {
                return Ok(ending);
            }
            plan::adjust(&mut self.project, &saved);
            if self.options.retry_failed {
                self.project.reopen_failed(phase);
            }
            let is_parallel = self.options.mode.is_parallel();
            let can_overlap = is_parallel
                && !self
                    .is_sequential_only(phase, &saved)
                    .map_err(RunError::Stalled)?;
            if is_parallel && !can_overlap && !self.options.accept_plan {
                return Ok(Ending::SequentialOnly);
            }
            let jobs = can_overlap.then_some(self.options.jobs);
            if let Some(ending) = phase::run(self, phase, jobs).await? {
                return Ok(ending);
            }
            if let Some(ending) = self.improve_if_due().await? {
                return Ok(ending);
            }
        }
        Ok(Ending::Complete)
    }

    /// Improves on the phase that this run, or one that was stopped, has just completed.
    async fn improve_if_due(&mut self) -> Result<Option<Ending>, RunError> {
        let due = self
            .project
            .text(layout::IMPROVEMENT_DUE)
            .map_err(RunError::Stalled)?;
        let due = due.and_then(|text| text.trim().parse::<PhaseId>().ok());
        let Some(phase) = due.filter(|_| self.options.mode.auto_improves()) else {
            return Ok(None);
        };
        self.improve(Some(&phase)).await
    }

    /// Writes the parallel plan if one is due, and gives an ending if the run must not go on.
    async fn ensure_plan(&mut self) -> Result<Option<Ending>, RunError> {
        if !self.options.mode.is_parallel()
            || Saved::read(&self.project)
                .map_err(RunError::Stalled)?
                .is_fresh
        {
            return Ok(None);
        }
        let (tasks, mut advice) = (self.project.planned_tasks(), None);
        if let Some(planner) = self.runner.team.planner.clone().filter(|_| tasks.len() > 1) {
            self.emit(Event::PlanningStarted);
            let context = self.context.clone();
            match self.attend(planner.advise(&tasks, &context)).await? {
                Ok(Ok(given)) => advice = Some(given),
                Ok(Err(why)) => self.warn(format!(
                    "the planner gave no advice, so the rules' plan stands: {why}"
                )),
                Err(halt) => return Ok(Some(halt.into())),
            }
        }
        let plan =
            Plan::save(&self.project, advice, &*self.runner.disk).map_err(RunError::Stalled)?;
        self.emit(Event::PlanWritten(plan));
        Ok((!self.options.accept_plan).then_some(Ending::PlanWritten))
    }

    /// Goes by the file where it can, so that the last task of a resumed phase needs no review.
    fn is_sequential_only(&self, phase: &PhaseId, saved: &Saved) -> Result<bool, ProjectError> {
        let plan = self.project.graph(phase)?.plan();
        let by_rule = plan.tasks.len() > 1 && plan.recommendation == Recommendation::SequentialOnly;
        Ok(!plan.tasks.is_empty() && saved.says_sequential(phase).unwrap_or(by_rule))
    }
}
