//! Choosing a runtime, and saying which could be chosen.

use std::sync::Arc;

use dr_agent::{AgentRuntime, CallError};
use dr_runtimes::{AcpRuntime, ClaudeRuntime, CodexRuntime, CommandRuntime, ProbeError};

use crate::settings::Settings;
use crate::{Console, Diagnosis, Failure, RuntimeName};

const NO_RUNTIME: &str = "no agent was found. Any one of these will do:
  install Claude Code (npm install -g @anthropic-ai/claude-code) or Codex (npm install -g @openai/codex)
  set ANTHROPIC_API_KEY or OPENAI_API_KEY
  pass --base-url URL for a local model server, or --agent-command CMD for a program of your own
  use `dr-run --runtime reader`, which reads local documents and needs no agent";

type Chosen = (RuntimeName, Arc<dyn AgentRuntime>);

impl Settings<'_> {
    /// The runtime that is named, or else the first that is there, which is announced.
    pub(crate) async fn runtime(&self, console: &Console) -> Result<Chosen, Failure> {
        let name = match self.named_runtime()? {
            Some(name) => {
                probe(name).await.transpose().map_err(Failure::stopped)?;
                name
            }
            None => {
                let found = self.detect().await?;
                let (name, detail) = found.ok_or_else(|| Failure::stopped(NO_RUNTIME))?;
                console.progress(format_args!("Using the {name} runtime ({detail})."));
                name
            }
        };
        let runtime: Arc<dyn AgentRuntime> = match name {
            RuntimeName::Claude => Arc::new(ClaudeRuntime::new()),
            RuntimeName::Codex => Arc::new(CodexRuntime::new()),
            RuntimeName::Gemini => Arc::new(AcpRuntime::gemini()),
            RuntimeName::Opencode => Arc::new(AcpRuntime::opencode()),
            RuntimeName::Acp => {
                let missing = || Failure::bad_input("the acp runtime needs --acp-command CMD");
                Arc::new(AcpRuntime::command(self.acp_command().ok_or_else(missing)?))
            }
            RuntimeName::Api => Arc::new(self.api_runtime()?),
            RuntimeName::Command => {
                let missing =
                    || Failure::bad_input("the command runtime needs --agent-command CMD");
                Arc::new(CommandRuntime::new(
                    self.agent_command().ok_or_else(missing)?,
                ))
            }
            RuntimeName::Reader => {
                return Err(Failure::bad_input(
                    "this needs an agent, and the reader only reads documents; choose another --runtime",
                ));
            }
        };
        Ok((name, runtime))
    }

    /// A program that is installed and unusable ends the search, which must not drift to a billed key.
    ///
    /// OpenCode is never taken unasked: with no login it sends the work to hosted models of its own.
    pub(crate) async fn detect(&self) -> Result<Option<(RuntimeName, String)>, Failure> {
        use RuntimeName::{Api, Claude, Codex, Gemini};
        for name in [Claude, Codex, Api, Gemini] {
            match probe(name).await {
                None if self.has_api_key() => return Ok(Some((Api, self.endpoint()?.to_string()))),
                Some(Ok(version)) => return Ok(Some((name, format!("version {version}")))),
                Some(Err(ProbeError::NotInstalled { .. })) | None => {}
                Some(Err(error)) => {
                    return Err(Failure::stopped(format!(
                        "{error} (or choose another --runtime)"
                    )));
                }
            }
        }
        Ok(None)
    }

    pub(crate) async fn diagnose(&self) -> Vec<Diagnosis> {
        let (claude, codex, api) = tokio::join!(
            diagnose_program(RuntimeName::Claude),
            diagnose_program(RuntimeName::Codex),
            self.check_api()
        );
        let rest = [
            Diagnosis::new("api", api),
            diagnose_command("command", self.agent_command(), "--agent-command"),
        ];
        claude.into_iter().chain(codex).chain(rest).collect()
    }

    pub(crate) async fn diagnose_acp(&self) -> Vec<Diagnosis> {
        let (gemini, opencode) = tokio::join!(
            diagnose_program(RuntimeName::Gemini),
            diagnose_program(RuntimeName::Opencode),
        );
        let command = diagnose_command("acp", self.acp_command(), "--acp-command");
        gemini
            .into_iter()
            .chain(opencode)
            .chain([command])
            .collect()
    }

    /// Only a server that the user named is contacted, and only for its list of models.
    async fn check_api(&self) -> Result<String, String> {
        let runtime = self.api_runtime().map_err(|failure| failure.message)?;
        let endpoint = runtime.endpoint();
        if endpoint.is_default() {
            return Ok(format!(
                "a key is set for {endpoint}; it is checked at the first call"
            ));
        }
        match runtime.models().await.as_deref() {
            Ok([]) => Err(format!("{endpoint} has no models")),
            Ok(models) => {
                let names = dr_text::one_line(&models.join(", "));
                Ok(format!(
                    "{endpoint} serves {}",
                    dr_text::truncate(&names, 200)
                ))
            }
            // Many gateways pass on nothing but the chat requests.
            Err(CallError::Crashed(why)) => Ok(format!("{why}, but it answers")),
            Err(CallError::Unusable(why) | CallError::RateLimited { message: why, .. }) => {
                Err(why.clone())
            }
            Err(other) => Err(other.to_string()),
        }
    }
}

async fn diagnose_program(name: RuntimeName) -> Option<Diagnosis> {
    let version = probe(name).await?.map_err(|error| error.to_string());
    let found =
        version.map(|version| format!("version {version}; the login is checked at the first call"));
    Some(Diagnosis::new(name.as_str(), found))
}

fn diagnose_command(name: &str, command: Option<String>, flag: &str) -> Diagnosis {
    let found = command.map(|_| "a command is set; it was not run".to_owned());
    Diagnosis::new(
        name,
        found.ok_or_else(|| format!("no command is set; pass {flag} CMD")),
    )
}

/// The program's version, if `name` is a program.
async fn probe(name: RuntimeName) -> Option<Result<String, ProbeError>> {
    match name {
        RuntimeName::Claude => Some(ClaudeRuntime::new().probe().await),
        RuntimeName::Codex => Some(CodexRuntime::new().probe().await),
        RuntimeName::Gemini => Some(AcpRuntime::gemini().probe().await),
        RuntimeName::Opencode => Some(AcpRuntime::opencode().probe().await),
        RuntimeName::Acp | RuntimeName::Api | RuntimeName::Command | RuntimeName::Reader => None,
    }
}
