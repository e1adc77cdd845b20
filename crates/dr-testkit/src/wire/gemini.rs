//! Google's `generateContent` format.

use serde_json::{Value, json};

use super::json::{append, list, text};
use crate::answer::Turn;
use crate::{Request, ToolResult};

pub(super) fn read(body: &Value, request: &mut Request) {
    let route = request.path.rsplit('/').next().unwrap_or_default();
    request.model = route.split(':').next().unwrap_or_default().to_owned();
    request.system = text(&body["systemInstruction"]["parts"]);
    let tools = list(&body["tools"]).iter();
    let functions = tools.flat_map(|tool| list(&tool["functionDeclarations"]));
    request.tools = functions.map(|function| text(&function["name"])).collect();
    let from_user = list(&body["contents"])
        .iter()
        .filter(|turn| turn["role"] == "user");
    for parts in from_user.map(|turn| &turn["parts"]) {
        append(&mut request.user, &text(parts));
        for response in list(parts)
            .iter()
            .filter_map(|part| part.pointer("/functionResponse/response"))
        {
            request.results.push(ToolResult {
                text: text(&response["output"]) + &text(&response["error"]),
                is_error: response.get("error").is_some(),
            });
        }
    }
}

pub(super) fn whole(turn: &Turn) -> Value {
    let words = turn.text.iter().map(|text| json!({"text": text}));
    let calls = turn
        .calls
        .iter()
        .map(|(name, args)| json!({"functionCall": {"name": name, "args": args}}));
    let content = json!({"role": "model", "parts": words.chain(calls).collect::<Value>()});
    json!({
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": turn.input_tokens,
            "candidatesTokenCount": turn.output_tokens,
            "totalTokenCount": turn.input_tokens.saturating_add(turn.output_tokens),
        },
    })
}

pub(super) fn stream(response: &Value) -> String {
    format!("data: {response}\n\n")
}
