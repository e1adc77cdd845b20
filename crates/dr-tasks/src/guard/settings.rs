//! Git's hooks and settings. They run code, and check our commits, so a task may not change them.
//!
//! Comparing and restoring run no git, which would obey what had been planted.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use dr_git::Git;
use dr_store::{Disk, OsDisk};
use serde::{Deserialize, Serialize};

use crate::error::{Result, TasksError, some_of};
use crate::tree::Keeper;

/// Sections that everyday commands write, such as `git push -u`, and that run nothing of ours.
const EVERYDAY: &[&str] = &["branch", "submodule", "lfs"];
/// Those, and the ones that a user may well set between a crash and the next run.
const EVERYDAY_AFTER_A_CRASH: &[&str] = &[
    "branch",
    "submodule",
    "lfs",
    "user",
    "remote",
    "pull",
    "push",
    "color",
    "advice",
];

/// A file's bytes, or a symlink's target.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    mode: u32,
    bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct GitSettings {
    common_dir: PathBuf,
    /// The files and folders that are watched, whether or not they exist.
    roots: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
    everyday: &'static [&'static str],
    /// The folder of hooks, from the top of the repository, if git tracks it.
    pub(crate) tracked_hooks: Option<PathBuf>,
}

/// The part inside the git folder, by paths from there, so that it holds for a moved repository.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredSettings(Vec<(PathBuf, Entry)>);

impl GitSettings {
    pub(crate) fn record(git: &Git) -> Result<Self> {
        let mut settings = Self::of_repository(git, EVERYDAY);
        let home = env::home_dir().unwrap_or_default();
        let xdg = env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
        let global = match env::var_os("GIT_CONFIG_GLOBAL") {
            Some(file) => vec![PathBuf::from(file)],
            None => vec![home.join(".gitconfig"), xdg.join("git/config")],
        };
        let mut more: Vec<_> = global
            .into_iter()
            .filter(|file| file.is_absolute())
            .collect();
        let hooks = git
            .command(["config", "--path", "core.hooksPath"])
            .optional_line()?;
        if let Some(hooks) = hooks.filter(|hooks| !hooks.is_empty()) {
            let hooks = git.root().join(hooks);
            let inside = hooks.strip_prefix(git.root()).unwrap_or(&hooks);
            let tracked = git
                .command(["ls-files", "--"])
                .arg(inside)
                .literal_paths()
                .bytes();
            if tracked.is_ok_and(|files| !files.is_empty()) {
                settings.tracked_hooks = Some(inside.to_owned());
            } else {
                // Husky's hooks are stubs that run the tracked scripts in the folder above.
                let scripts = inside.parent().filter(|folder| folder.ends_with(".husky"));
                settings.tracked_hooks = scripts.map(Path::to_owned);
                more.push(hooks);
            }
        }
        // Git writes through a link, as a manager of dotfiles makes.
        let targets: Vec<_> = more.iter().flat_map(|path| path.canonicalize()).collect();
        settings.roots.extend(more.into_iter().chain(targets));
        settings.record_again();
        Ok(settings)
    }

