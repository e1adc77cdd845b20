//! Replies in the OpenAI Responses format.

use serde_json::{Value, json};

use super::json::{list, named_events, with};
use crate::Request;
use crate::answer::Turn;

pub(super) fn whole(request: &Request, turn: &Turn, number: usize) -> Value {
    let text = turn.text.iter().map(|text| {
        json!({
            "type": "message",
            "id": format!("msg_{number}"),
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        })
    });
    let calls = turn.calls.iter().enumerate().map(|(index, (name, input))| {
        let id = json!({"call_id": format!("call_{number}_{index}"), "status": "completed"});
        with(&call(request, name, input), id)
    });
    json!({
        "id": format!("resp_{number}"),
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "model": request.model,
        "output": text.chain(calls).collect::<Value>(),
        "usage": {
            "input_tokens": turn.input_tokens,
            "output_tokens": turn.output_tokens,
            "total_tokens": turn.input_tokens.saturating_add(turn.output_tokens),
        },
    })
}

fn call(request: &Request, name: &str, input: &Value) -> Value {
    let free_form = |name, input| json!({"type": "custom_tool_call", "name": name, "input": input});
    if !request.offers(name) && request.offers("exec") {
        free_form("exec", script(name, input))
    } else if let Some(input) = input.as_str() {
        free_form(name, input.to_owned())
    } else {
        json!({"type": "function_call", "name": name, "arguments": input.to_string()})
    }
}

/// Codex's models reach their tools by writing JavaScript. Its first line has Codex wait for a slow
/// tool, which would otherwise take a further turn.
fn script(name: &str, input: &Value) -> String {
    let name = Value::from(name);
    format!(
        "// @exec: {{\"yield_time_ms\": 600000}}\n\
         const tool = ALL_TOOLS.find(t => t.name === {name} || t.name.endsWith('__' + {name}));\n\
         if (!tool) throw new Error('no such tool: ' + {name});\n\
         const result = await tools[tool.name]({input});\n\
         text(result?.content?.map(part => part.text).join('\\n') ?? result?.output ?? result);"
    )
}

pub(super) fn stream(response: &Value) -> String {
    let opening = json!({"status": "in_progress", "output": [], "usage": null});
    let mut events = vec![json!({"type": "response.created", "response": with(response, opening)})];
    for (index, item) in list(&response["output"]).iter().enumerate() {
        let (kind, delta, emptied) = match item["type"].as_str() {
            Some("message") => {
                let text = &item["content"][0]["text"];
                ("output_text", text, json!({"content": []}))
            }
            Some("function_call") => {
                let emptied = json!({"arguments": ""});
                ("function_call_arguments", &item["arguments"], emptied)
            }
            _ => (
                "custom_tool_call_input",
                &item["input"],
                json!({"input": ""}),
            ),
        };
        let (kind, opened) = (format!("response.{kind}.delta"), with(item, emptied));
        events.extend([
            json!({"type": "response.output_item.added", "output_index": index, "item": opened}),
            json!({"type": kind, "output_index": index, "content_index": 0, "delta": delta}),
            json!({"type": "response.output_item.done", "output_index": index, "item": item}),
        ]);
    }
    events.push(json!({"type": "response.completed", "response": response}));
    named_events(&events)
}
