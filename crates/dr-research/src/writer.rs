//! The only writer of a project's files during a run.

mod backup;
mod edit;
mod guard;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::Clock;
use dr_changelog::{Entry, Record};
use dr_store::{DATA_LIMIT, Disk, Holder, Journal, Lock, Root, StoreError};

pub(crate) use self::edit::Edit;
use self::guard::Guard;
use crate::layout;

/// A flush rewrites whole files, so flushing after every quick task would take quadratic time.
/// Flushes that nothing waits for get this much time, plus one part in so many of the run's.
const FLUSH_ALLOWANCE: Duration = Duration::from_millis(30);
const FLUSH_SHARE: u32 = 20;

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
    ) -> Result<Self, StoreError> {
        let holder = Holder::new(
            format!("dr-run, since {:.0}", clock.now()),
            dr_process::owner_id(),
        );
        let lock = Lock::acquire(&root.resolve(layout::LOCK)?, &holder)?;
        if let Some(killed) = lock.abandoned_by() {
            dr_process::end_survivors(&killed.token);
        }
        let ignore = root.resolve(layout::STATE)?.join(".gitignore");
        if !ignore.exists() {
            disk.replace(&ignore, b"*\n")?;
        }
        let path = root.resolve(layout::JOURNAL)?;
        Journal::<Edit>::recover(root, &path, disk.clone())?;
        Ok(Self {
            root: root.clone(),
            journal: Journal::create(root, &path, disk.clone())?,
            opened_at: clock.elapsed(),
            disk,
            clock,
            flushing: Duration::ZERO,
            leftovers: Vec::new(),
            guard: Guard::default(),
            notices: Vec::new(),
            lock,
        })
    }

    /// The edit that adds `record` to the changelog.
    pub(crate) fn line(&self, record: Record) -> Edit {
        let line = Entry::new(self.clock.now(), record).to_string();
        Edit::Log { line }
    }

    /// Once this returns, all of `edits` will reach their files, whatever happens.
    pub(crate) fn record(&mut self, edits: Vec<Edit>) -> Result<(), StoreError> {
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
        guard::keep_copy(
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
        self.guard.watch(&self.root, data_file);
        self.guard.watch(&self.root, &layout::sidecar(data_file));
    }

    pub(crate) fn has_unflushed(&self) -> bool {
        self.journal.has_unflushed()
    }

    pub(crate) fn flush_if_cheap(&mut self) -> Result<(), StoreError> {
        let elapsed = self.clock.elapsed().saturating_sub(self.opened_at);
        if self.has_unflushed() && self.flushing <= FLUSH_ALLOWANCE + elapsed / FLUSH_SHARE {
            self.flush()?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<(), StoreError> {
        let began = self.clock.elapsed();
        for message in self.guard.restore(&self.root, &*self.disk)? {
            if !self.notices.contains(&message) {
                self.notices.push(message.clone());
                self.log(Record::Warning { message })?;
            }
        }
        self.journal.flush()?;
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
        drop(self.lock);
        Ok(())
    }
}
