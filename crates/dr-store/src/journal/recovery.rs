//! Reading what a run left in its journal, and finishing it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::edit::Edit;
use super::format::{self, Line, Replacement};
use super::log::{Journal, journal_error};
use crate::disk::Staged;
use crate::{DATA_LIMIT, Disk, Root, StoreError, digest, read_bytes};

/// How far a recorded edit got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has not reached its file.
    Pending,
    /// It reached its file, which someone may have changed since.
    Applied,
    /// Its file was being written when the run ended, and someone has changed it since. Only the
    /// file's content can tell.
    Unknown,
}

/// An edit in the journal of a run that ended without closing it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recorded<E> {
    /// The edit.
    pub edit: E,
    /// The same for edits that were recorded together.
    pub transaction: usize,
    /// How far it got.
    pub progress: Progress,
}

impl<E: Edit> Journal<E> {
    /// Finishes the work of the journal at `path`, if a run left one, and says whether one did.
    ///
    /// # Errors
    ///
    /// If the journal is damaged or from a newer version, or its edits cannot be applied. It is
    /// then kept, for another try.
    pub fn recover(root: &Root, path: &Path, disk: Arc<dyn Disk>) -> Result<bool, StoreError> {
        Self::recover_with(root, path, disk, |recorded| {
            let is_due =
                |it: &Recorded<E>| it.progress == Progress::Pending || it.edit.is_standing();
            Ok(recorded
                .into_iter()
                .filter(is_due)
                .map(|it| it.edit)
                .collect())
        })
    }

    /// As [`recover`](Self::recover), for edits that hold only while the files are as the run left
    /// them. `reconcile` is given every recorded edit, in order, and gives those to apply now.
    ///
    /// # Errors
    ///
    /// As [`recover`](Self::recover), or if `reconcile` fails.
    pub fn recover_with(
        root: &Root,
        path: &Path,
        disk: Arc<dyn Disk>,
        reconcile: impl FnOnce(Vec<Recorded<E>>) -> Result<Vec<E>, StoreError>,
    ) -> Result<bool, StoreError> {
        let Some(bytes) = read_bytes(path, u64::MAX)? else {
            return Ok(false);
        };
        let (mut recorded, mut interrupted) = (Vec::<Recorded<E>>::new(), Vec::new());
        // How many edits had been recorded when the last flush ended, and when the next began.
        let (mut flushed, mut staged) = (0, 0);
        for (transaction, line) in format::parse(&bytes).enumerate() {
            match line.map_err(|problem| journal_error(path, problem))? {
                Line::Edits(edits) => recorded.extend(edits.into_iter().map(|edit| Recorded {
                    edit,
                    transaction,
                    progress: Progress::Pending,
                })),
                Line::Replacing(files) => (interrupted, staged) = (files, recorded.len()),
                Line::Flushed => {
                    (flushed, staged) = (recorded.len(), recorded.len());
                    interrupted.clear();
                }
            }
        }
        drop(bytes);
        let (mut by_file, mut leftovers) = (HashMap::new(), Vec::new());
        for replacement in &interrupted {
            if let Some(it) = recorded
                .iter()
                .find(|it| it.edit.file() == replacement.file)
            {
                let staged = Staged::beside(&it.edit.locate(root)?)?;
                let progress = progress_of(replacement, &staged, &*disk)?;
                by_file.insert(replacement.file.as_str(), progress);
                leftovers.push(staged);
            }
        }
        for (index, it) in recorded[..staged].iter_mut().enumerate() {
            it.progress = match by_file.get(it.edit.file()) {
                _ if index < flushed => Progress::Applied,
                Some(progress) => *progress,
                None => Progress::Pending,
            };
        }
        let edits = reconcile(recorded)?;
        let journal = Self::replacing(root, path, disk.clone(), edits)?;
        leftovers.iter().for_each(|staged| staged.discard(&*disk));
        journal.close()?;
        Ok(true)
    }
}

/// Whether an interrupted flush got to the file. A half-written patch is undone.
fn progress_of(
    replacement: &Replacement,
    staged: &Staged,
    disk: &dyn Disk,
) -> Result<Progress, StoreError> {
    let content = read_bytes(&staged.target, DATA_LIMIT)?;
    let now = content.as_ref().map(digest);
    if now.as_ref() == Some(&replacement.after) {
        return Ok(Progress::Applied);
    }
    if now == replacement.before || staged.exists() {
        return Ok(Progress::Pending);
    }
    let undone = (replacement.patch.as_ref().zip(content)).and_then(|(it, now)| it.undone(now));
    match undone.filter(|bytes| Some(digest(bytes)) == replacement.before) {
        Some(bytes) => disk
            .replace(&staged.target, &bytes)
            .map(|()| Progress::Pending),
        None => Ok(Progress::Unknown),
    }
}
