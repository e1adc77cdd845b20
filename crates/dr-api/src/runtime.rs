use std::collections::BTreeMap;

use dr_agent::{AgentRuntime, Call, CallContext, CallError, Capabilities, Reply, async_trait};
use tokio::sync::OnceCell;

use crate::client::Client;
use crate::time_left::TimeLeft;
use crate::tool_loop::{Limits, ToolLoop};
use crate::{ApiFormat, Endpoint, Price};

/// As Claude Code 2.1.358 reads them, so that a name means the same on both runtimes.
const CLAUDE_ALIASES: [(&str, &str); 3] = [
    ("haiku", "claude-haiku-5-5"),
    ("opus", "claude-opus-5-6"),
    ("sonnet", "claude-sonnet-5-6"),
];
const DEFAULT_CLAUDE: &str = "sonnet";

/// An agent that runs in this process, on a model behind an HTTP API.
///
/// A call that names no model gets `sonnet` from the Anthropic API. From any other it gets the
/// server's only model, and is [`CallError::Unusable`] if there are several. So is a call under
/// a [cap](CallContext::budget) that cannot be measured: the model has no price, or the server
/// counts no tokens.
#[derive(Debug)]
pub struct ApiRuntime {
    endpoint: Endpoint,
    limits: Limits,
    aliases: BTreeMap<String, String>,
    prices: BTreeMap<String, Price>,
    client: OnceCell<Client>,
    only_model: OnceCell<String>,
}

impl ApiRuntime {
    /// A runtime over `endpoint`. Nothing is set up or sent until the first call.
    pub fn new(endpoint: Endpoint) -> Self {
        let aliases = CLAUDE_ALIASES
            .iter()
            .filter(|_| endpoint.format() == ApiFormat::Anthropic)
            .map(|&(alias, model)| (alias.to_owned(), model.to_owned()))
            .collect();
        Self {
            endpoint,
            limits: Limits {
                turns: 100,
                output_tokens: None,
            },
            aliases,
            prices: BTreeMap::new(),
            client: OnceCell::new(),
            only_model: OnceCell::new(),
        }
    }

    /// Fails a call that has no answer after this many responses. The default is 100.
    #[must_use]
    pub fn with_max_turns(mut self, turns: u32) -> Self {
        self.limits.turns = turns;
        self
    }

    /// Limits each response. The default is 32,000 for Anthropic and otherwise the server's own,
    /// and it is raised after a reply that was cut off.
    #[must_use]
    pub fn with_max_output_tokens(mut self, tokens: u32) -> Self {
        self.limits.output_tokens = Some(tokens);
        self
    }

    /// Asks for `model` when a call names `alias`. Anthropic starts with `haiku`, `sonnet` and `opus`.
    #[must_use]
    pub fn with_alias(mut self, alias: impl Into<String>, model: impl Into<String>) -> Self {
        self.aliases.insert(alias.into(), model.into());
        self
    }

    /// Reports the cost of calls to `model`, a full name or an alias. No price is built in.
    #[must_use]
    pub fn with_price(mut self, model: impl Into<String>, price: Price) -> Self {
        self.prices.insert(model.into(), price);
        self
    }

    /// The server that it talks to.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The price of `model`, if one was given under that name, its full name or an alias of it.
    pub fn price(&self, model: &str) -> Option<Price> {
        let same = |(name, _): &(&String, &Price)| self.full_name(name) == self.full_name(model);
        let price = self
            .prices
            .get(model)
            .or_else(|| Some(self.prices.iter().find(same)?.1));
        price.copied()
    }

    /// The models that the server lists. This request is not billed.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached or refuses, as for a call. [`CallError::Crashed`] means
    /// that it keeps no such list.
    pub async fn models(&self) -> Result<Vec<String>, CallError> {
        self.client().await?.models().await
    }

    fn full_name<'a>(&'a self, model: &'a str) -> &'a str {
        self.aliases.get(model).map_or(model, String::as_str)
    }

    async fn client(&self) -> Result<&Client, CallError> {
        self.client
            .get_or_try_init(async || Client::new(&self.endpoint))
            .await
    }

    async fn default_model(&self) -> Result<&str, CallError> {
        if self.endpoint.format() == ApiFormat::Anthropic {
            return Ok(DEFAULT_CLAUDE);
        }
        let find = async || {
            let why = match self.models().await {
                Ok(models) => match models.as_slice() {
                    [only] => return Ok(only.clone()),
                    [] => format!("{} has none", self.endpoint),
                    several => {
                        let names = dr_text::one_line(&several.join(", "));
                        format!("{} has {}", self.endpoint, dr_text::truncate(&names, 300))
                    }
                },
                Err(CallError::Unusable(why) | CallError::Crashed(why)) => why,
                Err(passing) => return Err(passing),
            };
            Err(CallError::Unusable(format!(
                "a model must be named, as {why}"
            )))
        };
        Ok(self.only_model.get_or_try_init(find).await?)
    }
}

#[async_trait]
impl AgentRuntime for ApiRuntime {
    fn name(&self) -> &str {
        "api"
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.reports_tokens = true;
        capabilities.reports_cost = !self.prices.is_empty();
        capabilities.approves_tools = true;
        capabilities.runs_model_commands = true;
        capabilities.keeps_edit_scope = true;
        capabilities.has_claude_models = self.endpoint.format() == ApiFormat::Anthropic;
        capabilities
    }

    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError> {
        let mut time = TimeLeft::new(call.timeout, &context.interrupt);
        let model = match &call.model {
            Some(model) => model,
            None => time.limit(self.default_model()).await??,
        };
        let price = self.price(model);
        let model = self.full_name(model);
        if price.is_none() && context.budget().max_cost_usd.is_some() {
            return Err(CallError::Unusable(format!(
                "no price is set for {model}, so a cap on cost could not be kept"
            )));
        }
        let tool_loop = ToolLoop {
            call,
            context,
            client: self.client().await?,
            endpoint: &self.endpoint,
            limits: self.limits,
            model,
            price,
            time,
        };
        tool_loop.run().await
    }
}
