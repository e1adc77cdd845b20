//! Reasons not to start, found before any call is paid for.

use std::path::Path;

use dr_git::{Git, GitError};

use crate::error::{RepositoryError, Result};
use crate::tree::{Status, operation_in_progress};
use crate::{Options, TaskList};

fn refuse(why: RepositoryError) -> Result<()> {
    Err(why.into())
}

pub(super) fn check_variables() -> Result<()> {
    // Agents and tests would inherit these, and their git would then act on the wrong tree.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        if std::env::var_os(variable).is_some() {
            return refuse(RepositoryError::VariableSet {
                name: variable.into(),
            });
        }
    }
    Ok(())
}

pub(super) fn check_identity(git: &Git) -> Result<()> {
    for who in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
        match git.command(["var", who]).run() {
            Err(GitError::Failed { .. }) => {
                return refuse(RepositoryError::NoIdentity);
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
        return refuse(RepositoryError::NoCommit);
    }
    let in_the_way = git.command(["rev-parse", "-q", "--verify", "refs/heads/run-tasks"]);
    if in_the_way.optional_line()?.is_some() {
        return refuse(RepositoryError::BranchInTheWay);
    }
    let mut ignored = status.ignored.iter().map(|path| path.as_path());
    let environment = ignored.find_map(|path| environment(git, path));
    match (environment, options.setup.as_deref().or(list.setup())) {
        (Some(folder), None) => refuse(RepositoryError::NoSetup {
            folder: folder.into(),
        }),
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
        return refuse(RepositoryError::InProgress {
            operation: operation.into(),
        });
    }
    match status.changed() {
        changed if changed.is_empty() => Ok(()),
        changed => refuse(RepositoryError::Uncommitted {
            paths: changed.iter().map(ToString::to_string).collect(),
        }),
    }
}

pub(super) fn check_branch(unmerged: Option<&str>, options: &Options) -> Result<()> {
    match unmerged {
        Some(branch) if !options.uses_worktrees() => refuse(RepositoryError::Unmerged {
            branch: branch.into(),
        }),
        _ => Ok(()),
    }
}
