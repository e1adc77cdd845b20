//! The only writer of a project's files during a run.

mod backup;
mod copies;
mod edit;
mod guard;
mod reconcile;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dr_agent::Clock;
use dr_changelog::{Entry, Record};
use dr_store::{DATA_LIMIT, Disk, Edit as _, Holder, Journal, Lock, Root, StoreError};

use self::copies::{Originals, keep_copy};
pub(crate) use self::edit::{Edit, text_digest};
use self::guard::{Guard, Moment, Policy};
use self::reconcile::reconcile;
use crate::{Project, RunError, layout};

/// A flush rewrites whole files, so flushing after every quick task would take quadratic time.
/// Flushes that nothing waits for get this much time, plus one part in so many of the run's.
const FLUSH_ALLOWANCE: Duration = Duration::from_millis(30);
const FLUSH_SHARE: u32 = 20;

/// Flushes replace whole files while that takes fewer bytes than this, plus so many a second. When
/// quick tasks wait on one another, the rest write only what changed.
const REWRITE_ALLOWANCE: u64 = 256 << 10;
const REWRITE_RATE: f64 = (64 << 10) as f64;

/// Holds a project's lock and journal. Every change is first recorded, and reaches its file with a
/// later flush; files that others must not change are guarded meanwhile.
pub(crate) struct ProjectWriter {
    root: Root,
    journal: Journal<Edit>,
    disk: Arc<dyn Disk>,
    clock: Arc<dyn Clock>,
    opened_at: Duration,
    flushing: Duration,
    /// Files that are no longer needed once what is recorded has been flushed.
    leftovers: Vec<PathBuf>,
    guard: Guard,
    originals: Originals,
    /// Warnings that are in the changelog, and that no one has yet been told.
    pub(crate) notices: Vec<String>,
    lock: Lock,
}

impl ProjectWriter {
    /// Takes the project's lock, and finishes whatever a killed run had recorded.
    pub(crate) fn open(
        root: &Root,
        disk: Arc<dyn Disk>,
        clock: Arc<dyn Clock>,
    ) -> Result<Self, RunError> {
        let holder = Holder::new(
            format!("dr-run, since {:.0}", clock.now()),
            dr_process::owner_id(),
        );
        let lock = Lock::acquire_with_folder(
            &root.resolve(layout::LOCK).map_err(StoreError::from)?,
            root.path(),
            &holder,
        )?;
        if let Some(killed) = lock.abandoned_by() {
            dr_process::end_survivors(&killed.token);
        }
        let ignore = root
            .resolve(layout::STATE)
            .map_err(StoreError::from)?
            .join(".gitignore");
        if !ignore.exists() {
            disk.replace(&ignore, b"*\n")?;
        }
        let path = root.resolve(layout::JOURNAL).map_err(StoreError::from)?;
        let originals = Originals::of(root)?;
        let (notices, outputs) = recover(root, &path, &disk, &*clock, &originals)?;
        originals.clear(&*disk)?;
        originals.keep(root, &*disk, layout::TODO)?;
        let mut guard = Guard::default();
        let plan = [
            layout::GOAL,
            layout::ROADMAP,
            layout::ARCHITECTURE,
            layout::EVALS,
        ];
        for file in plan.iter().chain(layout::RULES) {
            guard.watch(root, file, Policy::Plan);
        }
        for file in [layout::TODO, layout::PLAN, layout::CHANGELOG, layout::SPEND] {
            guard.watch(root, file, Policy::Record);
        }
        // A second crash must find the work that was just recovered as well covered as the first did.
        for file in outputs {
            if guard.watch(root, &file, Policy::Ours) {
                originals.keep(root, &*disk, &file)?;
            }
        }
        Ok(Self {
            root: root.clone(),
            journal: Journal::create(root, &path, disk.clone())?,
            opened_at: clock.elapsed(),
            disk,
            clock,
            flushing: Duration::ZERO,
            leftovers: Vec::new(),
            guard,
            originals,
            notices,
            lock,
        })
    }

    /// The edit that adds `record` to the changelog.
    pub(crate) fn line(&self, record: Record) -> Edit {
        let line = Entry::new(self.clock.now(), record).to_string();
        Edit::Log { line }
    }

    /// Once this returns, all of `edits` will reach their files, whatever happens.
    pub(crate) fn record(&mut self, mut edits: Vec<Edit>) -> Result<(), StoreError> {
        let adds = |edit: &Edit| matches!(edit, Edit::AppendEntries { entries, .. } if !entries.is_empty());
        if edits.iter().any(adds)
            && let Some(Edit::EndTask { left_work, .. }) = edits.first_mut()
        {
            *left_work = true;
        }
        for edit in edits.iter().filter(|edit| edit.is_task_work()) {
            self.guard(edit.file());
        }
        self.journal.record(edits)
    }

