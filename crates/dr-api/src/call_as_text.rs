//! Tool calls that arrive as words, from a server with no parser for the model's format.

use serde_json::Value;

use crate::message::ToolDefinition;

/// What the model families start a call with.
const MARKS: [&str; 8] = [
    "<tool_call>",
    "<function=",
    "<function_calls>",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<|tool_call",
    "<｜tool▁call",
    "<|channel|>commentary to=",
];

/// Whether `reply` is a call of one of `tools` and no answer.
pub(crate) fn is_call_as_text(reply: &str, tools: &[ToolDefinition]) -> bool {
    let mut is_fenced = false;
    let is_marked = reply.lines().map(str::trim_start).any(|line| {
        is_fenced ^= line.starts_with("```");
        !is_fenced && MARKS.iter().any(|mark| line.starts_with(mark))
    });
    if is_marked {
        return tools.iter().any(|tool| reply.contains(&tool.name));
    }
    let is_call = |call: &Value| {
        let call = call.get("function").unwrap_or(call);
        tools.iter().any(|tool| call["name"] == *tool.name)
            && (call.get("arguments").or(call.get("parameters"))).is_some()
            && call.as_object().is_some_and(|fields| fields.len() <= 4)
    };
    match dr_text::extract_json(reply) {
        // In a longer answer it is a quotation.
        Ok(json) if reply.len() > 2 * json.to_string().len() + 200 => false,
        Ok(Value::Array(calls)) => !calls.is_empty() && calls.iter().all(is_call),
        Ok(call) => is_call(&call),
        Err(_) => false,
    }
}
