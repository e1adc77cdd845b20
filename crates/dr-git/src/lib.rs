//! Run the real git program, and get the same answer on every machine.
//!
//! [`Git::discover`] finds a repository with one short process. [`Git::command`] then runs any git
//! command in it, unaffected by the user's pager, colours, path quoting, external diff, diff
//! prefixes and language. Calls block and need no async runtime; a [`Git`] can be shared between
//! threads to run several at once.
//!
//! ```
//! use dr_git::Git;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::process::Command::new("git").args(["init", "-q"]).arg(folder.path()).status()?;
//! let git = Git::discover(folder.path())?;
//!
//! let id = git.command(["hash-object", "-w", "--stdin"]).stdin("hello").line()?;
//! assert_eq!(git.command(["cat-file", "blob"]).arg(&id).bytes()?, b"hello");
//!
//! // Exit code 1 is how git says "no". Here there are no commits yet.
//! assert_eq!(git.command(["rev-parse", "-q", "--verify", "HEAD"]).optional_line()?, None);
//! # Ok(())
//! # }
//! ```

mod command;
mod error;
mod repository;

pub use command::{GitCommand, REPOSITORY_VARIABLES};
pub use error::GitError;
pub use repository::Git;
