use dr_agent::Spend;
use dr_roadmap::{PhaseId, TaskId};
use serde::Serialize;

use crate::{Cycle, PhaseSummary, Plan, TaskCounts, TrustSummary};

/// Something that happened in a run. It serialises as an object whose `event` names the variant.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text describes its fields")]
pub enum Event {
    /// The planner was asked for advice.
    PlanningStarted,
    /// A parallel plan was written.
    PlanWritten(Plan),
    /// Work on a phase began, with its tasks standing at `counts`.
    #[non_exhaustive]
    PhaseStarted {
        phase: PhaseId,
        name: String,
        counts: TaskCounts,
    },
    /// The researcher was given a task.
    #[non_exhaustive]
    TaskStarted { task: TaskId, text: String },
    /// A task passed its checks, and its work goes into `output`.
    #[non_exhaustive]
    TaskDone {
        task: TaskId,
        output: String,
        summary: String,
    },
    /// A task failed its checks, or was not started because one that it needs had failed.
    #[non_exhaustive]
    TaskFailed {
        task: TaskId,
        output: String,
        reason: String,
    },
    /// A task's call was halted. The task stays open.
    #[non_exhaustive]
    TaskAbandoned { task: TaskId },
    /// A batch closed, with the phase's tasks standing at `counts`.
    #[non_exhaustive]
    Checkpoint {
        tasks: Vec<TaskId>,
        counts: TaskCounts,
    },
    /// So many tasks failed that the rest of the phase runs one task at a time.
    #[non_exhaustive]
    FellBack { failures: usize },
    /// The adversary's review number `batch`, of so many claims, is due.
    #[non_exhaustive]
    ReviewStarted { batch: usize, claims: usize },
    /// That review is over. Claims that got no verdict count as pending.
    #[non_exhaustive]
    ReviewEnded {
        batch: usize,
        tally: TrustSummary,
        lowest: Option<Lowest>,
    },
    /// Every task of a phase has ended, and its claims have been reviewed.
    PhaseEnded(PhaseSummary),
    /// An attempt to improve the researcher began.
    ImprovementStarted,
    /// That attempt was kept or reverted.
    ImprovementEnded(Cycle),
    /// A rate limit began a wait, during which no call starts.
    #[non_exhaustive]
    RateLimited { message: String, wait_seconds: f64 },
    /// A call used tokens or money.
    Spent(Spend),
    /// Something is amiss that does not stop the run.
    #[non_exhaustive]
    Warning { message: String },
}

/// The claim that came out of a review worst.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lowest {
    /// The claim.
    pub claim_text: String,
    /// Its survival score, from 0 to 1.
    pub score: f64,
}
