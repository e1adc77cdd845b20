//! What the checks find.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::some_of;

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
    /// The change weakens its checks, fakes its work or is plainly broken.
    Integrity(Vec<Finding>),
    /// The evaluator found these items of the contract unmet.
    UnmetItems(Vec<String>),
    /// Proof was required, and is lacking for this reason.
    NoProof(String),
    /// The patch is too large for the evaluator to be shown every file.
    TooLarge,
    /// These hooks or settings of git's were changed.
    GitSettings(Vec<String>),
    /// The change holds these entries of the user's stash.
    Stash(Vec<String>),
    /// HEAD was moved to this commit, so the change would undo or bring in other work.
    HeadMoved(String),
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
            Self::Tests(run) if run.failed_before => {
                write!(f, "the tests failed, as they did before the change: {run}")
            }
            Self::Tests(run) => write!(f, "the tests failed: {run}"),
            Self::OutOfScope(paths) => write!(f, "out of scope: {}", some_of(paths)),
            Self::ConflictMarkers(at) => write!(f, "conflict markers at {}", some_of(at)),
            Self::Secrets(at) => write!(f, "a secret was added at {}", some_of(at)),
            Self::Submodules(paths) => write!(f, "edits inside the submodule {}", some_of(paths)),
            Self::Hook(_) => f.write_str("a git hook refused the commit"),
            Self::Conflict(paths) => {
                write!(f, "conflicts with an earlier commit in {}", some_of(paths))
            }
            Self::Integrity(findings) => write!(f, "integrity: {}", some_of(findings)),
            Self::UnmetItems(items) => write!(f, "the contract is not met: {}", items.join("; ")),
            Self::NoProof(why) => write!(f, "proof is required, and {why}"),
            Self::TooLarge => f.write_str("the change is too large to be reviewed; split the task"),
            Self::GitSettings(paths) => {
                write!(
                    f,
                    "git's hooks or settings were changed: {}",
                    some_of(paths)
                )
            }
            Self::Stash(entries) => write!(f, "the change holds your stash: {}", some_of(entries)),
            Self::HeadMoved(commit) => write!(
                f,
                "HEAD was moved to {commit:.12}, so the change would undo or bring in other commits"
            ),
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
    /// Whether it failed, and fails without the change too.
    #[serde(default)]
    pub failed_before: bool,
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

/// A line that breaks one of `dr_change`'s integrity rules.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, by which `accept:` allows it.
    pub rule: String,
    /// The file and the line, as `path:line`.
    pub place: String,
    /// What is wrong there.
    pub message: String,
    /// The line, without secrets.
    pub quote: String,
    /// Why the rule exists.
    pub explanation: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} [{}]", self.place, self.message, self.rule)
    }
}
