use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// Whether a live process has `marker` in its arguments.
pub(crate) fn is_running(marker: &str) -> bool {
    let table = Command::new("ps")
        .args(["-A", "-ww", "-o", "args="])
        .output();
    String::from_utf8_lossy(&table.unwrap().stdout).contains(marker)
}

/// A command that runs for minutes, and that no other test's command looks like.
pub(crate) fn long_sleep() -> String {
    use std::sync::atomic::{AtomicU32, Ordering};
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    format!("sleep 600.{:07}{number:02}", std::process::id())
}

pub(crate) async fn until_exists(path: &Path) {
    while !path.exists() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
