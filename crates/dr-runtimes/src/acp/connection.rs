//! One call's JSON-RPC conversation: a new session, a prompt, and the agent's questions.

use std::sync::Arc;

use dr_agent::{Access, AgentEvent, Budget, Call, CallError, Reply};
use dr_process::{Command, Ending};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::failure;
use super::launch::Launch;
use super::permission::{self, Decision};
use super::transcript::{News, Transcript};
use crate::confinement::warn_of_refusal;
use crate::instructions::instructions;
use crate::mcp;
use crate::program::Program;
use crate::session::{OVERSIZED, Session};
use crate::supervisor::Supervisor;
use crate::words::reported;

const VERSION: u64 = 1;
const METHOD_NOT_FOUND: i64 = -32601;
const MOST_REASONS: usize = 10;

pub(super) struct Connection<'a> {
    session: Session<'a>,
    name: &'static str,
    launch: &'a Launch,
    call: &'a Call,
    supervisor: &'a Supervisor,
    transcript: Transcript,
    last_id: u64,
    /// The agent's name for its session, once it has given one.
    session_id: String,
    /// Why edits were refused, which the agent has yet to be told.
    refused_edits: Vec<String>,
    /// Why and since when the agent waits to try a request again.
    retrying: Option<(String, Instant)>,
    has_warned_of_refusal: bool,
}

impl<'a> Connection<'a> {
    pub(super) fn open(
        program: &'a Program,
        command: Command,
        launch: &'a Launch,
        call: &'a Call,
        supervisor: &'a Arc<Supervisor>,
    ) -> Result<Self, CallError> {
        Ok(Self {
            session: Session::start(program, command, &launch.working_folder, supervisor)?,
            name: program.product.name,
            launch,
            call,
            supervisor,
            transcript: Transcript::default(),
            last_id: 0,
            session_id: String::new(),
            refused_edits: Vec::new(),
            retrying: None,
            has_warned_of_refusal: false,
        })
    }

    /// Carries out the call, and ends the agent. `on_begun` is called once its session is open.
    pub(super) async fn run(
        mut self,
        server: Option<&mcp::Server>,
        on_begun: impl FnOnce(),
    ) -> Result<Reply, CallError> {
        let outcome = self.converse(server, on_begun).await;
        if outcome.is_err() && !self.session_id.is_empty() {
            // This also ends a command that the agent runs in a process group of its own.
            self.send(
                json!({"method": "session/cancel", "params": {"sessionId": self.session_id}}),
            );
            self.session.linger().await;
        }
        self.session.stop().await;
        outcome.map(|text| self.supervisor.reply(text))
    }

    async fn converse(
        &mut self,
        server: Option<&mcp::Server>,
        on_begun: impl FnOnce(),
    ) -> Result<String, CallError> {
        let has_tools = self.begin(server).await?;
        on_begun();
        let mut prompt = instructions(self.call, self.launch.tool_prefix.filter(|_| has_tools));
        prompt += &format!(
            include_str!("../../prompts/folder.md"),
            folder = self.call.folder.display()
        );
        let reply = self
            .prompt(&format!("{prompt}\n{}", self.call.prompt))
            .await?;
        let has_output = self.call.output().is_some_and(|output| output.exists());
        let may_edit = self.call.access != Access::ReadOnly;
        if self.refused_edits.is_empty() || has_output || !may_edit {
            return Ok(reply);
        }
        self.supervisor.context.check_budget()?;
        let reasons = format!("- {}", self.refused_edits.join("\n- "));
        let told = format!(
            include_str!("../../prompts/refused-edits.md"),
            reasons = reasons
        );
        let second = self.prompt(&told).await?;
        Ok(if second.trim().is_empty() {
            reply
        } else {
            second
        })
    }

