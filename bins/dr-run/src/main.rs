//! The `dr-run` program: flags in, wiring, exit code out.

mod args;
mod demo;
mod display;
mod doctor;
mod errand;
mod new;
mod plan;
#[cfg_attr(not(feature = "reader"), path = "no_reader.rs")]
mod reader;
mod report;
mod review;
mod run;
mod status;
mod summary;
mod team;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use dr_agent::{Clock, Dispatcher, Interrupt, SystemClock};
use dr_cli::{Console, Exit, Failure};
use dr_research::{Project, layout};

use crate::args::{Cli, Command, Shared};

/// What every command works with.
struct App {
    flags: Shared,
    console: Console,
    interrupt: Interrupt,
    clock: Arc<dyn Clock>,
}

impl App {
    fn project(&self) -> Result<Project, Failure> {
        Project::load(".").map_err(Failure::bad_input)
    }

    /// With `ask`, the user approves what agents do.
    async fn dispatcher(&self, root: &dr_store::Root, ask: bool) -> Result<Dispatcher, Failure> {
        let logs = root.resolve(layout::LOGS).map_err(Failure::bad_input)?;
        let mode = match ask {
            true => dr_cli::PermissionMode::Ask,
            false => dr_cli::PermissionMode::Auto,
        };
        self.flags
            .agents
            .dispatcher(&logs, mode, self.clock.clone(), &self.console)
            .await
    }

    async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::select! {
            done = work => Ok(done),
            () = self.interrupt.raised() => Err(run::halted(dr_agent::Halt::Interrupted)),
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    dr_cli::main(async |console, interrupt| {
        cli.shared.common.enter_folder()?;
        let mut app = App {
            flags: cli.shared,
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
            Some(Command::New(args)) => new::run(&app, args).await,
            Some(Command::Plan(args)) => plan::run(&app, &args).await,
            Some(Command::Status) => status::run(&app),
            Some(Command::Review) => review::run(&app),
            Some(Command::Report(args)) => report::run(&app, &args).await,
            Some(Command::Improve(args)) => run::improve(&app, &args).await,
            Some(Command::Doctor) => doctor::run(&app).await,
            Some(Command::PdfToText) => team::pdf_to_text(&app),
            Some(Command::Completions { shell }) => {
                dr_cli::print_completions(shell, &mut Cli::command(), &app.console);
                Ok(Exit::Done)
            }
        }
    })
}
