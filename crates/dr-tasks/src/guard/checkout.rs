//! The user's checkout, while tasks are meant to work elsewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use dr_git::Git;
use dr_store::Stamp;

use super::ignored::IgnoredFiles;
use crate::error::Result;
use crate::tree::{RepoPath, Status, being_written};

/// Every file that is not as it was committed. Nothing is put back, as the user may be at work.
#[derive(Debug, Default)]
pub(crate) struct CheckoutWatch(BTreeMap<RepoPath, Option<Stamp>>);

impl CheckoutWatch {
    pub(crate) fn new(git: &Git, status: &Status) -> Self {
        let ignored = IgnoredFiles::list(git, &status.ignored);
        let paths = status.changed().into_iter().chain(status.untracked());
        let stamped = paths.chain(ignored.precious.keys()).map(|path| {
            let file = fs::symlink_metadata(path.under(git));
            (path.clone(), file.ok().as_ref().map(Stamp::from))
        });
        Self(stamped.collect())
    }

    /// The paths that have changed since the last look, logs that are being written aside.
    pub(crate) fn changes(&mut self, git: &Git) -> Result<BTreeSet<RepoPath>> {
        let before = std::mem::replace(self, Self::new(git, &Status::of(git)?));
        let all = before.0.keys().chain(self.0.keys());
        let differs = |path: &&RepoPath| before.0.get(*path) != self.0.get(*path);
        let mut changed: BTreeSet<_> = all.filter(differs).cloned().collect();
        for live in being_written(git, &changed) {
            changed.remove(&live);
        }
        Ok(changed)
    }
}
