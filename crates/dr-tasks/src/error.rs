//! Each message is complete, and names the way out.
#![expect(missing_docs, reason = "the messages describe the fields")]

use std::io;
use std::path::{Path, PathBuf};

use dr_git::GitError;
use dr_store::{StoreError, YamlError};

/// Why a project could not be opened, planned for or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TasksError {
    /// The task list does not suit the project.
    #[error(transparent)]
    List(#[from] TaskListError),
    /// The repository is in no state to work in.
    #[error(transparent)]
    Repository(#[from] RepositoryError),
    /// What an earlier run kept cannot be read.
    #[error("{} is damaged ({problem}); check `git status`, then delete the file", path.display())]
    #[non_exhaustive]
    DamagedState { path: PathBuf, problem: String },
    /// What an earlier run kept is in a format that this release does not know.
    #[error("{} is in format {version}; use a newer run-tasks", path.display())]
    #[non_exhaustive]
    NewerState { path: PathBuf, version: u32 },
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
}

/// Why a task list cannot be used. `origin` is the name that the list was given.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TaskListError {
    /// The file is not there.
    #[error("there is no task file {}", path.display())]
    #[non_exhaustive]
    Missing { path: PathBuf },
    /// It holds no task.
    #[error("{origin} holds no tasks; write one a line, or a YAML list under `tasks:`")]
    #[non_exhaustive]
    Empty { origin: String },
    /// It marks every task as done, cancelled or put off. `warnings` name what was left out.
    #[error("{origin} has no task left to do")]
    #[non_exhaustive]
    AllDone {
        origin: String,
        warnings: Vec<String>,
    },
    /// It holds more than 100,000 tasks.
    #[error("{origin} holds more than 100,000 tasks; split it")]
    #[non_exhaustive]
    TooLong { origin: String },
    /// It is not YAML in the shape of a task list.
    #[error("{origin}: {error}")]
    #[non_exhaustive]
    Yaml { origin: String, error: YamlError },
    /// Something on a line is wrong, such as a key, a scope or a dependency.
    #[error("{origin}:{line}: {problem}")]
    #[non_exhaustive]
    Invalid {
        origin: String,
        line: usize,
        problem: String,
    },
    /// The task with this number does not fit beside the others, or in the project.
    #[error("task {task}: {problem}")]
    #[non_exhaustive]
    Misfit { task: usize, problem: String },
    /// The file could not be read.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl TaskListError {
    pub(crate) fn at(origin: &str, line: usize, problem: impl Into<String>) -> Self {
        Self::Invalid {
            origin: origin.to_owned(),
            line,
            problem: problem.into(),
        }
    }
}

/// What must change in a repository before tasks can run in it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RepositoryError {
    /// The project's path within the repository is not text.
    #[error("this folder's name is not UTF-8; run from the folder above")]
    FolderNotUtf8,
    /// A variable would point the agents' git at the wrong tree.
    #[error("{name} is set; unset it, and use -C")]
    #[non_exhaustive]
    VariableSet { name: String },
    /// Git has no author or no committer.
    #[error(
        "git does not know who you are, so it could not commit; set `git config user.name` and `git config user.email`"
    )]
    NoIdentity,
    /// Worktrees were asked for before the first commit.
    #[error("a worktree needs a commit to start from; make one, or run in the checkout")]
    NoCommit,
    /// Worktrees were asked for, and there is a branch called `run-tasks`.
    #[error(
        "git cannot make the branch run-tasks/RUN beside your branch run-tasks; rename it with `git branch -m run-tasks NAME`, or run in the checkout"
    )]
    BranchInTheWay,
    /// Worktrees would lack installed packages.
    #[error(
        "a worktree would lack the ignored {}, so tests would fail or run the wrong code; say how to make it with --setup CMD or `setup:` (--setup true if it is not needed)",
        folder.display()
    )]
    #[non_exhaustive]
    NoSetup { folder: PathBuf },
    /// A merge, a rebase or the like is unfinished.
    #[error("`git {operation}` is in progress; finish or abort it, or pass --worktree")]
    #[non_exhaustive]
    InProgress { operation: String },
    /// Tracked files have been edited.
    #[error(
        "there are uncommitted changes to {}; commit or stash them, or pass --worktree to leave them alone",
        some_of(paths)
    )]
    #[non_exhaustive]
    Uncommitted { paths: Vec<String> },
    /// An earlier run's branch holds tasks of this list.
    #[error(
        "some of these tasks are committed on the branch {branch}; merge or delete it, or pass --worktree to carry on there"
    )]
    #[non_exhaustive]
    Unmerged { branch: String },
    /// A run died, and HEAD is no longer where it was.
    #[error(
        "a run died during \"{task}\", and HEAD has moved since, so nothing was touched.\n\
         To keep the repository as it is now, delete {}.\n\
         To have everything since then saved and taken out, {}, and run again.{}",
        journal.display(),
        way_back.join(", "),
        untracked_note(untracked.as_deref())
    )]
    #[non_exhaustive]
    HeadMoved {
        task: String,
        journal: PathBuf,
        way_back: Vec<String>,
        /// The ref that holds the user's untracked files.
        untracked: Option<String>,
    },
    /// The task list is not what a run that died had read. It is left as it is.
    #[error(
        "{path} has changed since a run that died read it. If the change is yours, commit it or \
         leave it untracked, and run again. If an agent made it, the earlier list is in \
         `git show {earlier}:{path}`"
    )]
    #[non_exhaustive]
    ListChanged {
        path: String,
        /// The ref that holds the list as it was.
        earlier: String,
    },
    /// Files changed again each time that they were put back.
    #[error(
        "could not put back {}; stop whatever keeps changing it, and run again",
        some_of(paths)
    )]
    #[non_exhaustive]
    KeepsChanging { paths: Vec<String> },
}

fn untracked_note(reference: Option<&str>) -> String {
    let note = |at| format!("\nYour untracked files, as they were before the task, are in {at}.");
    reference.map(note).unwrap_or_default()
}

/// Why a knowledge graph could not be read or added to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KnowledgeError {
    /// A file is not what it should be. It is left as it is.
    #[error("{}: {problem}; repair it, or choose another folder with --knowledge", path.display())]
    #[non_exhaustive]
    Damaged { path: PathBuf, problem: String },
    /// A file is over its limit, or would be.
    #[error(
        "{} may hold 16 MiB and 250,000 entries; remove some, or choose another folder with --knowledge",
        path.display()
    )]
    #[non_exhaustive]
    TooLarge { path: PathBuf },
    /// The graph is the default one, which is stored nowhere.
    #[error("this knowledge graph has no folder")]
    NoFolder,
    /// The lesson says nothing.
    #[error("the lesson is empty")]
    EmptyLesson,
    /// The lesson holds a key or a password.
    #[error("the lesson holds a secret, which every later prompt would carry; take it out")]
    SecretInLesson,
    /// The edge would be a loop, or its weight is out of range.
    #[error("an edge joins two different nodes, with a weight from 0 to 1")]
    InvalidEdge,
    /// No node has this id.
    #[error("the knowledge graph has no node `{id}`")]
    #[non_exhaustive]
    UnknownNode { id: String },
    /// A file could not be read or written, or another process is editing the graph.
    #[error(transparent)]
    Store(#[from] StoreError),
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
