//! What the user had in the tree before a task began.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use dr_git::Git;
use dr_store::Stamp;
use serde::{Deserialize, Serialize};

use super::index::{ScratchIndex, commit_tree};
use super::path::RepoPath;
use super::status::{Entry, Kind, Status};
use crate::error::{Result, TasksError};

/// How large an untracked file may be, and all of them, to be stored in git. Git would keep the
/// blobs of the others for weeks.
const LARGEST_BLOB: u64 = 1 << 20;
const ALL_BLOBS: u64 = 8 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) head: Option<String>,
    pub(crate) branch: Option<String>,
    /// The untracked files, the task list and the files that git was told to overlook: never
    /// staged, and put back if touched.
    #[serde(with = "pairs")]
    pub(super) files: BTreeMap<RepoPath, File>,
    /// Ignored paths and nested repositories. They stay the user's whatever becomes of the rules
    /// that hid them.
    pub(super) left_alone: BTreeSet<RepoPath>,
    /// The untracked files that are too large for `files`. They are in `left_alone`.
    #[serde(skip)]
    pub(crate) large: Vec<RepoPath>,
    /// The ignored part of `left_alone`.
    #[serde(skip)]
    pub(crate) ignored: Vec<RepoPath>,
}

/// A file's exact bytes, which no filter or line-end setting has seen, and its mode.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct File {
    pub(super) blob: String,
    pub(super) mode: u32,
    /// While this holds, the file need not be read again.
    #[serde(skip)]
    stamp: Option<Stamp>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        (&self.blob, self.mode) == (&other.blob, other.mode)
    }
}

impl File {
    pub(super) fn is_symlink(&self) -> bool {
        self.mode & 0o170_000 == 0o120_000
    }
}

pub(super) fn index_entries(
    files: &BTreeMap<RepoPath, File>,
) -> impl Iterator<Item = (&RepoPath, u32, &str)> {
    (files.iter()).map(|(path, file)| (path, file.mode, file.blob.as_str()))
}

fn commit_files(git: &Git, files: &BTreeMap<RepoPath, File>, subject: &str) -> Result<String> {
    let index = ScratchIndex::empty(git);
    index.put(index_entries(files))?;
    commit_tree(git, &index.write()?, None::<&str>, subject)
}

/// A write within the same tick of the file system's clock would leave a stamp as it is.
pub(crate) fn settled_stamp(file: &fs::Metadata) -> Option<Stamp> {
    let nanos = u32::try_from(file.ctime_nsec()).unwrap_or(0);
    let tick = Duration::from_millis(if nanos == 0 { 2000 } else { 20 });
    let changed = Duration::new(file.ctime().unsigned_abs(), nanos);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    (now.saturating_sub(changed) > tick).then(|| Stamp::from(file))
}

impl Snapshot {
    /// Stores the small untracked files and `also` as blobs, but for those unchanged since `earlier`.
    pub(crate) fn take(
        git: &Git,
        status: Status,
        also: &[RepoPath],
        earlier: &Self,
    ) -> Result<Self> {
        let size = |path: &RepoPath| fs::symlink_metadata(path.under(git)).map_or(0, |f| f.len());
        let mut untracked: Vec<_> = status.untracked().map(|path| (size(path), path)).collect();
        untracked.sort();
        let mut total = 0;
        let (small, large): (Vec<_>, Vec<_>) = untracked.into_iter().partition(|&(size, path)| {
            total += size;
            size <= LARGEST_BLOB && total <= ALL_BLOBS
                || also.contains(path)
                || path.under(git).is_symlink()
        });
        let large: Vec<_> = large.into_iter().map(|(_, path)| path.clone()).collect();
        let files = earlier.read(git, small.into_iter().map(|(_, path)| path).chain(also))?;
        let left_alone = status.ignored.iter().chain(&large).cloned();
        Ok(Self {
            files,
            head: status.head,
            branch: status.branch,
            left_alone: left_alone.chain(status.nested).collect(),
            large,
            ignored: status.ignored,
        })
    }

    /// Whether `path` is one of those that are put back from a blob.
    pub(crate) fn holds(&self, path: &RepoPath) -> bool {
        self.files.contains_key(path)
    }

    /// A snapshot that holds no file, and leaves whatever is not tracked alone.
    pub(crate) fn of_tracked(status: Status) -> Self {
        let mut left_alone: BTreeSet<_> = status.untracked().cloned().collect();
        left_alone.extend(status.ignored.into_iter().chain(status.nested));
        Self {
            head: status.head,
            branch: status.branch,
            left_alone,
            ..Self::default()
        }
    }

    pub(crate) fn has_same_files(&self, other: &Self) -> bool {
        self.files == other.files
    }

