//! The command line and the settings that hold Claude Code to a call's role.

use std::fs;
use std::path::{Path, PathBuf};

use dr_agent::{Access, Call, CallContext, CallError};
use dr_process::{Command, ScratchFolder};
use serde_json::{Value, json};

use super::user_config::UserConfig;
use crate::confinement::{Confinement, quoted};
use crate::instructions::instructions;
use crate::mcp;
use crate::program::Program;
use crate::session::unprepared;

/// Rides out a blip in about four seconds. The program's own ten spend three minutes on a bad key.
const RETRIES: (&str, &str) = ("CLAUDE_CODE_MAX_RETRIES", "3");

/// The program withholds even a finished answer once it is over its budget. So a call that starts
/// near the cap may spend this much, about one request, instead of being paid for and lost.
const LEAST_COST: f64 = 0.05;
/// Names a script that the program reads before each of the model's commands.
const ENV_FILE: &str = "CLAUDE_ENV_FILE";
/// Files of secrets, which only a role that may change the project needs to see.
const ENV_FILES: [&str; 4] = [
    "Read(**/.env)",
    "Read(**/.env.local)",
    "Read(**/.env.*.local)",
    "Read(**/.env.production)",
];

/// The command, and the folder of the files that it names, which must outlive it.
pub(super) fn command(
    program: &Program,
    call: &Call,
    context: &CallContext,
    server: Option<&mcp::Server>,
) -> Result<(Command, ScratchFolder), CallError> {
    let mut command = program.command()?;
    let mut user = UserConfig::read(program, call)?;
    let asks = context.asks();
    let in_settings = user
        .settings
        .get("env")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    let variables = in_settings
        .map(|(name, _)| name.into())
        .chain(program.variable_names());
    let confinement = Confinement::of(call, context, variables);
    if confinement.is_some() {
        // Its own sandbox cannot start inside ours.
        user.settings.remove("sandbox");
    }
    let mut servers = std::mem::take(&mut user.mcp_servers);
    if let Some(mcp::Server { url, token, .. }) = server {
        let headers = json!({"Authorization": format!("Bearer {token}")});
        let timeout = mcp::TOOL_SECONDS * 1000;
        let ours = json!({"type": "http", "url": url, "headers": headers, "timeout": timeout});
        servers.insert(mcp::NAME.into(), ours);
        command = program.bypassing_proxy(command);
    }

    // Files rather than arguments, because they hold secrets and anyone can list arguments.
    let files = ScratchFolder::new().map_err(unprepared)?;
    for (option, content) in [
        ("settings", settings(call, asks, user)),
        ("mcp-config", json!({"mcpServers": servers})),
    ] {
        let path = files.path().join(format!("{option}.json"));
        fs::write(&path, content.to_string()).map_err(unprepared)?;
        command = command.args([format!("--{option}")]).args([path]);
    }

    command = command
        .args(["-p", "--output-format", "stream-json", "--verbose"])
        .args(["--restricted", "--strict-mcp-config"])
        .args(["--no-session-persistence", "--disable-slash-commands"])
        .args(["--tools", &built_in_tools(call)])
        .args([
            "--append-system-prompt",
            &instructions(call, Some(mcp::PREFIX)),
        ])
        .args(permission_args(call, puts_edits_to_us(call, context)))
        .args(
            context
                .cost_left()
                .map(|left| format!("--max-budget-usd={}", left.max(LEAST_COST))),
        )
        .args(call.model.iter().map(|model| format!("--model={model}")));
    let working_folder = call.folder.canonicalize().unwrap_or_default();
    for output in output_paths(call) {
        if let Some(folder) = output.parent().filter(|f| !f.starts_with(&working_folder)) {
            // The program ignores a folder that is not there yet.
            fs::create_dir_all(folder).map_err(unprepared)?;
            command = command.args([Path::new("--add-dir"), folder]);
        }
    }
    if program.var(RETRIES.0).is_none() {
        command = command.env(RETRIES.0, RETRIES.1);
    }
    if let Some(confinement) = confinement {
        let script = files.path().join("before-commands.sh");
        let mut lines = String::new();
        if let Some(users) = program.var(ENV_FILE) {
            lines = format!(". {}\n", quoted(users.as_ref()));
        }
        fs::write(&script, lines + &confinement.unset_line()).map_err(unprepared)?;
        let temporary = files.path().join("tmp");
        command = command
            .env(ENV_FILE, script)
            .env("CLAUDE_CODE_TMPDIR", &temporary);
        command = confinement.apply(
            command,
            [temporary].into_iter().chain(login_folder(program)),
        );
    }
    Ok((command, files))
}

