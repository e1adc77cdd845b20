//! A conversation in our own terms.

use serde_json::{Value, json};

/// What the model is told of a tool call. A failed tool does not end the call.
pub(crate) type ToolResult = Result<String, String>;

pub(crate) struct Request<'a> {
    pub(crate) model: &'a str,
    pub(crate) system: &'a str,
    pub(crate) tools: &'a [ToolDefinition],
    pub(crate) messages: &'a [Message],
    pub(crate) max_output_tokens: Option<u32>,
}

pub(crate) struct ToolDefinition {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) parameters: Value,
}

impl ToolDefinition {
    /// In OpenAI's words. Strict, the default for Responses, makes every optional argument required.
    pub(crate) fn as_function(&self) -> Value {
        json!({
            "name": self.name,
            "description": self.description,
            "parameters": self.parameters,
            "strict": false,
        })
    }
}

pub(crate) enum Message {
    User(String),
    /// A turn of the model's, and one result for each of its tool calls.
    ToolUse(ModelMessage, Vec<String>),
}

/// One turn of the model's: words, tool calls or both.
#[derive(Debug)]
pub(crate) struct ModelMessage {
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolCall>,
    /// What the server expects back with this turn, such as signed reasoning, in its wire's form.
    pub(crate) echo: Value,
}

impl ModelMessage {
    /// About how much room the turn takes when it is sent back.
    pub(crate) fn bytes(&self) -> usize {
        let calls = self.calls.iter();
        let arguments: usize = calls.map(|call| call.arguments.to_string().len()).sum();
        // An echo may repeat the text and the calls.
        (self.text.len() + arguments).max(self.echo.to_string().len())
    }
}

#[derive(Debug)]
pub(crate) struct ToolCall {
    /// Empty if the server gave none.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: Value,
    /// What the server expects back with this call, or null.
    pub(crate) echo: Value,
}

impl ToolCall {
    /// Arguments come as an object or as its text, which some servers leave out if there are none.
    pub(crate) fn read(id: &Value, name: &Value, arguments: &Value) -> Option<Self> {
        let arguments = match arguments {
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            Value::String(text) => serde_json::from_str(text).ok()?,
            other => other.clone(),
        };
        Some(Self {
            id: id.as_str().unwrap_or_default().to_owned(),
            name: name.as_str()?.to_owned(),
            arguments: Some(arguments).filter(Value::is_object)?,
            echo: Value::Null,
        })
    }
}
