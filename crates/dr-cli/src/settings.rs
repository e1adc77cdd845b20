//! Flags, variables and the config file, merged in that order.

use std::path::Path;

use dr_agent::{Budget, Models, RateLimitPolicy, Role};

use crate::config::Config;
use crate::environment::Environment;
use crate::{AgentArgs, Failure, RuntimeName};

pub(crate) struct Settings<'a> {
    pub(crate) flags: &'a AgentArgs,
    pub(crate) environment: Environment,
    pub(crate) config: Config,
}

impl<'a> Settings<'a> {
    pub(crate) fn load(flags: &'a AgentArgs) -> Result<Self, Failure> {
        let environment = Environment::current();
        let config = Config::path(&environment).map(|path| Config::read(&path, Path::new(".")));
        let config = config.transpose()?.unwrap_or_default();
        Ok(Self {
            flags,
            environment,
            config,
        })
    }

    pub(crate) fn named_runtime(&self) -> Result<Option<RuntimeName>, Failure> {
        let flags = self.flags;
        let implied = [
            (
                flags.agent_command.is_some(),
                "--agent-command",
                RuntimeName::Command,
            ),
            (
                flags.acp_command.is_some(),
                "--acp-command",
                RuntimeName::Acp,
            ),
            (flags.base_url.is_some(), "--base-url", RuntimeName::Api),
            (flags.api_format.is_some(), "--api-format", RuntimeName::Api),
        ];
        let mut named = flags.runtime;
        for (_, flag, runtime) in implied.into_iter().filter(|(is_given, ..)| *is_given) {
            if *named.get_or_insert(runtime) != runtime {
                return Err(Failure::bad_input(format!(
                    "{flag} goes only with --runtime {runtime}"
                )));
            }
        }
        if named.is_some() {
            return Ok(named);
        }
        if let Some(name) = self.environment.text("DR_RUNTIME") {
            let bad = |problem| Failure::bad_input(format!("DR_RUNTIME: {problem}"));
            return name.parse().map(Some).map_err(bad);
        }
        let by_variable = self
            .environment
            .text("DR_AGENT_COMMAND")
            .map(|_| RuntimeName::Command);
        let acp = self
            .environment
            .text("DR_ACP_COMMAND")
            .map(|_| RuntimeName::Acp);
        Ok(by_variable.or(acp).or(self.runtime_in_file()))
    }

    fn runtime_in_file(&self) -> Option<RuntimeName> {
        let config = &self.config;
        let uses_api = config.base_url.is_some() || config.api_format.is_some();
        (config.runtime.map(|name| name.0))
            .or(config.agent_command.as_ref().map(|_| RuntimeName::Command))
            .or(config.acp_command.as_ref().map(|_| RuntimeName::Acp))
            .or(uses_api.then_some(RuntimeName::Api))
    }

    pub(crate) fn agent_command(&self) -> Option<String> {
        (self.flags.agent_command.clone())
            .or_else(|| self.environment.text("DR_AGENT_COMMAND"))
            .or_else(|| self.config.agent_command.clone())
            .filter(|command| !command.trim().is_empty())
    }

    pub(crate) fn acp_command(&self) -> Option<String> {
        (self.flags.acp_command.clone())
            .or_else(|| self.environment.text("DR_ACP_COMMAND"))
            .or_else(|| self.config.acp_command.clone())
            .filter(|command| !command.trim().is_empty())
    }

    /// Each choice of a model for `runtime`. A later one for the same role wins.
    pub(crate) fn model_choices(&self, runtime: RuntimeName) -> Vec<(Option<Role>, &str)> {
        let flags = self
            .flags
            .models
            .iter()
            .map(|(role, model)| (*role, model.as_str()));
        // The file's models belong to the file's runtime, and mean nothing to another.
        let file_applies = self.runtime_in_file().is_none_or(|named| named == runtime)
            && flags.clone().all(|(role, _)| role.is_some());
        let every_role = self
            .config
            .model
            .iter()
            .map(|model| (None, model.0.as_str()));
        let by_role = self.config.models.iter().flatten();
        let by_role = by_role.map(|(role, model)| (Some(role.0), model.0.as_str()));
        every_role
            .chain(by_role)
            .filter(|_| file_applies)
            .chain(flags)
            .collect()
    }

    pub(crate) fn models(&self, runtime: RuntimeName) -> Models {
        let mut models = Models::default();
        for (role, model) in self.model_choices(runtime) {
            models.set(role, model);
        }
        models
    }

    pub(crate) fn budget(&self) -> Budget {
        let mut budget = Budget::default();
        budget.max_cost_usd = self
            .flags
            .max_cost
            .or(self.config.max_cost.map(|cost| cost.0));
        budget.max_tokens = self.flags.max_tokens.or(self.config.max_tokens);
        budget
    }

    pub(crate) fn rate_limits(&self) -> RateLimitPolicy {
        let mut policy = RateLimitPolicy::default();
        let in_file = self.config.rate_limit_wait.map(|wait| wait.0);
        policy.first_wait = self
            .flags
            .rate_limit_wait
            .or(in_file)
            .unwrap_or(policy.first_wait);
        policy.wait_for_reset =
            self.flags.wait_for_reset || self.config.wait_for_reset == Some(true);
        policy
    }

    /// The config file, as a message should name it.
    pub(crate) fn config_name(&self) -> String {
        let path = Config::path(&self.environment);
        path.map_or("~/.config/dr/config.yaml".into(), |path| {
            path.display().to_string()
        })
    }
}

#[cfg(test)]
mod tests;
