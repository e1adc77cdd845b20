//! The settings that hold OpenCode to a call's role.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_agent::{Access, Call, CallContext, CallError};
use dr_process::Command;
use serde_json::{Map, Value, json};
use tokio::sync::{Mutex, MutexGuard};

use super::launch::Launch;
use super::opencode_api::OpenCodeApi;
use crate::confinement::{Confinement, quoted};
use crate::mcp;
use crate::program::{Product, Program};
use crate::session::unprepared;

pub(super) static PRODUCT: Product = Product {
    name: "opencode",
    package: "opencode-ai",
    tested: [1, 19, 5],
    help: &["--help"],
    needs: &["opencode acp"],
};

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const PASSWORD: &str = "OPENCODE_SERVER_PASSWORD";
const ROLE: &str = "dr-role";
const STATE: [(&str, &str); 2] = [
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// OpenCode sets its database up when it first starts, and two that do so at once can fail. So until
/// one has opened a session, each waits for this turn, and sets it to `true` if it does.
pub(super) async fn first_start() -> Option<MutexGuard<'static, bool>> {
    static IS_DONE: Mutex<bool> = Mutex::const_new(false);
    Some(IS_DONE.lock().await).filter(|is_done| !**is_done)
}

pub(super) fn launch(
    program: &Program,
    call: &Call,
    context: &CallContext,
) -> Result<(Command, Launch), CallError> {
    let users = program.var(CONFIG).unwrap_or_else(|| "{}".into());
    let users = serde_json::from_slice(users.as_encoded_bytes())
        .map_err(|error| CallError::Unusable(format!("{CONFIG} is not a JSON object: {error}")))?;
    configure(program.command()?, program, users, call, context).map_err(unprepared)
}

fn configure(
    command: Command,
    program: &Program,
    mut config: Map<String, Value>,
    call: &Call,
    context: &CallContext,
) -> io::Result<(Command, Launch)> {
    let mut launch = Launch::in_folder_of(call)?;
    launch.tool_prefix = Some("dr_");
    // No switch keeps it from running the plugins that it finds in its working folder.
    if has_project_settings(&call.folder, program) {
        launch.use_stand_in(&call.folder)?;
    }
    let confinement = Confinement::of(call, context, program.variable_names());
    let shell = shell(&launch, call, confinement.as_ref())?;
    if let Value::Object(ours) = settings(call, &launch.other_folders(call)?, &shell) {
        config.extend(ours);
    }
    let api = OpenCodeApi::new()?;
    let mut command = command
        .args([
            "acp",
            "--hostname",
            "127.0.0.1",
            "--port",
            &api.port.to_string(),
        ])
        .env(CONFIG, Value::from(config).to_string())
        .env(PASSWORD, &api.password)
        .env_remove("OPENCODE_SERVER_USERNAME")
        .env_remove("OPENCODE_PERMISSION")
        .env("OPENCODE_DISABLE_PROJECT_CONFIG", "1")
        .env("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1")
        .env("PWD", &launch.working_folder)
        .env("SHELL", shell);
    if let Some(confinement) = confinement {
        let own = |(variable, usual)| Some(program.user_folder(variable, usual)?.join("opencode"));
        let cache = ("XDG_CACHE_HOME", ".cache");
        let state = STATE.into_iter().chain([cache]).filter_map(own);
        command = confinement.apply(command, state.chain([launch.working_folder.clone()]));
        if let Some(settings) = own(("XDG_CONFIG_HOME", ".config")) {
            prepare_settings_folder(&settings)?;
        }
    }
    launch.api = Some(api);
    Ok((command, launch))
}

/// Looks where the program does: up to the repository's root. The home folder's are the user's.
fn has_project_settings(folder: &Path, program: &Program) -> bool {
    let home = program
        .var("HOME")
        .and_then(|home| fs::canonicalize(home).ok());
    for folder in folder.ancestors() {
        let has = |name| folder.join(name).exists();
        let is_home = home.as_deref() == Some(folder);
        if !is_home
            && [".opencode", "opencode.json", "opencode.jsonc"]
                .into_iter()
                .any(has)
        {
            return true;
        }
        if has(".git") {
            break;
        }
    }
    false
}

/// The folder stays read-only in the sandbox, and the program fails if it has to make this file.
fn prepare_settings_folder(folder: &Path) -> io::Result<()> {
    let ignored = folder.join(".gitignore");
    if !ignored.exists() {
        fs::create_dir_all(folder)?;
        fs::write(
            ignored,
            "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n",
        )?;
    }
    Ok(())
}

/// The shell for the model's commands. It starts them in the project, and without our keys.
fn shell(launch: &Launch, call: &Call, confinement: Option<&Confinement>) -> io::Result<PathBuf> {
    let (start, project) = (quoted(&launch.working_folder), quoted(&call.folder));
    let unset = confinement.map(Confinement::unset_line).unwrap_or_default();
    let script = format!(
        "#!/bin/sh\nunset {PASSWORD} {CONFIG}\n{unset}\
         [ \"$(pwd -P)\" != {start} ] || cd {project} || exit\n\
         SHELL=$(command -v bash || echo /bin/sh)\nexec \"$SHELL\" \"$@\"\n"
    );
    let path = launch.folder("bin")?.join("bash");
    let mut options = fs::OpenOptions::new();
    let mut file = options
        .write(true)
        .create_new(true)
        .mode(0o700)
        .open(&path)?;
    file.write_all(script.as_bytes())?;
    Ok(path)
}

/// An agent of our own, since the user's rules for a built-in one would outrank ours.
/// Of two rules that match, the later holds.
fn settings(call: &Call, other_folders: &[PathBuf], shell: &Path) -> Value {
    let mut outside = json!({"*": "deny"});
    for folder in other_folders {
        outside[format!("{}/*", folder.display())] = "allow".into();
    }
    let ask_if = |may: bool| if may { "ask" } else { "deny" };
    let permission = json!({
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
        "glob": "allow",
        "grep": "allow",
        "list": "allow",
        "dr_*": "allow",
        "websearch": if call.online { "allow" } else { "deny" },
        "edit": ask_if(call.access != Access::ReadOnly),
        "bash": ask_if(call.access == Access::Folder),
        "external_directory": outside,
    });
    json!({
        "default_agent": ROLE,
        "agent": {ROLE: {"mode": "primary", "permission": permission}, "title": {"disable": true}},
        "experimental": {"continue_loop_on_deny": true, "mcp_timeout": mcp::TOOL_SECONDS * 1000},
        "shell": shell.to_string_lossy(),
        // Language servers and formatters would run the project's own programs.
        "lsp": false,
        "formatter": false,
        "snapshot": false,
        "autoupdate": false,
        "share": "disabled",
    })
}
