use std::path::PathBuf;
use std::time::Duration;

use dr_agent::Role;

use crate::parse_duration;
use crate::values::{FormatName, RuntimeName, parse_cost, parse_model_name};

/// Who decides what agents may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PermissionMode {
    /// Each agent does what its role allows, and no one is asked.
    #[default]
    Auto,
    /// The user is asked at the terminal.
    Ask,
}

/// Flags that choose an agent runtime and govern its calls.
///
/// They beat variables, which beat the user's config file, `~/.config/dr/config.yaml`.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Agents", about = None, long_about = None)]
pub struct AgentArgs {
    /// What runs the agents; by default claude, else codex, else api if a key is set [env: DR_RUNTIME]
    #[arg(long, global = true, ignore_case = true)]
    pub(crate) runtime: Option<RuntimeName>,

    /// Run CMD under `sh -c` for each call; implies --runtime command [env: DR_AGENT_COMMAND]
    #[arg(long, value_name = "CMD", global = true)]
    pub(crate) agent_command: Option<String>,

    /// An agent that speaks the Agent Client Protocol; implies --runtime acp [env: DR_ACP_COMMAND]
    #[arg(long, value_name = "CMD", global = true)]
    pub(crate) acp_command: Option<String>,

    /// An OpenAI-compatible server, such as Ollama, vLLM or llama.cpp; implies --runtime api
    #[arg(long, value_name = "URL", global = true)]
    pub(crate) base_url: Option<String>,

    /// What the server speaks, which also decides the key that it gets; implies --runtime api
    #[arg(long, value_name = "FORMAT", global = true, ignore_case = true)]
    pub(crate) api_format: Option<FormatName>,

    /// The model for every role, or for one; may be repeated
    #[arg(long = "model", value_name = "[ROLE=]NAME", global = true, value_parser = parse_model)]
    pub(crate) models: Vec<(Option<Role>, String)>,

    /// Stop once this much is spent
    #[arg(long, value_name = "USD", global = true, value_parser = parse_cost)]
    pub(crate) max_cost: Option<f64>,

    /// Stop once this many tokens are used
    #[arg(long, value_name = "N", global = true)]
    pub(crate) max_tokens: Option<u64>,

    /// The first wait after a rate limit that states none; it then doubles [default: 60s]
    #[arg(long, value_name = "TIME", global = true, value_parser = parse_duration)]
    pub(crate) rate_limit_wait: Option<Duration>,

    /// Wait up to 12 hours for a usage limit to reset, instead of stopping
    #[arg(long, global = true)]
    pub wait_for_reset: bool,

    /// Let sandboxed commands also write to PATH; may be repeated
    #[arg(long, value_name = "PATH", global = true)]
    pub(crate) writable: Vec<PathBuf>,

    /// Let sandboxed commands have this variable, though it names a secret; may be repeated
    #[arg(long, value_name = "NAME", global = true, value_parser = parse_variable_name)]
    pub(crate) pass_env: Vec<String>,

    /// Confine --agent-command too, and stop if this system has no sandbox
    #[arg(long, global = true, conflicts_with = "no_sandbox")]
    pub(crate) sandbox: bool,

    /// Let a generator's commands, the tests and the setup do whatever you can
    #[arg(long, global = true)]
    pub(crate) no_sandbox: bool,
}

impl AgentArgs {
    /// These flags with `runtime` in place of whichever they, a variable or the config file name.
    #[must_use]
    pub fn with_runtime(mut self, runtime: RuntimeName) -> Self {
        self.runtime = Some(runtime);
        if runtime != RuntimeName::Command {
            self.agent_command = None;
        }
        if runtime != RuntimeName::Acp {
            self.acp_command = None;
        }
        if runtime != RuntimeName::Api {
            (self.base_url, self.api_format) = (None, None);
        }
        self
    }

    /// These flags as if they ended in `--model ROLE=NAME`, which beats any other choice for `role`.
    #[must_use]
    pub fn with_model(mut self, role: Role, model: impl Into<String>) -> Self {
        self.models.push((Some(role), model.into()));
        self
    }

    /// Whether a flag sets a cap on cost or tokens.
    pub fn has_budget(&self) -> bool {
        self.max_cost.is_some() || self.max_tokens.is_some()
    }
}

fn parse_model(text: &str) -> Result<(Option<Role>, String), String> {
    let (role, model) = match text.split_once('=') {
        Some((role, model)) => (
            Some(role.trim().parse().map_err(|error| format!("{error}"))?),
            model,
        ),
        None => (None, text),
    };
    Ok((role, parse_model_name(model)?))
}

fn parse_variable_name(text: &str) -> Result<String, String> {
    if text.is_empty() || text.contains(['=', ',', ' ']) {
        return Err("expected one variable's name, such as NPM_TOKEN".into());
    }
    Ok(text.to_owned())
}
