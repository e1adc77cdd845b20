//! Clearing up after a run that died.

use dr_git::Git;

use super::Run;
use super::workplace::remove_worktree;
use crate::error::{RepositoryError, Result};
use crate::state::{Journal, Unmarked};
use crate::tree::{RUN_TRAILER, Snapshot, Status, Tree, operation_in_progress};
use crate::{Event, Saved};

impl Run {
    pub(super) fn recover(&self) -> Result<Vec<Saved>> {
        let Self { project, .. } = self;
        let mut journals = project.state.journals()?;
        // Every refusal comes before the first change.
        for journal in &mut journals {
            if journal.worktree.is_none() {
                journal.snapshot = self.where_it_died(journal)?;
            }
        }
        let mut recovered = Vec::new();
        for journal in journals {
            let git = match &journal.worktree {
                None => Some(project.git.clone()),
                Some(path) => Git::discover(path).ok().filter(|git| git.root() == path),
            };
            if let (Some(git), Some(snapshot)) = (git, journal.snapshot.clone()) {
                let keeper = self.keeper(&journal.label, &journal.subject);
                let mut tree = Tree::new(git, snapshot, keeper);
                tree.recover()?;
                for saved in tree.saved {
                    self.events.emit(&Event::Recovered(saved.clone()));
                    recovered.push(saved);
                }
            }
            if let Some(path) = &journal.worktree {
                self.warn_if(remove_worktree(&project.git, path));
            }
            project.state.close(&journal)?;
            let pin = format!("refs/run-tasks/{}/untracked", journal.run);
            project.git.command(["update-ref", "-d", &pin]).run()?;
        }
        Ok(recovered)
    }

    /// The snapshot to go back to: the journal's, moved on if the run had made its commit.
    fn where_it_died(&self, journal: &Journal) -> Result<Option<Snapshot>> {
        let git = &self.project.git;
        let Some(mut snapshot) = journal.snapshot.clone() else {
            return Ok(None);
        };
        let status = Status::of(git)?;
        let is_in_place = status.branch == snapshot.branch && operation_in_progress(git).is_none();
        if is_in_place && status.head == snapshot.head {
            return Ok(Some(snapshot));
        }
        if is_in_place && let Some(head) = status.head {
            let show = git.command(["log", "-1", "--format=%P%n%B", &head, "--"]);
            let commit = show.text()?;
            let mut lines = commit.lines();
            let is_it = |one: &Unmarked| one.commit == head && one.run == journal.run;
            if lines.next() == Some(snapshot.head.as_deref().unwrap_or_default())
                && (lines.any(|line| line.strip_prefix(RUN_TRAILER) == Some(&journal.run))
                    || self.project.state.unmarked()?.iter().any(is_it))
            {
                snapshot.head = Some(head);
                return Ok(Some(snapshot));
            }
        }
        Err(self.moved(journal, &snapshot, status.branch).into())
    }

    fn moved(&self, journal: &Journal, then: &Snapshot, branch: Option<String>) -> RepositoryError {
        let mut way_back = Vec::new();
        if let Some(operation) = operation_in_progress(&self.project.git) {
            way_back.push(format!("finish or abort `git {operation}`"));
        }
        way_back.push(match (&then.branch, &then.head) {
            (Some(was), _) if branch.as_ref() != Some(was) => format!("run `git switch {was}`"),
            (None, Some(head)) if branch.is_some() => {
                format!("run `git switch --detach {head:.12}`")
            }
            (_, Some(head)) => format!("run `git reset --soft {head:.12}`"),
            (_, None) => "run `git update-ref -d HEAD`".to_owned(),
        });
        let pin = format!("refs/run-tasks/{}/untracked", journal.run);
        RepositoryError::HeadMoved {
            task: journal.subject.clone(),
            journal: self.project.state.journal_path(&journal.label),
            way_back,
            untracked: matches!(self.project.resolve(&pin), Ok(Some(_))).then_some(pin),
        }
    }

    pub(super) fn warn_if(&self, result: Result<()>) {
        if let Err(error) = result {
            self.events.emit(&Event::warning(error.to_string()));
        }
    }
}
