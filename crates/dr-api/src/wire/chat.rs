//! OpenAI's Chat Completions, as the many servers that imitate it speak it.

use serde_json::{Map, Value, json};

use super::json::{list, text, text_of};
use crate::message::{Message, ModelMessage, Request, ToolCall};

/// OpenAI's reasoning models refuse `max_tokens`, and some other servers know nothing else.
const REASONING_MODELS: [&str; 5] = ["gpt-5", "gpt-6", "o1", "o3", "o4"];

pub(super) fn body(request: &Request<'_>) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.system})];
    let mut ends = Vec::new();
    for message in request.messages {
        match message {
            Message::User(text) => messages.push(json!({"role": "user", "content": text})),
            Message::ToolUse(said, results) => add_tool_use(&mut messages, said, results),
        }
        ends.push(messages.len() - 1);
    }
    // OpenRouter's name for Claude, which caches only up to a mark. As for the Messages API, the
    // marks are where this request ends and where the last one did.
    if request
        .model
        .trim_start_matches('~')
        .starts_with("anthropic/")
    {
        for &end in ends.iter().rev().take(2) {
            let text = messages[end]["content"].take();
            let mark = json!({"type": "ephemeral"});
            messages[end]["content"] =
                json!([{"type": "text", "text": text, "cache_control": mark}]);
        }
    }
    let tools = request.tools.iter();
    let tools = tools.map(|tool| json!({"type": "function", "function": tool.as_function()}));
    let mut body = json!({
        "model": request.model,
        "stream": false,
        "tools": tools.collect::<Value>(),
        "messages": messages,
    });
    if let Some(tokens) = request.max_output_tokens {
        let is_named = |family: &&str| request.model.starts_with(family);
        let field = match REASONING_MODELS.iter().any(is_named) {
            true => "max_completion_tokens",
            false => "max_tokens",
        };
        body[field] = tokens.into();
    }
    body
}

fn add_tool_use(messages: &mut Vec<Value>, said: &ModelMessage, results: &[String]) {
    let (mut calls, mut answers) = (Vec::new(), Vec::new());
    for (call, result) in said.calls.iter().zip(results) {
        let id = match call.id.as_str() {
            // Mistral's chat templates insist on nine letters and digits.
            "" => format!("call{:05}", messages.len() + calls.len()),
            id => id.to_owned(),
        };
        let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
        let mut sent = json!({"type": "function", "id": id, "function": function});
        if !call.echo.is_null() {
            sent["extra_content"] = call.echo.clone();
        }
        calls.push(sent);
        answers.push(json!({"role": "tool", "tool_call_id": id, "content": result}));
    }
    let mut message = said.echo.as_object().cloned().unwrap_or_default();
    message.insert("role".into(), "assistant".into());
    message.insert("content".into(), said.text.as_str().into());
    message.insert("tool_calls".into(), calls.into());
    messages.push(message.into());
    messages.append(&mut answers);
}

pub(super) fn ending(body: &Value) -> Option<&str> {
    let choice = &body.get("choices")?[0];
    Some(match text(&choice["message"]["refusal"]) {
        "" => text(&choice["finish_reason"]),
        _ => "refusal",
    })
}

pub(super) fn said(body: &Value) -> Option<ModelMessage> {
    let message = &body["choices"][0]["message"];
    let words = match &message["content"] {
        Value::String(words) => words,
        parts => &text_of(parts, "text"),
    };
    let calls = match &message["tool_calls"] {
        Value::Null => &[],
        calls => calls.as_array()?.as_slice(),
    };
    let calls = calls.iter().map(|call| {
        let function = &call["function"];
        let read = ToolCall::read(&call["id"], &function["name"], &function["arguments"])?;
        // Gemini signs its calls here, and refuses one that comes back unsigned.
        let echo = call["extra_content"].clone();
        Some(ToolCall { echo, ..read })
    });
    // Reasoning models expect their reasoning back, and some servers refuse the other name for it.
    let mut echo = Map::new();
    for name in ["reasoning", "reasoning_content"] {
        if let Some(reasoning) = message[name].as_str() {
            echo.insert(name.into(), reasoning.into());
        }
    }
    if let details @ [_, ..] = list(&message["reasoning_details"]) {
        echo.insert("reasoning_details".into(), details.into());
    }
    Some(ModelMessage {
        text: words.trim().to_owned(),
        calls: calls.collect::<Option<_>>()?,
        echo: echo.into(),
    })
}
