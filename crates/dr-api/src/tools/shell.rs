use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use dr_agent::{AgentEvent, CallContext};
use dr_process::{Command, Sandbox};
use serde::Deserialize;

use crate::Endpoint;
use crate::message::ToolResult;

const DEFAULT_SECONDS: u64 = 300;

#[derive(Deserialize)]
pub(super) struct Shell {
    pub(super) command: String,
    timeout_seconds: Option<u64>,
}

impl Shell {
    pub(super) async fn run(
        &self,
        folder: &Path,
        endpoint: &Endpoint,
        time_left: Duration,
        context: &CallContext,
    ) -> ToolResult {
        let seconds = self.timeout_seconds.filter(|seconds| *seconds > 0);
        let timeout = Duration::from_secs(seconds.unwrap_or(DEFAULT_SECONDS)).min(time_left);
        // One stream keeps errors in their place among the output.
        let command = Command::shell(format!("exec 2>&1\n{}", self.command))
            .current_dir(folder)
            .timeout(timeout);
        let holds_key = |(_, value): &(_, OsString)| endpoint.is_key_in(&value.to_string_lossy());
        let with_key = std::env::vars_os().filter(holds_key).map(|(name, _)| name);
        let command = match context.sandbox() {
            Some(sandbox) => {
                let sandbox = with_key.fold(sandbox.clone(), Sandbox::withholding);
                command.sandbox(&sandbox, folder)
            }
            None => {
                (with_key.chain(dr_agent::secret_variables())).fold(command, Command::env_remove)
            }
        };
        let output = command.run(b"", &context.interrupt).await;
        let output = output.map_err(|error| format!("could not run the command: {error}"))?;
        let said = output.stdout.text() + output.stderr.text();
        let lost = if output.stdout.is_truncated() {
            " The end of its output was lost."
        } else {
            ""
        };
        let hint = context.sandbox().and_then(|sandbox| sandbox.explain(&said));
        if let Some(hint) = hint {
            let warning = format!("a command may have been refused a write. {hint}");
            context.events.emit(&AgentEvent::Warning(warning));
        }
        let (said, hint) = (said.trim_end(), hint.map(|hint| format!(" {hint}")));
        let (ending, hint) = (output.ending, hint.unwrap_or_default());
        Ok(format!("{said}\n[The command {ending}.{lost}{hint}]"))
    }
}
