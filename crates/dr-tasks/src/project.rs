use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dr_git::Git;

use crate::error::{RepositoryError, Result, TasksError};
use crate::queue::{History, Queue};
use crate::state::State;
use crate::tree::{ID_TRAILER, LIKENESS};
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

/// What earlier runs left for this one.
#[derive(Debug, Default)]
pub(crate) struct Past {
    pub(crate) history: History,
    /// A run's branch that holds tasks of this list, and has not been merged.
    pub(crate) branch: Option<String>,
    /// Tasks whose id was committed under another name.
    pub(crate) renamed: Vec<String>,
}

/// A commit that a run made.
pub(crate) struct Made {
    id: String,
    subject: String,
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
        let past = self.past(list, head.as_deref(), options)?;
        Ok(Plan::of(Queue::new(list, &past.history, &self.folder)?))
    }

    /// The report of the last run in which a generator worked.
    ///
    /// # Errors
    ///
    /// If it is damaged.
    pub fn last_run(&self) -> Result<Option<Report>> {
        self.state.last_run()
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Option<String>> {
        let command = self.git.command(["rev-parse", "-q", "--verify", name]);
        Ok(command.optional_line()?)
    }

    /// The project's folder in the checkout or in a worktree.
    pub(crate) fn folder_in(&self, git: &Git) -> PathBuf {
        git.root().join(&self.folder).components().collect()
    }

    pub(crate) fn past(
        &self,
        list: &TaskList,
        head: Option<&str>,
        options: &Options,
    ) -> Result<Past> {
        let mut past = Past::default();
        if !options.retry_failed {
            past.history.failures.extend(self.state.failures()?);
        }
        let Some(head) = head else { return Ok(past) };
        let mut made = self.made_in(head)?;
        let flags = ["--format=%(refname:lstrip=2)", "--sort=-refname"];
        let unmerged = self.git.command(["for-each-ref"]).args(flags);
        let unmerged = unmerged.args(["--no-merged", head, "refs/heads/run-tasks/"]);
        for branch in unmerged.text()?.lines() {
            let more = self.made_in(&format!("{head}..refs/heads/{branch}"))?;
            let is_only_there = |id| more.contains_key(id) && !made.contains_key(id);
            if list.tasks().iter().any(|task| is_only_there(&task.id)) {
                past.branch = Some(branch.to_owned());
                made.extend(more);
                break;
            }
        }
        for task in list.tasks() {
            let Some(Made { id, subject }) = made.remove(&task.id) else {
                continue;
            };
            if !subject.contains(&task.name) {
                past.renamed.push(format!(
                    "task {} is skipped, as its id `{}` is that of commit {id:.7} ({subject}); if it is new work, give it a new id",
                    task.number, task.id
                ));
            }
            past.history.commits.insert(task.id.clone(), id);
        }
        Ok(past)
    }

    /// The commits in `range` that a run made, by task id. A squashed commit, in which the
    /// trailers are indented, counts for each.
    pub(crate) fn made_in(&self, range: &str) -> Result<HashMap<String, Made>> {
        let flags = ["-z", "--format=%H%n%B", "--fixed-strings", "--grep"];
        let log = self.git.command(["log"]).args(flags);
        let log = log.args([ID_TRAILER, range, "--"]).text()?;
        let mut made = self.unmarked_in(range)?;
        for entry in log.rsplit('\0') {
            let mut lines = entry.lines();
            let (Some(id), Some(subject)) = (lines.next(), lines.next()) else {
                continue;
            };
            for task in lines.filter_map(|line| line.trim().strip_prefix(ID_TRAILER)) {
                let (id, subject) = (id.to_owned(), subject.to_owned());
                made.insert(task.to_owned(), Made { id, subject });
            }
        }
        Ok(made)
    }

    fn unmarked_in(&self, range: &str) -> Result<HashMap<String, Made>> {
        let (unmarked, mut made) = (self.state.unmarked()?, HashMap::new());
        if unmarked.is_empty() {
            return Ok(made);
        }
        let by_id: HashMap<_, _> = unmarked.iter().map(|one| (&*one.commit, one)).collect();
        let mut by_likeness = HashMap::new();
        for one in &unmarked {
            // A likeness that two tasks share says nothing of either.
            (by_likeness.entry(&*one.likeness))
                .and_modify(|known| *known = None)
                .or_insert(Some(one));
        }
        let format = format!("--format=%H {LIKENESS}");
        let log = self.git.command(["log", &format, range, "--"]).text()?;
        for (id, likeness) in log.lines().filter_map(|line| line.split_once(' ')) {
            if let Some(one) = by_id
                .get(id)
                .or_else(|| by_likeness.get(likeness)?.as_ref())
            {
                let (id, subject) = (id.to_owned(), one.name.clone());
                made.insert(one.task.clone(), Made { id, subject });
            }
        }
        Ok(made)
    }
}
