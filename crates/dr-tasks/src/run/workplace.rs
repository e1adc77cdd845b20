//! Where a task runs: the user's checkout, or a worktree of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dr_git::Git;

use super::context::{Context, lock};
use super::landing::Landing;
use super::{preflight, worktree};
use crate::error::{Result, TasksError, some_of};
use crate::guard::{CheckoutWatch, Copies, GitSettings, IgnoredFiles, Refs};
use crate::state::{Journal, RunRecord};
use crate::tree::{Keeper, RepoPath, Snapshot, Status, Tree, overlooked};
use crate::{Saved, SavedKind, Step, Stop, Task, TestRun, shell};

/// A tree that is lent to one task, from [`Workplaces::enter`] to [`Workplaces::leave`].
pub(super) struct Workplace {
    pub(super) tree: Tree,
    /// The project's folder in it.
    pub(super) folder: PathBuf,
    pub(super) journal: Journal,
    /// As they were when the task began.
    pub(super) ignored: IgnoredFiles,
    /// How many of the run's undone changes to git's settings this task knows of.
    undone_seen: usize,
}

pub(super) struct Workplaces<'a> {
    context: &'a Context<'a>,
    /// `None` when tasks run in the checkout.
    pub(super) landing: Option<Landing>,
    settings: Mutex<SettingsGuard>,
    handover: Mutex<Handover>,
}

struct SettingsGuard {
    settings: GitSettings,
    /// Every file that has been put back. Tasks that overlap share the blame for those in their time.
    undone: Vec<String>,
    /// Until a task's own code has run, what a setup installs is the user's doing.
    is_trusting: bool,
}

/// What one task hands to the next, so that nothing is looked at twice.
struct Handover {
    /// The checkout's status and the refs, if nothing has run since they were read.
    status: Option<Status>,
    refs: Option<Refs>,
    snapshot: Snapshot,
    /// Files that are the user's though no status lists them. The first task looks them up.
    guarded: Option<Vec<RepoPath>>,
    copies: Copies,
    watch: CheckoutWatch,
    /// The refs whose stash was last pinned.
    pinned_stash: Refs,
    pins: Vec<String>,
    saved: Vec<Saved>,
}

