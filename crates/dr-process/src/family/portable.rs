//! With no `/proc` to read, the process group is all that we can see.

use std::time::Duration;

use rustix::process::Pid;

pub(super) fn all() -> Vec<Pid> {
    Vec::new()
}

pub(super) fn started_after(_first: Pid, _age: Duration) -> Vec<Pid> {
    Vec::new()
}

pub(super) fn has_variable(_pid: Pid, _wanted: impl Fn(&[u8]) -> bool) -> bool {
    false
}

pub(super) fn group_runs(_group: Pid) -> bool {
    true
}

pub(super) fn start_time(_pid: Pid) -> Option<u64> {
    None
}
