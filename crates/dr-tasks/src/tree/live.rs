//! Files that a running program is writing, such as the log that our own output goes to.
//!
//! No agent or test outlives its call, so between calls such a program is the user's. Putting an
//! older copy in the file's place would send all that it writes from then on nowhere.

use std::collections::HashSet;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_git::Git;

use super::path::RepoPath;

/// Those of `paths` that are open for writing. Without `/proc`, only our own output is known.
pub(crate) fn being_written<'a>(
    git: &Git,
    paths: impl IntoIterator<Item = &'a RepoPath>,
) -> Vec<RepoPath> {
    let mut paths = paths.into_iter().peekable();
    if paths.peek().is_none() {
        return Vec::new();
    }
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    let streams = [
        io::stdout().as_fd().try_clone_to_owned(),
        io::stderr().as_fd().try_clone_to_owned(),
    ];
    let ours = (streams.into_iter().flatten()).flat_map(|fd| fs::File::from(fd).metadata());
    let ours: Vec<_> = ours.map(identity).collect();
    let others = open_for_writing(git.root());
    let is_open = |path: &&RepoPath| {
        let place = path.under(git);
        others.contains(&place)
            || fs::symlink_metadata(&place).is_ok_and(|file| ours.contains(&identity(file)))
    };
    paths.filter(is_open).cloned().collect()
}

fn open_for_writing(below: &Path) -> HashSet<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let descriptors = entries("/proc".into()).flat_map(|task| entries(task.path().join("fd")));
    // The link's own mode says how the file was opened.
    let writable = descriptors.filter(|fd| fd.metadata().is_ok_and(|fd| fd.mode() & 0o200 != 0));
    let files = writable.flat_map(|fd| fs::read_link(fd.path()));
    files.filter(|file| file.starts_with(below)).collect()
}

/// Whether some git is at work in the repository, or `None` if there is no `/proc` to tell.
pub(crate) fn git_is_running(git: &Git) -> Option<bool> {
    let is_ours = |process: PathBuf| {
        let is_inside =
            |at: PathBuf| at.starts_with(git.root()) || at.starts_with(git.common_dir());
        fs::read(process.join("comm")).is_ok_and(|name| name.starts_with(b"git"))
            && fs::read_link(process.join("cwd")).is_ok_and(is_inside)
    };
    let mut processes = fs::read_dir("/proc").ok()?.flatten();
    Some(processes.any(|process| is_ours(process.path())))
}
