//! The `dr-verify` program.

mod args;
mod failure;
mod output;
mod progress;
mod verify;

use std::process::ExitCode;

use clap::CommandFactory;
use dr_agent::Interrupt;
use dr_cli::{Console, Exit, Failure};
use dr_verifier::Archive;

use crate::args::{Args, Command};
use crate::failure::failure;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let args = Args::from_environment();
    dr_cli::main(async |console, interrupt| run(args, &console, interrupt).await)
}

async fn run(args: Args, console: &Console, interrupt: Interrupt) -> Result<Exit, Failure> {
    args.common.enter_folder()?;
    match &args.command {
        None => return verify::run(&args, console, interrupt).await,
        Some(Command::Outcome(outcome)) => {
            let archive = Archive::find(".").map_err(failure)?;
            let file = archive
                .record(&outcome.task, &outcome.to_outcome())
                .map_err(failure)?;
            console.result(format_args!(
                "Recorded the outcome in {}",
                dr_text::one_line(&file.to_string_lossy())
            ));
        }
        Some(Command::Rate { since }) => {
            let rate = Archive::find(".")
                .and_then(|archive| archive.rate(*since))
                .map_err(failure)?;
            for (file, problem) in &rate.unreadable {
                console.warning(format_args!("{file} is left out: {problem}"));
            }
            console.json(&rate);
        }
        Some(Command::Waive {
            fingerprint,
            reason,
        }) => {
            let waived = dr_verifier::waive(".", *fingerprint, reason).map_err(failure)?;
            let done = if waived.already {
                "was already waived"
            } else {
                "is waived"
            };
            console.result(format_args!(
                "{fingerprint} {done} in {}",
                waived.file.display()
            ));
            match waived.finding {
                Some(finding) => console.result(format_args!("  {finding}")),
                None => console
                    .warning("no audit file names this fingerprint; check that it is copied whole"),
            }
        }
        Some(Command::Schema) => console.result(dr_findings::JSON_SCHEMA.trim_end()),
        Some(Command::Completions { shell }) => {
            dr_cli::print_completions(*shell, &mut Args::command(), console)
        }
    }
    Ok(Exit::Done)
}
