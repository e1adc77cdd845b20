//! Where a child may write, and which variables it does not get.

mod caches;
#[cfg_attr(not(target_os = "linux"), path = "sandbox/seatbelt.rs")]
#[cfg_attr(target_os = "linux", path = "sandbox/landlock.rs")]
mod system;
// So that it is compiled and tested on Linux too.
#[cfg(all(test, target_os = "linux"))]
#[expect(dead_code, reason = "only its command line is tested")]
mod seatbelt;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::scratch::ScratchFolder;

/// How the shell and the runtimes of common languages report a write that the system refused.
#[rustfmt::skip]
const REFUSALS: [&str; 11] = [
    ": permission denied", "] permission denied", "(permission denied)", "permission denied (os",
    "permission denied @", "eacces:", "accessdeniedexception:",
    ": operation not permitted", "] operation not permitted", "operation not permitted (os", "eperm:",
];

/// Limits what a [`Command`](crate::Command) and everything that it starts can write.
///
/// They can write to the tree that they are given, to a temporary folder of their own, which
/// `TMPDIR` names, and to the caches of the usual build tools. Reading and the network are free.
/// Linux enforces this with Landlock, and macOS with Seatbelt. Where [`probe`](Self::probe)
/// fails, writes are not limited, and variables are still withheld.
///
/// ```
/// use dr_process::{Command, Interrupt, Sandbox, ScratchFolder};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let (tree, other) = (ScratchFolder::new()?, ScratchFolder::new()?);
/// let command = Command::shell("touch inside \"$OTHER/outside\"")
///     .env("OTHER", other.path())
///     .current_dir(&tree)
///     .sandbox(&Sandbox::new(), &tree);
/// command.run(b"", &Interrupt::new()).await?;
///
/// assert!(tree.path().join("inside").exists());
/// assert!(Sandbox::probe().is_err() || !other.path().join("outside").exists());
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sandbox {
    writable: Vec<PathBuf>,
    withheld: BTreeSet<OsString>,
    passed: BTreeSet<OsString>,
}

impl Sandbox {
    /// A sandbox with no further places to write, which withholds no variable.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also allows writes to this file, or under this folder. It must exist when a command starts.
    #[must_use]
    pub fn with_writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.writable.push(path.into());
        self
    }

    /// Keeps this variable from being inherited, unless it is [passed](Self::passing).
    #[must_use]
    pub fn withholding(mut self, name: impl Into<OsString>) -> Self {
        self.withheld.insert(name.into());
        self
    }

    /// Lets this variable be inherited, whatever is withheld before or after.
    #[must_use]
    pub fn passing(mut self, name: impl Into<OsString>) -> Self {
        self.passed.insert(name.into());
        self
    }

    /// The places added by [`with_writable`](Self::with_writable).
    pub fn writable(&self) -> &[PathBuf] {
        &self.writable
    }

    /// The variables that commands do not inherit.
    pub fn withheld(&self) -> impl Iterator<Item = &OsStr> {
        self.withheld.difference(&self.passed).map(|name| &**name)
    }

    /// The build tools' caches that commands may write to. Those of installed tools are created.
    pub fn caches() -> &'static [PathBuf] {
        static CACHES: LazyLock<Vec<PathBuf>> = LazyLock::new(caches::prepare);
        &CACHES
    }

    /// Tries a write from inside a sandbox, once, and names the mechanism that refused it.
    ///
    /// # Errors
    ///
    /// If this system cannot limit writes, with the reason.
    pub fn probe() -> Result<&'static str, &'static io::Error> {
        static PROBE: LazyLock<io::Result<()>> = LazyLock::new(|| {
            let folder = ScratchFolder::new()?;
            let mut command = Command::new("/bin/sh");
            command.args(["-c", "true >file; exit 0"]).env_clear();
            command.current_dir(&folder);
            let status = system::confine(command, &[], |mut command| {
                command.stderr(Stdio::null()).status()
            })?;
            if !status.success() || folder.path().join("file").exists() {
                return Err(io::Error::other(system::UNAVAILABLE));
            }
            Ok(())
        });
        PROBE.as_ref().map(|()| system::NAME)
    }

    /// What to tell the user if `output`, of a confined command, shows a refused write.
    ///
    /// The system gives the same error as for any file that may not be written, so this is a hint.
    pub fn explain(&self, output: &str) -> Option<&'static str> {
        // A terminal may have broken the line anywhere.
        let unspaced = |text: &str| text.split_whitespace().collect::<String>();
        let output = unspaced(output).to_ascii_lowercase();
        let is_refused = REFUSALS
            .iter()
            .any(|words| output.contains(&unspaced(words)));
        (is_refused && Self::probe().is_ok()).then_some(
            "The sandbox refuses writes outside the task's tree, $TMPDIR and the build caches. \
             --writable PATH adds a place, --pass-env NAME a variable, and --no-sandbox turns it off.",
        )
    }

    /// Has `start` start `command`, confined to `tree`. The folder must outlive the program.
    pub(crate) fn confine<T: Send>(
        &self,
        mut command: Command,
        tree: &Path,
        start: impl FnOnce(Command) -> io::Result<T> + Send,
    ) -> io::Result<(T, ScratchFolder)> {
        for name in self.withheld() {
            // What the caller set on purpose is not inherited, and stays.
            if command.get_envs().all(|(set, _)| set != name) {
                command.env_remove(name);
            }
        }
        let temporary = ScratchFolder::new()?;
        for name in ["TMPDIR", "TMP", "TEMP"] {
            command.env(name, temporary.path());
        }
        let started = if Self::probe().is_ok() {
            set_java_temporary(&mut command, temporary.path());
            let named = Self::caches().iter().chain(&self.writable);
            let places = named.map(PathBuf::as_path).chain([tree, temporary.path()]);
            system::confine(command, &places.collect::<Vec<_>>(), start)
        } else {
            start(command)
        };
        Ok((started?, temporary))
    }
}

/// Java ignores `TMPDIR`. The user's own options come after ours, and so outrank it.
fn set_java_temporary(command: &mut Command, folder: &Path) {
    const NAME: &str = "JAVA_TOOL_OPTIONS";
    let set = command.get_envs().find(|(name, _)| *name == NAME);
    let users = match set {
        Some((_, value)) => value.map(OsStr::to_owned),
        None => std::env::var_os(NAME),
    };
    let mut options = OsString::from(format!("-Djava.io.tmpdir=\"{}\" ", folder.display()));
    options.push(users.unwrap_or_default());
    command.env(NAME, options);
}
