//! The user's own commands: tests, setup and the gate.

use dr_agent::Interrupt;
use dr_process::{Command, Ending, Output};

use crate::{Stop, TestRun};

/// How many bytes of each end of a stream are kept. Errors lead a build's output, and a test
/// runner's summary ends it.
const KEPT: usize = 8_000;

/// Runs `command`, whose text is `script`. `what` names it in a message.
pub(crate) async fn run(
    what: &str,
    script: &str,
    command: Command,
    interrupt: &Interrupt,
) -> Result<Output, Stop> {
    let cannot_start = |why| Stop::Broken(format!("the {what} `{script}` could not start: {why}"));
    let output = command.run(b"", interrupt).await;
    let output = output.map_err(|error| cannot_start(error.to_string()))?;
    match output.ending {
        Ending::Interrupted => Err(Stop::Interrupted),
        Ending::Exited(126 | 127) => Err(cannot_start(excerpt(&output))),
        _ => Ok(output),
    }
}

/// Stops the run unless the command succeeded.
pub(crate) fn require_success(what: &str, script: &str, output: &Output) -> Result<(), Stop> {
    if output.ending == Ending::Exited(0) {
        return Ok(());
    }
    let message = format!(
        "the {what} `{script}` {}\n{}",
        output.ending,
        excerpt(output)
    );
    Err(Stop::Broken(message.trim_end().to_owned()))
}

pub(crate) fn test_run(script: &str, output: &Output) -> TestRun {
    TestRun {
        command: script.to_owned(),
        failure: (output.ending != Ending::Exited(0)).then(|| output.ending.to_string()),
        output: excerpt(output),
    }
}

/// Both streams, fit to show or store.
pub(crate) fn excerpt(output: &Output) -> String {
    let streams = [&output.stdout, &output.stderr].map(|stream| abridge(&stream.text()));
    streams.join("\n").trim().to_owned()
}

/// The two ends of `text`, without secrets.
pub(crate) fn abridge(text: &str) -> String {
    let text = dr_text::redact_secrets(text.trim());
    if text.len() <= 2 * KEPT {
        return text.into_owned();
    }
    let start = &text[..text.floor_char_boundary(KEPT)];
    let end = &text[text.floor_char_boundary(text.len() - KEPT)..];
    format!("{start}\n[cut for length]\n{end}")
}
