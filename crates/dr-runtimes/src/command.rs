use std::io::{self, Write};

use async_trait::async_trait;
use dr_agent::{Access, AgentRuntime, Call, CallContext, CallError, Capabilities, Reply};
use dr_process::{Command, Ending, Output};
use tempfile::{NamedTempFile, TempPath};

/// `EX_UNAVAILABLE` and `EX_TEMPFAIL` of sysexits.h.
const UNUSABLE: i32 = 69;
const RATE_LIMITED: i32 = 75;
/// What the shell exits with when the program is not executable, or not there.
const CANNOT_START: [i32; 2] = [126, 127];

/// Runs a shell command for each call: the prompt on its input, the reply on its output.
///
/// | Variable | Value |
/// |---|---|
/// | `DR_ROLE` | The [`Role`](dr_agent::Role) |
/// | `DR_TASK_ID` | The task ids, separated by commas |
/// | `DR_ATTEMPT` | 1, then 2 and so on |
/// | `DR_INPUT` | The path of a JSON file that holds [`Call::input`] |
/// | `DR_OUTPUT` | The absolute path of the file to write, if there is one |
/// | `DR_MODEL` | The model, if one is set |
/// | `DR_READ_ONLY` | `1` or `0` |
///
/// Exit code 0 is a reply and 75 a rate limit. 69 means that the runtime is unusable, as do the
/// shell's 126 and 127, so that a mistyped command fails no task. Any other is a crash.
#[derive(Debug, Clone)]
pub struct CommandRuntime {
    command: String,
}

impl CommandRuntime {
    /// A runtime that runs `command` under `sh -c`, in the call's folder.
    pub fn new(command: impl Into<String>) -> Self {
        Self {
            command: command.into(),
        }
    }

    async fn run(&self, call: &Call, context: &CallContext) -> io::Result<Output> {
        let input = write_input(call)?;
        let read_only = if call.access == Access::ReadOnly {
            "1"
        } else {
            "0"
        };
        let command = Command::shell(&self.command)
            .current_dir(&call.folder)
            .timeout(call.timeout)
            .env("DR_ROLE", call.role.as_str())
            .env("DR_TASK_ID", call.tasks.join(","))
            .env("DR_ATTEMPT", call.attempt.to_string())
            .env("DR_INPUT", &input)
            .env("DR_READ_ONLY", read_only);
        // Removed when absent, as we may ourselves be running as another run's agent.
        let command = match call.output() {
            Some(path) => command.env("DR_OUTPUT", path),
            None => command.env_remove("DR_OUTPUT"),
        };
        let command = match &call.model {
            Some(model) => command.env("DR_MODEL", model),
            None => command.env_remove("DR_MODEL"),
        };
        command
            .run(call.prompt.as_bytes(), &context.interrupt)
            .await
    }
}

#[async_trait]
impl AgentRuntime for CommandRuntime {
    fn name(&self) -> &str {
        "command"
    }

    fn capabilities(&self) -> Capabilities {
        // The program is handed the model's name, and what it makes of it is its own affair.
        let mut capabilities = Capabilities::default();
        capabilities.has_claude_models = true;
        capabilities
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        let output = self.run(call, context).await.map_err(|error| {
            CallError::Unusable(format!("could not run the agent command: {error}"))
        })?;
        match output.ending {
            Ending::Exited(0) => Ok(Reply::new(output.stdout.text())),
            Ending::Exited(RATE_LIMITED) => Err(CallError::rate_limited(last_words(&output))),
            Ending::Exited(code) if code == UNUSABLE || CANNOT_START.contains(&code) => {
                Err(CallError::Unusable(last_words(&output)))
            }
            Ending::Exited(_) | Ending::Signalled(_) => {
                Err(CallError::Crashed(last_words(&output)))
            }
            Ending::TimedOut => Err(CallError::TimedOut),
            Ending::Interrupted => Err(CallError::Cancelled),
        }
    }
}

fn write_input(call: &Call) -> io::Result<TempPath> {
    let mut file: NamedTempFile = tempfile::Builder::new()
        .prefix("dr-input-")
        .suffix(".json")
        .tempfile()?;
    file.write_all(&serde_json::to_vec(&call.input)?)?;
    Ok(file.into_temp_path())
}

/// How the command ended, with the end of what it said: that is where errors are.
fn last_words(output: &Output) -> String {
    let (stderr, stdout) = (output.stderr.text(), output.stdout.text());
    let said = if stderr.trim().is_empty() {
        stdout
    } else {
        stderr
    };
    let mut lines: Vec<_> = said
        .lines()
        .rev()
        .filter(|line| !line.trim().is_empty())
        .take(3)
        .collect();
    lines.reverse();
    let lines: Vec<_> = lines
        .into_iter()
        .map(|line| dr_text::truncate(line, 300))
        .collect();
    let ending = format!("the agent command {}", output.ending);
    match dr_text::one_line(&lines.join(" ")) {
        words if words.is_empty() => ending,
        words => format!("{ending}: {words}"),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use dr_agent::Role;

    use super::*;

    async fn run(command: &str, call: &Call) -> Result<Reply, CallError> {
        CommandRuntime::new(command)
            .call(call, &CallContext::default())
            .await
    }

    #[tokio::test]
    async fn the_command_gets_the_facts_of_the_call() {
        let mut call = Call::new(Role::Adversary, "prompt", "/");
        call.tasks = vec!["P1.01".into(), "P1.02".into()];
        call.attempt = 2;
        call.input = serde_json::json!({"claims": []});
        call.access = Access::Output("/out.json".into());
        call.model = Some("small".into());
        let script = r#"echo $DR_ROLE $DR_TASK_ID $DR_ATTEMPT $DR_OUTPUT $DR_MODEL $DR_READ_ONLY $PWD; cat "$DR_INPUT" -"#;
        let expected = "adversary P1.01,P1.02 2 /out.json small 0 /\n{\"claims\":[]}prompt";
        assert_eq!(run(script, &call).await, Ok(Reply::new(expected)));
    }

    #[tokio::test]
    async fn the_exit_code_decides_and_the_words_do_not() {
        let call = Call::new(Role::Researcher, "", "/");
        let said = |code| format!("the agent command exited with code {code}: oops");
        assert_eq!(
            run("printf '429 rate limit exceeded'", &call).await,
            Ok(Reply::new("429 rate limit exceeded"))
        );
        assert_eq!(
            run("echo oops; exit 75", &call).await,
            Err(CallError::rate_limited(said(75)))
        );
        assert_eq!(
            run("echo oops >&2; exit 69", &call).await,
            Err(CallError::Unusable(said(69)))
        );
        assert_eq!(
            run("echo fine; echo oops >&2; exit 1", &call).await,
            Err(CallError::Crashed(said(1)))
        );
        assert!(matches!(
            run("./no-such-agent", &call).await,
            Err(CallError::Unusable(_))
        ));
    }

    #[tokio::test]
    async fn a_slow_command_times_out() {
        let mut call = Call::new(Role::Researcher, "", "/");
        call.timeout = Duration::from_millis(20);
        assert_eq!(run("sleep 300", &call).await, Err(CallError::TimedOut));
    }
}
