use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio_util::sync::CancellationToken;

use crate::{Captured, Child, Ending, Interrupt, Output, Sandbox};

/// How long to keep reading a pipe that a process out of our reach holds open.
const DRAIN_LIMIT: Duration = Duration::from_millis(500);

/// A program to run under supervision.
#[derive(Debug)]
#[must_use]
pub struct Command {
    inner: std::process::Command,
    sandbox: Option<(Sandbox, PathBuf)>,
    timeout: Duration,
    grace: Duration,
    stops_on_overflow: bool,
}

impl Command {
    /// Runs `program`, with no time limit and a grace period of three seconds.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            inner: std::process::Command::new(program),
            sandbox: None,
            timeout: Duration::MAX,
            grace: Duration::from_secs(3),
            stops_on_overflow: false,
        }
    }

    /// Runs `script` under `sh -c`.
    pub fn shell(script: impl AsRef<OsStr>) -> Self {
        Self::new("/bin/sh").args([OsStr::new("-c"), script.as_ref()])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.inner.args(args);
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.inner.env(name, value);
        self
    }

    /// Keeps a variable from being inherited.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.inner.env_remove(name);
        self
    }

    /// Keeps every variable from being inherited, and forgets those set so far.
    pub fn env_clear(mut self) -> Self {
        // Name by name, since a sandbox may copy the command and cannot see that it was cleared.
        let set: Vec<_> = self
            .inner
            .get_envs()
            .map(|(name, _)| name.to_owned())
            .collect();
        for name in std::env::vars_os().map(|(name, _)| name).chain(set) {
            self.inner.env_remove(name);
        }
        self
    }

    /// Sets the working folder.
    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.inner.current_dir(folder);
        self
    }

    /// Confines the program, and all that it starts, to `tree` and what else `sandbox` allows.
    ///
    /// A variable that is [set](Self::env) on the command is never withheld.
    pub fn sandbox(mut self, sandbox: &Sandbox, tree: impl AsRef<Path>) -> Self {
        self.sandbox = Some((sandbox.clone(), tree.as_ref().to_owned()));
        self
    }

    /// Limits how long [`run`](Self::run) lets the program work.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Sets the time between SIGTERM and SIGKILL.
    pub fn grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    /// Has [`run`](Self::run) end the program once its standard output passes
    /// [`OUTPUT_LIMIT`](crate::OUTPUT_LIMIT), instead of discarding the rest.
    ///
    /// [`Captured::is_truncated`] then tells, whatever the [`Ending`].
    pub fn stop_on_overflow(mut self) -> Self {
        self.stops_on_overflow = true;
        self
    }

    /// Starts the program with all three streams piped.
    ///
    /// # Errors
    ///
    /// If the program cannot be started.
    pub fn spawn(self) -> io::Result<Child> {
        Child::spawn(self.inner, self.sandbox, self.grace)
    }

    /// Feeds `input` to the program, collects its output, and ends whatever it left running.
    ///
    /// Input and output flow at the same time, so neither side's size can cause a deadlock.
    ///
    /// # Errors
    ///
    /// If the program cannot be started or waited for.
    pub async fn run(self, input: &[u8], interrupt: &Interrupt) -> io::Result<Output> {
        let (timeout, stops_on_overflow) = (self.timeout, self.stops_on_overflow);
        let mut child = self.spawn()?;
        let (mut stdout, mut stderr) = (Captured::default(), Captured::default());
        let (Some(stdin), Some(out), Some(err)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("the program's streams are not piped"));
        };

        let (overflow, unheeded) = (CancellationToken::new(), CancellationToken::new());
        let ending = {
            let mut drain = pin!(async {
                tokio::join!(
                    stdout.fill_from(out, &overflow),
                    stderr.fill_from(err, &unheeded)
                );
            });
            let mut supervise = pin!(async {
                let ending = tokio::select! {
                    biased;
                    status = child.wait() => status.map(Ending::from),
                    () = interrupt.raised() => Ok(Ending::Interrupted),
                    () = tokio::time::sleep(timeout) => Ok(Ending::TimedOut),
                    () = overflow.cancelled(), if stops_on_overflow => {
                        Ok(Ending::Signalled(Signal::TERM.as_raw()))
                    }
                    never = feed(stdin, input) => match never {},
                };
                child.stop(interrupt).await;
                ending
            });
            tokio::select! {
                ending = &mut supervise => {
                    let _ = tokio::time::timeout(DRAIN_LIMIT, drain).await;
                    ending
                }
                () = &mut drain => supervise.await,
            }
        }?;
        Ok(Output {
            ending,
            stdout,
            stderr,
        })
    }
}

async fn feed(mut stdin: ChildStdin, input: &[u8]) -> std::convert::Infallible {
    // A program is free not to read its input.
    let _ = stdin.write_all(input).await;
    drop(stdin);
    std::future::pending().await
}
