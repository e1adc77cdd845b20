//! What a run did.

use std::fmt;

use dr_agent::{Spend, Usage};
use serde::{Deserialize, Serialize};

use crate::error::some_of;
use crate::{Attempt, Stop, Task, TestRun};

/// The outcome of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format: 1.
    pub version: u32,
    /// The run's name, as in its refs and its branch.
    pub run: String,
    /// Every task, in the order it was written.
    pub tasks: Vec<TaskReport>,
    /// Why the run ended early, if it did.
    pub stop: Option<Stop>,
    /// The list's `final_tests`, and each test command of the committed tasks, on the last commit.
    pub final_tests: Vec<TestRun>,
    /// What was taken out of the tree, and where it is.
    pub saved: Vec<Saved>,
    /// Where commits made in worktrees landed.
    pub branch: Option<Branch>,
    /// What each call used.
    pub spend: Vec<Spend>,
    /// The commit that the tasks' commits were made on top of.
    #[serde(default)]
    pub base: Option<String>,
    /// What deserves a look, and changed no result.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Whether the run is still going. Then `tasks` holds only those that it planned.
    #[serde(default)]
    pub in_progress: bool,
}

impl Report {
    pub(crate) fn new(run: &str) -> Self {
        Self {
            version: 1,
            run: run.to_owned(),
            tasks: Vec::new(),
            stop: None,
            final_tests: Vec::new(),
            saved: Vec::new(),
            branch: None,
            spend: Vec::new(),
            base: None,
            warnings: Vec::new(),
            in_progress: false,
        }
    }

    /// What the report of a run in progress means once that run is known to be dead.
    pub(crate) fn into_died(mut self) -> Self {
        for task in self
            .tasks
            .iter_mut()
            .filter(|task| task.status == Status::Running)
        {
            (task.status, task.step) = (Status::Stopped, None);
        }
        let stop = Stop::Broken("the run died; running again resumes".to_owned());
        (self.stop, self.in_progress) = (Some(stop), false);
        self
    }

    /// The shell command that has dr-verify review all of the commits as one change.
    pub fn verify_command(&self) -> Option<String> {
        let is_since_base =
            |task: &TaskReport| task.commit.is_some() && task.last_attempt().is_some();
        let has_commits = self.branch.is_some() || self.tasks.iter().any(is_since_base);
        let base = self.base.as_ref().filter(|_| has_commits)?;
        let unmerged = self.branch.as_ref().filter(|b| b.not_merged.is_some());
        let switch = unmerged.map(|branch| format!("git switch {} && ", branch.name));
        Some(format!(
            "{}dr-verify --base {base:.12}",
            switch.unwrap_or_default()
        ))
    }

    /// How many tasks are committed, by this run or an earlier one.
    pub fn completed(&self) -> usize {
        self.count(|task| task.commit.is_some())
    }

    /// How many commits this run made.
    pub fn commits(&self) -> usize {
        self.count(|task| task.status == Status::Committed)
    }

    /// How many tasks used their retry.
    pub fn retries(&self) -> usize {
        self.count(|task| task.attempts.len() > 1)
    }

    /// What all calls used.
    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.spend.iter().for_each(|spend| total += spend.usage);
        total
    }

    /// Whether the run reached its end with every task committed and the final tests passing.
    pub fn is_success(&self) -> bool {
        self.stop.is_none()
            && self.completed() == self.tasks.len()
            && self.final_tests.iter().all(TestRun::passed)
    }

    fn count(&self, counts: impl Fn(&TaskReport) -> bool) -> usize {
        self.tasks.iter().filter(|task| counts(task)).count()
    }
}

