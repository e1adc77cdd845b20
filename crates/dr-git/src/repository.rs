use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::{GitCommand, GitError};

/// One working tree of a repository.
///
/// Commands are pinned to it: if its `.git` goes missing they fail, and never reach a repository
/// further up.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Git {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// The index of a commit in the making, which git names to its hooks.
    index: Option<PathBuf>,
}

impl Git {
    /// Finds the working tree that holds `folder`, as git itself would.
    ///
    /// It gives the same answer inside a hook. `GIT_DIR` counts only along with a `GIT_WORK_TREE`
    /// that holds `folder`, and `GIT_INDEX_FILE` only if it is one of this working tree's.
    ///
    /// # Errors
    ///
    /// [`GitError::NotInstalled`], [`GitError::NotARepository`] (for a bare one too), or git's own
    /// refusal, as of a repository that belongs to someone else.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Self, GitError> {
        let folder = std::path::absolute(Path::new(".").join(folder.as_ref()))
            .unwrap_or_else(|_| folder.as_ref().to_owned());
        let named = named_in_environment(&folder);
        let ask = |questions: &[&str]| {
            let mut command = GitCommand::new(&folder, ["rev-parse"]).args(questions);
            if let Some((git_dir, root)) = &named {
                command = command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", root);
            }
            match command.bytes() {
                Ok(mut answer) => {
                    answer.pop();
                    Ok(answer)
                }
                Err(GitError::Failed { message, .. })
                    if message.contains("not a git repository")
                        || message.contains("must be run in a work tree") =>
                {
                    let folder = folder.clone();
                    Err(GitError::NotARepository { folder })
                }
                Err(error) => Err(error),
            }
        };
        let path = |bytes: &[u8]| {
            let path = folder.join(OsStr::from_bytes(bytes));
            path.canonicalize().unwrap_or(path)
        };
        let questions = ["--show-toplevel", "--absolute-git-dir", "--git-common-dir"];
        let answer = ask(&questions)?;
        let [root, git_dir, common_dir] = match Vec::from_iter(answer.split(|&b| b == b'\n'))[..] {
            [root, git_dir, common_dir] => [root, git_dir, common_dir].map(path),
            // A folder's name holds a line break, so the answers cannot be told apart.
            _ => [
                path(&ask(&questions[..1])?),
                path(&ask(&questions[1..2])?),
                path(&ask(&questions[2..])?),
            ],
        };
        // Git starts a hook at the top of the working tree, and names the index from there.
        let index = env::var_os("GIT_INDEX_FILE")
            .and_then(|index| root.join(index).canonicalize().ok())
            .filter(|index| index.parent() == Some(&git_dir));
        Ok(Self {
            root,
            git_dir,
            common_dir,
            index,
        })
    }

    /// The top of the working tree, with symlinks resolved. Commands run here.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that holds this working tree's `HEAD` and index, usually `.git`.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The folder that all of the repository's working trees share, with its objects and refs.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Prepares a command. `args` starts with the subcommand, as in `["diff", "--stat"]`.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand {
        let command = GitCommand::new(&self.root, args)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root);
        match &self.index {
            Some(index) => command.env("GIT_INDEX_FILE", index),
            None => command,
        }
    }
}

/// The git folder and working tree that the environment names, if `folder` is in that tree.
fn named_in_environment(folder: &Path) -> Option<(PathBuf, PathBuf)> {
    let named = |variable| Path::new(&env::var_os(variable)?).canonicalize().ok();
    let (git_dir, root) = (named("GIT_DIR")?, named("GIT_WORK_TREE")?);
    let is_inside = folder.canonicalize().ok()?.starts_with(&root);
    is_inside.then_some((git_dir, root))
}
