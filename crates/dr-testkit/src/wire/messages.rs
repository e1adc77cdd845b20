//! Replies in the Anthropic Messages format.

use serde_json::{Value, json};

use super::json::{list, named_events, with};
use crate::Request;
use crate::answer::Turn;

pub(super) fn whole(request: &Request, turn: &Turn, number: usize) -> Value {
    let text = turn.text.iter();
    let text = text.map(|text| json!({"type": "text", "text": text}));
    let calls = turn.calls.iter().enumerate().map(|(index, (name, input))| {
        let id = format!("toolu_{number}_{index}");
        json!({"type": "tool_use", "id": id, "name": name, "input": input})
    });
    json!({
        "id": format!("msg_{number}"),
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": text.chain(calls).collect::<Value>(),
        "stop_reason": if turn.calls.is_empty() { "end_turn" } else { "tool_use" },
        "stop_sequence": null,
        "usage": {"input_tokens": turn.input_tokens, "output_tokens": turn.output_tokens},
    })
}

pub(super) fn stream(message: &Value) -> String {
    let usage = with(&message["usage"], json!({"output_tokens": 0}));
    let opening = json!({"content": [], "stop_reason": null, "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": with(message, opening)})];
    for (index, block) in list(&message["content"]).iter().enumerate() {
        let (emptied, delta) = if block["type"] == "text" {
            let delta = json!({"type": "text_delta", "text": block["text"]});
            (json!({"text": ""}), delta)
        } else {
            let input = block["input"].to_string();
            let delta = json!({"type": "input_json_delta", "partial_json": input});
            (json!({"input": {}}), delta)
        };
        let block = with(block, emptied);
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.push(json!({
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": null},
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }));
    events.push(json!({"type": "message_stop"}));
    named_events(&events)
}
