use std::ffi::{OsStr, OsString};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::ModelServer;

/// Where `.ci/agents/install` puts the pinned programs.
const PINNED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../target/agents/node_modules/.bin"
);
const NOT_INSTALLED: &str = "#!/bin/sh\necho 'run .ci/agents/install first' >&2\nexit 127\n";

/// A whole environment in which agents know one [`ModelServer`], and nothing of this machine's user.
///
/// `HOME` and `TMPDIR` are scratch folders, removed on drop. The providers' keys
/// are [`Sandbox::KEY`], and their base URLs name the server. So does `HTTPS_PROXY`, which makes a
/// stray request fail. On its `PATH`, the agent programs are the pinned ones and no others.
#[derive(Debug)]
pub struct Sandbox {
    _scratch: TempDir,
    home: PathBuf,
    vars: Vec<(OsString, OsString)>,
}

impl Sandbox {
    /// The dummy key.
    pub const KEY: &str = "dummy-key-for-tests";

    /// An environment that points at `server`.
    ///
    /// # Errors
    ///
    /// If the scratch folders cannot be written.
    pub fn new(server: &ModelServer) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("dr-sandbox-").tempdir()?;
        let root = scratch.path().canonicalize()?;
        let [home, tmp, bin] = ["home", "tmp", "bin"].map(|name| root.join(name));
        let settings = [".codex", ".gemini", ".config/opencode"].map(|name| home.join(name));
        for folder in settings.iter().chain([&tmp, &bin]) {
            fs::create_dir_all(folder)?;
        }
        let url = server.url();
        fs::write(home.join(".codex/config.toml"), codex_config(&url))?;
        fs::write(
            home.join(".gemini/settings.json"),
            gemini_settings().to_string(),
        )?;
        let opencode = home.join(".config/opencode/opencode.json");
        fs::write(opencode, opencode_settings(&url).to_string())?;
        for program in ["claude", "codex", "gemini", "opencode"] {
            pin(program, &bin)?;
        }

        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [bin].into_iter().chain(env::split_paths(&inherited));
        let mut vars = vec![
            ("PATH", env::join_paths(path).map_err(io::Error::other)?),
            ("HOME", home.clone().into()),
            ("TMPDIR", tmp.into()),
            ("OPENAI_BASE_URL", format!("{url}/v1").into()),
        ];
        let plain = [
            ("ANTHROPIC_BASE_URL", url.as_str()),
            ("ANTHROPIC_API_KEY", Self::KEY),
            ("OPENAI_API_KEY", Self::KEY),
            ("CODEX_API_KEY", Self::KEY),
            ("GEMINI_API_KEY", Self::KEY),
            ("GOOGLE_GEMINI_BASE_URL", &url),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
            ("npm_config_offline", "true"),
            ("HTTPS_PROXY", &url),
            ("NO_PROXY", "127.0.0.1,localhost"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_TELEMETRY", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
        ];
        vars.extend(plain.map(|(name, value)| (name, value.into())));
        let vars = vars.into_iter().map(|(name, value)| (name.into(), value));
        Ok(Self {
            _scratch: scratch,
            home,
            vars: vars.collect(),
        })
    }

    /// The scratch `HOME`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Every variable of the environment.
    pub fn vars(&self) -> Vec<(OsString, OsString)> {
        self.vars.clone()
    }

    /// A command with these variables and no others.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.vars());
        command
    }
}

/// Dotted keys only, so that a test can append settings of its own.
fn codex_config(url: &str) -> String {
    format!(
        "openai_base_url = \"{url}/v1\"\n\
         check_for_update_on_startup = false\n\
         analytics.enabled = false\n\
         features.plugins = false\n\
         features.apps = false\n"
    )
}

fn gemini_settings() -> Value {
    json!({
        "model": {"name": "scripted"},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
        "tools": {"useRipgrep": false},
    })
}

fn opencode_settings(url: &str) -> Value {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{url}/v1"), "apiKey": Sandbox::KEY},
        "models": {"scripted": {"cost": {"input": 1, "output": 2}}, "other": {}},
    });
    json!({"enabled_providers": ["test"], "model": "test/scripted", "provider": {"test": provider}})
}

/// Puts the pinned `program` in `bin`, or else a stand-in that hides any other on the `PATH`.
fn pin(program: &str, bin: &Path) -> io::Result<()> {
    let link = bin.join(program);
    match Path::new(PINNED).join(program).canonicalize() {
        Ok(pinned) => symlink(pinned, link),
        Err(_) => {
            fs::write(&link, NOT_INSTALLED)?;
            fs::set_permissions(link, fs::Permissions::from_mode(0o755))
        }
    }
}
