use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use crate::{Holder, StoreError, read_bytes};

/// An exclusive lock on a file, which the system releases if its holder dies.
#[derive(Debug)]
pub struct Lock {
    file: File,
    folder: Option<File>,
    abandoned_by: Option<Holder>,
}

impl Lock {
    /// Takes the lock without waiting. The file is created if need be, and never removed.
    ///
    /// # Errors
    ///
    /// [`StoreError::Locked`] if someone holds it.
    pub fn acquire(path: &Path, holder: &Holder) -> Result<Self, StoreError> {
        if path.is_symlink() {
            return Err(StoreError::NotAFile {
                path: path.to_owned(),
            });
        }
        let file = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| {
                File::options()
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(path)
            })
            .map_err(StoreError::io("open", path))?;
        lock_past_onlookers(&file).map_err(|error| match error {
            TryLockError::WouldBlock => locked(path),
            TryLockError::Error(error) => StoreError::io("lock", path)(error),
        })?;
        let lock = Self {
            abandoned_by: named_in(path),
            folder: None,
            file,
        };
        let name = serde_json::to_vec(holder).unwrap_or_default();
        (lock.file.write_all_at(&name, 0))
            .and_then(|()| lock.file.set_len(name.len() as u64))
            .map_err(StoreError::io("write", path))?;
        Ok(lock)
    }

    /// As [`acquire`](Self::acquire), but locks `folder` too, so that the lock holds even if its
    /// file is deleted, as by `git clean`.
    ///
    /// # Errors
    ///
    /// [`StoreError::Locked`] if someone holds either.
    pub fn acquire_with_folder(
        path: &Path,
        folder: &Path,
        holder: &Holder,
    ) -> Result<Self, StoreError> {
        let opened = File::open(folder).map_err(StoreError::io("open", folder))?;
        let folder = match opened.try_lock() {
            Ok(()) => Some(opened),
            Err(TryLockError::WouldBlock) if path.exists() => return Err(locked(path)),
            Err(TryLockError::WouldBlock) => return Err(locked(folder)),
            // Some network file systems lock only files.
            Err(TryLockError::Error(_)) => None,
        };
        let mut lock = Self::acquire(path, holder)?;
        lock.folder = folder;
        Ok(lock)
    }

    /// Who holds the lock at `path` at this moment. Asking keeps no one from taking it.
    pub fn holder(path: &Path) -> Option<Holder> {
        let holder = named_in(path)?;
        let refusal = File::open(path).ok()?.try_lock_shared().err()?;
        matches!(refusal, TryLockError::WouldBlock).then_some(holder)
    }

    /// The previous holder, if it died without letting go.
    pub fn abandoned_by(&self) -> Option<&Holder> {
        self.abandoned_by.as_ref()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.file.set_len(0);
        // Closing is not enough: a child that is being spawned briefly shares the descriptor.
        let _ = self.file.unlock();
        let _ = self.folder.as_ref().map(File::unlock);
    }
}

/// [`Lock::holder`] shares the lock for an instant, which must not turn a run away.
fn lock_past_onlookers(file: &File) -> Result<(), TryLockError> {
    for _ in 0..1000 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => file.try_lock_shared()?,
            other => return other,
        }
        file.unlock().map_err(TryLockError::Error)?;
        std::thread::sleep(Duration::from_millis(1));
    }
    Err(TryLockError::WouldBlock)
}

fn named_in(path: &Path) -> Option<Holder> {
    serde_json::from_slice(&read_bytes(path, 1 << 20).ok()??).ok()
}

fn locked(path: &Path) -> StoreError {
    StoreError::Locked {
        path: path.to_owned(),
        holder: named_in(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_holder_is_told_who_the_first_is() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state/lock");
        let first = Lock::acquire(&path, &Holder::new("the first", "")).unwrap();
        let refusal = Lock::acquire(&path, &Holder::new("the second", "")).unwrap_err();
        let who = format!("process {}, the first", std::process::id());
        assert!(refusal.to_string().contains(&who), "{refusal}");

        assert_eq!(Lock::holder(&path).unwrap().description, "the first");

        drop(first);
        let second = Lock::acquire(&path, &Holder::new("the second", "")).unwrap();
        assert_eq!(second.abandoned_by(), None);
    }

    #[test]
    fn a_holder_that_died_is_named_to_the_next() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        fs::write(
            &path,
            r#"{"version":1,"pid":7,"description":"gone","token":"7_1"}"#,
        )
        .unwrap();
        assert_eq!(Lock::holder(&path), None);
        let lock = Lock::acquire(&path, &Holder::new("", "")).unwrap();
        assert_eq!(lock.abandoned_by().unwrap().token, "7_1");
    }

    #[test]
    fn a_lock_on_the_folder_outlives_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state/lock");
        let acquire = || Lock::acquire_with_folder(&path, folder.path(), &Holder::new("", ""));
        let first = acquire().unwrap();
        fs::remove_dir_all(folder.path().join("state")).unwrap();
        assert!(matches!(acquire(), Err(StoreError::Locked { .. })));
        drop(first);
        assert!(acquire().is_ok());
    }
}
