//! From the agent flags to a dispatcher, or to what stands in the way of one.

use std::path::Path;
use std::sync::Arc;

use dr_agent::{CallLog, Clock, Dispatcher, redactor_for};

use crate::approver::TerminalApprover;
use crate::sandbox::describe;
use crate::settings::Settings;
use crate::{AgentArgs, Console, Diagnosis, Exit, Failure, PermissionMode, RuntimeName};

impl AgentArgs {
    /// The runtime that the flags, the variables or the config file name, if they name one.
    ///
    /// # Errors
    ///
    /// If the flags contradict each other, or a variable or the file cannot be understood.
    pub fn named_runtime(&self) -> Result<Option<RuntimeName>, Failure> {
        Settings::load(self)?.named_runtime()
    }

    /// Whether a runtime is named, or one would be found. It may still prove unusable.
    ///
    /// # Errors
    ///
    /// As [`named_runtime`](Self::named_runtime), or if a program that is installed does not run.
    pub async fn has_runtime(&self) -> Result<bool, Failure> {
        let settings = Settings::load(self)?;
        Ok(settings.named_runtime()?.is_some() || settings.detect().await?.is_some())
    }

    /// What tells this agent from another on the same runtime: its command or its server.
    /// It is empty for a program of its own name, and may hold a secret.
    ///
    /// # Errors
    ///
    /// As [`named_runtime`](Self::named_runtime).
    pub fn runtime_identity(&self) -> Result<String, Failure> {
        let settings = Settings::load(self)?;
        let identity = match settings.named_runtime()? {
            Some(RuntimeName::Command) => settings.agent_command(),
            Some(RuntimeName::Acp) => settings.acp_command(),
            Some(RuntimeName::Api) | None => settings.endpoint().ok().map(|at| at.to_string()),
            Some(_) => None,
        };
        Ok(identity.unwrap_or_default())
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

    /// One finding each for `gemini`, `opencode` and `acp`, unless the settings cannot be read.
    pub async fn diagnose_acp(&self) -> Vec<Diagnosis> {
        match Settings::load(self) {
            Ok(settings) => settings.diagnose_acp().await,
            Err(_) => Vec::new(),
        }
    }

    /// Tries the sandbox, and says what it would confine in a run of coding tasks.
    pub async fn diagnose_sandbox(&self) -> Diagnosis {
        let look = async || -> Result<_, Failure> {
            let settings = Settings::load(self)?;
            let runtime = match settings.named_runtime()? {
                Some(name) => Some(name),
                None => settings.detect().await.ok().flatten().map(|(name, _)| name),
            };
            let sandbox = settings.sandbox(runtime != Some(RuntimeName::Command))?;
            Ok(describe(sandbox.as_ref(), runtime.map(RuntimeName::as_str)))
        };
        let found = look().await.unwrap_or_else(|failure| Err(failure.message));
        Diagnosis::new("sandbox", found)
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
        let sandbox = settings.sandbox(runtime.capabilities().runs_model_commands)?;
        let dispatcher = Dispatcher::new(runtime, clock)
            .with_sandbox(sandbox)
            .with_redactor(redactor_for(Path::new(".")))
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
