//! A task's whole change, and the checks that need no agent.

use std::io::{self, BufRead};

use dr_git::Git;

use super::RepoPath;
use super::patch::Patch;
use crate::Problem;
use crate::error::Result;
use crate::scope::{self, Scope};

#[derive(Debug, Default)]
pub(crate) struct Change {
    /// The tree that a commit of it would have.
    pub(crate) tree: String,
    /// Every path, on both sides of a rename.
    pub(super) paths: Vec<RepoPath>,
    pub(super) dirty_submodules: Vec<RepoPath>,
    /// New paths that git ignores, caches aside. The tests can use them, and the commit will lack them.
    pub(crate) ignored: Vec<String>,
    /// Each new or changed symlink, and where in the repository it leads.
    links: Vec<(String, Option<String>)>,
    patch: Patch,
}

impl Change {
    pub(super) fn between(git: &Git, base: &str, tree: String) -> Result<Self> {
        // `--text`, because an attribute must not hide a file from the checks.
        let flags = ["-r", "-z", "--raw", "--no-abbrev", "-p", "-M", "--text"];
        let diff = git.command(["diff-tree"]).args(flags).args([base, &tree]);
        let mut change = Self {
            tree,
            ..Self::default()
        };
        let mut links = Vec::new();
        change.patch = diff.stream(|diff| {
            while diff.fill_buf()?.starts_with(b":") {
                let record = String::from_utf8_lossy(&next_field(diff)?).into_owned();
                let [_, mode, _, blob, status] = Vec::from_iter(record.split(' '))[..] else {
                    break;
                };
                if status.starts_with('R') {
                    change.paths.push(RepoPath::new(&next_field(diff)?));
                }
                let path = RepoPath::new(&next_field(diff)?);
                if mode == "120000" {
                    links.push((path.clone(), blob.to_owned()));
                }
                change.paths.push(path);
            }
            diff.skip_until(0)?;
            Patch::read(diff)
        })?;
        for (path, blob) in links {
            let target = git.command(["cat-file", "blob", &blob]).text()?;
            let leads_to = destination(git, &path, &target);
            change.links.push((format!("{path} -> {target}"), leads_to));
        }
        Ok(change)
    }

    pub(crate) fn files(&self) -> Vec<String> {
        self.paths.iter().map(RepoPath::to_string).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Everything in the change itself that rules out a commit.
    pub(crate) fn problems(&self, scope: &Scope) -> Vec<Problem> {
        let mut outside = self.files();
        outside.retain(|path| !scope.covers(path));
        for (link, leads_to) in &self.links {
            if !leads_to.as_ref().is_some_and(|path| scope.covers(path)) {
                outside.push(link.clone());
            }
        }
        let submodules = self.dirty_submodules.iter().map(RepoPath::to_string);
        let found = |places: Vec<String>| Some(places).filter(|places| !places.is_empty());
        let problems = [
            self.is_empty().then_some(Problem::NoChange),
            found(outside).map(Problem::OutOfScope),
            found(self.patch.markers.clone()).map(Problem::ConflictMarkers),
            found(self.patch.secrets.clone()).map(Problem::Secrets),
            found(submodules.collect()).map(Problem::Submodules),
        ];
        problems.into_iter().flatten().collect()
    }

    /// The patch, without secrets, and with each file given a fair share of the room.
    pub(crate) fn shown(&self) -> String {
        self.patch.shown()
    }
}

fn next_field(from: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    from.read_until(0, &mut field)?;
    field.pop_if(|last| *last == 0);
    Ok(field)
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
