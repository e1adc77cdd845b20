//! What Claude Code's `stream-json` events mean for a call.

use std::collections::HashMap;
use std::time::Duration;

use dr_agent::{AgentEvent, CallError, Reply, Usage};
use jiff::Timestamp;
use serde_json::Value;

use crate::mcp;
use crate::supervisor::Supervisor;
use crate::words::{mentions, reported};

/// A retry that waits longer than this is obeying the service, not the program's own back-off.
const STATED_WAIT: Duration = Duration::from_secs(5);
/// Allows for clocks that differ, so that the call after a reset is not refused again.
const RESET_MARGIN: Duration = Duration::from_secs(5);

/// What has been heard so far.
pub(super) struct Transcript<'a> {
    supervisor: &'a Supervisor,
    tools: Option<Vec<Value>>,
    /// By message id, since a message of several blocks comes as several events.
    turns: HashMap<String, Usage>,
    total: Option<Usage>,
    error: String,
    stated_wait: Option<Duration>,
    resets_at: Option<Timestamp>,
}

impl<'a> Transcript<'a> {
    pub(super) fn new(supervisor: &'a Supervisor) -> Self {
        Self {
            supervisor,
            tools: None,
            turns: HashMap::new(),
            total: None,
            error: String::new(),
            stated_wait: None,
            resets_at: None,
        }
    }

    /// The call's outcome, if this event decides it.
    pub(super) fn hear(&mut self, event: &Value) -> Option<Result<Reply, CallError>> {
        match (text(&event["type"]), text(&event["subtype"])) {
            ("result", _) => return Some(self.result(event)),
            ("system", "init") => return self.init(event).map(Err),
            ("system", "api_retry") => return self.retry(event).map(Err),
            ("assistant", _) => {
                self.assistant(event);
                return self.check_budget(event).err().map(Err);
            }
            ("rate_limit_event", _) => {
                let info = &event["rate_limit_info"];
                let second = info["resetsAt"].as_i64();
                let second = second.filter(|_| info["status"] == "rejected");
                self.resets_at = second.and_then(|second| Timestamp::from_second(second).ok());
            }
            _ => {}
        }
        None
    }

    /// The program's own total, else the sum of the turns seen, which has no cost.
    pub(super) fn usage(&self) -> Usage {
        self.total
            .unwrap_or_else(|| sum(self.turns.values().copied()))
    }

    /// Takes the totals from a `result` event.
    pub(super) fn count(&mut self, result: &Value) {
        // Unlike `usage`, this includes side calls such as a web search's.
        let by_model = result["modelUsage"].as_object().into_iter().flatten();
        let mut total = sum(by_model.map(|(_, model)| tokens(model, MODEL_FIELDS)));
        if total.is_empty() {
            total = tokens(&result["usage"], API_FIELDS);
        }
        total.cost_usd = result["total_cost_usd"].as_f64().filter(|cost| *cost > 0.0);
        self.total = Some(total).filter(|total| !total.is_empty());
    }

    fn init(&mut self, event: &Value) -> Option<CallError> {
        self.tools = event["tools"].as_array().cloned();
        let is_down = |s: &Value| s["name"] == mcp::NAME && s["status"] == "failed";
        let why = "claude could not connect to our MCP server on 127.0.0.1; \
                   check that no proxy or policy is in the way";
        let mut servers = list(&event["mcp_servers"]).iter();
        servers
            .any(is_down)
            .then(|| CallError::Unusable(why.into()))
    }

    fn assistant(&mut self, event: &Value) {
        self.error = text(&event["error"]).to_owned();
        if !self.error.is_empty() {
            return;
        }
        self.stated_wait = None;
        let message = &event["message"];
        let usage = tokens(&message["usage"], API_FIELDS);
        self.turns.insert(text(&message["id"]).to_owned(), usage);
        // A tool that the role does not have at all is missing from the result's denials.
        for block in list(&message["content"]) {
            let name = text(&block["name"]);
            let is_absent = |tools: &Vec<Value>| !tools.contains(&block["name"]);
            if block["type"] == "tool_use"
                && !name.starts_with(mcp::PREFIX)
                && self.tools.as_ref().is_some_and(is_absent)
            {
                self.supervisor.note_denied(name);
            }
        }
    }

