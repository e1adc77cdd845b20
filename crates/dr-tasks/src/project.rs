use std::path::{Path, PathBuf};

use dr_git::Git;
use dr_store::Lock;

use crate::error::{RepositoryError, Result, TasksError};
use crate::history::History;
use crate::queue::Queue;
use crate::state::State;
use crate::{Options, Plan, Report, TaskList};

/// A folder in a git repository. Agents and tests run in it, and scopes are taken from it.
///
/// Its methods only read, so they work during a run.
#[derive(Debug, Clone)]
pub struct Project {
    pub(crate) git: Git,
    /// From the top of the repository.
    pub(crate) folder: String,
    pub(crate) state: State,
}

impl Project {
    /// The project at `folder`.
    ///
    /// # Errors
    ///
    /// If there is no git, or `folder` is not in a working tree.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let git = Git::discover(folder)?;
        let absolute = folder
            .canonicalize()
            .map_err(TasksError::io("find", folder))?;
        let inside = absolute.strip_prefix(git.root()).unwrap_or(Path::new(""));
        let inside = inside.to_str().ok_or(RepositoryError::FolderNotUtf8)?;
        let state = State {
            folder: git.git_dir().join("run-tasks"),
        };
        Ok(Self {
            folder: inside.to_owned(),
            git,
            state,
        })
    }

    /// A place for call logs that git never sees.
    pub fn log_folder(&self) -> PathBuf {
        self.state.folder.join("logs")
    }

    /// Whether a task is under way, or was when a run died. [`Run::begin`](crate::Run::begin)
    /// clears up after the latter.
    pub fn needs_recovery(&self) -> bool {
        !self.state.journals().is_ok_and(|open| open.is_empty())
    }

    /// What a run would do now.
    ///
    /// # Errors
    ///
    /// If the history cannot be read, or a scope leads out of the repository.
    pub fn plan(&self, list: &TaskList, options: &Options) -> Result<Plan> {
        let head = self.resolve("HEAD")?;
        let history = self.history(list, head.as_deref(), options)?;
        Ok(Plan::of(Queue::new(list, &history, &self.folder)?))
    }

    /// The report of the last run in which a generator worked.
    ///
    /// # Errors
    ///
    /// If it is damaged.
    pub fn last_run(&self) -> Result<Option<Report>> {
        self.state.last_run()
    }

    /// The report of the run that is [in progress](Report::in_progress), or else of the latest.
    ///
    /// # Errors
    ///
    /// If it is damaged.
    pub fn status(&self) -> Result<Option<Report>> {
        let is_running = Lock::holder(&self.lock_path()).is_some();
        Ok(self
            .state
            .latest_report()?
            .map(|report| match report.in_progress && !is_running {
                true => report.into_died(),
                false => report,
            }))
    }

    /// Where the latest run left its report [as Markdown](Report::to_markdown).
    pub fn report_path(&self) -> PathBuf {
        self.state.markdown_path()
    }

    /// Outside the state folder, so that the lock holds even if an agent deletes that.
    pub(crate) fn lock_path(&self) -> PathBuf {
        self.git.common_dir().join("run-tasks.lock")
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Option<String>> {
        let command = self.git.command(["rev-parse", "-q", "--verify", name]);
        Ok(command.optional_line()?)
    }

    /// The project's folder in the checkout or in a worktree.
    pub(crate) fn folder_in(&self, git: &Git) -> PathBuf {
        git.root().join(&self.folder).components().collect()
    }

    pub(crate) fn history(
        &self,
        list: &TaskList,
        head: Option<&str>,
        options: &Options,
    ) -> Result<History> {
        let mut history = History::read(&self.git, &self.state, list, head)?;
        if options.retry_failed {
            history.failures.clear();
        }
        Ok(history)
    }
}
