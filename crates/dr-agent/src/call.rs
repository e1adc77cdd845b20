use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::{EditScope, Role, Tool};

/// What an agent may change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Nothing.
    ReadOnly,
    /// Only this file, an absolute path, which it is asked to write.
    Output(PathBuf),
    /// Any file in its folder, and it may run commands.
    Folder,
}

/// One request to an agent, in a fresh context.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Call {
    /// The agent's job.
    pub role: Role,
    /// The whole prompt.
    pub prompt: String,
    /// The folder that the agent works in.
    pub folder: PathBuf,
    /// The ids of the tasks that the call is about.
    pub tasks: Vec<String>,
    /// 1, then 2 and so on when the same work is asked for again.
    pub attempt: u32,
    /// The prompt's facts as data, for an agent that is a script.
    pub input: Value,
    /// What the agent may change.
    pub access: Access,
    /// With [`Access::Folder`], the only files that the edit tools may change, where the runtime
    /// [can refuse](crate::Capabilities::keeps_edit_scope).
    pub scope: Option<EditScope>,
    /// Tools to offer beside those that its access brings, where the runtime can.
    pub tools: Vec<Arc<dyn Tool>>,
    /// Whether the agent may use its runtime's own web search and the user's own MCP tools.
    pub online: bool,
    /// The model to use, or the runtime's default.
    pub model: Option<String>,
    /// How long the agent may work. Waiting for a rate limit does not count.
    pub timeout: Duration,
}

impl Call {
    /// A read-only, offline first attempt with ten minutes to answer. Set other fields as needed.
    pub fn new(role: Role, prompt: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        Self {
            role,
            prompt: prompt.into(),
            folder: folder.into(),
            tasks: Vec::new(),
            attempt: 1,
            input: Value::Object(serde_json::Map::new()),
            access: Access::ReadOnly,
            scope: None,
            tools: Vec::new(),
            online: false,
            model: None,
            timeout: Duration::from_secs(600),
        }
    }

    /// The file that the agent is asked to write, if any.
    pub fn output(&self) -> Option<&Path> {
        match &self.access {
            Access::Output(path) => Some(path),
            Access::ReadOnly | Access::Folder => None,
        }
    }
}