    fn of_repository(git: &Git, everyday: &'static [&'static str]) -> Self {
        let shared = ["config", "hooks", "info/attributes"].map(|name| git.common_dir().join(name));
        Self {
            common_dir: git.common_dir().to_owned(),
            roots: [&shared[..], &[git.git_dir().join("config.worktree")]].concat(),
            entries: BTreeMap::new(),
            everyday,
            tracked_hooks: None,
        }
    }

    /// Takes things as they now are for the user's.
    pub(crate) fn record_again(&mut self) {
        self.entries = self.read();
    }

    pub(crate) fn to_stored(&self) -> StoredSettings {
        let inside = |(path, entry): (&PathBuf, &Entry)| {
            let path = path.strip_prefix(&self.common_dir).ok()?.to_str()?;
            Some((path.into(), entry.clone()))
        };
        StoredSettings(self.entries.iter().filter_map(inside).collect())
    }

    pub(crate) fn from_stored(git: &Git, stored: StoredSettings) -> Self {
        let mut settings = Self::of_repository(git, EVERYDAY_AFTER_A_CRASH);
        for (path, entry) in stored.0 {
            let path = git.common_dir().join(path);
            if settings.roots.iter().any(|root| path.starts_with(root)) {
                settings.entries.insert(path, entry);
            }
        }
        settings
    }

    /// Undoes every change, keeps the changed files, and gives their names.
    pub(crate) fn restore(&mut self, keeper: &Keeper) -> Result<Vec<String>> {
        let now = self.read();
        let mut changed = BTreeSet::new();
        for path in self.entries.keys().chain(now.keys()) {
            let (old, new) = (self.entries.get(path), now.get(path));
            if old != new && !self.is_everyday_change(path, old, new) {
                changed.insert(path.clone());
            }
        }
        for path in changed.iter().filter(|path| now.contains_key(*path)) {
            let name = Path::new("git").join(path.file_name().unwrap_or_default());
            keeper.move_aside(path, &name)?;
        }
        for path in &changed {
            if let Some(entry) = self.entries.get(path) {
                write(path, entry).map_err(TasksError::io("put back", path))?;
            }
        }
        if changed.is_empty() {
            self.entries = now;
            return Ok(Vec::new());
        }
        let top = self.common_dir.parent().unwrap_or(&self.common_dir);
        let name = |path: &PathBuf| path.strip_prefix(top).unwrap_or(path).display().to_string();
        let names: Vec<_> = changed.iter().map(name).collect();
        keeper.warn(format!(
            "undid changes to git's hooks or settings: {}; the changed files are in {}",
            some_of(&names),
            keeper.folder.display()
        ));
        Ok(names)
    }

    fn is_everyday_change(&self, path: &Path, old: Option<&Entry>, new: Option<&Entry>) -> bool {
        let is_config = path == self.common_dir.join("config");
        let rest = |entry: &Entry| without_sections(&entry.bytes, self.everyday);
        is_config
            && old
                .zip(new)
                .is_some_and(|(old, new)| rest(old) == rest(new))
    }

    fn read(&self) -> BTreeMap<PathBuf, Entry> {
        let (mut entries, mut waiting) = (BTreeMap::new(), self.roots.clone());
        while let Some(path) = waiting.pop() {
            let Ok(metadata) = fs::symlink_metadata(&path) else {
                continue;
            };
            let bytes = if metadata.is_dir() {
                let inside = fs::read_dir(&path).into_iter().flatten().flatten();
                let is_live = |path: &PathBuf| path.extension().is_none_or(|end| end != "sample");
                waiting.extend(inside.map(|entry| entry.path()).filter(is_live));
                continue;
            } else if metadata.is_symlink() {
                fs::read_link(&path).map(|target| target.into_os_string().into_vec())
            } else if metadata.is_file() {
                fs::read(&path)
            } else {
                continue;
            };
            let mode = metadata.mode();
            entries.extend(bytes.map(|bytes| (path, Entry { mode, bytes })));
        }
        entries
    }
}

fn write(path: &Path, entry: &Entry) -> io::Result<()> {
    if entry.mode & 0o170_000 == 0o120_000 {
        // A folder that took the link's place has had its files moved aside.
        let _ = fs::remove_dir_all(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        return symlink(OsStr::from_bytes(&entry.bytes), path);
    }
    OsDisk.create(path, &entry.bytes, None)?;
    fs::set_permissions(path, fs::Permissions::from_mode(entry.mode))?;
    OsDisk.sync(path)
}

/// The lines of a git config file, but for those of the sections named.
fn without_sections(config: &[u8], sections: &[&str]) -> Vec<String> {
    let mut is_kept = true;
    let keeps = |line: &&str| {
        if let Some(header) = line.strip_prefix('[') {
            let name = header
                .split([' ', '"', '.', ']'])
                .next()
                .unwrap_or_default();
            // Git reads on after a header, so more may hide on its line.
            let is_alone = header.find(']') == Some(header.len().saturating_sub(1));
            is_kept = !(is_alone && sections.contains(&name));
        }
        is_kept
    };
    let config = String::from_utf8_lossy(config);
    config
        .lines()
        .map(str::trim)
        .filter(keeps)
        .map(str::to_owned)
        .collect()
}
