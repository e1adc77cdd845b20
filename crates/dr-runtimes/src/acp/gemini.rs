//! The command line and the policy that hold Gemini CLI to a call's role.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_agent::{Access, Call, CallContext, CallError};
use dr_process::Command;
use toml::Value;

use super::launch::Launch;
use crate::confinement::Confinement;
use crate::mcp;
use crate::program::{Product, Program};
use crate::session::unprepared;

pub(super) static PRODUCT: Product = Product {
    name: "gemini",
    package: "@google/gemini-cli",
    tested: [0, 72, 0],
    help: &["--help"],
    needs: &["--acp", "--admin-policy"],
};

const TOOL_PREFIX: &str = "mcp_dr_";
/// Where a policy is installed here, the program ignores ours.
const SYSTEM_POLICIES: [&str; 2] = [
    "/etc/gemini-cli/policies",
    "/Library/Application Support/GeminiCli/policies",
];
/// What is kept of the user's home: how to reach a model.
const KEPT: [&str; 6] = [
    ".env",
    ".gemini/.env",
    ".gemini/settings.json",
    ".gemini/oauth_creds.json",
    ".gemini/google_accounts.json",
    ".gemini/gemini-credentials.json",
];

pub(super) fn launch(
    program: &Program,
    call: &Call,
    context: &CallContext,
) -> Result<(Command, Launch), CallError> {
    let has_rules = |folder: &&str| fs::read_dir(folder).is_ok_and(|mut all| all.next().is_some());
    if let Some(folder) = SYSTEM_POLICIES.into_iter().find(has_rules) {
        return Err(CallError::Unusable(format!(
            "gemini follows the policy in {folder} and ignores ours, so it cannot be held to a role; choose another runtime"
        )));
    }
    configure(program.command()?, program, call, context).map_err(unprepared)
}

fn configure(
    command: Command,
    program: &Program,
    call: &Call,
    context: &CallContext,
) -> io::Result<(Command, Launch)> {
    let mut launch = Launch::in_folder_of(call)?;
    launch.tool_prefix = Some(TOOL_PREFIX);
    launch.has_model = true;
    launch.updates_count_requests = true;
    // It drops our MCP server in a folder that it does not trust, and runs the hooks of one it does.
    let needs_trust = !call.tools.is_empty() || call.output().is_some();
    if needs_trust {
        launch.use_stand_in(&call.folder)?;
    }
    let (files, home) = (launch.files.path(), own_home(program, &launch)?);
    let policy_file = files.join("policy.toml");
    fs::write(&policy_file, policy(call))?;
    let mut command = command
        .args(["--acp", "--extensions", "none"])
        .args(["--allowed-mcp-server-names", mcp::NAME])
        .args([Path::new("--admin-policy"), &policy_file])
        .args(call.model.iter().map(|model| format!("--model={model}")))
        .env("GEMINI_CLI_HOME", &home)
        .env("GEMINI_CLI_NO_RELAUNCH", "true")
        .env("GEMINI_CLI_TRUST_WORKSPACE", needs_trust.to_string());
    for (number, folder) in launch.other_folders(call)?.into_iter().enumerate() {
        // By a link, since the option splits its value at commas.
        let link = files.join(format!("folder-{number}"));
        symlink(folder, &link)?;
        command = command.args([Path::new("--include-directories"), &link]);
    }
    // It may read these from a file of the user's.
    let keys = ["GEMINI_API_KEY", "GOOGLE_API_KEY"].map(Into::into);
    let variables = program.variable_names().into_iter().chain(keys);
    if let Some(confinement) = Confinement::of(call, context, variables) {
        let unset = files.join("unset.sh");
        fs::write(&unset, confinement.unset_line())?;
        command = confinement.apply(command.env("BASH_ENV", unset), [home]);
    }
    Ok((command, launch))
}

/// The program must write to its home, where a command could then plant hooks for the user's next
/// session. So it gets a home of its own, with links to the settings and the login.
fn own_home(program: &Program, launch: &Launch) -> io::Result<PathBuf> {
    let home = launch.folder("home")?;
    fs::create_dir(home.join(".gemini"))?;
    if let Some(users) = program.user_folder("GEMINI_CLI_HOME", "") {
        for name in KEPT.into_iter().filter(|name| users.join(name).exists()) {
            symlink(users.join(name), home.join(name))?;
        }
    }
    Ok(home)
}

/// Rules at the administrator's level, which outrank whatever the user's settings allow.
fn policy(call: &Call) -> String {
    let reading = ["read_file", "glob", "grep_search", "list_directory"];
    let mut allowed = Vec::from(reading.map(str::to_owned));
    allowed.extend(
        call.tools
            .iter()
            .map(|tool| format!("{TOOL_PREFIX}{}", tool.name())),
    );
    allowed.extend(call.online.then(|| "google_web_search".to_owned()));
    let rule = |tools: Value, decision: &str, priority: u32| {
        format!("[[rule]]\ntoolName = {tools}\ndecision = \"{decision}\"\npriority = {priority}\n")
    };
    let mut policy = rule("*".into(), "deny", 900) + &rule(allowed.into(), "allow", 950);
    if call.access != Access::ReadOnly {
        policy += &rule(vec!["write_file", "replace"].into(), "ask_user", 950);
    }
    if call.access == Access::Folder {
        policy + &rule("run_shell_command".into(), "ask_user", 950)
    } else {
        let env_files = r#"argsPattern = '[/"]\.env(\.local|\.production)?"'"#;
        policy + &rule("read_file".into(), "deny", 990) + env_files
    }
}
