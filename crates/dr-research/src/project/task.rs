use std::collections::HashMap;

use dr_roadmap::{Roadmap, TaskId, TaskKind, TaskState, Todo};
use dr_store::{PathError, Root};
use serde::Serialize;

use crate::{ProjectError, layout};

/// A line of `todo.md`, with what its words and its phase imply.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// What its box says.
    pub state: TaskState,
    /// Its line in `todo.md`, from 1.
    pub line: usize,
    /// Its text.
    pub text: String,
    /// Whether it collects, revises or derives.
    pub kind: TaskKind,
    /// The file that it adds to, in one spelling for each file.
    pub output: Option<String>,
    /// The tasks that must succeed first.
    pub depends_on: Vec<TaskId>,
    /// Whether the user stated the kind, which no agent may then correct.
    #[serde(skip)]
    pub(crate) states_kind: bool,
    #[serde(skip)]
    pub(crate) reads: Vec<String>,
    /// The tasks that it waits for, each with a reason.
    #[serde(skip)]
    pub(crate) after: Vec<(TaskId, String)>,
    /// Why it waits for every earlier task of its phase, if it does.
    #[serde(skip)]
    pub(crate) after_all: Option<String>,
}

impl Task {
    pub(crate) fn problem(&self, problem: impl std::fmt::Display) -> ProjectError {
        ProjectError::invalid(
            layout::TODO,
            format!("line {}: {} {problem}", self.line, self.id),
        )
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state == TaskState::Open
    }

    pub(crate) fn waits_for_others(&self) -> bool {
        self.after_all.is_some()
            || !(self.depends_on.is_empty() && self.after.is_empty() && self.reads.is_empty())
    }
}

/// Joins each line of `todo` with what can be inferred about it.
pub(super) fn join(root: &Root, todo: &Todo, roadmap: &Roadmap) -> Result<Vec<Task>, ProjectError> {
    let mut spellings = HashMap::<String, Result<String, PathError>>::new();
    let mut spell = |path: String| {
        let spelt = spellings
            .entry(path)
            .or_insert_with_key(|path| Ok(root.relative(path)?.to_string_lossy().into_owned()));
        spelt.clone()
    };
    let facts = dr_roadmap::infer(todo, roadmap);
    let mut tasks = Vec::with_capacity(facts.len());
    for (line, facts) in todo.tasks().iter().zip(facts) {
        let named = facts.names.into_iter();
        let mut task = Task {
            id: line.id.clone(),
            state: line.state,
            line: line.line,
            text: line.text.clone(),
            kind: facts.kind,
            output: None,
            depends_on: line.depends_on.clone(),
            states_kind: line.kind.is_some(),
            reads: facts
                .reads
                .into_iter()
                .filter_map(|path| spell(path).ok())
                .collect(),
            after: named.map(|id| (id, "names it".to_owned())).collect(),
            after_all: facts.after_all,
        };
        task.output = (facts.output.map(&mut spell).transpose())
            .map_err(|error| task.problem(format!("cannot write its output: {error}")))?;
        tasks.push(task);
    }
    Ok(tasks)
}

/// How many tasks are in each state. Collect it from any tasks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct TaskCounts {
    /// Tasks that passed their checks.
    pub done: usize,
    /// Tasks that did not.
    pub failed: usize,
    /// Tasks still to run.
    pub open: usize,
}

impl TaskCounts {
    /// All of them.
    pub fn total(&self) -> usize {
        self.done + self.failed + self.open
    }
}

impl<'a> FromIterator<&'a Task> for TaskCounts {
    fn from_iter<I: IntoIterator<Item = &'a Task>>(tasks: I) -> Self {
        let mut counts = Self::default();
        for task in tasks {
            match task.state {
                TaskState::Done => counts.done += 1,
                TaskState::Failed => counts.failed += 1,
                TaskState::Open => counts.open += 1,
            }
        }
        counts
    }
}

impl std::fmt::Display for TaskCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { done, failed, open } = self;
        write!(f, "{done} done, {failed} failed, {open} open")
    }
}
