//! Choosing a runtime, and saying which could be chosen.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use dr_agent::{AgentRuntime, CallError};
use dr_runtimes::{ClaudeRuntime, CodexRuntime, CommandRuntime, ProbeError};

use crate::settings::Settings;
use crate::{Console, Diagnosis, Failure};

const NO_RUNTIME: &str = "no agent was found. Any one of these will do:
  install Claude Code (npm install -g @anthropic-ai/claude-code) or Codex (npm install -g @openai/codex)
  set ANTHROPIC_API_KEY or OPENAI_API_KEY
  pass --base-url URL for a local model server, or --agent-command CMD for a program of your own
  use `dr-run --runtime reader`, which reads local documents and needs no agent";

/// A value of `--runtime`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
#[non_exhaustive]
pub enum RuntimeName {
    /// The Claude Code program
    Claude,
    /// The Codex program
    Codex,
    /// The built-in agent, over the Anthropic API or an OpenAI-compatible one
    Api,
    /// Any program, given by --agent-command
    Command,
    /// The embedded model, which reads the documents in sources/ (dr-run only)
    Reader,
}

impl RuntimeName {
    /// The name as `--runtime` takes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Api => "api",
            Self::Command => "command",
            Self::Reader => "reader",
        }
    }
}

impl fmt::Display for RuntimeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for RuntimeName {
    type Err = ParseRuntimeNameError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::config::parse_name(name).map_err(ParseRuntimeNameError)
    }
}

/// A name that is not a [`RuntimeName`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseRuntimeNameError(String);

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
                let (name, detail) = self.detect().await?;
                console.progress(format_args!("Using the {name} runtime ({detail})."));
                name
            }
        };
        let runtime: Arc<dyn AgentRuntime> = match name {
            RuntimeName::Claude => Arc::new(ClaudeRuntime::new()),
            RuntimeName::Codex => Arc::new(CodexRuntime::new()),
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
    async fn detect(&self) -> Result<(RuntimeName, String), Failure> {
        for name in [RuntimeName::Claude, RuntimeName::Codex] {
            match probe(name).await {
                Some(Ok(version)) => return Ok((name, format!("version {version}"))),
                Some(Err(ProbeError::NotInstalled { .. })) | None => {}
                Some(Err(error)) => {
                    return Err(Failure::stopped(format!(
                        "{error} (or choose another --runtime)"
                    )));
                }
            }
        }
        if self.has_api_key() {
            Ok((RuntimeName::Api, self.endpoint()?.to_string()))
        } else {
            Err(Failure::stopped(NO_RUNTIME))
        }
    }

    pub(crate) async fn diagnose(&self) -> Vec<Diagnosis> {
        let program = async |name| {
            let version = probe(name).await?.map_err(|error| error.to_string());
            let found = version.map(|version| {
                format!("version {version}; the login is checked at the first call")
            });
            Some(Diagnosis::new(name.to_string(), found))
        };
        let (claude, codex, api) = tokio::join!(
            program(RuntimeName::Claude),
            program(RuntimeName::Codex),
            self.check_api()
        );
        let command = match self.agent_command() {
            Some(_) => Ok("a command is set; it was not run".into()),
            None => Err("no command is set; pass --agent-command CMD".into()),
        };
        let rest = [
            Diagnosis::new("api", api),
            Diagnosis::new("command", command),
        ];
        claude.into_iter().chain(codex).chain(rest).collect()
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

/// The program's version, if `name` is a program.
async fn probe(name: RuntimeName) -> Option<Result<String, ProbeError>> {
    match name {
        RuntimeName::Claude => Some(ClaudeRuntime::new().probe().await),
        RuntimeName::Codex => Some(CodexRuntime::new().probe().await),
        RuntimeName::Api | RuntimeName::Command | RuntimeName::Reader => None,
    }
}
