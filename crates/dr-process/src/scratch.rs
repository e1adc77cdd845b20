use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use crate::watchdog;

/// A temporary folder that only this user can read, for files to hand to a child.
///
/// It is removed when dropped, and also if this process is killed.
#[derive(Debug)]
pub struct ScratchFolder(TempDir);

impl ScratchFolder {
    /// Makes an empty folder under the system's temporary one.
    ///
    /// # Errors
    ///
    /// If the folder cannot be made.
    pub fn new() -> io::Result<Self> {
        let (parent, prefix) = watchdog::swept_names();
        let mut builder = tempfile::Builder::new();
        let private = builder.permissions(Permissions::from_mode(0o700));
        private.prefix(prefix).tempdir_in(parent).map(Self)
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl AsRef<Path> for ScratchFolder {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}
