//! What to verify, and how.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use dr_words::words;
use serde::{Deserialize, Serialize};

words! {
    /// How far the work has got, which decides what is checked.
    #[non_exhaustive]
    Stage {
        /// The requirements are written.
        Prd = "prd",
        /// The plan is written.
        Plan = "plan",
        /// The change is made.
        Do = "do",
        /// Whichever of these exist.
        All = "all",
    }
}

words! {
    /// A check of the floor.
    #[non_exhaustive]
    Check {
        /// Each criterion names a way to verify it.
        AcCoverage = "ac_coverage_grep",
        /// Ids are declared once, and links join requirements, criteria and plan steps.
        SpecGraph = "spec_graph",
        /// The plan's paths exist, and match the files changed.
        FileTouched = "file_touched_audit",
        /// The change does not weaken its checks, fake its work or plainly break something.
        Integrity = "integrity",
        /// Tests changed with the source, and pass.
        TestPresence = "test_presence_parse",
        /// Shell scripts pass shellcheck.
        Shellcheck = "shellcheck",
    }
}

words! {
    /// A peer reviewer that may be asked for.
    #[non_exhaustive]
    Provider {
        /// Claude Sonnet.
        Sonnet = "sonnet",
        /// Claude Haiku.
        Haiku = "haiku",
        /// Claude Opus, which is taken to be the author's own model.
        Opus = "opus",
        /// No peer review.
        None = "none",
    }
}

impl Stage {
    pub(crate) fn has_change(self) -> bool {
        matches!(self, Self::Do | Self::All)
    }

    pub(crate) fn checks(self) -> &'static [Check] {
        use Check::{AcCoverage, FileTouched, Integrity, Shellcheck, SpecGraph, TestPresence};
        match self {
            Self::Prd => &[AcCoverage],
            Self::Plan => &[AcCoverage, SpecGraph, FileTouched],
            Self::Do => &[FileTouched, Integrity, TestPresence, Shellcheck],
            Self::All => &[
                AcCoverage,
                SpecGraph,
                FileTouched,
                Integrity,
                TestPresence,
                Shellcheck,
            ],
        }
    }
}

/// A task's id, such as `AUTH-12`. It is safe to use in a file name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct TaskId(String);

/// Text that is not a [`TaskId`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a task id: use letters, digits, `-`, `_` and `.`, as in AUTH-12")]
pub struct ParseTaskIdError(String);

impl TaskId {
    /// The id as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for TaskId {
    type Err = ParseTaskIdError;

    fn from_str(id: &str) -> Result<Self, ParseTaskIdError> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if id.starts_with(char::is_alphanumeric) && id.chars().all(is_plain) && id.len() <= 128 {
            return Ok(Self(id.to_owned()));
        }
        Err(ParseTaskIdError(id.to_owned()))
    }
}

impl TryFrom<String> for TaskId {
    type Error = ParseTaskIdError;

    fn try_from(id: String) -> Result<Self, ParseTaskIdError> {
        id.parse()
    }
}

/// Which change is reviewed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// Everything since the base, with uncommitted and untracked files.
    #[default]
    WorkTree,
    /// What is staged: since the last commit, or since the base if one is named.
    Staged,
    /// This commit: since its first parent, or since the base if one is named.
    Commit(String),
}

/// How to verify. Start from [`Options::default`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Which checks apply. By default, all.
    pub stage: Stage,
    /// The PRD, in place of the task's own.
    pub prd: Option<PathBuf>,
    /// The plan, in place of the task's own.
    pub plan: Option<PathBuf>,
    /// A folder of spec-kit, Kiro or OpenSpec, whose documents stand in for the task's own.
    pub spec: Option<PathBuf>,
    /// A text that says what the change is for, such as a pull request's or an issue's.
    pub intent: Option<PathBuf>,
    /// Which change is reviewed. By default, the working tree's.
    pub subject: Subject,
    /// The revision whose merge base the change starts from, in place of the default branch.
    /// If this is set, waivers, the config and shellcheck's settings are read from it.
    pub base: Option<String>,
    /// Whether having nothing to examine is a pass. By default it is incomplete.
    pub allow_empty: bool,
    /// A shell command that runs the tests, in the project's root.
    pub test_command: Option<String>,
    /// How long the tests may take. By default, 30 minutes.
    pub test_timeout: Duration,
    /// Whether to undo each hunk of the source in turn, to find those that no test notices.
    pub probe_hunks: bool,
    /// Checks to leave out.
    pub skip: BTreeSet<Check>,
    /// The shellcheck program. By default, the one on the `PATH`.
    pub shellcheck: PathBuf,
    /// Where shellcheck's results are kept between runs. By default, nowhere.
    pub cache_folder: Option<PathBuf>,
    /// The peer reviewer, in place of what the config files say.
    pub peer_provider: Option<Provider>,
    /// The user's config file. By default, none is read.
    pub user_config: Option<PathBuf>,
    /// The most rounds of review. By default, one.
    pub max_iterations: u32,
    /// The most parts in which a large change is reviewed. By default, 10.
    pub max_parts: usize,
    /// How long each call to a reviewer may take. By default, 10 minutes.
    pub review_timeout: Duration,
    /// Whether to write the audit file. By default, it is written.
    pub audit: bool,
}

impl Options {
    pub(crate) fn names_a_revision(&self) -> bool {
        self.base.is_some() || self.subject != Subject::WorkTree
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            stage: Stage::All,
            prd: None,
            plan: None,
            spec: None,
            intent: None,
            subject: Subject::default(),
            base: None,
            allow_empty: false,
            test_command: None,
            test_timeout: Duration::from_secs(30 * 60),
            probe_hunks: false,
            skip: BTreeSet::new(),
            shellcheck: "shellcheck".into(),
            cache_folder: None,
            peer_provider: None,
            user_config: None,
            max_iterations: 1,
            max_parts: 10,
            review_timeout: Duration::from_secs(10 * 60),
            audit: true,
        }
    }
}
