//! Codex, headless.

mod events;
mod failure;
mod launch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use dr_agent::{AgentRuntime, Call, CallContext, CallError, Capabilities, Reply, async_trait};
use dr_process::{Ending, ScratchFolder};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use self::events::Transcript;
use self::launch::Grant;
use crate::ProbeError;
use crate::program::{Product, Program};
use crate::session::{Session, unprepared};
use crate::supervisor::Supervisor;
use crate::{mcp, served_tools};

static CODEX: Product = Product {
    name: "codex",
    package: "@openai/codex",
    tested: [0, 177, 3],
    help: &["exec", "--help"],
    needs: &["--ignore-rules", "--ephemeral", "--json"],
};

/// The program refuses a longer message.
const LONGEST_PROMPT_CHARS: usize = 1 << 20;

/// Runs the Codex program for each call, with the user's own login or key.
///
/// | [`Access`](dr_agent::Access) | The agent may |
/// |---|---|
/// | `ReadOnly` | Run commands in a sandbox that can read any file, with no writes and no network |
/// | `Output` | Also write that one file, through a tool of ours |
/// | `Folder` | Run commands and edit files in Codex's `workspace-write` sandbox |
///
/// The user's `config.toml` applies, so their provider and model do. The folder's configuration
/// never does, nor do hooks or command rules. Codex reports tokens only for a call that succeeds,
/// and never a cost.
#[derive(Debug, Clone)]
pub struct CodexRuntime {
    program: Program,
}

impl CodexRuntime {
    /// A runtime that runs the `codex` on the `PATH`.
    pub fn new() -> Self {
        let program = Program::new(&CODEX);
        Self { program }
    }

    /// Runs this program instead.
    #[must_use]
    pub fn with_program(mut self, program: impl Into<PathBuf>) -> Self {
        self.program.path = program.into();
        self
    }

    /// Gives the program these variables in place of ours, `PATH` and `HOME` included.
    #[must_use]
    pub fn with_environment(
        mut self,
        vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        self.program.set_environment(vars);
        self
    }

    /// The program's version. No model is asked, so a missing login shows only at the first call.
    ///
    /// # Errors
    ///
    /// If the program is not installed, is too old or does not run.
    pub async fn probe(&self) -> Result<String, ProbeError> {
        self.program.probe().await
    }

    /// The time in the program's zone, in which it states a reset without naming the zone.
    fn now(&self) -> ZonedDateTime {
        let named = |name: OsString| TimeZone::get(name.to_str()?).ok();
        let zone = self.program.var("TZ").and_then(named);
        Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))
    }
}

impl Default for CodexRuntime {
    fn default() -> Self {
        Self::new()
    }
}

#[async_trait]
impl AgentRuntime for CodexRuntime {
    fn name(&self) -> &str {
        CODEX.name
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.reports_tokens = true;
        capabilities.approves_tools = true;
        capabilities.runs_model_commands = true;
        capabilities.prefers_single_review = true;
        capabilities
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        if call.prompt.trim().is_empty() {
            return Err(CallError::Crashed("the prompt is empty".into()));
        }
        let (prompt, _folder) = prompt(call).map_err(unprepared)?;
        let command = self.program.command()?;
        let supervisor = Supervisor::start(call, context);
        let grant = Grant::obtain(call, &supervisor).await;
        let mut tools = served_tools::asking_first(call, &supervisor);
        tools.extend(served_tools::write_output(call, &supervisor));
        let server = mcp::Server::start(tools, mcp::Responses::Whole).await;
        let server = server.map_err(unprepared)?;
        let command = launch::configure(command, &self.program, call, grant, server.as_ref())?;
        let command = launch::add_writable(command, grant, context);
        let mut session = Session::start(&self.program, command, &call.folder, &supervisor)?;
        session.send(prompt);
        session.close_input();

        let mut transcript = Transcript::new(&supervisor);
        let outcome = loop {
            match (session.next().await, transcript.stalled_by()) {
                (Ok(event), _) => {
                    if let Some(outcome) = transcript.hear(&event) {
                        break outcome;
                    }
                }
                // The service used up the time, and that must not be held against the work.
                (Err(Ending::TimedOut), Some(cause)) => break Err(cause.to_owned()),
                (Err(ending), _) => return Err(session.fail(ending).await),
            }
        };
        if outcome.is_ok() {
            session.linger().await;
        }
        // A patch that the sandbox blocks leaves no event.
        if session.stop().await.contains("patch rejected") {
            supervisor.note_denied("apply_patch");
        }
        match outcome {
            Ok(_) if transcript.may_have_lost_reply() => Err(session.lost_event()),
            Ok(text) => Ok(supervisor.reply(text)),
            Err(message) => Err(failure::classify(&message, &self.now())),
        }
    }
}

/// The message to send, and the folder of the file that it points to if the prompt is too long for one.
fn prompt(call: &Call) -> io::Result<(String, Option<ScratchFolder>)> {
    if call.prompt.chars().count() <= LONGEST_PROMPT_CHARS {
        return Ok((call.prompt.clone(), None));
    }
    let folder = ScratchFolder::new()?;
    let path = folder.path().join("prompt.md");
    fs::write(&path, &call.prompt)?;
    let message = format!(
        include_str!("../prompts/long-prompt.md"),
        path = path.display()
    );
    Ok((message, Some(folder)))
}
