//! Deciding what of a killed run's journal still holds.
//!
//! Between the crash and the resume, people rewrite the task list, run `git checkout .` or switch
//! branch, and an agent may have written to a shared file just before the end. The rules:
//!
//! - A tick holds only for the task that it was made for, by its text.
//! - A box is ticked only if the task's work is in its file. Work that is gone from under a ticked
//!   box is put back. If the tick is gone too, the two were discarded together, and the task is open.
//! - Whichever version of a file gives way is kept in the history, and the user is told.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dr_roadmap::{PhaseStatus, TaskId, TaskState, Todo};
use dr_store::{DATA_LIMIT, Disk, Edit as _, Progress, Recorded, StoreError, Text, read_bytes};

use super::contents::Contents;
use super::copies::{Originals, keep_copy};
use super::edit::{Edit, text_digest};
use crate::{OutputFormat, Project, layout};

/// What the journal last says of one task's box.
struct Tick {
    state: TaskState,
    transaction: usize,
    is_applied: bool,
    /// Whether it was made for the task that has this id today.
    is_current: bool,
    left_work: bool,
}

pub(super) struct Reconciler<'a> {
    project: &'a Project,
    disk: &'a dyn Disk,
    originals: &'a Originals,
    ticks: HashMap<TaskId, Tick>,
    /// Transactions that ended a task which is no longer in the list.
    stale: HashSet<usize>,
    edits: Vec<Edit>,
    notices: Vec<String>,
}

