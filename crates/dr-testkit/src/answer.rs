use serde_json::Value;

use crate::Page;

/// What the model does with a request. It reports 1000 tokens in and 100 out unless told otherwise.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Answer {
    pub(crate) kind: Kind,
    pub(crate) headers: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Turn(Turn),
    Error { status: u16, message: String },
    Raw(Page),
    Hang,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Turn {
    pub(crate) text: Option<String>,
    pub(crate) calls: Vec<(String, Value)>,
    pub(crate) input_tokens: u64,
    pub(crate) output_tokens: u64,
}

impl Answer {
    /// Ends the conversation with these words.
    pub fn text(text: impl Into<String>) -> Self {
        Self::turn(Some(text.into()), Vec::new())
    }

    /// Calls a tool. A bare name such as `fetch` also finds an MCP server's tool of that name.
    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::tools([(name, arguments)])
    }

    /// Calls several tools at once.
    pub fn tools<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let owned = |(name, arguments): (&str, Value)| (name.to_owned(), arguments);
        Self::turn(None, calls.into_iter().map(owned).collect())
    }

    /// An HTTP error, with the body that the provider gives for this status.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::of(Kind::Error { status, message })
    }

    /// Exactly this response, for what the other answers cannot express.
    pub fn raw(page: Page) -> Self {
        Self::of(Kind::Raw(page))
    }

    /// No response, until the client gives up.
    pub fn hang() -> Self {
        Self::of(Kind::Hang)
    }

    /// Adds a response header, such as `retry-after`.
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the tokens that a text or a tool call reports.
    pub fn with_usage(mut self, input_tokens: u64, output_tokens: u64) -> Self {
        if let Kind::Turn(turn) = &mut self.kind {
            (turn.input_tokens, turn.output_tokens) = (input_tokens, output_tokens);
        }
        self
    }

    fn turn(text: Option<String>, calls: Vec<(String, Value)>) -> Self {
        Self::of(Kind::Turn(Turn {
            text,
            calls,
            input_tokens: 1000,
            output_tokens: 100,
        }))
    }

    fn of(kind: Kind) -> Self {
        let headers = Vec::new();
        Self { kind, headers }
    }
}
