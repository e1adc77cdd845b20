use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use dr_cli::{AgentArgs, CommonArgs, Shell, parse_duration};
use dr_tasks::{NodeKind, Relation, SubjectTemplate};

const EXAMPLES: &str = "\
Examples:
  run-tasks tasks.yaml                     Run a task file
  run-tasks tasks.yaml --dry-run           Show the order, scopes and tests
  run-tasks --task 'Fix the broken import' Run one task
  run-tasks tasks.yaml --jobs 3 --setup 'npm ci'
  run-tasks status                         Show the report, or the run in progress
  run-tasks knowledge search 'flaky tests'

A task file:
  tasks:
    - name: Reject negative amounts
      scope: src/billing/
      tests: pytest tests/billing
      priority: high

Exit codes: 0 every task is committed, 1 a task or the final tests failed, 2 bad input,
3 stopped early, 130 interrupted. After 3 or 130, running again resumes.";

/// Has one agent write each coding task and another grade it, and commits only what passes.
///
/// Work that is not committed is saved under refs/run-tasks/. Nothing is pushed.
#[derive(Debug, Parser)]
#[command(name = "run-tasks", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    #[command(flatten)]
    pub(crate) run: RunArgs,

    /// The knowledge graph's folder [default: ~/.claude/knowledge if it exists, else dr/knowledge in your data folder]
    #[arg(long, value_name = "DIR", global = true)]
    pub(crate) knowledge: Option<PathBuf>,

    /// Print JSON: for a run, one event a line and then the report
    #[arg(long, global = true)]
    pub(crate) json: bool,

    #[command(flatten)]
    pub(crate) common: CommonArgs,

    #[command(flatten)]
    pub(crate) agents: AgentArgs,
}

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// Tasks as YAML, JSON, a Markdown checklist or one a line; - reads standard input
    #[arg(value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,

    /// A task to run, after any in FILE; may be repeated
    #[arg(long = "task", value_name = "TEXT")]
    pub(crate) tasks: Vec<String>,

    /// Run each task in a git worktree, and leave your edits and index alone
    #[arg(long)]
    pub(crate) worktree: bool,

    /// Run up to N tasks with disjoint scopes at once; above 1 implies --worktree
    #[arg(long, short, value_name = "N", default_value = "1")]
    pub(crate) jobs: NonZeroUsize,

    /// Leave the commits on the branch run-tasks/RUN; implies --worktree
    #[arg(long)]
    pub(crate) no_merge: bool,

    /// The subject of each commit, with {name}, {id} or {number} for the task's
    #[arg(long, value_name = "TEMPLATE", default_value_t)]
    pub(crate) commit_subject: SubjectTemplate,

    /// Refuse a change whose new tests pass on the old source too
    #[arg(long)]
    pub(crate) require_proof: bool,

    /// Run CMD in each new worktree; $DR_CHECKOUT names your own folder
    #[arg(long, value_name = "CMD")]
    pub(crate) setup: Option<String>,

    /// Also run the tasks that failed in an earlier run
    #[arg(long)]
    pub(crate) retry_failed: bool,

    /// After each task, halt if the last line that CMD prints is under 40
    #[arg(long, value_name = "CMD")]
    pub(crate) gate_command: Option<String>,

    /// How long one agent may work
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_duration)]
    pub(crate) agent_timeout: Duration,

    /// How long tests, setup, hooks and the gate command may each take
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_duration)]
    pub(crate) test_timeout: Duration,

    /// Show what would run, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Show the last run's report as Markdown, or how far the run in progress has come
    Status,
    /// Propose lessons from the last run, and add those you accept to the knowledge graph
    Learn {
        /// Accept every lesson without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Search or edit the knowledge graph
    #[command(subcommand)]
    Knowledge(KnowledgeCommand),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum KnowledgeCommand {
    /// Find lessons, and those linked to them
    Search {
        /// What to look for
        #[arg(required = true)]
        query: Vec<String>,
        /// Show at most N
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// Add a lesson, and print its id
    Add {
        /// pattern, antipattern, workflow, hypothesis, solution, decision or memory
        #[arg(value_name = "TYPE")]
        kind: NodeKind,
        /// The lesson
        content: String,
        /// More words to find it by, separated by commas
        #[arg(long, value_name = "WORDS", value_delimiter = ',')]
        keywords: Vec<String>,
        /// Labels, separated by commas
        #[arg(long, value_name = "WORDS", value_delimiter = ',')]
        tags: Vec<String>,
        /// Where it applies
        #[arg(long, value_name = "TEXT")]
        context: Option<String>,
    },
    /// Link two lessons
    Link {
        /// A lesson's id
        source: String,
        /// Another lesson's id
        target: String,
        /// semantic, temporal, causal or entity
        #[arg(default_value = "semantic")]
        relation: Relation,
        /// How strong the link is, from 0 to 1
        #[arg(long, default_value_t = 1.0)]
        weight: f64,
    },
    /// Show the graph's part in the quality gate
    Health,
}
