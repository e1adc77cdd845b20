use std::io;
use std::path::{Path, PathBuf};

use crate::{DecodeError, EditError, Holder, PathError};

/// Why a file could not be read or changed. Each message is complete, and names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the fields")]
pub enum StoreError {
    /// The system refused.
    #[error("could not {action} {}: {error}", path.display())]
    #[non_exhaustive]
    Io {
        action: &'static str,
        path: PathBuf,
        error: io::Error,
    },
    /// The path names a folder, a pipe or a device.
    #[error("{} is not a regular file", path.display())]
    #[non_exhaustive]
    NotAFile { path: PathBuf },
    /// The file is over its size limit.
    #[error("{} is larger than the limit of {} MiB; split it", path.display(), limit >> 20)]
    #[non_exhaustive]
    TooLarge { path: PathBuf, limit: u64 },
    /// The file is not text in an encoding that we read.
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    Decode { path: PathBuf, error: DecodeError },
    /// The file is not the YAML that was expected.
    #[cfg(feature = "yaml")]
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    Yaml {
        path: PathBuf,
        error: crate::YamlError,
    },
    /// The path is not one that may be used.
    #[error(transparent)]
    Path(#[from] PathError),
    /// Another process holds the lock.
    #[error(
        "another run holds {}{}; wait for it to end, or stop it",
        path.display(),
        holder.as_ref().map(|holder| format!(" ({holder})")).unwrap_or_default()
    )]
    #[non_exhaustive]
    Locked {
        path: PathBuf,
        holder: Option<Holder>,
    },
    /// The file is in no state to take a journalled edit. Nothing was changed.
    #[error("could not update {file}: {error}")]
    #[non_exhaustive]
    Edit { file: String, error: EditError },
    /// The journal cannot be read or written.
    #[error("the journal {} {problem}", path.display())]
    #[non_exhaustive]
    Journal { path: PathBuf, problem: String },
}

impl StoreError {
    /// Turns an I/O error into one that says what was being done to `path`, as in "read".
    pub fn io<'a>(action: &'static str, path: &'a Path) -> impl FnOnce(io::Error) -> Self + 'a {
        move |error| Self::Io {
            action,
            path: path.to_owned(),
            error,
        }
    }
}
