//! Taking what has changed in a tree as a task's work, or taking it out.

use std::collections::BTreeSet;
use std::fs;

use super::captured::Captured;
use super::index::{commit_tree, patiently, stage};
use super::live;
use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::status::{Entry, Kind, Status};
use super::working::Tree;
use crate::SavedKind;
use crate::error::{Result, some_of};

impl Tree {
    /// Stages everything that changed since the snapshot, commits included, and describes it.
    /// `status` is the tree's as it stands.
    pub(crate) fn capture(&mut self, status: Status) -> Result<Captured> {
        let mut status = self.unstage(status)?;
        if self.touches_users_files(&status)? {
            status = self.sweep_where(SavedKind::Reverted, status, Snapshot::collides)?;
        }
        let entries = status.unstaged.iter();
        let ours: Vec<_> = entries.filter(|e| self.snapshot.is_ours(e)).collect();
        stage(&self.git, None, &ours)?;
        let tree = patiently(|| self.git.command(["write-tree"]))?;
        self.staged = Some((tree.clone(), self.stamps()));
        let mut captured = Captured::between(&self.git, &self.base_tree()?, tree)?;
        (captured.dirty_submodules, captured.ignored) = (status.dirty_submodules, status.ignored);
        Ok(captured)
    }

    /// The change as a hook that refused it has left its files. Whatever else the hook did is taken out.
    pub(crate) fn capture_mended(&mut self, refused: &Captured) -> Result<Captured> {
        self.restage()?;
        let status = self.look()?;
        let is_mended =
            |entry: &&Entry| entry.kind == Kind::Modified && refused.paths.contains(&entry.path);
        stage(
            &self.git,
            None,
            &Vec::from_iter(status.unstaged.iter().filter(is_mended)),
        )?;
        self.sweep(SavedKind::Leftovers)?;
        self.capture(self.look()?)
    }

    /// Makes again the change from the commit `base` to `tree`, and says whether it could. If
    /// not, nothing is touched.
    pub(crate) fn replay(&mut self, base: Option<&str>, tree: &str) -> Result<bool> {
        let base = match base {
            Some(base) => base.to_owned(),
            None => self.git.command(["mktree"]).line()?,
        };
        let flags = [
            "-r",
            "-p",
            "--binary",
            "--ignore-submodules=none",
            &base,
            tree,
        ];
        // Garbage collection may have taken the objects.
        let Ok(patch) = self.git.command(["diff-tree"]).args(flags).bytes() else {
            return Ok(false);
        };
        let apply = self.git.command(["apply", "--whitespace=nowarn"]);
        Ok(patch.is_empty() || apply.stdin(patch).output()?.status.success())
    }

    /// Makes the tree as it was at the last [`capture`](Self::capture), or else at the snapshot.
    pub(crate) fn tidy(&mut self) -> Result<()> {
        if self.staged.is_none() {
            return self.discard(SavedKind::Leftovers).map(drop);
        }
        self.restage()?;
        self.sweep(SavedKind::Leftovers).map(drop)
    }

    /// Saves everything since the snapshot and takes it out of the tree.
    pub(crate) fn discard(&mut self, kind: SavedKind) -> Result<Status> {
        let status = self.unstage(self.look()?)?;
        self.sweep_where(kind, status, |_, _| true)
    }

    /// As [`discard`](Self::discard), after a crash, when the user may have worked here since.
    ///
    /// Only the paths that `is_ours` picks are taken out.
    pub(crate) fn recover(&mut self, is_ours: impl Fn(&RepoPath) -> bool) -> Result<()> {
        let status = Status::of(&self.git)?;
        self.snapshot.left_alone.extend(status.nested);
        let is_untracked = |entry: &&Entry| entry.kind == Kind::Untracked;
        let untracked = status.unstaged.iter().filter(is_untracked);
        for path in live::being_written(&self.git, untracked.map(|entry| &entry.path)) {
            self.snapshot.files.remove(&path);
            self.snapshot.left_alone.insert(path);
        }
        let staged: BTreeSet<_> = status.staged.iter().collect();
        let is_in_between = |entry: &&Entry| staged.contains(&entry.path);
        let in_between = status.unstaged.iter().filter(is_in_between);
        let files: Vec<_> = in_between.map(|entry| entry.path.to_string()).collect();
        if !files.is_empty() {
            // These versions exist only in the index.
            let tree = patiently(|| self.git.command(["write-tree"]))?;
            let head = self.snapshot.head.as_deref();
            let commit = commit_tree(&self.git, &tree, head, &self.keeper.subject)?;
            let reference = format!("{}-staged", self.keeper.reference);
            self.keeper
                .record(&self.git, &reference, &commit, SavedKind::Recovered, files)?;
        }
        let status = self.unstage(self.look()?)?;
        let swept = self.sweep_where(SavedKind::Recovered, status, |_, path| is_ours(path));
        swept.map(drop)
    }

    /// Saves and removes whatever is neither in the index nor in the snapshot.
    pub(crate) fn sweep(&mut self, kind: SavedKind) -> Result<Status> {
        let status = self.look()?;
        self.sweep_where(kind, status, |_, _| true)
    }

    /// Git cannot bring back an ignored file, so the user should at least know that one is gone.
    pub(crate) fn warn_of_lost_ignored_files(&self, nested: &[RepoPath]) {
        let is_gone = |path: &&RepoPath| fs::symlink_metadata(path.under(&self.git)).is_err();
        let watched = self.snapshot.left_alone.iter().chain(nested);
        let gone: Vec<_> = watched.filter(is_gone).collect();
        if !gone.is_empty() {
            self.keeper.warn(format!(
                "ignored files or nested repositories were deleted, and no copy was kept: {}",
                some_of(gone)
            ));
        }
    }
}
