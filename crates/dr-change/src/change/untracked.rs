//! The files of the working tree that git does not track.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use dr_git::{Git, GitError};

use super::file::{Content, FileChange, SNIFFED, Status, hunks_between, text_limit};
use super::git_diff::{SUBMODULE, SYMLINK};

pub(super) fn list(git: &Git) -> Result<Vec<u8>, GitError> {
    let list = ["ls-files", "-z", "--others", "--exclude-standard"];
    git.command(list).bytes()
}

/// Adds the files at `paths`. `room` is how many bytes of text may still be held.
pub(super) fn add<'a>(
    git: &Git,
    paths: impl Iterator<Item = &'a [u8]>,
    files: &mut Vec<FileChange>,
    room: &mut u64,
) {
    let deleted = files
        .iter()
        .zip(0..)
        .filter(|(file, _)| file.status == Status::Deleted);
    let deleted: HashMap<_, _> = deleted
        .map(|(file, at)| (file.raw_path.clone(), at))
        .collect();
    for path in paths {
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let place = git.root().join(OsStr::from_bytes(path));
        let mut file = FileChange::new(Status::Untracked, path.to_vec(), None);
        file.new = content(&place, text_limit(*room));
        file.is_cut = matches!(file.new, Content::TooLarge { .. } | Content::Unread);
        file.modes[1] = match file.new {
            Content::Symlink(_) => SYMLINK,
            Content::Submodule(_) => SUBMODULE,
            _ if fs::metadata(&place).is_ok_and(|found| found.mode() & 0o100 != 0) => 0o100_755,
            _ => 0o100_644,
        };
        // After `git rm --cached`, a path is both deleted and untracked.
        let earlier: Option<&mut FileChange> = deleted.get(path).map(|&at: &usize| &mut files[at]);
        if let Some(earlier) = &earlier {
            (file.old, file.modes[0]) = (earlier.old.clone(), earlier.modes[0]);
        }
        let [old, new] = [&file.old, &file.new].map(|side| side.text().unwrap_or_default());
        file.hunks = hunks_between(old, new);
        *room = room.saturating_sub(2 * new.len() as u64);
        match earlier {
            Some(earlier) => *earlier = file,
            None => files.push(file),
        }
    }
}

/// What is at `place`, without following a link, and holding no more than `limit` bytes.
pub(super) fn content(place: &Path, limit: u64) -> Content {
    let read = || -> io::Result<Content> {
        let found = fs::symlink_metadata(place)?;
        if found.is_symlink() {
            let target = fs::read_link(place)?;
            return Ok(Content::Symlink(target.to_string_lossy().into_owned()));
        }
        if found.is_dir() {
            return Ok(Content::Submodule(String::new()));
        }
        if !found.is_file() {
            return Ok(Content::Unread);
        }
        let (is_whole, mut bytes) = (found.len() <= limit, Vec::new());
        let wanted = if is_whole { limit } else { SNIFFED as u64 };
        File::open(place)?.take(wanted).read_to_end(&mut bytes)?;
        Ok(Content::of(bytes, found.len(), is_whole))
    };
    read().unwrap_or(Content::Unread)
}
