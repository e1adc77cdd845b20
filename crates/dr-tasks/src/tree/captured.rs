//! A task's whole change, as a tree that could be committed.

use dr_change::{Change, Content, FileChange, Version};
use dr_git::Git;
use dr_text::Redactor;

use super::path::RepoPath;
use crate::error::Result;
use crate::scope::{self, Scope};
use crate::{FileStat, Problem};

/// How many bytes of the patch one prompt holds.
const PART: usize = 200_000;
/// How many calls the review of one change may take.
const MOST_PARTS: usize = 10;
/// How much is shown of a lock file, which a tool wrote and the integrity rules check.
const LOCK_FILE: usize = 20_000;
const CUT: &str = "\n[cut for length: read the file for the rest]\n";

#[derive(Debug)]
pub(crate) struct Captured {
    /// The tree that a commit of it would have.
    pub(crate) tree: String,
    pub(crate) change: Change,
    /// Every path, on both sides of a rename.
    pub(super) paths: Vec<RepoPath>,
    pub(super) dirty_submodules: Vec<RepoPath>,
    /// What git ignored in the tree at the time, old and new.
    pub(crate) ignored: Vec<RepoPath>,
}

/// As much of a patch as one prompt holds, without secrets.
pub(crate) type Part = String;

impl Captured {
    pub(super) fn between(git: &Git, base: &str, tree: String) -> Result<Self> {
        let change = Change::read(git, base, Version::Tree(tree.clone()))?;
        let sides = |file: &FileChange| {
            let old = file.raw_old_path().map(RepoPath::new);
            old.into_iter().chain([RepoPath::new(file.raw_path())])
        };
        Ok(Self {
            tree,
            paths: change.files().iter().flat_map(sides).collect(),
            change,
            dirty_submodules: Vec::new(),
            ignored: Vec::new(),
        })
    }

    pub(crate) fn files(&self) -> Vec<String> {
        self.paths.iter().map(RepoPath::to_string).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub(crate) fn adds(&self, path: &RepoPath) -> bool {
        let is_new =
            |file: &FileChange| file.old_path.is_some() || matches!(file.old, Content::Absent);
        (self.change.files().iter()).any(|file| file.raw_path() == path.bytes() && is_new(file))
    }

    pub(crate) fn diffstat(&self) -> Vec<FileStat> {
        let stat = |file: &FileChange| FileStat {
            path: match &file.old_path {
                Some(old) => format!("{old} => {}", file.path),
                None => file.path.clone(),
            },
            added: file.added_lines().count(),
            removed: file.removed_lines().count(),
        };
        self.change.files().iter().map(stat).collect()
    }

    /// What rules out a commit in the paths alone.
    pub(crate) fn path_problems(&self, scope: &Scope) -> Vec<Problem> {
        let mut outside = self.files();
        outside.retain(|path| !scope.covers(path));
        for file in self.change.files() {
            if let Content::Symlink(target) = &file.new {
                let leads_to =
                    destination(self.change.git(), &RepoPath::new(file.raw_path()), target);
                if !leads_to.is_some_and(|path| scope.covers(&path)) {
                    outside.push(format!("{} -> {target}", file.path));
                }
            }
        }
        let submodules = self.dirty_submodules.iter().map(RepoPath::to_string);
        let found = |places: Vec<String>| Some(places).filter(|places| !places.is_empty());
        let problems = [
            self.is_empty().then_some(Problem::NoChange),
            found(outside).map(Problem::OutOfScope),
            found(submodules.collect()).map(Problem::Submodules),
        ];
        problems.into_iter().flatten().collect()
    }

    /// The patch in at least one part, and whether those show all of it.
    pub(crate) fn parts(&self, redactor: &Redactor) -> (Vec<Part>, bool) {
        let (mut parts, mut is_whole) = (vec![Part::new()], true);
        for file in self.change.files() {
            let mut patch = redactor.redact(&file.patch(3)).into_owned();
            if is_lock_file(&file.path) && patch.len() > LOCK_FILE {
                patch.truncate(patch.floor_char_boundary(LOCK_FILE));
                patch += CUT;
            } else {
                is_whole &= !file.is_cut;
            }
            share_out(&file.path, &patch, &mut parts);
            if parts.len() > MOST_PARTS {
                is_whole = false;
                break;
            }
        }
        if !is_whole {
            parts.truncate(MOST_PARTS);
            parts[0] += CUT;
        }
        (parts, is_whole)
    }
}

fn is_lock_file(path: &str) -> bool {
    let endings = [
        ".lock",
        "-lock.json",
        "-lock.yaml",
        "-shrinkwrap.json",
        "go.sum",
    ];
    endings.iter().any(|ending| path.ends_with(ending))
}

/// Adds one file's patch to the parts. Only one that is larger than a part is divided.
fn share_out(path: &str, patch: &str, parts: &mut Vec<Part>) {
    let (mut rest, mut heading) = (patch, String::new());
    while !rest.is_empty() && parts.len() <= MOST_PARTS {
        let mut end = rest.floor_char_boundary(PART);
        if end < rest.len() {
            end = rest[..end].rfind('\n').map_or(end, |at| at + 1);
        }
        let piece = heading + &rest[..end];
        match parts.last_mut() {
            Some(last) if last.is_empty() || last.len() + piece.len() <= PART => *last += &piece,
            _ => parts.push(piece),
        }
        (rest, heading) = (&rest[end..], format!("[{path}, continued]\n"));
    }
}

/// Where a link leads, by way of any others, unless that is out of the repository or into `.git`.
fn destination(git: &Git, link: &RepoPath, target: &str) -> Option<String> {
    let folder = String::from_utf8_lossy(link.folders().next_back().unwrap_or_default());
    let written = scope::join(&folder, target)?;
    match link.under(git).canonicalize() {
        Ok(real) => scope::join("", &RepoPath::of(&real, git)?.to_string()),
        Err(_) => Some(written),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_in_one_part_and_small_files_stay_whole() {
        let (small, large) = ("+a\n".repeat(10), "+é é\n".repeat(PART / 3));
        let mut parts = vec![Part::new()];
        for patch in [&small, &large, &small] {
            share_out("f", patch, &mut parts);
        }
        assert!(
            parts
                .iter()
                .all(|part| part.len() < PART + 100 && part.ends_with('\n'))
        );
        let joined = parts.concat().replace("[f, continued]\n", "");
        assert!(joined == [&*small, &large, &small].concat());
    }
}