    /// An answer that is paid for is kept, so only a turn that calls a tool can end the call.
    fn check_budget(&self, event: &Value) -> Result<(), CallError> {
        let context = &self.supervisor.context;
        context.set_spent(self.usage());
        let mut blocks = list(&event["message"]["content"]).iter();
        match blocks.any(|block| block["type"] == "tool_use") {
            true => context.check_budget(),
            false => Ok(()),
        }
    }

    /// With nothing to lose, a long wait is handed to the caller, who can share it among calls.
    /// Otherwise the program sits it out, and keeps the work that is paid for.
    fn retry(&mut self, event: &Value) -> Option<CallError> {
        let wait = Duration::from_millis(event["retry_delay_ms"].as_u64().unwrap_or_default());
        self.supervisor.limit.extend(wait);
        self.stated_wait = Some(wait).filter(|wait| *wait >= STATED_WAIT);
        let seconds = self.stated_wait?.as_secs();
        let (kind, status) = (text(&event["error"]), event["error_status"].as_u64());
        let cause = status.map_or_else(|| kind.to_owned(), |status| format!("{kind} ({status})"));
        if self.turns.is_empty() {
            return Some(self.failure(kind, status, &cause));
        }
        let warning = reported("claude", &format!("{cause}; it tries again in {seconds}s"));
        let events = &self.supervisor.context.events;
        events.emit(&AgentEvent::Warning(warning));
        None
    }

    fn result(&mut self, event: &Value) -> Result<Reply, CallError> {
        self.count(event);
        for denial in list(&event["permission_denials"]) {
            let tool = short_name(text(&denial["tool_name"]));
            self.supervisor.note_denied(tool);
        }
        let (said, subtype) = (text(&event["result"]), text(&event["subtype"]));
        if event["is_error"] != true && !subtype.starts_with("error") {
            return Ok(self.supervisor.reply(said.to_owned()));
        }
        if subtype == "error_max_budget_usd" {
            self.supervisor.context.set_spent(self.usage());
            self.supervisor.context.check_budget()?;
            return Err(CallError::OverBudget("the cap on cost is reached".into()));
        }
        let errors: Vec<_> = list(&event["errors"]).iter().map(text).collect();
        let errors = errors.join("; ");
        let mut accounts = [said, &errors, subtype].into_iter();
        let said = accounts.find(|said| !said.is_empty()).unwrap_or("failed");
        Err(self.failure(&self.error, event["api_error_status"].as_u64(), said))
    }

    fn failure(&self, kind: &str, status: Option<u64>, said: &str) -> CallError {
        let message = reported("claude", said);
        match (kind, status) {
            ("authentication_failed" | "billing_error" | "model_not_found", _)
            | (_, Some(401..=404)) => CallError::Unusable(message),
            ("rate_limit" | "server_error" | "overloaded", _) | (_, Some(408 | 429 | 500..)) => {
                let until = |reset: Timestamp| Timestamp::now().duration_until(reset);
                let reset = self.resets_at.map(until).and_then(|d| d.try_into().ok());
                let reset = reset.map(|wait: Duration| wait + RESET_MARGIN);
                if kind == "rate_limit" || status == Some(429) {
                    CallError::rate_limited_for(message, reset.or(self.stated_wait))
                } else {
                    CallError::overloaded(message, self.stated_wait)
                }
            }
            (_, Some(400)) if mentions(said, &["api key", "api_key", "api-key"]) => {
                CallError::Unusable(message)
            }
            _ => CallError::Crashed(message),
        }
    }
}

/// One of our tools by its own name, and any other as the program names it.
pub(super) fn short_name(tool: &str) -> &str {
    tool.strip_prefix(mcp::PREFIX).unwrap_or(tool)
}

/// The names of fresh input, input written to the cache, input read from it, and output.
type Fields = [&'static str; 4];
const API_FIELDS: Fields = [
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
];
const MODEL_FIELDS: Fields = [
    "inputTokens",
    "cacheCreationInputTokens",
    "cacheReadInputTokens",
    "outputTokens",
];

fn tokens(counts: &Value, fields: Fields) -> Usage {
    let [fresh, written, read, output] = fields.map(|f| counts[f].as_u64().unwrap_or_default());
    let mut usage = Usage::new(fresh.saturating_add(written).saturating_add(read), output);
    usage.cached_tokens = read;
    usage
}

fn sum(parts: impl Iterator<Item = Usage>) -> Usage {
    let mut total = Usage::default();
    parts.for_each(|part| total += part);
    total
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
