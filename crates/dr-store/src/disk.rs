use std::ffi::OsString;
use std::fmt::Debug;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use crate::StoreError;
use crate::root::follow;

/// The operations that change files. Each is one step at which a crash can strike.
pub trait Disk: Debug + Send + Sync {
    /// Makes `path` a new file that holds `bytes`, creating its folder if need be.
    ///
    /// Whatever stood at `path` is unlinked, not written through. The file gets the permissions
    /// of `like`, if that is given and exists.
    fn create(&self, path: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()>;

    /// Adds `bytes` to the end of an existing file.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Writes `bytes` over an existing file from `offset` on, and makes it `length` bytes long.
    fn overwrite(&self, path: &Path, offset: u64, bytes: &[u8], length: u64) -> io::Result<()> {
        let file = OpenOptions::new().write(true).open(path)?;
        file.write_all_at(bytes, offset)?;
        file.set_len(length)
    }

    /// Makes a file's content, or a folder's list of names, survive a power cut.
    fn sync(&self, path: &Path) -> io::Result<()>;

    /// Moves a file over another in one step.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file, if it exists.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Gives the file at `path` new content, durably and in one step.
    ///
    /// Its permissions are kept, and a symlink still points to it.
    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
        let staged = Staged::beside(path)?;
        staged
            .write(self, bytes)
            .inspect_err(|_| staged.discard(self))?;
        staged.install(self)?;
        sync_folder(self, staged.folder())
    }
}

/// The real disk.
#[derive(Debug, Clone, Copy, Default)]
pub struct OsDisk;

impl Disk for OsDisk {
    fn create(&self, path: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()> {
        let mut file = File::create_new(path).or_else(|error| {
            match (error.kind(), path.parent()) {
                (ErrorKind::AlreadyExists, _) => fs::remove_file(path)?,
                (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
                _ => return Err(error),
            }
            File::create_new(path)
        })?;
        if let Some(Ok(original)) = like.map(fs::metadata) {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root's edit would otherwise change it.
            let _ = fchown(&file, Some(original.uid()), Some(original.gid()));
            file.set_permissions(original.permissions())?;
        }
        file.write_all(bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        OpenOptions::new().append(true).open(path)?.write_all(bytes)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        let file = File::open(path)?;
        // On macOS this asks for a full sync, which SMB shares and others refuse.
        file.sync_all().or_else(|error| match is_refusal(&error) {
            true => Ok(rustix::fs::fsync(&file)?),
            false => Err(error),
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }
}

/// A file's next content, waiting beside it.
///
/// The name is fixed, so that recovery can tell whether the rename happened, and a crash leaves
/// nothing that the next write does not clear away.
#[derive(Debug)]
pub(crate) struct Staged {
    pub(crate) target: PathBuf,
    path: PathBuf,
}

impl Staged {
    pub(crate) fn beside(path: &Path) -> Result<Self, StoreError> {
        let target = std::path::absolute(path)
            .and_then(|absolute| follow(PathBuf::new(), &absolute))
            .map_err(StoreError::io("find", path))?;
        let mut name = OsString::from(".");
        name.push(target.file_name().unwrap_or_default());
        name.push(".dr-new");
        Ok(Self {
            path: target.with_file_name(name),
            target,
        })
    }

    pub(crate) fn exists(&self) -> bool {
        self.path.exists()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub(crate) fn write(
        &self,
        disk: &(impl Disk + ?Sized),
        bytes: &[u8],
    ) -> Result<(), StoreError> {
        disk.create(&self.path, bytes, Some(&self.target))
            .and_then(|()| disk.sync(&self.path))
            .map_err(StoreError::io("write", &self.target))
    }

    pub(crate) fn install(&self, disk: &(impl Disk + ?Sized)) -> Result<(), StoreError> {
        disk.rename(&self.path, &self.target)
            .map_err(StoreError::io("replace", &self.target))
    }

    pub(crate) fn discard(&self, disk: &(impl Disk + ?Sized)) {
        if self.exists() {
            let _ = disk.remove(&self.path);
        }
    }
}

pub(crate) fn sync_folder(disk: &(impl Disk + ?Sized), folder: &Path) -> Result<(), StoreError> {
    match disk.sync(folder) {
        // Some network and shared-folder file systems cannot sync a folder.
        Err(error) if is_refusal(&error) => Ok(()),
        other => other.map_err(StoreError::io("sync", folder)),
    }
}

/// Whether the file system lacks the operation. After a true failure, a second sync could lie.
fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidInput | ErrorKind::Unsupported
    ) || Errno::from_io_error(error).is_some_and(|it| it == Errno::NOTSUP || it == Errno::NOTTY)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn only_a_missing_operation_is_a_refusal_to_sync() {
        for lacking in [Errno::NOTSUP, Errno::NOTTY, Errno::INVAL] {
            assert!(is_refusal(&lacking.into()));
        }
        assert!(!is_refusal(&Errno::IO.into()) && !is_refusal(&Errno::NOSPC.into()));
    }

    #[test]
    fn replacing_keeps_the_mode_and_the_symlink() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real", &link).unwrap();

        OsDisk.replace(&link, b"new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
        assert_eq!(
            fs::metadata(&real).unwrap().permissions().mode() & 0o777,
            0o640
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
