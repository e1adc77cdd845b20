//! The command line.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use dr_cli::{AgentArgs, CommonArgs, RuntimeName, Shell, parse_duration};
use dr_findings::{Fingerprint, Severity};
use dr_verifier::{Check, Provider, Stage, TaskId, TaskOutcome};
use jiff::civil::Date;

const EXAMPLES: &str = "\
Examples:
  dr-verify                                          Review this branch's change
  dr-verify --floor-only --base origin/main          Gate a merge, with no model
  dr-verify --floor-only --staged                    Check what is about to be committed
  dr-verify --format tasks >/tmp/fixes.yaml          List the findings for run-tasks
  dr-verify AUTH-12 --test-command 'cargo test'      Verify a task, and run its tests
  dr-verify --prd prd.md --plan plan.md --stage plan Review a plan before it is built
  dr-verify waive 3f9c2a71d04be856 --reason 'The word splitting is intended'

Exit codes:
  0 PASS or CONDITIONAL   1 BLOCKED   2 bad input   3 INCOMPLETE   130 interrupted";

/// Check a piece of work in three layers, and give a verdict
///
/// Deterministic checks come first, then a peer review on another model, then reviewer, tester
/// and security agents. Every finding quotes evidence that is looked up, and a check that could
/// not run is never a pass. The work itself is not edited.
#[derive(Debug, Parser)]
#[command(name = "dr-verify", version, after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    /// The task whose documents are in datarim/. With none, the change alone is reviewed
    #[arg(value_name = "TASK-ID")]
    pub(crate) task: Option<TaskId>,

    /// How far the work has got
    #[arg(long, default_value = "all", ignore_case = true, value_parser = one_of(Stage::ALL, Stage::as_str))]
    pub(crate) stage: Stage,

    /// Run only the deterministic checks, with no model
    #[arg(long)]
    pub(crate) floor_only: bool,

    /// The peer reviewer, in place of peer_review.provider in the config files
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of(Provider::ALL, Provider::as_str))]
    pub(crate) peer_provider: Option<Provider>,

    /// The most rounds of review. Another runs only if the last added a medium or high finding
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) max_iter: u32,

    /// The most parts, of 240 kB of diff each, in which a large change is reviewed
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    pub(crate) max_parts: u16,

    /// The PRD, in place of the task's own
    #[arg(long, value_name = "FILE")]
    pub(crate) prd: Option<PathBuf>,

    /// The plan, in place of the task's own
    #[arg(long, value_name = "FILE")]
    pub(crate) plan: Option<PathBuf>,

    /// A feature's folder of spec-kit, Kiro or OpenSpec, in place of a task's documents
    #[arg(long, value_name = "DIR")]
    pub(crate) spec: Option<PathBuf>,

    /// A text that says what the change is for, such as a pull request's or an issue's
    #[arg(long, value_name = "FILE")]
    pub(crate) intent: Option<PathBuf>,

    /// Review what is staged, and nothing else
    #[arg(long, conflicts_with = "commit")]
    pub(crate) staged: bool,

    /// Review this commit or, with --base, everything up to it
    #[arg(long, value_name = "REV", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) commit: Option<String>,

    /// Review everything since the merge base with REV, and read waivers and settings from REV [default: the default branch]
    #[arg(long, value_name = "REV", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) base: Option<String>,

    /// Run the shell command CMD in the project's root. If it fails, that is a high finding
    #[arg(long, value_name = "CMD", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) test_command: Option<String>,

    /// Undo each hunk of the source in turn, in a copy, and report those that no test notices
    #[arg(long, requires = "test_command")]
    pub(crate) probe_hunks: bool,

    /// How long the test command may take
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_duration)]
    pub(crate) test_timeout: Duration,

    /// How long each call to a reviewer may take
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    pub(crate) review_timeout: Duration,

    /// Leave out a check; may be repeated
    #[arg(long, value_name = "CHECK", value_delimiter = ',', ignore_case = true, value_parser = one_of(Check::ALL, Check::as_str))]
    pub(crate) skip: Vec<Check>,

    /// The shellcheck program
    #[arg(long, value_name = "PROGRAM", default_value = "shellcheck")]
    pub(crate) shellcheck: PathBuf,

    /// What to print [default: text, or jsonl for --floor-only in a pipe]
    #[arg(long, ignore_case = true)]
    pub(crate) format: Option<Format>,

    /// Give the account of each layer even with no task id
    #[arg(long, short)]
    verbose: bool,

    /// The lowest severity that exits with 1
    #[arg(long, value_name = "SEVERITY", default_value = "high", ignore_case = true, value_parser = one_of(&[Severity::High, Severity::Medium], Severity::as_str))]
    pub(crate) fail_on: Severity,

    /// Pass when there is nothing to examine, instead of exiting with 3
    #[arg(long)]
    pub(crate) allow_empty: bool,

    /// Write no audit file
    #[arg(long)]
    pub(crate) no_audit: bool,

    #[command(flatten)]
    pub(crate) common: CommonArgs,

    #[command(flatten)]
    pub(crate) agents: AgentArgs,
}

