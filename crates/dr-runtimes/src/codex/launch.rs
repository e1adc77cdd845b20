//! The command line that holds Codex to a call's role.

use std::fs;
use std::path::Path;

use dr_agent::{Access, Call, CallContext, CallError};
use dr_process::Command;
use toml::{Table, Value};

use crate::instructions::instructions;
use crate::mcp;
use crate::program::Program;
use crate::supervisor::Supervisor;

const TOKEN_VARIABLE: &str = "DR_MCP_TOKEN";

/// Set with `-c`, as `--disable` fails on a version that does not know the feature.
const EVERY_ROLE: [&str; 11] = [
    "approval_policy=\"never\"",
    "notify=[]",
    "features.hooks=false",
    "features.memories=false",
    "features.multi_agent=false",
    "features.browser_use=false",
    "features.computer_use=false",
    "features.skill_mcp_dependency_install=false",
    "features.unbounded_connection_retries=false",
    // Keeps variables named like a key, secret or token from the agent's commands.
    "shell_environment_policy.ignore_default_excludes=false",
    "features.shell_snapshot=false",
];
const ONLINE: [&str; 1] = ["web_search=\"live\""];
const OFFLINE: [&str; 3] = [
    "web_search=\"disabled\"",
    "features.apps=false",
    "features.plugins=false",
];
/// A project must not instruct those who judge it.
const NO_PROJECT_INSTRUCTIONS: [&str; 2] = [
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
];

/// What `codex exec` cannot ask about as it goes, and so is settled before it starts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grant {
    writes: bool,
    online: bool,
}

impl Grant {
    pub(super) async fn obtain(call: &Call, supervisor: &Supervisor) -> Self {
        let writing = "edit files and run commands in its sandbox, for this whole call";
        let searching = "use Codex's web search and your own MCP tools, for this whole call";
        Self {
            writes: call.access == Access::Folder && supervisor.allows("shell", writing).await,
            online: call.online && supervisor.allows("web_search", searching).await,
        }
    }
}

pub(super) fn configure(
    mut command: Command,
    program: &Program,
    call: &Call,
    grant: Grant,
    server: Option<&mcp::Server>,
) -> Result<Command, CallError> {
    let mut servers = Table::new();
    if !grant.online {
        let off = |name| (name, table([("enabled", false.into())]));
        servers.extend(users_mcp_servers(program)?.into_iter().map(off));
    }
    if let Some(server) = server {
        servers.insert(mcp::NAME.into(), our_server(&server.url));
        command = program.bypassing_proxy(command.env(TOKEN_VARIABLE, &server.token));
    }
    let mut told = instructions(call, Some(mcp::PREFIX));
    if let Some(path) = call.output() {
        told += &format!(
            include_str!("../../prompts/write-output.md"),
            path = path.display()
        );
    }

    let mut fixed = EVERY_ROLE.to_vec();
    fixed.extend(if grant.online { &ONLINE[..] } else { &OFFLINE });
    let sandbox = if grant.writes {
        "workspace-write"
    } else {
        fixed.extend(NO_PROJECT_INSTRUCTIONS);
        "read-only"
    };
    let computed = [
        format!("mcp_servers={}", Value::from(servers)),
        format!("projects={}", untrusted(&call.folder)),
        format!("developer_instructions={}", Value::from(told)),
    ];
    let settings = fixed.into_iter().chain(computed.iter().map(String::as_str));
    Ok(command
        .args(["exec", "--json", "--ephemeral", "--ignore-rules"])
        .args(["--skip-git-repo-check", "--sandbox", sandbox])
        .args(settings.flat_map(|setting| ["-c", setting]))
        .args(call.model.iter().map(|model| format!("--model={model}")))
        .args(["-"]))
}

/// Codex's sandbox cannot start inside ours, so it is told of the places that the user added.
pub(super) fn add_writable(command: Command, grant: Grant, context: &CallContext) -> Command {
    let sandbox = context.sandbox().filter(|_| grant.writes);
    let added = sandbox.into_iter().flat_map(|sandbox| sandbox.writable());
    let folders = added.filter(|path| path.is_dir());
    command.args(folders.flat_map(|folder| [Path::new("--add-dir"), folder]))
}

fn our_server(url: &str) -> Value {
    table([
        ("url", url.into()),
        ("bearer_token_env_var", TOKEN_VARIABLE.into()),
        ("required", true.into()),
        ("default_tools_approval_mode", "approve".into()),
        ("startup_timeout_sec", 60.into()),
        ("tool_timeout_sec", mcp::TOOL_SECONDS.into()),
    ])
}

/// Overrides any trust that the user gave the folder, or a project around it.
fn untrusted(folder: &Path) -> Value {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let distrust = |folder: &Path| {
        let level = table([("trust_level", "untrusted".into())]);
        (folder.to_string_lossy().into_owned(), level)
    };
    folder.ancestors().map(distrust).collect::<Table>().into()
}

/// Settings merge, so a server can only be turned off by its name.
fn users_mcp_servers(program: &Program) -> Result<Vec<String>, CallError> {
    let folder = program.user_folder("CODEX_HOME", ".codex");
    let path = folder.map(|folder| folder.join("config.toml"));
    // A file that we cannot open, Codex cannot either.
    let Some((Ok(text), path)) = path.map(|path| (fs::read_to_string(&path), path)) else {
        return Ok(Vec::new());
    };
    let config: Table = text.parse().map_err(|error: toml::de::Error| {
        // The error's own display quotes the line, which may hold a key.
        let before = error.span().and_then(|span| text.get(..span.start));
        let line = before.unwrap_or_default().matches('\n').count() + 1;
        let (path, problem) = (path.display(), error.message());
        CallError::Unusable(format!("{path}:{line}: {problem}; mend or remove the file"))
    })?;
    let servers = config.get("mcp_servers").and_then(Value::as_table);
    Ok(servers.into_iter().flat_map(Table::keys).cloned().collect())
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Table::from_iter(entries.map(|(key, value)| (key.to_owned(), value))).into()
}
