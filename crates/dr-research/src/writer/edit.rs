//! Every change that a run makes to a project's files.

mod entries;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use dr_roadmap::{PhaseId, PhaseStatus, TaskId, TaskState, Todo};
use dr_scoring::{FieldCorrection, Identity, Removal};
use dr_store::json_array::{self, ArrayEditor};
use dr_store::{EditError, Root, StoreError, Text};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::entry_texts::EntryTexts;
use crate::layout;

/// Stored in the journal, so a variant may be added, or gain a field with a default.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edit {
    SetTasks {
        tasks: Vec<TaskId>,
        state: TaskState,
    },
    /// Sets the box of a task, for as long as the task reads as it did.
    EndTask {
        task: TaskId,
        state: TaskState,
        /// Its [`text_digest`].
        text: String,
        /// Whether it added entries to its output.
        left_work: bool,
    },
    SetPhase {
        phase: PhaseId,
        status: PhaseStatus,
    },
    Log {
        line: String,
    },
    AppendLine {
        file: String,
        line: String,
    },
    AppendProse {
        file: String,
        text: String,
    },
    Write {
        file: String,
        text: String,
    },
    AppendEntries {
        file: String,
        entries: EntryTexts,
    },
    /// Entries take the place of those of their name, except what the `unseen` tasks added.
    ReviseEntries {
        file: String,
        #[serde(deserialize_with = "deep_values")]
        entries: Vec<Value>,
        /// As a journal of 0.1.0 has them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        remove: Vec<String>,
        #[serde(default)]
        removals: Vec<Removal>,
        unseen: Vec<String>,
        /// When the old values were superseded.
        #[serde(default)]
        at: Option<String>,
    },
    /// Entries supersede those of their name that `task` added.
    RerunEntries {
        file: String,
        task: TaskId,
        #[serde(deserialize_with = "deep_values")]
        entries: Vec<Value>,
        at: String,
        /// In a refresh, a value that cites none of these stays as it is.
        changed_sources: Option<Vec<String>>,
    },
    /// Sets a field of each entry of one entity that has it, or else of the first.
    CorrectField {
        file: String,
        name: String,
        identity: Identity,
        field: String,
        correction: FieldCorrection,
    },
    /// Adds each line after the last task of its phase, unless its id is taken.
    AddTasks {
        lines: Vec<(TaskId, String)>,
    },
    /// Entries take the place of all that `task` added.
    RedoEntries {
        file: String,
        task: TaskId,
        #[serde(deserialize_with = "deep_values")]
        entries: Vec<Value>,
    },
    AppendVerdicts {
        file: String,
        #[serde(deserialize_with = "deep_values")]
        records: Vec<Value>,
    },
}

/// The journal's own nesting must not count toward the limit.
fn deep_values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Value>, D::Error> {
    let array = Box::<RawValue>::deserialize(deserializer)?;
    dr_text::parse_json(array.get()).map_err(serde::de::Error::custom)
}

/// What tells a task from another that is later given its id.
pub(crate) fn text_digest(text: &str) -> String {
    dr_store::digest(text).chars().take(16).collect()
}

impl Edit {
    /// Whether this changes a file that tasks put their work in.
    pub(super) fn is_task_work(&self) -> bool {
        !matches!(self, Self::AppendLine { .. }) && !layout::is_reserved(dr_store::Edit::file(self))
    }

    /// A file after `edits`, or nothing if it cannot take them.
    pub(super) fn replay(edits: &[&Self], original: Option<Vec<u8>>) -> Vec<u8> {
        let original = original.unwrap_or_default();
        match edits {
            [] => original,
            _ => edit_bytes(edits, original).unwrap_or_default(),
        }
    }
}

impl dr_store::Edit for Edit {
    fn file(&self) -> &str {
        match self {
            Self::SetTasks { .. } | Self::EndTask { .. } | Self::AddTasks { .. } => layout::TODO,
            Self::SetPhase { .. } => layout::ROADMAP,
            Self::Log { .. } => layout::CHANGELOG,
            Self::AppendLine { file, .. }
            | Self::AppendProse { file, .. }
            | Self::Write { file, .. }
            | Self::AppendEntries { file, .. }
            | Self::ReviseEntries { file, .. }
            | Self::RedoEntries { file, .. }
            | Self::RerunEntries { file, .. }
            | Self::CorrectField { file, .. }
            | Self::AppendVerdicts { file, .. } => file,
        }
    }

