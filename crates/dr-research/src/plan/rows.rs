//! What a plan holds.

use dr_planner::{Class, Recommendation};
use dr_roadmap::{PhaseId, TaskId, TaskKind};
use serde::Serialize;

/// How the open tasks of some phases can be run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The phases, in order.
    pub phases: Vec<PhasePlan>,
}

/// How the open tasks of one phase can be run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhasePlan {
    /// The phase.
    pub phase: PhaseId,
    /// Its name.
    pub name: String,
    /// How its tasks are best run.
    pub recommendation: Recommendation,
    /// Its open tasks, in the order of a sequential run.
    pub tasks: Vec<PlanRow>,
}

/// One open task in a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlanRow {
    /// The task.
    pub task: TaskId,
    /// How freely it can run beside others.
    pub class: Class,
    /// Why.
    pub reason: String,
    /// Whether it collects, revises or derives.
    pub kind: TaskKind,
    /// The file that it adds to.
    pub output: Option<String>,
}
