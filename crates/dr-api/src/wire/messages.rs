//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::json::{list, of_type, text, text_of};
use crate::message::{Message, ModelMessage, Request, ToolCall};

/// Anthropic requires a limit, which thinking counts toward. Every model since Claude 4 allows this.
pub(crate) const OUTPUT_TOKENS: u32 = 32_000;

/// Marks for caching where this request ends and where the last one did. The server looks only a
/// few blocks back from a mark, so one mark would miss the cache after a turn with many tool calls.
pub(super) fn body(request: &Request<'_>) -> Value {
    let mut messages = Vec::new();
    for (index, message) in request.messages.iter().enumerate() {
        let is_marked = index + 2 >= request.messages.len();
        let mut content = match message {
            Message::User(text) if is_marked => json!([{"type": "text", "text": text}]),
            Message::User(text) => json!(text),
            Message::ToolUse(said, results) => {
                messages.push(json!({"role": "assistant", "content": said.echo}));
                let block = |(call, result): (&ToolCall, &String)| json!({"type": "tool_result", "tool_use_id": call.id, "content": result});
                said.calls.iter().zip(results).map(block).collect()
            }
        };
        let last = content.as_array_mut().and_then(|blocks| blocks.last_mut());
        if let Some(block) = last.filter(|_| is_marked) {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
        messages.push(json!({"role": "user", "content": content}));
    }
    let tools = request.tools.iter().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
    });
    json!({
        "model": request.model,
        "stream": false,
        "max_tokens": request.max_output_tokens.unwrap_or(OUTPUT_TOKENS),
        "system": request.system,
        "tools": tools.collect::<Value>(),
        "messages": messages,
    })
}

pub(super) fn ending(body: &Value) -> Option<&str> {
    body.get("content").map(|_| text(&body["stop_reason"]))
}

pub(super) fn said(body: &Value) -> Option<ModelMessage> {
    let blocks = &body["content"];
    let calls = of_type(blocks, "tool_use");
    let calls = calls.map(|call| ToolCall::read(&call["id"], &call["name"], &call["input"]));
    // A blank text block is refused when it is sent back.
    let is_blank =
        |block: &Value| block["type"] == "text" && text(&block["text"]).trim().is_empty();
    let echo = list(blocks).iter().filter(|block| !is_blank(block));
    Some(ModelMessage {
        text: text_of(blocks, "text"),
        calls: calls.collect::<Option<_>>()?,
        echo: echo.cloned().collect(),
    })
}
