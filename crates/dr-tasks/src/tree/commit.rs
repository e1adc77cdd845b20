//! Committing a captured change, and moving it to a newer base.

use std::path::Path;
use std::time::Duration;

use dr_agent::Interrupt;
use dr_process::{Command, Ending};

use super::sweep::commit_tree;
use super::{Change, RepoPath, Tree, patiently};
use crate::error::{Result, TasksError, some_of};
use crate::scope::Scope;
use crate::{Problem, SavedKind, Stop, shell};

/// The trailers by which a later run knows a task's commit.
pub(crate) const ID_TRAILER: &str = "Run-Tasks-Id: ";
pub(crate) const RUN_TRAILER: &str = "Run-Tasks-Run: ";

/// The log format by which a commit that lost its trailers is known after a rebase.
pub(crate) const LIKENESS: &str = "%at %s";

/// A commit as git and the hooks made it.
pub(crate) struct Commit {
    pub(crate) id: String,
    tree: String,
    pub(crate) likeness: String,
    pub(crate) message: String,
}

pub(crate) enum Committed {
    As(Commit),
    /// With edits by a hook, which no test has seen.
    Altered(Commit),
    Refused(Problem),
}

impl Tree {
    /// Commits `change` as the user would: with their identity, settings and hooks. `hooks`
    /// stands in for a folder of hooks that a worktree lacks.
    pub(crate) async fn commit(
        &mut self,
        (change, scope): (&Change, &Scope),
        message: &str,
        hooks: Option<&Path>,
        (timeout, interrupt): (Duration, &Interrupt),
    ) -> Result<Committed, Stop> {
        self.restage()?;
        let mut command = Command::new("git").current_dir(self.git.root());
        if !self.git.root().join(".git").exists() {
            command = command.env("GIT_DIR", self.git.git_dir());
        }
        if let Some(hooks) = hooks {
            command = command.args(["-c", &format!("core.hooksPath={}", hooks.display())]);
        }
        // Background maintenance would be killed with the rest of the process group.
        let command = command
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"])
            .args(["commit", "--quiet", "--cleanup=whitespace", "--file=-"])
            .timeout(timeout);
        let output = (command.run(message.as_bytes(), interrupt).await)
            .map_err(TasksError::io("run git in", self.git.root()))?;

        // Whatever git said: a post-commit hook can fail or hang after the commit is made.
        if let Some(commit) = self.new_commit()? {
            if commit.tree == change.tree {
                return Ok(Committed::As(commit));
            }
            let problem = self.added_by_hooks(change, commit.tree.clone(), scope)?;
            return Ok(problem.map_or(Committed::Altered(commit), Committed::Refused));
        }
        let said = shell::excerpt(&output);
        match output.ending {
            Ending::Exited(1) => Ok(Committed::Refused(Problem::Hook(said))),
            Ending::Interrupted => Err(Stop::Interrupted),
            ending => Err(Stop::Broken(format!("`git commit` {ending}: {said}"))),
        }
    }

    /// Makes `commit` the base. Until then it is folded back like anyone else's.
    pub(crate) fn accept(&mut self, commit: &str) {
        (self.snapshot.head, self.staged) = (Some(commit.to_owned()), None);
    }

    /// HEAD, if it has left the snapshot's commit.
    fn new_commit(&self) -> Result<Option<Commit>> {
        let format = format!("--format=%H%n%T%n{LIKENESS}%n%B");
        let answer = match self
            .git
            .command(["log", "-1", &format, "HEAD", "--"])
            .text()
        {
            Err(_) if self.snapshot.head.is_none() => return Ok(None),
            answer => answer?,
        };
        let mut parts = answer.splitn(4, '\n').map(str::to_owned);
        let [id, tree, likeness, message] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let is_new = Some(&id) != self.snapshot.head.as_ref();
        Ok(is_new.then_some(Commit {
            id,
            tree,
            likeness,
            message,
        }))
    }

    /// A hook may reformat the change. It may not slip in what we would have refused.
    fn added_by_hooks(
        &self,
        ours: &Change,
        tree: String,
        scope: &Scope,
    ) -> Result<Option<Problem>> {
        let made = Change::between(&self.git, &self.base_tree()?, tree)?;
        let is_users = |path: &&RepoPath| {
            self.snapshot.files.contains_key(*path)
                || self.snapshot.leaves_alone(path) && !ours.paths.contains(path)
        };
        let users: Vec<_> = made.paths.iter().filter(is_users).collect();
        let problem = match made.problems(scope).first() {
            _ if !users.is_empty() => format!("it added your untracked {}", some_of(users)),
            Some(problem) => problem.to_string(),
            None => return Ok(None),
        };
        let said = format!("A hook changed the commit, which was then undone: {problem}");
        Ok(Some(Problem::Hook(said)))
    }

    /// Replays `change` on `tip`, in a worktree of ours. On a conflict the tree is left clean at
    /// `tip`, the change is saved, and the clashing paths are given.
    pub(crate) fn rebase(&mut self, change: &Change, tip: &str) -> Result<Option<Problem>> {
        let base = self.snapshot.head.as_deref();
        let work = commit_tree(&self.git, &change.tree, base, &self.keeper.subject)?;
        let reference = self.unused_reference(SavedKind::Work);
        self.record(&reference, &work, SavedKind::Work, change.files())?;

        let reset = || self.git.command(["reset", "--quiet", "--hard", tip]);
        patiently(reset)?;
        self.snapshot.head = Some(tip.to_owned());
        // The task list may be among what changed.
        self.snapshot.files = (self.snapshot).read(&self.git, self.snapshot.files.keys())?;
        let pick = ["-c", "rerere.enabled=false", "cherry-pick", "--no-commit"];
        if let Err(error) = self.git.command(pick).arg(&work).run() {
            let unmerged = ["diff", "--name-only", "-z", "--diff-filter=U"];
            let names = self.git.command(unmerged).text()?;
            let paths: Vec<_> = names.split_terminator('\0').map(str::to_owned).collect();
            patiently(reset)?;
            return if paths.is_empty() {
                Err(error.into())
            } else {
                Ok(Some(Problem::Conflict(paths)))
            };
        }
        self.git.command(["update-ref", "-d", &reference]).run()?;
        self.saved.retain(|saved| saved.reference != reference);
        Ok(None)
    }
}
