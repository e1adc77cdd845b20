use dr_git::Git;

use super::path::RepoPath;
use crate::error::Result;

/// Everything that one `git status` tells.
#[derive(Debug, Default)]
pub(crate) struct Status {
    /// `None` before the first commit.
    pub(crate) head: Option<String>,
    /// `None` when HEAD is detached.
    pub(crate) branch: Option<String>,
    /// Paths where the index differs from HEAD.
    pub(crate) staged: Vec<RepoPath>,
    /// Paths where the working tree differs from the index.
    pub(crate) unstaged: Vec<Entry>,
    /// Ignored files, and ignored folders without their contents.
    pub(crate) ignored: Vec<RepoPath>,
    /// Untracked folders that are repositories of their own.
    pub(crate) nested: Vec<RepoPath>,
    pub(crate) dirty_submodules: Vec<RepoPath>,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) path: RepoPath,
    pub(crate) kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Untracked,
    Modified,
    Deleted,
    /// A submodule that is at another commit.
    Submodule,
}

impl Status {
    pub(crate) fn of(git: &Git) -> Result<Self> {
        let command = git.command([
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=untracked",
        ]);
        let mut status = Self::default();
        for record in command.bytes()?.split(|&byte| byte == 0) {
            status.read(record);
        }
        Ok(status)
    }

    pub(crate) fn untracked(&self) -> impl Iterator<Item = &RepoPath> {
        let entries = self.unstaged.iter().filter(|e| e.kind == Kind::Untracked);
        entries.map(|entry| &entry.path)
    }

    /// The tracked paths that have uncommitted changes.
    pub(crate) fn changed(&self) -> Vec<&RepoPath> {
        let tracked = self.unstaged.iter().filter(|e| e.kind != Kind::Untracked);
        let mut paths: Vec<_> = (tracked.map(|entry| &entry.path))
            .chain(&self.staged)
            .chain(&self.dirty_submodules)
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn read(&mut self, record: &[u8]) {
        let field = |nth: usize| {
            let rest = record.splitn(nth + 1, |&byte| byte == b' ').nth(nth);
            rest.unwrap_or_default()
        };
        let unless = |placeholder: &[u8]| {
            (field(2) != placeholder).then(|| String::from_utf8_lossy(field(2)).into_owned())
        };
        let mut unstaged = |path: &[u8], kind| {
            let path = RepoPath::new(path);
            self.unstaged.push(Entry { path, kind });
        };
        match record {
            _ if record.starts_with(b"# branch.oid ") => self.head = unless(b"(initial)"),
            _ if record.starts_with(b"# branch.head ") => self.branch = unless(b"(detached)"),
            [b'!', ..] => self.ignored.push(RepoPath::new(field(1))),
            [b'?', .., b'/'] => self.nested.push(RepoPath::new(field(1))),
            [b'?', ..] => unstaged(field(1), Kind::Untracked),
            [b'u', ..] => self.staged.push(RepoPath::new(field(10))),
            &[b'1', _, index, tree, _, entry, moved, modified, ..] => {
                let path = field(8);
                // `git add -N` shows as an addition to the working tree.
                if index != b'.' || tree == b'A' {
                    self.staged.push(RepoPath::new(path));
                }
                match (tree, entry) {
                    (b'.', _) => {}
                    (b'D', _) => unstaged(path, Kind::Deleted),
                    (b'M', b'S') if moved == b'C' => unstaged(path, Kind::Submodule),
                    (b'M', b'S') => {}
                    _ => unstaged(path, Kind::Modified),
                }
                if modified == b'M' {
                    self.dirty_submodules.push(RepoPath::new(path));
                }
            }
            _ => {}
        }
    }
}

/// Tracked files marked `--assume-unchanged` or `--skip-worktree`. No status shows an edit to one,
/// and it may hold edits of the user's that are in no commit.
pub(crate) fn overlooked(git: &Git) -> Result<Vec<RepoPath>> {
    let listing = git.command(["ls-files", "-v", "-z"]).bytes()?;
    let marked = |record: &[u8]| match record {
        [b'S' | b'a'..=b'z', b' ', path @ ..] => Some(RepoPath::new(path)),
        _ => None,
    };
    Ok(listing
        .split(|&byte| byte == 0)
        .filter_map(marked)
        .collect())
}

/// The git subcommand that is waiting to be continued, if one is.
pub(crate) fn operation_in_progress(git: &Git) -> Option<&'static str> {
    let signs = [
        ("rebase-merge", "rebase"),
        ("rebase-apply/applying", "am"),
        ("rebase-apply", "rebase"),
        ("MERGE_HEAD", "merge"),
        ("REVERT_HEAD", "revert"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("sequencer", "cherry-pick"),
        ("BISECT_LOG", "bisect"),
    ];
    let mut signs = signs.into_iter();
    let (_, operation) = signs.find(|(file, _)| git.git_dir().join(file).exists())?;
    Some(operation)
}
