//! A conversation in our own terms, and the three forms in which it travels.

mod chat;
mod messages;
mod responses;

use serde_json::{Value, json};

/// The route that a request takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wire {
    Messages,
    Chat,
    Responses,
}

impl Wire {
    /// The path under the base URL.
    pub(crate) fn route(self) -> &'static str {
        match self {
            Self::Messages => "messages",
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
        }
    }

    pub(crate) fn body(self, request: &Request<'_>) -> Value {
        match self {
            Self::Messages => messages::body(request),
            Self::Chat => chat::body(request),
            Self::Responses => responses::body(request),
        }
    }

    /// Why the response ended, if `body` is a response at all. Some servers leave the reason empty.
    pub(crate) fn ending(self, body: &Value) -> Option<&str> {
        match self {
            Self::Messages => messages::ending(body),
            Self::Chat => chat::ending(body),
            Self::Responses => responses::ending(body),
        }
    }

    /// What the model said, unless a tool call in it cannot be read.
    pub(crate) fn said(self, body: &Value) -> Option<Said> {
        match self {
            Self::Messages => messages::said(body),
            Self::Chat => chat::said(body),
            Self::Responses => responses::said(body),
        }
    }
}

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
    fn as_function(&self) -> Value {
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
    ToolUse(Said, Vec<String>),
}

#[derive(Debug)]
pub(crate) struct Said {
    pub(crate) text: String,
    pub(crate) calls: Vec<ToolCall>,
    /// What the server expects back with this turn, such as signed reasoning, in its wire's form.
    echo: Value,
}

impl Said {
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
    id: String,
    pub(crate) name: String,
    pub(crate) arguments: Value,
    /// What the server expects back with this call, or null.
    echo: Value,
}

impl ToolCall {
    /// Arguments come as an object or as its text, which some servers leave out if there are none.
    fn read(id: &Value, name: &Value, arguments: &Value) -> Option<Self> {
        let arguments = match arguments {
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            Value::String(text) => serde_json::from_str(text).ok()?,
            other => other.clone(),
        };
        Some(Self {
            id: text(id).to_owned(),
            name: name.as_str()?.to_owned(),
            arguments: Some(arguments).filter(Value::is_object)?,
            echo: Value::Null,
        })
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn of_type<'a>(items: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    list(items).iter().filter(move |item| item["type"] == kind)
}

/// The `text` of each part of this type, joined.
fn text_of(parts: &Value, kind: &str) -> String {
    let parts = of_type(parts, kind);
    parts.map(|part| text(&part["text"])).collect()
}

#[cfg(test)]
mod tests;
