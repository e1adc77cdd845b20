//! The git worktrees that tasks run in.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use dr_git::Git;

use crate::error::{Result, TasksError};

const PREFIX: &str = "run-tasks-";

/// A path under `parent` for a new worktree. That is outside the repository, where tools would find
/// the checkout's packages and settings, and outside `.git`, where agents refuse to write.
pub(super) fn path_for(git: &Git, parent: &Path, run: &str, label: &str) -> Result<PathBuf> {
    let make = || {
        let mut private = fs::DirBuilder::new();
        private.recursive(true).mode(0o700).create(parent)?;
        parent.canonicalize()
    };
    let repository = dr_store::digest(git.git_dir().as_os_str().as_bytes());
    let name = format!("{PREFIX}{repository:.8}-{run}-{label}");
    Ok(make().map_err(TasksError::io("make", parent))?.join(name))
}

/// The folder in which git keeps the index and HEAD of one of our worktrees.
pub(super) fn git_dir(git: &Git, path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?;
    (name.as_bytes().starts_with(PREFIX.as_bytes()))
        .then(|| git.common_dir().join("worktrees").join(name))
}

/// Whether the worktree belongs to another repository: the one that ours is a copy of.
fn is_foreign(git: &Git, path: &Path) -> bool {
    let link = fs::read(path.join(".git")).unwrap_or_default();
    let target = link
        .trim_ascii_end()
        .strip_prefix(b"gitdir: ")
        .map(OsStr::from_bytes);
    let target = target.and_then(|target| path.join(target).canonicalize().ok());
    target.is_some_and(|target| !target.starts_with(git.common_dir()))
}

/// Opens a worktree that a dead run of this repository left, even if that has been moved since.
pub(super) fn reopen(git: &Git, path: &Path) -> Option<Git> {
    let own = git_dir(git, path).filter(|own| own.is_dir() && !is_foreign(git, path))?;
    let link = [b"gitdir: ", own.as_os_str().as_bytes(), b"\n"].concat();
    fs::write(path.join(".git"), link).ok()?;
    Git::discover(path).ok().filter(|git| git.root() == path)
}

/// Removes one worktree of ours, in whatever state. `git worktree prune` would take the user's stale
/// ones too. Of a foreign one, only our record goes.
pub(super) fn remove(git: &Git, path: &Path) -> Result<()> {
    let Some(own) = git_dir(git, path) else {
        return Ok(());
    };
    let files = (!is_foreign(git, path)).then_some(path);
    let mut result = Ok(());
    for folder in files
        .into_iter()
        .chain([&*own])
        .filter(|folder| folder.exists())
    {
        result = result.and(fs::remove_dir_all(folder).map_err(TasksError::io("remove", folder)));
    }
    let _ = own.parent().map(fs::remove_dir);
    result
}
