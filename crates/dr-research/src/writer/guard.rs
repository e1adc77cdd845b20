//! Undoing what others write to a data file or a sidecar during a run.
//!
//! The `command` runtime cannot confine an agent, and a project's own instructions may tell it to
//! write there. What it wrote has passed no check, and may have replaced what had.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dr_store::{DATA_LIMIT, Disk, Root, Stamp, StoreError, json_array, read_bytes};

use super::backup::Backup;
use crate::{OutputFormat, layout};

/// A file as we last left it.
struct Known {
    path: PathBuf,
    stamp: Option<Stamp>,
    backup: Option<Backup>,
}

impl Known {
    fn read(root: &Root, path: PathBuf) -> Option<Self> {
        Some(Self {
            stamp: Stamp::at(&path),
            backup: Backup::of(&path, &root.path().join(layout::STATE)).ok()?,
            path,
        })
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
}

#[derive(Default)]
pub(super) struct Guard(BTreeMap<String, Known>);

impl Guard {
    /// A file that cannot be read is left to whoever next needs it.
    pub(super) fn watch(&mut self, root: &Root, file: &str) {
        if !self.0.contains_key(file)
            && let Some(known) = (root.resolve(file).ok()).and_then(|path| Known::read(root, path))
        {
            self.0.insert(file.to_owned(), known);
        }
    }

    /// Puts back each file that someone else has changed, and says what became of their version.
    pub(super) fn restore(&self, root: &Root, disk: &dyn Disk) -> Result<Vec<String>, StoreError> {
        let mut notices = Vec::new();
        for (file, ours) in self.0.iter().filter(|(_, ours)| ours.has_changed()) {
            let is_in_place = root.resolve(file).is_ok_and(|path| path == ours.path);
            let theirs = match read_bytes(&ours.path, DATA_LIMIT) {
                Ok(theirs) if is_in_place && !ours.equals(theirs.as_deref()) => theirs,
                _ => continue,
            };
            let keep = |cause, bytes: Option<Cow<'_, [u8]>>| {
                let copy = bytes.map(|bytes| keep_copy(root, disk, file, cause, &bytes));
                copy.transpose()
            };
            // Damage may be a person's half-made edit, so the run stalls on it instead.
            if (theirs.as_deref()).is_some_and(|bytes| is_corrupt_data(file, bytes)) {
                drop(theirs);
                let copy = keep("last-good", ours.bytes()?)?;
                notices.extend(
                    copy.map(|copy| format!("{file} is damaged; its last good version is {copy}")),
                );
                continue;
            }
            let copy = keep("set-aside", theirs.map(Cow::from))?;
            let copy = copy.map(|copy| format!("; the other version is {copy}"));
            match ours.bytes()? {
                Some(bytes) => disk.replace(&ours.path, &bytes)?,
                None => disk
                    .remove(&ours.path)
                    .map_err(StoreError::io("remove", &ours.path))?,
            }
            notices.push(format!(
                "someone else changed {file} during the run, so it was put back{}",
                copy.unwrap_or_default()
            ));
        }
        Ok(notices)
    }

    /// Takes the files as they now are for ours.
    pub(super) fn refresh(&mut self, root: &Root) {
        for known in self.0.values_mut().filter(|known| known.has_changed()) {
            if let Some(now) = Known::read(root, known.path.clone()) {
                *known = now;
            }
        }
    }
}

fn is_corrupt_data(file: &str, bytes: &[u8]) -> bool {
    OutputFormat::of(file) == Some(OutputFormat::Json)
        && !layout::is_reserved(file)
        && !json_array::is_array(bytes)
}

/// Stores `bytes` in the history, and says where. The name goes by content, so that a resumed run
/// makes no second copy and overwrites no other.
pub(super) fn keep_copy(
    root: &Root,
    disk: &dyn Disk,
    file: &str,
    cause: &str,
    bytes: &[u8],
) -> Result<String, StoreError> {
    let digest: String = dr_store::digest(bytes).chars().take(8).collect();
    let extension = Path::new(file).extension().unwrap_or_default().display();
    let copy = format!(
        "{}/{}.{cause}.{digest}.{extension}",
        layout::HISTORY,
        layout::stem(file)
    );
    disk.replace(&root.resolve(&copy)?, bytes)?;
    Ok(copy)
}
