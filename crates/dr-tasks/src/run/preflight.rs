//! Reasons not to start, found before any call is paid for.

use std::path::Path;

use dr_git::{Git, GitError};

use crate::error::{Result, TasksError, some_of};
use crate::tree::{Status, operation_in_progress};
use crate::{Options, TaskList};

fn refuse(message: impl Into<String>) -> Result<()> {
    Err(TasksError::Repository(message.into()))
}

pub(super) fn check_git(git: &Git) -> Result<()> {
    // Agents and tests would inherit these, and their git would then act on the wrong tree.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        if std::env::var_os(variable).is_some() {
            return refuse(format!("{variable} is set; unset it, and use -C"));
        }
    }
    for who in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
        match git.command(["var", who]).run() {
            Err(GitError::Failed { .. }) => {
                return refuse(
                    "git does not know who you are, so it could not commit; set `git config user.name` and `git config user.email`",
                );
            }
            other => other?,
        }
    }
    Ok(())
}

pub(super) fn check_tree(
    git: &Git,
    status: &Status,
    list: &TaskList,
    options: &Options,
) -> Result<()> {
    if !options.uses_worktrees() {
        return check_checkout(git, status);
    }
    if status.head.is_none() {
        return refuse("a worktree needs a commit to start from; make one, or run in the checkout");
    }
    let in_the_way = git.command(["rev-parse", "-q", "--verify", "refs/heads/run-tasks"]);
    if in_the_way.optional_line()?.is_some() {
        return refuse(
            "git cannot make the branch run-tasks/RUN beside your branch run-tasks; rename it with `git branch -m run-tasks NAME`, or run in the checkout",
        );
    }
    let mut ignored = status.ignored.iter().map(|path| path.as_path());
    let environment = ignored.find_map(|path| environment(git, path));
    match (environment, options.setup.as_deref().or(list.setup())) {
        (Some(folder), None) => refuse(format!(
            "a worktree would lack the ignored {}, so tests would fail or run the wrong code; say how to make it with --setup CMD or `setup:` (--setup true if it is not needed)",
            folder.display()
        )),
        _ => Ok(()),
    }
}

/// The installed packages that an ignored path is, or belongs to.
fn environment<'a>(git: &Git, ignored: &'a Path) -> Option<&'a Path> {
    let is_one = |path: &&Path| {
        path.ends_with("node_modules") || git.root().join(path).join("pyvenv.cfg").exists()
    };
    // A virtual environment may ignore its own contents, and then shows only as those.
    ignored.ancestors().take(2).find(is_one)
}

pub(super) fn check_checkout(git: &Git, status: &Status) -> Result<()> {
    if let Some(operation) = operation_in_progress(git) {
        return refuse(format!(
            "`git {operation}` is in progress; finish or abort it, or pass --worktree"
        ));
    }
    match status.changed() {
        changed if changed.is_empty() => Ok(()),
        changed => refuse(format!(
            "there are uncommitted changes to {}; commit or stash them, or pass --worktree to leave them alone",
            some_of(changed)
        )),
    }
}

pub(super) fn check_branch(unmerged: Option<&str>, options: &Options) -> Result<()> {
    match unmerged {
        Some(branch) if !options.uses_worktrees() => refuse(format!(
            "some of these tasks are committed on the branch {branch}; merge or delete it, or pass --worktree to carry on there"
        )),
        _ => Ok(()),
    }
}
