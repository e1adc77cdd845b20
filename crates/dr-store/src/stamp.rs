use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// Tells whether a file was written or replaced, without reading it.
///
/// It holds the inode, the size and the change time, which no program can set back. The clock of
/// a file system is coarse, so a write of the same length within milliseconds can go unseen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    /// The stamp of the file that `path` leads to, or `None` if it leads to none.
    ///
    /// For the stamp of a symlink itself, convert its [`fs::symlink_metadata`].
    pub fn at(path: impl AsRef<Path>) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self(file.ino(), file.len(), file.ctime(), file.ctime_nsec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Disk, OsDisk};

    #[test]
    fn reading_keeps_a_stamp_and_writing_or_replacing_changes_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        assert_eq!(Stamp::at(&path), None);

        fs::write(&path, "one").unwrap();
        let first = Stamp::at(&path);
        fs::read(&path).unwrap();
        assert_eq!(Stamp::at(&path), first);

        OsDisk.replace(&path, b"two").unwrap();
        let second = Stamp::at(&path);
        assert_ne!(second, first);
        OsDisk.append(&path, b"!").unwrap();
        assert_ne!(Stamp::at(&path), second);
    }
}