    /// Keeps the blobs from garbage collection, and within the user's reach, under `reference`.
    pub(crate) fn pin(&self, git: &Git, reference: &str) -> Result<()> {
        let commit = commit_files(git, &self.files, "run-tasks: untracked files")?;
        Ok(git.command(["update-ref", reference, &commit]).run()?)
    }

    /// Takes the file at `path` as it now is, so that it will not be put back. If it had changed,
    /// gives a commit with the earlier version.
    pub(crate) fn accept(&mut self, git: &Git, path: &RepoPath) -> Result<Option<String>> {
        let now = self.read(git, [path])?.remove(path);
        let Some((then, now)) = self.files.get_mut(path).zip(now) else {
            return Ok(None);
        };
        if then.blob == now.blob {
            return Ok(None);
        }
        let earlier = BTreeMap::from([(path.clone(), std::mem::replace(then, now))]);
        commit_files(git, &earlier, "run-tasks: an earlier version").map(Some)
    }

    /// The paths that a [pin](Self::pin) holds otherwise than they now are.
    pub(crate) fn changed_since_pin(git: &Git, reference: &str) -> Result<Vec<RepoPath>> {
        let listing = git.command(["ls-tree", "-r", "-z", reference]).bytes()?;
        let entry = |record: &[u8]| {
            let tab = record.iter().position(|&byte| byte == b'\t')?;
            let blob = record[..tab].rsplit(|&byte| byte == b' ').next()?;
            Some((RepoPath::new(&record[tab + 1..]), blob.to_owned()))
        };
        let mut pinned: BTreeMap<_, _> =
            listing.split(|&byte| byte == 0).filter_map(entry).collect();
        let now = Self::default().read(git, pinned.keys())?;
        pinned.retain(|path, blob| {
            now.get(path)
                .is_none_or(|file| file.blob.as_bytes() != blob)
        });
        Ok(pinned.into_keys().collect())
    }

    /// Those of `paths` that are now files or symlinks, as they now are.
    pub(super) fn read<'a>(
        &self,
        git: &Git,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<BTreeMap<RepoPath, File>> {
        let (mut files, mut unread) = (BTreeMap::new(), Vec::new());
        let hash = || git.command(["hash-object", "-w", "--no-filters"]);
        for path in paths {
            let place = path.under(git);
            let Ok(metadata) = fs::symlink_metadata(&place) else {
                continue;
            };
            let stamp = settled_stamp(&metadata);
            let mode = metadata.mode();
            let known = self.files.get(path);
            if let Some(known) = known.filter(|known| stamp.is_some() && known.stamp == stamp) {
                files.insert(path.clone(), known.clone());
            } else if metadata.is_symlink() {
                let target = fs::read_link(&place).map_err(TasksError::io("read", &place))?;
                let target = target.into_os_string().into_vec();
                let blob = hash().arg("--stdin").stdin(target).line()?;
                files.insert(path.clone(), File { blob, mode, stamp });
            } else if metadata.is_file() {
                unread.push((path, mode, stamp));
            }
        }
        if !unread.is_empty() {
            let names: String = unread.iter().map(|(path, ..)| path.quoted_line()).collect();
            let blobs = hash().arg("--stdin-paths").stdin(names).text()?;
            for ((path, mode, stamp), blob) in unread.into_iter().zip(blobs.lines()) {
                let blob = blob.to_owned();
                files.insert(path.clone(), File { blob, mode, stamp });
            }
        }
        Ok(files)
    }

    /// Whether a difference is the task's to answer for.
    pub(super) fn is_ours(&self, entry: &Entry) -> bool {
        !self.files.contains_key(&entry.path)
            && (entry.kind != Kind::Untracked || !self.leaves_alone(&entry.path))
    }

    pub(super) fn leaves_alone(&self, path: &RepoPath) -> bool {
        let mut places = path.folders().chain([path.bytes()]);
        places.any(|place| self.left_alone.contains(place))
    }

    /// Whether `path` is below one of the user's files, or stands where a folder of them did.
    pub(super) fn collides(&self, path: &RepoPath) -> bool {
        let inside = path.join("");
        let inside = inside.bytes();
        let from = (Bound::Included(inside), Bound::Unbounded);
        let next = self.files.range::<[u8], _>(from).next();
        next.is_some_and(|(file, _)| file.bytes().starts_with(inside))
            || path.folders().any(|above| self.files.contains_key(above))
    }
}

/// A map as a list of pairs, since a path is not always text and a JSON key is.
mod pairs {
    use serde::{Deserializer, Serializer};

    use super::{BTreeMap, Deserialize, File, RepoPath};

    type Files = BTreeMap<RepoPath, File>;

    pub(super) fn serialize<S: Serializer>(files: &Files, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(files)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Files, D::Error> {
        Vec::<(RepoPath, File)>::deserialize(from).map(Files::from_iter)
    }
}
