//! The `dr-run` program: flags in, wiring, exit code out.
//!
//! A subcommand is one file, with its own arguments and a `run` function.

mod add;
mod app;
mod check;
mod correct;
mod demo;
mod display;
mod doctor;
mod improve;
mod new;
mod plan;
mod read;
#[cfg_attr(not(feature = "reader"), path = "no_reader.rs")]
mod reader;
mod refresh;
mod report;
mod review;
mod run;
mod run_args;
mod runner;
mod side_calls;
mod status;
mod summary;
mod team;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use dr_agent::SystemClock;
use dr_cli::{Exit, Failure, Shell};

use crate::app::{App, GlobalFlags};
use crate::run_args::RunArgs;

/// Entries are parsed on one thread and dropped on another, which glibc's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  dr-run demo                      See it work, with no key and no agent
  dr-run check report.md           Audit the citations of any report
  dr-run new ev --goal \"Who makes solid-state batteries?\"
  dr-run -C ev auto                Run the current phase unattended
  dr-run -C ev parallel --overnight --max-cost 20

Exit codes: 0 done, 1 a task failed, 2 bad input, 3 stopped early, 4 a plan waits for review,
130 interrupted. After 3 or 130, running again resumes.";

/// Work through a research plan with AI agents, and check what they find
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    flags: GlobalFlags,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Write a small project and run it with the embedded model
    Demo(demo::DemoArgs),
    /// Check the citations of any report against its sources; needs no project
    Check(check::CheckArgs),
    /// Start a project, from a goal or from documents and questions
    New(new::NewArgs),
    /// Ask a further question of a project, or add a column to it
    Add(add::AddArgs),
    /// Read the sources again, and redo only what rests on those that changed
    Refresh(refresh::RefreshArgs),
    /// Set a value yourself; no later run changes it
    Correct(correct::CorrectArgs),
    /// Work out what can run in parallel, and write .research/parallel-plan.md
    Plan(plan::PlanArgs),
    /// Show how far the research has come, how far to trust it, and what to do next
    Status,
    /// List the faults and gaps in the data; exit 1 if one is critical
    Review,
    /// Write output/final-report.md and output/report.html
    Report(report::ReportArgs),
    /// Print the text of a source, as quotes are checked against it
    Read(read::ReadArgs),
    /// Try changes to the researcher's instructions, and keep those that measure better
    Improve(improve::ImproveArgs),
    /// Say which runtimes and search services are usable, and what is wrong with the project
    Doctor,
    /// Print a completion script
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
}

fn main() -> ExitCode {
    if let Some(code) = dr_sources::serve_if_worker() {
        return code;
    }
    let cli = Cli::parse();
    dr_cli::main(async |console, interrupt| {
        cli.flags.common.enter_folder()?;
        let mut app = App {
            flags: cli.flags,
            console,
            interrupt,
            clock: Arc::new(SystemClock::new()),
        };
        match cli.command {
            None => run::run(&mut app, &cli.run).await,
            // Ignoring `--dry-run` would do what the user asked us not to.
            Some(_) if cli.run.is_given() => Err(Failure::bad_input(
                "the flags of a run do not go before a subcommand; see `dr-run help SUBCOMMAND`",
            )),
            Some(Command::Demo(args)) => demo::run(&app, &args).await,
            Some(Command::Check(args)) => check::run(&app, &args).await,
            Some(Command::New(args)) => new::run(&app, args).await,
            Some(Command::Add(args)) => add::run(&app, &args).await,
            Some(Command::Refresh(args)) => refresh::run(&app, &args).await,
            Some(Command::Correct(args)) => correct::run(&app, args).await,
            Some(Command::Plan(args)) => plan::run(&app, &args).await,
            Some(Command::Status) => status::run(&app).await,
            Some(Command::Review) => review::run(&app).await,
            Some(Command::Report(args)) => report::run(&app, &args).await,
            Some(Command::Improve(args)) => improve::run(&app, &args).await,
            Some(Command::Doctor) => doctor::run(&app).await,
            Some(Command::Read(args)) => read::run(&app, &args).await,
            Some(Command::Completions { shell }) => {
                dr_cli::print_completions(shell, &mut Cli::command(), &app.console);
                Ok(Exit::Done)
            }
        }
    })
}
