//! A working tree in which a task is under way.
//!
//! Two rules keep the user's work safe. What was untracked or ignored when the task began is
//! never staged. And nothing is removed or overwritten until it is in a commit under
//! `refs/run-tasks/`: [`Tree::sweep`] is the only code that takes anything out.

mod change;
mod commit;
mod live;
mod patch;
mod path;
mod snapshot;
mod status;
mod sweep;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dr_agent::EventSink;
use dr_git::{Git, GitCommand, GitError};
use dr_store::Stamp;

pub(crate) use self::change::Change;
pub(crate) use self::commit::{Commit, Committed, ID_TRAILER, LIKENESS, RUN_TRAILER};
pub(crate) use self::path::RepoPath;
pub(crate) use self::snapshot::Snapshot;
pub(crate) use self::status::{Status, operation_in_progress, overlooked};
use crate::error::{Result, TasksError, some_of};
use crate::{Event, Saved, SavedKind};

/// Where a [`Tree`] puts what it saves, and whom it tells.
#[derive(Clone)]
pub(crate) struct Keeper {
    /// The start of each ref's name, such as `refs/run-tasks/RUN/task-3`.
    pub(crate) reference: String,
    /// The subject of each saved commit.
    pub(crate) subject: String,
    /// A folder for what no commit can hold.
    pub(crate) folder: PathBuf,
    pub(crate) events: Arc<dyn EventSink<Event>>,
}

pub(crate) struct Tree {
    pub(crate) git: Git,
    pub(crate) snapshot: Snapshot,
    pub(crate) saved: Vec<Saved>,
    keeper: Keeper,
    /// The tree that we last put in the index, and the files of the index and HEAD as they were.
    staged: Option<(String, Vec<Option<Stamp>>)>,
}

impl Tree {
    pub(crate) fn new(git: Git, snapshot: Snapshot, keeper: Keeper) -> Self {
        Self {
            git,
            snapshot,
            saved: Vec::new(),
            keeper,
            staged: None,
        }
    }

    /// Stages everything that changed since the snapshot, commits included, and describes it.
    pub(crate) fn capture(&mut self) -> Result<Change> {
        let mut status = self.look_unstaged()?;
        if self.touches_users_files(&status)? {
            status = self.sweep_where(SavedKind::Reverted, status, Snapshot::collides)?;
        }
        let entries = status.unstaged.iter();
        let ours: Vec<_> = entries.filter(|e| self.snapshot.is_ours(e)).collect();
        sweep::stage(&self.git, None, &ours)?;
        let tree = patiently(|| self.git.command(["write-tree"]))?;
        self.staged = Some((tree.clone(), self.stamps()));
        let mut change = Change::between(&self.git, &self.base_tree()?, tree)?;
        change.dirty_submodules = status.dirty_submodules;
        let is_new = |path: &&RepoPath| {
            !self.snapshot.leaves_alone(path) && !is_cache(&path.under(&self.git))
        };
        let ignored = status.ignored.iter().filter(is_new);
        change.ignored = ignored.map(RepoPath::to_string).collect();
        Ok(change)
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
        let status = self.look_unstaged()?;
        self.sweep_where(kind, status, |_, _| true)
    }

    /// As [`discard`](Self::discard), after a crash, when the user may have worked here since.
    pub(crate) fn recover(&mut self) -> Result<()> {
        let status = Status::of(&self.git)?;
        self.snapshot.left_alone.extend(status.nested);
        let is_untracked = |entry: &&status::Entry| entry.kind == status::Kind::Untracked;
        let untracked = status.unstaged.iter().filter(is_untracked);
        for path in live::being_written(&self.git, untracked.map(|entry| &entry.path)) {
            self.snapshot.files.remove(&path);
            self.snapshot.left_alone.insert(path);
        }
        let staged: BTreeSet<_> = status.staged.iter().collect();
        let is_in_between = |entry: &&status::Entry| staged.contains(&entry.path);
        let in_between = status.unstaged.iter().filter(is_in_between);
        let files: Vec<_> = in_between.map(|entry| entry.path.to_string()).collect();
        if !files.is_empty() {
            // These versions exist only in the index.
            let tree = patiently(|| self.git.command(["write-tree"]))?;
            let head = self.snapshot.head.as_deref();
            let commit = sweep::commit_tree(&self.git, &tree, head, &self.keeper.subject)?;
            let reference = format!("{}-staged", self.keeper.reference);
            self.record(&reference, &commit, SavedKind::Recovered, files)?;
        }
        self.discard(SavedKind::Recovered).map(drop)
    }

