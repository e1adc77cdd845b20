//! The folders in which a project keeps what verifying reads and writes.

/// The folder of a project that has tasks.
pub(crate) const TASK_HOME: &str = "datarim";
/// The folder used when there is no task, and always for logs.
pub(crate) const PLAIN_HOME: &str = ".dr-verify";
/// Where finished tasks are recorded.
pub(crate) const ARCHIVE: &str = "documentation/archive";

/// Whether `path` is something that verifying writes, and so no part of the change.
pub(crate) fn is_own_output(path: &str) -> bool {
    let is_audit = |name: &str| name.starts_with("verify-") && name.ends_with(".md");
    match path.split_once('/') {
        Some((TASK_HOME, rest)) => rest.strip_prefix("qa/").is_some_and(is_audit),
        Some((PLAIN_HOME, rest)) => is_audit(rest) || rest == ".gitignore",
        _ => false,
    }
}

/// Whether `path` is in the log folder. Only an untracked file there is ours.
pub(crate) fn is_log(path: &str) -> bool {
    let rest = path.strip_prefix(PLAIN_HOME);
    rest.is_some_and(|rest| rest.starts_with("/logs/"))
}
