//! The process table, read from `/proc`.

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

pub(super) fn all() -> Vec<Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
        .collect()
}

/// At least the processes started since `first`, which began `age` ago.
///
/// Ids are handed out in order, so after a short call only a few need a look. Over a longer time
/// they may have wrapped round.
pub(super) fn started_after(first: Pid, age: Duration) -> Vec<Pid> {
    let first = first.as_raw_pid();
    let newest = || {
        let load = fs::read_to_string("/proc/loadavg").ok()?;
        load.split_whitespace().last()?.parse::<i32>().ok()
    };
    match newest() {
        Some(last) if age < Duration::from_secs(1) && (0..64).contains(&(last - first)) => {
            (first + 1..=last).filter_map(Pid::from_raw).collect()
        }
        _ => all(),
    }
}

pub(super) fn has_variable(pid: Pid, wanted: impl Fn(&[u8]) -> bool) -> bool {
    fs::read(format!("/proc/{pid}/environ")).is_ok_and(|all| all.split(|&b| b == 0).any(wanted))
}

/// Whether the group holds more than zombies, which linger in a container with no init.
pub(super) fn group_runs(group: Pid) -> bool {
    let processes = all();
    let group = u64::try_from(group.as_raw_pid()).ok();
    processes.is_empty() || processes.into_iter().any(|pid| live_field(pid, 5) == group)
}

pub(super) fn start_time(pid: Pid) -> Option<u64> {
    live_field(pid, 22)
}

/// A field of a live process's `stat` file, numbered as in proc(5).
fn live_field(pid: Pid, number: usize) -> Option<u64> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name, field 2, may itself hold spaces and parentheses.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    fields.nth(number - 4)?.parse().ok()
}
