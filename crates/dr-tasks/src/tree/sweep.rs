//! Saving files in a commit, and then taking them out of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use dr_git::{Git, GitCommand};
use dr_store::{Disk, OsDisk};

use super::path::separated;
use super::snapshot::File;
use super::status::{Entry, Kind};
use super::{RepoPath, Snapshot, Status, Tree, live, patiently};
use crate::error::{RepositoryError, Result, TasksError, some_of};
use crate::{Saved, SavedKind};

/// Putting back a `.gitignore` can uncover more files, and so on for each folder below.
const ROUNDS: usize = 8;

/// The user's files that differ from the snapshot, with what is there now.
type Touched = BTreeMap<RepoPath, Option<File>>;

impl Tree {
    pub(super) fn touches_users_files(&mut self, status: &Status) -> Result<bool> {
        let collides = |entry: &Entry| self.snapshot.collides(&entry.path);
        Ok(status.unstaged.iter().any(collides) || !self.touched()?.is_empty())
    }

    /// Puts back the user's files, and undoes the differences that `chosen` picks. All that this
    /// would overwrite is saved first. Gives the status afterwards.
    pub(super) fn sweep_where(
        &mut self,
        kind: SavedKind,
        mut status: Status,
        chosen: impl Fn(&Snapshot, &RepoPath) -> bool,
    ) -> Result<Status> {
        let mut heap = None;
        for round in 0.. {
            let touched = self.touched()?;
            let is_stray = |entry: &&Entry| {
                entry.kind != Kind::Submodule
                    && self.snapshot.is_ours(entry)
                    && chosen(&self.snapshot, &entry.path)
            };
            let strays: Vec<_> = status.unstaged.iter().filter(is_stray).collect();
            if strays.is_empty() && touched.is_empty() {
                break;
            }
            let paths = strays.iter().map(|entry| &entry.path).chain(touched.keys());
            if round == ROUNDS {
                let paths = paths.map(ToString::to_string).collect();
                return Err(RepositoryError::KeepsChanging { paths }.into());
            }
            self.save(kind, &mut heap, &strays, &touched)?;
            self.undo(&strays)?;
            for path in touched.keys() {
                self.put_back(path)?;
            }
            if !touched.is_empty() {
                self.warn(format!("put back your {}", some_of(touched.keys())));
            }
            status = self.look()?;
        }
        Ok(status)
    }

    fn touched(&mut self) -> Result<Touched> {
        let mut now = (self.snapshot).read(&self.git, self.snapshot.files.keys())?;
        let mut touched = Touched::new();
        for (path, then) in &mut self.snapshot.files {
            match now.remove(path) {
                Some(file) if file == *then => *then = file,
                other => drop(touched.insert(path.clone(), other)),
            }
        }
        let present = touched.iter().filter(|(_, file)| file.is_some());
        for path in live::being_written(&self.git, present.map(|(path, _)| path)) {
            if self.has_only_grown(&path)?
                && let Some(Some(file)) = touched.remove(&path)
            {
                self.snapshot.files.insert(path, file);
            }
        }
        Ok(touched)
    }

    fn has_only_grown(&self, path: &RepoPath) -> Result<bool> {
        let Some(then) = self.snapshot.files.get(path) else {
            return Ok(false);
        };
        let then = self.git.command(["cat-file", "blob", &then.blob]).bytes()?;
        Ok(fs::read(path.under(&self.git)).is_ok_and(|now| now.starts_with(&then)))
    }