impl<'a> Workplaces<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        status: Status,
        landing: Option<Landing>,
    ) -> Result<Self> {
        let project = &context.run.project;
        let handover = Handover {
            watch: (landing.as_ref())
                .map(|_| CheckoutWatch::new(&project.git, &status))
                .unwrap_or_default(),
            status: Some(status),
            refs: None,
            snapshot: Snapshot::default(),
            guarded: None,
            copies: Copies::new(project.state.copies_folder()),
            pinned_stash: Refs::default(),
            pins: Vec::new(),
            saved: Vec::new(),
        };
        let settings = SettingsGuard {
            settings: GitSettings::record(&project.git)?,
            undone: Vec::new(),
            is_trusting: true,
        };
        Ok(Self {
            context,
            landing,
            settings: Mutex::new(settings),
            handover: Mutex::new(handover),
        })
    }

    /// Makes a place for `task`, or for the final tests, that a crash can be recovered from.
    pub(super) async fn enter(&self, task: Option<&Task>) -> Result<Workplace, Stop> {
        let run = self.context.run;
        let (project, state) = (&run.project, &run.project.state);
        let label = task.map_or("final".into(), |task| format!("task-{}", task.number));
        let subject = task.map_or("the final tests", |task| &task.name);
        let (mut journal, keeper) = (
            Journal::new(&run.name, &label, subject),
            run.keeper(&label, subject),
        );
        self.restore_settings(&keeper)?;
        self.store_settings()?;
        journal.refs = self.record_refs()?;
        let (git, snapshot) = match &self.landing {
            None => {
                journal.list = self.task_file();
                (project.git.clone(), self.snapshot_checkout()?)
            }
            Some(landing) => {
                let parent = &self.context.options.worktree_folder;
                let path = worktree::path_for(&project.git, parent, &run.name, &label)?;
                journal.worktree = Some(path.clone());
                state.keep(&journal)?;
                let prepared = self.prepare(&path, &landing.tip(), task, &keeper).await;
                prepared.inspect_err(|_| run.warn_if(self.release(&journal)))?
            }
        };
        let ignored = IgnoredFiles::list(&git, &snapshot.ignored);
        journal.snapshot = Some(snapshot.clone());
        let tree = Tree::new(git, snapshot, keeper);
        if self.landing.is_none() {
            lock(&self.handover).copies.refresh(&tree, &ignored)?;
        }
        state.keep(&journal)?;
        Ok(Workplace {
            folder: project.folder_in(&tree.git),
            undone_seen: lock(&self.settings).undone.len(),
            tree,
            journal,
            ignored,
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
        let run = self.context.run;
        // An agent may have deleted it.
        run.warn_if(run.project.state.keep(&place.journal));
        let cleaned = self.clean(&mut place, kind);
        let saved = &mut place.tree.keeper.saved;
        let work = saved.iter().find(|saved| saved.kind == SavedKind::Work);
        let work = work.map(|saved| saved.reference.clone());
        lock(&self.handover).saved.append(saved);
        cleaned?;
        self.release(&place.journal)?;
        Ok(work)
    }

    fn clean(&self, place: &mut Workplace, kind: Option<SavedKind>) -> Result<()> {
        self.restore_settings(&place.tree.keeper)?;
        self.restore_files(place)?;
        let (tree, checkout) = (&mut place.tree, &self.context.run.project.git);
        let (status, now) = match kind {
            Some(kind) => (tree.discard(kind)?, Refs::read(checkout)?),
            None => Refs::read_beside(checkout, || tree.sweep(SavedKind::Leftovers))?,
        };
        let (own, is_in_place) = (tree.snapshot.branch.as_deref(), self.landing.is_none());
        let refs =
            (place.journal.refs).protect(checkout, now, own, is_in_place, &mut tree.keeper)?;
        let mut handover = lock(&self.handover);
        if is_in_place {
            tree.warn_of_lost_ignored_files(&place.ignored.unguarded);
            (handover.status, handover.refs) = (Some(status), Some(refs));
            handover.snapshot = std::mem::take(&mut tree.snapshot);
        } else if let changed = handover.watch.changes(checkout)?
            && !changed.is_empty()
        {
            tree.keeper.warn(format!(
                "your checkout changed during \"{}\", outside its worktree: {}; if that was not you, it was an agent or a test",
                place.journal.subject,
                some_of(changed)
            ));
        }
        Ok(())
    }

    /// Runs a test command, and takes out what it leaves behind.
    pub(super) async fn test(&self, place: &mut Workplace, script: &str) -> Result<TestRun, Stop> {
        let command = self.context.command(script, &place.tree.git);
        self.distrust();
        let run = shell::run(
            "test command",
            &command,
            &place.folder,
            self.context.interrupt,
        )
        .await;
        self.restore_settings(&place.tree.keeper)?;
        let tidied = place.tree.tidy();
        let run = run?;
        tidied?;
        Ok(shell::test_run(&run))
    }

    /// Says that code which a task wrote, or a generator, is about to run.
    pub(super) fn distrust(&self) {
        lock(&self.settings).is_trusting = false;
    }

    /// Undoes changes to git's hooks and settings. Call it whenever something else has run.
    pub(super) fn restore_settings(&self, keeper: &Keeper) -> Result<()> {
        let mut guard = lock(&self.settings);
        let undone = guard.settings.restore(keeper)?;
        guard.undone.extend(undone);
        Ok(())
    }

    /// The hooks and settings that had to be put back since this was last asked for `place`.
    pub(super) fn undone_settings(&self, place: &mut Workplace) -> Result<Vec<String>> {
        self.restore_settings(&place.tree.keeper)?;
        let undone = &lock(&self.settings).undone;
        let mut names = undone[std::mem::replace(&mut place.undone_seen, undone.len())..].to_vec();
        names.sort();
        names.dedup();
        Ok(names)
    }

    pub(super) fn tracked_hooks(&self) -> Option<PathBuf> {
        lock(&self.settings).settings.tracked_hooks.clone()
    }

    /// Puts back the user's ignored and large files.
    pub(super) fn restore_files(&self, place: &Workplace) -> Result<()> {
        lock(&self.handover).copies.restore(&place.tree)
    }

    /// Says that a command of the user's is about to run in the checkout.
    pub(super) fn forget_status(&self) {
        let mut handover = lock(&self.handover);
        (handover.status, handover.refs) = (None, None);
    }

    /// Drops the run's copies of the user's things, and gives what was saved.
    pub(super) fn finish(&self) -> Vec<Saved> {
        let (run, mut handover) = (self.context.run, lock(&self.handover));
        // A journal that is still there needs them.
        if !run.project.needs_recovery() {
            for pin in handover.pins.drain(..) {
                let unpin = run.project.git.command(["update-ref", "-d", &pin]);
                run.warn_if(unpin.run().map_err(Into::into));
            }
            run.warn_if(run.project.state.end_run());
        }
        std::mem::take(&mut handover.saved)
    }

    fn store_settings(&self) -> Result<()> {
        let project = &self.context.run.project;
        project.state.set_run_record(&RunRecord {
            version: 1,
            lock: project.lock_path().to_string_lossy().into_owned().into(),
            settings: lock(&self.settings).settings.to_stored(),
        })
    }

    fn record_refs(&self) -> Result<Refs> {
        let (run, mut handover) = (self.context.run, lock(&self.handover));
        let git = &run.project.git;
        let refs = handover.refs.take().map_or_else(|| Refs::read(git), Ok)?;
        if !refs.has_same_stash(&handover.pinned_stash) {
            refs.pin_stash(git, &handover.pin(run.reference("stash")))?;
            handover.pinned_stash = refs.clone();
        }
        Ok(refs)
    }

    fn snapshot_checkout(&self) -> Result<Snapshot> {
        let (run, mut handover) = (self.context.run, lock(&self.handover));
        let git = &run.project.git;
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
            snapshot.pin(git, &handover.pin(run.reference("untracked")))?;
        }
        Ok(snapshot)
    }

    fn task_file(&self) -> Option<RepoPath> {
        RepoPath::of(self.context.list.file()?, &self.context.run.project.git)
    }

    async fn prepare(
        &self,
        path: &Path,
        base: &str,
        task: Option<&Task>,
        keeper: &Keeper,
    ) -> Result<(Git, Snapshot), Stop> {
        let Context {
            run, list, options, ..
        } = self.context;
        let add = run
            .project
            .git
            .command(["worktree", "add", "-q", "--detach"]);
        add.arg(path).arg(base).run()?;
        let git = Git::discover(path)?;
        let folder = run.project.folder_in(&git);
        fs::create_dir_all(&folder).map_err(TasksError::io("make", &folder))?;
        if let Some(script) = options.setup.as_deref().or(list.setup()) {
            self.context.step(task, Step::Setup);
            let checkout = run.project.folder_in(&run.project.git);
            let command = self
                .context
                .command(script, &git)
                .env("DR_CHECKOUT", checkout);
            let ran = shell::run("setup command", &command, &folder, self.context.interrupt).await;
            if let mut guard = lock(&self.settings)
                && guard.is_trusting
            {
                guard.settings.record_again();
            }
            self.restore_settings(keeper)?;
            self.store_settings()?;
            let ran = shell::test_run(&ran?);
            if !ran.passed() {
                let message = format!("the setup command {ran}\n{}", ran.output);
                return Err(Stop::Broken(message.trim_end().to_owned()));
            }
        }
        let mut status = Status::of(&git)?;
        if !status.changed().is_empty() || status.head.as_deref() != Some(base) {
            run.warn(format!(
                "undoing what preparing the worktree did to tracked files: {}",
                some_of(status.changed())
            ));
            git.command(["reset", "-q", "--hard", base]).run()?;
            status = Status::of(&git)?;
        }
        let task_file = self.task_file();
        let snapshot = Snapshot::take(&git, status, task_file.as_slice(), &Snapshot::default())?;
        Ok((git, snapshot))
    }

    fn release(&self, journal: &Journal) -> Result<()> {
        let run = self.context.run;
        if let Some(path) = &journal.worktree {
            run.warn_if(worktree::remove(&run.project.git, path));
        }
        run.project.state.close(journal)
    }
}

impl Handover {
    /// Notes that `reference` is to be deleted when the run ends.
    fn pin(&mut self, reference: String) -> String {
        if !self.pins.contains(&reference) {
            self.pins.push(reference.clone());
        }
        reference
    }
}
