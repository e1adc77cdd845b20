//! The user's own commands: tests, setup, hooks and the gate.

use std::path::Path;

use dr_agent::Interrupt;
use dr_change::{Outcome, TestCommand};
use dr_process::Output;
use dr_text::Redactor;

use crate::{Stop, TestRun};

/// Runs `command`, and stops the run if it cannot start. `what` names it in a message.
pub(crate) async fn run(
    what: &str,
    command: &TestCommand,
    folder: &Path,
    interrupt: &Interrupt,
) -> Result<dr_change::TestRun, Stop> {
    let script = command.script();
    let cannot_start = |why| Stop::Broken(format!("the {what} `{script}` could not start: {why}"));
    // A change can remove the last file of the project's folder, and the folder with it.
    let _ = std::fs::create_dir_all(folder);
    let run = command.run(folder, interrupt).await;
    let run = run.map_err(|error| cannot_start(error.to_string()))?;
    match run.outcome() {
        Outcome::Interrupted => Err(Stop::Interrupted),
        Outcome::CouldNotStart => Err(cannot_start(run.excerpt())),
        _ => Ok(run),
    }
}

pub(crate) fn test_run(run: &dr_change::TestRun) -> TestRun {
    let failure = (run.outcome() != Outcome::Passed).then(|| run.ending.to_string());
    TestRun {
        command: run.command.clone(),
        output: Vec::from_iter([&*run.excerpt()].into_iter().chain(run.sandbox_hint)).join("\n"),
        failure,
        failed_before: false,
    }
}

/// Both streams, fit to show or store.
pub(crate) fn excerpt(output: &Output, redactor: &Redactor) -> String {
    abridge(
        &format!("{}\n{}", output.stdout.text().trim(), output.stderr.text()),
        redactor,
    )
}

/// The two ends of `text`, without secrets.
pub(crate) fn abridge(text: &str, redactor: &Redactor) -> String {
    dr_change::abridge(&redactor.redact(text))
}