    /// Saves under the sweep's one ref.
    fn save(
        &mut self,
        kind: SavedKind,
        heap: &mut Option<Heap>,
        strays: &[&Entry],
        touched: &Touched,
    ) -> Result<()> {
        let present =
            |(path, file): (&RepoPath, &Option<File>)| Some((path.clone(), file.clone()?));
        let edited: BTreeMap<_, _> = touched.iter().filter_map(present).collect();
        if strays.is_empty() && edited.is_empty() {
            return Ok(());
        }
        let index = ScratchIndex::copy(&self.git)?;
        if let Some(heap) = heap {
            index.command(["read-tree", &heap.commit]).run()?;
        }
        stage(&self.git, Some(&index.path), strays)?;
        index.put(&edited)?;
        let tree = index.write()?;
        drop(index);

        let paths = strays.iter().map(|entry| &entry.path).chain(edited.keys());
        // A later round's commit has the earlier one as its parent, so no version is dropped.
        let (reference, mut files, parent) = match heap.take() {
            Some(heap) => (heap.reference, heap.files, Some(heap.commit)),
            None => {
                let head = self.snapshot.head.clone();
                (self.unused_reference(kind), BTreeSet::new(), head)
            }
        };
        files.extend(paths.map(RepoPath::to_string));
        let commit = commit_tree(&self.git, &tree, parent.as_deref(), &self.keeper.subject)?;
        self.record(&reference, &commit, kind, files.iter().cloned().collect())?;
        *heap = Some(Heap {
            reference,
            commit,
            files,
        });
        Ok(())
    }

    pub(super) fn record(
        &mut self,
        reference: &str,
        commit: &str,
        kind: SavedKind,
        files: Vec<String>,
    ) -> Result<()> {
        self.git.command(["update-ref", reference, commit]).run()?;
        self.saved.retain(|saved| saved.reference != reference);
        self.saved.push(Saved {
            reference: reference.to_owned(),
            kind,
            files,
        });
        Ok(())
    }

    pub(super) fn unused_reference(&self, kind: SavedKind) -> String {
        let suffix = match kind {
            SavedKind::Work => "",
            SavedKind::Leftovers => "-leftovers",
            SavedKind::Reverted => "-reverted",
            SavedKind::Recovered => "-recovered",
        };
        let reference = format!("{}{suffix}", self.keeper.reference);
        let is_alike =
            |saved: &&Saved| saved.kind == kind && saved.reference.starts_with(&reference);
        match self.saved.iter().filter(is_alike).count() {
            0 => reference,
            earlier => format!("{reference}-{}", earlier + 1),
        }
    }

    fn undo(&self, strays: &[&Entry]) -> Result<()> {
        let (new, tracked): (Vec<&Entry>, Vec<_>) =
            strays.iter().partition(|e| e.kind == Kind::Untracked);
        for Entry { path, .. } in new {
            let place = path.under(&self.git);
            OsDisk
                .remove(&place)
                .map_err(TasksError::io("remove", &place))?;
            let mut folders = path.folders().rev().map(RepoPath::new);
            folders.all(|folder| fs::remove_dir(folder.under(&self.git)).is_ok());
        }
        if !tracked.is_empty() {
            // Git would delete whatever is in the way, ignored files included.
            for entry in tracked.iter().filter(|entry| entry.kind == Kind::Deleted) {
                self.make_way(&entry.path)?;
            }
            let paths = separated(tracked.iter().map(|entry| &entry.path));
            let arguments = ["checkout-index", "--force", "--index", "-z", "--stdin"];
            patiently(|| self.git.command(arguments).stdin(paths.clone()))?;
        }
        Ok(())
    }

    /// Moves aside a folder where `path` belongs, or a file where one of its folders does.
    fn make_way(&self, path: &RepoPath) -> Result<()> {
        let is_folder = |path: &RepoPath| {
            let metadata = fs::symlink_metadata(path.under(&self.git));
            metadata.ok().map(|metadata| metadata.is_dir())
        };
        let mut folders = path.folders().map(RepoPath::new);
        if let Some(file) = folders.find(|folder| is_folder(folder) == Some(false)) {
            self.move_aside(&file)
        } else if is_folder(path) == Some(true) && fs::remove_dir(path.under(&self.git)).is_err() {
            self.move_aside(path)
        } else {
            Ok(())
        }
    }

