use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::SubjectTemplate;

/// How a run goes. Start from [`Options::default`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Run each task in a git worktree, and leave the user's edits and index alone.
    pub worktree: bool,
    /// How many tasks may run at once. More than one implies worktrees.
    pub jobs: NonZeroUsize,
    /// Where worktrees are made. By default, the system's temporary folder.
    pub worktree_folder: PathBuf,
    /// A shell command that prepares a worktree, in place of the task list's.
    pub setup: Option<String>,
    /// Run the tasks that failed in an earlier run too.
    pub retry_failed: bool,
    /// A shell command whose last line is the gate's composite.
    pub gate_command: Option<String>,
    /// How long one agent may work: 30 minutes by default.
    pub agent_timeout: Duration,
    /// How long tests, setup, hooks and the gate command may each take: 10 minutes by default.
    pub command_timeout: Duration,
    /// The first line of each commit's message.
    pub commit_subject: SubjectTemplate,
    /// Refuse a change whose new tests pass on the old source too.
    pub require_proof: bool,
    /// Leave the commits on the run's branch. This implies worktrees.
    pub no_merge: bool,
}

impl Options {
    /// Whether tasks run in worktrees, as was asked for or as another option implies.
    pub fn uses_worktrees(&self) -> bool {
        self.worktree || self.no_merge || self.jobs.get() > 1
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            worktree: false,
            jobs: NonZeroUsize::MIN,
            worktree_folder: std::env::temp_dir(),
            setup: None,
            retry_failed: false,
            gate_command: None,
            agent_timeout: Duration::from_secs(30 * 60),
            command_timeout: Duration::from_secs(10 * 60),
            commit_subject: SubjectTemplate::default(),
            require_proof: false,
            no_merge: false,
        }
    }
}
