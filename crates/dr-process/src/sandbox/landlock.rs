//! Confinement on Linux.

use std::io;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus,
    path_beneath_rules,
};

pub(super) const NAME: &str = "Landlock";
pub(super) const UNAVAILABLE: &str =
    "this kernel has no Landlock, which needs Linux 5.13 and must be among its security modules";

/// Ordinary programs open these for writing, and none holds a user's file.
#[rustfmt::skip]
const DEVICES: [&str; 16] = [
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
    "/dev/pts", "/dev/shm", "/dev/mqueue", "/dev/dri", "/dev/kfd", "/dev/nvidiactl",
    "/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvidia1",
];

/// Landlock binds the calling thread for good, and what it starts. So a thread is spent on each.
pub(super) fn confine<T: Send>(
    command: Command,
    writable: &[&Path],
    start: impl FnOnce(Command) -> io::Result<T> + Send,
) -> io::Result<T> {
    let confined = || match restrict_thread(writable).map_err(io::Error::other)? {
        RulesetStatus::NotEnforced => Err(io::Error::other(UNAVAILABLE)),
        _ => start(command),
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, confined)?;
        let lost = |_| io::Error::other("the program could not be started in the sandbox");
        thread.join().map_err(lost)?
    })
}

fn restrict_thread(writable: &[&Path]) -> Result<RulesetStatus, RulesetError> {
    // The third version has every kind of write. An older kernel enforces those that it knows.
    let writes = AccessFs::from_write(ABI::V3);
    let status = Ruleset::default()
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(DEVICES, writes))?
        .add_rules(path_beneath_rules(writable, writes))?
        .restrict_self()?;
    Ok(status.ruleset)
}
