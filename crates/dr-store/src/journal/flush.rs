//! Carrying recorded edits into their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::edit::Edit;
use super::format::{Line, Replacement};
use super::log::Journal;
use super::patch::Patch;
use crate::disk::{Staged, sync_folder};
use crate::{DATA_LIMIT, Stamp, StoreError, digest, read_bytes};

/// How often to start over on a file that someone else changes while we stage it.
const MOST_RESTAGES: usize = 3;

/// A file whose new content is staged beside it, unless its replacement holds a patch.
struct Ready {
    length: u64,
    staged: Staged,
    read_at: Option<Stamp>,
    replacement: Replacement,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Replace,
    Patch,
}

enum Step {
    Keep,
    Remove(PathBuf),
    Replace(Box<Ready>),
}

impl<E: Edit> Journal<E> {
    /// Applies every recorded edit. Each file is replaced in one step, and durably.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, edited or written. No edit is lost: the next flush or
    /// [`recover`](Self::recover) applies it.
    pub fn flush(&mut self) -> Result<(), StoreError> {
        self.flush_by(Method::Replace)
    }

    /// As [`flush`](Self::flush), but writes a small change into its file, so that many flushes of
    /// a growing file take linear space. A reader may catch such a change half written, and so may
    /// a crash, after which [`recover`](Self::recover) mends the file.
    ///
    /// # Errors
    ///
    /// As [`flush`](Self::flush).
    pub fn flush_in_place(&mut self) -> Result<(), StoreError> {
        self.flush_by(Method::Patch)
    }

    fn flush_by(&mut self, method: Method) -> Result<(), StoreError> {
        self.check_health()?;
        let (mut ready, mut removals) = (Vec::new(), Vec::new());
        for edits in self.by_file().values() {
            match self.stage(edits, method) {
                Ok(Step::Keep) => {}
                Ok(Step::Remove(path)) => removals.push(path),
                Ok(Step::Replace(file)) => ready.push(*file),
                Err(error) => {
                    ready
                        .iter()
                        .for_each(|file| file.staged.discard(&*self.disk));
                    return Err(error);
                }
            }
        }
        if !ready.is_empty() {
            let replacements = ready.iter().map(|file| file.replacement.clone()).collect();
            self.append(&Line::Replacing(replacements))?;
            self.sync()?;
        } else if !self.unflushed {
            return Ok(());
        }
        let replaced = ready.iter().filter(|file| file.replacement.patch.is_none());
        self.rewritten += replaced.map(|file| file.length).sum::<u64>();
        self.poison_on_error(|journal| journal.install(ready, &removals))?;
        // Not synced: if this line is lost, recovery sees from the files that they are done.
        self.append(&Line::Flushed)?;
        self.edits.retain(E::is_standing);
        self.unflushed = false;
        Ok(())
    }

    fn by_file(&self) -> BTreeMap<&str, Vec<&E>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for edit in &self.edits {
            files.entry(edit.file()).or_default().push(edit);
        }
        files
    }

    fn stage(&self, edits: &[&E], method: Method) -> Result<Step, StoreError> {
        let Some(first) = edits.first() else {
            return Ok(Step::Keep);
        };
        let file = first.file().to_owned();
        let path = first.locate(&self.root)?;
        let read_at = Stamp::at(&path);
        let content = read_bytes(&path, DATA_LIMIT)?;
        let before = content.as_ref().map(digest);
        let old = (content.as_ref())
            .filter(|_| method == Method::Patch)
            .cloned();
        let bytes = match E::apply(edits, content) {
            Ok(Some(bytes)) if bytes.len() as u64 > DATA_LIMIT => {
                return Err(StoreError::TooLarge {
                    path,
                    limit: DATA_LIMIT,
                });
            }
            Ok(Some(bytes)) => bytes,
            Ok(None) if before.is_some() => return Ok(Step::Remove(path)),
            Ok(None) => return Ok(Step::Keep),
            Err(error) => return Err(StoreError::Edit { file, error }),
        };
        let after = digest(&bytes);
        if before.as_ref() == Some(&after) {
            return Ok(Step::Keep);
        }
        let staged = Staged::beside(&path)?;
        let patch = old.and_then(|old| Patch::between(&path, &old, &bytes));
        if patch.is_some() {
            // One that a crash left would mean "not yet renamed".
            staged.discard(&*self.disk);
        } else {
            staged.write(&*self.disk, &bytes).inspect_err(|_| {
                // Once the journal names the staged file, its absence would mean "renamed".
                if !self.poisoned {
                    staged.discard(&*self.disk);
                }
            })?;
        }
        let replacement = Replacement {
            file,
            before,
            after,
            patch,
        };
        Ok(Step::Replace(Box::new(Ready {
            length: bytes.len() as u64,
            staged,
            read_at,
            replacement,
        })))
    }

    fn install(&self, ready: Vec<Ready>, removals: &[PathBuf]) -> Result<(), StoreError> {
        let mut folders = BTreeSet::new();
        for file in ready {
            let Some(file) = self.freshen(file)? else {
                continue;
            };
            if let Some(patch) = &file.replacement.patch {
                patch.write(&*self.disk, &file.staged.target)?;
            } else {
                file.staged.install(&*self.disk)?;
                folders.insert(file.staged.folder().to_owned());
            }
        }
        for folder in folders {
            sync_folder(&*self.disk, &folder)?;
        }
        for path in removals {
            self.disk
                .remove(path)
                .map_err(StoreError::io("remove", path))?;
        }
        Ok(())
    }

    /// Syncing takes long enough for someone to edit the file that we are about to replace.
    fn freshen(&self, mut file: Ready) -> Result<Option<Ready>, StoreError> {
        for _ in 0..MOST_RESTAGES {
            if Stamp::at(&file.staged.target) == file.read_at {
                break;
            }
            let edits = self.by_file().remove(file.replacement.file.as_str());
            match self.stage(&edits.unwrap_or_default(), Method::Replace)? {
                Step::Replace(fresh) => file = *fresh,
                Step::Keep | Step::Remove(_) => {
                    file.staged.discard(&*self.disk);
                    return Ok(None);
                }
            }
        }
        Ok(Some(file))
    }
}
