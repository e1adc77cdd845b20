//! The branch on which commits from worktrees land, one at a time.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dr_git::{Git, GitError};

use super::context::{RunId, lock};
use super::recover;
use crate::error::Result;
use crate::history::marks_in;
use crate::state::Journal;
use crate::tree::{Snapshot, Status, operation_in_progress};
use crate::{Branch, Project, Stop};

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

    /// Fast-forwards the user's checkout if that is safe, and there is no `objection`. `None` if
    /// nothing has landed. The stop is for a fast-forward that broke off.
    pub(super) fn finish(
        &self,
        run: &RunId,
        objection: Option<&str>,
    ) -> Option<(Branch, Option<Stop>)> {
        if !lock(&self.tip).exists {
            return None;
        }
        let merged = objection.map_or_else(|| self.merge(run), |why| Ok(Some(why.to_owned())));
        let branch = Branch {
            name: self.branch.clone(),
            not_merged: merged.clone().unwrap_or_else(|stop| Some(stop.to_string())),
        };
        Some((branch, merged.err()))
    }

    /// Gives the reason not to, if there is one.
    fn merge(&self, run: &RunId) -> Result<Option<String>, Stop> {
        let refuse = |why: &str| Ok(Some(why.to_owned()));
        let (git, state, tip) = (&run.project.git, &run.project.state, self.tip());
        let status = Status::of(git)?;
        if !status.changed().is_empty() || operation_in_progress(git).is_some() {
            return refuse("your checkout has uncommitted changes");
        }
        let (true, Some(head)) = (status.branch == self.users_branch, &status.head) else {
            return refuse("your checkout is on another branch than when the run began");
        };
        let count = git.command(["rev-list", "--count", "--left-right"]);
        let count = count.args([&format!("{head}...{tip}"), "--"]).line()?;
        if count
            != format!(
                "0\t{}",
                marks_in(git, state, &format!("{head}..{tip}"))?.len()
            )
        {
            return refuse("your branch and that one no longer start from the same commit");
        }
        // Git writes file by file, and a full disk or a kill leaves the checkout half changed.
        let mut journal = Journal::new(&run.name, "merge", "the fast-forward");
        (journal.snapshot, journal.merging) =
            (Some(Snapshot::of_tracked(status)), Some(tip.clone()));
        state.keep(&journal)?;
        let merge = git.command(["-c", "maintenance.auto=false", "merge", "--quiet"]);
        let flags = ["--ff-only", "--no-squash", "--no-overwrite-ignore", &tip];
        let Err(error) = merge.args(flags).run() else {
            state.close(&journal)?;
            return Ok(None);
        };
        if let GitError::Failed { message, .. } = &error
            && message.contains("would be overwritten")
        {
            state.close(&journal)?;
            return refuse(&dr_text::one_line(message));
        }
        let state = match recover::undo(run, &journal) {
            Ok(saved) => {
                saved.iter().for_each(|saved| run.warn(saved.to_string()));
                "your checkout is as it was"
            }
            Err(_) => "your checkout may be half changed",
        };
        Err(Stop::Broken(format!(
            "the fast-forward broke off, and {state}; mend the cause and run again: {error}"
        )))
    }
}
