//! The tree's HEAD and index, which agents and tests may move at any time.

use std::fs;

use dr_git::Git;
use dr_store::Stamp;

use super::index::patiently;
use super::keeper::Keeper;
use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::status::{Status, operation_in_progress};
use crate::error::Result;

pub(crate) struct Tree {
    pub(crate) git: Git,
    pub(crate) snapshot: Snapshot,
    pub(crate) keeper: Keeper,
    /// The tree that we last put in the index, and the files of the index and HEAD as they were.
    pub(super) staged: Option<(String, Vec<Option<Stamp>>)>,
}

impl Tree {
    pub(crate) fn new(git: Git, snapshot: Snapshot, keeper: Keeper) -> Self {
        Self {
            git,
            snapshot,
            keeper,
            staged: None,
        }
    }

    /// The status, once any repository that was made inside ours has become plain files.
    pub(crate) fn look(&self) -> Result<Status> {
        loop {
            let status = Status::of(&self.git)?;
            let mut nested = status.nested.iter();
            let Some(folder) = nested.find(|path| !self.snapshot.leaves_alone(path)) else {
                return Ok(status);
            };
            self.move_aside(&folder.join(".git"))?;
        }
    }

    /// Puts HEAD and the index back at the snapshot's commit, and gives the status then.
    pub(super) fn unstage(&mut self, status: Status) -> Result<Status> {
        self.staged = None;
        if !self.fold(&status)? && status.staged.is_empty() {
            return Ok(status);
        }
        self.fill_index(&self.base_tree()?)?;
        self.look()
    }

    /// Puts HEAD back, and the captured change in the index, if anything has written to them since.
    pub(super) fn restage(&mut self) -> Result<()> {
        if let Some((tree, stamp)) = self.staged.clone()
            && stamp != self.stamps()
        {
            self.fold(&Status::of(&self.git)?)?;
            self.fill_index(&tree)?;
            self.staged = Some((tree, self.stamps()));
        }
        Ok(())
    }

    /// Puts HEAD back without touching a file, and says whether it had moved.
    pub(super) fn fold(&self, status: &Status) -> Result<bool> {
        if let Some(operation) = operation_in_progress(&self.git) {
            self.git.command([operation, "--quit"]).output()?;
        }
        let Snapshot { head, branch, .. } = &self.snapshot;
        if (&status.head, &status.branch) == (head, branch) {
            return Ok(false);
        }
        if let Some(branch) = branch {
            let branch = format!("refs/heads/{branch}");
            self.git.command(["symbolic-ref", "HEAD", &branch]).run()?;
        }
        let update = self.git.command(["update-ref", "-m", "run-tasks: fold"]);
        match (head, branch) {
            (Some(head), Some(_)) => update.args(["HEAD", head]),
            (Some(head), None) => update.args(["--no-deref", "HEAD", head]),
            (None, _) => update.args(["-d", "HEAD"]),
        }
        .run()?;
        if let Some(moved) = status.head.as_ref().filter(|_| status.head != *head) {
            self.keeper.warn(format!(
                "HEAD had moved to {moved:.12}; it is back, and what that changed counts as the task's work"
            ));
        }
        Ok(true)
    }

    pub(super) fn fill_index(&self, tree: &str) -> Result<()> {
        patiently(|| self.git.command(["read-tree", "--reset", tree])).map(drop)
    }

    pub(super) fn base_tree(&self) -> Result<String> {
        match &self.snapshot.head {
            Some(head) => Ok(head.clone()),
            None => Ok(self.git.command(["mktree"]).line()?),
        }
    }

    /// Changes whenever the index or HEAD does, and costs no process.
    pub(super) fn stamps(&self) -> Vec<Option<Stamp>> {
        let own = ["index", "HEAD", "reftable/tables.list"].map(|f| self.git.git_dir().join(f));
        let shared = self.git.common_dir();
        let branch = self.snapshot.branch.iter().flat_map(|branch| {
            [
                shared.join("refs/heads").join(branch),
                shared.join("reftable/tables.list"),
            ]
        });
        own.into_iter().chain(branch).map(Stamp::at).collect()
    }

    /// Moves aside a folder where `path` belongs, or a file where one of its folders does.
    pub(crate) fn make_way(&self, path: &RepoPath) -> Result<()> {
        let is_folder = |path: &RepoPath| {
            let metadata = fs::symlink_metadata(path.under(&self.git));
            metadata.ok().map(|metadata| metadata.is_dir())
        };
        let mut folders = path.folders().map(RepoPath::new);
        if let Some(file) = folders.find(|folder| is_folder(folder) == Some(false)) {
            self.move_aside(&file)
        } else if is_folder(path) == Some(true) && fs::remove_dir(path.under(&self.git)).is_err() {
            self.move_aside(path)
        } else {
            Ok(())
        }
    }

    fn move_aside(&self, path: &RepoPath) -> Result<()> {
        let to = self
            .keeper
            .move_aside(&path.under(&self.git), path.as_path())?;
        self.keeper
            .warn(format!("moved {path} to {}", to.display()));
        Ok(())
    }
}