    /// Opens the agent's session, and says whether it has our tools.
    async fn begin(&mut self, server: Option<&mcp::Server>) -> Result<bool, CallError> {
        let client = json!({"name": mcp::NAME, "version": env!("CARGO_PKG_VERSION")});
        let offer =
            json!({"protocolVersion": VERSION, "clientCapabilities": {}, "clientInfo": client});
        let agent = self.set_up("initialize", offer).await?;
        if agent["protocolVersion"] != VERSION {
            let (name, version) = (self.name, &agent["protocolVersion"]);
            return Err(CallError::Unusable(format!(
                "{name} speaks version {version} of the Agent Client Protocol, and we speak {VERSION}"
            )));
        }
        let takes_http = agent["agentCapabilities"]["mcpCapabilities"]["http"] == true;
        if server.is_some() && !takes_http {
            self.warn("it takes no MCP server over HTTP, so it works without our tools");
        }
        let servers = server.filter(|_| takes_http).map(|server| {
            let login =
                json!({"name": "Authorization", "value": format!("Bearer {}", server.token)});
            json!({"type": "http", "name": mcp::NAME, "url": server.url, "headers": [login]})
        });
        let has_tools = servers.is_some();
        let folder = self.launch.working_folder.to_string_lossy();
        let new = json!({"cwd": folder, "mcpServers": Vec::from_iter(servers)});
        let session = self.set_up("session/new", new).await?;
        let id = session["sessionId"].as_str().filter(|id| !id.is_empty());
        let no_id = || CallError::Unusable(format!("{} opened no session", self.name));
        self.session_id = id.ok_or_else(no_id)?.to_owned();
        if let Some(model) = self.call.model.as_ref().filter(|_| !self.launch.has_model) {
            self.choose_model(model, &session["configOptions"]).await?;
        }
        Ok(has_tools)
    }

    async fn choose_model(&mut self, model: &str, options: &Value) -> Result<Value, CallError> {
        let mut options = options.as_array().into_iter().flatten();
        let option =
            options.find(|option| option["category"] == "model" || option["id"] == "model");
        let id = &self.session_id;
        let (method, params) = match option {
            Some(option) => (
                "session/set_config_option",
                json!({"sessionId": id, "configId": option["id"], "value": model}),
            ),
            None => (
                "session/set_model",
                json!({"sessionId": id, "modelId": model}),
            ),
        };
        self.set_up(method, params).await
    }

    /// A request that has nothing to do with the work, so that every call would fail as it does.
    async fn set_up(&mut self, method: &str, params: Value) -> Result<Value, CallError> {
        let name = self.name;
        let unusable =
            |said: &str| CallError::Unusable(reported(name, &format!("{method}: {said}")));
        match self.request(method, params).await {
            Ok(answer) => answer.map_err(|error| unusable(&failure::words(&error))),
            Err(CallError::Crashed(why)) => Err(CallError::Unusable(why)),
            Err(error) => Err(error),
        }
    }

    async fn prompt(&mut self, text: &str) -> Result<String, CallError> {
        let params =
            json!({"sessionId": self.session_id, "prompt": [{"type": "text", "text": text}]});
        let result = match self.request("session/prompt", params).await? {
            Ok(result) => result,
            Err(error) => {
                self.report_spend().await;
                let status = match &self.launch.api {
                    Some(api) => api.error_status(&self.session_id).await,
                    None => None,
                };
                let code = status.or(error["code"].as_i64());
                return Err(failure::classify(self.name, code, &failure::words(&error)));
            }
        };
        self.transcript.settle(&result["usage"]);
        self.report_spend().await;
        self.check_caps_are_measured()?;
        match result["stopReason"].as_str().unwrap_or("no reason") {
            "end_turn" => self.transcript.take_reply(self.name),
            other => Err(CallError::Crashed(reported(
                self.name,
                &format!("it stopped early ({other})"),
            ))),
        }
    }

