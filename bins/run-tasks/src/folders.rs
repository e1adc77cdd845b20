//! Where things are kept outside the repository.

use std::env;
use std::path::{Path, PathBuf};

use dr_cli::Failure;
use dr_tasks::Knowledge;

pub(crate) fn open_knowledge(chosen: Option<&Path>) -> Result<Knowledge, Failure> {
    let knowledge = knowledge(chosen).map_or(Ok(Knowledge::default()), Knowledge::open);
    knowledge.map_err(Failure::bad_input)
}

fn knowledge(chosen: Option<&Path>) -> Option<PathBuf> {
    let shared = env::home_dir().map(|home| home.join(".claude/knowledge"));
    let data = users(
        "XDG_DATA_HOME",
        ".local/share",
        "Library/Application Support",
    );
    (chosen.map(Path::to_owned))
        .or(shared.filter(|folder| folder.is_dir()))
        .or(data.map(|data| data.join("dr/knowledge")))
}

/// Not the temporary folder, which a reboot empties before the next run can save what is there.
pub(crate) fn worktrees() -> Option<PathBuf> {
    Some(users("XDG_CACHE_HOME", ".cache", "Library/Caches")?.join("dr/worktrees"))
}

fn users(variable: &str, linux: &str, macos: &str) -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") {
        macos
    } else {
        linux
    };
    let named = env::var_os(variable).map(PathBuf::from);
    (named.filter(|folder| folder.is_absolute())).or_else(|| Some(env::home_dir()?.join(usual)))
}
