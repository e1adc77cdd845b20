//! The files that git ignores, sorted by what their loss would mean.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use dr_git::Git;

use crate::tree::RepoPath;

/// How many files and folders one listing looks at, the shallowest first.
const MOST_ENTRIES: usize = 50_000;

/// Folders that tools fill again when they are missing.
const CACHES: &[&str] = &[
    "__pycache__",
    "node_modules",
    "bower_components",
    "Pods",
    ".cache",
    ".dart_tool",
    ".eggs",
    ".gradle",
    ".hypothesis",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".terraform",
    ".tox",
    ".turbo",
    ".zig-cache",
];
/// Files that mark the folder that they are in as a cache, installed packages or a repository.
const CACHE_TAGS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", ".git"];
/// What builds and test runs are expected to rewrite.
const OUTPUT_FOLDERS: &[&str] = &[
    "_build", "build", "coverage", "dist", "htmlcov", "obj", "target", "vendor",
];
const OUTPUT_ENDINGS: &[&str] = &[
    ".a",
    ".class",
    ".coverage",
    ".d",
    ".dylib",
    ".eslintcache",
    ".log",
    ".o",
    ".pyc",
    ".so",
    ".tsbuildinfo",
    ".DS_Store",
];

/// The ignored files of a tree, caches and installed packages aside.
#[derive(Debug, Default)]
pub(crate) struct IgnoredFiles {
    /// Those that may be the user's own work, such as an `.env` or a database.
    pub(crate) precious: BTreeMap<RepoPath, fs::Metadata>,
    output: BTreeSet<RepoPath>,
    /// The output, caches and repositories inside folders that are otherwise precious.
    pub(crate) unguarded: Vec<RepoPath>,
    /// The folders that were listed in full, and those that were only seen.
    listed: BTreeSet<RepoPath>,
    unlisted: BTreeSet<RepoPath>,
}

impl IgnoredFiles {
    /// `roots` are the ignored paths that `git status` gives.
    pub(crate) fn list(git: &Git, roots: &[RepoPath]) -> Self {
        let mut files = Self::default();
        // A cache may ignore its own contents, and then shows only as those.
        let is_in_cache = |root: &RepoPath| {
            let parent = root.folders().next_back().map(RepoPath::new);
            parent.is_some_and(|parent| is_cache(&parent.under(git)))
        };
        let roots = roots.iter().filter(|root| !is_in_cache(root));
        let mut waiting: VecDeque<_> = roots.map(|root| (root.clone(), false)).collect();
        let mut seen = waiting.len();
        let mut roots_left = waiting.len();
        while let Some((path, is_in_output)) = waiting.pop_front() {
            let is_among_precious = roots_left == 0 && !is_in_output;
            roots_left = roots_left.saturating_sub(1);
            let place = path.under(git);
            let Ok(metadata) = fs::symlink_metadata(&place) else {
                continue;
            };
            let name = String::from_utf8_lossy(path.name());
            let is_output = is_in_output
                || name.ends_with(".egg-info")
                || match metadata.is_dir() {
                    true => OUTPUT_FOLDERS.contains(&&*name),
                    false => OUTPUT_ENDINGS.iter().any(|ending| name.ends_with(ending)),
                };
            if is_among_precious && (is_output || metadata.is_dir() && is_cache(&place)) {
                files.unguarded.push(path.clone());
            }
            if !metadata.is_dir() {
                if is_output || !metadata.is_file() {
                    files.output.insert(path);
                } else {
                    files.precious.insert(path, metadata);
                }
            } else if seen >= MOST_ENTRIES {
                files.unlisted.insert(path);
            } else if !is_cache(&place) {
                for entry in fs::read_dir(&place).into_iter().flatten().flatten() {
                    seen += 1;
                    waiting.push_back((path.join(entry.file_name()), is_output));
                }
                files.listed.insert(path);
            }
        }
        files
    }

    /// The paths that `before` lacks. A new folder of many files stands for them.
    pub(crate) fn new_since(&self, before: &Self) -> Vec<RepoPath> {
        let may_be_old = |path: &&RepoPath| {
            before.precious.contains_key(*path)
                || before.output.contains(*path)
                || path
                    .folders()
                    .any(|folder| before.unlisted.contains(folder))
        };
        let mut by_folder = BTreeMap::<&[u8], Vec<&RepoPath>>::new();
        for path in (self.precious.keys().chain(&self.output)).filter(|path| !may_be_old(path)) {
            let is_new =
                |folder: &&[u8]| self.listed.contains(*folder) && !before.listed.contains(*folder);
            let outermost = path.folders().find(is_new).unwrap_or(path.bytes());
            by_folder.entry(outermost).or_default().push(path);
        }
        let named = |(folder, files): (&[u8], Vec<&RepoPath>)| match files.len() {
            ..=5 => files.into_iter().cloned().collect(),
            _ => vec![RepoPath::new(folder)],
        };
        by_folder.into_iter().flat_map(named).collect()
    }
}

/// Whether a changed file may be one that the task's own code needs as it now is: source, a
/// program or a lock file that a tool writes. Putting the old one back would break the build.
pub(super) fn may_be_generated(path: &RepoPath, place: &Path) -> bool {
    let name = path.to_string().to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    dr_change::is_source_file(&name)
        || words.any(|word| matches!(word, "gen" | "generated" | "lock"))
        || fs::metadata(place).is_ok_and(|file| file.is_file() && file.mode() & 0o100 != 0)
}

fn is_cache(folder: &Path) -> bool {
    CACHES.iter().any(|name| folder.ends_with(name))
        || CACHE_TAGS.iter().any(|tag| folder.join(tag).exists())
}
