//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use dr_cli::{AgentArgs, CommonArgs, Failure, Shell, parse_duration};
use dr_research::RunOptions;
use dr_roadmap::{Defaults, Mode, Permission};

use crate::{demo, new, plan, report};

const EXAMPLES: &str = "\
Examples:
  dr-run demo                      See it work, with no key and no agent
  dr-run new ev --goal \"Who makes solid-state batteries?\"
  dr-run -C ev auto                Run the current phase unattended
  dr-run -C ev parallel --overnight --max-cost 20

Exit codes: 0 done, 1 a task failed, 2 bad input, 3 stopped early, 4 a plan waits for review,
130 interrupted. After 3 or 130, running again resumes.";

/// Work through a research plan with AI agents, and check what they find
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) run: RunArgs,
    #[command(flatten)]
    pub(crate) shared: Shared,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a small project and run it with the embedded model
    Demo(demo::DemoArgs),
    /// Start a project, from a goal or from documents and questions
    New(new::NewArgs),
    /// Work out what can run in parallel, and write .research/parallel-plan.md
    Plan(plan::PlanArgs),
    /// Show how far the research has come, how far to trust it, and what to do next
    Status,
    /// List the faults and gaps in the data; exit 1 if one is critical
    Review,
    /// Write output/final-report.md and output/report.html
    Report(report::ReportArgs),
    /// Try changes to the researcher's instructions, and keep those that measure better
    Improve(ImproveArgs),
    /// Say which runtimes and search services are usable, and what is wrong with the project
    Doctor,
    /// Print a completion script
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
    #[command(hide = true)]
    PdfToText,
}

/// Flags that go with any subcommand.
#[derive(Debug, Args)]
pub(crate) struct Shared {
    #[command(flatten)]
    pub(crate) common: CommonArgs,

    /// Print JSON; a run prints one event a line
    #[arg(long, global = true)]
    pub(crate) json: bool,

    /// Use only the source cache and local documents
    #[arg(long, global = true)]
    pub(crate) offline: bool,

    /// Fetch from HOST although it has a loopback or private address; may be repeated
    #[arg(long = "allow-host", value_name = "HOST", global = true)]
    pub(crate) allowed_hosts: Vec<String>,

    /// Take the reader's model from DIR instead of downloading it
    #[arg(long, value_name = "DIR", global = true)]
    pub(crate) model_dir: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) agents: AgentArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Word {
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
    words: Vec<Word>,

    /// Leave every claim pending
    #[arg(long)]
    no_adversary: bool,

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
    task_timeout: Option<Duration>,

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

#[derive(Debug, Args)]
pub(crate) struct ImproveArgs {
    /// A mode, and `auto` or `ask`, as for a run
    #[arg(value_name = "MODE", ignore_case = true)]
    words: Vec<Word>,

    /// How many changes to try
    #[arg(long, value_name = "N", default_value = "1")]
    cycles: NonZeroUsize,

    /// How many tasks to try each on, failed and worst first
    #[arg(long, value_name = "N", default_value = "5")]
    sample: NonZeroUsize,

    /// Leave the claims of new entries pending
    #[arg(long)]
    no_adversary: bool,

    /// How long a researcher may take [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    task_timeout: Option<Duration>,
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

impl ImproveArgs {
    pub(crate) fn resolve(&self, defaults: &Defaults) -> Result<(RunOptions, Permission), Failure> {
        let run = RunArgs {
            words: self.words.clone(),
            no_adversary: self.no_adversary,
            task_timeout: self.task_timeout,
            ..RunArgs::default()
        };
        let (mut options, permission) = run.resolve(defaults)?;
        options.improve_cycles = self.cycles;
        options.improve_sample = self.sample;
        Ok((options, permission))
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
