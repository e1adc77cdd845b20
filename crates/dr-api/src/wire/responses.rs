//! OpenAI's Responses API, with nothing stored on the server.

use serde_json::{Value, json};

use super::{Message, Request, Said, ToolCall, list, of_type, text, text_of};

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

fn add_tool_use(input: &mut Vec<Value>, said: &Said, results: &[String]) {
    input.extend_from_slice(list(&said.echo));
    if !said.text.trim().is_empty() {
        let content = json!([{"type": "output_text", "text": said.text}]);
        input.push(json!({"type": "message", "role": "assistant", "content": content}));
    }
    input.extend(said.calls.iter().map(|call| {
        json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments.to_string(),
        })
    }));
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

pub(super) fn said(body: &Value) -> Option<Said> {
    let items = &body["output"];
    let words = of_type(items, "message").map(|item| text_of(&item["content"], "output_text"));
    let calls = of_type(items, "function_call")
        .map(|call| ToolCall::read(&call["call_id"], &call["name"], &call["arguments"]));
    // An item's id would name something that the server has not stored.
    let reasoning = of_type(items, "reasoning")
        .filter_map(|item| item["encrypted_content"].as_str())
        .map(|sealed| json!({"type": "reasoning", "encrypted_content": sealed, "summary": []}));
    Some(Said {
        text: words.collect(),
        calls: calls.collect::<Option<_>>()?,
        echo: reasoning.collect(),
    })
}