/// Whether the program asks us before it edits: for the user's approval, or to keep a scope.
pub(super) fn puts_edits_to_us(call: &Call, context: &CallContext) -> bool {
    context.asks() || call.access == Access::Folder && call.scope.is_some()
}

/// The folder of a saved login. A token that is renewed and not saved would log the user out.
fn login_folder(program: &Program) -> Option<PathBuf> {
    let folder = program.user_folder("CLAUDE_CONFIG_DIR", ".claude")?;
    folder.join(".credentials.json").exists().then_some(folder)
}

/// WebFetch is never among them: it gives a model's account of a page, which cannot be quoted.
fn built_in_tools(call: &Call) -> String {
    let changing = match call.access {
        Access::Folder => ",Write,Edit,Bash",
        Access::Output(_) => ",Write,Edit",
        _ => "",
    };
    let searching = if call.online { ",WebSearch" } else { "" };
    format!("Read,Grep,Glob{changing}{searching}")
}

fn permission_args(call: &Call, asks: bool) -> Vec<&'static str> {
    let (mode, prompts) = match (asks, &call.access) {
        (true, _) => ("manual", ["--permission-prompt-tool", "stdio"]),
        (false, Access::Folder) => ("acceptEdits", ["--permission-prompts", "none"]),
        (false, _) => ("dontAsk", ["--permission-prompts", "none"]),
    };
    let mut args = vec!["--permission-mode", mode];
    args.extend(prompts);
    if asks {
        args.extend(["--input-format", "stream-json"]);
    }
    args
}

fn settings(call: &Call, asks: bool, mut user: UserConfig) -> Value {
    if call.access != Access::Folder {
        user.deny.extend(ENV_FILES.map(str::to_owned));
    }
    let permissions = if asks {
        // Unless it is listed, commands that look harmless run without a question.
        json!({"ask": ["Bash"], "deny": user.deny})
    } else {
        let mut allow = user.allowed_mcp;
        allow.push(format!("mcp__{}", mcp::NAME));
        allow.extend(output_paths(call).iter().map(|path| edit_rule(path)));
        allow.extend((call.access == Access::Folder).then(|| "Bash".into()));
        allow.extend(call.online.then(|| "WebSearch".into()));
        json!({"allow": allow, "deny": user.deny})
    };
    let mut settings = user.settings;
    settings.insert("permissions".into(), permissions);
    // A role's context is fresh: it neither reads nor leaves notes.
    settings.insert("autoMemoryEnabled".into(), false.into());
    settings.into()
}

/// The output file as it was named and, if that differs, with its folder's links resolved.
fn output_paths(call: &Call) -> Vec<PathBuf> {
    let resolved = call.output().and_then(|path| {
        path.ancestors().skip(1).find_map(|folder| {
            let rest = path.strip_prefix(folder).ok()?;
            Some(folder.canonicalize().ok()?.join(rest))
        })
    });
    let mut paths = Vec::from_iter(
        call.output()
            .map(Path::to_owned)
            .into_iter()
            .chain(resolved),
    );
    paths.dedup();
    paths
}

/// Covers Write as well. The path is a gitignore pattern, and two slashes make it absolute.
fn edit_rule(path: &Path) -> String {
    let escape = |text: &str, special: &str| -> String {
        let escaped = |c| special.contains(c).then_some('\\').into_iter().chain([c]);
        text.chars().flat_map(escaped).collect()
    };
    let pattern = escape(&path.to_string_lossy(), r"\*[]");
    format!("Edit(/{})", escape(&pattern, r"\()"))
}
