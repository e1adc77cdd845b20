//! Replies in the OpenAI Chat Completions format.

use serde_json::{Value, json};

use super::json::with;
use crate::Request;
use crate::answer::Turn;

pub(super) fn whole(request: &Request, turn: &Turn, number: usize) -> Value {
    let mut message = json!({"role": "assistant", "content": turn.text});
    let mut finish_reason = "stop";
    if !turn.calls.is_empty() {
        let calls = turn.calls.iter().enumerate().map(|(index, (name, input))| {
            json!({
                "index": index,
                "id": format!("call_{number}_{index}"),
                "type": "function",
                "function": {"name": name, "arguments": input.to_string()},
            })
        });
        message["tool_calls"] = calls.collect();
        finish_reason = "tool_calls";
    }
    json!({
        "id": format!("chatcmpl-{number}"),
        "object": "chat.completion",
        "created": 0,
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": turn.input_tokens,
            "completion_tokens": turn.output_tokens,
            "total_tokens": turn.input_tokens.saturating_add(turn.output_tokens),
        },
    })
}

pub(super) fn stream(completion: &Value) -> String {
    let chunk = |choices: Value, usage: &Value| {
        let fields = json!({"object": "chat.completion.chunk", "choices": choices, "usage": usage});
        format!("data: {}\n\n", with(completion, fields))
    };
    let choice = &completion["choices"][0];
    let content = json!([{"index": 0, "delta": choice["message"], "finish_reason": null}]);
    let finish = json!([{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]);
    [
        chunk(content, &Value::Null),
        chunk(finish, &Value::Null),
        chunk(json!([]), &completion["usage"]),
        "data: [DONE]\n\n".to_owned(),
    ]
    .concat()
}
