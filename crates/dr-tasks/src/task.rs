use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use dr_change::integrity::RULES;
use dr_planner::{BuildError, Graph, State};
use dr_store::{TEXT_LIMIT, Text};
use dr_text::one_line;
use serde::{Deserialize, Serialize};

use crate::input::draft::MOST_TASKS;
use crate::input::{self, Draft, Parsed};
use crate::{TaskListError, scope};

/// What `accept:` takes, besides the integrity rules, for a change that is too large to review whole.
pub(crate) const PARTLY_REVIEWED: &str = "partly_reviewed";

/// One piece of work, as the user described it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// Its place in the list, from 1.
    pub number: usize,
    /// What it is known by from run to run: its `id`, else a hash of its text and scope.
    pub id: String,
    /// One line, which becomes the commit's subject.
    pub name: String,
    /// Whatever else the generator should know.
    pub description: String,
    /// The folders, files and globs that it may change. Empty means the whole repository.
    pub scope: Vec<String>,
    /// A shell command that must pass.
    pub tests: Option<String>,
    /// Higher goes first. `high` is 100, `medium` 0 and `low` -100.
    pub priority: i64,
    /// The ids of the tasks that must be committed first.
    pub depends_on: Vec<String>,
    /// The ids of the integrity rules that its change may break, the list's own among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<String>,
}

impl Task {
    pub(crate) fn accepts(&self, rule: &str) -> bool {
        self.accept.iter().any(|accepted| accepted == rule)
    }
}

/// Tasks whose ids, scopes and dependencies have been checked. There is at least one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskList {
    tasks: Vec<Task>,
    allow: Vec<String>,
    setup: Option<String>,
    final_tests: Option<String>,
    warnings: Vec<String>,
    file: Option<PathBuf>,
}

impl TaskList {
    /// Reads a task file. A run puts this file back if an agent changes it.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or as [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, TaskListError> {
        let path = path.as_ref();
        let origin = path.display().to_string();
        let text = Text::read(path, TEXT_LIMIT)?.ok_or_else(|| TaskListError::Missing {
            path: path.to_owned(),
        })?;
        let mut list = Self::parse(&text, &origin)?;
        list.file = path.canonicalize().ok();
        Ok(list)
    }

    /// Reads YAML, or one task a line. `origin` names the text in messages, and if it ends in
    /// `.yaml`, `.yml` or `.json` the text must be YAML.
    ///
    /// # Errors
    ///
    /// If the text is malformed or holds no task, or on a repeated id, an unknown dependency or
    /// a cycle.
    pub fn parse(text: &str, origin: &str) -> Result<Self, TaskListError> {
        Self::check(input::parse(text, origin)?, origin)
    }

    /// One task for each text, with no scope and no tests.
    ///
    /// # Errors
    ///
    /// If there is none, or one is empty or repeated.
    pub fn from_texts(
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, TaskListError> {
        let drafts = (1..).zip(texts);
        let drafts = drafts.map(|(line, text)| Draft::named(line, text.into()));
        let parsed = Parsed {
            drafts: drafts.collect(),
            ..Parsed::default()
        };
        Self::check(parsed, "task")
    }

    /// This list, followed by the tasks of `other`.
    ///
    /// # Errors
    ///
    /// If a task is in both.
    pub fn followed_by(mut self, other: Self) -> Result<Self, TaskListError> {
        let ids: HashSet<_> = self.tasks.iter().map(|task| &task.id).collect();
        if let Some(again) = other.tasks.iter().find(|task| ids.contains(&task.id)) {
            return Err(TaskListError::Misfit {
                task: self.tasks.len() + again.number,
                problem: format!("`{}` is given twice; remove one", again.name),
            });
        }
        for task in other.tasks {
            let number = self.tasks.len() + 1;
            self.tasks.push(Task { number, ..task });
        }
        self.allow.extend(other.allow);
        self.warnings.extend(other.warnings);
        self.setup = self.setup.or(other.setup);
        self.final_tests = self.final_tests.or(other.final_tests);
        Ok(self)
    }

    /// The tasks, in the order they were written.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The paths that are added to every scope.
    pub fn allow(&self) -> &[String] {
        &self.allow
    }

    /// The shell command that prepares a worktree.
    pub fn setup(&self) -> Option<&str> {
        self.setup.as_deref()
    }

    /// The shell command that runs the whole suite after the last task.
    pub fn final_tests(&self) -> Option<&str> {
        self.final_tests.as_deref()
    }

    /// What was ignored, such as unknown keys.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The tasks by priority, then by place.
    pub(crate) fn ranked(&self) -> Vec<&Task> {
        let mut ranked: Vec<_> = self.tasks.iter().collect();
        ranked.sort_by_key(|task| Reverse(task.priority));
        ranked
    }

    pub(crate) fn graph(
        &self,
        state: impl Fn(&Task) -> State,
    ) -> Result<Graph<String>, BuildError<String>> {
        let mut builder = Graph::builder();
        for task in self.ranked() {
            let node = dr_planner::Task::new(task.id.clone()).with_state(state(task));
            let needs = task.depends_on.iter().cloned();
            builder.push(needs.fold(node, dr_planner::Task::needs));
        }
        builder.build()
    }

    fn check(parsed: Parsed, origin: &str) -> Result<Self, TaskListError> {
        match parsed.drafts.len() {
            0 if parsed.finished > 0 => {
                return Err(TaskListError::AllDone {
                    origin: origin.to_owned(),
                    warnings: parsed.warnings,
                });
            }
            0 => {
                return Err(TaskListError::Empty {
                    origin: origin.to_owned(),
                });
            }
            1..=MOST_TASKS => {}
            _ => {
                return Err(TaskListError::TooLong {
                    origin: origin.to_owned(),
                });
            }
        }
        check_rules(&parsed.accept).map_err(|problem| TaskListError::at(origin, 1, problem))?;
        let mut lines = HashMap::new();
        let (mut tasks, mut hashed) = (Vec::new(), HashSet::new());
        for (number, mut draft) in (1..).zip(parsed.drafts) {
            draft.accept.extend(parsed.accept.iter().cloned());
            let line = draft.line;
            hashed.extend(draft.id.is_none().then_some(number));
            let task = finish(number, draft)
                .map_err(|problem| TaskListError::at(origin, line, problem))?;
            if let Some(first) = lines.insert(task.id.clone(), line) {
                let problem = format!(
                    "this task repeats the one at {origin}:{first}; remove one, or give each an `id` of its own"
                );
                return Err(TaskListError::at(origin, line, problem));
            }
            tasks.push(task);
        }
        resolve_names(&mut tasks, &lines);
        let list = Self {
            tasks,
            allow: parsed.allow,
            setup: parsed.setup,
            final_tests: parsed.final_tests,
            warnings: parsed.warnings,
            file: None,
        };
        list.graph(|_| State::Open).map_err(|error| {
            // A hash would mean nothing to whoever wrote the list.
            let called: HashMap<_, _> = list.tasks.iter().map(|task| (&task.id, task)).collect();
            let shown = |id: &String| match called.get(id) {
                Some(task) if hashed.contains(&task.number) => format!("`{}`", task.name),
                _ => id.clone(),
            };
            let (task, problem) = match &error {
                BuildError::UnknownId { task, unknown, .. } => {
                    let problem =
                        format!("{} depends on {unknown}, which is not a task", shown(task));
                    (Some(task), problem)
                }
                BuildError::Cycle(tasks) => {
                    let closed = Vec::from_iter(tasks.iter().chain(tasks.first()).map(shown));
                    (
                        tasks.first(),
                        format!("dependency cycle: {}", closed.join(" -> ")),
                    )
                }
                other => (None, other.to_string()),
            };
            let line = task.and_then(|id| lines.get(id)).unwrap_or(&1);
            TaskListError::at(origin, *line, format!("{problem}; correct `depends_on`"))
        })?;
        Ok(list)
    }
}

