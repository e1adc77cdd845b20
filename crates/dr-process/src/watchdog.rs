//! Ends our children if we are killed before we can.
//!
//! Linux's parent-death signal reaches only the direct child, usually a shell, and macOS has none.
//! One `sh` for the whole process, reading a pipe that only we write to, reaches every group.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use rustix::process::Pid;

/// The folder, and the start of the names in it, that the watchdog clears. The names are random,
/// as processes in different containers can share both a temporary folder and a process id.
static SWEPT: LazyLock<(PathBuf, String)> = LazyLock::new(|| {
    let folder = std::env::temp_dir();
    let random = RandomState::new().hash_one(std::process::id());
    (
        std::path::absolute(&folder).unwrap_or(folder),
        format!("dr-{random:016x}-"),
    )
});

static WATCHDOG: LazyLock<Option<Child>> = LazyLock::new(|| {
    Command::new("/bin/sh")
        .args(["-c", include_str!("watchdog.sh"), "dr-watchdog"])
        .arg(SWEPT.0.join(&SWEPT.1))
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

/// Where to make a folder, and how to start its name, so that it goes when we do.
pub(crate) fn swept_names() -> (&'static Path, &'static str) {
    LazyLock::force(&WATCHDOG);
    (&SWEPT.0, &SWEPT.1)
}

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
