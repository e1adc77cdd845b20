//! Carrying recorded edits into their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::format::{Line, Replacement};
use super::{Edit, Journal};
use crate::disk::{Staged, sync_folder};
use crate::{DATA_LIMIT, Stamp, StoreError, digest, read_bytes};

/// How often to start over on a file that someone else changes while we stage it.
const MOST_RESTAGES: usize = 3;

struct Ready {
    staged: Staged,
    read_at: Option<Stamp>,
    replacement: Replacement,
}

enum Step {
    Keep,
    Remove(PathBuf),
    Replace(Ready),
}

impl<E: Edit> Journal<E> {
    /// Applies every recorded edit. Each file is replaced in one step, and durably.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, edited or written. No edit is lost: the next flush or
    /// [`recover`](Self::recover) applies it.
    pub fn flush(&mut self) -> Result<(), StoreError> {
        self.check_health()?;
        let (mut ready, mut removals) = (Vec::new(), Vec::new());
        for edits in self.by_file().values() {
            match self.stage(edits) {
                Ok(Step::Keep) => {}
                Ok(Step::Remove(path)) => removals.push(path),
                Ok(Step::Replace(file)) => ready.push(file),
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
        self.poison_on_error(|journal| journal.install(ready, &removals))?;
        // Not synced: if this line is lost, recovery sees from the files that they are done.
        self.append(&Line::Flushed)?;
        self.edits.retain(E::is_standing);
        self.unflushed = false;
        Ok(())
    }

    /// Drops the edits that an interrupted flush did get into their file.
    pub(super) fn forget_if_installed(
        &mut self,
        replacement: &Replacement,
    ) -> Result<(), StoreError> {
        let Some(edit) = self
            .edits
            .iter()
            .find(|edit| edit.file() == replacement.file)
        else {
            return Ok(());
        };
        let staged = Staged::beside(&edit.locate(&self.root)?)?;
        let now = read_bytes(&staged.target, DATA_LIMIT)?.map(digest);
        // If the user has edited the file since, only the staged file's absence shows the rename.
        let installed = now.as_ref() == Some(&replacement.after)
            || (now != replacement.before && !staged.exists());
        if installed {
            self.edits
                .retain(|edit| edit.is_standing() || edit.file() != replacement.file);
        }
        Ok(())
    }

    fn by_file(&self) -> BTreeMap<&str, Vec<&E>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for edit in &self.edits {
            files.entry(edit.file()).or_default().push(edit);
        }
        files
    }

    fn stage(&self, edits: &[&E]) -> Result<Step, StoreError> {
        let Some(first) = edits.first() else {
            return Ok(Step::Keep);
        };
        let file = first.file().to_owned();
        let path = first.locate(&self.root)?;
        let read_at = Stamp::at(&path);
        let content = read_bytes(&path, DATA_LIMIT)?;
        let before = content.as_ref().map(digest);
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
        staged.write(&*self.disk, &bytes).inspect_err(|_| {
            // Once the journal names the staged file, its absence would mean "renamed".
            if !self.poisoned {
                staged.discard(&*self.disk);
            }
        })?;
        let replacement = Replacement {
            file,
            before,
            after,
        };
        Ok(Step::Replace(Ready {
            staged,
            read_at,
            replacement,
        }))
    }

    fn install(&self, ready: Vec<Ready>, removals: &[PathBuf]) -> Result<(), StoreError> {
        let mut folders = BTreeSet::new();
        for file in ready {
            if let Some(file) = self.freshen(file)? {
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
            match self.stage(&edits.unwrap_or_default())? {
                Step::Replace(fresh) => file = fresh,
                Step::Keep | Step::Remove(_) => {
                    file.staged.discard(&*self.disk);
                    return Ok(None);
                }
            }
        }
        Ok(Some(file))
    }
}
