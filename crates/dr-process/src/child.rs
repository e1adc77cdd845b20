use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::Signal;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::runtime::Handle;

use crate::family::{Family, Tag};
use crate::watchdog::Watch;
use crate::{Interrupt, Sandbox, ScratchFolder};

/// SIGKILL cannot end a process that is stuck in the kernel, so waiting for it has a limit.
const KILL_LIMIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A running program and everything it starts. Dropping it kills them all.
#[derive(Debug)]
#[non_exhaustive]
pub struct Child {
    /// The program's standard input, until taken.
    pub stdin: Option<ChildStdin>,
    /// The program's standard output, until taken.
    pub stdout: Option<ChildStdout>,
    /// The program's standard error, until taken.
    pub stderr: Option<ChildStderr>,
    leader: tokio::process::Child,
    family: Family,
    grace: Duration,
    stopped: bool,
    _watch: Watch,
    _temporary: Option<ScratchFolder>,
}

impl Child {
    pub(crate) fn spawn(
        command: std::process::Command,
        sandbox: Option<(Sandbox, PathBuf)>,
        grace: Duration,
    ) -> io::Result<Self> {
        let tag = Tag::next();
        let runtime = Handle::try_current().map_err(io::Error::other)?;
        let start = |command| {
            // A sandbox may start the program from another thread.
            let _entered = runtime.enter();
            tokio::process::Command::from(command)
                .env(&tag.name, &tag.value)
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
        };
        let (mut leader, temporary) = match sandbox {
            Some((sandbox, tree)) => {
                let (leader, temporary) = sandbox.confine(command, &tree, start)?;
                (leader, Some(temporary))
            }
            None => (start(command)?, None),
        };
        let family = leader
            .id()
            .and_then(|id| Family::new(id, &tag))
            .ok_or_else(|| io::Error::other("the program has no process id"))?;
        Ok(Self {
            stdin: leader.stdin.take(),
            stdout: leader.stdout.take(),
            stderr: leader.stderr.take(),
            _watch: Watch::new(family.group()),
            _temporary: temporary,
            leader,
            family,
            grace,
            stopped: false,
        })
    }

    /// Waits for the program itself to exit. Call [`stop`](Self::stop) afterwards for the rest.
    ///
    /// # Errors
    ///
    /// If the system cannot report on the process.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.wait().await
    }

    /// Sends SIGINT to the program alone, which some programs answer with a last report.
    pub fn send_interrupt(&self) {
        // There is no id once the program has been waited for, so a reused one is never hit.
        if self.leader.id().is_some() {
            let _ = rustix::process::kill_process(self.family.group(), Signal::INT);
        }
    }

    /// Ends whatever still runs: SIGTERM, the grace period, then SIGKILL.
    ///
    /// A forced `interrupt` cuts the grace period short.
    pub async fn stop(&mut self, interrupt: &Interrupt) {
        if !self.is_gone() {
            self.family.signal(Signal::TERM);
            let grace = self.grace;
            let left_in_time = tokio::select! {
                () = self.gone(None) => true,
                () = tokio::time::sleep(grace) => false,
                () = interrupt.forced() => false,
            };
            if !left_in_time {
                let _ = tokio::time::timeout(KILL_LIMIT, self.gone(Some(Signal::KILL))).await;
            }
        }
        self.stopped = true;
    }

    fn is_gone(&mut self) -> bool {
        !matches!(self.leader.try_wait(), Ok(None)) && !self.family.has_members()
    }

    /// Polls, because only the leader is our child. Repeating the signal catches a late fork.
    async fn gone(&mut self, repeat: Option<Signal>) {
        while !self.is_gone() {
            if let Some(signal) = repeat {
                self.family.signal(signal);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.stopped {
            self.family.signal(Signal::KILL);
        }
    }
}
