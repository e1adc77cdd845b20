//! Ends our children if we are killed before we can.
//!
//! Linux's parent-death signal reaches only the direct child, usually a shell, and macOS has none.
//! One `sh` for the whole process, reading a pipe that only we write to, reaches every group.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use rustix::process::Pid;

static WATCHDOG: LazyLock<Option<Child>> = LazyLock::new(|| {
    Command::new("/bin/sh")
        .args(["-c", include_str!("watchdog.sh"), "dr-watchdog"])
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
});

/// Keeps a process group on the watchdog's list until dropped.
#[derive(Debug)]
pub(crate) struct Watch(Pid);

impl Watch {
    pub(crate) fn new(group: Pid) -> Self {
        tell('+', group);
        Self(group)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        tell('-', self.0);
    }
}

fn tell(change: char, group: Pid) {
    // The watchdog is a second line of defence: a call goes ahead without it.
    if let Some(mut pipe) = WATCHDOG.as_ref().and_then(|child| child.stdin.as_ref()) {
        // One short write is atomic, so threads need no lock.
        let _ = pipe.write_all(format!("{change} {group}\n").as_bytes());
    }
}
