//! The sandbox that the user asked for, and saying what it confines.

use std::path::{Path, PathBuf};

use dr_agent::{Dispatcher, Sandbox, default_sandbox};

use crate::settings::Settings;
use crate::{Console, Failure};

impl Settings<'_> {
    /// The sandbox, if one is wanted. `by_default` is whether the runtime has one unasked.
    pub(crate) fn sandbox(&self, by_default: bool) -> Result<Option<Sandbox>, Failure> {
        let (flags, config) = (self.flags, &self.config);
        let by_flag = (flags.sandbox || flags.no_sandbox).then_some(flags.sandbox);
        let asked = by_flag.or(config.sandbox);
        if !asked.unwrap_or(by_default) {
            return Ok(None);
        }
        if asked.is_some()
            && let Err(why) = Sandbox::probe()
        {
            return Err(Failure::stopped(format!(
                "a sandbox is asked for, and {why}; pass --no-sandbox to run without one"
            )));
        }
        let mut sandbox = default_sandbox();
        for path in config.writable.iter().flatten().chain(&flags.writable) {
            sandbox = sandbox.with_writable(self.existing(path)?);
        }
        let in_file = config.pass_env.iter().flatten();
        Ok(Some(
            in_file
                .chain(&flags.pass_env)
                .fold(sandbox, Sandbox::passing),
        ))
    }

    /// No shell has expanded a `~` that stands in the config file, or after `=`.
    fn existing(&self, path: &Path) -> Result<PathBuf, Failure> {
        let in_home = path
            .strip_prefix("~")
            .ok()
            .zip(self.environment.folder("HOME"));
        let full = in_home.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest));
        full.canonicalize().map_err(|error| {
            let path = path.display();
            Failure::bad_input(format!("--writable {path}: {error}; create it first"))
        })
    }
}

/// Says what is confined, at the start of a run whose agents run commands.
pub fn announce_sandbox(dispatcher: &Dispatcher, console: &Console) {
    let runtime = dispatcher.runtime();
    if dispatcher.sandbox().is_none() && !runtime.capabilities().runs_model_commands {
        return;
    }
    match describe(dispatcher.sandbox(), Some(runtime.name())) {
        Ok(confined) => console.progress(format_args!("Sandbox: {confined}.")),
        Err(unconfined) => console.warning(format_args!("sandbox: {unconfined}")),
    }
}

/// What `sandbox` confines on the runtime of this name, or why writes are not confined.
pub(crate) fn describe(sandbox: Option<&Sandbox>, runtime: Option<&str>) -> Result<String, String> {
    let (confined, note) = match runtime {
        Some("codex") => (
            "tests and setup",
            "; Codex runs its commands in its own sandbox",
        ),
        Some("command" | "acp") => (
            "the agent, tests and setup",
            "; the agent itself keeps its keys",
        ),
        _ => ("the generator's commands, tests and setup", ""),
    };
    let Some(sandbox) = sandbox else {
        return Err(match runtime {
            Some("command") => "off, as an agent command is trusted; --sandbox turns it on".into(),
            _ => format!("off, so {confined} can do whatever you can"),
        });
    };
    let mechanism = Sandbox::probe().map_err(|why| {
        format!("{why}; so {confined} can write wherever you can, though keys are withheld{note}")
    })?;
    let added = sandbox
        .writable()
        .iter()
        .map(|path| format!(", {}", path.display()));
    Ok(format!(
        "under {mechanism}, {confined} can write only to the task's tree{}, a temporary folder and \
         build caches, and keys are withheld{note}. Reading and the network are not limited",
        added.collect::<String>()
    ))
}
