//! Agents that speak the Agent Client Protocol, version 1.

mod connection;
mod custom;
mod failure;
mod gemini;
mod launch;
mod opencode;
mod opencode_api;
mod permission;
mod transcript;

use std::ffi::OsString;
use std::path::PathBuf;

use dr_agent::{AgentRuntime, Call, CallContext, CallError, Capabilities, Reply, async_trait};

use self::connection::Connection;
use crate::program::{ProbeError, Program};
use crate::session::unprepared;
use crate::supervisor::Supervisor;
use crate::{mcp, served_tools};

#[derive(Debug, Clone)]
enum Agent {
    Gemini,
    OpenCode,
    Custom(String),
}

/// Runs Gemini CLI, OpenCode or another agent that speaks the Agent Client Protocol.
///
/// | [`Access`](dr_agent::Access) | The agent may |
/// |---|---|
/// | `ReadOnly` | Read and search files in the call's folder |
/// | `Output` | Also write that one file |
/// | `Folder` | Also edit files in the [scope](Call::scope), and run commands in the [sandbox](CallContext::sandbox) |
///
/// Gemini CLI and OpenCode are configured to have no other tools, and load none of the folder's
/// plugins, hooks or settings. Any other agent is held to its role only as far as it asks for
/// permission before it acts.
#[derive(Debug, Clone)]
pub struct AcpRuntime {
    agent: Agent,
    program: Program,
}

impl AcpRuntime {
    /// A runtime that runs the `gemini` on the `PATH`, with the user's own login or key.
    pub fn gemini() -> Self {
        Self {
            agent: Agent::Gemini,
            program: Program::new(&gemini::PRODUCT),
        }
    }

    /// A runtime that runs the `opencode` on the `PATH`, with the user's own providers.
    /// Its models are named `PROVIDER/MODEL`.
    pub fn opencode() -> Self {
        Self {
            agent: Agent::OpenCode,
            program: Program::new(&opencode::PRODUCT),
        }
    }

    /// A runtime that runs `command` under `sh -c`, and talks to it on its input and output.
    pub fn command(command: impl Into<String>) -> Self {
        let runtime = Self {
            agent: Agent::Custom(command.into()),
            program: Program::new(&custom::PRODUCT),
        };
        runtime.with_program("/bin/sh")
    }

    /// Runs this program instead. For a [command](Self::command), it is the shell.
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

    /// The program's version, or `unknown` for a command, which is not run. No model is asked,
    /// so a missing login shows only at the first call.
    ///
    /// # Errors
    ///
    /// If the program is not installed, is too old or does not run.
    pub async fn probe(&self) -> Result<String, ProbeError> {
        match self.agent {
            Agent::Custom(_) => Ok("unknown".into()),
            _ => self.program.probe().await,
        }
    }
}

#[async_trait]
impl AgentRuntime for AcpRuntime {
    fn name(&self) -> &str {
        self.program.product.name
    }

    /// Whether a command reports tokens and cost shows at its first call, which is
    /// [`CallError::Unusable`] if what is capped is missing.
    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.reports_tokens = true;
        capabilities.reports_cost = !matches!(self.agent, Agent::Gemini);
        capabilities.approves_tools = true;
        capabilities.runs_model_commands = true;
        capabilities.keeps_edit_scope = true;
        capabilities
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        if call.prompt.trim().is_empty() {
            return Err(CallError::Crashed("the prompt is empty".into()));
        }
        let mut call = call.clone();
        call.folder = call.folder.canonicalize().map_err(unprepared)?;
        let supervisor = Supervisor::start(&call, context);
        let searching = "use the agent's own web search, for this whole call";
        call.online = call.online && supervisor.allows("web_search", searching).await;

        let tools = served_tools::asking_first(&call, &supervisor);
        let server = mcp::Server::start(tools, mcp::Responses::Streamed).await;
        let server = server.map_err(unprepared)?;
        let (command, launch) = match &self.agent {
            Agent::Gemini => gemini::launch(&self.program, &call, context),
            Agent::OpenCode => opencode::launch(&self.program, &call, context),
            Agent::Custom(line) => custom::launch(&self.program, line, &call, context),
        }?;
        let command = self.program.bypassing_proxy(command);
        let first_start = match self.agent {
            Agent::OpenCode => opencode::first_start().await,
            _ => None,
        };
        let connection = Connection::open(&self.program, command, &launch, &call, &supervisor)?;
        let on_begun = move || {
            first_start
                .into_iter()
                .for_each(|mut is_done| *is_done = true)
        };
        connection.run(server.as_ref(), on_begun).await
    }
}
