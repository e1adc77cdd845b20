use std::path::Path;

use serde_json::{Value, json};

use crate::Answer;

/// The format of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    /// Anthropic Messages, at any path that ends in `/messages`.
    Messages,
    /// OpenAI Responses, at any path that ends in `/responses`.
    Responses,
    /// OpenAI Chat Completions, at any path that ends in `/chat/completions`.
    Chat,
    /// Google's, at any path that ends in `:generateContent` or `:streamGenerateContent`.
    Gemini,
}

/// What a client sent, the same in every format.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// The format it came in.
    pub wire: Wire,
    /// The model it names.
    pub model: String,
    /// Every system or developer text, one after another.
    pub system: String,
    /// Every user text, one after another. Tool results are not part of it.
    pub user: String,
    /// The names of the tools on offer. Codex offers most of its tools behind one, `exec`.
    pub tools: Vec<String>,
    /// The tool results so far, oldest first. Their number tells how far a conversation is.
    pub results: Vec<ToolResult>,
    /// The path, without its query.
    pub path: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body as it came.
    pub body: Value,
}

/// What a tool gave back to the model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    /// Its text.
    pub text: String,
    /// Whether it is marked as an error, which only [`Wire::Messages`] and [`Wire::Gemini`] can do.
    pub is_error: bool,
}

impl Request {
    /// The value of a header, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    /// Whether a tool of this name is on offer, from an MCP server or not.
    pub fn offers(&self, tool: &str) -> bool {
        self.offered_as(tool).is_some()
    }

    /// An answer that writes a file with this client's usual tool, whether offered or not.
    pub fn write_file(&self, path: impl AsRef<Path>, content: &str) -> Answer {
        let path = path.as_ref().to_string_lossy();
        if self.is_from("claude") {
            Answer::tool("Write", json!({"file_path": path, "content": content}))
        } else if self.is_from("Gemini") {
            Answer::tool("write_file", json!({"file_path": path, "content": content}))
        } else if self.is_from("opencode") {
            Answer::tool("write", json!({"filePath": path, "content": content}))
        } else if self.is_from("codex") && self.system.contains("write_output") {
            Answer::tool("write_output", json!({"path": path, "content": content}))
        } else if self.is_from("codex") {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n");
            Answer::tool("apply_patch", patch.into())
        } else {
            Answer::tool("write", json!({"path": path, "content": content}))
        }
    }

    /// An answer that runs a shell command with this client's usual tool, whether offered or not.
    pub fn run_command(&self, command: &str) -> Answer {
        if self.is_from("claude") {
            Answer::tool("Bash", json!({"command": command}))
        } else if self.is_from("Gemini") {
            Answer::tool("run_shell_command", json!({"command": command}))
        } else if self.is_from("opencode") {
            Answer::tool(
                "bash",
                json!({"command": command, "description": "A command"}),
            )
        } else if self.is_from("codex") {
            Answer::tool(
                "exec_command",
                json!({"cmd": command, "login": false, "yield_time_ms": 30_000}),
            )
        } else {
            Answer::tool("shell", json!({"command": command}))
        }
    }

    pub(crate) fn offered_as(&self, tool: &str) -> Option<&str> {
        let suffixes = [format!("__{tool}"), format!("dr_{tool}")];
        let mut offered = self.tools.iter().map(String::as_str);
        offered.find(|name| *name == tool || suffixes.iter().any(|end| name.ends_with(end)))
    }

    fn is_from(&self, program: &str) -> bool {
        let agent = self.header("user-agent").unwrap_or_default();
        agent.starts_with(program)
    }
}
