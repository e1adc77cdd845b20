//! Every change that a run makes to a project's files.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use dr_roadmap::{PhaseId, PhaseStatus, TaskId, TaskState, Todo};
use dr_scoring::{Existing, entry_name, name_key};
use dr_store::json_array::{self, ArrayEditor};
use dr_store::{EditError, Root, StoreError, Text};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::layout;

/// Stored in the journal, so a variant may be added but never changed.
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
        #[serde(deserialize_with = "deep_values")]
        entries: Vec<Value>,
    },
    /// Entries take the place of those of their name, except what the `unseen` tasks added.
    ReviseEntries {
        file: String,
        #[serde(deserialize_with = "deep_values")]
        entries: Vec<Value>,
        remove: Vec<String>,
        unseen: Vec<String>,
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
            Self::SetTasks { .. } | Self::EndTask { .. } => layout::TODO,
            Self::SetPhase { .. } => layout::ROADMAP,
            Self::Log { .. } => layout::CHANGELOG,
            Self::AppendLine { file, .. }
            | Self::AppendProse { file, .. }
            | Self::Write { file, .. }
            | Self::AppendEntries { file, .. }
            | Self::ReviseEntries { file, .. }
            | Self::RedoEntries { file, .. }
            | Self::AppendVerdicts { file, .. } => file,
        }
    }

    fn apply(edits: &[&Self], content: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, EditError> {
        match (edits.first(), content) {
            (Some(Self::SetTasks { .. } | Self::EndTask { .. } | Self::SetPhase { .. }), None) => {
                Err("it is missing".into())
            }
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
            Self::SetTasks { .. } | Self::EndTask { .. } | Self::SetPhase { .. } => {
                Ok(root.path().join(self.file()))
            }
            _ => Ok(root.resolve(self.file())?),
        }
    }
}

fn edit_bytes(edits: &[&Edit], content: Vec<u8>) -> Result<Vec<u8>, EditError> {
    let file = Text::decode(content)?;
    let newline = file.newline();
    file.rewrite(|old| match edits.first() {
        Some(Edit::SetTasks { .. } | Edit::EndTask { .. }) => Ok(set_boxes(edits, &old)),
        Some(
            Edit::AppendEntries { .. }
            | Edit::ReviseEntries { .. }
            | Edit::RedoEntries { .. }
            | Edit::AppendVerdicts { .. },
        ) => edit_array(edits, old, newline),
        _ => edit_text(edits, old, newline),
    })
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
            Edit::AppendEntries { entries: items, .. }
            | Edit::AppendVerdicts { records: items, .. } => {
                items.iter().for_each(|item| array.push(item));
            }
            Edit::ReviseEntries {
                entries,
                remove,
                unseen,
                ..
            } => revise(&mut array, entries, remove, unseen)?,
            Edit::RedoEntries { task, entries, .. } => {
                let mut own = Vec::new();
                for index in 0..array.len() {
                    if array.value(index)?["task_id"] == task.as_str() {
                        own.push(index);
                    }
                }
                array.remove(&own);
                entries.iter().for_each(|entry| array.push(entry));
            }
            _ => return Err("it cannot be both JSON and text".into()),
        }
    }
    Ok(array.into_text()?)
}

/// The share that is removed was judged with the task, and is not judged again.
fn revise(
    array: &mut ArrayEditor,
    entries: &[Value],
    remove: &[String],
    unseen: &[String],
) -> Result<(), EditError> {
    let mut remove: HashSet<_> = remove.iter().map(|name| name_key(name)).collect();
    for name in entries.iter().filter_map(entry_name) {
        remove.remove(&name_key(name));
    }
    let (mut removed, mut damage) = (Vec::new(), Ok(()));
    let existing = (0..array.len()).map_while(|index| {
        let value = array.value(index).map_err(|error| damage = Err(error));
        let mut old = Existing::of(&value.ok()?);
        let is_unseen = old.task_id.as_ref().is_some_and(|id| unseen.contains(id));
        old.name.take_if(|_| is_unseen);
        let key = old.name.as_deref().map(name_key);
        removed.extend(key.filter(|key| remove.contains(key)).map(|_| index));
        Some(old)
    });
    let revision = dr_scoring::revise(existing, entries.to_vec(), &[])?;
    damage?;
    for mut replacement in revision.replaced {
        dr_scoring::mark_revised(&mut replacement.entry, &array.value(replacement.index)?);
        array.replace(replacement.index, &replacement.entry);
    }
    removed.extend(revision.removed);
    removed.sort_unstable();
    array.remove(&removed);
    revision.appended.iter().for_each(|entry| array.push(entry));
    Ok(())
}
