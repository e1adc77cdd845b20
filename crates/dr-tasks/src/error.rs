use std::io;
use std::path::Path;

use dr_git::GitError;
use dr_store::StoreError;

/// Why something could not be done. Each message is complete, and names the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TasksError {
    /// A task list, a knowledge graph or a state file is not what it should be.
    #[error("{0}")]
    Input(String),
    /// The repository is in no state to work in.
    #[error("{0}")]
    Repository(String),
    /// Git failed.
    #[error(transparent)]
    Git(#[from] GitError),
    /// A file could not be read or written, or another run holds the lock.
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub(crate) type Result<T, E = TasksError> = std::result::Result<T, E>;

impl TasksError {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| StoreError::io(action, path)(error).into()
    }

    pub(crate) fn at(origin: &str, line: usize, problem: impl std::fmt::Display) -> Self {
        Self::Input(format!("{origin}:{line}: {problem}"))
    }
}

/// The first few of `names`, and how many more there are.
pub(crate) fn some_of(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(8).map(|n| n.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
