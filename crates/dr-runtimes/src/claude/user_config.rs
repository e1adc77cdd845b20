//! The parts of the user's own Claude Code configuration that an unattended agent keeps.
//!
//! `--restricted` drops every settings file. That is right for a project's, but a user who reaches
//! the model through a gateway or a cloud provider says so in theirs.

use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_agent::{Access, Call, CallError};
use serde_json::{Map, Value};

use crate::program::Program;

const CONFIG_DIR: &str = "CLAUDE_CONFIG_DIR";

const KEPT: [&str; 11] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "effortLevel",
    "env",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "gcpAuthRefresh",
    "model",
    "modelOverrides",
    "otelHeadersHelper",
];
/// Users guard against harmful commands with these, so an agent that runs commands keeps them.
const KEPT_FOR_COMMANDS: [&str; 3] = ["disableAllHooks", "hooks", "sandbox"];

pub(super) struct UserConfig {
    pub(super) settings: Map<String, Value>,
    pub(super) deny: Vec<String>,
    /// The rules that approve MCP tools. None unless the call is online.
    pub(super) allowed_mcp: Vec<String>,
    /// None unless the call is online.
    pub(super) mcp_servers: Map<String, Value>,
}

impl UserConfig {
    pub(super) fn read(program: &Program, call: &Call) -> Result<Self, CallError> {
        let folder = program.user_folder(CONFIG_DIR, ".claude");
        let all = read_object(folder.map(|folder| folder.join("settings.json")))?;
        let rules = |kind: &str| {
            let listed = all["permissions"][kind].as_array().into_iter().flatten();
            listed.filter_map(Value::as_str).map(str::to_owned)
        };
        let is_kept = |key: &str| {
            KEPT.contains(&key) || call.access == Access::Folder && KEPT_FOR_COMMANDS.contains(&key)
        };
        let mut config = Self {
            settings: entries(&all).filter(|(key, _)| is_kept(key)).collect(),
            deny: rules("deny").collect(),
            allowed_mcp: Vec::new(),
            mcp_servers: Map::new(),
        };
        if call.online {
            config.allowed_mcp = rules("allow").filter(|r| r.starts_with("mcp__")).collect();
            config.mcp_servers = mcp_servers(program, &call.folder);
        }
        Ok(config)
    }
}

/// The servers that the user added, for every project or for this one.
fn mcp_servers(program: &Program, project: &Path) -> Map<String, Value> {
    let folder = program.user_folder(CONFIG_DIR, "");
    // This file is the program's own, to rewrite at any time and to complain of if it is broken.
    let state = read_object(folder.map(|folder| folder.join(".claude.json"))).unwrap_or_default();
    let project = project.canonicalize().unwrap_or_default();
    let local = &state["projects"][&*project.to_string_lossy()];
    let servers = entries(&state["mcpServers"]);
    servers.chain(entries(&local["mcpServers"])).collect()
}

fn entries(object: &Value) -> impl Iterator<Item = (String, Value)> {
    let entries = object.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.clone(), value.clone()))
}

/// Settings that cannot be read stop the call: going on would drop the user's deny rules.
fn read_object(path: Option<PathBuf>) -> Result<Value, CallError> {
    let Some(path) = path else {
        return Ok(Value::Null);
    };
    let unusable = |problem: &dyn std::fmt::Display| {
        let path = path.display();
        CallError::Unusable(format!("{path}: {problem}; mend or remove the file"))
    };
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Value::Null),
        read => read.map_err(|error| unusable(&error))?,
    };
    match text.trim_start_matches('\u{FEFF}').trim_end() {
        "" => Ok(Value::Null),
        text => (serde_json::from_str(text).map(Value::Object)).map_err(|error| unusable(&error)),
    }
}
