//! Committing a captured change, and moving it to a newer base.

use dr_agent::Interrupt;
use dr_process::{Command, Ending};
use dr_store::Stamp;
use dr_text::Redactor;

use super::captured::Captured;
use super::index::{commit_tree, patiently};
use super::path::RepoPath;
use super::working::Tree;
use crate::error::{Result, TasksError};
use crate::{Problem, SavedKind, Stop, shell};

/// The log format by which a commit that lost its trailers is known after a rebase.
pub(crate) const LIKENESS: &str = "%at %s";

/// A commit as git and the hooks made it.
pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) tree: String,
    pub(crate) likeness: String,
    pub(crate) message: String,
}

pub(crate) enum Committed {
    As(Commit),
    /// A hook refused the change, with these words.
    Refused(String),
    /// A hook refused the message, with these words.
    MessageRefused(String),
}

impl Tree {
    /// Commits what was captured as the user would: with their identity, settings and hooks.
    /// `git` is the command, short of its subcommand. `after_hooks` is called before git runs again.
    pub(crate) async fn commit(
        &mut self,
        message: &str,
        git: Command,
        interrupt: &Interrupt,
        redactor: &Redactor,
        after_hooks: impl FnOnce() -> Result<()>,
    ) -> Result<Committed, Stop> {
        self.restage()?;
        let mut command = git.current_dir(self.git.root());
        if !self.git.root().join(".git").is_dir() {
            command = command.env("GIT_DIR", self.git.git_dir());
        }
        // Git writes this file once `pre-commit` has passed, for the hooks that judge the message.
        let draft = self.git.git_dir().join("COMMIT_EDITMSG");
        let old_draft = Stamp::at(&draft);
        // Background maintenance would be killed with the rest of the process group.
        let command = command
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"])
            .args(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]);
        let output = (command.run(message.as_bytes(), interrupt).await)
            .map_err(TasksError::io("run git in", self.git.root()))?;
        after_hooks()?;

        // Whatever git said: a post-commit hook can fail or hang after the commit is made.
        if let Some(commit) = self.new_commit()? {
            return Ok(Committed::As(commit));
        }
        let said = shell::excerpt(&output, redactor);
        match output.ending {
            Ending::Exited(1) if Stamp::at(&draft) == old_draft => Ok(Committed::Refused(said)),
            Ending::Exited(1) => Ok(Committed::MessageRefused(said)),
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

    /// The change that has `tree` as its result, such as a commit that a hook has altered.
    pub(crate) fn change_to(&self, tree: &str) -> Result<Captured> {
        Captured::between(&self.git, &self.base_tree()?, tree.to_owned())
    }

    /// The files of the user's own that `made` adds or alters.
    pub(crate) fn users_files_in<'a>(&self, made: &'a Captured) -> Vec<&'a RepoPath> {
        let is_users = |path: &&RepoPath| {
            self.snapshot.holds(path) || self.snapshot.leaves_alone(path) && made.adds(path)
        };
        made.paths.iter().filter(is_users).collect()
    }

    /// Replays `change` on `tip`, in a worktree of ours. On a conflict the tree is left clean at
    /// `tip`, the change is saved, and the clashing paths are given.
    pub(crate) fn rebase(&mut self, change: &Captured, tip: &str) -> Result<Option<Problem>> {
        let base = self.snapshot.head.as_deref();
        let work = commit_tree(&self.git, &change.tree, base, &self.keeper.subject)?;
        let reference = self.keeper.unused_reference(SavedKind::Work);
        self.keeper.record(
            &self.git,
            &reference,
            &work,
            SavedKind::Work,
            change.files(),
        )?;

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
        self.keeper
            .saved
            .retain(|saved| saved.reference != reference);
        Ok(None)
    }
}
