//! The flags that say how a run goes, for every subcommand that starts one.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Args, ValueEnum};
use dr_cli::{Failure, parse_duration};
use dr_research::RunOptions;
use dr_roadmap::{Defaults, Mode, Permission};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Word {
    /// One task at a time
    Sequential,
    /// Up to --jobs tasks at a time
    Parallel,
    /// As sequential, improving the researcher after each phase and going on to the next
    SequentialAutoImprove,
    /// As parallel, likewise
    ParallelAutoImprove,
    /// Ask nothing
    Auto,
    /// Ask before each search, fetch, write and command
    Ask,
}

#[derive(Debug, Default, PartialEq, Eq, Args)]
pub(crate) struct RunArgs {
    /// A mode, and `auto` or `ask` [default: as CLAUDE.md says, else `sequential ask`]
    #[arg(value_name = "MODE", ignore_case = true)]
    pub(crate) words: Vec<Word>,

    /// Leave every claim pending
    #[arg(long)]
    pub(crate) no_adversary: bool,

    /// How many tasks run at once in a parallel mode [default: 5]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Do not stop for a new parallel plan to be reviewed
    #[arg(long)]
    accept_plan: bool,

    /// Go on to the next phase when one is complete
    #[arg(long)]
    all_phases: bool,

    /// Run failed tasks again, reopening their phase if need be
    #[arg(long)]
    retry_failed: bool,

    /// How long a researcher may take [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub(crate) task_timeout: Option<Duration>,

    /// How long the adversary may take over a call [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    adversary_timeout: Option<Duration>,

    /// Start no task after this long [default: 3h]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_time: Option<Duration>,

    /// Run no task; have the adversary judge the claims that are pending
    #[arg(long, conflicts_with_all = ["no_adversary", "dry_run", "retry_failed"])]
    pub(crate) claims_only: bool,

    /// Show what would run, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// The same as `auto --accept-plan --all-phases --wait-for-reset --max-time 10h`
    #[arg(long)]
    pub(crate) overnight: bool,
}

impl RunArgs {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// What was typed, filled in from the project's `defaults`.
    pub(crate) fn resolve(&self, defaults: &Defaults) -> Result<(RunOptions, Permission), Failure> {
        let (mut mode, mut permission) = (None, self.overnight.then_some(Permission::Auto));
        for word in &self.words {
            match word {
                Word::Sequential => choose(&mut mode, Mode::Sequential),
                Word::Parallel => choose(&mut mode, Mode::Parallel),
                Word::SequentialAutoImprove => choose(&mut mode, Mode::SequentialAutoImprove),
                Word::ParallelAutoImprove => choose(&mut mode, Mode::ParallelAutoImprove),
                Word::Auto => choose(&mut permission, Permission::Auto),
                Word::Ask => choose(&mut permission, Permission::Ask),
            }?;
        }
        let mut options = RunOptions::default();
        options.mode = mode.or(defaults.mode).unwrap_or(options.mode);
        options.adversary = !self.no_adversary;
        options.jobs = self.jobs.unwrap_or(options.jobs);
        options.accept_plan = self.accept_plan || self.overnight;
        options.all_phases = self.all_phases || self.overnight;
        options.retry_failed = self.retry_failed;
        options.task_timeout = self.task_timeout.unwrap_or(options.task_timeout);
        options.adversary_timeout = self.adversary_timeout.unwrap_or(options.adversary_timeout);
        let night = self.overnight.then_some(Duration::from_hours(10));
        options.max_time = self.max_time.or(night).unwrap_or(options.max_time);
        Ok((
            options,
            permission
                .or(defaults.permission)
                .unwrap_or(Permission::Ask),
        ))
    }
}

fn choose<T: Copy + PartialEq + std::fmt::Display>(
    chosen: &mut Option<T>,
    value: T,
) -> Result<(), Failure> {
    match chosen.replace(value) {
        Some(other) if other != value => Err(Failure::bad_input(format!(
            "choose `{other}` or `{value}`, not both"
        ))),
        _ => Ok(()),
    }
}
