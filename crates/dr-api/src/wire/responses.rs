//! OpenAI's Responses API, with nothing stored on the server.

use serde_json::{Value, json};

use super::json::{list, of_type, text, text_of};
use crate::message::{Message, ModelMessage, Request, ToolCall};

pub(super) fn body(request: &Request<'_>) -> Value {
    let mut input = Vec::new();
    for message in request.messages {
        match message {
            Message::User(text) => input.push(json!({"role": "user", "content": text})),
            Message::ToolUse(said, results) => add_tool_use(&mut input, said, results),
        }
    }
    let tools = request.tools.iter().map(|tool| {
        let mut function = tool.as_function();
        function["type"] = "function".into();
        function
    });
    let mut body = json!({
        "model": request.model,
        "stream": false,
        "store": false,
        "instructions": request.system,
        "tools": tools.collect::<Value>(),
        "input": input,
    });
    if let Some(tokens) = request.max_output_tokens {
        body["max_output_tokens"] = tokens.into();
    }
    body
}

fn add_tool_use(input: &mut Vec<Value>, said: &ModelMessage, results: &[String]) {
    input.extend_from_slice(list(&said.echo));
    input.extend(said.calls.iter().zip(results).map(|(call, result)| {
        json!({"type": "function_call_output", "call_id": call.id, "output": result})
    }));
}

pub(super) fn ending(body: &Value) -> Option<&str> {
    let items = body["output"].as_array()?.iter();
    let mut refusals = items.flat_map(|item| of_type(&item["content"], "refusal"));
    if refusals.next().is_some() {
        return Some("refusal");
    }
    let why = body["incomplete_details"]["reason"].as_str();
    Some(why.unwrap_or(text(&body["status"])))
}

pub(super) fn said(body: &Value) -> Option<ModelMessage> {
    let items = &body["output"];
    let (mut calls, mut echo) = (Vec::new(), Vec::new());
    // Items go back in their order. An item's id would name something that the server has not stored.
    for item in list(items) {
        match text(&item["type"]) {
            "reasoning" => echo.extend(item["encrypted_content"].as_str().map(
                |sealed| json!({"type": "reasoning", "encrypted_content": sealed, "summary": []}),
            )),
            "message" => echo.extend(message(item)),
            "function_call" => {
                let call = ToolCall::read(&item["call_id"], &item["name"], &item["arguments"])?;
                echo.push(json!({
                    "type": "function_call",
                    "call_id": call.id,
                    "name": call.name,
                    "arguments": call.arguments.to_string(),
                }));
                calls.push(call);
            }
            _ => {}
        }
    }
    let is_final = |item: &Value| item["phase"] == "final_answer";
    let has_final = of_type(items, "message").any(is_final);
    let answer = of_type(items, "message").filter(|item| !has_final || is_final(item));
    Some(ModelMessage {
        text: answer.map(words).collect(),
        calls,
        echo: echo.into(),
    })
}

fn words(message: &Value) -> String {
    text_of(&message["content"], "output_text")
}

/// A message as it is sent back. Without its phase, a model takes its commentary for an answer.
fn message(item: &Value) -> Option<Value> {
    let words = Some(words(item)).filter(|words| !words.trim().is_empty())?;
    let content = json!([{"type": "output_text", "text": words}]);
    let mut message = json!({"type": "message", "role": "assistant", "content": content});
    if let Some(phase) = item["phase"].as_str() {
        message["phase"] = phase.into();
    }
    Some(message)
}
