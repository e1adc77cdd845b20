//! Copies of the user's ignored and large files, which last only as long as the run.
//!
//! They are plain files, not blobs, so that nothing of them stays in git's object store.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use dr_store::{Disk, OsDisk, Stamp};
use serde::{Deserialize, Serialize};

use super::ignored::{IgnoredFiles, may_be_generated};
use crate::error::{Result, TasksError, some_of};
use crate::json_file;
use crate::tree::{RepoPath, Tree, being_written, settled_stamp};

/// How much of what git ignores is copied, the smallest files first. The rest is only watched.
const MOST_IGNORED_BYTES: u64 = 256 << 20;
const MOST_IGNORED_FILES: usize = 10_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Original {
    stamp: Stamp,
    /// Whether a later write is sure to change the stamp.
    is_settled: bool,
    size: u64,
    is_copied: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    files: Vec<(RepoPath, Original)>,
}

#[derive(Debug)]
pub(crate) struct Copies {
    folder: PathBuf,
    files: BTreeMap<RepoPath, Original>,
}

impl Copies {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let files = BTreeMap::new();
        Self { folder, files }
    }

    /// Those that a run which died has left in `folder`.
    pub(crate) fn left_in(folder: PathBuf) -> Self {
        let index: Option<Index> = json_file::read_if_whole(&folder.join("index.json"));
        let files = index.into_iter().flat_map(|index| index.files).collect();
        Self { folder, files }
    }

    /// Copies the files that are new or have changed since the last call.
    pub(crate) fn refresh(&mut self, tree: &Tree, ignored: &IgnoredFiles) -> Result<()> {
        let mut wanted: Vec<_> = (ignored.precious.iter())
            .filter(|(path, _)| !tree.snapshot.holds(path))
            .map(|(path, file)| (path, file.clone(), true))
            .collect();
        wanted.sort_by_key(|(_, file, _)| file.len());
        let mut total = 0;
        for (nth, (_, file, is_copied)) in wanted.iter_mut().enumerate() {
            total += file.len();
            *is_copied = nth < MOST_IGNORED_FILES && total <= MOST_IGNORED_BYTES;
        }
        for path in &tree.snapshot.large {
            let file = fs::symlink_metadata(path.under(&tree.git));
            wanted.extend(file.map(|file| (path, file, true)));
        }
        let mut known = std::mem::take(&mut self.files);
        let mut is_changed = known.len() != wanted.len();
        for (path, file, should_copy) in wanted {
            let is_current = |old: &Original| {
                old.is_settled
                    && old.stamp == Stamp::from(&file)
                    && (!old.is_copied || self.copy_of(path).exists())
            };
            let original = match known.remove(path).filter(is_current) {
                Some(original) => original,
                None => {
                    is_changed = true;
                    self.copy(tree, path, &file, should_copy)?
                }
            };
            self.files.insert(path.clone(), original);
        }
        if is_changed {
            self.write_index()
        } else {
            Ok(())
        }
    }

    fn write_index(&self) -> Result<()> {
        let files = self.files.clone().into_iter().collect();
        json_file::write_unsynced(
            &self.folder.join("index.json"),
            &Index { version: 1, files },
        )
    }

    fn copy(
        &self,
        tree: &Tree,
        path: &RepoPath,
        file: &Metadata,
        should_copy: bool,
    ) -> Result<Original> {
        let (from, is_settled) = (path.under(&tree.git), settled_stamp(file).is_some());
        // One that we may not read is only watched.
        let is_copied = should_copy && File::open(&from).is_ok();
        if is_copied {
            let mut private = fs::DirBuilder::new();
            (private.recursive(true).mode(0o700).create(&self.folder))
                .and_then(|()| copy_with_time(&from, &self.copy_of(path)))
                .map_err(TasksError::io("keep a copy of", &from))?;
        }
        Ok(Original {
            stamp: Stamp::from(file),
            is_settled,
            size: file.len(),
            is_copied,
        })
    }

    /// Puts back the files that have changed, and keeps what stood in their place.
    pub(crate) fn restore(&mut self, tree: &Tree) -> Result<()> {
        self.settle(tree, true)
    }

    /// After a crash an edit may be the user's, so it stays, and the copy is kept and named.
    pub(crate) fn recover(&mut self, tree: &Tree) -> Result<()> {
        self.settle(tree, false)
    }

    fn settle(&mut self, tree: &Tree, undoes_edits: bool) -> Result<()> {
        let changed = self
            .files
            .iter()
            .filter(|(path, old)| self.has_changed(tree, path, old));
        let changed: Vec<_> = changed.map(|(path, _)| path.clone()).collect();
        let live = being_written(&tree.git, &changed);
        let (mut put_back, mut kept, mut lost) = (Vec::new(), Vec::new(), Vec::new());
        for path in &changed {
            let Some(old) = self.files.remove(path) else {
                continue;
            };
            let (place, copy) = (path.under(&tree.git), self.copy_of(path));
            let now = fs::symlink_metadata(&place).ok();
            let is_live = live.contains(path);
            if is_live && now.as_ref().is_some_and(|now| now.len() >= old.size) {
                continue;
            }
            if !old.is_copied || !fs::metadata(&copy).is_ok_and(|copy| copy.len() == old.size) {
                lost.push(path);
            } else if now.is_some() && (is_live || !undoes_edits || may_be_generated(path, &place))
            {
                tree.keeper.move_aside(&copy, path.as_path())?;
                kept.push(path);
            } else {
                tree.make_way(path)?;
                if fs::symlink_metadata(&place).is_ok() {
                    tree.keeper.move_aside(&place, path.as_path())?;
                }
                let file = put_in_place(&copy, &place).and_then(|()| fs::metadata(&place));
                let stamp = Stamp::from(&file.map_err(TasksError::io("put back", &place))?);
                self.files.insert(
                    path.clone(),
                    Original {
                        stamp,
                        is_settled: false,
                        ..old
                    },
                );
                put_back.push(path);
            }
        }
        let folder = tree.keeper.folder.display();
        for (paths, before, after) in [
            (
                put_back,
                "put back your",
                format!("; any other version is in {folder}"),
            ),
            (
                kept,
                "changed, and left as it is:",
                format!("; your earlier version is in {folder}"),
            ),
            (
                lost,
                "changed or deleted, and too large to have a copy:",
                String::new(),
            ),
        ] {
            if !paths.is_empty() {
                tree.keeper
                    .warn(format!("{before} {}{after}", some_of(paths)));
            }
        }
        if changed.is_empty() {
            Ok(())
        } else {
            self.write_index()
        }
    }

    fn has_changed(&self, tree: &Tree, path: &RepoPath, old: &Original) -> bool {
        let place = path.under(&tree.git);
        let Ok(now) = fs::symlink_metadata(&place) else {
            return true;
        };
        let is_same_stamp = old.stamp == Stamp::from(&now);
        if is_same_stamp && old.is_settled {
            return false;
        }
        let is_same = now.is_file() && now.len() == old.size;
        !(is_same && are_alike(&place, &self.copy_of(path)).unwrap_or(is_same_stamp))
    }

    fn copy_of(&self, path: &RepoPath) -> PathBuf {
        self.folder.join(dr_store::digest(path.bytes()))
    }
}

/// With its old time, a build product that is put back does not look newer than its source.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    OsDisk.remove(to)?;
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to)?;
    File::open(to)?.set_modified(fs::metadata(from)?.modified()?)
}

/// In one step where the file system allows, so that a kill leaves no half of a file.
fn put_in_place(copy: &Path, place: &Path) -> io::Result<()> {
    let staged = copy.with_extension("new");
    copy_with_time(copy, &staged)?;
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(&staged, place).or_else(|_| copy_with_time(copy, place))
}

/// Whether two files have the same mode and bytes.
fn are_alike(one: &Path, other: &Path) -> io::Result<bool> {
    let (one, mut other) = (File::open(one)?, File::open(other)?);
    let [ours, theirs] = [one.metadata()?, other.metadata()?];
    if (ours.len(), ours.permissions()) != (theirs.len(), theirs.permissions()) {
        return Ok(false);
    }
    let (mut one, mut buffer) = (BufReader::with_capacity(1 << 16, one), Vec::new());
    loop {
        let piece = one.fill_buf()?;
        buffer.resize(piece.len(), 0);
        other.read_exact(&mut buffer)?;
        if piece.is_empty() || piece != buffer {
            return Ok(piece.is_empty());
        }
        one.consume(buffer.len());
    }
}
