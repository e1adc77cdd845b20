//! Undoing, or naming, what others do to a project's files during a run.
//!
//! The `command` runtime cannot confine an agent, and a project's own instructions may tell it to
//! write to a shared file. What it wrote has passed no check, and may have replaced what had.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use dr_store::{DATA_LIMIT, Disk, Root, Stamp, StoreError, json_array, read_bytes};

use super::backup::Backup;
use super::copies::keep_copy;
use crate::{OutputFormat, layout};

/// Who may change a file while a run holds the project.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    /// The run alone. Any other change is undone.
    Ours,
    /// The user too. A change stands and is named, but a file that is deleted or emptied is put back.
    Plan,
    /// As `Plan`, for a file that changes too often for each change to be named.
    Record,
}

/// A file as we last left it.
struct Known {
    path: PathBuf,
    policy: Policy,
    stamp: Option<Stamp>,
    backup: Option<Backup>,
}

impl Known {
    fn read(root: &Root, path: PathBuf, policy: Policy) -> Option<Self> {
        Some(Self {
            stamp: Stamp::at(&path),
            backup: Backup::of(&path, &root.path().join(layout::STATE)).ok()?,
            path,
            policy,
        })
    }

    fn refresh(&mut self, root: &Root) {
        let stamp = Stamp::at(&self.path);
        if (self.backup.as_mut()).is_some_and(|backup| backup.update(&self.path)) {
            self.stamp = stamp;
        } else if let Some(now) = Self::read(root, self.path.clone(), self.policy) {
            *self = now;
        }
    }

    fn has_changed(&self) -> bool {
        Stamp::at(&self.path) != self.stamp
    }

    fn equals(&self, bytes: Option<&[u8]>) -> bool {
        match (&self.backup, bytes) {
            (Some(backup), Some(bytes)) => backup.equals(bytes),
            (backup, bytes) => backup.is_none() && bytes.is_none(),
        }
    }

    fn bytes(&self) -> Result<Option<Cow<'_, [u8]>>, StoreError> {
        let bytes = self.backup.as_ref().map(Backup::bytes).transpose();
        bytes.map_err(StoreError::io("read our copy of", &self.path))
    }

    fn put_back(&mut self, disk: &dyn Disk) -> Result<(), StoreError> {
        match self.bytes()? {
            Some(bytes) => disk.replace(&self.path, &bytes)?,
            None => (disk.remove(&self.path)).map_err(StoreError::io("remove", &self.path))?,
        }
        self.stamp = Stamp::at(&self.path);
        Ok(())
    }
}

/// When the guard looks at its files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    BeforeFlush,
    /// While calls run, so that little is left for recovery to sort out. Anyone may be half way
    /// through a write, so only what is plainly to be undone is touched.
    Meanwhile,
}

#[derive(Default)]
pub(super) struct Guard(BTreeMap<String, Known>);

impl Guard {
    /// Says whether `file` is new to the guard. One that cannot be read is left to whoever next
    /// needs it.
    pub(super) fn watch(&mut self, root: &Root, file: &str, policy: Policy) -> bool {
        let path = || root.resolve(file).ok();
        let read = || Known::read(root, path()?, policy);
        let known = (!self.0.contains_key(file)).then(read).flatten();
        known.is_some_and(|known| self.0.insert(file.to_owned(), known).is_none())
    }

    /// Deals with each file that someone else has changed, and says what became of it.
    pub(super) fn restore(
        &mut self,
        root: &Root,
        disk: &dyn Disk,
        moment: Moment,
    ) -> Result<Vec<String>, StoreError> {
        let mut notices = Vec::new();
        for (file, ours) in self.0.iter_mut().filter(|(_, ours)| ours.has_changed()) {
            if moment == Moment::Meanwhile && ours.policy != Policy::Ours {
                continue;
            }
            let is_in_place = root.resolve(file).is_ok_and(|path| path == ours.path);
            let theirs = match read_bytes(&ours.path, DATA_LIMIT) {
                Ok(theirs) if is_in_place && !ours.equals(theirs.as_deref()) => theirs,
                _ => continue,
            };
            let keep = |cause, bytes: Option<Cow<'_, [u8]>>| {
                let copy = bytes.map(|bytes| keep_copy(root, disk, file, cause, &bytes));
                copy.transpose()
            };
            let is_gone = (theirs.as_deref()).is_none_or(|bytes| bytes.trim_ascii().is_empty());
            match ours.policy {
                // Damage may be a person's half-made edit, so the run stalls on it instead.
                Policy::Ours if (theirs.as_deref()).is_some_and(|it| is_corrupt_data(file, it)) => {
                    drop(theirs);
                    if moment == Moment::BeforeFlush
                        && let Some(copy) = keep("last-good", ours.bytes()?)?
                    {
                        notices.push(format!(
                            "{file} is damaged; its last good version is {copy}"
                        ));
                    }
                }
                Policy::Ours => {
                    let copy = keep("set-aside", theirs.map(Cow::from))?;
                    let copy = copy.map(|copy| format!("; the other version is {copy}"));
                    ours.put_back(disk)?;
                    notices.push(format!(
                        "someone else changed {file} during the run, so it was put back{}",
                        copy.unwrap_or_default()
                    ));
                }
                _ if is_gone && ours.backup.is_some() => {
                    ours.put_back(disk)?;
                    notices.push(format!(
                        "{file} was deleted or emptied during the run, so it was put back"
                    ));
                }
                Policy::Plan => {
                    let copy = keep("before-change", ours.bytes()?)?;
                    let copy = copy.map(|copy| format!("; it was as in {copy}"));
                    let copy = copy.unwrap_or_default();
                    notices.push(format!("someone else changed {file} during the run{copy}"));
                }
                Policy::Record => {}
            }
        }
        Ok(notices)
    }

    /// Takes the files as they now are for ours.
    pub(super) fn refresh(&mut self, root: &Root) {
        for known in self.0.values_mut().filter(|known| known.has_changed()) {
            known.refresh(root);
        }
    }
}

fn is_corrupt_data(file: &str, bytes: &[u8]) -> bool {
    OutputFormat::of(file) == Some(OutputFormat::Json)
        && !layout::is_reserved(file)
        && !json_array::is_array(bytes)
}
