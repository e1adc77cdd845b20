//! Claude Code, headless.

mod events;
mod launch;
mod permission;
mod user_config;

use std::ffi::OsString;
use std::path::PathBuf;

use dr_agent::{AgentRuntime, Call, CallContext, CallError, Capabilities, Reply, async_trait};
use dr_process::Ending;
use serde_json::json;

use self::events::Transcript;
use crate::ProbeError;
use crate::confinement::warn_of_refusal;
use crate::program::{Product, Program};
use crate::session::{Session, unprepared};
use crate::supervisor::Supervisor;
use crate::{mcp, served_tools};

static CLAUDE: Product = Product {
    name: "claude",
    package: "@anthropic-ai/claude-code",
    tested: [2, 1, 358],
    help: &["--help"],
    needs: &["--restricted", "--permission-prompts"],
};

/// Runs the Claude Code program for each call, with the user's own login or key.
///
/// | [`Access`](dr_agent::Access) | The agent may |
/// |---|---|
/// | `ReadOnly` | Read and search files in the call's folder |
/// | `Output` | Also write that one file |
/// | `Folder` | Also edit files in the [scope](Call::scope), and run commands in the [sandbox](CallContext::sandbox) |
///
/// No role loads the folder's hooks, settings or MCP servers. Of the user's own settings, those
/// that say how to reach a model are kept, and so are their deny rules.
#[derive(Debug, Clone)]
pub struct ClaudeRuntime {
    program: Program,
}

impl ClaudeRuntime {
    /// A runtime that runs the `claude` on the `PATH`.
    pub fn new() -> Self {
        let program = Program::new(&CLAUDE);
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
}

impl Default for ClaudeRuntime {
    fn default() -> Self {
        Self::new()
    }
}

#[async_trait]
impl AgentRuntime for ClaudeRuntime {
    fn name(&self) -> &str {
        CLAUDE.name
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.reports_tokens = true;
        capabilities.reports_cost = true;
        capabilities.approves_tools = true;
        capabilities.has_claude_models = true;
        capabilities.runs_model_commands = true;
        capabilities.keeps_edit_scope = true;
        capabilities
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        let prompt = prompt(call)?;
        let supervisor = Supervisor::start(call, context);
        let tools = served_tools::already_approved(call, &supervisor);
        let server = mcp::Server::start(tools, mcp::Responses::Whole).await;
        let server = server.map_err(unprepared)?;
        let (command, _files) = launch::command(&self.program, call, context, server.as_ref())?;
        let mut session = Session::start(&self.program, command, &call.folder, &supervisor)?;
        if launch::puts_edits_to_us(call, context) {
            let message = json!({"type": "user", "message": {"role": "user", "content": prompt}});
            session.send(format!("{message}\n"));
        } else {
            session.send(prompt);
            session.close_input();
        }

        let mut transcript = Transcript::new(&supervisor);
        let mut has_warned = false;
        let outcome = loop {
            let event = match session.next().await {
                Ok(event) => event,
                Err(ending) => {
                    // A call that is cut short is often the dearest, and only this gets its cost.
                    if matches!(ending, Ending::TimedOut | Ending::Interrupted)
                        && let Some(result) = session.interrupt_for("result").await
                    {
                        transcript.count(&result);
                    }
                    break Err(session.fail(ending).await);
                }
            };
            if event["type"] == "user" && !has_warned {
                let errors = event["tool_use_result"].to_string();
                let is_command = event["tool_use_result"].get("stdout").is_some()
                    || errors.contains("Exit code");
                has_warned = is_command && warn_of_refusal(call, context, &errors);
            }
            if event["type"] == "control_request" {
                let response = permission::respond(&event, call, &supervisor).await;
                session.send(format!("{response}\n"));
            } else if let Some(outcome) = transcript.hear(&event) {
                if event["type"] == "result" {
                    session.linger().await;
                } else if matches!(outcome, Err(CallError::OverBudget(_)))
                    && let Some(result) = session.interrupt_for("result").await
                {
                    transcript.count(&result);
                }
                session.stop().await;
                break outcome;
            }
        };
        context.set_spent(transcript.usage());
        outcome
    }
}

fn prompt(call: &Call) -> Result<String, CallError> {
    match call.prompt.trim_start().chars().next() {
        None => Err(CallError::Crashed("the prompt is empty".into())),
        // The program would take it for one of its own commands.
        Some('/') => Ok(format!(
            include_str!("../prompts/leading-slash.md"),
            prompt = call.prompt
        )),
        Some(_) => Ok(call.prompt.clone()),
    }
}
