//! Runs coding tasks with a generator and an evaluator, and commits what passes.

mod args;
mod folders;
mod input;
mod knowledge;
mod progress;
mod run;
mod summary;
mod table;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use dr_cli::{Exit, Failure};

use crate::args::{Cli, Command};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse();
    dr_cli::main(async |console, interrupt| {
        cli.common.enter_folder()?;
        let has_tasks = cli.run.file.is_some() || !cli.run.tasks.is_empty();
        match &cli.command {
            None => run::run(&cli, &console, &interrupt).await,
            Some(_) if has_tasks || cli.run.dry_run => Err(Failure::bad_input(
                "a subcommand takes no tasks and no --dry-run; see --help",
            )),
            Some(Command::Status) => run::status(&cli, &console),
            Some(Command::Learn { yes }) => {
                knowledge::learn(&cli, *yes, &console, &interrupt).await
            }
            Some(Command::Knowledge(command)) => knowledge::command(&cli, command, &console),
            Some(Command::Completions { shell }) => {
                dr_cli::print_completions(*shell, &mut Cli::command(), &console);
                Ok(Exit::Done)
            }
        }
    })
}