    /// Saves and removes whatever is neither in the index nor in the snapshot.
    pub(crate) fn sweep(&mut self, kind: SavedKind) -> Result<Status> {
        let status = self.look()?;
        self.sweep_where(kind, status, |_, _| true)
    }

    /// Git cannot bring back an ignored file, so the user should at least know that one is gone.
    pub(crate) fn warn_of_lost_ignored_files(&self) {
        let is_gone = |path: &&RepoPath| fs::symlink_metadata(path.under(&self.git)).is_err();
        let gone: Vec<_> = self.snapshot.left_alone.iter().filter(is_gone).collect();
        if !gone.is_empty() {
            self.warn(format!(
                "ignored files or nested repositories were deleted, and no snapshot holds them: {}",
                some_of(gone)
            ));
        }
    }

    /// The status, once any repository that was made inside ours has become plain files.
    fn look(&self) -> Result<Status> {
        loop {
            let status = Status::of(&self.git)?;
            let mut nested = status.nested.iter();
            let Some(folder) = nested.find(|path| !self.snapshot.leaves_alone(path)) else {
                return Ok(status);
            };
            self.move_aside(&folder.join(".git"))?;
        }
    }

    /// The status, with HEAD and the index back at the snapshot's commit.
    fn look_unstaged(&mut self) -> Result<Status> {
        self.staged = None;
        let status = self.look()?;
        if !self.fold(&status)? && status.staged.is_empty() {
            return Ok(status);
        }
        self.fill_index(&self.base_tree()?)?;
        self.look()
    }

    /// Puts HEAD back, and the captured change in the index, if anything has written to them since.
    fn restage(&mut self) -> Result<()> {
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
    fn fold(&self, status: &Status) -> Result<bool> {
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
            self.warn(format!(
                "HEAD had moved to {moved:.12}; it is back, and what that changed counts as the task's work"
            ));
        }
        Ok(true)
    }

    fn fill_index(&self, tree: &str) -> Result<()> {
        patiently(|| self.git.command(["read-tree", "--reset", tree])).map(drop)
    }

    fn base_tree(&self) -> Result<String> {
        match &self.snapshot.head {
            Some(head) => Ok(head.clone()),
            None => Ok(self.git.command(["mktree"]).line()?),
        }
    }

    /// Changes whenever the index or HEAD does, and costs no process.
    fn stamps(&self) -> Vec<Option<Stamp>> {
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

    fn move_aside(&self, path: &RepoPath) -> Result<()> {
        let from = path.under(&self.git);
        let mut places = (1..).map(|n| self.keeper.folder.join(n.to_string()));
        let place = places.find(|place| !place.exists()).unwrap_or_default();
        let to = place.join(path.as_path());
        (to.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::rename(&from, &to))
            .map_err(TasksError::io("move aside", &from))?;
        self.warn(format!("moved {path} to {}", to.display()));
        Ok(())
    }

    fn warn(&self, message: String) {
        self.keeper.events.emit(&Event::warning(message));
    }
}

/// Whether an ignored path is one that tools make again when it is missing.
fn is_cache(path: &Path) -> bool {
    let is_named = ["__pycache__", "node_modules"]
        .iter()
        .any(|name| path.ends_with(name));
    let is_tagged = |folder: &Path| {
        ["CACHEDIR.TAG", "pyvenv.cfg"]
            .iter()
            .any(|tag| folder.join(tag).exists())
    };
    // A cache may ignore its own contents, and then shows only as those.
    is_named || path.ancestors().take(2).any(is_tagged)
}

/// Runs a command that locks the index, which editors and shell prompts also do for a moment.
fn patiently(command: impl Fn() -> GitCommand) -> Result<String> {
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