    fn apply(edits: &[&Self], content: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, EditError> {
        match (edits.first(), content) {
            (
                Some(
                    Self::SetTasks { .. }
                    | Self::EndTask { .. }
                    | Self::AddTasks { .. }
                    | Self::SetPhase { .. },
                ),
                None,
            ) => Err("it is missing".into()),
            // A damaged sidecar costs these verdicts, not the run. Their claims stay pending.
            (Some(Self::AppendVerdicts { .. }), Some(old)) if !json_array::is_array(&old) => {
                Ok(Some(old))
            }
            (Some(Self::Log { .. }), None) => {
                edit_bytes(edits, "# Research Changelog\n\n".into()).map(Some)
            }
            (_, content) => edit_bytes(edits, content.unwrap_or_default()).map(Some),
        }
    }

    /// An agent's tick must neither complete a task nor bring one back.
    fn is_standing(&self) -> bool {
        matches!(self, Self::SetTasks { .. } | Self::EndTask { .. })
    }

    /// The user may keep the plan files elsewhere, behind a symlink. No model names these.
    fn locate(&self, root: &Root) -> Result<PathBuf, StoreError> {
        match self {
            Self::SetTasks { .. }
            | Self::EndTask { .. }
            | Self::AddTasks { .. }
            | Self::SetPhase { .. } => Ok(root.path().join(self.file())),
            _ => Ok(root.resolve(self.file())?),
        }
    }
}

fn edit_bytes(edits: &[&Edit], content: Vec<u8>) -> Result<Vec<u8>, EditError> {
    let file = Text::decode(content)?;
    let newline = file.newline();
    file.rewrite(|old| match edits.first() {
        Some(Edit::SetTasks { .. } | Edit::EndTask { .. } | Edit::AddTasks { .. }) => {
            Ok(set_boxes(edits, &add_tasks(edits, old, newline)))
        }
        Some(
            Edit::AppendEntries { .. }
            | Edit::ReviseEntries { .. }
            | Edit::RedoEntries { .. }
            | Edit::RerunEntries { .. }
            | Edit::CorrectField { .. }
            | Edit::AppendVerdicts { .. },
        ) => edit_array(edits, old, newline),
        _ => edit_text(edits, old, newline),
    })
}

fn add_tasks(edits: &[&Edit], old: String, newline: &str) -> String {
    let added = edits.iter().flat_map(|edit| match edit {
        Edit::AddTasks { lines } => &lines[..],
        _ => &[],
    });
    let added: Vec<_> = added.collect();
    let Some(todo) = (!added.is_empty())
        .then(|| Todo::parse(&old).ok())
        .flatten()
    else {
        return old;
    };
    let lines: Vec<_> = dr_markdown::Lines::new(&old).collect();
    let last_of: HashMap<_, _> = todo
        .tasks()
        .iter()
        .map(|task| (task.id.phase(), task.line))
        .collect();
    let mut insertions = BTreeMap::<_, String>::new();
    for (id, text) in added
        .into_iter()
        .filter(|(id, _)| todo.position(id).is_none())
    {
        let after = last_of.get(&id.phase()).map_or(lines.len(), |line| *line);
        // What is indented below a task belongs to it.
        let own = |line: &&dr_markdown::Line<'_>| {
            line.raw.starts_with([' ', '\t']) && !line.raw.trim().is_empty()
        };
        let next = lines.iter().skip(after).find(|line| !own(line));
        insertions
            .entry(next.map_or(old.len(), |line| line.start))
            .or_default()
            .extend([text, newline]);
    }
    let mut new = old.clone();
    for (at, text) in insertions.into_iter().rev() {
        new.insert_str(at, &text);
        if !old[..at].ends_with(['\n', '\r']) {
            new.insert_str(at, newline);
        }
    }
    new
}

fn set_boxes(edits: &[&Edit], old: &str) -> String {
    let (mut states, mut texts) = (HashMap::new(), HashMap::new());
    for edit in edits {
        match edit {
            Edit::SetTasks { tasks, state } => {
                for task in tasks {
                    states.insert(task.clone(), *state);
                    texts.remove(task);
                }
            }
            Edit::EndTask {
                task, state, text, ..
            } => {
                states.insert(task.clone(), *state);
                texts.insert(task, text);
            }
            _ => {}
        }
    }
    let todo = (!texts.is_empty()).then(|| Todo::parse(old).ok()).flatten();
    for task in todo.iter().flat_map(Todo::tasks) {
        let would_change = states.get(&task.id) != Some(&task.state);
        if would_change && (texts.get(&task.id)).is_some_and(|it| **it != text_digest(&task.text)) {
            states.remove(&task.id);
        }
    }
    dr_roadmap::set_task_states(old, &states)
}

fn edit_text(edits: &[&Edit], mut new: String, newline: &str) -> Result<String, EditError> {
    let append = |to: &mut String, lines: &str| {
        if !to.is_empty() && !to.ends_with(['\n', '\r']) {
            to.push_str(newline);
        }
        lines.lines().for_each(|line| to.extend([line, newline]));
    };
    for edit in edits {
        match edit {
            Edit::SetPhase { phase, status } => {
                new = dr_roadmap::set_phase_status(&new, phase, *status)?
            }
            Edit::Log { line } | Edit::AppendLine { line, .. } => append(&mut new, line),
            Edit::AppendProse { text, .. } => {
                if !new.is_empty() {
                    append(&mut new, "\n");
                }
                append(&mut new, text);
            }
            Edit::Write { text, .. } => {
                new.clear();
                append(&mut new, text);
            }
            _ => return Err("it cannot be both text and JSON".into()),
        }
    }
    Ok(new)
}

fn edit_array(edits: &[&Edit], old: String, newline: &str) -> Result<String, EditError> {
    let mut array =
        ArrayEditor::parse(old, newline).map_err(|error| format!("not a JSON array: {error}"))?;
    for edit in edits {
        match edit {
            Edit::AppendEntries { entries, .. } => entries.values().for_each(|it| array.push(&it)),
            Edit::AppendVerdicts { records, .. } => records.iter().for_each(|it| array.push(it)),
            Edit::ReviseEntries {
                entries,
                remove,
                removals,
                unseen,
                at,
                ..
            } => {
                let by_name = remove.iter().map(|name| Removal::new(name, ""));
                let removals: Vec<_> = by_name.chain(removals.iter().cloned()).collect();
                entries::revise(&mut array, entries, &removals, unseen, at.as_deref())?;
            }
            Edit::RedoEntries { task, entries, .. } => entries::redo(&mut array, task, entries)?,
            Edit::RerunEntries {
                task,
                entries,
                at,
                changed_sources,
                ..
            } => {
                entries::rerun(&mut array, task, entries, at, changed_sources.as_deref())?;
            }
            Edit::CorrectField {
                name,
                identity,
                field,
                correction,
                ..
            } => {
                entries::correct(&mut array, name, identity, field, correction)?;
            }
            _ => return Err("it cannot be both JSON and text".into()),
        }
    }
    Ok(array.into_text()?)
}
