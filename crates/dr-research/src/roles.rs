//! What the loop asks of whoever does the thinking.
//!
//! A role only proposes. The loop checks every answer, and is the only writer of project files.

mod briefs;

use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::{Answer, CallContext, Halt, NoAnswer};
use dr_roadmap::{TaskId, TaskKind};
use serde::{Deserialize, Serialize};

pub use self::briefs::{
    Brief, Challenge, ClaimVerdict, Correction, OutputFormat, Refuted, StaleValue,
};
use crate::Coach;

/// Finds what a task asks for.
#[async_trait]
pub trait Researcher: Send + Sync {
    /// Works on one task, within [`Brief::timeout`].
    ///
    /// The output is the file at [`Brief::write_to`] if that gets written, else the JSON in the
    /// reply. Markdown must be in the file.
    ///
    /// # Errors
    ///
    /// If the run must stop. The task then stays open.
    async fn research(&self, brief: &Brief, context: &CallContext) -> Result<Answer, Halt>;
}

/// Tries to knock claims down.
#[async_trait]
pub trait Adversary: Send + Sync {
    /// Gives a JSON array of verdicts in [`Challenge::schema`], within [`Challenge::timeout`].
    ///
    /// The array is the file at [`Challenge::write_to`] if that gets written, else in the reply.
    ///
    /// # Errors
    ///
    /// If the run must stop. The claims then stay pending.
    async fn challenge(&self, challenge: &Challenge, context: &CallContext)
    -> Result<Answer, Halt>;
}

/// Finds order between tasks that only their prose reveals.
#[async_trait]
pub trait Planner: Send + Sync {
    /// Suggests changes to the plan that the rules made. `Ok(Err(why))` leaves that plan as it is.
    ///
    /// # Errors
    ///
    /// If the run must stop.
    async fn advise(
        &self,
        tasks: &[PlannedTask],
        context: &CallContext,
    ) -> Result<Result<Advice, NoAnswer>, Halt>;
}

/// Who fills each role.
#[derive(Clone)]
#[non_exhaustive]
pub struct Team {
    /// Works on tasks.
    pub researcher: Arc<dyn Researcher>,
    /// Judges claims.
    pub adversary: Arc<dyn Adversary>,
    /// Advises on a parallel plan. Without one, the rules' plan stands.
    pub planner: Option<Arc<dyn Planner>>,
    /// Improves the researcher. Without one, every attempt to is reverted.
    pub coach: Option<Arc<dyn Coach>>,
}

impl Team {
    /// A team with no planner and no coach.
    pub fn new(researcher: Arc<dyn Researcher>, adversary: Arc<dyn Adversary>) -> Self {
        Self {
            researcher,
            adversary,
            planner: None,
            coach: None,
        }
    }
}

impl std::fmt::Debug for Team {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Team").finish_non_exhaustive()
    }
}

/// An open task as the rules understand it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PlannedTask {
    /// Its id.
    pub id: TaskId,
    /// Its text.
    pub task: String,
    /// Whether it collects, revises or derives.
    pub kind: TaskKind,
    /// The file that it adds to.
    pub output: String,
    /// The tasks that its line says it needs.
    pub depends_on: Vec<TaskId>,
}

/// A [`Planner`]'s suggestions. They can add order, and never take any away.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Advice {
    /// Tasks that must wait for another.
    pub edges: Vec<AdvisedEdge>,
    /// Tasks whose kind the rules guessed wrong.
    pub kinds: Vec<AdvisedKind>,
}

/// `task` should start only once `after` has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AdvisedEdge {
    /// The task that waits.
    pub task: TaskId,
    /// An earlier task of the same phase.
    pub after: TaskId,
    /// Why.
    #[serde(default)]
    pub reason: String,
}

impl AdvisedEdge {
    /// Has `task` wait for `after`.
    pub fn new(task: TaskId, after: TaskId, reason: impl Into<String>) -> Self {
        Self {
            task,
            after,
            reason: reason.into(),
        }
    }
}

/// `task` is really of this kind.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AdvisedKind {
    /// The task.
    pub task: TaskId,
    /// Its kind.
    pub kind: TaskKind,
}

impl AdvisedKind {
    /// Makes `task` one of this `kind`.
    pub fn new(task: TaskId, kind: TaskKind) -> Self {
        Self { task, kind }
    }
}
