//! The three forms in which a conversation travels.

mod chat;
mod json;
mod messages;
mod responses;

use serde_json::Value;

pub(crate) use self::messages::OUTPUT_TOKENS as ANTHROPIC_OUTPUT_TOKENS;
use crate::message::{ModelMessage, Request};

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
    pub(crate) fn said(self, body: &Value) -> Option<ModelMessage> {
        match self {
            Self::Messages => messages::said(body),
            Self::Chat => chat::said(body),
            Self::Responses => responses::said(body),
        }
    }
}

#[cfg(test)]
mod tests;
