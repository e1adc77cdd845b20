//! What an agent's `session/update` notifications have said.

use std::collections::HashMap;

use dr_agent::{CallError, Usage};
use dr_process::OUTPUT_LIMIT;
use serde_json::{Map, Value};

use crate::words::over_limit;

/// An update that the connection must act on.
pub(super) enum News {
    /// The model has answered with a tool call, so a request has been paid for.
    ToolCall,
    /// A command has ended with this output.
    CommandEnded(String),
    /// The agent is about to try a request again, for this reason.
    Retrying(String),
}

#[derive(Default)]
pub(super) struct Transcript {
    /// What was said since the last tool call. All before that is narration.
    reply: String,
    message_id: Value,
    is_cut: bool,
    /// Those under way, by id. A request for permission need only name the id.
    tool_calls: HashMap<String, Map<String, Value>>,
    /// Of the prompts that have ended.
    settled: Usage,
    /// The sizes of the context at each earlier request of this prompt, and at the latest.
    earlier_contexts: u64,
    context: u64,
}

impl Transcript {
    pub(super) fn hear(&mut self, update: &Value) -> Option<News> {
        let said = update["content"]["text"].as_str().unwrap_or_default();
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk" => self.chunk(update, said),
            "agent_thought_chunk" if said.trim_start().starts_with("[Retry") => {
                return Some(News::Retrying(said.to_owned()));
            }
            "usage_update" => {
                self.context = update["used"].as_u64().unwrap_or_default();
                let cost = Some(&update["cost"]).filter(|cost| cost["currency"] == "USD");
                let cost = cost.and_then(|cost| cost["amount"].as_f64());
                self.settled.cost_usd = cost.filter(|cost| *cost > 0.0).or(self.settled.cost_usd);
            }
            "tool_call" => {
                self.forget_reply();
                let paid = std::mem::take(&mut self.context);
                self.earlier_contexts = self.earlier_contexts.saturating_add(paid);
                self.tool_call(update);
                return Some(News::ToolCall);
            }
            "tool_call_update" => {
                let call = self.tool_call(update);
                let has_ended = update["status"] == "completed" || update["status"] == "failed";
                if has_ended {
                    self.tool_calls.remove(update["toolCallId"].as_str()?);
                    return (call["kind"] == "execute").then(|| News::CommandEnded(output(&call)));
                }
            }
            _ => {}
        }
        None
    }

    fn chunk(&mut self, update: &Value, said: &str) {
        let id = &update["messageId"];
        if update["_meta"]["reset"] == true || *id != self.message_id {
            self.forget_reply();
            self.message_id = id.clone();
        }
        self.is_cut |= self.reply.len() + said.len() > OUTPUT_LIMIT;
        if !self.is_cut {
            self.reply.push_str(said);
        }
    }

    /// Notes an event that was too large to read, which may have been part of the reply.
    pub(super) fn note_gap(&mut self) {
        self.is_cut |= self.tool_calls.is_empty();
    }

    fn forget_reply(&mut self) {
        self.reply.clear();
        self.is_cut = false;
    }

    /// All that is known of a tool call, once `fields` are added.
    pub(super) fn tool_call(&mut self, fields: &Value) -> Value {
        let id = fields["toolCallId"].as_str().unwrap_or_default();
        let known = self.tool_calls.entry(id.to_owned()).or_default();
        let given = fields.as_object().into_iter().flatten();
        let given = given.filter(|(_, value)| !value.is_null());
        known.extend(given.map(|(name, value)| (name.clone(), value.clone())));
        known.clone().into()
    }

    /// Takes the counts from a prompt's result, in place of the estimate.
    pub(super) fn settle(&mut self, usage: &Value) {
        let count = |field: &str| usage[field].as_u64().unwrap_or_default();
        let output = count("outputTokens").saturating_add(count("thoughtTokens"));
        // Agents differ on whether the input includes what was cached, and agree on the total.
        let input = count("inputTokens").max(count("totalTokens").saturating_sub(output));
        let mut counted = Usage::new(input, output);
        counted.cached_tokens = count("cachedReadTokens");
        if !counted.is_empty() {
            self.settled += counted;
            (self.earlier_contexts, self.context) = (0, 0);
        }
    }

    /// What has been used. `estimates` adds the requests of a prompt that has not ended.
    pub(super) fn spent(&self, estimates: bool) -> Usage {
        let mut spent = self.settled;
        if estimates {
            spent += Usage::new(self.earlier_contexts.saturating_add(self.context), 0);
        }
        spent
    }

    pub(super) fn take_reply(&mut self, agent: &str) -> Result<String, CallError> {
        if self.is_cut {
            return Err(CallError::Crashed(over_limit(format_args!(
                "the reply from {agent}"
            ))));
        }
        Ok(std::mem::take(&mut self.reply))
    }
}

fn output(tool_call: &Value) -> String {
    let parts = tool_call["content"].as_array().into_iter().flatten();
    parts
        .filter_map(|part| part["content"]["text"].as_str())
        .collect()
}
