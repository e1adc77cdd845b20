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
}

impl Git {
    /// Finds the working tree that holds `folder`, as git itself would.
    ///
    /// # Errors
    ///
    /// [`GitError::NotInstalled`], [`GitError::NotARepository`] (for a bare one too), or git's own
    /// refusal, as of a repository that belongs to someone else.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Self, GitError> {
        let folder = std::path::absolute(Path::new(".").join(folder.as_ref()))
            .unwrap_or_else(|_| folder.as_ref().to_owned());
        let ask = |questions: &[&str]| {
            let answer = GitCommand::new(&folder, None, ["rev-parse"])
                .args(questions)
                .bytes();
            match answer {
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
        Ok(Self {
            root,
            git_dir,
            common_dir,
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
        GitCommand::new(&self.root, Some(&self.git_dir), args)
    }
}
