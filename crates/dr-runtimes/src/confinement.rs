//! Our sandbox around an agent program.
//!
//! The program itself must keep its keys, so the sandbox withholds nothing from it. They are
//! unset in the shell that it runs the model's commands with.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use dr_agent::{Access, AgentEvent, Call, CallContext};
use dr_process::{Command, Sandbox};

/// The sandbox of a call that may run commands.
pub(crate) struct Confinement {
    sandbox: Sandbox,
    tree: PathBuf,
}

impl Confinement {
    /// `variables` are those that the program has beside ours.
    pub(crate) fn of(
        call: &Call,
        context: &CallContext,
        variables: impl IntoIterator<Item = OsString>,
    ) -> Option<Self> {
        let sandbox = context
            .sandbox()
            .filter(|_| call.access == Access::Folder)?;
        let secret = |name: &OsString| dr_text::names_a_secret(&name.to_string_lossy());
        let secrets = variables.into_iter().filter(secret);
        Some(Self {
            sandbox: secrets.fold(sandbox.clone(), Sandbox::withholding),
            tree: call.folder.clone(),
        })
    }

    /// A line of `sh` that unsets what commands may not have.
    pub(crate) fn unset_line(&self) -> String {
        let is_name = |name: &&str| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let names = self.sandbox.withheld().filter_map(|name| name.to_str());
        let unset = names.filter(is_name).map(|name| format!("unset {name}; "));
        unset.chain([":\n".into()]).collect()
    }

    /// Confines `command`, which may also write to `state`. Folders that are missing are made.
    pub(crate) fn apply(
        &self,
        command: Command,
        state: impl IntoIterator<Item = PathBuf>,
    ) -> Command {
        let made = state
            .into_iter()
            .inspect(|path| drop(fs::create_dir_all(path)));
        let sandbox = made.fold(with_keys(&self.sandbox), Sandbox::with_writable);
        command.sandbox(&sandbox, &self.tree)
    }
}

/// `sandbox` for a program that calls the model.
pub(crate) fn with_keys(sandbox: &Sandbox) -> Sandbox {
    sandbox.withheld().fold(sandbox.clone(), Sandbox::passing)
}

/// Tells the user if a command's `output` shows that the sandbox refused it something.
pub(crate) fn warn_of_refusal(call: &Call, context: &CallContext, output: &str) -> bool {
    let sandbox = context.sandbox().filter(|_| call.access == Access::Folder);
    let Some(hint) = sandbox.and_then(|sandbox| sandbox.explain(output)) else {
        return false;
    };
    let warning = format!("a command may have been refused a write. {hint}");
    context.events.emit(&AgentEvent::Warning(warning));
    true
}

/// `path` as one word of `sh`.
pub(crate) fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
