use std::io;
use std::path::{Path, PathBuf};

use crate::Holder;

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
    Yaml { path: PathBuf, error: YamlError },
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

/// Bytes that are not text we can read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8, or UTF-16 with a byte order mark; save the file as UTF-8")]
#[non_exhaustive]
pub struct DecodeError {
    /// The first line that cannot be read, from 1.
    pub line: usize,
}

impl DecodeError {
    pub(crate) fn after(readable: &[u8]) -> Self {
        let line = 1 + readable.iter().filter(|&&byte| byte == b'\n').count();
        Self { line }
    }
}

/// A path that may not be used. Each variant holds the path as it was given.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// It leads out of the project, by `..`, an absolute path, `~` or a symlink.
    #[error("{0} is outside the project")]
    Outside(String),
    /// It leads into a `.git` folder.
    #[error("{0} is inside .git")]
    InGit(String),
    /// The system cannot follow it.
    #[error("{path} is not a usable path: {reason}")]
    #[non_exhaustive]
    Unusable {
        /// The path.
        path: String,
        /// What the system said.
        reason: String,
    },
}

/// Why a file cannot take an [`Edit`](crate::Edit).
pub type EditError = Box<dyn std::error::Error + Send + Sync>;

/// YAML that cannot be read as the type asked for. The message shows the line.
#[cfg(feature = "yaml")]
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct YamlError(pub(crate) String);
