use std::path::Path;
use std::time::Duration;

use dr_process::{Command, Interrupt};
use serde::Deserialize;

use super::Told;
use crate::Endpoint;
use crate::conversation::clip;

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
        page: usize,
        interrupt: &Interrupt,
    ) -> Told {
        let seconds = self.timeout_seconds.filter(|seconds| *seconds > 0);
        let timeout = Duration::from_secs(seconds.unwrap_or(DEFAULT_SECONDS)).min(time_left);
        // One stream keeps errors in their place among the output.
        let mut command = Command::shell(format!("exec 2>&1\n{}", self.command))
            .current_dir(folder)
            .timeout(timeout);
        for (name, value) in std::env::vars_os() {
            if names_a_secret(&name.to_string_lossy())
                || endpoint.is_key_in(&value.to_string_lossy())
            {
                command = command.env_remove(name);
            }
        }
        let output = command.run(b"", interrupt).await;
        let output = output.map_err(|error| format!("could not run the command: {error}"))?;
        let said = output.stdout.text() + output.stderr.text();
        let lost = if output.stdout.is_truncated() {
            " The end of its output was lost."
        } else {
            ""
        };
        let said = clip(said.trim_end(), page);
        Ok(format!("{said}\n[The command {}.{lost}]", output.ending))
    }
}

/// By the last word, which spares settings such as `GIT_CONFIG_KEY_0` and `TOKEN_LIMIT`.
fn names_a_secret(variable: &str) -> bool {
    let last = variable
        .rsplit('_')
        .next()
        .unwrap_or_default()
        .to_ascii_uppercase();
    matches!(
        last.as_str(),
        "KEY" | "APIKEY" | "TOKEN" | "SECRET" | "PASSWORD"
    )
}
