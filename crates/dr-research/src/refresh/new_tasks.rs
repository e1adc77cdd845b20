//! The tasks that a refresh adds.

use std::collections::{HashMap, HashSet};

use dr_roadmap::{PhaseId, TaskId, TaskKind};
use serde::Serialize;

use crate::documents::{Documents, path_of};
use crate::{OutputFormat, Project, Task};

/// Stands for a document's path in a task's text, where no control character can be.
const BLANK: &str = "\0";

/// A task that a refresh adds to `todo.md`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NewTask {
    /// Its id.
    pub id: TaskId,
    /// Whether it collects or revises.
    pub kind: TaskKind,
    /// Its text.
    pub text: String,
}

impl NewTask {
    pub(super) fn line(&self) -> String {
        format!("- [ ] {} | kind: {} | {}", self.id, self.kind, self.text)
    }
}

pub(super) struct NewTasks<'a> {
    project: &'a Project,
    /// The last number given in each phase, and how many digits its numbers have.
    numbers: HashMap<PhaseId, (u64, usize)>,
    pub(super) tasks: Vec<NewTask>,
}

impl<'a> NewTasks<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self {
            project,
            numbers: HashMap::new(),
            tasks: Vec::new(),
        }
    }

    /// Has each of `new` read as the `known` documents are: once for each wording that tasks use for
    /// most of those. With no such wording, it is read for the first collecting task's output.
    pub(super) fn read(&mut self, new: &[String], known: &Documents<'_>) {
        let collects = |task: &&Task| task.kind == TaskKind::Collect && task.output.is_some();
        let tasks = || self.project.tasks().iter().filter(collects);
        let (mut wordings, mut named) = (Vec::<(&Task, String, usize)>::new(), HashSet::new());
        let mut places = HashMap::new();
        for task in tasks() {
            if let [document] = known.named_by(task)[..] {
                named.insert(document);
                let wording = task.text.replace(path_of(document), BLANK);
                let place = *places
                    .entry((task.id.phase(), wording.clone()))
                    .or_insert(wordings.len());
                match wordings.get_mut(place) {
                    Some((.., count)) => *count += 1,
                    None => wordings.push((task, wording, 1)),
                }
            }
        }
        wordings.retain(|(.., count)| 2 * count > named.len());
        let writes_entries = |task: &&Task| {
            task.output.as_deref().and_then(OutputFormat::of) == Some(OutputFormat::Json)
        };
        if wordings.is_empty()
            && let Some(task) = tasks().find(writes_entries)
        {
            let output = task.output.as_deref().unwrap_or_default();
            wordings.push((
                task,
                format!("Read {BLANK} and answer the schema's questions. Output: {output}"),
                0,
            ));
        }
        for (task, wording, _) in wordings {
            for document in new {
                let path = path_of(document).replace(char::is_control, " ");
                self.add(
                    task.id.phase(),
                    TaskKind::Collect,
                    wording.replace(BLANK, &path),
                );
            }
        }
    }

    /// A task for the stale values of `file` whose own task cannot be run again.
    pub(super) fn revise(&mut self, file: &str) -> Option<TaskId> {
        let ended = || self.project.tasks().iter().filter(|task| !task.is_open());
        let writer = ended().rfind(|task| task.output.as_deref() == Some(file));
        let text =
            format!("Bring the values whose sources have changed up to date. Output: {file}");
        self.add(
            writer.or_else(|| ended().next_back())?.id.phase(),
            TaskKind::Revise,
            text,
        )
    }

    fn add(&mut self, phase: PhaseId, kind: TaskKind, text: String) -> Option<TaskId> {
        let (last, width) = self.numbers.entry(phase.clone()).or_insert_with(|| {
            let number = |task: &Task| {
                let tail = task.id.as_str().rsplit('.').next()?;
                let digits = tail.trim_end_matches(|c: char| !c.is_ascii_digit());
                Some((digits.parse().ok()?, digits.len()))
            };
            self.project
                .tasks_of(&phase)
                .filter_map(number)
                .max()
                .unwrap_or((0, 2))
        });
        *last = last.checked_add(1)?;
        let id: TaskId = format!("P{phase}.{last:0width$}", width = *width)
            .parse()
            .ok()?;
        self.tasks.push(NewTask {
            id: id.clone(),
            kind,
            text,
        });
        Some(id)
    }
}
