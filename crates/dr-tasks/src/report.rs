//! What a run did.

use std::fmt;

use dr_agent::{Halt, Spend, Usage};
use serde::{Deserialize, Serialize};

use crate::error::some_of;
use crate::{Task, TasksError};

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
    /// Each test command of the committed tasks, run once more on the last commit.
    pub final_tests: Vec<TestRun>,
    /// What was taken out of the tree, and where it is.
    pub saved: Vec<Saved>,
    /// Where commits made in worktrees landed.
    pub branch: Option<Branch>,
    /// What each call used.
    pub spend: Vec<Spend>,
}

impl Report {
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
    /// The generator's tries in this run: two at most.
    pub attempts: Vec<Attempt>,
    /// Its commit, from this run or an earlier one.
    pub commit: Option<String>,
    /// The ref that holds its work, if that was not committed.
    pub saved: Option<String>,
    /// The number of the task that [blocks](Status::Blocked) it.
    pub blocked_by: Option<usize>,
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
        }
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
    }
}

/// One try by the generator.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The generator's own account, if it finished.
    pub reply: Option<String>,
    /// The tools that the generator was refused.
    pub denied_tools: Vec<String>,
    /// The paths that changed.
    pub files: Vec<String>,
    /// New paths that git ignores, caches aside. The tests could use them, and no commit has them.
    #[serde(default)]
    pub ignored: Vec<String>,
    /// The evaluator's score, from 0 to 100, if it gave one.
    pub score: Option<u8>,
    /// The evaluator's report.
    pub evaluation: String,
    /// What rules out a commit, whatever the score.
    pub problems: Vec<Problem>,
}

/// Something that rules out a commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// The generator ran out of time.
    GeneratorTimedOut,
    /// The generator crashed, for this reason.
    GeneratorCrashed(String),
    /// Nothing changed.
    NoChange,
    /// The tests did not pass.
    Tests(TestRun),
    /// These paths are outside the scope, or are symlinks that lead out of it.
    OutOfScope(Vec<String>),
    /// Conflict markers were added at these places.
    ConflictMarkers(Vec<String>),
    /// Secrets were added at these places.
    Secrets(Vec<String>),
    /// These submodules hold changes that a commit here cannot take.
    Submodules(Vec<String>),
    /// A hook refused the commit, with these words.
    Hook(String),
    /// These paths clash with a commit that landed first.
    Conflict(Vec<String>),
}

impl Problem {
    /// The output of the tests or the hook, which the one-line form leaves out.
    pub fn output(&self) -> Option<&str> {
        match self {
            Self::Tests(run) => Some(&run.output),
            Self::Hook(output) => Some(output),
            _ => None,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GeneratorTimedOut => f.write_str("the generator ran out of time"),
            Self::GeneratorCrashed(why) => write!(f, "the generator crashed: {why}"),
            Self::NoChange => f.write_str("the generator changed nothing"),
            Self::Tests(run) => write!(f, "the tests failed: {run}"),
            Self::OutOfScope(paths) => write!(f, "out of scope: {}", some_of(paths)),
            Self::ConflictMarkers(at) => write!(f, "conflict markers at {}", some_of(at)),
            Self::Secrets(at) => write!(f, "a secret was added at {}", some_of(at)),
            Self::Submodules(paths) => write!(f, "edits inside the submodule {}", some_of(paths)),
            Self::Hook(_) => f.write_str("a git hook refused the commit"),
            Self::Conflict(paths) => {
                write!(f, "conflicts with an earlier commit in {}", some_of(paths))
            }
        }
    }
}

/// One run of a test command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestRun {
    /// The command.
    pub command: String,
    /// How it ended, such as `timed out`, unless it passed.
    pub failure: Option<String>,
    /// The start and the end of what it printed, without secrets.
    pub output: String,
}

impl TestRun {
    /// Whether it exited with code 0.
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }
}

impl fmt::Display for TestRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = self.failure.as_deref().unwrap_or("passed");
        write!(f, "`{}` {ending}", self.command)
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
    /// Their paths.
    pub files: Vec<String>,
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

/// Why a run ended early. Running again resumes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The interrupt was raised.
    #[error("interrupted")]
    Interrupted,
    /// The gate's composite fell to this.
    #[error("quality gate triggered (score: {0})")]
    Gate(f64),
    /// The run has started as many tasks as it may.
    #[error("a run takes at most {} tasks", crate::rules::MAX_TASKS_PER_RUN)]
    TaskLimit,
    /// The service kept refusing, or asked for too long a wait.
    #[error("{0}")]
    RateLimit(String),
    /// A spending cap was reached.
    #[error("{0}")]
    Budget(String),
    /// The user refused a call.
    #[error("{}", Halt::Declined)]
    Declined,
    /// The runtime cannot work until a person acts.
    #[error("{0}")]
    Runtime(String),
    /// An agent, a command or git could not do its part, which says nothing of the work.
    #[error("{0}")]
    Broken(String),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Interrupted => Self::Interrupted,
            Halt::RateLimited(message) => Self::RateLimit(message),
            Halt::OverBudget(message) => Self::Budget(message),
            Halt::Declined => Self::Declined,
            halt => Self::Runtime(halt.to_string()),
        }
    }
}

impl From<TasksError> for Stop {
    fn from(error: TasksError) -> Self {
        Self::Broken(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_keeps_the_cause_and_the_words_of_a_halt() {
        for (halt, kind) in [
            (Halt::RateLimited("wait".into()), "rate_limit"),
            (Halt::OverBudget("spent".into()), "budget"),
            (Halt::Unusable("no key".into()), "runtime"),
            (Halt::Declined, "declined"),
            (Halt::Interrupted, "interrupted"),
        ] {
            let stop = Stop::from(halt.clone());
            assert_eq!(stop.to_string(), halt.to_string());
            assert_eq!(serde_json::to_value(stop).unwrap()["kind"], kind);
        }
    }
}
