//! Copies that let both sides of a disagreement be kept.

use std::path::{Path, PathBuf};

use dr_store::{DATA_LIMIT, Disk, Root, StoreError, read_bytes};

use crate::layout;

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

/// Files as they were before a run first edited them. With the journal they give the run's own
/// version of each, whatever is done to the file after a crash.
pub(super) struct Originals(PathBuf);

impl Originals {
    pub(super) fn of(root: &Root) -> Result<Self, StoreError> {
        Ok(Self(root.resolve(layout::ORIGINALS)?))
    }

    /// A file that does not exist is kept as an empty one, and one that cannot be read is not kept.
    pub(super) fn keep(&self, root: &Root, disk: &dyn Disk, file: &str) -> Result<(), StoreError> {
        match read_bytes(&root.path().join(file), DATA_LIMIT) {
            Ok(bytes) => disk.replace(&self.path(file), &bytes.unwrap_or_default()),
            Err(_) => Ok(()),
        }
    }

    pub(super) fn read(&self, file: &str) -> Option<Vec<u8>> {
        read_bytes(&self.path(file), DATA_LIMIT).ok()?
    }

    pub(super) fn clear(&self, disk: &dyn Disk) -> Result<(), StoreError> {
        for file in std::fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let path = file.path();
            disk.remove(&path)
                .map_err(StoreError::io("remove", &path))?;
        }
        Ok(())
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.join(dr_store::digest(file))
    }
}
