//! Which processes belong to a call.
//!
//! The process group covers most. A descendant can leave it (`setsid`, a daemon), so each call
//! also puts a tag in the environment, which descendants inherit and Linux lets us read back.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

#[cfg_attr(not(target_os = "linux"), path = "family/portable.rs")]
#[cfg_attr(target_os = "linux", path = "family/linux.rs")]
mod table;

/// Names this process in a way that a reused process id cannot imitate.
///
/// The text is opaque. Store it where the next run will find it, and pass it to
/// [`end_survivors`] after a crash.
pub fn owner_id() -> &'static str {
    static ID: LazyLock<String> = LazyLock::new(|| {
        let pid = rustix::process::getpid();
        format!("{pid}_{}", table::start_time(pid).unwrap_or_default())
    });
    &ID
}

/// Kills what a dead process with this [`owner_id`] left running, and says how many there were.
///
/// Does nothing while that process lives, for text that is no such id, or outside Linux. It blocks
/// until they have gone, for about a second at most.
pub fn end_survivors(owner: &str) -> usize {
    let Some((pid, started)) = owner.split_once('_') else {
        return 0;
    };
    let pid = pid
        .parse()
        .ok()
        .filter(|raw| *raw > 0)
        .and_then(Pid::from_raw);
    if pid.is_none() || pid.and_then(table::start_time) == started.parse().ok() {
        return 0;
    }
    let prefix = format!("{}=", tag_name(owner));
    let mut most = 0;
    for _ in 0..200 {
        let mut survivors = table::all();
        survivors.retain(|&pid| table::has_variable(pid, |v| v.starts_with(prefix.as_bytes())));
        if survivors.is_empty() {
            break;
        }
        most = most.max(survivors.len());
        for pid in survivors {
            let _ = kill_process(pid, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    most
}

/// The owner is part of the name, so a supervisor that runs under another keeps both tags.
fn tag_name(owner: &str) -> String {
    format!("DR_CHILD_OF_{owner}")
}

/// The variable that marks one call's processes.
pub(crate) struct Tag {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl Tag {
    pub(crate) fn next() -> Self {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        Self {
            name: tag_name(owner_id()),
            value: CALLS.fetch_add(1, Ordering::Relaxed).to_string(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Family {
    group: Pid,
    variable: String,
    born: Instant,
}

impl Family {
    pub(crate) fn new(leader: u32, tag: &Tag) -> Option<Self> {
        Some(Self {
            group: Pid::from_raw(leader.try_into().ok()?)?,
            variable: format!("{}={}", tag.name, tag.value),
            born: Instant::now(),
        })
    }

    pub(crate) fn group(&self) -> Pid {
        self.group
    }

    pub(crate) fn has_members(&self) -> bool {
        let in_group = test_kill_process_group(self.group).is_ok() && table::group_runs(self.group);
        in_group || self.tagged().next().is_some()
    }

    /// Errors are ignored: they mean that the process has already gone.
    pub(crate) fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.group, signal);
        for pid in self.tagged() {
            // Many programs take a second SIGTERM as an order to skip their clean-up.
            if rustix::process::getpgid(Some(pid)) != Ok(self.group) {
                let _ = kill_process(pid, signal);
            }
        }
    }

    fn tagged(&self) -> impl Iterator<Item = Pid> {
        table::started_after(self.group, self.born.elapsed())
            .into_iter()
            .filter(|&pid| table::has_variable(pid, |v| v == self.variable.as_bytes()))
    }
}
