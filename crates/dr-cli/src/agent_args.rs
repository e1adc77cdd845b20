use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::{CallLog, Clock, Dispatcher, Role};

use crate::api::FormatName;
use crate::approver::TerminalApprover;
use crate::settings::Settings;
use crate::{Console, Diagnosis, Exit, Failure, RuntimeName, parse_duration};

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

    /// An OpenAI-compatible server, such as Ollama, vLLM or llama.cpp; implies --runtime api
    #[arg(long, value_name = "URL", global = true)]
    pub(crate) base_url: Option<String>,

    /// What the server speaks, which also decides the key that it gets; implies --runtime api
    #[arg(long, value_name = "FORMAT", global = true, ignore_case = true)]
    pub(crate) api_format: Option<FormatName>,

    /// The model for every role, or for one; may be repeated
    #[arg(long = "model", value_name = "[ROLE=]NAME", global = true, value_parser = parse_model)]
    pub(crate) models: Vec<(Option<Role>, String)>,

    /// Start no call once this much is spent
    #[arg(long, value_name = "USD", global = true, value_parser = parse_cost)]
    pub(crate) max_cost: Option<f64>,

    /// Start no call once this many tokens are used
    #[arg(long, value_name = "N", global = true)]
    pub(crate) max_tokens: Option<u64>,

    /// The first wait after a rate limit that states none; it then doubles [default: 60s]
    #[arg(long, value_name = "TIME", global = true, value_parser = parse_duration)]
    pub(crate) rate_limit_wait: Option<Duration>,

    /// Wait up to 12 hours for a usage limit to reset, instead of stopping
    #[arg(long, global = true)]
    pub wait_for_reset: bool,
}

impl AgentArgs {
    /// The runtime that the flags, the variables or the config file name, if they name one.
    ///
    /// # Errors
    ///
    /// If the flags contradict each other, or a variable or the file cannot be understood.
    pub fn named_runtime(&self) -> Result<Option<RuntimeName>, Failure> {
        Settings::load(self)?.named_runtime()
    }

    /// These flags with `runtime` in place of whichever they, a variable or the config file name.
    #[must_use]
    pub fn with_runtime(mut self, runtime: RuntimeName) -> Self {
        self.runtime = Some(runtime);
        if runtime != RuntimeName::Command {
            self.agent_command = None;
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

    /// One finding each for `claude`, `codex`, `api` and `command`. No model is called.
    ///
    /// If the settings themselves cannot be used, there is one finding, called `settings`.
    pub async fn diagnose(&self) -> Vec<Diagnosis> {
        match Settings::load(self).and_then(|settings| settings.named_runtime().map(|_| settings)) {
            Ok(settings) => settings.diagnose().await,
            Err(failure) => vec![Diagnosis::new("settings", Err(failure.message))],
        }
    }

    /// A dispatcher over the chosen runtime, which logs its calls in a new folder under `logs`.
    ///
    /// Nothing is written until the first call.
    ///
    /// # Errors
    ///
    /// If there is no runtime to use, it cannot keep a cap, there is no terminal to ask at, or the
    /// user interrupts the search.
    pub async fn dispatcher(
        &self,
        logs: impl AsRef<Path>,
        mode: PermissionMode,
        clock: Arc<dyn Clock>,
        console: &Console,
    ) -> Result<Dispatcher, Failure> {
        let ask = mode == PermissionMode::Ask;
        if ask && !console.is_interactive() {
            return Err(Failure::bad_input(
                "the permission mode is `ask`, and there is no terminal to ask at; pass `auto` to run unattended",
            ));
        }
        let settings = Settings::load(self)?;
        let (name, runtime) = tokio::select! {
            biased;
            chosen = settings.runtime(console) => chosen?,
            // A program may take long to tell its version.
            () = console.interrupt.raised() => {
                return Err(Failure::new(Exit::Interrupted, "interrupted"));
            }
        };
        let run = format!(
            "{}-{}",
            clock.now().strftime("%Y%m%dT%H%M%SZ"),
            std::process::id()
        );
        let dispatcher = Dispatcher::new(runtime, clock)
            .with_rate_limits(settings.rate_limits())
            .with_models(settings.models(name))
            .with_log(CallLog::new(logs.as_ref().join(run)))
            .with_budget(settings.budget())
            .map_err(|error| {
                let config = &settings.config;
                if config.max_cost.is_some() || config.max_tokens.is_some() {
                    Failure::bad_input(format!("{error} ({} sets a cap)", settings.config_name()))
                } else {
                    Failure::bad_input(error)
                }
            })?;
        Ok(if ask {
            dispatcher.with_approver(Arc::new(TerminalApprover(console.clone())))
        } else {
            dispatcher
        })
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

pub(crate) fn parse_model_name(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("the model's name is empty".into()),
        model => Ok(model.to_owned()),
    }
}

pub(crate) fn parse_cost(text: &str) -> Result<f64, String> {
    let cost = text.trim_start_matches('$').parse::<f64>().ok();
    cost.filter(|cost| cost.is_finite() && *cost >= 0.0)
        .ok_or_else(|| "expected an amount of dollars, such as 2.50".into())
}
