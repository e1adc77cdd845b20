//! A write-ahead log of edits to several files.
//!
//! Recording a transaction is one append and one sync. A flush then stages every changed file,
//! notes in the journal what it is about to replace, and renames. After a crash, that note tells
//! which renames happened; the other files get their edits applied afresh, so whatever the user
//! changed in the meantime survives.

mod flush;
mod format;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::format::Line;
use crate::disk::Staged;
use crate::{Disk, Root, StoreError, read_bytes};

/// Why a file cannot take an [`Edit`].
pub type EditError = Box<dyn std::error::Error + Send + Sync>;

/// A change to one file, in a form that can be stored and applied later.
pub trait Edit: Serialize + DeserializeOwned {
    /// The file, as a path from the project's folder.
    fn file(&self) -> &str;

    /// The file's content after `edits`, which all name it, in the order they were recorded.
    ///
    /// `None`, in and out, is a file that does not exist.
    ///
    /// # Errors
    ///
    /// If the file is in no state to be edited. The flush then changes no file at all.
    fn apply(edits: &[&Self], content: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, EditError>;

    /// Whether to apply this edit again at every flush until the journal is closed, undoing
    /// anyone else's change to the same spot. Such an edit must be idempotent.
    fn is_standing(&self) -> bool {
        false
    }

    /// Where the file is. By default it must be inside the project.
    ///
    /// # Errors
    ///
    /// If the file may not be written.
    fn locate(&self, root: &Root) -> Result<PathBuf, StoreError> {
        Ok(root.resolve(self.file())?)
    }
}

/// Applies each recorded [`Edit`] exactly once, whenever the process dies.
///
/// Hold a [`Lock`](crate::Lock) while it is open. Dropping it unclosed is the same as a crash.
#[derive(Debug)]
pub struct Journal<E> {
    root: Root,
    path: PathBuf,
    disk: Arc<dyn Disk>,
    /// Edits not yet flushed, and standing ones.
    edits: Vec<E>,
    unflushed: bool,
    /// After a failed write, only reading the file again tells what it holds.
    poisoned: bool,
}

impl<E: Edit> Journal<E> {
    /// Finishes the work of the journal at `path`, if a run left one, and says whether one did.
    ///
    /// # Errors
    ///
    /// If the journal is damaged or from a newer version, or its edits cannot be applied. It is
    /// then kept, for another try.
    pub fn recover(root: &Root, path: &Path, disk: Arc<dyn Disk>) -> Result<bool, StoreError> {
        let Some(bytes) = read_bytes(path, u64::MAX)? else {
            return Ok(false);
        };
        let mut journal = Self::unwritten(root, path, disk);
        let mut interrupted = Vec::new();
        for line in format::parse(&bytes) {
            match line.map_err(|problem| journal.error(problem))? {
                Line::Edits(edits) => journal.edits.extend::<Vec<E>>(edits),
                Line::Replacing(files) => interrupted = files,
                Line::Flushed => {
                    journal.edits.retain(E::is_standing);
                    interrupted.clear();
                }
            }
        }
        for replacement in interrupted {
            journal.forget_if_installed(&replacement)?;
        }
        journal.rewrite()?;
        journal.unflushed = true;
        journal.close()?;
        Ok(true)
    }

    /// Starts an empty journal at `path`.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or an earlier one is still there to [`recover`](Self::recover).
    pub fn create(root: &Root, path: &Path, disk: Arc<dyn Disk>) -> Result<Self, StoreError> {
        let journal = Self::unwritten(root, path, disk);
        if path.exists() {
            return Err(journal.error("holds work that has not been recovered"));
        }
        journal.rewrite()?;
        Ok(journal)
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
        crate::disk::sync_folder(&*self.disk, Staged::beside(&self.path)?.folder())
    }

    fn unwritten(root: &Root, path: &Path, disk: Arc<dyn Disk>) -> Self {
        Self {
            root: root.clone(),
            path: path.to_owned(),
            disk,
            edits: Vec::new(),
            unflushed: false,
            poisoned: false,
        }
    }

    fn rewrite(&self) -> Result<(), StoreError> {
        let bytes = format::whole(&self.edits).map_err(|problem| self.error(problem))?;
        self.disk.replace(&self.path, &bytes)
    }

    fn append(&mut self, line: &Line<&[E]>) -> Result<(), StoreError> {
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

    fn sync(&mut self) -> Result<(), StoreError> {
        self.poison_on_error(|journal| {
            journal
                .disk
                .sync(&journal.path)
                .map_err(StoreError::io("sync", &journal.path))
        })
    }

    fn poison_on_error(
        &mut self,
        write: impl FnOnce(&Self) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.check_health()?;
        self.poisoned = true;
        write(self)?;
        self.poisoned = false;
        Ok(())
    }

    fn check_health(&self) -> Result<(), StoreError> {
        if self.poisoned {
            return Err(self.error("must be recovered after a failed write"));
        }
        Ok(())
    }

    fn error(&self, problem: impl Into<String>) -> StoreError {
        StoreError::Journal {
            path: self.path.clone(),
            problem: problem.into(),
        }
    }
}