    /// The agent's result or its error. Meanwhile, whatever it sends is dealt with.
    async fn request(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, Value>, CallError> {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        loop {
            let mut message = match self.session.next().await {
                Ok(message) => message,
                Err(ending) => return Err(self.ended(ending).await),
            };
            if let Some((_, since)) = self.retrying.take() {
                self.supervisor.limit.extend(since.elapsed());
            }
            match (message["method"].as_str(), message.get("id")) {
                (Some(method), Some(id)) => self.answer(method, id, &message["params"]).await,
                (Some("session/update"), None) => self.hear(&message["params"]["update"]).await?,
                (None, Some(id)) if *id == self.last_id => {
                    return Ok(match message["error"].take() {
                        Value::Null => Ok(message["result"].take()),
                        error => Err(error),
                    });
                }
                _ if message["type"] == OVERSIZED => self.transcript.note_gap(),
                _ => {}
            }
        }
    }

    /// Why there is no answer. Time that the service used up is not held against the work.
    async fn ended(&mut self, ending: Ending) -> CallError {
        self.report_spend().await;
        if ending == Ending::TimedOut {
            let waiting = match &self.launch.api {
                Some(api) => api.waiting_for(&self.session_id).await,
                None => self.retrying.take().map(|(why, _)| why),
            };
            if let Some(why) = waiting {
                return CallError::rate_limited(reported(self.name, &why));
            }
        }
        match ending {
            Ending::TimedOut => CallError::TimedOut,
            Ending::Interrupted => CallError::Cancelled,
            _ => self.session.fail(ending).await,
        }
    }

    async fn hear(&mut self, update: &Value) -> Result<(), CallError> {
        let context = &self.supervisor.context;
        match self.transcript.hear(update) {
            Some(News::ToolCall) if context.budget() != Budget::default() => {
                self.report_spend().await;
                context.check_budget()?;
            }
            Some(News::CommandEnded(output)) if !self.has_warned_of_refusal => {
                self.has_warned_of_refusal = warn_of_refusal(self.call, context, &output);
            }
            Some(News::Retrying(why)) => self.retrying = Some((why, Instant::now())),
            _ => {}
        }
        Ok(())
    }

    /// We offer no files and no terminal, so permission is all that an agent can ask for.
    async fn answer(&mut self, method: &str, id: &Value, params: &Value) {
        if method != "session/request_permission" {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "not supported"});
            return self.send(json!({"id": id, "error": error}));
        }
        let tool = self.transcript.tool_call(&params["toolCall"]);
        let folder = &self.launch.working_folder;
        let decision = permission::decide(&tool, self.call, folder, self.supervisor).await;
        let outcome = permission::outcome(&params["options"], matches!(decision, Decision::Allow));
        self.send(json!({"id": id, "result": outcome}));
        if let Decision::RefuseEdit(why) = decision
            && self.refused_edits.len() < MOST_REASONS
            && !self.refused_edits.contains(&why)
        {
            self.refused_edits.push(why);
        }
    }

    async fn report_spend(&self) {
        let context = &self.supervisor.context;
        let heard = self.transcript.spent(self.launch.updates_count_requests);
        let asked = match &self.launch.api {
            Some(api) if !self.session_id.is_empty() => api.spent(&self.session_id).await,
            _ => None,
        };
        // An agent that has died cannot be asked, and what it said before still stands.
        let heard = Some(heard)
            .filter(|heard| self.launch.api.is_none() || heard.tokens() > context.spent().tokens());
        if let Some(total) = asked.or(heard) {
            context.set_spent(total);
        }
    }

    fn check_caps_are_measured(&self) -> Result<(), CallError> {
        let context = &self.supervisor.context;
        let (budget, spent) = (context.budget(), context.spent());
        let what = if budget.max_cost_usd.is_some() && spent.cost_usd.is_none() {
            "cost"
        } else if budget.max_tokens.is_some() && spent.tokens() == 0 {
            "token use"
        } else {
            return Ok(());
        };
        Err(CallError::Unusable(format!(
            "{} reported no {what}, so a cap on it could not be kept",
            self.name
        )))
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.session.send(format!("{message}\n"));
    }

    fn warn(&self, warning: &str) {
        let warning = AgentEvent::Warning(reported(self.name, warning));
        self.supervisor.context.events.emit(&warning);
    }
}
