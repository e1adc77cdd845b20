//! Saving files in a commit, and then taking them out of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use dr_store::{Disk, OsDisk};

use super::index::{ScratchIndex, commit_tree, patiently, stage};
use super::live;
use super::path::{RepoPath, separated};
use super::snapshot::{File, Snapshot, index_entries};
use super::status::{Entry, Kind, Status};
use super::working::Tree;
use crate::SavedKind;
use crate::error::{RepositoryError, Result, TasksError, some_of};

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
                self.keeper
                    .warn(format!("put back your {}", some_of(touched.keys())));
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
        index.put(index_entries(&edited))?;
        let tree = index.write()?;
        drop(index);

        let paths = strays.iter().map(|entry| &entry.path).chain(edited.keys());
        // A later round's commit has the earlier one as its parent, so no version is dropped.
        let (reference, mut files, parent) = match heap.take() {
            Some(heap) => (heap.reference, heap.files, Some(heap.commit)),
            None => {
                let head = self.snapshot.head.clone();
                (self.keeper.unused_reference(kind), BTreeSet::new(), head)
            }
        };
        files.extend(paths.map(RepoPath::to_string));
        let commit = commit_tree(&self.git, &tree, parent.as_deref(), &self.keeper.subject)?;
        self.keeper.record(
            &self.git,
            &reference,
            &commit,
            kind,
            files.iter().cloned().collect(),
        )?;
        *heap = Some(Heap {
            reference,
            commit,
            files,
        });
        Ok(())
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