fn finish(number: usize, draft: Draft) -> Result<Task, String> {
    let tidy = |text: Option<String>| text.unwrap_or_default().trim().replace("\r\n", "\n");
    let (title, mut description) = (tidy(draft.name), tidy(draft.description));
    let id = one_line(&draft.id.unwrap_or_default());
    let first_line = |text: &str| one_line(text.lines().next().unwrap_or_default());
    let name = [&title, &description, &id].map(|text| first_line(text));
    let name = (name.into_iter().find(|name| !name.is_empty()))
        .ok_or("this task has no `name`; if its text holds a colon, put the text in quotes")?;
    if let Some((_, rest)) = title.split_once('\n') {
        description = format!("{rest}\n\n{description}").trim().to_owned();
    }
    for entry in &draft.scope {
        scope::check(entry)?;
    }
    check_rules(&draft.accept)?;
    let id = if id.is_empty() {
        let text = [&name, &one_line(&description), &draft.scope.join("\n")];
        dr_store::digest(text.map(String::as_str).join("\n"))[..16].to_owned()
    } else {
        id
    };
    Ok(Task {
        number,
        id,
        name,
        description,
        scope: draft.scope,
        tests: draft.tests,
        priority: draft.priority,
        depends_on: draft.depends_on.iter().map(|id| one_line(id)).collect(),
        accept: draft.accept,
    })
}

/// A misspelt id would accept nothing, and the task would fail after its calls were paid for.
fn check_rules(accepted: &[String]) -> Result<(), String> {
    let known = || RULES.iter().map(|rule| rule.id).chain([PARTLY_REVIEWED]);
    let Some(unknown) = accepted.iter().find(|id| !known().any(|rule| rule == *id)) else {
        return Ok(());
    };
    let nearest = known().min_by_key(|rule| strsim::levenshtein(rule, unknown));
    Err(format!(
        "`accept` names `{unknown}`, which is no rule; the nearest is `{}`",
        nearest.unwrap_or_default()
    ))
}

/// Lets `depends_on` use a task's name, where no id is spelled that way and no other task has it.
fn resolve_names(tasks: &mut [Task], ids: &HashMap<String, usize>) {
    let mut by_name = HashMap::new();
    for task in &*tasks {
        (by_name.entry(task.name.clone()))
            .and_modify(|id| *id = None)
            .or_insert_with(|| Some(task.id.clone()));
    }
    for needed in tasks.iter_mut().flat_map(|task| &mut task.depends_on) {
        if let (false, Some(Some(id))) = (ids.contains_key(needed), by_name.get(needed)) {
            needed.clone_from(id);
        }
    }
}
