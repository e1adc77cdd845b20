//! Git's index, ours, and the commits made from them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dr_git::{Git, GitCommand, GitError};

use super::path::{RepoPath, separated};
use super::status::{Entry, Kind};
use crate::error::{Result, TasksError};

/// Runs a command that locks the index, which editors and shell prompts also do for a moment.
pub(super) fn patiently(command: impl Fn() -> GitCommand) -> Result<String> {
    for _ in 0..20 {
        match command().line() {
            Err(GitError::Failed { message, .. }) if message.contains("index.lock") => {
                std::thread::sleep(Duration::from_millis(100));
            }
            result => return Ok(result?),
        }
    }
    Ok(command().line()?)
}

/// Makes the index, or the one at `index`, agree with the working tree on `entries`.
pub(super) fn stage(git: &Git, index: Option<&Path>, entries: &[&Entry]) -> Result<()> {
    let (deleted, present): (Vec<&Entry>, Vec<_>) =
        entries.iter().partition(|e| e.kind == Kind::Deleted);
    for (entries, flags) in [
        (deleted, &["--force-remove"][..]),
        (present, &["--add", "--remove", "--replace"]),
    ] {
        if entries.is_empty() {
            continue;
        }
        let paths = separated(entries.iter().map(|entry| &entry.path));
        patiently(|| {
            let command = git.command(["-c", "core.safecrlf=false", "update-index"]);
            let command = command.args(flags).args(["-z", "--stdin"]);
            let command = command.stdin(paths.clone());
            (index.iter()).fold(command, |command, file| command.env("GIT_INDEX_FILE", file))
        })?;
    }
    Ok(())
}

/// Makes a commit that needs no identity, key or hook, so that saving cannot be refused.
pub(crate) fn commit_tree(
    git: &Git,
    tree: &str,
    parents: impl IntoIterator<Item = impl AsRef<str>>,
    subject: &str,
) -> Result<String> {
    let mut command = git.command(["commit-tree", "--no-gpg-sign", tree]);
    for who in ["AUTHOR", "COMMITTER"] {
        command = (command.env(format!("GIT_{who}_NAME"), "run-tasks"))
            .env(format!("GIT_{who}_EMAIL"), "run-tasks@localhost");
    }
    for parent in parents {
        command = command.args(["-p", parent.as_ref()]);
    }
    Ok(command.stdin(format!("{subject}\n")).line()?)
}

/// An index of our own, for building a tree without disturbing the real one.
pub(super) struct ScratchIndex<'a> {
    git: &'a Git,
    pub(super) path: PathBuf,
}

impl<'a> ScratchIndex<'a> {
    pub(super) fn empty(git: &'a Git) -> Self {
        let path = git.git_dir().join("run-tasks.index");
        for stale in [&path, &path.with_extension("index.lock")] {
            let _ = fs::remove_file(stale);
        }
        Self { git, path }
    }

    /// The copy keeps the time of the original, from which git tells the entries it cannot trust.
    pub(super) fn copy(git: &'a Git) -> Result<Self> {
        let index = Self::empty(git);
        let real = git.git_dir().join("index");
        if let Ok(metadata) = fs::metadata(&real) {
            let copy = || {
                fs::copy(&real, &index.path)?;
                fs::File::open(&index.path)?.set_modified(metadata.modified()?)
            };
            copy().map_err(TasksError::io("copy", &real))?;
        }
        Ok(index)
    }

    /// Adds each path, with its mode and its blob.
    pub(super) fn put<'p>(
        &self,
        files: impl IntoIterator<Item = (&'p RepoPath, u32, &'p str)>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        for (path, mode, blob) in files {
            lines.extend(format!("{mode:o} {blob}\t").bytes());
            lines.extend(separated([path]));
        }
        if !lines.is_empty() {
            let command = self.command(["update-index", "--replace", "-z", "--index-info"]);
            command.stdin(lines).run()?;
        }
        Ok(())
    }

    pub(super) fn write(&self) -> Result<String> {
        Ok(self.command(["write-tree"]).line()?)
    }

    pub(super) fn command<const N: usize>(&self, args: [&str; N]) -> GitCommand {
        self.git.command(args).env("GIT_INDEX_FILE", &self.path)
    }
}

impl Drop for ScratchIndex<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