    pub(crate) fn log(&mut self, record: Record) -> Result<(), StoreError> {
        self.record(vec![self.line(record)])
    }

    pub(crate) fn discard_after_flush(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.leftovers.extend(files);
    }

    /// Keeps a copy of `file` as it stands, before `cause` changes it.
    pub(crate) fn archive(&mut self, file: &str, cause: &str) -> Result<(), StoreError> {
        self.flush()?;
        let Some(bytes) = dr_store::read_bytes(&self.root.resolve(file)?, DATA_LIMIT)? else {
            return Ok(());
        };
        keep_copy(
            &self.root,
            &*self.disk,
            file,
            &format!("before-{cause}"),
            &bytes,
        )
        .map(drop)
    }

    /// From now on, we alone write `data_file` and its sidecar.
    pub(crate) fn guard(&mut self, data_file: &str) {
        if self.guard.watch(&self.root, data_file, Policy::Ours) {
            // Without it recovery knows less. A disk that fails here fails the next record too.
            let _ = self.originals.keep(&self.root, &*self.disk, data_file);
        }
        self.guard
            .watch(&self.root, &layout::sidecar(data_file), Policy::Ours);
    }

    fn has_unflushed(&self) -> bool {
        self.journal.has_unflushed()
    }

    pub(crate) fn flush_if_cheap(&mut self) -> Result<(), StoreError> {
        let elapsed = self.clock.elapsed().saturating_sub(self.opened_at);
        if self.has_unflushed() && self.flushing <= FLUSH_ALLOWANCE + elapsed / FLUSH_SHARE {
            self.flush()?;
        }
        Ok(())
    }

    /// What is due whenever the run has been idle for a moment.
    pub(crate) fn tend(&mut self) -> Result<(), StoreError> {
        match self.has_unflushed() {
            true => self.flush(),
            false => self.restore_guarded(Moment::Meanwhile),
        }
    }

    fn restore_guarded(&mut self, moment: Moment) -> Result<(), StoreError> {
        for message in self.guard.restore(&self.root, &*self.disk, moment)? {
            if !self.notices.contains(&message) {
                self.notices.push(message.clone());
                self.log(Record::Warning { message })?;
            }
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<(), StoreError> {
        let began = self.clock.elapsed();
        self.restore_guarded(Moment::BeforeFlush)?;
        let earned = began.saturating_sub(self.opened_at).as_secs_f64() * REWRITE_RATE;
        match self.journal.bytes_rewritten() <= REWRITE_ALLOWANCE + earned as u64 {
            true => self.journal.flush()?,
            false => self.journal.flush_in_place()?,
        }
        self.guard.refresh(&self.root);
        self.flushing += self.clock.elapsed().saturating_sub(began);
        // What stays keeps its receipt, by which the next run will find it.
        let _ = self
            .leftovers
            .drain(..)
            .try_for_each(|file| self.disk.remove(&file));
        Ok(())
    }

    pub(crate) fn close(mut self) -> Result<(), StoreError> {
        self.flush()?;
        self.journal.close()?;
        self.originals.clear(&*self.disk)?;
        drop(self.lock);
        Ok(())
    }
}

/// Finishes what still holds of a killed run's journal, and gives what to tell the user and the
/// files that tasks write.
fn recover(
    root: &Root,
    path: &Path,
    disk: &Arc<dyn Disk>,
    clock: &dyn Clock,
    originals: &Originals,
) -> Result<(Vec<String>, BTreeSet<String>), RunError> {
    let mut notices = Vec::new();
    if !path.exists() {
        return Ok(Default::default());
    }
    let project = Project::load(root.path()).map_err(RunError::Stalled)?;
    Journal::recover_with(root, path, disk.clone(), |recorded| {
        let mut edits;
        (edits, notices) = reconcile(&project, &**disk, originals, recorded)?;
        edits.extend(notices.iter().cloned().map(|message| Edit::Log {
            line: Entry::new(clock.now(), Record::Warning { message }).to_string(),
        }));
        Ok(edits)
    })?;
    let outputs = project
        .tasks()
        .iter()
        .filter_map(|task| task.output.clone());
    Ok((
        notices,
        outputs.filter(|file| !layout::is_reserved(file)).collect(),
    ))
}
