//! Turns signals into the console's interrupt.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

use crate::Console;

pub(crate) fn forward(console: Console) -> io::Result<()> {
    let mut ctrl_c = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // A handler would undo `nohup`.
    let hangup = (!is_hangup_ignored()).then(|| signal(SignalKind::hangup()));
    let mut hangup = hangup.transpose()?;
    tokio::spawn(async move {
        let interrupt = &console.interrupt;
        loop {
            let is_hangup = tokio::select! {
                _ = ctrl_c.recv() => false,
                _ = terminate.recv() => false,
                Some(()) = async { hangup.as_mut()?.recv().await } => true,
            };
            if !interrupt.is_raised() {
                console.release();
                console.progress("Stopping. Press Ctrl+C again to kill the agents at once.");
            } else if is_hangup {
                // One closed terminal sends two, the shell's and the kernel's.
                continue;
            }
            interrupt.raise();
        }
    });
    Ok(())
}

/// Linux lists the ignored signals as a mask, whose lowest bit is the hang-up.
#[cfg(target_os = "linux")]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_none_or(|mask| mask & 1 == 1)
}

/// A child inherits what we ignore, so it survives the signal only if we would.
#[cfg(not(target_os = "linux"))]
fn is_hangup_ignored() -> bool {
    use std::process::{Command, Stdio};

    let mut child = Command::new("/bin/sh");
    child.args(["-c", "kill -s HUP $$"]).env_clear();
    let status = child.stdin(Stdio::null()).status();
    status.map_or(true, |status| status.success())
}