/// What became of one task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaskReport {
    /// The task.
    #[serde(flatten)]
    pub task: Task,
    /// Where it stands.
    pub status: Status,
    /// The checklist that it was held to.
    pub contract: Vec<String>,
    /// The generator's tries that this run made or took up again: two at most.
    pub attempts: Vec<Attempt>,
    /// Its commit, from this run or an earlier one.
    pub commit: Option<String>,
    /// The ref that holds its work, if that was not committed.
    pub saved: Option<String>,
    /// The number of the task that [blocks](Status::Blocked) it.
    pub blocked_by: Option<usize>,
    /// Its last attempt in the earlier run that settled it, if that run's report was at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Box<Attempt>>,
    /// What its calls used: in this run, or else in the one that settled it.
    #[serde(default)]
    pub usage: Usage,
    /// What it is doing, while it is [running](Status::Running).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
}

impl TaskReport {
    pub(crate) fn new(task: &Task, status: Status) -> Self {
        Self {
            task: task.clone(),
            status,
            contract: Vec::new(),
            attempts: Vec::new(),
            commit: None,
            saved: None,
            blocked_by: None,
            earlier: None,
            usage: Usage::default(),
            step: None,
        }
    }

    /// The attempt that settled it, in this run or an earlier one.
    pub fn last_attempt(&self) -> Option<&Attempt> {
        self.attempts.last().or(self.earlier.as_deref())
    }

    /// The last attempt's score.
    pub fn score(&self) -> Option<u8> {
        self.attempts.last()?.score
    }
}

dr_words::words! {
    /// Where a task stands.
    #[non_exhaustive]
    Status {
        /// This run committed it.
        Committed = "committed",
        /// Its work fell short.
        Rejected = "rejected",
        /// Its work passed, and clashes with a commit that landed first.
        Conflict = "conflict",
        /// The run stopped while it was under way. It is still open.
        Stopped = "stopped",
        /// It depends on a task that failed.
        Blocked = "blocked",
        /// An earlier run committed it.
        AlreadyCommitted = "already_committed",
        /// It failed in an earlier run.
        FailedEarlier = "failed_earlier",
        /// It is still open.
        NotRun = "not_run",
        /// It is under way. Only the report of a run in progress has this.
        Running = "running",
        /// Its tests fail with and without its work, as an earlier task's did. It is still open.
        SetAside = "set_aside",
    }
}

dr_words::words! {
    /// A part of a task.
    #[non_exhaustive]
    Step {
        /// The setup command prepares a worktree.
        Setup = "setup",
        /// An agent writes the checklist.
        Contract = "contract",
        /// An agent does the work.
        Generator = "generator",
        /// The test command runs.
        Tests = "tests",
        /// An agent grades the work.
        Evaluator = "evaluator",
        /// Git commits, and the user's hooks run.
        Commit = "commit",
    }
}

/// Files that were taken out of the tree, and kept in a commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Saved {
    /// The ref, under `refs/run-tasks/`.
    pub reference: String,
    /// What the files are.
    pub kind: SavedKind,
    /// Their paths, or the name of what was [displaced](SavedKind::Displaced).
    pub files: Vec<String>,
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            SavedKind::Work => "Not committed",
            SavedKind::Leftovers => "Left by tests or hooks, and taken out",
            SavedKind::Reverted => "Edits to your own files, which were undone",
            SavedKind::Recovered => "Changed since a run died, and taken out",
            SavedKind::Displaced => "No longer where it was",
        };
        write!(
            f,
            "{what}: {}. Saved in {}",
            some_of(&self.files),
            self.reference
        )
    }
}

dr_words::words! {
    /// Why files were [`Saved`].
    #[non_exhaustive]
    SavedKind {
        /// A task's work, which was not committed.
        Work = "work",
        /// What appeared while tests, hooks or the evaluator ran.
        Leftovers = "leftovers",
        /// Edits to the user's untracked files or the task file, which were put back as they were.
        Reverted = "reverted",
        /// What a run that died had left.
        Recovered = "recovered",
        /// An entry that left the stash, a commit that a branch or tag no longer leads to, or the
        /// earlier version of an untracked file.
        Displaced = "displaced",
    }
}

/// The branch on which commits made in worktrees land.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Branch {
    /// Its name: `run-tasks/` and a run's name.
    pub name: String,
    /// Why the user's checkout was not fast-forwarded to it, unless it was.
    pub not_merged: Option<String>,
}
