//! Whether a later clean-up changed a task's entries.

use dr_changelog::Record;
use dr_roadmap::{TaskKind, TaskState};
use serde_json::Value;

use crate::{Project, Task, layout};

/// Whether `entries`, which `task` has in its output today, are not all that it added. If so, new
/// raw entries would bring back what a revising task corrected or removed.
pub(super) fn was_revised(project: &Project, task: &Task, entries: &[Value]) -> bool {
    let revises_it = |other: &&Task| {
        other.kind == TaskKind::Revise
            && other.state == TaskState::Done
            && other.output == task.output
            && other.line > task.line
    };
    let mut revisers = project.tasks().iter().filter(revises_it);
    revisers.any(|reviser| match counts_before(project, reviser, task) {
        counts if counts.is_empty() => !found_nothing(project, reviser),
        // An entry that is revised becomes the reviser's.
        counts => counts.iter().any(|count| *count != entries.len()),
    })
}

/// How many entries `task` has in each copy that was kept before `reviser` changed the file.
fn counts_before(project: &Project, reviser: &Task, task: &Task) -> Vec<usize> {
    let stem = layout::stem(reviser.output.as_deref().unwrap_or_default());
    let prefix = format!("{stem}.before-{}.", reviser.id);
    let files = std::fs::read_dir(project.root().path().join(layout::HISTORY));
    let names =
        (files.into_iter().flatten()).filter_map(|it| it.ok()?.file_name().into_string().ok());
    names
        .filter(|name| name.starts_with(&prefix))
        .filter_map(|name| {
            let copy = project.data(&format!("{}/{name}", layout::HISTORY)).ok()?;
            let entries = copy.entries().flatten();
            Some(
                entries
                    .filter(|entry| entry["task_id"] == task.id.as_str())
                    .count(),
            )
        })
        .collect()
}

fn found_nothing(project: &Project, reviser: &Task) -> bool {
    let log = project.changelog().unwrap_or_default();
    let summaries = dr_changelog::read(&log).filter_map(|line| match line.into_entry()?.record {
        Record::Task { id, summary, .. } if id == reviser.id.as_str() => Some(summary),
        _ => None,
    });
    summaries
        .last()
        .is_some_and(|summary| summary.starts_with("nothing found"))
}
