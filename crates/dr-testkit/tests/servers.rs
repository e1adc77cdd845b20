//! The servers, as a client on a socket sees them.
#![cfg(test)]

use std::io::{Read, Write};
use std::net::TcpStream;

use dr_testkit::{Answer, ModelServer, Page, Site, Wire};
use serde_json::{Value, json};

fn send(method: &str, url: &str, body: &str) -> (String, String) {
    let (host, path) = url["http://".len()..].split_once('/').unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let length = body.len();
    let request = format!("{method} /{path} HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.into(), body.into())
}

/// One conversation in each format, with where its reply holds the name of a called tool.
fn conversations() -> [(Wire, &'static str, Value, &'static str); 3] {
    let name = "mcp__dr__fetch";
    let messages = json!({"system": [{"text": "S"}], "tools": [{"name": name}], "messages": [
        {"role": "user", "content": "U"},
        {"role": "user", "content": [{"type": "tool_result", "content": "R"}]},
    ]});
    let responses = json!({"instructions": "S", "tools": [{"name": name}], "input": [
        {"role": "user", "content": [{"type": "input_text", "text": "U"}]},
        {"type": "function_call_output", "output": "R"},
    ]});
    let chat = json!({"tools": [{"function": {"name": name}}], "messages": [
        {"role": "system", "content": "S"},
        {"role": "user", "content": "U"},
        {"role": "tool", "content": "R"},
    ]});
    let in_chat = "/choices/0/message/tool_calls/0/function/name";
    [
        (Wire::Messages, "messages", messages, "/content/0/name"),
        (Wire::Responses, "responses", responses, "/output/0/name"),
        (Wire::Chat, "chat/completions", chat, in_chat),
    ]
}

#[test]
fn one_script_serves_every_format_streamed_or_not() {
    for (wire, path, mut body, pointer) in conversations() {
        let server = ModelServer::in_turn([Answer::tool("fetch", json!({}))]).unwrap();
        let url = format!("{}/v1/{path}?beta=true", server.url());
        let reply: Value = serde_json::from_str(&send("POST", &url, &body.to_string()).1).unwrap();
        assert_eq!(reply.pointer(pointer).unwrap(), "mcp__dr__fetch");

        let seen = server.requests().remove(0);
        let texts = [&seen.system, &seen.user, &seen.results[0].text];
        assert_eq!(seen.wire, wire);
        assert_eq!(texts, ["S", "U", "R"]);

        body["stream"] = true.into();
        let (head, events) = send("POST", &url, &body.to_string());
        assert!(head.contains("text/event-stream"), "{head}");
        assert!(events.contains(r#""name":"mcp__dr__fetch""#), "{events}");
    }
}

#[test]
fn an_error_has_its_status_and_headers() {
    let refusal = Answer::error(429, "slow down").with_header("retry-after", "7");
    let server = ModelServer::in_turn([refusal]).unwrap();
    let (head, body) = send("POST", &format!("{}/v1/messages", server.url()), "{}");
    assert!(head.starts_with("HTTP/1.1 429") && head.contains("retry-after: 7"));
    assert!(body.contains("rate_limit_error") && body.contains("slow down"));
}

#[test]
fn a_site_serves_its_pages_and_counts_visits() {
    let site = Site::start([("/a", Page::text("first"))]).unwrap();
    assert_eq!(send("GET", &site.url("/a?q=1"), "").1, "first");
    assert!(send("GET", &site.url("/b"), "").0.contains("404"));
    assert_eq!(site.visits(), ["/a?q=1", "/b"]);
}
