//! Deciding what of a killed run's journal still holds.
//!
//! Between the crash and the resume, people rewrite the task list, run `git checkout .` or switch
//! branch, and an agent may have written to a shared file just before the end. The rules:
//!
//! - A tick holds only for the task that it was made for, by its text.
//! - A box is ticked only if the task's work is in its file. Work that is gone from under a ticked
//!   box is put back. If the tick is gone too, the two were discarded together, and the task is open.
//! - Whichever version of a file gives way is kept in the history, and the user is told.

mod contents;
mod entries;
mod prose;
mod repairs;
mod ticks;

use std::collections::{BTreeMap, HashSet};

use dr_roadmap::PhaseStatus;
use dr_store::{Disk, Edit as _, Progress, Recorded, StoreError};

use self::repairs::Repairs;
use self::ticks::Ticks;
use super::copies::Originals;
use super::edit::Edit;
use crate::{OutputFormat, Project, layout};

/// The edits to apply now, and what to tell the user.
pub(super) fn reconcile(
    project: &Project,
    disk: &dyn Disk,
    originals: &Originals,
    recorded: Vec<Recorded<Edit>>,
) -> Result<(Vec<Edit>, Vec<String>), StoreError> {
    let mut repairs = Repairs::new(project.root(), disk);
    let mut ticks = Ticks::read(project, originals.read(layout::TODO), &recorded);
    let outputs = project.tasks().iter().filter_map(|it| it.output.clone());
    let mut by_file: BTreeMap<_, Vec<_>> = outputs.map(|file| (file, Vec::new())).collect();
    let (work, others): (Vec<_>, _) = recorded.into_iter().partition(|it| it.edit.is_task_work());
    for it in work {
        by_file.entry(it.edit.file().into()).or_default().push(it);
    }
    for (file, recorded) in by_file {
        let (stale, recorded): (Vec<_>, _) = (recorded.into_iter())
            .partition(|it| it.progress != Progress::Applied && ticks.is_stale(it.transaction));
        set_aside(&file, &stale, &mut repairs)?;
        let original = originals.read(&file);
        if OutputFormat::of(&file) == Some(OutputFormat::Json) {
            entries::reconcile(&file, original, recorded, &mut ticks, &mut repairs)?;
        } else {
            let now = project.text(&file).ok().flatten().unwrap_or_default();
            prose::reconcile(&file, &now, original, recorded, &mut ticks, &mut repairs);
        }
    }
    ticks.repair(&mut repairs);
    let void = reconcile_phases(project, &others, &ticks, &mut repairs);
    let holds =
        |it: &Recorded<Edit>| !ticks.is_stale(it.transaction) && !void.contains(&it.transaction);
    let due = others
        .into_iter()
        .filter(|it| holds(it) && is_unwritten(project, it));
    repairs.edits.extend(due.map(|it| it.edit));
    Ok((repairs.edits, repairs.notices))
}

/// Keeps work that had yet to reach `file`, and whose task has been rewritten.
fn set_aside(
    file: &str,
    stale: &[Recorded<Edit>],
    repairs: &mut Repairs<'_>,
) -> Result<(), StoreError> {
    let edits: Vec<_> = stale.iter().map(|it| &it.edit).collect();
    if !edits.is_empty() {
        let copy = repairs.keep_copy(file, "unmerged", &Edit::replay(&edits, None))?;
        repairs.notices.push(format!(
            "work for {file} was done for tasks that have since changed; it is in {copy}"
        ));
    }
    Ok(())
}

/// Gives the transactions whose phase is gone, or has open tasks although they complete it.
fn reconcile_phases(
    project: &Project,
    recorded: &[Recorded<Edit>],
    ticks: &Ticks<'_>,
    repairs: &mut Repairs<'_>,
) -> HashSet<usize> {
    let mut void = HashSet::new();
    for it in recorded {
        let Edit::SetPhase { phase, status } = &it.edit else {
            continue;
        };
        let now = project.roadmap().get(phase).map(|phase| phase.status);
        let is_premature = *status == PhaseStatus::Complete
            && project.tasks_of(phase).any(|task| ticks.will_be_open(task));
        if now.is_none() || is_premature {
            void.insert(it.transaction);
        }
        if is_premature && now == Some(Some(PhaseStatus::Complete)) {
            repairs.edits.push(Edit::SetPhase {
                phase: phase.clone(),
                status: PhaseStatus::InProgress,
            });
        }
    }
    void
}

fn is_unwritten(project: &Project, it: &Recorded<Edit>) -> bool {
    match (&it.edit, it.progress) {
        (Edit::SetTasks { .. } | Edit::EndTask { .. }, _) => false,
        (_, Progress::Pending) => true,
        (Edit::Log { line } | Edit::AppendLine { line, .. }, Progress::Unknown) => {
            !(project.log(it.edit.file())).is_ok_and(|text| text.contains(line))
        }
        // Claims whose verdicts are lost are pending again.
        _ => false,
    }
}
