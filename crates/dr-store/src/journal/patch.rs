//! A small change that is written into its file, where replacing the file would copy all of it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Disk, StoreError};

/// A change of more than one part in so many of its file is not worth patching.
const MOST_SHARE: usize = 4;

/// The stretch in which two versions of a file differ. It is on record before it is written, so
/// that recovery can undo a write that was cut short.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Patch {
    offset: usize,
    old: String,
    /// As long as `old`, or longer if both run to the end of the file.
    new: String,
    old_length: usize,
}

impl Patch {
    /// `None` if the file at `path` is better replaced.
    pub(super) fn between(path: &Path, old: &[u8], new: &[u8]) -> Option<Self> {
        // Another name for the same bytes may be someone's backup.
        let is_ours_alone =
            |file: fs::Metadata| file.nlink() == 1 && !file.permissions().readonly();
        if new.len() < old.len() || !fs::metadata(path).is_ok_and(is_ours_alone) {
            return None;
        }
        let pairs = || old.iter().zip(new);
        let offset = pairs().position(|(a, b)| a != b).unwrap_or(old.len());
        let end = match new.len() == old.len() {
            true => pairs().rposition(|(a, b)| a != b)? + 1,
            false => new.len(),
        };
        if end - offset > old.len() / MOST_SHARE {
            return None;
        }
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).ok();
        Some(Self {
            offset,
            old: text(&old[offset..end.min(old.len())])?,
            new: text(&new[offset..end])?,
            old_length: old.len(),
        })
    }

    pub(super) fn write(&self, disk: &dyn Disk, path: &Path) -> Result<(), StoreError> {
        let overwrite = |text: &str| {
            let length = self.old_length.max(self.offset + text.len());
            disk.overwrite(path, self.offset as u64, text.as_bytes(), length as u64)
        };
        overwrite(&self.new)
            .inspect_err(|_| drop(overwrite(&self.old)))
            .and_then(|()| disk.sync(path))
            .map_err(StoreError::io("write", path))
    }

    /// The file without this patch, if `bytes` hold nothing in its place but parts of it.
    pub(super) fn undone(&self, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        let (old, new) = (self.old.as_bytes(), self.new.as_bytes());
        let end = self.offset.checked_add(new.len())?;
        if !(self.old_length..=self.old_length.max(end)).contains(&bytes.len()) {
            return None;
        }
        // A power cut can leave a new block as zeros.
        let is_ours =
            |(at, byte): (usize, &u8)| [new.get(at), old.get(at), Some(&0)].contains(&Some(byte));
        let written = bytes.get(self.offset..end.min(bytes.len()))?;
        if !written.iter().enumerate().all(is_ours) {
            return None;
        }
        bytes.truncate(self.old_length);
        let place = bytes.get_mut(self.offset..self.offset.checked_add(old.len())?)?;
        place.copy_from_slice(old);
        Some(bytes)
    }
}
