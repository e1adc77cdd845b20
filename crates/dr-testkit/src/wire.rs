//! Between the formats and the neutral [`Request`] and [`Answer`].

mod chat;
mod gemini;
mod json;
mod messages;
mod responses;

use serde_json::{Value, json};

use self::json::{append, list, text};
use crate::answer::Kind;
use crate::http::Incoming;
use crate::{Answer, Page, Request, ToolResult, Wire};

/// The request, unless it is not one for a model.
pub(crate) fn read(incoming: Incoming) -> Option<Request> {
    let wire = match incoming.path() {
        _ if incoming.method != "POST" => return None,
        path if path.ends_with("/messages") => Wire::Messages,
        path if path.ends_with("/responses") => Wire::Responses,
        path if path.ends_with("/chat/completions") => Wire::Chat,
        path if path.ends_with("enerateContent") => Wire::Gemini,
        _ => return None,
    };
    let body: Value = serde_json::from_slice(&incoming.body).ok()?;
    let mut request = Request {
        wire,
        model: text(&body["model"]),
        system: text(&body["system"]) + &text(&body["instructions"]),
        user: body["input"].as_str().unwrap_or_default().to_owned(),
        tools: tool_names(&body["tools"]),
        results: Vec::new(),
        path: incoming.path().to_owned(),
        headers: incoming.headers,
        body: Value::Null,
    };
    for item in list(&body["messages"]).iter().chain(list(&body["input"])) {
        read_item(item, &mut request);
    }
    if wire == Wire::Gemini {
        gemini::read(&body, &mut request);
    }
    request.body = body;
    Some(request)
}

/// The formats' messages differ too little to need a reader each.
fn read_item(item: &Value, request: &mut Request) {
    let result = |content: &Value, is_error: &Value| ToolResult {
        text: text(content),
        is_error: *is_error == true,
    };
    request.tools.extend(tool_names(&item["tools"]));
    let content = &item["content"];
    match item["role"].as_str() {
        Some("system" | "developer") => append(&mut request.system, &text(content)),
        Some("tool") => request.results.push(result(content, &Value::Null)),
        Some("user") => {
            append(&mut request.user, &text(content));
            let blocks = list(content).iter();
            for block in blocks.filter(|block| block["type"] == "tool_result") {
                let result = result(&block["content"], &block["is_error"]);
                request.results.push(result);
            }
        }
        _ if text(&item["type"]).ends_with("_call_output") => {
            request.results.push(result(&item["output"], &Value::Null));
        }
        _ => {}
    }
}

/// The response to the server's `number`th request, or none for a hang.
pub(crate) fn write(request: &Request, answer: Answer, number: usize) -> Option<Page> {
    let mut page = match answer.kind {
        Kind::Hang => return None,
        Kind::Raw(page) => page,
        Kind::Error { status, message } => {
            json_page(&error(request.wire, status, &message)).with_status(status)
        }
        Kind::Turn(mut turn) => {
            for (name, _) in &mut turn.calls {
                *name = request.offered_as(name).unwrap_or(name).to_owned();
            }
            let (whole, stream): (_, fn(&Value) -> String) = match request.wire {
                Wire::Messages => (messages::whole(request, &turn, number), messages::stream),
                Wire::Responses => (responses::whole(request, &turn, number), responses::stream),
                Wire::Chat => (chat::whole(request, &turn, number), chat::stream),
                Wire::Gemini => (gemini::whole(&turn), gemini::stream),
            };
            if request.body["stream"] == true || request.path.contains(":stream") {
                Page::new("text/event-stream", stream(&whole))
            } else {
                json_page(&whole)
            }
        }
    };
    page.headers.extend(answer.headers);
    Some(page)
}

fn error(wire: Wire, status: u16, message: &str) -> Value {
    let (anthropic, openai) = match status {
        401 => ("authentication_error", Some("invalid_api_key")),
        403 => ("permission_error", None),
        404 => ("not_found_error", Some("model_not_found")),
        429 => ("rate_limit_error", Some("rate_limit_exceeded")),
        529 => ("overloaded_error", None),
        500.. => ("api_error", None),
        _ => ("invalid_request_error", None),
    };
    if wire == Wire::Gemini {
        return json!({"error": {"code": status, "message": message}});
    }
    if wire == Wire::Messages {
        return json!({"type": "error", "error": {"type": anthropic, "message": message}});
    }
    let kind = if status < 500 {
        "invalid_request_error"
    } else {
        "server_error"
    };
    json!({"error": {"message": message, "type": kind, "param": null, "code": openai}})
}

fn json_page(body: &Value) -> Page {
    Page::new("application/json", body.to_string())
}

fn tool_names(tools: &Value) -> Vec<String> {
    let names = |tool: &Value| {
        if tool["type"] == "namespace" {
            return tool_names(&tool["tools"]);
        }
        let places = [&tool["name"], &tool["function"]["name"], &tool["type"]];
        Vec::from_iter(
            places
                .into_iter()
                .find_map(Value::as_str)
                .map(str::to_owned),
        )
    };
    list(tools).iter().flat_map(names).collect()
}
