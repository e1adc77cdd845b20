use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use dr_git::Git;
use serde::{Deserialize, Serialize};

/// A path from the top of the repository, as git has it: bytes, which need not be UTF-8.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct RepoPath(Vec<u8>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl RepoPath {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self(bytes.strip_suffix(b"/").unwrap_or(bytes).to_owned())
    }

    /// The path of `file`, if that is in the working tree.
    pub(crate) fn of(file: &Path, git: &Git) -> Option<Self> {
        let inside = file.strip_prefix(git.root()).ok()?;
        (!file.starts_with(git.git_dir())).then(|| Self::new(inside.as_os_str().as_bytes()))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    pub(crate) fn under(&self, git: &Git) -> PathBuf {
        git.root().join(self.as_path())
    }

    pub(crate) fn join(&self, name: impl AsRef<OsStr>) -> Self {
        Self([&self.0, &b"/"[..], name.as_ref().as_bytes()].concat())
    }

    pub(crate) fn name(&self) -> &[u8] {
        self.0
            .rsplit(|&byte| byte == b'/')
            .next()
            .unwrap_or_default()
    }

    /// The folders above it, outermost first.
    pub(crate) fn folders(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        let ends = (0..self.0.len()).filter(|&end| self.0[end] == b'/');
        ends.map(|end| &self.0[..end])
    }

    /// As one line in git's quoting, for commands that have no `-z`.
    pub(crate) fn quoted_line(&self) -> String {
        let octal: String = self.0.iter().map(|byte| format!("\\{byte:03o}")).collect();
        format!("\"{octal}\"\n")
    }
}

/// The input for a command that was given `-z --stdin`.
pub(super) fn separated<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
    let ended = paths.into_iter().flat_map(|path| path.0.iter().chain(&[0]));
    ended.copied().collect()
}

impl Borrow<[u8]> for RepoPath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(&self.0).fmt(f)
    }
}

impl From<Stored> for RepoPath {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => Self(text.into_bytes()),
            Stored::Bytes(bytes) => Self(bytes),
        }
    }
}

impl From<RepoPath> for Stored {
    fn from(path: RepoPath) -> Self {
        String::from_utf8(path.0).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}
