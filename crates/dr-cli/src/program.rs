use std::io;
use std::process::ExitCode;

use dr_agent::Interrupt;
use tokio::signal::unix::{SignalKind, signal};

use crate::{Console, Exit, Failure};

/// Runs a program's `work`, prints its failure if it has one, and gives the exit code.
///
/// Ctrl+C and SIGTERM raise the [`Interrupt`], and a second one forces it.
pub fn main(work: impl AsyncFnOnce(Console, Interrupt) -> Result<Exit, Failure>) -> ExitCode {
    let console = Console::new();
    let interrupt = Interrupt::new();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let result = runtime.map_err(Failure::stopped).and_then(|runtime| {
        let result = runtime.block_on(async {
            forward_signals(interrupt.clone(), console.clone()).map_err(Failure::stopped)?;
            work(console.clone(), interrupt).await
        });
        // A thread may still be waiting for the user to answer a question.
        runtime.shutdown_background();
        result
    });
    console.clear();
    result
        .unwrap_or_else(|failure| {
            console.error(&failure.message);
            failure.exit
        })
        .into()
}

/// SIGHUP is left alone: a handler would undo `nohup`.
fn forward_signals(interrupt: Interrupt, console: Console) -> io::Result<()> {
    let mut ctrl_c = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = ctrl_c.recv() => {}
                _ = terminate.recv() => {}
            }
            if !interrupt.is_raised() {
                console.release();
                console.progress("Stopping. Press Ctrl+C again to kill the agents at once.");
            }
            interrupt.raise();
        }
    });
    Ok(())
}
