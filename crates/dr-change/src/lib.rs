//! Reads a change in a git repository, runs its tests, and finds where it cheats them.
//!
//! - [`Change::read`] gives each changed file's old and new text and the lines between them.
//! - [`TestCommand`] runs a user's test command, so that no failure inside it is lost.
//!
//! Results are neutral: what a failed run means is the caller's to decide.
//!
//! ```
//! use dr_change::{Change, Version};
//! use dr_git::Git;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::process::Command::new("git").args(["init", "-q"]).arg(folder.path()).status()?;
//! let git = Git::discover(folder.path())?;
//! let nothing = git.command(["mktree"]).line()?;
//! std::fs::write(folder.path().join("test_sum.py"), "def test_sum():\n    pass\n")?;
//!
//! let change = Change::read(&git, &nothing, Version::WorkTree)?;
//! assert_eq!(change.files()[0].added_lines().last(), Some((2, "    pass")));
//! # Ok(())
//! # }
//! ```

mod change;
mod paths;
mod runner;

pub use change::{Change, Content, FileChange, Hunk, Status, Version};
pub use paths::{is_source_file, is_test_file};
pub use runner::{Outcome, TestCommand, TestRun, abridge};
