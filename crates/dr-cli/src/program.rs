use std::process::ExitCode;

use dr_agent::Interrupt;
use rustix::process::{Resource, getrlimit, setrlimit};

use crate::{Console, Exit, Failure, signals};

/// Enough for hundreds of agents at once, and no more than macOS lets a process ask for.
const OPEN_FILES: u64 = 10_240;

/// Runs a program's `work`, prints its failure if it has one, and gives the exit code.
///
/// Ctrl+C and SIGTERM raise the [`Interrupt`], and a second one forces it. Closing the terminal
/// raises it too, unless the program was started with SIGHUP ignored, as `nohup` starts it.
pub fn main(work: impl AsyncFnOnce(Console, Interrupt) -> Result<Exit, Failure>) -> ExitCode {
    allow_more_open_files();
    let interrupt = Interrupt::new();
    let console = Console::new(interrupt.clone());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let result = runtime.map_err(Failure::stopped).and_then(|runtime| {
        let result = runtime.block_on(async {
            signals::forward(console.clone()).map_err(Failure::stopped)?;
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

/// Each agent takes several descriptors, and macOS starts a process with a soft limit of 256.
fn allow_more_open_files() {
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit
        .maximum
        .map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted) {
        limit.current = Some(wanted);
        let _ = setrlimit(Resource::Nofile, limit);
    }
}
