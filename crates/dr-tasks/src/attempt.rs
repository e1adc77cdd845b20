//! One try at a task, and what was found out about it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::problem::{Finding, Problem, TestRun};

/// One try by the generator.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Attempt {
    /// The generator's own account, if it finished.
    pub reply: Option<String>,
    /// The tools that the generator was refused.
    pub denied_tools: Vec<String>,
    /// The paths that changed.
    pub files: Vec<String>,
    /// New paths that git ignores, caches aside. The tests could use them, and no commit has them.
    pub ignored: Vec<String>,
    /// The evaluator's score, from 0 to 100, if it gave one.
    pub score: Option<u8>,
    /// The evaluator's report.
    pub evaluation: String,
    /// What rules out a commit, whatever the score.
    pub problems: Vec<Problem>,
    /// How many lines each file gained and lost.
    pub diffstat: Vec<FileStat>,
    /// The run of the task's test command, if it has one.
    pub tests: Option<TestRun>,
    /// What the changed tests prove, if the change got as far as that.
    pub proof: Option<Proof>,
    /// Findings that do not rule out a commit: the low ones, and those that `accept:` allows.
    pub allowed: Vec<Finding>,
    /// What the evaluator said of the contract's items. It may have left some out.
    pub items: Vec<ItemVerdict>,
    /// What the evaluator would have a maintainer look at.
    pub reservations: Vec<String>,
}

/// One line of a diffstat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileStat {
    /// The path, from the top of the repository.
    pub path: String,
    /// The lines added.
    pub added: usize,
    /// The lines removed.
    pub removed: usize,
}

/// What became of running a change's tests on the source as it was before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Proof {
    /// They fail there, so they test the change.
    Proved,
    /// They pass there too.
    Unproved,
    /// It could not be told, for this reason.
    CouldNotProve(String),
    /// There was nothing to try, for this reason.
    NotApplicable(String),
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved => f.write_str("the new tests fail on the old source"),
            Self::Unproved => {
                f.write_str("the new tests pass on the old source too, so they prove nothing")
            }
            Self::CouldNotProve(why) => write!(f, "could not prove the change: {why}"),
            Self::NotApplicable(why) => write!(f, "none was tried: {why}"),
        }
    }
}

/// The evaluator's word on one item of the contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemVerdict {
    /// The item's place in the contract, from 1.
    pub item: usize,
    /// Whether it is met in full.
    pub is_met: bool,
    /// The evidence or the reason, if any was given.
    pub note: String,
}
