use std::path::Path;
use std::{fs, io};

use dr_agent::{
    Access, AgentRuntime, Call, CallContext, CallError, Capabilities, Reply, async_trait,
};
use dr_process::{Command, Ending, Output, ScratchFolder};

use crate::confinement::{warn_of_refusal, with_keys};
use crate::session::unprepared;
use crate::words::{over_limit, with_advice};

/// `EX_UNAVAILABLE` and `EX_TEMPFAIL` of sysexits.h.
const UNUSABLE: i32 = 69;
const RATE_LIMITED: i32 = 75;
/// What the shell exits with when the program is not executable, or not there.
const CANNOT_START: [i32; 2] = [126, 127];
/// `ENOEXEC`, on Linux and macOS alike.
const NOT_A_PROGRAM: i32 = 8;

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
/// shell's 126 and 127, so that a mistyped command fails no task. Any other is a crash, and so is
/// more than [`OUTPUT_LIMIT`](dr_process::OUTPUT_LIMIT) on standard output.
///
/// The command is trusted. It is confined only if the context has a
/// [sandbox](CallContext::sandbox), which a dispatcher does not give it by default.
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

    async fn run(&self, input: &Path, call: &Call, context: &CallContext) -> io::Result<Output> {
        let shell = Command::shell(&self.command);
        if let Some(sandbox) = context.sandbox() {
            // The command is what calls the model, so it keeps the keys.
            let confined = shell.sandbox(&with_keys(sandbox), &call.folder);
            return Self::run_as(confined, input, call, context).await;
        }
        if let Some(direct) = self.without_shell(&call.folder) {
            match Self::run_as(direct, input, call, context).await {
                // Only the shell runs a builtin or a script with no `#!`, and it words the errors.
                Err(error) if could_not_start(&error) => {}
                result => return result,
            }
        }
        Self::run_as(shell, input, call, context).await
    }

    /// The command, if it is only plain words. A shell would start just that, and cost a process.
    fn without_shell(&self, folder: &Path) -> Option<Command> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " _-./,:+@".contains(c);
        let mut words = self.command.split_whitespace();
        let program = words
            .next()
            .filter(|_| self.command.chars().all(is_plain))?;
        let folder = std::path::absolute(folder).ok()?;
        let command = match program.contains('/') {
            true => Command::new(folder.join(program)),
            false => Command::new(program),
        };
        Some(command.args(words).env("PWD", folder))
    }

    async fn run_as(
        command: Command,
        input: &Path,
        call: &Call,
        context: &CallContext,
    ) -> io::Result<Output> {
        let read_only = if call.access == Access::ReadOnly {
            "1"
        } else {
            "0"
        };
        let command = command
            .current_dir(&call.folder)
            .timeout(call.timeout)
            .stop_on_overflow()
            .env("DR_ROLE", call.role.as_str())
            .env("DR_TASK_ID", call.tasks.join(","))
            .env("DR_ATTEMPT", call.attempt.to_string())
            .env("DR_INPUT", input)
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
        let scratch = ScratchFolder::new().map_err(unprepared)?;
        let input = scratch.path().join("input.json");
        fs::write(&input, call.input.to_string()).map_err(unprepared)?;
        let output = self.run(&input, call, context).await.map_err(|error| {
            let (folder, error) = (call.folder.display(), with_advice(&error));
            CallError::Unusable(format!(
                "could not run the agent command in {folder}: {error}"
            ))
        })?;
        warn_of_refusal(call, context, &output.stderr.text());
        match output.ending {
            Ending::Interrupted => Err(CallError::Cancelled),
            _ if output.stdout.is_truncated() => Err(CallError::Crashed(
                over_limit("the agent command's output") + "; send logs to standard error",
            )),
            Ending::Exited(0) => Ok(Reply::new(output.stdout.text())),
            Ending::Exited(RATE_LIMITED) => Err(CallError::rate_limited(last_words(&output))),
            Ending::Exited(code) if code == UNUSABLE || CANNOT_START.contains(&code) => {
                Err(CallError::Unusable(last_words(&output)))
            }
            Ending::Exited(_) | Ending::Signalled(_) => {
                Err(CallError::Crashed(last_words(&output)))
            }
            Ending::TimedOut => Err(CallError::TimedOut),
        }
    }
}

fn could_not_start(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
    ) || error.raw_os_error() == Some(NOT_A_PROGRAM)
}

/// What the command wrote as errors, or failing that as output.
fn last_words(output: &Output) -> String {
    let mut said = output.stderr.text();
    if said.trim().is_empty() {
        said = output.stdout.text();
    }
    crate::words::last_words("the agent command", output.ending, &said)
}