impl<'a> Reconciler<'a> {
    pub(super) fn new(project: &'a Project, disk: &'a dyn Disk, originals: &'a Originals) -> Self {
        Self {
            project,
            disk,
            originals,
            ticks: HashMap::new(),
            stale: HashSet::new(),
            edits: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// The edits to apply now, and what to tell the user.
    pub(super) fn run(
        mut self,
        recorded: Vec<Recorded<Edit>>,
    ) -> Result<(Vec<Edit>, Vec<String>), StoreError> {
        self.read_ticks(&recorded);
        let outputs = self
            .project
            .tasks()
            .iter()
            .filter_map(|task| task.output.clone());
        let mut by_file: BTreeMap<_, Vec<_>> = outputs.map(|file| (file, Vec::new())).collect();
        let mut others = Vec::new();
        for it in recorded {
            match it.edit.is_task_work() {
                true => by_file
                    .entry(it.edit.file().to_owned())
                    .or_default()
                    .push(it),
                false => others.push(it),
            }
        }
        for (file, recorded) in by_file {
            let recorded = self.without_stale_work(&file, recorded)?;
            match OutputFormat::of(&file) {
                Some(OutputFormat::Json) => self.reconcile_entries(&file, recorded)?,
                _ => self.reconcile_prose(&file, recorded),
            }
        }
        self.reconcile_ticks();
        self.reconcile_others(others);
        Ok((self.edits, self.notices))
    }

    fn read_ticks(&mut self, recorded: &[Recorded<Edit>]) {
        let original = self.originals.read(layout::TODO);
        let original = original.and_then(|bytes| Todo::parse(&Text::decode(bytes).ok()?).ok());
        let work = recorded.iter().filter(|it| it.edit.is_task_work());
        let outputs: HashMap<_, _> = work.map(|it| (it.transaction, it.edit.file())).collect();
        for it in recorded {
            let (ids, state) = match &it.edit {
                Edit::SetTasks { tasks, state } => (&tasks[..], *state),
                Edit::EndTask { task, state, .. } => (std::slice::from_ref(task), *state),
                _ => continue,
            };
            for id in ids {
                let is_current = self.project.task(id).is_some_and(|task| match &it.edit {
                    Edit::EndTask { text, .. } => *text == text_digest(&task.text),
                    _ => {
                        let was = original
                            .as_ref()
                            .and_then(|todo| Some(&todo.tasks()[todo.position(id)?]));
                        let output = outputs.get(&it.transaction).copied();
                        was.is_none_or(|was| was.text == task.text)
                            && (output.is_none() || output == task.output.as_deref())
                    }
                });
                if !is_current && state != TaskState::Open {
                    self.stale.insert(it.transaction);
                }
                let tick = Tick {
                    state,
                    transaction: it.transaction,
                    is_applied: it.progress == Progress::Applied,
                    is_current,
                    left_work: matches!(
                        it.edit,
                        Edit::EndTask {
                            left_work: true,
                            ..
                        }
                    ),
                };
                self.ticks.insert(id.clone(), tick);
            }
        }
    }

    /// Sets aside work that had yet to reach `file`, and whose task has been rewritten.
    fn without_stale_work(
        &mut self,
        file: &str,
        recorded: Vec<Recorded<Edit>>,
    ) -> Result<Vec<Recorded<Edit>>, StoreError> {
        let (stale, current): (Vec<_>, _) = recorded.into_iter().partition(|it| {
            it.progress != Progress::Applied && self.stale.contains(&it.transaction)
        });
        let edits: Vec<_> = stale.iter().map(|it| &it.edit).collect();
        if !edits.is_empty()
            && let Ok(Some(bytes)) = Edit::apply(&edits, None)
        {
            let copy = self.keep(file, "unmerged", &bytes)?;
            self.notices.push(format!(
                "work for {file} was done for tasks that have since changed; it is in {copy}"
            ));
        }
        Ok(current)
    }

    fn reconcile_entries(
        &mut self,
        file: &str,
        recorded: Vec<Recorded<Edit>>,
    ) -> Result<(), StoreError> {
        let original = self.originals.read(file);
        let ends_here = |(id, _): (&TaskId, _)| self.output_of(id) == Some(file);
        if original.is_none() && recorded.is_empty() && !self.ticks.iter().any(ends_here) {
            return Ok(());
        }
        let (written, pending): (Vec<_>, Vec<_>) =
            (recorded.into_iter()).partition(|it| it.progress != Progress::Pending);
        let path = self.project.root().resolve(file)?;
        let bytes = read_bytes(&path, DATA_LIMIT)?.unwrap_or_default();
        let (has_original, is_reverted) = (original.is_some(), original.as_ref() == Some(&bytes));
        let theirs = Contents::of(bytes);
        let edits: Vec<_> = written.iter().map(|it| &it.edit).collect();
        let our_bytes = Edit::replay(&edits, original);
        let ours = Contents::of(our_bytes.clone()).unwrap_or_default();
        let Some(theirs) = theirs else {
            // The run stalls on it, and names the damage.
            if !ours.is_empty() {
                let copy = self.keep(file, "last-good", &our_bytes)?;
                self.notices.push(format!(
                    "{file} is damaged; its last good version is {copy}"
                ));
            }
            self.edits.extend(pending.into_iter().map(|it| it.edit));
            return Ok(());
        };

        let lost: BTreeSet<_> = ours.tasks().difference(&theirs.tasks()).cloned().collect();
        let (wanted, discarded): (BTreeSet<_>, BTreeSet<_>) =
            lost.into_iter().partition(|id| self.stays_ticked(id, file));
        let is_overwritten =
            !wanted.is_empty() && discarded.is_empty() && !theirs.shares_a_name_with(&ours);
        let is_undone =
            !is_overwritten && (is_reverted || !wanted.is_empty() || !discarded.is_empty());
        if is_overwritten {
            let other = read_bytes(&path, DATA_LIMIT)?.filter(|_| !theirs.is_empty());
            let copy = other
                .map(|bytes| self.keep(file, "set-aside", &bytes))
                .transpose()?;
            self.disk.replace(&path, &our_bytes)?;
            let copy = copy.map(|copy| format!("; the other version is {copy}"));
            self.notices.push(format!(
                "{file} had lost the entries of finished tasks, so it was put back{}",
                copy.unwrap_or_default()
            ));
        } else {
            if !discarded.is_empty() || (has_original && ours != theirs && !ours.is_empty()) {
                let copy = self.keep(file, "as-left", &our_bytes)?;
                self.notices.push(format!(
                    "{file} has changed since the run was stopped; that run's version is {copy}"
                ));
            }
            if !wanted.is_empty() {
                self.notices.push(format!(
                    "{file} had lost the entries of {}, so they were put back",
                    listed(&wanted)
                ));
                self.edits.push(Edit::AppendEntries {
                    file: file.to_owned(),
                    entries: Contents::entries_of(our_bytes, &wanted),
                });
            }
        }

        let mut reopened = discarded;
        let mut is_revised = false;
        for it in written
            .into_iter()
            .filter(|it| !matches!(it.edit, Edit::AppendEntries { .. }))
        {
            is_revised = true;
            let task = self.ended_by(it.transaction);
            if is_undone && task.as_ref().is_some_and(|id| !self.stays_ticked(id, file)) {
                reopened.extend(task);
            } else if it.progress == Progress::Unknown || (is_undone && task.is_some()) {
                self.edits.push(it.edit);
            }
        }
        let waiting: HashSet<_> = pending.iter().map(|it| it.transaction).collect();
        self.edits.extend(pending.into_iter().map(|it| it.edit));
        let present = &ours.tasks() | &theirs.tasks();
        for (id, tick) in self
            .ticks
            .iter()
            .filter(|(id, _)| self.output_of(id) == Some(file))
        {
            // The journal was begun again since, and no longer holds the entries.
            if tick.left_work
                && !is_revised
                && !present.contains(id)
                && !waiting.contains(&tick.transaction)
            {
                reopened.insert(id.clone());
            }
        }
        // Such a box was ticked together with its entries, as on another branch.
        let has_entries = theirs.tasks();
        self.ticks.retain(|id, tick| {
            !(tick.state == TaskState::Open && tick.is_applied && has_entries.contains(id))
        });
        self.reopen(&reopened, file);
        Ok(())
    }

    fn reconcile_prose(&mut self, file: &str, recorded: Vec<Recorded<Edit>>) {
        let now = self.project.text(file).ok().flatten().unwrap_or_default();
        let original = self
            .originals
            .read(file)
            .and_then(|bytes| Text::decode(bytes).ok());
        let lines_of = |text: &str| -> HashSet<String> {
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.map(str::to_owned).collect()
        };
        let (now, original) = (lines_of(&now), lines_of(&original.unwrap_or_default()));
        // What a revision replaced is rightly gone.
        let is_revision = |it: &Recorded<Edit>| {
            it.progress != Progress::Pending && matches!(it.edit, Edit::Write { .. })
        };
        let revised_at = recorded.iter().rposition(is_revision).unwrap_or(0);
        let (mut reopened, mut restored) = (BTreeSet::new(), BTreeSet::new());
        for (index, it) in recorded.into_iter().enumerate() {
            let (Edit::AppendProse { text, .. } | Edit::Write { text, .. }) = &it.edit else {
                continue;
            };
            let added = &lines_of(text) - &original;
            let is_gone = !added.is_empty() && added.is_disjoint(&now);
            match self.ended_by(it.transaction) {
                _ if it.progress == Progress::Pending => self.edits.push(it.edit),
                Some(id) if is_gone && !self.stays_ticked(&id, file) => drop(reopened.insert(id)),
                Some(id) if is_gone && index >= revised_at => {
                    restored.insert(id);
                    // Appended, so that whatever the file holds instead is kept.
                    let (file, text) = (file.to_owned(), text.clone());
                    self.edits.push(Edit::AppendProse { file, text });
                }
                _ => {}
            }
        }
        if !restored.is_empty() {
            self.notices.push(format!(
                "{file} had lost the text of {}, so it was put back",
                listed(&restored)
            ));
        }
        self.reopen(&reopened, file);
    }

    fn reconcile_ticks(&mut self) {
        let mut changed = BTreeSet::new();
        for (id, tick) in &self.ticks {
            match self.project.task(id).filter(|_| tick.is_current) {
                Some(task) if task.state == tick.state => {}
                Some(task) if tick.state != TaskState::Open => self.edits.push(Edit::EndTask {
                    task: id.clone(),
                    state: tick.state,
                    text: text_digest(&task.text),
                    left_work: tick.left_work,
                }),
                Some(_) => self.edits.push(Edit::SetTasks {
                    tasks: vec![id.clone()],
                    state: TaskState::Open,
                }),
                None if tick.state != TaskState::Open => drop(changed.insert(id.clone())),
                None => {}
            }
        }
        if !changed.is_empty() {
            self.notices.push(format!(
                "{} no longer has {} as the stopped run knew them, so it was left as it is there",
                layout::TODO,
                listed(&changed)
            ));
        }
    }

    fn reconcile_others(&mut self, recorded: Vec<Recorded<Edit>>) {
        for it in &recorded {
            let Edit::SetPhase { phase, status } = &it.edit else {
                continue;
            };
            let is_open = |task: &crate::Task| {
                let tick = self.ticks.get(&task.id).filter(|tick| tick.is_current);
                tick.map_or(task.state, |tick| tick.state) == TaskState::Open
            };
            let now = self.project.roadmap().get(phase).map(|phase| phase.status);
            let is_premature =
                *status == PhaseStatus::Complete && self.project.tasks_of(phase).any(is_open);
            if now.is_none() || is_premature {
                self.stale.insert(it.transaction);
            }
            if is_premature && now == Some(Some(PhaseStatus::Complete)) {
                self.edits.push(Edit::SetPhase {
                    phase: phase.clone(),
                    status: PhaseStatus::InProgress,
                });
            }
        }
        for it in recorded {
            let is_due = match (&it.edit, it.progress) {
                (Edit::SetTasks { .. } | Edit::EndTask { .. }, _) => false,
                _ if self.stale.contains(&it.transaction) => false,
                (_, Progress::Pending) => true,
                (Edit::Log { line } | Edit::AppendLine { line, .. }, Progress::Unknown) => {
                    !(self.project.log(it.edit.file())).is_ok_and(|text| text.contains(line))
                }
                // Claims whose verdicts are lost are pending again.
                _ => false,
            };
            self.edits.extend(is_due.then_some(it.edit));
        }
    }

    /// Whether the box of `id` is ticked or was about to be, and stands for work in `file`.
    fn stays_ticked(&self, id: &TaskId, file: &str) -> bool {
        let is_ticked = (self.project.task(id)).is_some_and(|task| task.state == TaskState::Done);
        self.output_of(id) == Some(file)
            && self.ticks.get(id).map_or(is_ticked, |tick| {
                tick.is_current && tick.state == TaskState::Done && (is_ticked || !tick.is_applied)
            })
    }

    fn reopen(&mut self, tasks: &BTreeSet<TaskId>, file: &str) {
        let mut reopened = BTreeSet::new();
        for id in tasks {
            if let Some(tick) = self.ticks.get_mut(id).filter(|tick| tick.is_current) {
                tick.state = TaskState::Open;
                reopened.insert(id.clone());
            }
        }
        if !reopened.is_empty() {
            self.notices.push(format!(
                "the work of {} is no longer in {file}, so it will be done again",
                listed(&reopened)
            ));
        }
    }

    fn ended_by(&self, transaction: usize) -> Option<TaskId> {
        let mut ticks = self.ticks.iter();
        let (id, _) = ticks.find(|(_, tick)| tick.transaction == transaction && tick.is_current)?;
        Some(id.clone())
    }

    fn output_of(&self, id: &TaskId) -> Option<&'a str> {
        self.project.task(id)?.output.as_deref()
    }

    fn keep(&self, file: &str, cause: &str, bytes: &[u8]) -> Result<String, StoreError> {
        keep_copy(self.project.root(), self.disk, file, cause, bytes)
    }
}

fn listed(tasks: &BTreeSet<TaskId>) -> String {
    const MOST_NAMED: usize = 8;
    let named: Vec<_> = tasks.iter().take(MOST_NAMED).map(TaskId::as_str).collect();
    match tasks.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
