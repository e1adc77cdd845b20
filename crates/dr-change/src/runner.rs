//! Running a user's own command, such as the tests.

mod python_path;
mod strict;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dr_git::REPOSITORY_VARIABLES;
use dr_process::{Command, Ending, Interrupt, Sandbox};
use dr_text::Redactor;

/// How many bytes of each end of the output an excerpt keeps. Errors lead a build's output, and a
/// test runner's summary ends it.
const KEPT: usize = 8_000;

/// Runs its first argument in this shell if that has `pipefail`, and otherwise in bash.
const WITH_PIPEFAIL: &str = r#"
if (set -o pipefail) 2>/dev/null; then exec /bin/sh -c "$1" sh; fi
for bash in bash /bin/bash; do
    if command -v $bash >/dev/null; then exec $bash --posix -O xpg_echo -c "$1" sh; fi
done
echo 'this sh cannot tell whether a pipe failed; install bash, or leave the pipe out'
exit 127"#;

/// A shell script whose every failure counts: on any line, and anywhere in a pipe.
///
/// A script that expects a failure says so with `|| true`, or `set +e`, or by reading `$?`.
#[derive(Debug, Clone)]
#[must_use]
pub struct TestCommand {
    script: String,
    timeout: Duration,
    /// `None` removes the variable.
    variables: Vec<(OsString, Option<OsString>)>,
    /// A checkout, and the copy of it in which the command runs.
    copy: Option<(PathBuf, PathBuf)>,
    /// With the tree that the command may write to.
    sandbox: Option<(Sandbox, PathBuf)>,
    redactor: Redactor,
}

impl TestCommand {
    /// Runs `script`, with no time limit.
    pub fn new(script: impl Into<String>) -> Self {
        Self {
            script: script.into(),
            timeout: Duration::MAX,
            variables: Vec::new(),
            copy: None,
            sandbox: None,
            redactor: Redactor::from_env(),
        }
    }

    /// Limits how long each run may take.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let value = value.as_ref().to_owned();
        self.variables.push((name.as_ref().to_owned(), Some(value)));
        self
    }

    /// Keeps a variable from being inherited.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.as_ref().to_owned(), None));
        self
    }

    /// Sets what is hidden in the output. By default that is the environment's secrets, and
    /// whatever looks like a key.
    pub fn redactor(mut self, redactor: Redactor) -> Self {
        self.redactor = redactor;
        self
    }

    /// Lets the command write only to `tree`, and to what else `sandbox` allows.
    pub fn sandbox(mut self, sandbox: &Sandbox, tree: impl AsRef<Path>) -> Self {
        self.sandbox = Some((sandbox.clone(), tree.as_ref().to_owned()));
        self
    }

    /// Says that the command runs in a `copy` of a `checkout`, such as a linked worktree. Python
    /// then imports the copy, even where the checkout is installed as editable.
    pub fn in_copy(mut self, checkout: impl AsRef<Path>, copy: impl AsRef<Path>) -> Self {
        // An install names the first checkout, however many copies lie between.
        let checkout = (self.copy.take()).map_or(checkout.as_ref().to_owned(), |(first, _)| first);
        self.copy = Some((checkout, copy.as_ref().to_owned()));
        self
    }

    /// The same command for a scratch `copy` of `checkout`, from which it cannot write back.
    pub(crate) fn confined_to(&self, checkout: &Path, copy: &Path) -> Self {
        let sandbox = self.sandbox.as_ref().map(|(sandbox, _)| sandbox.clone());
        (self.clone().in_copy(checkout, copy))
            .sandbox(&sandbox.unwrap_or_default(), copy)
            .env("CARGO_TARGET_DIR", copy.join("target"))
            // Python would take a file that is rewritten within a second for the one in its cache.
            .env("PYTHONDONTWRITEBYTECODE", "1")
            // `uv run` would point the user's environment at the copy.
            .env("UV_NO_SYNC", "1")
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        self.redactor.redact(text).into_owned()
    }

    /// The script, as it was given.
    pub fn script(&self) -> &str {
        &self.script
    }

    /// Runs the script in `folder`, and ends whatever it leaves running.
    ///
    /// # Errors
    ///
    /// If the shell cannot be started.
    pub async fn run(
        &self,
        folder: impl AsRef<Path>,
        interrupt: &Interrupt,
    ) -> io::Result<TestRun> {
        let strict = strict::strict(&self.script);
        let mut command = match strict.has_pipe {
            true => Command::shell(WITH_PIPEFAIL).args(["sh", &strict.script]),
            false => Command::shell(&strict.script),
        };
        for name in REPOSITORY_VARIABLES {
            command = command.env_remove(name);
        }
        if let Some((checkout, copy)) = &self.copy
            && let Some(path) = python_path::for_copy(checkout, copy)
        {
            command = command.env("PYTHONPATH", path);
        }
        for (name, value) in &self.variables {
            command = match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some((sandbox, tree)) = &self.sandbox {
            command = command.sandbox(sandbox, tree);
        }
        let command = command.current_dir(folder).timeout(self.timeout);
        let output = command.run(b"", interrupt).await?;
        let said = format!("{}{}", output.stdout.text(), output.stderr.text());
        let sandbox = self
            .sandbox
            .as_ref()
            .filter(|_| output.ending != Ending::Exited(0));
        Ok(TestRun {
            command: self.script.clone(),
            ending: output.ending,
            output: self.redact(&said),
            sandbox_hint: sandbox.and_then(|(sandbox, _)| sandbox.explain(&said)),
        })
    }
}

/// What a run says about the code. Only the first two say anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It exited with 0.
    Passed,
    /// It exited with another code, or crashed.
    Failed,
    /// The shell did not find a program, or could not run it.
    CouldNotStart,
    /// It ran past its time limit.
    TimedOut,
    /// The user stopped it.
    Interrupted,
}

/// One run of a [`TestCommand`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestRun {
    /// The script, as it was given.
    pub command: String,
    /// How it ended.
    pub ending: Ending,
    /// Standard output and standard error, as they came but for secrets.
    pub output: String,
    /// What to tell the user, if it failed and the sandbox may be why.
    pub sandbox_hint: Option<&'static str>,
}

impl TestRun {
    /// What the ending means.
    pub fn outcome(&self) -> Outcome {
        match self.ending {
            Ending::Exited(0) => Outcome::Passed,
            Ending::Exited(126 | 127) => Outcome::CouldNotStart,
            Ending::Exited(_) | Ending::Signalled(_) => Outcome::Failed,
            Ending::TimedOut => Outcome::TimedOut,
            Ending::Interrupted => Outcome::Interrupted,
        }
    }

    /// The two ends of the output, 8 kB of each.
    pub fn excerpt(&self) -> String {
        both_ends(self.output.trim())
    }

    /// The last `count` lines of the output that are not blank.
    pub fn tail(&self, count: usize) -> String {
        let lines = self
            .output
            .lines()
            .rev()
            .filter(|line| !line.trim().is_empty());
        let mut lines = Vec::from_iter(lines.take(count));
        lines.reverse();
        lines.join("\n")
    }
}

/// The two ends of any program's output, without secrets.
pub fn abridge(text: &str) -> String {
    // Before it is cut, since half a key is no longer known for one.
    both_ends(&Redactor::from_env().redact(text.trim()))
}

fn both_ends(text: &str) -> String {
    if text.len() <= 2 * KEPT {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(KEPT)];
    let end = &text[text.floor_char_boundary(text.len() - KEPT)..];
    format!("{start}\n[cut for length]\n{end}")
}
