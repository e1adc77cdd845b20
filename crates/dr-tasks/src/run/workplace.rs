//! Where a task runs: the user's checkout, or a worktree of its own.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use dr_git::Git;
use dr_process::Command;

use super::driver::{Driver, lock};
use super::preflight;
use crate::error::{Result, TasksError, some_of};
use crate::state::{Journal, VERSION};
use crate::tree::{RepoPath, Snapshot, Status, Tree, overlooked};
use crate::{Event, SavedKind, Step, Stop, Task, TestRun, shell};

const WORKTREE_PREFIX: &str = "run-tasks-";

pub(super) struct Workplace {
    pub(super) tree: Tree,
    /// The project's folder in it.
    pub(super) folder: PathBuf,
    pub(super) journal: Journal,
}

/// What one task in the checkout hands to the next, so that no file is looked at twice.
#[derive(Default)]
pub(super) struct Handover {
    /// The status, if nothing has run since it was taken.
    pub(super) status: Option<Status>,
    snapshot: Snapshot,
    /// Files that are the user's though no status lists them. The first task looks them up.
    guarded: Option<Vec<RepoPath>>,
    pub(super) is_pinned: bool,
}

impl Driver<'_> {
    /// Makes a place for `task`, or for the final tests, that a crash can be recovered from.
    pub(super) async fn enter(&self, task: Option<&Task>) -> Result<Workplace, Stop> {
        let mut journal = Journal {
            version: VERSION,
            run: self.run.name.clone(),
            label: task.map_or("final".into(), |task| format!("task-{}", task.number)),
            subject: task.map_or("the final tests", |task| &task.name).to_owned(),
            worktree: None,
            snapshot: None,
        };
        let project = &self.run.project;
        let (git, snapshot) = match &self.landing {
            None => (project.git.clone(), self.snapshot_checkout()?),
            Some(landing) => {
                let path = self.worktree_path(&journal.label)?;
                journal.worktree = Some(path.clone());
                project.state.keep(&journal)?;
                let prepared = self.prepare(&path, &landing.tip(), task).await;
                prepared.inspect_err(|_| self.run.warn_if(self.release(&journal)))?
            }
        };
        journal.snapshot = Some(snapshot.clone());
        project.state.keep(&journal)?;
        let keeper = self.run.keeper(&journal.label, &journal.subject);
        Ok(Workplace {
            folder: project.folder_in(&git),
            tree: Tree::new(git, snapshot, keeper),
            journal,
        })
    }

    /// Leaves the place clean. What is not committed is saved as `kind`, and its ref given.
    ///
    /// After an error the journal stays, and the next run tries again.
    pub(super) fn leave(
        &self,
        mut place: Workplace,
        kind: Option<SavedKind>,
    ) -> Result<Option<String>> {
        // An agent may have deleted it.
        self.run
            .warn_if(self.run.project.state.keep(&place.journal));
        let swept = match kind {
            Some(kind) => place.tree.discard(kind),
            None => place.tree.sweep(SavedKind::Leftovers),
        };
        let is_work = |saved: &&crate::Saved| saved.kind == SavedKind::Work;
        let work = place.tree.saved.iter().find(is_work);
        let work = work.map(|saved| saved.reference.clone());
        lock(&self.saved).append(&mut place.tree.saved);
        let status = swept?;
        if self.landing.is_none() {
            place.tree.warn_of_lost_ignored_files();
            let mut handover = lock(&self.handover);
            (handover.status, handover.snapshot) = (Some(status), place.tree.snapshot);
        }
        self.release(&place.journal)?;
        Ok(work)
    }

    /// Runs a test command, and takes out what it leaves behind.
    pub(super) async fn test(&self, place: &mut Workplace, script: &str) -> Result<TestRun, Stop> {
        let command = self.command(script, &place.folder);
        let output = shell::run("test command", script, command, self.interrupt()).await;
        let tidied = place.tree.tidy();
        let output = output?;
        tidied?;
        Ok(shell::test_run(script, &output))
    }

    pub(super) fn command(&self, script: &str, folder: &Path) -> Command {
        // A change can remove the last file of the project's folder, and the folder with it.
        let _ = fs::create_dir_all(folder);
        let command = Command::shell(script).current_dir(folder);
        command.timeout(self.options.command_timeout)
    }

    fn snapshot_checkout(&self) -> Result<Snapshot> {
        let git = &self.run.project.git;
        let mut handover = lock(&self.handover);
        let status = handover.status.take().map_or_else(|| Status::of(git), Ok)?;
        preflight::check_checkout(git, &status)?;
        let guarded = match handover.guarded.take() {
            Some(guarded) => guarded,
            None => overlooked(git)?
                .into_iter()
                .chain(self.task_file())
                .collect(),
        };
        let snapshot = Snapshot::take(git, status, &guarded, &handover.snapshot)?;
        handover.guarded = Some(guarded);
        if !snapshot.has_same_files(&handover.snapshot) {
            snapshot.pin(git, &self.run.reference("untracked"))?;
            handover.is_pinned = true;
        }
        Ok(snapshot)
    }

    fn task_file(&self) -> Option<RepoPath> {
        RepoPath::of(self.list.file()?, &self.run.project.git)
    }

    /// Outside the repository, where tools would find the checkout's packages and settings, and
    /// outside `.git`, where agents refuse to write.
    fn worktree_path(&self, label: &str) -> Result<PathBuf> {
        let parent = &self.options.worktree_folder;
        let make = || {
            let mut private = fs::DirBuilder::new();
            private.recursive(true).mode(0o700).create(parent)?;
            parent.canonicalize()
        };
        let repository = self.run.project.git.git_dir().as_os_str();
        let repository = dr_store::digest(repository.as_encoded_bytes());
        let name = format!("{WORKTREE_PREFIX}{repository:.8}-{}-{label}", self.run.name);
        Ok(make().map_err(TasksError::io("make", parent))?.join(name))
    }

    async fn prepare(
        &self,
        path: &Path,
        base: &str,
        task: Option<&Task>,
    ) -> Result<(Git, Snapshot), Stop> {
        let project = &self.run.project;
        let add = project.git.command(["worktree", "add", "-q", "--detach"]);
        add.arg(path).arg(base).run().map_err(TasksError::from)?;
        let git = Git::discover(path).map_err(TasksError::from)?;
        let folder = project.folder_in(&git);
        fs::create_dir_all(&folder).map_err(TasksError::io("make", &folder))?;
        if let Some(script) = self.options.setup.as_deref().or(self.list.setup()) {
            self.step(task, Step::Setup);
            let command = self.command(script, &folder);
            let command = command.env("DR_CHECKOUT", project.folder_in(&project.git));
            let output = shell::run("setup command", script, command, self.interrupt()).await?;
            shell::require_success("setup command", script, &output)?;
        }
        let mut status = Status::of(&git)?;
        if !status.changed().is_empty() || status.head.as_deref() != Some(base) {
            self.run.events.emit(&Event::warning(format!(
                "undoing what preparing the worktree did to tracked files: {}",
                some_of(status.changed())
            )));
            let reset = git.command(["reset", "-q", "--hard", base]);
            reset.run().map_err(TasksError::from)?;
            status = Status::of(&git)?;
        }
        let task_file = self.task_file();
        let snapshot = Snapshot::take(&git, status, task_file.as_slice(), &Snapshot::default())?;
        Ok((git, snapshot))
    }

    fn release(&self, journal: &Journal) -> Result<()> {
        let project = &self.run.project;
        if let Some(path) = &journal.worktree {
            self.run.warn_if(remove_worktree(&project.git, path));
        }
        project.state.close(journal)
    }
}

/// Removes one worktree of ours. `git worktree prune` would take the user's stale ones too.
pub(super) fn remove_worktree(git: &Git, path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default();
    if !name.to_string_lossy().starts_with(WORKTREE_PREFIX) {
        return Ok(());
    }
    let remove = || git.command(["worktree", "remove", "-f", "-f"]).arg(path);
    if remove().run().is_err() && git.common_dir().join("worktrees").join(name).exists() {
        // Git will not remove one whose `.git` file is gone, but forgets one that is not there.
        let _ = fs::remove_dir_all(path);
        remove().run()?;
    }
    Ok(())
}
