//! Finding the versions between which a change lies.

use dr_change::Version;
use dr_git::{Git, GitError};
use dr_store::read_bytes;

use crate::{Options, Subject, VerifyError};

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

pub(super) struct Range {
    /// A commit, or the empty tree.
    pub(super) from: String,
    pub(super) to: Version,
}

pub(super) enum RangeError {
    /// The user named something that is not there.
    Input(VerifyError),
    /// There may be a change, and it cannot be had.
    Unavailable(String),
}

impl From<GitError> for RangeError {
    fn from(error: GitError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

pub(super) fn find(git: &Git, options: &Options) -> Result<Range, RangeError> {
    let to = match &options.subject {
        Subject::WorkTree => Version::WorkTree,
        Subject::Staged => Version::Index,
        Subject::Commit(name) => Version::Tree(commit(git, name).ok_or_else(|| {
            let commit = name.clone();
            RangeError::Input(VerifyError::UnknownCommit { commit })
        })?),
    };
    let from = match (&options.base, &to) {
        (Some(base), Version::Tree(tip)) => from_base(git, base, tip)?,
        (Some(base), _) => from_base(git, base, "HEAD")?,
        (None, Version::WorkTree) => from_default_branch(git)?,
        (None, Version::Index) => commit(git, "HEAD").map_or_else(|| empty_tree(git), Ok)?,
        (None, Version::Tree(tip)) => parent(git, tip)?,
    };
    Ok(Range { from, to })
}

fn from_base(git: &Git, base: &str, tip: &str) -> Result<String, RangeError> {
    match since(git, base, tip) {
        Err(_) if base == "HEAD" && commit(git, base).is_none() => empty_tree(git),
        Err(_) if !is_shallow(git) && commit(git, base).is_none() => {
            let base = base.to_owned();
            Err(RangeError::Input(VerifyError::UnknownBase { base }))
        }
        found => found,
    }
}

fn parent(git: &Git, tip: &str) -> Result<String, RangeError> {
    if let Some(parent) = commit(git, &format!("{tip}^")) {
        return Ok(parent);
    }
    // The oldest commit of a shallow clone only looks like the first.
    let object = git.command(["cat-file", "commit", tip]).bytes()?;
    let second_line = object.split(|&byte| byte == b'\n').nth(1);
    match second_line.is_some_and(|line| line.starts_with(b"parent ")) {
        true => Err(too_shallow("the commit's parent")),
        false => empty_tree(git),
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

fn from_default_branch(git: &Git) -> Result<String, RangeError> {
    if let Some(Ok(start)) = default_branch_on_disk(git).map(|branch| since(git, branch, "HEAD")) {
        return Ok(start);
    }
    let list = ["for-each-ref", "--format=%(refname)"];
    let present = git.command(list).args(DEFAULT_BRANCHES).text()?;
    let is_present = |name: &&str| present.lines().any(|line| line == *name);
    if let Some(branch) = DEFAULT_BRANCHES.into_iter().find(is_present) {
        return since(git, branch, "HEAD");
    }
    if commit(git, "HEAD").is_none() {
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
        [only] => since(git, only, "HEAD"),
        _ => Err(RangeError::Unavailable(
            "cannot tell which branch is the default; name it with --base".into(),
        )),
    }
}

fn since(git: &Git, base: &str, tip: &str) -> Result<String, RangeError> {
    let found = git
        .command(["merge-base", "--end-of-options", base, tip])
        .optional_line();
    match found {
        Ok(Some(start)) => Ok(start),
        _ if is_shallow(git) => Err(too_shallow(base)),
        Ok(None) => Err(RangeError::Unavailable(format!(
            "{tip} shares no history with {base}; name another --base"
        ))),
        Err(error) => Err(error.into()),
    }
}

fn too_shallow(base: &str) -> RangeError {
    RangeError::Unavailable(format!(
        "this shallow clone has no merge base with {base}; run `git fetch --unshallow origin \
         '+refs/heads/*:refs/remotes/origin/*'`, or check out with `fetch-depth: 0`"
    ))
}

fn is_shallow(git: &Git) -> bool {
    git.common_dir().join("shallow").exists()
}

fn commit(git: &Git, name: &str) -> Option<String> {
    let verify = git.command(["rev-parse", "-q", "--verify", "--end-of-options"]);
    verify.arg(format!("{name}^{{commit}}")).line().ok()
}

fn empty_tree(git: &Git) -> Result<String, RangeError> {
    Ok(git
        .command(["hash-object", "-t", "tree", "--stdin"])
        .line()?)
}
