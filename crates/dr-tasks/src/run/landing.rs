//! The branch on which commits from worktrees land, one at a time.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dr_git::{Git, GitError};

use super::driver::lock;
use crate::error::Result;
use crate::tree::{Status, operation_in_progress};
use crate::{Branch, Project};

pub(super) struct Landing {
    branch: String,
    /// The branch that the user was on when the run began.
    users_branch: Option<String>,
    tip: Mutex<Tip>,
    /// Held from looking at the tip until a commit has moved it.
    pub(super) turn: tokio::sync::Mutex<()>,
    /// The checkout's hooks, if the user has set a folder for them.
    hooks: Option<PathBuf>,
}

struct Tip {
    commit: String,
    /// The branch is made by its first commit.
    exists: bool,
}

impl Landing {
    pub(super) fn new(project: &Project, branch: String, status: &Status) -> Result<Self> {
        let existing = project.resolve(&format!("refs/heads/{branch}"))?;
        let hooks = project.git.command(["config", "--path", "core.hooksPath"]);
        Ok(Self {
            branch,
            users_branch: status.branch.clone(),
            tip: Mutex::new(Tip {
                exists: existing.is_some(),
                commit: existing.or(status.head.clone()).unwrap_or_default(),
            }),
            turn: tokio::sync::Mutex::default(),
            hooks: hooks.optional_line()?.map(PathBuf::from),
        })
    }

    pub(super) fn tip(&self) -> String {
        lock(&self.tip).commit.clone()
    }

    /// Hook managers keep an ignored folder of hooks, which git would silently not find in a
    /// worktree.
    pub(super) fn missing_hooks(&self, checkout: &Git, worktree: &Path) -> Option<PathBuf> {
        let hooks = self.hooks.as_ref()?;
        (!worktree.join(hooks).exists()).then(|| checkout.root().join(hooks))
    }

    pub(super) fn advance(&self, git: &Git, commit: &str) -> Result<()> {
        let mut tip = lock(&self.tip);
        let expected = if tip.exists { &tip.commit } else { "" };
        let reference = format!("refs/heads/{}", self.branch);
        let update = git.command(["update-ref", "-m", "run-tasks: commit"]);
        update.args([&reference, commit, expected]).run()?;
        (tip.commit, tip.exists) = (commit.to_owned(), true);
        Ok(())
    }

    /// Fast-forwards the user's checkout if that is safe. `None` if nothing has landed.
    pub(super) fn finish(&self, project: &Project) -> Option<Branch> {
        let exists = lock(&self.tip).exists;
        exists.then(|| Branch {
            name: self.branch.clone(),
            not_merged: self
                .merge(project)
                .unwrap_or_else(|error| Some(error.to_string())),
        })
    }

    /// Gives the reason not to, if there is one.
    fn merge(&self, project: &Project) -> Result<Option<String>> {
        let refuse = |why: &str| Ok(Some(why.to_owned()));
        let (git, tip) = (&project.git, self.tip());
        let status = Status::of(git)?;
        if !status.changed().is_empty() || operation_in_progress(git).is_some() {
            return refuse("your checkout has uncommitted changes");
        }
        let (true, Some(head)) = (status.branch == self.users_branch, status.head) else {
            return refuse("your checkout is on another branch than when the run began");
        };
        let count = git.command(["rev-list", "--count", "--left-right"]);
        let count = count.args([&format!("{head}...{tip}"), "--"]).line()?;
        if count != format!("0\t{}", project.made_in(&format!("{head}..{tip}"))?.len()) {
            return refuse("your branch and that one no longer start from the same commit");
        }
        let merge = git.command(["-c", "maintenance.auto=false", "merge", "--quiet"]);
        let flags = ["--ff-only", "--no-squash", "--no-overwrite-ignore", &tip];
        match merge.args(flags).run() {
            Err(GitError::Failed { message, .. }) => refuse(&dr_text::one_line(&message)),
            other => Ok(other.map(|()| None)?),
        }
    }
}
