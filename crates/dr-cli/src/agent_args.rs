use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::{AgentRuntime, Budget, CallLog, Clock, Dispatcher, Models, RateLimitPolicy, Role};
use dr_runtimes::CommandRuntime;

use crate::approver::TerminalApprover;
use crate::{Console, Diagnosis, Failure, parse_duration};

/// A value of `--runtime`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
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

/// Flags that choose an agent runtime and govern its calls.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Agents")]
pub struct AgentArgs {
    /// What runs the agents [env: DR_RUNTIME]
    #[arg(long, global = true, ignore_case = true)]
    runtime: Option<RuntimeName>,

    /// Run CMD under `sh -c` for each call; implies --runtime command [env: DR_AGENT_COMMAND]
    #[arg(long, value_name = "CMD", global = true)]
    agent_command: Option<String>,

    /// The model for every role, or for one; may be repeated
    #[arg(long = "model", value_name = "[ROLE=]NAME", global = true, value_parser = parse_model)]
    models: Vec<(Option<Role>, String)>,

    /// Start no call once this much is spent
    #[arg(long, value_name = "USD", global = true, value_parser = parse_cost)]
    max_cost: Option<f64>,

    /// Start no call once this many tokens are used
    #[arg(long, value_name = "N", global = true)]
    max_tokens: Option<u64>,

    /// The first wait after a rate limit that states none; it then doubles
    #[arg(long, value_name = "TIME", global = true, default_value = "60s", value_parser = parse_duration)]
    rate_limit_wait: Duration,

    /// Wait up to 12 hours for a usage limit to reset, instead of stopping
    #[arg(long, global = true)]
    pub wait_for_reset: bool,
}

impl AgentArgs {
    /// The runtime that the flags or variables name, if they name one.
    ///
    /// # Errors
    ///
    /// If they contradict each other, or a variable holds an unknown name.
    pub fn named_runtime(&self) -> Result<Option<RuntimeName>, Failure> {
        match (self.runtime, &self.agent_command) {
            (None | Some(RuntimeName::Command), Some(_)) => return Ok(Some(RuntimeName::Command)),
            (Some(_), Some(_)) => {
                return Err(Failure::bad_input(
                    "--agent-command goes only with --runtime command",
                ));
            }
            (Some(name), None) => return Ok(Some(name)),
            (None, None) => {}
        }
        match variable("DR_RUNTIME") {
            Some(name) => clap::ValueEnum::from_str(&name, true)
                .map(Some)
                .map_err(|_| {
                    Failure::bad_input(format!(
                        "DR_RUNTIME is {name:?}, which is not a runtime; see --help"
                    ))
                }),
            None => Ok(variable("DR_AGENT_COMMAND").map(|_| RuntimeName::Command)),
        }
    }

    /// These flags with `runtime` in place of whichever they, a variable or the config file name.
    #[must_use]
    pub fn with_runtime(mut self, runtime: RuntimeName) -> Self {
        self.runtime = Some(runtime);
        self.agent_command
            .take_if(|_| runtime != RuntimeName::Command);
        self
    }

    /// These flags as if they ended in `--model ROLE=NAME`, which beats any other choice for `role`.
    #[must_use]
    pub fn with_model(mut self, role: Role, model: impl Into<String>) -> Self {
        self.models.push((Some(role), model.into()));
        self
    }

    /// Which runtimes are usable, and why the others are not. No model is called.
    pub async fn diagnose(&self) -> Vec<Diagnosis> {
        let found = self.runtime().map(|_| "a command is set".into());
        vec![Diagnosis::new(
            "command",
            found.map_err(|failure| failure.message),
        )]
    }

    /// Whether a cap on cost or tokens is set.
    pub fn has_budget(&self) -> bool {
        self.max_cost.is_some() || self.max_tokens.is_some()
    }

    /// A dispatcher over the chosen runtime, which logs its calls in a new folder under `logs`.
    ///
    /// With `ask`, the user approves what agents do. Nothing is written until the first call.
    ///
    /// # Errors
    ///
    /// If there is no runtime to use, it cannot keep a cap, or there is no terminal to ask at.
    pub async fn dispatcher(
        &self,
        logs: &Path,
        ask: bool,
        clock: Arc<dyn Clock>,
        console: &Console,
    ) -> Result<Dispatcher, Failure> {
        if ask && !console.is_interactive() {
            return Err(Failure::bad_input(
                "the permission mode is `ask`, and there is no terminal to ask at; pass `auto` to run unattended",
            ));
        }
        let mut policy = RateLimitPolicy::default();
        policy.first_wait = self.rate_limit_wait;
        policy.wait_for_reset = self.wait_for_reset;
        let mut budget = Budget::default();
        budget.max_cost_usd = self.max_cost;
        budget.max_tokens = self.max_tokens;
        let mut models = Models::default();
        for (role, model) in &self.models {
            models.set(*role, model);
        }
        let run = format!(
            "{}-{}",
            clock.now().strftime("%Y%m%dT%H%M%SZ"),
            std::process::id()
        );
        let dispatcher = Dispatcher::new(self.runtime()?, clock)
            .with_rate_limits(policy)
            .with_models(models)
            .with_log(CallLog::new(logs.join(run)))
            .with_budget(budget)
            .map_err(Failure::bad_input)?;
        Ok(if ask {
            dispatcher.with_approver(Arc::new(TerminalApprover(console.clone())))
        } else {
            dispatcher
        })
    }

    fn runtime(&self) -> Result<Arc<dyn AgentRuntime>, Failure> {
        match self.named_runtime()? {
            Some(RuntimeName::Command) => {
                let command = self
                    .agent_command
                    .clone()
                    .or_else(|| variable("DR_AGENT_COMMAND"));
                match command.filter(|command| !command.trim().is_empty()) {
                    Some(command) => Ok(Arc::new(CommandRuntime::new(command))),
                    None => Err(Failure::bad_input(
                        "the command runtime needs --agent-command CMD",
                    )),
                }
            }
            Some(RuntimeName::Reader) => Err(Failure::bad_input(
                "this needs an agent, and the reader only reads documents; choose another --runtime",
            )),
            _ => Err(Failure::stopped(
                "no agent is set: pass --agent-command CMD, or use `dr-run --runtime reader` on local documents",
            )),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn parse_model(text: &str) -> Result<(Option<Role>, String), String> {
    let (role, model) = match text.split_once('=') {
        Some((role, model)) => (
            Some(role.parse().map_err(|error| format!("{error}"))?),
            model,
        ),
        None => (None, text),
    };
    match model.trim() {
        "" => Err("the model's name is empty".into()),
        model => Ok((role, model.to_owned())),
    }
}

fn parse_cost(text: &str) -> Result<f64, String> {
    let cost = text.trim_start_matches('$').parse::<f64>().ok();
    cost.filter(|cost| cost.is_finite() && *cost >= 0.0)
        .ok_or_else(|| "expected an amount of dollars, such as 2.50".into())
}
