//! Which server the `api` runtime talks to, and with which key.

use dr_api::{ApiFormat, ApiRuntime, Endpoint};

use crate::settings::Settings;
use crate::values::FormatName;
use crate::{Failure, RuntimeName};

const CLAUDE_ALIASES: [&str; 3] = ["haiku", "opus", "sonnet"];

impl Settings<'_> {
    pub(crate) fn has_api_key(&self) -> bool {
        let formats = [FormatName::Anthropic, FormatName::Openai];
        formats
            .iter()
            .any(|format| self.is_set(format.key_variable()))
    }

    pub(crate) fn api_runtime(&self) -> Result<ApiRuntime, Failure> {
        let endpoint = self.endpoint()?;
        let is_anthropic = endpoint.format() == ApiFormat::Anthropic;
        let mut runtime = ApiRuntime::new(endpoint);
        for alias in CLAUDE_ALIASES.into_iter().filter(|_| is_anthropic) {
            let variable = format!("ANTHROPIC_DEFAULT_{}_MODEL", alias.to_uppercase());
            if let Some(model) = self.environment.text(&variable) {
                runtime = runtime.with_alias(alias, model);
            }
        }
        for (model, price) in self.config.prices.iter().flatten() {
            runtime = runtime.with_price(model, *price);
        }
        if let Some(turns) = self.config.max_turns {
            runtime = runtime.with_max_turns(turns.get());
        }
        if let Some(tokens) = self.config.max_output_tokens {
            runtime = runtime.with_max_output_tokens(tokens.get());
        }
        self.check_models(&runtime)?;
        Ok(runtime)
    }

    /// Finds now what would otherwise stop the run at some role's first call.
    fn check_models(&self, runtime: &ApiRuntime) -> Result<(), Failure> {
        let (choices, models) = (
            self.model_choices(RuntimeName::Api),
            self.models(RuntimeName::Api),
        );
        let endpoint = runtime.endpoint();
        if choices.is_empty() && endpoint.is_default() && endpoint.format() == ApiFormat::OpenAi {
            return Err(Failure::bad_input(format!(
                "{endpoint} has no default model; pass --model NAME"
            )));
        }
        if self.budget().max_cost_usd.is_none() {
            return Ok(());
        }
        let mut in_use = choices
            .iter()
            .filter_map(|&(role, model)| role.map_or(Some(model), |role| models.get(role)));
        let unpriced = in_use.find(|model| runtime.price(model).is_none());
        let has_no_prices = self.config.prices.iter().flatten().next().is_none();
        match unpriced.or(has_no_prices.then_some("the model")) {
            None => Ok(()),
            Some(model) => Err(Failure::bad_input(format!(
                "no price is set for {model}, so a cap on cost could not be kept; use --max-tokens, \
                 or add `prices: {{MODEL: {{input: USD, output: USD}}}}`, per million tokens, to {}",
                self.config_name()
            ))),
        }
    }

    /// Each key goes only to a server of its own format.
    pub(crate) fn endpoint(&self) -> Result<Endpoint, Failure> {
        let (flags, config) = (self.flags, &self.config);
        let format_of = |url: &Option<String>| url.as_deref().map(Self::format_at);
        let in_file = config
            .api_format
            .map(|format| format.0)
            .or(format_of(&config.base_url));
        let format = (flags.api_format.or(format_of(&flags.base_url)).or(in_file))
            .unwrap_or_else(|| self.format_by_variables());

        let urls = [
            ("--base-url".to_owned(), flags.base_url.clone()),
            (
                format.url_variable().to_owned(),
                self.environment.text(format.url_variable()),
            ),
            (
                self.config_name(),
                config.base_url.clone().filter(|_| in_file == Some(format)),
            ),
        ];
        let given = urls
            .into_iter()
            .find_map(|(source, url)| Some((source, url?)));
        let (source, url) =
            given.unwrap_or_else(|| (String::new(), format.format().default_url().into()));
        let endpoint = Endpoint::new(format.format(), &url)
            .map_err(|error| Failure::bad_input(format!("{source}: {error}")))?;
        match self.environment.text(format.key_variable()) {
            Some(key) => Ok(endpoint.with_key(key)),
            None if !endpoint.is_default() => Ok(endpoint),
            None if source.is_empty() && flags.api_format.or(in_file).is_none() => {
                Err(Failure::stopped(
                    "no key is set: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --base-url for a local server",
                ))
            }
            None => Err(Failure::stopped(format!(
                "{endpoint} needs a key: set {}",
                format.key_variable()
            ))),
        }
    }

    /// An address is taken as OpenAI-compatible unless it is known to be Anthropic's.
    fn format_at(url: &str) -> FormatName {
        let shown = |url: &str| {
            Endpoint::new(ApiFormat::Anthropic, url)
                .ok()
                .map(|at| at.to_string())
        };
        if shown(url).as_deref() == Some(ApiFormat::Anthropic.default_url()) {
            FormatName::Anthropic
        } else {
            FormatName::Openai
        }
    }

    fn format_by_variables(&self) -> FormatName {
        let [anthropic, openai] = [FormatName::Anthropic, FormatName::Openai];
        let is_claude =
            |model: &str| model.starts_with("claude") || CLAUDE_ALIASES.contains(&model);
        // A gateway in Anthropic's format may serve any model.
        let wants_another = !self.is_set(anthropic.url_variable())
            && self
                .model_choices(RuntimeName::Api)
                .iter()
                .any(|(_, model)| !is_claude(model));
        let has_openai = self.is_set(openai.key_variable()) || self.is_set(openai.url_variable());
        if has_openai && (wants_another || !self.is_set(anthropic.key_variable())) {
            openai
        } else {
            anthropic
        }
    }

    fn is_set(&self, variable: &str) -> bool {
        self.environment.text(variable).is_some()
    }
}