impl Args {
    pub(crate) fn is_verbose(&self) -> bool {
        self.verbose || self.task.is_some()
    }

    /// The command line. `CODEX_RUNTIME=1` selects codex, unless a flag or one of our own
    /// variables names a runtime.
    pub(crate) fn from_environment() -> Self {
        let matches = Self::command().get_matches();
        let mut args = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let flags = ["runtime", "agent_command", "base_url", "api_format"];
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_named = flags.into_iter().any(|flag| matches.contains_id(flag))
            || ["DR_RUNTIME", "DR_AGENT_COMMAND"].into_iter().any(is_set);
        if !is_named && env::var_os("CODEX_RUNTIME").is_some_and(|value| value == "1") {
            args.agents = args.agents.with_runtime(RuntimeName::Codex);
        }
        args
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// Findings as a compiler shows them, then the summary
    Text,
    /// The whole report, as one object
    Json,
    /// One finding a line
    Jsonl,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// A comment for a pull request
    Markdown,
    /// A list for run-tasks, with a task for each finding
    Tasks,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Record in a task's archive file what verifying it was worth
    Outcome(OutcomeArgs),
    /// Add up the recorded outcomes, as JSON
    Rate {
        /// Count the tasks completed on this day or later
        #[arg(long, value_name = "YYYY-MM-DD")]
        since: Date,
    },
    /// Accept a finding, so that it is shown and does not count
    Waive {
        /// The finding's fingerprint, as a report shows it
        fingerprint: Fingerprint,
        /// Why it is acceptable
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Print the JSON Schema of a finding
    Schema,
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: Shell,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct OutcomeArgs {
    /// The task, archived as documentation/archive/**/archive-TASK-ID.md
    #[arg(value_name = "TASK-ID")]
    pub(crate) task: TaskId,
    /// Real faults that verification found
    #[arg(long, value_name = "N", required_unless_present = "n_a")]
    caught: Option<u32>,
    /// Real faults that came to light later
    #[arg(long, value_name = "N", required_unless_present = "n_a")]
    missed: Option<u32>,
    /// Findings that were wrong
    #[arg(long, value_name = "N", required_unless_present = "n_a")]
    false_positive: Option<u32>,
    /// The task was not verified, and counts toward no rate
    #[arg(long)]
    n_a: bool,
    /// A name that groups tasks, such as a sprint's
    #[arg(long, value_name = "ID", required_unless_present = "n_a")]
    window: Option<String>,
}

impl OutcomeArgs {
    pub(crate) fn to_outcome(&self) -> TaskOutcome {
        let mut outcome = TaskOutcome::default();
        outcome.caught_by_verify = self.caught.unwrap_or(0);
        outcome.missed_by_verify = self.missed.unwrap_or(0);
        outcome.false_positive = self.false_positive.unwrap_or(0);
        outcome.n_a = self.n_a;
        outcome.dogfood_window.clone_from(&self.window);
        outcome
    }
}

/// Parses a library's own type, and lets help and completions list its names.
fn one_of<T>(allowed: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(allowed.iter().copied().map(name)).try_map(|name| name.parse::<T>())
}
