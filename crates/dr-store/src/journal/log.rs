//! The open journal, and its own file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::edit::Edit;
use super::format::{self, Line};
use crate::disk::{Staged, sync_folder};
use crate::{Disk, Root, StoreError};

/// Applies each recorded [`Edit`] exactly once, whenever the process dies.
///
/// Hold a [`Lock`](crate::Lock) while it is open. Dropping it unclosed is the same as a crash.
#[derive(Debug)]
pub struct Journal<E> {
    pub(super) root: Root,
    path: PathBuf,
    pub(super) disk: Arc<dyn Disk>,
    /// Edits not yet flushed, and standing ones.
    pub(super) edits: Vec<E>,
    pub(super) unflushed: bool,
    pub(super) rewritten: u64,
    /// After a failed write, only reading the file again tells what it holds.
    pub(super) poisoned: bool,
}

impl<E: Edit> Journal<E> {
    /// Starts an empty journal at `path`.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or an earlier one is still there to [`recover`](Self::recover).
    pub fn create(root: &Root, path: &Path, disk: Arc<dyn Disk>) -> Result<Self, StoreError> {
        if path.exists() {
            return Err(journal_error(
                path,
                "holds work that has not been recovered",
            ));
        }
        Self::replacing(root, path, disk, Vec::new())
    }

    /// Records a transaction. Once this returns, all its edits will be applied; a crash before
    /// that leaves all or none.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written. Every later call then fails too.
    pub fn record(&mut self, edits: Vec<E>) -> Result<(), StoreError> {
        self.append(&Line::Edits(&edits))?;
        self.sync()?;
        self.edits.extend(edits);
        self.unflushed = true;
        Ok(())
    }

    /// Whether any recorded edit has yet to reach its file.
    pub fn has_unflushed(&self) -> bool {
        self.unflushed
    }

    /// The size of all the files that flushes have replaced, in bytes.
    pub fn bytes_rewritten(&self) -> u64 {
        self.rewritten
    }

    /// Flushes, and removes the journal.
    ///
    /// # Errors
    ///
    /// As [`flush`](Self::flush). The journal then stays, to be recovered.
    pub fn close(mut self) -> Result<(), StoreError> {
        self.flush()?;
        self.disk
            .remove(&self.path)
            .map_err(StoreError::io("remove", &self.path))?;
        // A journal that came back after a power cut would undo the user's later edits.
        sync_folder(&*self.disk, Staged::beside(&self.path)?.folder())
    }

    /// Puts a journal of `edits` in place of whatever is at `path`.
    pub(super) fn replacing(
        root: &Root,
        path: &Path,
        disk: Arc<dyn Disk>,
        edits: Vec<E>,
    ) -> Result<Self, StoreError> {
        let journal = Self {
            root: root.clone(),
            path: path.to_owned(),
            disk,
            unflushed: !edits.is_empty(),
            edits,
            rewritten: 0,
            poisoned: false,
        };
        journal.rewrite()?;
        Ok(journal)
    }

    fn rewrite(&self) -> Result<(), StoreError> {
        let bytes = format::whole(&self.edits).map_err(|problem| self.error(problem))?;
        self.disk.replace(&self.path, &bytes)
    }

    pub(super) fn append(&mut self, line: &Line<&[E]>) -> Result<(), StoreError> {
        let bytes = format::line(line).map_err(|problem| self.error(problem))?;
        self.poison_on_error(|journal| {
            let append = || journal.disk.append(&journal.path, &bytes);
            match append() {
                // Someone cleaned the folder during the run.
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    journal.rewrite()?;
                    append()
                }
                other => other,
            }
            .map_err(StoreError::io("write", &journal.path))
        })
    }

    pub(super) fn sync(&mut self) -> Result<(), StoreError> {
        self.poison_on_error(|journal| {
            journal
                .disk
                .sync(&journal.path)
                .map_err(StoreError::io("sync", &journal.path))
        })
    }

    pub(super) fn poison_on_error(
        &mut self,
        write: impl FnOnce(&Self) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.check_health()?;
        self.poisoned = true;
        write(self)?;
        self.poisoned = false;
        Ok(())
    }

    pub(super) fn check_health(&self) -> Result<(), StoreError> {
        if self.poisoned {
            return Err(self.error("must be recovered after a failed write"));
        }
        Ok(())
    }

    fn error(&self, problem: impl Into<String>) -> StoreError {
        journal_error(&self.path, problem)
    }
}

pub(super) fn journal_error(path: &Path, problem: impl Into<String>) -> StoreError {
    StoreError::Journal {
        path: path.to_owned(),
        problem: problem.into(),
    }
}
