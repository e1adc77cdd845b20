//! What the loop asks of whoever does the thinking.
//!
//! A role only proposes. The loop checks every answer, and is the only writer of project files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use dr_agent::{Answer, CallContext, Halt, NoAnswer};
use dr_roadmap::{EntrySchema, TaskId, TaskKind};
use dr_scoring::Claim;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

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

/// What a task's output is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OutputFormat {
    /// An array of entries.
    Json,
    /// Prose that cites its sources.
    Markdown,
}

impl OutputFormat {
    /// The format that a file's name implies.
    pub fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "md" | "markdown" | "txt" => Some(Self::Markdown),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "md",
        }
    }
}

/// Everything a [`Researcher`] is told about one task.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Brief {
    /// The task's id.
    pub task_id: TaskId,
    /// The task, in the user's words.
    pub task: String,
    /// Whether it collects, revises or derives.
    pub kind: TaskKind,
    /// What to produce.
    pub format: OutputFormat,
    /// How to do research, in the project's words or the built-in ones.
    pub instructions: String,
    /// The shared file that passing output is merged into. It is for reading only.
    pub shared_output: String,
    /// The absolute path of the file to write.
    #[serde(skip)]
    pub write_to: PathBuf,
    /// The files that the phase builds on.
    pub inputs: Vec<String>,
    /// An entry must match one of these, if there are any.
    pub schemas: Vec<EntrySchema>,
    /// The fields whose values need a provenance envelope.
    pub provenance_fields: Vec<String>,
    /// How many entries the shared file holds.
    pub entry_count: usize,
    /// The names of the latest of them.
    pub latest_names: Vec<String>,
    /// Values in the shared file and the inputs that the adversary has refuted.
    pub refuted: Vec<Refuted>,
    /// The date, in UTC.
    pub today: Date,
    /// When the call is cut off.
    #[serde(skip)]
    pub timeout: Duration,
    /// Whether the task has run before, and is being tried again under new instructions.
    pub is_trial: bool,
    /// What was wrong with the first attempt, if this is the second.
    pub correction: Option<Correction>,
}

impl Brief {
    /// A first attempt to collect JSON entries, with no schema. For testing a [`Researcher`].
    pub fn new(task_id: TaskId, task: impl Into<String>) -> Self {
        Self {
            task_id,
            task: task.into(),
            kind: TaskKind::Collect,
            format: OutputFormat::Json,
            instructions: String::new(),
            shared_output: String::new(),
            write_to: PathBuf::new(),
            inputs: Vec::new(),
            schemas: Vec::new(),
            provenance_fields: Vec::new(),
            entry_count: 0,
            latest_names: Vec::new(),
            refuted: Vec::new(),
            today: Date::constant(1970, 1, 1),
            timeout: Duration::from_secs(600),
            is_trial: false,
            correction: None,
        }
    }

    /// The time to plan for: enough under the timeout to write the output.
    pub fn time_budget(&self) -> Duration {
        self.timeout / 5 * 4
    }
}

/// A stored value that must not be built on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refuted {
    /// The data file.
    pub file: String,
    /// The entry's name.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// The claim that fell.
    pub claim_text: String,
}

/// Why the same work is asked for again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Correction {
    /// What was wrong.
    pub problem: String,
    /// The output that was refused, or its beginning if it was very long.
    pub output: String,
}

/// Claims for an [`Adversary`] to judge.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Challenge {
    /// At most 15 claims, those that cite one source side by side.
    pub claims: Vec<Claim>,
    /// The data files that they come from.
    pub files: Vec<String>,
    /// 1, or 2 if these claims have been sent before.
    pub attempt: u32,
    /// The JSON Schema of the answer, as text.
    pub schema: String,
    /// The absolute path of the file to write.
    pub write_to: PathBuf,
    /// When the call is cut off.
    pub timeout: Duration,
    /// What was wrong with the first attempt, if this is the second.
    pub correction: Option<Correction>,
}

impl Challenge {
    /// A first attempt on `claims`, with no schema. For testing an [`Adversary`].
    pub fn new(claims: Vec<Claim>) -> Self {
        Self {
            claims,
            files: Vec::new(),
            attempt: 1,
            schema: String::new(),
            write_to: PathBuf::new(),
            timeout: Duration::from_secs(300),
            correction: None,
        }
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
