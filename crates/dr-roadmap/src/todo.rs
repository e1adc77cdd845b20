//! `todo.md`: the list of tasks.

mod body;
mod error;
mod item;
mod task;

use std::collections::{HashMap, hash_map::Entry};

use dr_markdown::{Line, Lines};
use serde::Serialize;

pub use self::error::TodoError;
use self::item::Item;
pub use self::task::{Task, TaskKind, TaskState};
use crate::{
    TaskId, Warning,
    text::{excerpt, range_in, splice},
};

/// The most tasks that a list may hold.
pub const MAX_TASKS: usize = 100_000;

/// The tasks of a `todo.md`.
///
/// A task is a list item with a box and an id, and the indented lines under it:
///
/// ```text
/// - [ ] P2.07 | depends_on: P2.05, P2.06 | kind: derive | Rank the ports. Output: data/ports.json
/// ```
///
/// The pipes, `depends_on` and `kind` are optional. The output may also follow `Write to` or an
/// arrow, or stand in a closing code span.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Todo {
    tasks: Vec<Task>,
    warnings: Vec<Warning>,
    #[serde(skip)]
    positions: HashMap<TaskId, usize>,
}

impl Todo {
    /// Reads a task list.
    ///
    /// # Errors
    ///
    /// Anything that would leave a task unseen or its state in doubt: see [`TodoError`].
    pub fn parse(text: &str) -> Result<Self, TodoError> {
        let mut todo = Self {
            tasks: Vec::new(),
            warnings: Vec::new(),
            positions: HashMap::new(),
        };
        let mut lines = Lines::new(text);
        let mut hidden = Vec::new();
        let mut first_box = None;
        // The indentation of the task that is still taking continuation lines.
        let mut open = None;
        for line in lines.by_ref() {
            if !line.is_prose() || line.text.trim_start().is_empty() {
                if matches!(Item::of(line.raw), Item::Task { .. }) {
                    hidden.push(line.number);
                }
                continue;
            }
            let indent = dr_markdown::indent(&line.text);
            let continues = open.is_some_and(|task| indent > task);
            match (Item::of(&line.text), todo.tasks.last_mut()) {
                (Item::Task { mark, id, rest }, _) => {
                    todo.push(&line, mark, id, rest)?;
                    open = Some(indent);
                    continue;
                }
                (Item::Checkbox(rest), Some(task)) if continues => {
                    body::append(&mut task.text, rest)
                }
                (_, Some(task)) if continues => body::append(&mut task.text, &line.text),
                (Item::Checkbox(_), _) => {
                    first_box.get_or_insert(line.number);
                    let message = "this checkbox has no id such as P1.01, so it is not a task";
                    todo.warnings.push(Warning::new(line.number, message));
                }
                (Item::Unboxed(id), _) => {
                    let message = format!("{id} does not start with `- [ ]`, so it is not a task");
                    todo.warnings.push(Warning::new(line.number, message));
                }
                (Item::Other, _) => {}
            }
            open = open.filter(|_| continues);
        }
        if let Some((line, hidden)) = lines.unclosed_over(&hidden) {
            return Err(TodoError::Unclosed { line, hidden });
        }
        if todo.tasks.is_empty() {
            return Err(first_box.map_or(TodoError::NoTasks, |line| TodoError::NoIds { line }));
        }
        let mut budget = body::MAX_DEPENDENCIES;
        for task in &mut todo.tasks {
            body::read(task, &mut budget)?;
            if task.text.is_empty() {
                todo.warnings.push(Warning::new(
                    task.line,
                    format!("{} does not say what to do", task.id),
                ));
            }
        }
        todo.warnings.sort_by_key(|warning| warning.line);
        Ok(todo)
    }

    fn push(
        &mut self,
        line: &Line<'_>,
        mark: &str,
        id: TaskId,
        rest: &str,
    ) -> Result<(), TodoError> {
        let line = line.number;
        let state = item::state(mark).ok_or_else(|| TodoError::UnknownMark {
            line,
            mark: excerpt(mark),
        })?;
        if self.tasks.len() == MAX_TASKS {
            return Err(TodoError::TooManyTasks { line });
        }
        match self.positions.entry(id.clone()) {
            Entry::Occupied(first) => {
                return Err(TodoError::RepeatedId {
                    id,
                    first: self.tasks[*first.get()].line,
                    second: line,
                });
            }
            Entry::Vacant(slot) => slot.insert(self.tasks.len()),
        };
        let text = rest.trim().to_owned();
        self.tasks.push(Task {
            id,
            state,
            line,
            text,
            depends_on: Vec::new(),
            output: None,
            kind: None,
        });
        Ok(())
    }

    /// Every task, in the file's order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The task with this id.
    pub fn get(&self, id: &TaskId) -> Option<&Task> {
        self.tasks.get(self.position(id)?)
    }

    /// Where the task with this id is in [`tasks`](Self::tasks).
    pub fn position(&self, id: &TaskId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// The lines that look like tasks and are not.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Sets the boxes of the given tasks, and changes nothing else.
///
/// The text need not parse: a repeated id is set everywhere, a missing one is ignored, and an
/// unknown mark is overwritten. A box that already says the right thing is left as it is.
pub fn set_task_states(text: &str, states: &HashMap<TaskId, TaskState>) -> String {
    let edits = Lines::new(text).filter(Line::is_prose).filter_map(|line| {
        let Item::Task { mark, id, .. } = Item::of(&line.text) else {
            return None;
        };
        let state = *states
            .get(&id)
            .filter(|state| item::state(mark) != Some(**state))?;
        let range = range_in(&line.text, mark);
        let new = match state {
            TaskState::Open => " ",
            TaskState::Done => "x",
            TaskState::Failed => "!",
        };
        Some((line.start + range.start..line.start + range.end, new))
    });
    splice(text, edits.collect())
}
