//! The JSON-RPC methods of an MCP server that has only tools.

use std::sync::Arc;

use dr_agent::Tool;
use serde_json::{Value, json};

/// The server's name in a program's configuration.
pub(crate) const NAME: &str = "dr";
/// Newest first. A client of a later version falls back when `server/discover` is unknown.
/// Earlier versions require batches of messages, which we do not take.
const VERSIONS: [&str; 2] = ["2025-11-25", "2025-06-18"];

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// The error for a client that names a version that we do not speak.
pub(super) fn refuse_version(version: &[u8]) -> Option<Value> {
    let is_spoken = VERSIONS.iter().any(|ours| ours.as_bytes() == version);
    let message = format!(
        "unsupported protocol version; use {}",
        VERSIONS.join(" or ")
    );
    let error = json!({"code": INVALID_REQUEST, "message": message});
    (!is_spoken).then(|| json!({"jsonrpc": "2.0", "id": null, "error": error}))
}

/// Whether `message` is a request that may take long.
pub(super) fn calls_a_tool(message: &[u8]) -> bool {
    let message: Value = serde_json::from_slice(message).unwrap_or_default();
    message["method"] == "tools/call" && message.get("id").is_some()
}

/// The response to a message, unless it is a notification.
pub(super) async fn answer(message: &[u8], tools: &[Arc<dyn Tool>]) -> Option<Value> {
    let (id, outcome) = match serde_json::from_slice::<Value>(message) {
        Ok(message) => match message["method"].as_str() {
            Some(method) => {
                let id = message.get("id")?.clone();
                (id, run(method, &message["params"], tools).await)
            }
            None => (Value::Null, Err((INVALID_REQUEST, "no method".into()))),
        },
        Err(error) => (Value::Null, Err((PARSE_ERROR, error.to_string()))),
    };
    Some(match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    })
}

async fn run(
    method: &str,
    params: &Value,
    tools: &[Arc<dyn Tool>],
) -> Result<Value, (i32, String)> {
    match method {
        "initialize" => {
            let agreed = VERSIONS.iter().find(|v| params["protocolVersion"] == **v);
            Ok(json!({
                "protocolVersion": agreed.unwrap_or(&VERSIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": NAME, "version": env!("CARGO_PKG_VERSION")},
            }))
        }
        "ping" => Ok(json!({})),
        "tools/list" => {
            let listed = tools.iter().map(|tool| {
                json!({
                    "name": tool.name(),
                    "description": tool.description(),
                    "inputSchema": tool.parameters(),
                })
            });
            Ok(json!({"tools": listed.collect::<Value>()}))
        }
        "tools/call" => {
            let name = &params["name"];
            let tool = tools.iter().find(|tool| *name == tool.name());
            let tool = tool.ok_or_else(|| (INVALID_PARAMS, format!("no tool is named {name}")))?;
            let arguments = params.get("arguments").cloned();
            let result = tool.call(arguments.unwrap_or_else(|| json!({}))).await;
            let (Ok(text) | Err(text)) = &result;
            Ok(json!({"content": [{"type": "text", "text": text}], "isError": result.is_err()}))
        }
        _ => Err((METHOD_NOT_FOUND, format!("no method is named {method}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::tests::Echo;

    async fn ask(method: &str, params: Value) -> Value {
        let message = json!({"id": 7, "method": method, "params": params}).to_string();
        let reply = answer(message.as_bytes(), &[Arc::new(Echo)]).await.unwrap();
        assert_eq!(reply["id"], 7);
        reply
    }

    #[tokio::test]
    async fn a_version_is_agreed_and_tools_are_listed() {
        for (asked, agreed) in [("2025-06-18", "2025-06-18"), ("2099-01-01", VERSIONS[0])] {
            let reply = ask("initialize", json!({"protocolVersion": asked})).await;
            assert_eq!(reply["result"]["protocolVersion"], agreed);
        }
        let listed = ask("tools/list", Value::Null).await;
        assert_eq!(listed["result"]["tools"][0]["name"], "echo");
    }

    #[tokio::test]
    async fn a_tools_failure_is_a_result_for_the_model() {
        let result =
            |text, failed| json!({"content": [{"type": "text", "text": text}], "isError": failed});
        let good = json!({"name": "echo", "arguments": {"text": "hi"}});
        assert_eq!(ask("tools/call", good).await["result"], result("hi", false));
        let bad = ask("tools/call", json!({"name": "echo"})).await;
        assert_eq!(bad["result"], result("no text", true));
    }

    #[tokio::test]
    async fn each_bad_message_has_its_code_and_a_notification_no_answer() {
        for (message, code) in [
            ("{", Some(PARSE_ERROR)),
            ("[]", Some(INVALID_REQUEST)),
            (r#"{"id":1,"method":"x"}"#, Some(METHOD_NOT_FOUND)),
            (r#"{"id":1,"method":"tools/call"}"#, Some(INVALID_PARAMS)),
            (r#"{"method":"notifications/initialized"}"#, None),
        ] {
            let reply = answer(message.as_bytes(), &[]).await;
            let given = reply.map(|reply| reply["error"]["code"].clone());
            assert_eq!(given, code.map(Value::from), "{message}");
        }
    }
}