    fn put_back(&self, path: &RepoPath) -> Result<()> {
        let Some(file) = self.snapshot.files.get(path) else {
            return Ok(());
        };
        let bytes = self.git.command(["cat-file", "blob", &file.blob]).bytes()?;
        self.make_way(path)?;
        let place = path.under(&self.git);
        let write = || {
            if file.is_symlink() {
                OsDisk.remove(&place)?;
                place.parent().map_or(Ok(()), fs::create_dir_all)?;
                return symlink(OsStr::from_bytes(&bytes), &place);
            }
            OsDisk.create(&place, &bytes, None)?;
            OsDisk.sync(&place)?;
            fs::set_permissions(&place, fs::Permissions::from_mode(file.mode))
        };
        write().map_err(TasksError::io("put back", &place))
    }
}

/// What one sweep has saved so far.
struct Heap {
    reference: String,
    commit: String,
    files: BTreeSet<String>,
}

/// Makes the index, or the one at `index`, agree with the working tree on `entries`.
pub(super) fn stage(git: &Git, index: Option<&Path>, entries: &[&Entry]) -> Result<()> {
    let (deleted, present): (Vec<&Entry>, Vec<_>) =
        entries.iter().partition(|e| e.kind == Kind::Deleted);
    for (entries, flags) in [
        (deleted, &["--force-remove"][..]),
        (present, &["--add", "--remove", "--replace"]),
    ] {
        if entries.is_empty() {
            continue;
        }
        let paths = separated(entries.iter().map(|entry| &entry.path));
        patiently(|| {
            let command = git.command(["-c", "core.safecrlf=false", "update-index"]);
            let command = command.args(flags).args(["-z", "--stdin"]);
            let command = command.stdin(paths.clone());
            (index.iter()).fold(command, |command, file| command.env("GIT_INDEX_FILE", file))
        })?;
    }
    Ok(())
}

/// Makes a commit that needs no identity, key or hook, so that saving cannot be refused.
pub(super) fn commit_tree(
    git: &Git,
    tree: &str,
    parent: Option<&str>,
    subject: &str,
) -> Result<String> {
    let mut command = git.command(["commit-tree", "--no-gpg-sign", tree]);
    for who in ["AUTHOR", "COMMITTER"] {
        command = (command.env(format!("GIT_{who}_NAME"), "run-tasks"))
            .env(format!("GIT_{who}_EMAIL"), "run-tasks@localhost");
    }
    let parent = parent.into_iter().flat_map(|parent| ["-p", parent]);
    Ok(command.args(parent).stdin(format!("{subject}\n")).line()?)
}

/// An index of our own, for building a tree without disturbing the real one.
pub(super) struct ScratchIndex<'a> {
    git: &'a Git,
    path: PathBuf,
}

impl<'a> ScratchIndex<'a> {
    pub(super) fn empty(git: &'a Git) -> Self {
        let path = git.git_dir().join("run-tasks.index");
        for stale in [&path, &path.with_extension("index.lock")] {
            let _ = fs::remove_file(stale);
        }
        Self { git, path }
    }

    /// The copy keeps the time of the original, from which git tells the entries it cannot trust.
    fn copy(git: &'a Git) -> Result<Self> {
        let index = Self::empty(git);
        let real = git.git_dir().join("index");
        if let Ok(metadata) = fs::metadata(&real) {
            let copy = || {
                fs::copy(&real, &index.path)?;
                fs::File::open(&index.path)?.set_modified(metadata.modified()?)
            };
            copy().map_err(TasksError::io("copy", &real))?;
        }
        Ok(index)
    }

    pub(super) fn put(&self, files: &BTreeMap<RepoPath, File>) -> Result<()> {
        let mut lines = Vec::new();
        for (path, file) in files {
            lines.extend(format!("{:o} {}\t", file.mode, file.blob).bytes());
            lines.extend(separated([path]));
        }
        if !lines.is_empty() {
            let command = self.command(["update-index", "--replace", "-z", "--index-info"]);
            command.stdin(lines).run()?;
        }
        Ok(())
    }

    pub(super) fn write(&self) -> Result<String> {
        Ok(self.command(["write-tree"]).line()?)
    }

    fn command<const N: usize>(&self, args: [&str; N]) -> GitCommand {
        self.git.command(args).env("GIT_INDEX_FILE", &self.path)
    }
}

impl Drop for ScratchIndex<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
