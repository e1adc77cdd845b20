//! What the events of `codex exec --json` mean for a call.

use dr_agent::{AgentEvent, Usage};
use serde_json::Value;
use tokio::time::Instant;

use super::failure;
use crate::session::OVERSIZED;
use crate::supervisor::Supervisor;
use crate::words::reported;

/// The program would try a refused key five times over each transport.
const MOST_REFUSALS: u32 = 3;

/// What has been heard so far.
pub(super) struct Transcript<'a> {
    supervisor: &'a Supervisor,
    last_message: String,
    /// Whether an event too large to read has come since that message.
    has_gap: bool,
    refusals: u32,
    /// Why and since when the program waits to try again. It never says for how long.
    retrying: Option<(String, Instant)>,
}

impl<'a> Transcript<'a> {
    pub(super) fn new(supervisor: &'a Supervisor) -> Self {
        Self {
            supervisor,
            last_message: String::new(),
            has_gap: false,
            refusals: 0,
            retrying: None,
        }
    }

    /// The reply or the program's account of the failure, if this event decides the call.
    pub(super) fn hear(&mut self, event: &Value) -> Option<Result<String, String>> {
        if let Some((_, since)) = self.retrying.take() {
            self.supervisor.limit.extend(since.elapsed());
        }
        match text(&event["type"]) {
            OVERSIZED => self.has_gap = true,
            "item.completed" => self.item(&event["item"]),
            "error" => return self.error(text(&event["message"])).map(Err),
            "turn.failed" => return Some(Err(text(&event["error"]["message"]).to_owned())),
            "turn.completed" => {
                self.supervisor.context.spend(usage(&event["usage"]));
                return Some(Ok(std::mem::take(&mut self.last_message)));
            }
            _ => {}
        }
        None
    }

    /// Whether the last message that we could read may not be the program's last.
    pub(super) fn may_have_lost_reply(&self) -> bool {
        self.has_gap
    }

    /// The failure that the program is sitting out, if that is the last we heard of it.
    pub(super) fn stalled_by(&self) -> Option<&str> {
        self.retrying.as_ref().map(|(cause, _)| cause.as_str())
    }

    /// Errors also come in calls that go on to succeed.
    fn error(&mut self, message: &str) -> Option<String> {
        let cause = failure::retried_cause(message)?;
        let status = failure::status(cause);
        self.refusals += u32::from(status == Some(401));
        if failure::will_pass(cause) {
            self.retrying = Some((cause.to_owned(), Instant::now()));
        }
        // The other retries follow within seconds.
        if status == Some(429) {
            let warning = reported("codex", &format!("{cause}; it will try again"));
            let events = &self.supervisor.context.events;
            events.emit(&AgentEvent::Warning(warning));
        }
        (self.refusals >= MOST_REFUSALS).then(|| cause.to_owned())
    }

    fn item(&mut self, item: &Value) {
        match (text(&item["type"]), text(&item["status"])) {
            ("agent_message", _) => {
                text(&item["text"]).clone_into(&mut self.last_message);
                self.has_gap = false;
            }
            ("mcp_tool_call", "failed") if text(&item["error"]["message"]).contains("approval") => {
                let (server, tool) = (text(&item["server"]), text(&item["tool"]));
                let name = format!("mcp__{server}__{tool}");
                self.supervisor.note_denied(&name);
            }
            _ => {}
        }
    }
}

fn usage(counts: &Value) -> Usage {
    let count = |field: &str| counts[field].as_u64().unwrap_or_default();
    let mut usage = Usage::new(count("input_tokens"), count("output_tokens"));
    usage.cached_tokens = count("cached_input_tokens");
    usage
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
