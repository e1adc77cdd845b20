//! Finding the commit that a change starts from.

use dr_git::{Git, GitError};
use dr_store::read_bytes;

use super::NoChange;
use crate::VerifyError;

/// Where the default branch may be, likeliest first.
const DEFAULT_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/trunk",
    "refs/heads/trunk",
];

/// Git searches a longer `packed-refs` faster than it can be read here.
const PACKED_REFS_LIMIT: u64 = 1 << 20;

/// The outer error is a `base` that names nothing.
pub(super) fn merge_base(
    git: &Git,
    base: Option<&str>,
) -> Result<Result<String, NoChange>, VerifyError> {
    let Some(base) = base else {
        return Ok(from_default_branch(git));
    };
    match since(git, base) {
        Ok(start) => Ok(Ok(start)),
        Err(_) if base == "HEAD" && !names_a_commit(git, base) => Ok(empty_tree(git)),
        Err(_) if !is_shallow(git) && !names_a_commit(git, base) => Err(VerifyError::UnknownBase {
            base: base.to_owned(),
        }),
        Err(problem) => Ok(Err(problem)),
    }
}

/// The default branch, if git's own files show it, which saves a process.
fn default_branch_on_disk(git: &Git) -> Option<&'static str> {
    let folder = git.common_dir();
    let is_loose = |name: &str| folder.join(name).is_file();
    let [likeliest, ..] = DEFAULT_BRANCHES;
    if is_loose(likeliest) {
        return Some(likeliest);
    }
    let packed = read_bytes(&folder.join("packed-refs"), PACKED_REFS_LIMIT).ok()?;
    let packed = packed.unwrap_or_default();
    let packed = String::from_utf8_lossy(&packed);
    let is_packed = |name: &str| packed.contains(&format!(" {name}\n"));
    let mut names = DEFAULT_BRANCHES.into_iter();
    names.find(|name| is_loose(name) || is_packed(name))
}

fn from_default_branch(git: &Git) -> Result<String, NoChange> {
    if let Some(Ok(start)) = default_branch_on_disk(git).map(|branch| since(git, branch)) {
        return Ok(start);
    }
    let list = ["for-each-ref", "--format=%(refname)"];
    let present = git.command(list).args(DEFAULT_BRANCHES).text()?;
    let is_present = |name: &&str| present.lines().any(|line| line == *name);
    if let Some(branch) = DEFAULT_BRANCHES.into_iter().find(is_present) {
        return since(git, branch);
    }
    if !names_a_commit(git, "HEAD") {
        return empty_tree(git);
    }
    if is_shallow(git) {
        return Err(too_shallow("the default branch"));
    }
    // A repository's only branch is its default, whatever its name.
    let branches = git
        .command(list)
        .args(["refs/heads", "refs/remotes"])
        .text()?;
    match Vec::from_iter(branches.lines()).as_slice() {
        [only] => since(git, only),
        _ => Err(NoChange::Unavailable(
            "cannot tell which branch is the default; name it with --base".into(),
        )),
    }
}

fn since(git: &Git, base: &str) -> Result<String, NoChange> {
    let found = git
        .command(["merge-base", "--end-of-options", base, "HEAD"])
        .optional_line();
    match found {
        Ok(Some(start)) => Ok(start),
        _ if is_shallow(git) => Err(too_shallow(base)),
        Ok(None) => Err(NoChange::Unavailable(format!(
            "HEAD shares no history with {base}; name another --base"
        ))),
        Err(error) => Err(error.into()),
    }
}

fn too_shallow(base: &str) -> NoChange {
    NoChange::Unavailable(format!(
        "this shallow clone has no merge base with {base}; run `git fetch --unshallow origin \
         '+refs/heads/*:refs/remotes/origin/*'`, or check out with `fetch-depth: 0`"
    ))
}

fn is_shallow(git: &Git) -> bool {
    git.common_dir().join("shallow").exists()
}

fn names_a_commit(git: &Git, name: &str) -> bool {
    let verify = git.command(["rev-parse", "-q", "--verify", "--end-of-options"]);
    verify.arg(format!("{name}^{{commit}}")).run().is_ok()
}

fn empty_tree(git: &Git) -> Result<String, NoChange> {
    let hash = git.command(["hash-object", "-t", "tree", "--stdin"]);
    hash.line().map_err(GitError::into)
}
