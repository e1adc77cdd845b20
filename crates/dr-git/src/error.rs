use std::io;
use std::path::PathBuf;

/// Why git gave no answer. Each message is complete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// There is no `git` on the `PATH`.
    #[error("git was not found; install it, or add its folder to PATH")]
    NotInstalled,
    /// The folder is not in a repository's working tree.
    #[error(
        "{} is not inside a git working tree; change to one, or run `git init`",
        folder.display()
    )]
    #[non_exhaustive]
    NotARepository {
        /// Where the search began.
        folder: PathBuf,
    },
    /// Git ran and failed.
    #[error("`git {command}` failed: {message}")]
    #[non_exhaustive]
    Failed {
        /// The subcommand, such as `diff`.
        command: String,
        /// The exit code, or `None` if a signal ended it.
        code: Option<i32>,
        /// What git said.
        message: String,
    },
    /// Git could not be started or heard.
    #[error("could not run git in {}: {error}", folder.display())]
    #[non_exhaustive]
    Io {
        /// Where it was to run.
        folder: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}
