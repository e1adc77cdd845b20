use std::num::NonZeroUsize;
use std::time::Duration;

use dr_roadmap::Mode;

const FIVE: NonZeroUsize = NonZeroUsize::MIN.saturating_add(4);

/// How to run. The defaults are those of `dr-run sequential`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunOptions {
    /// One task at a time or several, and whether to improve the researcher between phases.
    pub mode: Mode,
    /// Whether claims go to the adversary.
    pub adversary: bool,
    /// How many tasks may run at once in a parallel mode.
    pub jobs: NonZeroUsize,
    /// Go on without stopping for a new parallel plan to be reviewed.
    pub accept_plan: bool,
    /// Go on to the next phase when one is complete. The auto-improve modes always do.
    pub all_phases: bool,
    /// Run failed tasks again, those of completed phases included.
    pub retry_failed: bool,
    /// How long a researcher may take over one call.
    pub task_timeout: Duration,
    /// How long the adversary may take over one call.
    pub adversary_timeout: Duration,
    /// No task starts after this long.
    pub max_time: Duration,
    /// How many changes to the researcher to try at each improvement.
    pub improve_cycles: NonZeroUsize,
    /// How many tasks each change is tried on.
    pub improve_sample: NonZeroUsize,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Sequential,
            adversary: true,
            jobs: FIVE,
            accept_plan: false,
            all_phases: false,
            retry_failed: false,
            task_timeout: Duration::from_mins(10),
            adversary_timeout: Duration::from_mins(5),
            max_time: Duration::from_hours(3),
            improve_cycles: NonZeroUsize::MIN,
            improve_sample: FIVE,
        }
    }
}
